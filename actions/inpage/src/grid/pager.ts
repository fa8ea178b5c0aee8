// The controls that turn a table's pages, and what the table says of its own size.
import { attr, best, boxOf, classOf, isDisabled, isSelect, isShown, lineage, stepsToCommon, styleOf } from '../dom';
import { buttonNames } from '../find/buttons';
import type { Page } from '../scan/page';
import { keyOf, textOf } from '../text';
import type { Grid } from './types';

const TURNS = {
  next: { text: /^(((show|goto)?next\d*(page|rows?|records?|results?|items?)?|下一?页|后一?页|weiter)[>›»→]*|[>›▶►→])$/, name: /(^|[\s_-])next([\s_-]|$)|seek-next/i },
  previous: { text: /^([<‹«←]*((show|goto)?prev(ious)?\d*(page|rows?|records?|results?|items?)?|上一?页|前一?页|zurück)|[<‹◀◄←])$/, name: /(^|[\s_-])prev(ious)?([\s_-]|$)/i },
  first: { text: /^([<«|]*(first(page)?|首页|第一页)|\|<)$/, name: /pag\w*[_-]first|seek-first/i },
  more: { text: /^((load|show|view)?(\d+)?more(results|rows|records|items)?|(加载|显示|查看)?更多)$/, name: /load-?more/i },
};
export type Turn = keyof typeof TURNS;

function turns(button: Element, turn: Turn): boolean {
  const names = buttonNames(button);
  if (names.some((name) => TURNS[turn].text.test(keyOf(name).replace(/^[[【(]|[\]】)]$/g, '')))) return true;
  // An icon says it by its class.
  return !/[\p{L}\p{N}]/u.test(textOf(button)) && [button, ...button.querySelectorAll('*')].some((el) => TURNS[turn].name.test(`${classOf(el)} ${attr(el, 'rel')}`));
}

const isLive = (button: Element): boolean => isShown(button) && !isDisabled(button) && styleOf(button).pointerEvents !== 'none' && styleOf(button).cursor !== 'not-allowed';

export const nextPageIn = (buttons: Element[]): Element | undefined => buttons.find((button) => turns(button, 'next') && isLive(button));

/** A pager belongs to the grid that it is closest to, and stands near it. */
export function owns(page: Page, grid: Grid, el: Element): boolean {
  if (el.ownerDocument !== grid.el.ownerDocument) return false;
  const gap = (other: Grid): number => Math.max(0, boxOf(el).top - boxOf(other.el).bottom, boxOf(other.el).top - boxOf(el).bottom);
  const box = lineage(grid.el)[stepsToCommon(grid.el, el)];
  // "Next" on a form goes to its next step or record.
  const between = page.fields.filter((field) => field.kind !== 'shown' && box?.contains(field.face) && !grid.el.contains(field.face) && boxOf(field.face).top > Math.min(boxOf(grid.el).bottom, boxOf(el).bottom) && boxOf(field.face).bottom < Math.max(boxOf(grid.el).top, boxOf(el).top));
  const rivals = page.grids.filter((other) => other.el.ownerDocument === el.ownerDocument);
  return between.length === 0 && (gap(grid) < 160 || stepsToCommon(grid.el, el) <= 5) && best(best(rivals, (other) => stepsToCommon(el, other.el)), gap).includes(grid);
}

const isMarked = (el: Element): boolean => lineage(el).slice(0, 2).some((outer) => outer.hasAttribute('aria-current') || /(?<!in)active|curr|(?<!un)selected|this/i.test(classOf(outer)));

/** With page numbers only: the link next to the number that is not one, or is marked as current. */
function byNumber(page: Page, grid: Grid, step: number): Element | undefined {
  const numbers = page.runs.filter((run) => /^\[?\d{1,5}\]?$|^(\.\.\.|…)$/.test(run.text) && !run.role?.startsWith('head') && !grid.totals.some((row) => row.el.contains(run.el)));
  for (const [i, run] of numbers.entries()) {
    const other = numbers[i + step];
    const follows = other && (Number(other.text.replace(/\D/g, '')) === Number(run.text.replace(/\D/g, '')) + step || !/\d/.test(other.text));
    if (follows && other.button && /\d/.test(run.text) && (!run.button || isMarked(run.el)) && Math.abs(other.box.top - run.box.top) < 6 && owns(page, grid, other.el)) return other.button;
  }
  return undefined;
}

export function pagerButton(page: Page, grid: Grid, turn: Turn): Element | undefined {
  const candidates = page.buttons.filter((button) => turns(button, turn) && !grid.headers.some((header) => header?.contains(button)) && owns(page, grid, button));
  const [closest] = best(candidates, (button) => stepsToCommon(grid.el, button));
  if (closest) return isLive(closest) ? closest : undefined;
  return turn === 'next' || turn === 'previous' ? byNumber(page, grid, turn === 'next' ? 1 : -1) : undefined;
}

export const COUNT = /(?:共|总计|总共|总数|记录数)[:：]?\s*([\d,]+)\s*(?:条|行|笔|个|项|记录)|\d\s*(?:-|–|to)\s*[\d,]+\s+of\s+([\d,]+)|([\d,]+)\s+(?:records|rows|entries|results)\b(?!\s*(?:per|\/))/i;

/** The number of rows that the page says the table has, or 0. */
export function statedCount(page: Page, grid: Grid): number {
  for (const run of page.runs) {
    const found = run.text.length < 80 && !run.button ? COUNT.exec(run.text) : null;
    if (found && owns(page, grid, run.el)) return Number((found[1] ?? found[2] ?? found[3]!).replaceAll(',', ''));
  }
  return 0;
}

export const POSITION = /page\s*(\d+)\s*(?:of|\/)\s*(\d+)|第\s*(\d+)\s*页?\s*[/，,]?\s*共?\s*(\d+)\s*页|(?:页次|页码)[:：]?\s*(\d+)\s*\/\s*(\d+)/i;

/** Which page the table says that it is on, and of how many. Zeros if it does not say. */
export function statedPage(page: Page, grid: Grid): [number, number] {
  for (const run of page.runs) {
    const found = run.text.length < 120 ? POSITION.exec(run.text)?.slice(1).filter(Boolean) : undefined;
    if (found && owns(page, grid, run.el)) return [Number(found[0]), Number(found[1])];
  }
  const chooser = page.fields.find((field) => isSelect(field.face) && /^(page|go to( page)?|[跳转]*[到至]?第|页码)$/i.test(field.label) && owns(page, grid, field.face))?.face;
  return chooser && isSelect(chooser) ? [chooser.selectedIndex + 1, chooser.length] : [0, 0];
}
