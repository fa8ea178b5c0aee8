// Which grid and which row a call means.
import { best, isDisabled, lineage, prefer, stepsToCommon } from '../dom';
import { cellField, cellText, columnName } from '../grid/cells';
import { titleOf } from '../grid/read';
import { sweep } from '../grid/scroll';
import type { Grid } from '../grid/types';
import type { Page } from '../scan/page';
import { fit, isFigure, keyOf, nearest, valueKey } from '../text';
import { buttonNames } from './buttons';
import { Problem, quote, type RowQuery } from './query';

/** The columns that a caption names. A merged header's column also goes by its last level. */
export function columnsNamed(grid: Grid, label: string): { column: number; rank: number }[] {
  const key = keyOf(label);
  const ranked = grid.columns.map((_, column) => {
    const own = grid.headers[column]?.textContent ?? '';
    return { column, rank: Math.min(fit(columnName(grid, column), key), own.length < 80 ? fit(own, key) + 2 : Infinity) };
  });
  return best(ranked, ({ rank }) => rank);
}

export function columnNamed(grid: Grid, label: string): number {
  const [first, second] = columnsNamed(grid, label);
  if (!first) throw new Problem('not_found', `the table has no column ${quote(label)}`, '', grid.columns.filter(Boolean));
  if (second) throw new Problem('ambiguous', `several columns are headed ${quote(label)}`, '', [first, second].map(({ column }) => grid.columns[column]!));
  return first.column;
}

/** A cell matches whole, or by the code in brackets before its name. */
function cellIs(text: string, wanted: string): boolean {
  return valueKey(text) === valueKey(wanted) || valueKey(text).startsWith(`[${valueKey(wanted)}]`);
}

export function rowsHolding(grid: Grid, cells: Record<string, string>): number[] {
  const tests = Object.entries(cells).map(([label, text]) => ({ column: columnNamed(grid, label), text }));
  const found = grid.rows.flatMap((row, i) => (tests.every(({ column, text }) => cellIs(cellText(grid, row, column), text)) ? i : []));
  const exact = found.filter((i) => tests.every(({ column, text }) => cellText(grid, grid.rows[i]!, column) === text));
  return exact.length ? exact : found;
}

/** A line is empty if its first real column is, and nothing but defaults stands in the others. */
function isEmpty(grid: Grid, row: number, target: number, added = false): boolean {
  const fields = grid.columns.flatMap((_, column) => cellField(grid, row, column) ?? []);
  const text = (column: number): string => cellText(grid, grid.rows[row]!, column);
  const typed = fields.filter((field) => /^(text|textarea|choice)$/.test(field.kind));
  const own = (typed.length ? typed : fields.filter((field) => field.kind === 'shown' && field.label && !field.face.querySelector('a,button'))).map((field) => field.cell!.column);
  const filled = own.filter((column) => text(column) !== '' && !(column === own[0] && column !== target && text(column) === String(row + 1)));
  const lead = own.find((column) => !(column === own[0] && column !== target && text(column) === String(row + 1)));
  const named = fields.some((field) => field.kind === 'shown' && field.cell!.column < (lead ?? 0) && !field.face.querySelector('a,button') && /\p{L}/u.test(text(field.cell!.column)));
  const isDefault = (column: number): boolean => added || (isFigure(text(column)) && (column !== target || /^[01]([.,]0*)?$|\d\W\d+\W\d/.test(text(column))));
  return !named && filled.every((column) => column !== lead && isDefault(column));
}

const ADDS_LINE = /^\+?((add|new|insert|append)(a|an|another)?(new)?(line|row|item|detail|entry|position)s?|(新?增加?|添加|插入|加)一?(行|明细行?|分录|条目))$/;
const ADDS = /^(\+|\+?(add|new|insert|append|新增|添加|增加))$/;

/** The button that adds a line. A bare "Add" counts only in a box that holds the grid and no other field. */
export function adderOf(page: Page, grid: Grid): Element | undefined {
  const says = (button: Element, pattern: RegExp): boolean => buttonNames(button).some((name) => pattern.test(keyOf(name)));
  const own = (button: Element): boolean => {
    const box = lineage(grid.el)[stepsToCommon(grid.el, button)];
    return !!box && !button.matches('[type=submit]') && !page.fields.some((field) => field.kind !== 'shown' && box.contains(field.face) && !grid.el.contains(field.face));
  };
  const adders = page.buttons.filter((button) => button.ownerDocument === grid.el.ownerDocument && !isDisabled(button) && (says(button, ADDS_LINE) || (says(button, ADDS) && own(button))));
  const closest = best(prefer(adders, (button) => page.titles(button)[0] === titleOf(page, grid)), (button) => stepsToCommon(grid.el, button));
  const rival = (button: Element): boolean => page.grids.some((other) => other !== grid && other.el.ownerDocument === grid.el.ownerDocument && stepsToCommon(button, other.el) < stepsToCommon(button, grid.el));
  return closest.length === 1 && !rival(closest[0]!) ? closest[0] : undefined;
}

/** What each line holds, apart from its number. */
export const linesOf = (grid: Grid): string[] =>
  grid.rows.map((row, r) => grid.columns.map((_, column) => cellText(grid, row, column)).filter((text, column) => column > 1 || text !== String(r + 1)).join('\t'));

export class NoEmptyLine extends Error {
  constructor(readonly grid: Grid) {
    super('no empty line');
  }
}

/** Finds a row, scrolling a virtual grid to it. The grid that comes back is the one that is drawn then. */
export async function rowOf(grid: Grid, query: RowQuery, column: number, before?: string[]): Promise<{ grid: Grid; row: number }> {
  if (query.new) {
    let row = grid.rows.length;
    while (row > 0 && isEmpty(grid, row - 1, column)) row--;
    if (row === grid.rows.length && before?.length === row - 1) {
      const known = new Set(before);
      const [added, other] = linesOf(grid).flatMap((line, at) => (known.has(line) ? [] : at));
      if (added !== undefined && other === undefined && isEmpty(grid, added, column, true)) row = added;
    }
    if (row === grid.rows.length) throw new NoEmptyLine(grid);
    return { grid, row };
  }
  const hits = new Map<number, number>();
  const texts = new Set<string>();
  const [firstLabel, firstText] = Object.entries(query.cells ?? {})[0] ?? [];
  const seen = await sweep(grid, (view, numbers) => {
    const rows = query.cells ? rowsHolding(view.grid, query.cells) : [numbers.indexOf(query.number! - 1)].filter((row) => row >= 0);
    for (const row of rows) hits.set(numbers[row]!, view.scroll);
    if (firstLabel && !hits.size) for (const row of view.grid.rows.slice(0, 2000)) texts.add(cellText(view.grid, row, columnNamed(view.grid, firstLabel)));
    return !!query.number && hits.size > 0;
  });
  const wanted = query.cells ? Object.entries(query.cells).map(([label, text]) => `${label} ${quote(text)}`).join(' and ') : '';
  if (hits.size > 1) throw new Problem('ambiguous', `${hits.size} rows have ${wanted}`, 'Nothing was changed. Add a cell, or give the row by its number.', [...hits.keys()].slice(0, 10).map((row) => `row ${row + 1}`));
  const [hit] = hits;
  if (!hit && query.cells) throw new Problem('not_found', `no row has ${wanted}`, 'Only the page on show is searched.', nearest(firstText ?? '', texts));
  if (!hit) throw new Problem('not_found', `there is no row ${query.number}: the table has ${seen.count}`, 'Use "new" for an empty line.');
  return seen.show(hit[0], hit[1]);
}

