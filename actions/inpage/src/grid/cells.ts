// What a cell of a grid holds.
import { attr, classOf, isShown, remember, styleOf } from '../dom';
import { Captions } from '../scan/captions';
import { newField } from '../scan/controls';
import type { Field, Sight } from '../scan/types';
import { walk } from '../scan/walk';
import { textOf, tidy } from '../text';
import { valueOf } from '../widgets/state';
import type { Grid, Row } from './types';

/** What a column of check boxes with no header goes by. */
const SELECT = 'Select';
const HOLDS_FIELD = 'input:not([type=hidden]),select,textarea,[contenteditable],[role=checkbox],[role=switch],[role=combobox],[class*=check]';

/** Kept as long as the grid is, which is until its document changes. */
const sights = new WeakMap<Grid, Map<Element, Sight>>();

export function sightOf(grid: Grid, cell: Element): Sight {
  return remember(remember(sights, grid, () => new Map<Element, Sight>()), cell, () => withRadiosAsOne(cell, walk(cell)));
}

function withRadiosAsOne(cell: Element, sight: Sight): Sight {
  const members = sight.fields.filter((field) => field.kind === 'radio');
  if (members.length < 2 || members[0] !== sight.fields[0]) return sight;
  new Captions(sight).assign();
  return { ...sight, fields: [{ ...newField('radios', cell, members[0]!.zone), members }, ...sight.fields] };
}

/** Of a cell and its frozen copies, the one on top: copies are laid over the original, and spare ones are hidden. */
export function cellAt(row: Row, column: number): Element | undefined {
  const copies = row.copies?.get(column);
  if (!copies) return row.cells[column];
  return copies.findLast((copy) => styleOf(copy.firstElementChild ?? copy).visibility === 'visible') ?? row.cells[column];
}

function fieldsIn(grid: Grid, cell: Element | undefined): Field[] {
  return cell?.firstElementChild && (cell.querySelector(HOLDS_FIELD) || cell.firstElementChild.shadowRoot) ? sightOf(grid, cell).fields : [];
}

const TICK = /(^|[\s_/-])(check(ed|mark)?|tick|yes|true)([\s_.-]|$)/i;

/** What a cell with no text says by a picture. One that can be clicked is a button, not a value. */
function pictured(cell: Element): string {
  const picture = cell.firstElementChild && cell.querySelector('img,i,span:empty,svg');
  if (!picture || !isShown(picture) || cell.querySelector('a,button,[onclick]') || styleOf(picture).cursor === 'pointer') return '';
  return tidy(attr(picture, 'alt') || attr(picture, 'aria-label')) || (TICK.test(`${classOf(picture)} ${attr(picture, 'src')}`) ? 'true' : '');
}

export function cellText(grid: Grid, row: Row, column: number): string {
  const cell = cellAt(row, column);
  const [field] = fieldsIn(grid, cell);
  if (!field) return cell ? textOf(cell) || (grid.columns[column] ? pictured(cell) : '') : '';
  const text = textOf(cell!);
  return text && (field.kind === 'checkbox' || field.kind === 'radio') && !field.native ? text : valueOf(field);
}

export function columnName(grid: Grid, column: number): string {
  const first = grid.rows[0];
  const ticks = (at: number): boolean => !grid.columns[at] && !!first && /^(checkbox|radio)$/.test(fieldsIn(grid, cellAt(first, at))[0]?.kind ?? '');
  return grid.columns[column] || (grid.columns.findIndex((_, at) => ticks(at)) === column ? SELECT : '');
}

/** The cell as a field. With no control in it, it is a shown value, which a click may turn into an editor. */
export function cellField(grid: Grid, row: number, column: number): Field | undefined {
  const cell = grid.rows[row] && cellAt(grid.rows[row], column);
  if (!cell) return undefined;
  const field = fieldsIn(grid, cell)[0] ?? newField('shown', cell, { runs: 0 });
  const index = row + (grid.first ?? 0);
  return Object.assign(field, { label: columnName(grid, column), rule: 'column', key: `${grid.key}@${index + 1}:${column}`, cell: { grid, row: index, column } });
}

/** What a row is known by, apart from one column: its first other cell that has a letter in it. */
export function anchorOf(grid: Grid, row: number, column: number): string {
  const line = grid.rows[row];
  const at = line ? grid.columns.findIndex((name, other) => other !== column && name && /\p{L}/u.test(cellText(grid, line, other).replace(/^(true|false)$/, ''))) : -1;
  return at < 0 ? '' : cellText(grid, line!, at);
}

export const hasFields = (grid: Grid): boolean => grid.rows.slice(0, 50).some((row) => row.cells.some((cell) => fieldsIn(grid, cell).some((field) => field.kind !== 'checkbox' && field.kind !== 'radio')));
