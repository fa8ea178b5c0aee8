// Rows and cells of a table, or of divs laid out like one.
import { attr, boxOf, classOf, styleOf } from '../dom';
import { Refusal } from '../refusal';
import type { Row } from './types';

export const MAX_ROWS = 100_000;
const MAX_COLUMNS = 1000;

const isTableRow = (el: Element): el is HTMLTableRowElement => el.localName === 'tr';

/** For a row that is drawn in several parts, frozen and scrolling: all of them, by the first. */
const rowParts = new WeakMap<Element, Element[]>();
export const partsOf = (row: Element): Element[] => rowParts.get(row) ?? [row];

export function cellsOf(row: Element): Element[] {
  const cells: Element[] = [];
  for (const part of partsOf(row)) {
    const start = cells.length;
    for (let cell = part.firstElementChild; cell; cell = cell.nextElementSibling) {
      if (cell.checkVisibility() && (!isTableRow(part) || cell.localName === 'td' || cell.localName === 'th')) cells.push(cell);
    }
    if (!isTableRow(part) && cells[start] && styleOf(cells[start]).position === 'absolute') cells.push(...cells.splice(start).sort((a, b) => boxOf(a).left - boxOf(b).left));
  }
  return cells;
}

const isDrawn = (row: Element): boolean => (row as HTMLElement).offsetHeight > 3;

/** The element's rows if it is a table, has the role of one, or holds divs that line up as one. */
export function rowsOf(el: Element): Element[] | undefined {
  let rows: Element[];
  if (el.localName === 'table') rows = [...(el as HTMLTableElement).rows];
  else if (/^(grid|table|treegrid)$/.test(attr(el, 'role')) && !el.querySelector('table')) rows = [...el.querySelectorAll('[role=row]')];
  else if (isStackOfTables(el)) rows = [...el.children].map((table) => (table as HTMLTableElement).rows[0]!);
  else if (/^(div|ul|ol|section)$/.test(el.localName) && linesUp(el)) rows = [...el.children].filter((row) => row.childElementCount > 0);
  else return undefined;
  if (rows.length > MAX_ROWS) throw new Refusal(`a table has ${rows.length} rows, and at most ${MAX_ROWS} are read`);
  rows = rows.filter(isDrawn);
  return rows.length && styleOf(rows.at(-1)!).position === 'absolute' ? byPlace(rows) : rows;
}

/** Virtual grids reuse their rows in any order, and place them by coordinates, some of them behind the header. */
function byPlace(rows: Element[]): Element[] {
  const lines = new Map<number, Element[]>();
  for (const row of rows) {
    const place = Math.round(boxOf(row).top) - (row.querySelector('[role=columnheader]') ? 1e9 : 0);
    lines.set(place, [...(lines.get(place) ?? []), row]);
  }
  return [...lines].sort(([a], [b]) => a - b).map(([, parts]) => {
    rowParts.set(parts[0]!, parts);
    return parts[0]!;
  });
}

/** Some grids give each row a table of its own. */
function isStackOfTables(el: Element): boolean {
  const isRow = (child: Element): boolean => child.localName === 'table' && (child as HTMLTableElement).rows.length === 1 && classOf(child).split(' ')[0] === classOf(el.firstElementChild!).split(' ')[0];
  return el.localName === 'div' && el.childElementCount > 1 && !!classOf(el.firstElementChild!) && [...el.children].every(isRow) && !el.querySelector('input[type=text]');
}

/** Children that are each a line of the same number of cells, side by side, starting at the same places. */
function linesUp(el: Element): boolean {
  const first = el.firstElementChild;
  if (!first || first.childElementCount < 2 || first.localName === 'table') return false;
  const sample = [first, first.nextElementSibling, el.lastElementChild].filter((row) => !!row && row.childElementCount > 0) as Element[];
  if (sample.some((row) => row.childElementCount !== first.childElementCount)) return false;
  return sample.every((row) => isLine(row) && aligned(cellsOf(first), cellsOf(row)));
}

/** An element whose children stand side by side, as cells do. */
export function isLine(row: Element): boolean {
  const cells = cellsOf(row);
  if (cells.length < 2 || !cells.every((cell) => /^(div|span|li|p|b|strong)$/.test(cell.localName) && styleOf(cell).display !== 'inline')) return false;
  const boxes = cells.map(boxOf);
  return boxOf(row).height < 120 && boxes.every((box, i) => i === 0 || (box.left >= boxes[i - 1]!.right - 2 && box.top < boxes[0]!.bottom + 12));
}

/** Whether each cell starts where the one above it does. A header may end in a spare cell over the scroll bar. */
export function aligned(above: (Element | undefined)[], below: (Element | undefined)[]): boolean {
  if (below.length > above.length || below.length < above.length - 1) return false;
  return below.every((cell, i) => cell && above[i] && Math.abs(boxOf(cell).left - boxOf(above[i]).left) <= 6 + i);
}

/** Spreads merged cells over the places that they span. */
export function layOut(rows: Element[]): Row[] {
  const laid = rows.map((el): Row => ({ el, cells: [] }));
  laid.forEach((row, r) => {
    let column = 0;
    for (const cell of cellsOf(row.el)) {
      while (row.cells[column]) column++;
      const { colSpan = 1, rowSpan = 1 } = cell as Partial<HTMLTableCellElement>;
      const end = Math.min(column + colSpan, MAX_COLUMNS);
      for (let down = r; down < Math.min(r + (rowSpan || 1), laid.length); down++) for (let at = column; at < end; at++) laid[down]!.cells[at] = cell;
      column = end;
    }
  });
  return laid;
}

export const distinct = (row: Row): Element[] => row.cells.filter((cell, i) => cell && cell !== row.cells[i - 1]) as Element[];

/** How a cell is dressed, as far as headers differ from data. */
export function dress(cell: Element): string {
  const inner = cell.childElementCount === 1 && /^(b|strong|font|span|div)$/.test(cell.firstElementChild!.localName) ? cell.firstElementChild! : cell;
  const row = cell.parentElement!;
  const named = /head|title|\bth\b/i.test(classOf(cell) + classOf(row));
  return `${Number(styleOf(inner).fontWeight) >= 600} ${styleOf(cell).backgroundColor} ${styleOf(row).backgroundColor} ${named}`;
}
