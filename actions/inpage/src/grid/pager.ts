// The controls that turn a table's pages, and what the table says of its own size.
import { attr, best, boxOf, classOf, isDisabled, isShown, lineage, stepsToCommon, styleOf } from '../dom';
import { buttonNames } from '../find/buttons';
import type { Page } from '../scan/page';
import { keyOf, textOf } from '../text';
import type { Grid } from './types';

const TURNS = {
  next: { text: /^((next(page)?|下一?页|后一?页|weiter)[>›»→]*|[>›▶►→])$/, name: /(^|[\s_-])next([\s_-]|$)|seek-next/i },
  previous: { text: /^([<‹«←]*(prev(ious)?(page)?|上一?页|前一?页|zurück)|[<‹◀◄←])$/, name: /(^|[\s_-])prev(ious)?([\s_-]|$)/i },
  first: { text: /^([<«|]*(first(page)?|首页|第一页)|\|<)$/, name: /pag\w*[_-]first|seek-first/i },
  more: { text: /^(more|(load|show)more|加载更多|更多)$/, name: /load-?more/i },
};
export type Turn = keyof typeof TURNS;

function turns(button: Element, turn: Turn): boolean {
  const names = buttonNames(button);
  if (names.some((name) => TURNS[turn].text.test(keyOf(name)))) return true;
  // An icon says it by its class.
  return !/[\p{L}\p{N}]/u.test(textOf(button)) && [button, ...button.querySelectorAll('*')].some((el) => TURNS[turn].name.test(`${classOf(el)} ${attr(el, 'rel')}`));
}

const isLive = (button: Element): boolean => isShown(button) && !isDisabled(button) && styleOf(button).pointerEvents !== 'none' && styleOf(button).cursor !== 'not-allowed';

export const nextPageIn = (buttons: Element[]): Element | undefined => buttons.find((button) => turns(button, 'next') && isLive(button));

/** A pager belongs to the grid that it is closest to, and stands near it. */
function owns(page: Page, grid: Grid, el: Element): boolean {
  if (el.ownerDocument !== grid.el.ownerDocument) return false;
  const gap = (other: Grid): number => Math.max(0, boxOf(el).top - boxOf(other.el).bottom, boxOf(other.el).top - boxOf(el).bottom);
  const box = lineage(grid.el)[stepsToCommon(grid.el, el)];
  // "Next" on a form goes to its next step or record.
  const between = page.fields.filter((field) => field.kind !== 'shown' && box?.contains(field.face) && !grid.el.contains(field.face) && boxOf(field.face).top > Math.min(boxOf(grid.el).bottom, boxOf(el).bottom) && boxOf(field.face).bottom < Math.max(boxOf(grid.el).top, boxOf(el).top));
  const rivals = page.grids.filter((other) => other.el.ownerDocument === el.ownerDocument);
  return between.length === 0 && (gap(grid) < 160 || stepsToCommon(grid.el, el) <= 5) && best(best(rivals, (other) => stepsToCommon(el, other.el)), gap).includes(grid);
}

/** With page numbers only: the link next to the number that is not one, or is marked as current. */
function byNumber(page: Page, grid: Grid, step: number): Element | undefined {
  const numbers = page.runs.filter((run) => /^\[?\d{1,5}\]?$|^(\.\.\.|…)$/.test(run.text) && !run.role?.startsWith('head') && !grid.totals.some((row) => row.el.contains(run.el)));
  const marked = (el: Element): boolean => lineage(el).slice(0, 2).some((outer) => outer.hasAttribute('aria-current') || /active|curr|selected|this/i.test(classOf(outer)));
  for (const [i, run] of numbers.entries()) {
    const other = numbers[i + step];
    const follows = other && (Number(other.text.replace(/\D/g, '')) === Number(run.text.replace(/\D/g, '')) + step || !/\d/.test(other.text));
    if (follows && other.button && /\d/.test(run.text) && (!run.button || marked(run.el)) && Math.abs(other.box.top - run.box.top) < 6 && owns(page, grid, other.el)) return other.button;
  }
  return undefined;
}

export function pagerButton(page: Page, grid: Grid, turn: Turn): Element | undefined {
  const candidates = page.buttons.filter((button) => turns(button, turn) && !grid.headers.some((header) => header?.contains(button)) && owns(page, grid, button));
  const [closest] = best(candidates, (button) => stepsToCommon(grid.el, button));
  if (closest) return isLive(closest) ? closest : undefined;
  return turn === 'next' || turn === 'previous' ? byNumber(page, grid, turn === 'next' ? 1 : -1) : undefined;
}

const COUNT = /(?:共|总计|总共|总数|记录数)[:：]?\s*([\d,]+)\s*(?:条|行|笔|个|项|记录)|\d\s*(?:-|–|to)\s*[\d,]+\s+of\s+([\d,]+)|([\d,]+)\s+(?:records|rows|entries|results)\b(?!\s*(?:per|\/))/i;

/** The number of rows that the page says the table has, or 0. */
export function statedCount(page: Page, grid: Grid): number {
  for (const run of page.runs) {
    const found = run.text.length < 80 ? COUNT.exec(run.text) : null;
    if (found && owns(page, grid, run.el)) return Number((found[1] ?? found[2] ?? found[3]!).replaceAll(',', ''));
  }
  return 0;
}
