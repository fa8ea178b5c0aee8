// The functions that Go calls. Each takes one JSON value and returns one.
import { areaOf, describe, mark, samples, visibleText } from './describe';
import { attr, focused, isDisabled, isShown } from './dom';
import { isMessage } from './flashes';
import { findButton, shownButtons } from './find/buttons';
import { findAgain, findField } from './find/fields';
import { findMenuItem, missingItem } from './find/menus';
import { blocked, Problem, quote, type Query } from './find/query';
import { adderOf, NoEmptyLine } from './find/rows';
import { readTable } from './grid/read';
import { elementOf, idOf } from './handles';
import { reach, type Point } from './reach';
import { newField, widgetOf } from './scan/controls';
import { Page } from './scan/page';
import type { Field } from './scan/types';
import { snapshot } from './snapshot';
import { fit, keyOf } from './text';
import { nextChange, settle } from './wait';
import { begin } from './watch';
import { clickBeside, disarmNextKey, editorOver, enter, focus, leave, openerOf, rearmKeys, returnToLeft, selectOptions, setNative } from './widgets/edit';
import { offerIn, type Offer } from './widgets/offer';
import { forgetPopups, popupsOf, scrollList } from './widgets/popup';
import { stateOf, type FieldState } from './widgets/state';

/** A field that Go has been given: by its element while that lasts, else by its key. */
interface Ref {
  id: number;
  key: string;
  anchor: string;
}

/** Fields that no scan lists, such as a cell's editor or a picker's search box. */
const loose = new WeakMap<Element, Field>();

function fieldOf({ id, key, anchor }: Ref): Field | undefined {
  const [page, el] = [new Page(), elementOf(id)];
  if (!key) return el && (loose.get(el) ?? newField('text', el, { runs: 0 }));
  return findAgain(page, el, key, anchor);
}

function need(ref: Ref): Field {
  const field = fieldOf(ref);
  if (!field) throw new Problem('not_found', 'the field left the page while it was being filled');
  return field;
}

function pointAt(el: Element, what: string): Point {
  const point = new Page().layers.isVeiled(el) ? undefined : reach(el);
  if (!point) throw blocked(what);
  return point;
}

/** Without a field, the whole window is the picker. */
const rootsOf = (field: Field | undefined): Element[] => (field ? popupsOf(field) : [document.documentElement]);

export const api = {
  begin, settle, nextChange, snapshot, describe, visibleText, areaOf, mark, samples, readTable, leave, disarmNextKey, rearmKeys, returnToLeft,

  /** With `act`, the field must be within reach. With no empty line for "new", it names the button that adds one. */
  async findField(query: Query & { act: boolean }): Promise<{ rank: number; point?: Point; field?: FieldState; add?: number }> {
    forgetPopups(new Page());
    try {
      const { field, rank } = await findField(query);
      const face = field.members?.[0]?.face ?? field.face;
      const state = stateOf(field);
      return { rank, field: state, point: query.act && !state.disabled && field.kind !== 'file' ? pointAt(face, quote(field.label)) : undefined };
    } catch (error) {
      if (!(error instanceof NoEmptyLine)) throw error;
      const adder = adderOf(new Page(), error.grid);
      if (!adder) throw new Problem('not_found', 'the table has no empty line, and no button that plainly adds one', 'Click what adds a line, such as Update or New, and call again.');
      return { rank: 0, add: idOf(adder) };
    }
  },

  async findButton(query: Query): Promise<{ rank: number; point: Point; buttons: string[] }> {
    const { el, rank } = await findButton(query);
    if (isDisabled(el)) throw new Problem('readonly', `${quote(query.label)} is disabled`, 'Nothing was clicked.');
    return { rank, point: pointAt(el, quote(query.label)), buttons: shownButtons(new Page()) };
  },

  findMenuItem({ label, parent, opened, must, last }: { label: string; parent: number; opened: boolean; must: boolean; last: boolean }): { id: number; rank: number; clicks: boolean } | null {
    const match = findMenuItem(label, elementOf(parent), opened, last);
    if (!match && must) throw missingItem(label);
    return match ? { id: idOf(match.el), rank: match.rank, clicks: match.el.closest('[onclick]') !== null && !attr(match.el, 'href') } : null;
  },

  /** Where to click an element. Null if it is gone. */
  point(id: number): Point | null {
    const el = elementOf(id);
    return el && isShown(el) ? pointAt(el, 'what should be clicked') : null;
  },

  state(ref: Ref): FieldState | null {
    const field = fieldOf(ref);
    return field && field.face.checkVisibility() ? stateOf(field) : null;
  },

  showsField(label: string): boolean {
    const page = new Page();
    return page.fields.some((field) => field.kind !== 'shown' && fit(field.label, keyOf(label)) < Infinity && page.isPrompt(field));
  },

  prose: (): string[] => new Page().runs.filter((run) => !run.button && run.role !== 'header' && (run.role !== 'value' || isMessage(run.el))).map((run) => run.text),
  asHome: (): object => ({ address: location.href, frameset: document.body?.localName === 'frameset' ? document.documentElement.outerHTML : '' }),
  enter: (ref: Ref): boolean => enter(need(ref)),
  focus: (ref: Ref): boolean => focus(need(ref)),

  /** The face's own text box, if a click has made it one to search in. */
  searchBoxInFace(ref: Ref): number {
    const box = focused();
    return box?.matches('input:not([readonly])') && widgetOf(need(ref)).contains(box) ? idOf(box) : 0;
  },

  selectOptions: (call: Ref & { indexes: number[] }): void => selectOptions(need(call), call.indexes),
  setNative: (call: Ref & { value: string }): void => setNative(need(call), call.value),
  fileInput: (ref: Ref): number => idOf(need(ref).native ?? need(ref).face),
  clickBeside: (ref: Ref): void => clickBeside(need(ref)),

  opener(ref: Ref): number {
    const opener = openerOf(need(ref));
    return opener ? idOf(opener) : 0;
  },

  editor(ref: Ref): FieldState | null {
    const cell = fieldOf(ref);
    const editor = cell && (cell.kind === 'shown' ? editorOver(cell.face) : { ...cell });
    if (!editor) return null;
    loose.set(editor.face, { ...editor, key: '', label: cell.label, cell: cell.cell });
    return stateOf(loose.get(editor.face)!);
  },

  /** Whether a click on the cell would follow a link or press a button, and not open an editor. */
  isLink: (ref: Ref): boolean => !!need(ref).face.querySelector('a[href],button,input[type=button],input[type=submit],input[type=image]'),

  offer(ref: Ref | null): Offer {
    const field = ref ? fieldOf(ref) : undefined;
    return offerIn(ref && !field ? [] : rootsOf(field), field?.face);
  },

  scrollOffer: (ref: Ref | null): Promise<boolean> => scrollList(rootsOf(ref ? need(ref) : undefined)),
};
