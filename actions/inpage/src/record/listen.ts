// Watches a person work, and tells Go each fill, click and key in captions.
import { holds, isElement } from '../dom';
import { findAgain } from '../find/fields';
import { isMenuEntry } from '../find/menus';
import { Page } from '../scan/page';
import type { Field } from '../scan/types';
import { begin } from '../watch';
import { forgetPopups, popupsOf } from '../widgets/popup';
import { stateOf, valueOf } from '../widgets/state';
import { buttonAround, fieldAround, nameButton, nameField, type Named } from './name';

declare const erpclerkTell: (payload: string) => void;

/** The field that the person is at. Whatever they do in its pop-up is part of its fill. */
let current: { field: Field; anchor: string; name: Promise<Named>; told: string; typed: boolean } | undefined;
let pressed: Promise<object> | undefined;
let queue: Promise<unknown> = Promise.resolve();

function tell(step: Promise<object>): void {
  queue = queue.then(() => step).then((facts) => erpclerkTell(JSON.stringify(facts)), () => undefined);
}

const fieldNow = (page: Page): Field | undefined => current && findAgain(page, current.field.face.isConnected ? current.field.face : undefined, current.field.key, current.anchor);

/** Go keeps only the last of several fills of one field. */
function tellFill(): void {
  const field = current && (fieldNow(new Page()) ?? current.field);
  if (!current || !field) return;
  const { value, numeric, dated, row, kind } = stateOf(field);
  if (value === current.told && !current.typed) return;
  [current.told, current.typed] = [value, false];
  tell(current.name.then((name) => ({ ...name, kind: 'fill', value: kind === 'password' ? '' : value, secret: kind === 'password', control: kind, numeric, dated, line: row })));
}

function moveTo(page: Page, field: Field | undefined): void {
  if (field && field.face === fieldNow(page)?.face) return;
  tellFill();
  current = field && { field, anchor: stateOf(field).anchor, name: nameField(page, field), told: valueOf(field, true), typed: false };
  begin();
  forgetPopups(page);
}

function popups(page: Page): Element[] {
  const field = fieldNow(page);
  return field ? popupsOf(field) : [];
}

function onEvent(event: Event): void {
  const el = event.composedPath()[0] as Node;
  if (!event.isTrusted || !isElement(el)) return;
  const page = new Page();
  const open = popups(page);
  if (open.some((popup) => holds(popup, el))) return;
  const field = fieldAround(page, el);
  if (event.type === 'change' || event.type === 'input') {
    if (field && field.face !== current?.field.face) return;
    if (current) current.typed = true;
    if (event.type === 'change') tellFill();
    return;
  }
  const { key, ctrlKey, altKey } = event as KeyboardEvent;
  const isCommand = event.type === 'keydown' && (/^F\d+$/.test(key) || (key === 'Enter' && !open.length && !el.matches('textarea')) || ((ctrlKey || altKey) && /^[^acvxyz]$/i.test(key)));
  const button = !field && (event.type === 'mousedown' || key === 'Enter' || key === ' ') ? buttonAround(page, el) : undefined;
  if (!field && !button && !isCommand && event.type === 'keydown') return;
  moveTo(page, field);
  if (button) {
    const menu = isMenuEntry(page, button) && !button.closest('button,[role=tab]');
    pressed = nameButton(page, button).then((name) => ({ ...name, kind: 'click', menu, double: (event as MouseEvent).detail === 2 }));
    if (event.type === 'keydown') release();
  } else if (isCommand) {
    tellFill();
    begin();
    tell((current?.name ?? Promise.resolve({})).then((name) => ({ ...name, kind: 'key', value: `${ctrlKey ? 'Control+' : ''}${altKey ? 'Alt+' : ''}${key}` })));
  }
}

function release(): void {
  if (pressed) tell(pressed);
  pressed = undefined;
}

export function listen(view: Window): void {
  for (const type of ['mousedown', 'keydown', 'input', 'change']) view.addEventListener(type, onEvent, true);
  view.addEventListener('mouseup', release, true);
  view.addEventListener('beforeunload', tellFill, true);
}

/** Tells what is still untold. */
export async function finishRecording(): Promise<void> {
  tellFill();
  await queue;
}
