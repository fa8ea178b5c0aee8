// Builds grids from the tables that the walk meets, joining a header to its body and frozen parts to the rest.
import { boxOf, isFloating, lineage, overlapX, overlapY, stepsToCommon, styleOf } from '../dom';
import { beforeOtherCaptions, columnNames, foldRecords, headerDepth, isCaptionAndValue, isDeclaredHeader, isFilter, isForm, isLoneHeader, isOnlyBoxes, isTotal, isWordy } from './header';
import { aligned, distinct, isLine, layOut, partsOf, rowsOf } from './lines';
import { firstIndex, withoutStrays } from './virtual';
import type { Grid, Row } from './types';

/** A header with no rows of its own. If it is not `sure`, it counts only once a body turns up under it. */
interface Waiting {
  el: Element;
  head: Row[];
  sure: boolean;
  grid?: Grid;
}

const firstFull = (rows: Row[]): Row | undefined => rows.find((row) => distinct(row).length === row.cells.length);
const belowHead = (rows: Row[]): Row[] => rows.filter((row) => row.el.parentElement?.localName !== 'thead');
const commonAncestor = (a: Element, b: Element): Element => lineage(a)[stepsToCommon(a, b)] ?? a;

/** Where a body starts on screen: it may be scrolled up inside its frame. */
function tops(body: Element): number[] {
  const clip = lineage(body).slice(0, 5).filter((el) => styleOf(el).overflowY !== 'visible');
  return [body, ...clip].map((el) => boxOf(el).top);
}

/** What an earlier walk found out too late. */
export class Learned {
  /** The first header rows of what it took for grids, and are none. */
  readonly refused = new Set<Element>();
  /** Headers that come after their rows in the source, by the table of those rows. */
  readonly lateHeads = new Map<Element, { el: Element; head: Row[] }>();

  get size(): number {
    return this.refused.size + this.lateHeads.size;
  }
}

/** Whether rows stand right under a header, column for column. */
function standsUnder(header: Pick<Waiting, 'el' | 'head' | 'sure'>, el: Element, rows: Row[]): boolean {
  const first = firstFull(rows);
  const { cells } = header.head.at(-1)!;
  if (!first || header.el.contains(el) || stepsToCommon(header.el, el) > 6 || !aligned(cells, first.cells)) return false;
  const bottom = Math.max(boxOf(header.el).bottom, boxOf(cells[0]!).bottom);
  // Lines of a form line up too. A header that does not say so must at least stand apart from its rows.
  const apart = header.sure || (header.el.localName === 'table' ? first.cells.length > 1 || header.el.parentElement !== el.parentElement : rows.length > 1 || /head/i.test(header.el.className));
  const liesOver = header.sure && lineage(header.el).slice(0, 5).some(isFloating) && tops(el).some((top) => Math.abs(top - boxOf(header.el).top) < 3);
  const touches = [...tops(el), boxOf(rows[0]!.el).top].some((top) => top - bottom > -6 && top - bottom < (header.sure ? 40 : 8));
  return liesOver || (apart && touches);
}

export class GridFinder {
  readonly dataRows = new Set<Element>();
  readonly headerRows = new Set<Element>();
  private readonly grids: Grid[] = [];
  private readonly heads = new Map<Grid, Element>();
  private readonly waiting: Waiting[] = [];

  /** Tables that have found no header. */
  private readonly headless: { el: Element; rows: Row[] }[] = [];

  constructor(private readonly learned: Learned) {}

  consider(el: Element): void {
    if (this.headerRows.has(el)) return;
    const lines = rowsOf(el);
    if (!lines) {
      if (/^(div|ul)$/.test(el.localName) && el.childElementCount > 1 && el.childElementCount < 200 && el.textContent.length < 1000 && !el.querySelector('input[type=text],table') && isLine(el)) {
        this.await(el, layOut([el]), false);
      }
      return;
    }
    if (!lines.length || lines.some((line) => this.dataRows.has(line) || this.headerRows.has(line))) return;
    const rows = layOut(lines);
    const late = this.learned.lateHeads.get(el);
    if (late) return void this.add(commonAncestor(late.el, el), late.head, belowHead(rows), firstFull(belowHead(rows))?.cells.length);
    // Rows of one cell before the header are its title or its toolbar.
    let start = Math.max(0, rows.slice(0, 4).findIndex((row) => distinct(row).length > 1));
    const filters = rows[start + 1] && isDeclaredHeader(rows[start + 1]!) && isOnlyBoxes(rows[start]!) ? [rows[start++]!] : [];
    const declared = isDeclaredHeader(rows[start]!);
    if (!declared && this.joinHeader(el, rows)) return;
    const own = foldRecords(rows.slice(start));
    const depth = headerDepth(own);
    const head = own.slice(0, depth);
    filters.push(...own.slice(depth, depth + 2).filter(isFilter));
    const body = own.slice(depth).filter((row) => row.el.parentElement?.localName !== 'thead' && !filters.includes(row));
    if (this.learned.refused.has(own[0]!.el)) return;
    if (!depth) {
      if (rows.length > 1 && el.localName === 'table' && belowHead(rows).length) this.headless.push({ el, rows: belowHead(rows) });
      if (rows.length <= 3) this.await(el, rows, rows.length === 1 && isLoneHeader(rows[0]!));
    } else if (!body.length) {
      this.await(el, head, declared, filters);
    } else if (!isForm(head.at(-1)!, body)) {
      this.add(el, head, beforeOtherCaptions(head, body)).filters = filters;
    }
  }

  private await(el: Element, head: Row[], sure: boolean, filters: Row[] = []): void {
    if (!head.every(isWordy) || (!sure && head.some(isCaptionAndValue)) || this.learned.refused.has(head[0]!.el)) return;
    const body = sure && this.headless.findLast((table) => standsUnder({ el, head, sure }, table.el, table.rows) && !isForm(head.at(-1)!, table.rows));
    if (body && !this.learned.lateHeads.has(body.el)) this.learned.lateHeads.set(body.el, { el, head });
    this.waiting.push({ el, head, sure, grid: sure ? Object.assign(this.add(el, head, []), { filters }) : undefined });
  }

  /** Takes rows as the body of a header that stands right over them. */
  private joinHeader(el: Element, rows: Row[]): boolean {
    const header = this.waiting.findLast((waiting) => standsUnder(waiting, el, rows));
    if (!header || isForm(header.head.at(-1)!, rows)) return false;
    this.waiting.splice(this.waiting.indexOf(header), 1);
    if (header.grid) this.grids.splice(this.grids.indexOf(header.grid), 1);
    this.add(commonAncestor(header.el, el), header.head, rows, firstFull(rows)?.cells.length).filters = header.grid?.filters ?? [];
    return true;
  }

  private add(el: Element, head: Row[], body: Row[], count = Infinity): Grid {
    const columns = columnNames(head).slice(0, count);
    const grid: Grid = { el, headers: head.at(-1)!.cells.slice(0, count), columns, rows: [], totals: [], others: [], filters: [], key: '' };
    const repeated = new Set(head.map((row) => row.el.textContent));
    const firstHeader = head[0]!.cells[0]?.textContent;
    body.forEach((row, i) => {
      const cells = distinct(row).length;
      if (row.cells[0]?.textContent === firstHeader ? repeated.has(row.el.textContent) : cells < columns.length && repeated.has(row.el.textContent)) {
        this.headerRows.add(row.el);
      } else if (cells > 1 && isTotal(row, i >= body.length - 2)) {
        grid.totals.push(row);
      } else if (columns.length > 1 && (cells === 1 || (cells <= columns.length / 2 && row.el.querySelector('input,select,textarea,table,a')))) {
        grid.others.push(row.el);
      } else {
        grid.rows.push(row);
        for (const part of row.lines ?? partsOf(row.el)) this.dataRows.add(part);
      }
    });
    for (const part of head.flatMap((row) => row.lines ?? partsOf(row.el))) this.headerRows.add(part);
    this.grids.push(grid);
    this.heads.set(grid, head[0]!.el);
    return grid;
  }

  finish(): Grid[] {
    const whole: Grid[] = [];
    for (const grid of this.grids) {
      const headed = grid.rows.length ? undefined : this.grids.find((candidate) => isCopiedHeader(grid, candidate));
      if (headed) {
        [headed.headers, headed.el] = [grid.headers, commonAncestor(headed.el, grid.el)];
        continue;
      }
      const other = whole.findLast((candidate) => areParts(candidate, grid));
      if (other) merge(other, grid);
      else whole.push(grid);
    }
    for (const grid of whole) {
      grid.rows = withoutStrays(grid);
      grid.first = firstIndex(grid);
    }
    // One column is a grid only as the frozen part of another, and that is known only now.
    const isGrid = (grid: Grid): boolean => grid.columns.filter(Boolean).length > 1 || (grid.columns.length > 1 && grid.rows.length > 0);
    for (const grid of whole) if (!isGrid(grid)) this.learned.refused.add(this.heads.get(grid)!);
    return whole.filter(isGrid);
  }
}

/** A header that stays in view may be a copy, laid over the table's own. */
function isCopiedHeader(copy: Grid, grid: Grid): boolean {
  return grid.rows.length > 0 && copy.columns.join() === grid.columns.join() && !!copy.headers[0] && overlapY(boxOf(copy.headers[0]), boxOf(grid.el)) > 4 && aligned(copy.headers, grid.headers);
}

/** Frozen columns: the same rows at the same heights, touching or lying on each other. */
function areParts(a: Grid, b: Grid): boolean {
  const [headA, headB] = [a.headers[0], b.headers[0]];
  if (!headA || !headB || a.rows.length !== b.rows.length || stepsToCommon(a.el, b.el) > 4) return false;
  return Math.abs(boxOf(headA).bottom - boxOf(headB).bottom) < 6 && overlapX(boxOf(a.el), boxOf(b.el)) > (a.el.localName === 'table' ? 20 : -3);
}

/** A column that both parts have is a copy; the others are put in the order in which they stand. */
function merge(whole: Grid, part: Grid): void {
  const left = (grid: Grid): number => boxOf(grid.el).left;
  const used = new Set<number>();
  const twins = part.columns.map((name, i) => {
    const twin = whole.columns.findIndex((other, at) => other === name && !used.has(at) && (name !== '' || (at === i && overlapX(boxOf(whole.el), boxOf(part.el)) > 3)));
    used.add(twin);
    return twin;
  });
  const own = twins.flatMap((twin, i) => (twin < 0 ? i : []));
  const first = left(part) < left(whole);
  const join = <T>(ours: T[], theirs: T[], count: number): T[] => {
    const [kept, added] = [Array.from({ length: count }, (_, i) => ours[i] as T), own.map((i) => theirs[i] as T)];
    return first ? [...added, ...kept] : [...kept, ...added];
  };
  const count = whole.columns.length;
  whole.rows.forEach((row, r) => {
    const cells = part.rows[r]!.cells;
    twins.forEach((twin, i) => {
      const column = twin + (first ? own.length : 0);
      if (twin >= 0 && cells[i]) (row.copies ??= new Map()).set(column, [...(row.copies.get(column) ?? []), cells[i]]);
    });
    row.cells = join(row.cells, cells, count);
  });
  whole.totals.forEach((row, r) => (row.cells = join(row.cells, part.totals[r]?.cells ?? [], count)));
  whole.headers = join(whole.headers, part.headers, count);
  whole.columns = join(whole.columns, part.columns, count);
  whole.el = commonAncestor(whole.el, part.el);
}
