// Scrolling through a grid that draws only what is in view, or that loads more at its end.
import { boxOf } from '../dom';
import { LOADING } from '../flashes';
import { Problem } from '../find/query';
import { Refusal } from '../refusal';
import { Page } from '../scan/page';
import { nextFrame, settle } from '../wait';
import { MAX_ROWS } from './lines';
import type { Grid } from './types';
import { bodyScroller, hidesColumns, virtualPitch } from './virtual';

export interface View {
  grid: Grid;
  scroll: number;
}

/** True if rows with text fill the scroller's view. Then whatever timers the scroll has started bring nothing new. */
function fillsView(grid: Grid, scroller: Element): boolean {
  const view = boxOf(scroller);
  const cells = grid.rows.at(-1)?.cells.filter((cell) => !!cell).filter((cell) => scroller.contains(cell)).map(boxOf) ?? [];
  const [first, last] = [grid.rows[0], grid.rows.at(-1)];
  if (!first || !last || !cells.length) return false;
  const across = scroller.scrollWidth <= scroller.clientWidth + 2 || (cells[0]!.left <= view.left + 2 && cells.at(-1)!.right >= view.left + scroller.clientWidth - 2);
  const down = scroller.scrollHeight <= scroller.clientHeight + 2 || (boxOf(first.el).top <= view.top + 2 && boxOf(last.el).bottom >= view.top + scroller.clientHeight - 2);
  const written = grid.rows.every((row) => row.el.textContent.trim() && !LOADING.test(row.el.textContent));
  return across && down && written && grid.rows.every((row) => row.cells.length === grid.columns.length);
}

/** With `hurry`, it waits no longer than the rows take to be drawn. */
async function scrollTo(scroller: Element, position: ScrollToOptions, hurry = false): Promise<Grid> {
  const redrawn = (): Grid | undefined => new Page().grids.find((other) => other.rows[0]?.cells.some((cell) => cell && scroller.contains(cell)));
  scroller.scrollTo({ ...position, behavior: 'instant' });
  await nextFrame(); // the page hears of a scroll with the next frame
  for (let frames = 0; hurry && frames < 4; frames++) {
    await nextFrame();
    const early = redrawn();
    if (early && fillsView(early, scroller)) return early;
  }
  await settle();
  const late = redrawn();
  if (!late) throw new Problem('not_found', 'the table went away while it was scrolled');
  return late;
}

export interface Swept {
  count: number;
  /** Brings a row back into view. */
  show(index: number, scroll: number): Promise<{ grid: Grid; row: number }>;
}

/** Shows `visit` each screenful, with the index of each of its rows, until it returns true or the grid ends. */
export async function sweep(start: Grid, visit: (view: View, indexes: number[]) => boolean | Promise<boolean>): Promise<Swept> {
  let grid = start;
  const scroller = bodyScroller(grid, 'y');
  const virtual = !!scroller && !!virtualPitch(grid, scroller);
  if (scroller && virtual && scroller.scrollTop > 0) grid = await scrollTo(scroller, { top: 0 });
  let count = 0;
  for (let last = false; ; ) {
    const first = grid.first ?? 0;
    if (first > count) throw new Problem('not_found', `the table skipped from row ${count} to row ${first + 1} while it was scrolled`);
    const grew = first + grid.rows.length > count;
    count = Math.max(count, first + grid.rows.length);
    if (count > MAX_ROWS) throw new Refusal(`the table has more than ${MAX_ROWS} rows`);
    if ((await visit({ grid, scroll: scroller?.scrollTop ?? 0 }, grid.rows.map((_, i) => first + i))) || !scroller || (last && !grew)) break;
    const before = scroller.scrollTop;
    const top = virtual ? before + scroller.clientHeight * 0.85 : scroller.scrollHeight;
    grid = await scrollTo(scroller, { top }, virtual && top < scroller.scrollHeight - scroller.clientHeight);
    last = scroller.scrollTop <= before || scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2;
  }
  return {
    count,
    async show(index, scroll) {
      if (scroller && virtual) grid = await scrollTo(scroller, { top: scroll });
      if (scroller && virtual) {
        // Centre it now: a later scroll would draw other rows in its place.
        grid.rows[index - (grid.first ?? 0)]?.el.scrollIntoView({ block: 'center', behavior: 'instant' });
        grid = await scrollTo(scroller, {});
      }
      return { grid, row: index - (grid.first ?? 0) };
    },
  };
}

/** Shows `visit` each stretch of columns from left to right, until it returns true. */
export async function sweepSideways(start: Grid, visit: (grid: Grid) => boolean): Promise<boolean> {
  let grid = start;
  const scroller = bodyScroller(grid, 'x');
  if (!scroller || !hidesColumns(grid, scroller)) return visit(grid);
  for (let left = 0; left < scroller.scrollWidth - scroller.clientWidth * 0.1; left += scroller.clientWidth * 0.9) {
    grid = await scrollTo(scroller, { left }, true);
    if (visit(grid)) return true;
  }
  await scrollTo(scroller, { left: 0 }, true);
  return false;
}

export async function revealColumn(grids: Grid[], has: (grid: Grid) => boolean): Promise<void> {
  for (const grid of grids) if (await sweepSideways(grid, has)) return;
}
