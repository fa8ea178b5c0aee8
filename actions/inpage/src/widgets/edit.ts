// The steps of a fill that are not mouse or key input.
import { attr, boxOf, classOf, focused, hasFrame, isDisabled, isInput, isSelect, isShown, lineage, overlapX, overlapY, parentOf, styleOf } from '../dom';
import { editorBody, newField, widgetOf } from '../scan/controls';
import { buttonNames } from '../find/buttons';
import type { Field } from '../scan/types';
import { walk } from '../scan/walk';
import { touched } from '../watch';
import { textBoxOf } from './state';

/** Puts the caret in the field with its text selected. False if the page would not let it stay. */
export function enter(field: Field): boolean {
  const rich = field.kind === 'richtext' ? (editorBody(field.face) ?? (field.face as HTMLElement)) : undefined;
  const box = rich ?? textBoxOf(field);
  if (!box) return false;
  box.ownerDocument.defaultView?.focus();
  box.focus({ preventScroll: true });
  if (rich) rich.ownerDocument.getSelection()?.selectAllChildren(rich);
  else (box as HTMLInputElement).select();
  return focused() === box;
}

/**
 * Lets the page hear the next key, but not act on it by default: Tab would open the next field's pop-up, and
 * Enter would submit the form.
 */
export function disarmNextKey(): void {
  const view = focused()?.ownerDocument.defaultView;
  if (!view) return;
  const stop = new AbortController();
  const prevent = (event: Event): void => event.preventDefault();
  view.addEventListener('keydown', prevent, { signal: stop.signal });
  view.addEventListener('keypress', prevent, { signal: stop.signal, capture: true });
  view.addEventListener('keyup', () => stop.abort(), { signal: stop.signal, capture: true });
  armed.push(stop);
}

const armed: AbortController[] = [];
export const rearmKeys = (): void => armed.splice(0).forEach((stop) => stop.abort());

let left: HTMLElement | null = null;

export function returnToLeft(): void {
  if (left?.isConnected && focused()?.matches('body,frameset,html')) left.focus({ preventScroll: true });
}

/** Gives the field the focus, with the caret after its text. */
export function focus(field: Field): boolean {
  if (enter(field)) {
    const box = textBoxOf(field);
    if (box?.selectionEnd) box.selectionStart = box.selectionEnd;
    return true;
  }
  (field.face as HTMLElement).focus();
  return field.face.contains(focused());
}

export function leave(): void {
  rearmKeys();
  const el = (left = focused() as HTMLElement | null);
  el?.blur();
  if (el?.isContentEditable) window.focus();
}

/** Tells the page of a click beside the field, which is what closes many pop-ups. */
export function clickBeside(field: Field): void {
  const widget = widgetOf(field);
  const blank = field.cell ? field.cell.grid.el.parentElement : (parentOf(widget) ?? widget);
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) blank?.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true, detail: 1 }));
}

function announce(el: Element): void {
  for (const type of ['input', 'change']) el.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}

/** A native list is drawn outside the page, and stepping through it by keys would fire a change for each option passed. */
export function selectOptions(field: Field, indexes: number[]): void {
  const select = field.face;
  if (!isSelect(select)) return;
  select.focus({ preventScroll: true });
  for (const option of select.options) option.selected = indexes.includes(option.index);
  announce(select);
}

/** Native date, time and colour inputs take keys only segment by segment, in the order of the locale. */
export function setNative(field: Field, value: string): void {
  if (!isInput(field.face)) return;
  field.face.focus({ preventScroll: true });
  field.face.value = value;
  announce(field.face);
}

const OPENS = /^\W*$|选|查|搜|浏览|参照|select|choose|brows|pick|search|look|find|calendar|date|open/i;
const HARMS = /clear|close|del|remove|reset|save|submit|add|new|清|删|保存|提交|新|[×✕]/i;

/** The icon or button in a widget that opens its list, calendar or picker. */
export function openerOf(field: Field): Element | undefined {
  const widget = widgetOf(field);
  const next = widget.nextElementSibling;
  const places = next && !next.querySelector('input:not([type=button],[type=hidden],[type=image]),select,textarea') && boxOf(next).left - boxOf(widget).right < 20 ? [widget, next] : [widget];
  return places.flatMap((place) => walk(place).buttons).find((button) => {
    const names = buttonNames(button);
    const leaves = button.matches('a[href]:not([href^="#"],[href^="javascript" i],[href=""]),[type=submit]');
    return button !== field.face && isShown(button) && !leaves && !isDisabled(button) && !HARMS.test(names.join(' ') + classOf(button)) && OPENS.test(names[0] ?? '');
  });
}

/** The cross that empties a field which takes no typing. It may show only under the pointer. */
export function clearerOf(field: Field): Element | undefined {
  const says = (el: Element): boolean => /(^|[\s_-])(clear|circle-close|close-icon|close-circle)([\s_-]|$)|^(清除|清空)$/i.test(`${classOf(el)} ${attr(el, 'title')}`.trim());
  const frame = lineage(field.face).slice(0, 4).find(hasFrame);
  const box = boxOf(frame && !frame.matches('td,th') && widgetOf(field).contains(frame) ? frame : field.face);
  const isOwn = (el: Element): boolean => overlapX(boxOf(el), box) > 4 && boxOf(el).width < 40 && !el.contains(field.face) && !/remove|del|删/i.test(buttonNames(el).join());
  return [...widgetOf(field).querySelectorAll('i,span,a,div,button:not([type=submit])')].find((el) => says(el) && isShown(el) && isOwn(el));
}

/** The editor that a click on a cell opened: in the cell, or floating over it. */
export function editorOver(cell: Element): Field | undefined {
  const inside = walk(cell).fields[0];
  if (inside) return inside;
  const box = boxOf(cell);
  const covers = (el: Element): boolean => el.ownerDocument === cell.ownerDocument && overlapX(boxOf(el), box) > box.width / 2 && overlapY(boxOf(el), box) > box.height / 3;
  const active = focused();
  if (active?.matches('input,textarea') && covers(active) && styleOf(active).opacity !== '0' && !/checkbox|radio|button/.test(attr(active, 'type'))) return newField('text', active, { runs: 0 });
  return [...touched].filter((el) => isShown(el) && covers(el) && !el.contains(cell)).flatMap((el) => walk(el).fields).find((field) => covers(field.face));
}
