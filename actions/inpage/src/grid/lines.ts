// Rows and cells of a table, or of divs laid out like one.
import { attr, boxOf, childrenOf, classOf, isElement, styleOf } from '../dom';
import { Refusal } from '../refusal';
import type { Row } from './types';

export const MAX_ROWS = 100_000;
const MAX_COLUMNS = 1000;

const isTableRow = (el: Element): el is HTMLTableRowElement => el.localName === 'tr';

/** For a row that is drawn in several parts, frozen and scrolling: all of them, by the first. */
const rowParts = new WeakMap<Element, Element[]>();
export const partsOf = (row: Element): Element[] => rowParts.get(row) ?? [row];

const CELL_ROLE = '[role=columnheader],[role=rowheader],[role=gridcell],[role=cell]';

/** The outermost elements of a kind that are drawn in an element, through slots too. */
function drawnIn(el: Element, selector: string): Element[] {
  return childrenOf(el).filter(isElement).flatMap((child) => (child.matches(selector) ? child : drawnIn(child, selector)));
}

/** The cells of a row that are not its children, but say what they are. */
function declaredCells(row: Element): Element[] | undefined {
  if (row.matches(CELL_ROLE)) return [row];
  const wrapped = attr(row, 'role') === 'row' && (row.shadowRoot || !row.querySelector(`:scope>:is(${CELL_ROLE})`));
  const cells = wrapped ? drawnIn(row, CELL_ROLE).filter((cell) => cell.checkVisibility()) : [];
  return cells.length ? cells : undefined;
}

/** Some grids are drawn column by column. Then a row goes by its first cell. */
function rowsAcrossColumns(el: Element): Element[] {
  const lines = Map.groupBy(el.querySelectorAll('[role=gridcell][aria-rowindex]'), (cell) => attr(cell, 'aria-rowindex'));
  return [...lines.values()].map((cells) => {
    rowParts.set(cells[0]!, cells);
    return cells[0]!;
  });
}

/** A row with no data that only takes up room. */
const isFiller = (row: Element): boolean =>
  (attr(row, 'role') === 'presentation' || (row as HTMLElement).offsetHeight > 300 || /empty-r|filler|spacer|freespace|virtual/i.test(classOf(row))) && !row.textContent.trim() && !row.querySelector('input,select,textarea,img,iframe');

export function cellsOf(row: Element): Element[] {
  const cells: Element[] = [];
  for (const part of partsOf(row)) {
    const start = cells.length;
    const declared = isTableRow(part) ? undefined : declaredCells(part);
    if (declared) {
      cells.push(...declared);
      continue;
    }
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
  else if (/^(grid|table|treegrid)$/.test(attr(el, 'role')) && (!el.querySelector('table') || el.querySelector('[role=row] div[role=columnheader]:not(table *)'))) rows = drawnIn(el, '[role=row]');
  else if (attr(el, 'role') === 'rowgroup' && el.querySelector(':scope>:not([role=row])>[role=gridcell][aria-rowindex]')) rows = rowsAcrossColumns(el);
  else if (isStackOfTables(el)) rows = [...el.children].map((child) => tableOf(child)!.rows[0]!);
  else if (/^(div|ul|ol|section)$/.test(el.localName) && linesUp(el)) rows = [...el.children].filter((row) => row.childElementCount > 0);
  else return undefined;
  if (rows.length > MAX_ROWS) throw new Refusal(`a table has ${rows.length} rows, and at most ${MAX_ROWS} are read`);
  rows = rows.filter((row) => isDrawn(row) && !isFiller(row));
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

function tableOf(row: Element): HTMLTableElement | undefined {
  const table = row.childElementCount === 1 && row.localName === 'div' ? row.firstElementChild! : row;
  return table.localName === 'table' ? (table as HTMLTableElement) : undefined;
}

/** Some grids give each row a table of its own. */
function isStackOfTables(el: Element): boolean {
  const isRow = (child: Element): boolean => tableOf(child)?.rows.length === 1 && (child.localName === 'table' || /row/i.test(classOf(child))) && classOf(child).split(' ')[0] === classOf(el.firstElementChild!).split(' ')[0];
  return el.localName === 'div' && el.childElementCount > 1 && !!classOf(el.firstElementChild!) && [...el.children].every(isRow) && !el.querySelector('input[type=text]');
}

/** Children that are each a line of the same number of cells, side by side, starting at the same places. */
function linesUp(el: Element): boolean {
  const first = el.firstElementChild;
  if (!first || first.childElementCount < 2 || first.localName === 'table' || attr(first, 'role') === 'rowgroup') return false;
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
