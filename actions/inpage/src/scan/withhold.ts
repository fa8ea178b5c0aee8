// Takes what a role may not see out of a scan. Every result is made from scans, so none can hold it.
import { holds } from '../dom';
import { cellText } from '../grid/cells';
import type { Grid, Row } from '../grid/types';
import { namesHidden, rules } from '../rules';
import { fit, keyOf, valueKey } from '../text';
import { valueOf } from '../widgets/state';
import type { Field, Sight } from './types';

const withheld = new WeakSet<Element>();

export const isWithheld = (el: Element): boolean => withheld.has(el) || [...el.querySelectorAll('*')].some((inner) => withheld.has(inner)) || (!!el.parentElement && isUnder(el.parentElement));
const isUnder = (el: Element): boolean => withheld.has(el) || (!!el.parentElement && isUnder(el.parentElement));

const goesBy = (names: string[], caption: string): boolean => names.some((name) => fit(name, keyOf(caption)) < Infinity);
const isHidden = (names: string[]): boolean => (rules.hide ?? []).some((caption) => goesBy(names, caption));

/** Whether a value under these names belongs to rows that the role may not see. */
function isForeign(names: string[], value: () => string): boolean {
  return Object.entries(rules.rows ?? {}).some(([caption, allowed]) => goesBy(names, caption) && !allowed.some((text) => valueKey(text) === valueKey(value())));
}

function blank(row: Row, column: number): void {
  if (row.cells[column]) withheld.add(row.cells[column]);
  row.cells[column] = undefined;
  row.copies?.delete(column);
}

function withholdGrid(grid: Grid, whole: boolean): void {
  const names = grid.columns.map((name, column) => [name, grid.headers[column]?.textContent ?? '']);
  const filtered = grid.columns.flatMap((_, column) => (Object.keys(rules.rows ?? {}).some((caption) => goesBy(names[column]!, caption)) ? column : []));
  for (const row of grid.rows) {
    // An empty line of a form is nobody's yet.
    const isEmptyBox = (column: number): boolean => !cellText(grid, row, column) && !!row.cells[column]?.querySelector('input:not([type=hidden])');
    row.withheld = whole || filtered.some((column) => !isEmptyBox(column) && isForeign(names[column]!, () => cellText(grid, row, column)));
    if (row.withheld) grid.columns.forEach((_, column) => blank(row, column));
  }
  if (whole || filtered.length) { // they sum or name the other rows too
    for (const el of [...grid.totals.map((row) => row.el), ...grid.others.filter((row) => !row.querySelector('a,button'))]) withheld.add(el);
    [grid.totals, grid.others] = [[], grid.others.filter((row) => !withheld.has(row))];
  }
  names.forEach((own, column) => {
    if (!isHidden(own)) return;
    for (const row of [...grid.rows, ...grid.totals]) blank(row, column);
    [grid.columns[column], grid.headers[column]] = ['', undefined];
  });
}

const namesOf = (field: Field): string[] => [field.label, ...field.aliases];

/** What the ERP put there counts too: typing one's own customer over it does not make the record one's own. */
function showsForeignRecord(field: Field): boolean {
  return [valueOf(field), (field.face as HTMLInputElement).defaultValue ?? ''].some((text) => text !== '' && isForeign(namesOf(field), () => text));
}

export function withhold(sight: Sight): void {
  const owners = sight.fields.filter(showsForeignRecord);
  for (const grid of sight.grids) withholdGrid(grid, owners.length > 0);
  const gone = sight.fields.filter((field) => isHidden(namesOf(field)) || (owners.length > 0 && (field.kind === 'shown' || !owners.includes(field))));
  const parts = new Set(gone.flatMap((field) => [field, ...(field.members ?? [])]));
  for (const field of parts) withheld.add(field.frame ?? field.face);
  sight.buttons = sight.buttons.filter((button) => !isUnder(button)); // a value may be a link
  sight.fields = sight.fields.filter((field) => !parts.has(field));
  // Prose that names a hidden caption, as in "Cost: 12.50 each", holds its value.
  const mentions = (text: string): boolean => namesHidden(text) && /\d/.test(text);
  sight.runs = sight.runs.filter((run) => !isUnder(run.el) && !mentions(run.text) && (!owners.length || !!run.button || run.role === 'caption') && !gone.some((field) => field.run === run || holds(field.face, run.el)));
}
