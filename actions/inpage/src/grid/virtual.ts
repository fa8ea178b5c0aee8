// A virtual grid draws only the rows and columns in view, inside a scroller that has room for all.
import { attr, best, boxOf, isFloating, overlapY, scrollerOf, union } from '../dom';
import type { Grid, Row } from './types';

export const offsetIn = (scroller: Element, el: Element): number => boxOf(el).top - boxOf(scroller).top + scroller.scrollTop;

/** The scroller of the grid's own body, not that of the page around it. */
export function bodyScroller(grid: Grid, axis: 'x' | 'y'): Element | undefined {
  const cell = grid.rows[0]?.cells.findLast(Boolean);
  const scroller = cell && scrollerOf(cell.parentElement!, axis, [grid.el]);
  return scroller && (grid.el.contains(scroller) || scroller.querySelectorAll('*').length < grid.el.querySelectorAll('*').length + 8) ? scroller : undefined;
}

/** The height of one row, if the scroller has room for several more than are drawn. */
export function virtualPitch(grid: Grid, scroller: Element): number | undefined {
  const drawn = boxOf(grid.rows.at(-1)!.el).bottom - boxOf(grid.rows[0]!.el).top;
  // The first row may have a border that the others lack.
  const pitch = grid.rows.length > 2 ? (boxOf(grid.rows.at(-1)!.el).top - boxOf(grid.rows[1]!.el).top) / (grid.rows.length - 2) : drawn / grid.rows.length;
  const around = [...grid.totals.map((row) => row.el), ...grid.others.filter((row) => row.textContent.trim()), grid.headers[0]].reduce((sum, el) => sum + (el && scroller.contains(el) ? boxOf(el).height : 0), 0);
  return scroller.scrollHeight - drawn - around > 3 * pitch ? pitch : undefined;
}

/** A grid may keep a row drawn far from the others, such as the one last edited. Only the stretch nearest to the view counts. */
export function withoutStrays(grid: Grid): Row[] {
  const scroller = grid.rows.length > 1 && !grid.others.length && isFloating(grid.rows[0]!.el) ? bodyScroller(grid, 'y') : undefined;
  const isWindow = (room: number): boolean => grid.rows[0]!.el.hasAttribute('aria-rowindex') || grid.rows.length * boxOf(grid.rows[0]!.el).height < room / 3;
  if (!scroller || !isWindow(scroller.scrollHeight)) return grid.rows;
  const stretches: Row[][] = [];
  grid.rows.forEach((row, i) => {
    const box = boxOf(row.el);
    if (i === 0 || box.top - boxOf(grid.rows[i - 1]!.el).bottom > box.height * 0.8) stretches.push([]);
    stretches.at(-1)!.push(row);
  });
  const sparse = stretches.length > grid.rows.length / 2; // rows that stand apart by design
  return sparse ? grid.rows : best(stretches, (rows) => -overlapY(union(boxOf(rows[0]!.el), boxOf(rows.at(-1)!.el)), boxOf(scroller)))[0]!;
}

const countsFrom = new WeakMap<Element, number>();

export function firstIndex(grid: Grid): number | undefined {
  const scroller = bodyScroller(grid, 'y');
  const pitch = scroller && virtualPitch(grid, scroller);
  if (!scroller || !pitch) return undefined;
  const header = grid.headers[0] && scroller.contains(grid.headers[0]) ? grid.headers[0] : scroller.querySelector('thead');
  const measured = Math.max(0, Math.round((offsetIn(scroller, grid.rows[0]!.el) - (header ? boxOf(header).height : 0)) / pitch));
  // A row's own number holds for rows of any height too. Where the count starts is seen at the top.
  const number = Number(attr(grid.rows[0]!.el, 'aria-rowindex'));
  if (number && measured === 0) countsFrom.set(scroller, number);
  return number && countsFrom.has(scroller) ? Math.max(0, number - countsFrom.get(scroller)!) : measured;
}

/** Whether the scroller has room for columns that are not drawn. */
export function hidesColumns(grid: Grid, scroller: Element): boolean {
  const drawn = grid.rows[0]!.cells.reduce((sum, cell) => sum + (cell && scroller.contains(cell) ? boxOf(cell).width : 0), 0);
  return scroller.scrollWidth - drawn > 60 + grid.columns.length * 4;
}
