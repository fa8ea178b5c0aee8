// From a caption to the one field that it names.
import { attr, best, isShown, lineage, precedes, prefer } from '../dom';
import { anchorOf, cellAt, cellField, cellText, hasFields } from '../grid/cells';
import { revealColumn } from '../grid/scroll';
import type { Grid } from '../grid/types';
import { ENTRY, isToggle } from '../scan/controls';
import { Page } from '../scan/page';
import type { Field } from '../scan/types';
import { fit, keyOf, nearest, textOf } from '../text';
import { narrow, nthOf, placeOf, Problem, quote, type Match, type Query } from './query';
import { columnsNamed, rowOf } from './rows';

export interface FieldMatch extends Match {
  field: Field;
}

// Each step down is a weaker claim to a caption. Within a step, the whole caption beats one with a hint.
const [LABEL, ALIAS, COLUMN, BOX, SHOWN, ROW_LABEL] = [0, 2, 4, 6, 10, 14];

function rankOf(field: Field, key: string, words: boolean): number {
  const rank = Math.min(LABEL + fit(field.label, key), ...field.aliases.map((alias) => ALIAS + fit(alias, key)));
  return rank + (field.kind === 'shown' ? SHOWN : words && isToggle(field) ? BOX : 0);
}

/** A grid of one row is also a line of fields under their captions. */
function inOnlyRow(page: Page, label: string): FieldMatch[] {
  return page.grids.filter((grid) => grid.rows.length === 1).flatMap((grid) =>
    columnsNamed(grid, label).flatMap(({ column, rank }) => {
      const field = cellField(grid, 0, column);
      return field ? { field, el: field.face, rank: rank + (field.kind === 'shown' ? SHOWN + 1 : COLUMN) } : [];
    }));
}

/** A row's own text names its control, if it has just one: a list to tick, or a sheet of names and values. */
function byRowLabel(page: Page, key: string): FieldMatch[] {
  return page.grids.filter((grid) => grid.rows.length <= 2000).flatMap((grid) =>
    [...grid.rows.entries()].flatMap(([r, row]) => {
      const at = row.cells.findIndex((cell) => cell && !cell.querySelector(ENTRY) && fit(textOf(cell), key) === 0);
      if (at < 0) return [];
      const cells = grid.columns.flatMap((_, column) => (column === at ? [] : (cellField(grid, r, column) ?? [])));
      const controls = cells.filter((field) => field.kind !== 'shown');
      const [field, other] = controls.length || grid.columns.length > 2 ? controls : cells;
      return field && !other ? { field, el: field.face, rank: ROW_LABEL } : [];
    }));
}

function bySelector(page: Page, selector: string): FieldMatch[] {
  return page.fields.filter((field) => field.kind !== 'shown' && !field.members && (field.face.matches(selector) || field.native?.matches(selector))).map((field) => ({ field, el: field.face, rank: 0 }));
}

/** The tab or folded section that hides a caption, for the hint of a miss. */
function hidingPlace(page: Page, key: string): string | undefined {
  for (const doc of page.documents) {
    const texts = doc.createTreeWalker(doc.documentElement, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const el = texts.currentNode.parentElement!;
      if (texts.currentNode.nodeValue!.length > 120 || fit(texts.currentNode.nodeValue!, key) === Infinity || isShown(el)) continue;
      const pane = lineage(el).findLast((outer) => !outer.checkVisibility({ visibilityProperty: true }));
      if (pane?.querySelector(ENTRY)) return tabOf(page, pane);
    }
  }
  return undefined;
}

function tabOf(page: Page, pane: Element): string {
  const id = attr(pane, 'id');
  const linked = id ? page.buttons.find((button) => attr(button, 'aria-controls') === id || attr(button, 'href') === `#${id}`) : undefined;
  if (linked) return textOf(linked);
  // Else the nth page belongs to the nth tab of a strip before the pages.
  const panes = [...(pane.parentElement?.children ?? [])].filter((sibling) => sibling.localName === pane.localName && (sibling === pane || sibling.querySelector(ENTRY)));
  for (const start of lineage(panes[0] ?? pane).slice(0, 3)) {
    const strip = start.previousElementSibling;
    const tabs = strip ? page.runs.filter((run) => strip.contains(run.el)) : [];
    if (tabs.length === panes.length) return tabs[panes.indexOf(pane)]!.text;
  }
  return '';
}

function miss(page: Page, query: Query): Problem {
  const grid = page.grids.find((candidate) => columnsNamed(candidate, query.label).length);
  if (grid && !query.row) {
    return new Problem('ambiguous', `${quote(query.label)} is a column of a table with ${grid.rows.length} rows`, 'Nothing was changed. Repeat the call with row.');
  }
  const columns = page.grids.flatMap((candidate) => candidate.columns);
  const captions = query.row ? columns : [...page.fields.map((field) => field.label), ...columns];
  const tab = hidingPlace(page, keyOf(query.label));
  const titled = query.row || page.fields.length > 300 ? [] : page.fields.filter((field) => fit(page.titles(field.face)[0] ?? '', keyOf(query.label)) === 0);
  if (titled.length) return new Problem('not_found', `no field is captioned ${quote(query.label)}`, 'That is the title of these fields.', titled.slice(0, 10).map((field) => field.label));
  const hint = tab === undefined ? 'Only a whole caption matches. read_page lists them all.' : `It is on a closed tab page or section${tab && `: click ${quote(tab)} first`}.`;
  return new Problem('not_found', `no ${query.row ? 'column' : 'field'} is captioned ${quote(query.label)}`, hint, nearest(query.label, captions));
}

/** The grid that a call with `row` means, among those that have the column. */
export function gridFor<T extends Match & { grid: Grid }>(page: Page, matches: T[], query: Query): T | undefined {
  const cells = Object.entries(query.row?.cells ?? {});
  let left = prefer(matches, ({ grid }) => cells.every(([label]) => columnsNamed(grid, label).length));
  left = narrow(page, left, query);
  left = prefer(left, ({ grid }) => cells.every(([label, text]) => grid.rows.some((row) => columnsNamed(grid, label).some(({ column }) => cellText(grid, row, column) === text))));
  left = prefer(left, ({ grid }) => hasFields(grid));
  if (left.length > 1) {
    const places = left.map(({ grid }) => `table of ${grid.columns.filter(Boolean).slice(0, 4).join(', ')} ${placeOf(page, grid.el)}`);
    throw new Problem('ambiguous', `${left.length} columns are headed ${quote(query.label)}`, 'Nothing was changed. Repeat the call with within: a title, or another header of the table.', places);
  }
  return left[0];
}

export function columnMatches(page: Page, label: string): (Match & { grid: Grid; column: number })[] {
  return page.grids.flatMap((grid) => columnsNamed(grid, label).map(({ column, rank }) => ({ grid, column, rank, el: grid.headers[column] ?? grid.el })));
}

/** A line may go on in further rows, whose fields have captions of their own. */
async function underLine(page: Page, query: Query): Promise<FieldMatch | undefined> {
  const named = matchesOn(page, query).filter(({ field }) => !field.cell);
  const holding = page.grids.filter((grid) => named.some(({ el }) => grid.others.some((other) => other.contains(el))));
  const match = gridFor(page, holding.map((grid) => ({ grid, el: grid.el, rank: 0 })), query);
  if (!match) return undefined;
  const { grid, row } = await rowOf(match.grid, query.row!, -1);
  const [line, next] = [grid.rows[row]!.el, grid.rows[row + 1]?.el];
  const own = grid.others.filter((other) => precedes(line, other) && (!next || precedes(other, next)));
  const [first, second] = best(named.filter(({ el }) => own.some((other) => other.contains(el))), ({ rank }) => rank);
  if (second) throw new Problem('ambiguous', `that row has several fields captioned ${quote(query.label)}`, 'Nothing was changed. Repeat the call without row, to see how to tell them apart.');
  return first;
}

async function findCell(query: Query): Promise<FieldMatch> {
  let page = new Page();
  if (!columnMatches(page, query.label).length) {
    const own = await underLine(page, query);
    if (own) return own;
    await revealColumn(page.grids, (grid) => columnsNamed(grid, query.label).length > 0);
    page = new Page(true);
  }
  const match = gridFor(page, columnMatches(page, query.label), query);
  if (!match) throw miss(page, query);
  const { grid, row } = await rowOf(match.grid, query.row!, match.column, query.addedTo);
  const field = cellField(grid, row, grid === match.grid ? match.column : (columnsNamed(grid, query.label)[0]?.column ?? -1));
  if (!field) throw new Problem('not_found', `that row has no cell under ${quote(query.label)}`);
  return { field, el: field.face, rank: match.rank };
}

export function matchesOn(page: Page, query: Query): FieldMatch[] {
  if (query.selector) return bySelector(page, query.selector);
  const key = keyOf(query.label);
  const named = page.fields.map((field) => ({ field, el: field.face, rank: rankOf(field, key, !!query.words) })).filter((match) => match.rank < Infinity);
  const all = [...named, ...inOnlyRow(page, query.label)];
  return all.length ? all : byRowLabel(page, key);
}

export async function findField(query: Query): Promise<FieldMatch> {
  if (query.row) return findCell(query);
  let page = new Page();
  let matches = matchesOn(page, query);
  if (!matches.length || !matches.every(({ el }) => el.checkVisibility())) matches = matchesOn((page = new Page(true)), query);
  const namesakes = matches.filter(({ field }) => field.kind !== 'shown' && !field.cell && fit(field.label, keyOf(query.label)) === 0 && !page.layers.isVeiled(field.face));
  const nth = namesakes[nthOf(query) - 1];
  if (nth) return nth;
  // A group and its only captioned member may share a name.
  const left = best(narrow(page, matches, query), ({ field }) => (field.members ? 0 : matches.some((other) => other.field.members?.includes(field)) ? 1 : 0));
  const [first] = left;
  if (!first) throw miss(page, query);
  if (left.length > 1) {
    const number = (match: FieldMatch): string => {
      const other = match.field.cell?.grid.columns.find((column) => column && fit(column, keyOf(query.label)) === Infinity);
      return namesakes.includes(match) ? `, or within "#${namesakes.indexOf(match) + 1}"` : other ? `, or within ${quote(other)}` : '';
    };
    const places = left.slice(0, 10).map((match) => `${match.field.cell ? 'column' : match.field.kind} ${placeOf(page, match.el)}${number(match)}`);
    throw new Problem('ambiguous', `${left.length} fields are captioned ${quote(query.label)}`, 'Nothing was changed. Repeat the call with within or row.', places);
  }
  return first;
}

/** Finds a field again, after the page may have drawn it anew. */
export function findAgain(page: Page, el: Element | undefined, key: string, anchor: string): Field | undefined {
  const [, gridKey, number, at] = /^(.*)@(\d+):(\d+)$/.exec(key) ?? [];
  const grid = page.grids.find((candidate) => candidate.key === gridKey);
  if (!grid) return page.fields.find((field) => field.face === el && (field.key === key || !field.members)) ?? page.fields.find((field) => field.key === key);
  const [row, column] = [Number(number) - 1 - (grid.first ?? 0), Number(at)];
  // A grid may sort itself after a change. The row is where its element is, or else where its other cells are.
  const holds = (r: number): boolean => !!el && !!grid.rows[r] && !!cellAt(grid.rows[r], column)?.contains(el);
  if (holds(row) || (!el && anchorOf(grid, row, column) === anchor)) return cellField(grid, row, column);
  const moved = [...grid.rows.keys()].filter((r) => (el ? holds(r) : !!anchor && anchorOf(grid, r, column) === anchor));
  return cellField(grid, moved.length === 1 ? moved[0]! : row, column);
}
