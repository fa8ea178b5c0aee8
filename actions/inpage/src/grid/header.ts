// Telling a header from data, and a grid from a table that only lays a form out.
import { attr, classOf, isFloating, lineage, styleOf } from '../dom';
import { ENTRY } from '../scan/controls';
import { bare, endsInColon, isFigure, textOf } from '../text';
import { distinct, dress } from './lines';
import type { Row } from './types';

const TYPED = 'input:not([type=hidden],[type=checkbox],[type=radio],[type=button],[type=image],[type=submit]),select,textarea';
const hasEntry = (cell: Element | undefined, selector = ENTRY): boolean => !!cell && [...cell.querySelectorAll(selector)].some((entry) => entry.checkVisibility());

/** Only words, with no colons, figures or controls: it could be a header. */
export function isWordy(row: Row): boolean {
  if (hasEntry(row.el, `${TYPED},[type=radio]`) || row.el.querySelector('table tr+tr')) return false;
  const texts = distinct(row).map(textOf).filter(Boolean);
  return texts.length > 0 && texts.every((text) => text.length <= 60 && !/\p{L}\)?[:：]/u.test(text)) && !texts.every(isFigure);
}

export function isDeclaredHeader(row: Row): boolean {
  const cells = distinct(row);
  const declared = (cell: Element): boolean => cell.localName === 'th' || attr(cell, 'role') === 'columnheader';
  const inHead = row.el.parentElement?.localName === 'thead';
  return (inHead || (cells.some(declared) && cells.every((cell) => declared(cell) || (!textOf(cell) && !hasEntry(cell))))) && isWordy(row);
}

/** A first row of plain cells is a header if it is dressed as one, or if the rows below are plainly data. */
function isPlainHeader(head: Row, body: Row[]): boolean {
  const [cells, first] = [distinct(head), body[0]];
  const named = cells.filter((cell) => textOf(cell));
  if (!first || named.length < 2 || named.length < cells.length - 2 || !isWordy(head) || named.some((cell) => isFigure(textOf(cell)))) return false;
  if (first.cells.length !== head.cells.length || named.every((cell) => cell.querySelector('a[href],button') && dress(cell) === dress(first.cells[0] ?? cell))) return false;
  if (cells.filter((cell) => hasEntry(cell)).length > 1 || named.some((cell) => hasEntry(cell))) return false;
  const look = dress(named[0]!);
  if (!named.every((cell) => dress(cell) === look)) return false;
  if (distinct(first).filter((cell) => dress(cell) === look).length === 0 && (look.includes('true') || body.slice(1, 3).every((row) => dress(row.cells[0] ?? row.el) !== look))) return true;
  if (hasEntry(first.el)) {
    // Not "caption, field, caption, field" under a line of shown values.
    const captioned = first.cells.some((cell, i) => cell && !hasEntry(cell) && /\p{L}/u.test(textOf(cell)) && hasEntry(first.cells[i + 1], TYPED));
    return !captioned || (cells.length > 2 && cells.length % 2 === 1);
  }
  const sample = body.slice(0, 5);
  const figures = head.cells.some((_, i) => sample.every((row) => row.cells[i] && /\d/.test(textOf(row.cells[i])) && !/\d/.test(textOf(head.cells[i]!))));
  return figures && (cells.length % 2 === 1 || body.length >= 3) && !sample.some((row) => hasEntry(row.el) || distinct(row).some((cell) => endsInColon(textOf(cell))));
}

/** A row of plain cells with no rows under it is the header of an empty list if it is dressed as one. A toolbar is not. */
export function isLoneHeader(row: Row): boolean {
  const cells = distinct(row);
  const look = cells[0] && dress(cells[0]);
  return cells.length > 2 && isWordy(row) && !!look?.includes('true') && cells.every((cell) => dress(cell) === look && !hasEntry(cell) && styleOf(cell).cursor !== 'pointer' && !isFigure(textOf(cell)));
}

export const isCaptionAndValue = ({ cells }: Row): boolean => cells.some((cell, i) => cell?.localName === 'th' && cells[i + 1]?.localName === 'td' && !!textOf(cell) && !!textOf(cells[i + 1]!));

export const isOnlyBoxes = (row: Row): boolean => hasEntry(row.el, TYPED) && distinct(row).every((cell) => !textOf(cell) || hasEntry(cell));

/** A row of search boxes under the header is no line of data. */
export function isFilter(row: Row): boolean {
  if (!isOnlyBoxes(row)) return false;
  const says = [row.el, ...row.el.querySelectorAll(TYPED)].map((el) => ['class', 'placeholder', 'name'].map((name) => attr(el, name)).join(' ')).join(' ');
  return row.el.parentElement?.localName === 'thead' || /filter|筛选|过滤/i.test(says) || /search/i.test(classOf(row.el));
}

/** Where each record takes as many rows as the header does, those rows are put side by side as one. */
export function foldRecords(rows: Row[]): Row[] {
  const depth = rows.findIndex((row) => !isDeclaredHeader(row) || distinct(row).length < 2);
  const kind = (row?: Row): string => [...(row?.el.querySelectorAll(TYPED) ?? [])].map((el) => attr(el, 'name').replace(/\d+/g, '')).join();
  const [first, second, next] = [rows[depth], rows[depth + 1], rows[2 * depth]];
  if (depth < 2 || rows.length % depth !== 0) return rows;
  const alternate = !!kind(second) && kind(first) !== kind(second) && (!next || kind(next) === kind(first));
  const grouped = !!next && rows.slice(depth).every(({ el }) => el.parentElement?.localName === 'tbody' && el.parentElement.childElementCount === depth) && rows.slice(0, depth).every((row) => distinct(row).length === row.cells.length);
  if (!alternate && !grouped) return rows;
  return rows.flatMap((row, i) => {
    const lines = i % depth ? [] : rows.slice(i, i + depth);
    return lines.length ? { el: row.el, lines: lines.map((line) => line.el), cells: lines.flatMap((line) => line.cells.filter((cell) => line === row || !row.cells.includes(cell))) } : [];
  });
}

/** One column with a header of its own may be a frozen copy. */
const isLaidOver = ({ el, cells }: Row): boolean => cells.length === 1 && el.parentElement?.localName === 'thead' && lineage(el).slice(3, 6).some(isFloating);

/** How many rows from the top are the header: more than one where a cell spans columns that the next row names. */
export function headerDepth(rows: Row[]): number {
  if (!rows[0] || distinct(rows[0]).length < 2) return rows[0] && (rows.length === 1 || isLaidOver(rows[0])) && isDeclaredHeader(rows[0]) ? 1 : 0;
  if (rows.length > 1 && rows[1]!.el.parentElement?.localName !== 'thead' && distinct(rows[0]).filter((cell) => textOf(cell)).length < 2 && rows.slice(1, 6).some((row) => hasEntry(row.el, TYPED))) return 0;
  const merged = (row: Row): boolean => distinct(row).length < row.cells.length;
  let depth = 1;
  while (rows[depth] && isWordy(rows[depth]!) && (merged(rows[depth - 1]!) || (rows[depth]!.el.parentElement?.localName === 'thead' && distinct(rows[depth]!).length > 1)) && (isDeclaredHeader(rows[depth]!) || dress(rows[depth]!.el.firstElementChild!) === dress(distinct(rows[0])[0]!))) depth++;
  return isDeclaredHeader(rows[0]) || isPlainHeader(rows[depth - 1]!, rows.slice(depth, depth + 5)) ? depth : 0;
}

/** True if the rows under a header are a form: sections side by side, or more captions over more fields. */
export function isForm(head: Row, body: Row[]): boolean {
  const sample = body.slice(0, 12);
  if (!sample.some((row) => hasEntry(row.el, isDeclaredHeader(head) && !sample.some(isDeclaredHeader) ? TYPED : ENTRY)) && body.length > 1) return sample.some((row) => distinct(row).length > 1 && row.el.querySelector('table tr+tr'));
  const sections = distinct(head).length <= head.cells.length / 2 && sample.some((row) => hasEntry(row.el, TYPED));
  const nested = (row: Row): boolean => distinct(row).length > 1 && distinct(row).some((cell) => cell.querySelector('table tr+tr') && cell.querySelectorAll(TYPED).length > 1 && textOf(cell).length > 3);
  const recaptioned = (row: Row, i: number): boolean =>
    i % 2 === 1 && !hasEntry(row.el) && isWordy(row) && textOf(row.el) !== textOf(head.el) && hasEntry(sample[i + 1]?.el) && hasEntry(sample[i - 1]?.el) &&
    row.cells.length === distinct(row).length && isDeclaredHeader(row) === isDeclaredHeader(head) && distinct(row).every((cell) => /\p{L}/u.test(textOf(cell)));
  const pairs = (row: Row): number => distinct(row).filter((cell, i, cells) => cell.localName === 'th' && !hasEntry(cell) && textOf(cell) && hasEntry(cells[i + 1], TYPED)).length;
  const listed = (cell: Element): boolean => cell.querySelectorAll('[type=checkbox],[type=radio]').length > 1 && /\p{L}/u.test(textOf(cell));
  return sections || (body.length === 1 && distinct(body[0]!).some(listed)) || sample.some((row) => pairs(row) > 1) || sample.some(nested) || sample.some(recaptioned);
}

/** A form may go on in the table of its lines, with other captions over other fields. The grid ends there. */
export function beforeOtherCaptions(head: Row[], body: Row[]): Row[] {
  const startsAnew = (row: Row, i: number): boolean =>
    i > 0 && row.cells.filter((cell) => cell?.localName === 'th').length > 1 && isDeclaredHeader(row) && distinct(row).filter((cell) => textOf(cell)).length > 1 &&
    hasEntry(body[i + 1]?.el, TYPED) && !head.some((own) => textOf(own.el) === textOf(row.el));
  const end = body.length > 1000 ? -1 : body.findIndex(startsAnew);
  return end < 0 ? body : body.slice(0, end);
}

/** The place of a frozen column keeps its header's text, unseen. */
const headerText = (cell: Element): string => textOf(cell) || (cell.firstElementChild && styleOf(cell.firstElementChild).visibility === 'hidden' ? cell.textContent : '');

/** A merged header's levels are joined: "Received Qty". */
export function columnNames(head: Row[]): string[] {
  const count = Math.max(...head.map((row) => row.cells.length));
  return Array.from({ length: count }, (_, i) => {
    const levels = [...new Set(head.map((row) => row.cells[i]))];
    return levels.map((cell) => (cell ? bare(headerText(cell).replace(/[↑↓▲▼]/g, '')) || bare(attr(cell, 'title')) : '')).filter(Boolean).join(' ');
  });
}

const TOTAL = /^(grand ?total|sub-? ?total|totals?|sum|合 ?计|总 ?计|小 ?计|本页合计|累 ?计)\s*[:：]?$/i;

export function isTotal(row: Row, last: boolean): boolean {
  if (row.el.parentElement?.localName === 'tfoot' || /total|summary/i.test(classOf(row.el))) return true;
  for (const cell of row.cells) {
    const text = cell?.textContent.trim();
    // Mid-table, a part may be called "Total". A total row leaves cells empty or merges them.
    if (text) return TOTAL.test(text) && (last || row.cells.some((other, i) => !other?.textContent.trim() || other === row.cells[i - 1]));
  }
  return false;
}
