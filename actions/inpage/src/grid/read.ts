// Reading a whole table.
import { best, prefer } from '../dom';
import { depthWithin, Problem, quote } from '../find/query';
import { LOADING } from '../flashes';
import { idOf } from '../handles';
import { Page } from '../scan/page';
import { hasWords, nearest, textOf } from '../text';
import { cellText, columnName } from './cells';
import { pagerButton, statedCount, statedPage, type Turn } from './pager';
import { sweep, sweepSideways } from './scroll';
import type { Grid } from './types';
import { unread } from './unread';

export interface Table {
  title: string;
  key: string;
  columns: string[];
  rows: string[][];
  totals: string[][];
  /** Rows that span the table, such as the titles of groups. */
  notes: string[];
  others: string[];
  stated: number;
  /** Which page of how many, if it says. */
  position: [number, number];
  unread: string;
  /** The buttons that turn its pages. */
  pager: Partial<Record<Turn, number>>;
}

/** Starts a row that Go needs to count and to tell pages apart, and then drops. */
const WITHHELD = '\0';

export function titleOf(page: Page, grid: Grid): string {
  return page.titles(grid.headers.find(Boolean)?.parentElement ?? grid.el)[0] ?? '';
}

export function nameOf(page: Page, grid: Grid): string {
  return `${titleOf(page, grid)} (${grid.columns.filter(Boolean).slice(0, 5).join(', ')})`.trim();
}

function choose(page: Page, name: string): Grid {
  let grids = prefer(page.grids, (grid) => !page.layers.isVeiled(grid.el));
  if (name) {
    grids = best(prefer(page.grids.filter((grid) => depthWithin(page, anchor(grid), name) < Infinity), (grid) => !page.layers.isVeiled(grid.el)), (grid) => depthWithin(page, anchor(grid), name));
    if (grids.length > 1) throw new Problem('ambiguous', `${grids.length} tables go by ${quote(name)}`, 'Name one by a header that only it has.', grids.map((grid) => nameOf(page, grid)));
  }
  const [main] = best(grids, (grid) => -(grid.rows.length + 1) * grid.columns.length);
  if (main) return main;
  const names = page.grids.map((grid) => nameOf(page, grid));
  throw new Problem('not_found', name ? `no table is titled or headed ${quote(name)}` : 'the page has no table', '', nearest(name, names));
}

const anchor = (grid: Grid): Element => grid.headers.find(Boolean)?.parentElement ?? grid.el;

/** `key` names the table of an earlier read, whose page has been turned. */
export async function readTable({ name, key }: { name: string; key: string }): Promise<Table> {
  const before = new Page();
  const start = before.grids.find((grid) => key && grid.key === key) ?? choose(before, name);
  // Columns are told apart by name and count, since a virtual grid shows other ones after each scroll.
  const places = new Map<string, number>();
  const columns: string[] = [];
  const rows: string[][] = [];
  const withheld = new Map<string[], string>();
  let last = start;
  let slipped = false;
  const collect = (grid: Grid): boolean => {
    const counts = new Map<string, number>();
    const at = grid.columns.map((_, column) => {
      const title = columnName(grid, column);
      counts.set(title, (counts.get(title) ?? 0) + 1);
      const id = `${title}#${counts.get(title)}`;
      if (!places.has(id)) places.set(id, columns.push(title) - 1);
      return places.get(id)!;
    });
    grid.rows.forEach((row, i) => {
      const texts = (rows[(grid.first ?? 0) + i] ??= []);
      if (row.withheld) withheld.set(texts, row.el.textContent);
      let differ = 0;
      at.forEach((place, column) => {
        const text = cellText(grid, row, column);
        if (texts[place] && text && texts[place] !== text && !LOADING.test(texts[place])) differ++;
        texts[place] = text;
      });
      slipped ||= differ > 1; // one cell may be a clock
    });
    last = grid;
    return false;
  };
  await sweep(start, ({ grid }) => sweepSideways(grid, collect));
  const page = new Page();
  const grid = page.grids.find((other) => other.key === last.key) ?? last;
  // A column with no name and no text is a spacer or an icon.
  const kept = columns.flatMap((title, i) => (title || rows.some((row) => row[i]) ? i : []));
  const trim = (row: string[]): string[] => kept.map((i) => row[i] ?? '');
  const pager: Table['pager'] = {};
  for (const turn of ['next', 'previous', 'first', 'more'] as const) {
    const button = pagerButton(page, grid, turn);
    if (button) pager[turn] = idOf(button);
  }
  return {
    title: titleOf(page, grid), key: grid.key, columns: trim(columns), rows: rows.map((row) => (withheld.has(row) ? [WITHHELD + withheld.get(row)] : trim(row))), pager,
    totals: grid.totals.map((row) => trim(grid.columns.map((_, column) => (row.cells[column] === row.cells[column - 1] ? '' : cellText(grid, row, column))))),
    notes: grid.others.filter((row) => !row.querySelector('a,button,input,table')).map(textOf).filter(hasWords).slice(0, 50),
    others: page.grids.filter((other) => other !== grid).map((other) => nameOf(page, other)),
    stated: statedCount(page, grid), position: statedPage(page, grid),
    unread: slipped ? 'its rows changed their places while it was scrolled' : unread(page, grid, rows.length, Object.keys(pager).length > 0),
  };
}
