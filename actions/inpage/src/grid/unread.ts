// Signs that a table holds more than could be read. A lookup takes a whole table with no match for proof that a record is not there.
import { attr, boxOf, overlapY, stepsToCommon } from '../dom';
import type { Page } from '../scan/page';
import type { Run } from '../scan/types';
import { endsInColon } from '../text';
import { COUNT, owns, POSITION } from './pager';
import type { Grid } from './types';

const CUT_SHORT = /(only|showing) (the )?(first|top) \d+|first \d+ \w+ (only|are|can)|limited to \d+|too many (results|rows|records)|truncated|[仅只]显示前\s*\d+/i;
/** A stated count of rows may take in this many of headers and totals. */
const SPARE_ROWS = 4;

/** Whether a line of texts stands right under the header, each in one column, though no row was found. */
function hasUnreadLine(page: Page, grid: Grid): boolean {
  const headers = grid.headers.filter((header, i) => header && grid.columns[i]).map((header) => boxOf(header!));
  const bottom = Math.max(...headers.map((box) => box.bottom));
  const isOwn = (run: Run): boolean => run.role === 'header' || grid.totals.some((row) => row.el.contains(run.el)) || grid.filters.some((row) => row.el.contains(run.el));
  const near = page.runs.filter((run) => run.el.ownerDocument === grid.el.ownerDocument && run.box.top > bottom - 2 && run.box.top < bottom + 24 && !isOwn(run) && stepsToCommon(grid.el, run.el) <= 6);
  const line = near.filter((run) => overlapY(run.box, near[0]!.box) > 0);
  const columns = line.map((run) => headers.findIndex((box) => run.box.left >= box.left - 2 && run.box.right <= box.right + 2));
  const isData = (run: Run): boolean => !COUNT.test(run.text) && !POSITION.test(run.text) && !endsInColon(run.text) && !run.button?.matches('button,input');
  return new Set(columns.filter((column) => column >= 0)).size >= Math.max(2, headers.length * 0.6) && line.every(isData) && line.some((run) => !run.button);
}

/** Why the rows that were read are not all, if there is a sign of that. */
export function unread(page: Page, grid: Grid, rows: number, paged: boolean): string {
  const note = page.runs.find((run) => run.text.length < 200 && CUT_SHORT.test(run.text) && owns(page, grid, run.el));
  if (note) return `the page says: ${note.text}`;
  const counted = grid.el.closest('[aria-rowcount]');
  const declared = counted ? Number(attr(counted, 'aria-rowcount')) : 0;
  if (!paged && declared > rows + SPARE_ROWS) return `the page counts ${declared} rows, and ${rows} were seen`;
  return rows === 0 && hasUnreadLine(page, grid) ? 'texts stand under its header that could not be read as rows' : '';
}
