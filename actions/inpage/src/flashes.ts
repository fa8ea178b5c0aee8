// Toasts and validation messages vanish in seconds, so they are noted the moment they appear.
import { attr, boxOf, classOf, isElement, isFloating, lineage, styleOf } from './dom';
import { textBesideCross } from './text';

const MESSAGE = /toast|messag|msg|alert|notif|notice|snack|flash|error|warn|invalid|success|feedback|validat|status-?bar|info-?bar/i;
export const LOADING = /^(\W*(loading|processing|please wait|searching|saving|working|one moment)\b.{0,30}|.{0,8}(加载中|处理中|提交中|保存中|查询中|请稍[候后等]|正在).{0,20})$/i;
const LONGEST = 400;
const MOST = 40;

export interface Flash {
  el: Element;
  text: string;
  /** It is marked as a message, or floats like a toast. Else it is plain text that was put on the page. */
  marked: boolean;
  /** It was added or unhidden, not just restyled. */
  fresh: boolean;
}

export const flashes: Flash[] = [];

/** What the script itself has drawn on the page. */
export const ownMarks = new WeakSet<Element>();

export function isMessage(el: Element): boolean {
  if (el.closest('[role=option],[role=listbox],[role=combobox]')) return false; // a choice, however it is dressed
  const marked = (outer: Element): boolean =>
    /^(alert|status|alertdialog)$/.test(attr(outer, 'role')) || (MESSAGE.test(classOf(outer) + attr(outer, 'id')) && !outer.querySelector('input:not([type=hidden],[type=button]),select,textarea'));
  if (lineage(el).slice(0, 3).some(marked)) return true;
  const [red = 0, green = 0, blue = 0] = styleOf(el).color.match(/\d+/g)?.map(Number) ?? [];
  return red > 170 && green < 90 && blue < 90;
}

/** What is there for screen readers alone. */
const isOnlySpoken = (el: Element): boolean => boxOf(el).width <= 1 && boxOf(el).height <= 1 && (styleOf(el).overflowX === 'hidden' || styleOf(el).clip !== 'auto');

function wasHidden(record: MutationRecord): boolean {
  if (record.attributeName === 'style') return /display:\s*none|visibility:\s*hidden|opacity:\s*0(;|$)/.test(record.oldValue ?? '');
  return record.attributeName === 'hidden' || record.attributeName === 'open' || (record.attributeName === 'class' && /hid(e|den)|none/.test(record.oldValue ?? ''));
}

function consider(el: Element, fresh: boolean): void {
  if (flashes.length >= MOST || ownMarks.has(el) || !el.isConnected || el.matches('html,body,script,style,option,input,select,textarea,td,th,tr')) return;
  if (el.childElementCount > 8 || el.textContent.length > 3 * LONGEST || !el.checkVisibility({ visibilityProperty: true })) return;
  if (el.querySelector('input:not([type=hidden],[type=button]),select,textarea,iframe')) return;
  const named = isMessage(el) || (!!el.firstElementChild && isMessage(el.firstElementChild));
  if (!named && (!fresh || el.querySelector('li,dd,tr,[role=option]') || el.closest('li,dd,[role=listbox],[role=row]'))) return;
  const text = textBesideCross(el);
  if (text.length > LONGEST || !/\p{L}/u.test(text) || LOADING.test(text) || flashes.some((flash) => flash.text.includes(text))) return;
  if (isFloating(el) && boxOf(el).right < -1000) return; // kits measure text out there
  if (lineage(el).slice(0, 3).some(isOnlySpoken)) return;
  flashes.push({ el, text, marked: named || isFloating(el), fresh });
}

export function noteFlashes(records: MutationRecord[]): void {
  if (records[0]?.target.ownerDocument?.readyState === 'loading') return;
  // In a big redraw, the message is among the first or the last changes.
  for (const record of records.length > 200 ? [...records.slice(0, 100), ...records.slice(-100)] : records) {
    const target = isElement(record.target) ? record.target : record.target.parentElement;
    if (!target) continue;
    if (record.type === 'attributes') {
      if (/^(style|class|hidden|open)$/.test(record.attributeName ?? '')) consider(target, wasHidden(record));
    } else if (record.type === 'characterData') {
      consider(target, true);
    } else if (record.addedNodes.length <= 5) {
      for (const node of record.addedNodes) consider(isElement(node) ? node : target, true);
    }
  }
}
