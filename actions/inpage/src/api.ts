// The functions that Go calls. Each takes one JSON value and returns one.
import { areaOf, describe, mark, samples, visibleText } from './describe';
import { attr, focused, isDisabled, isShown } from './dom';
import { isMessage } from './flashes';
import { findButton, shownButtons } from './find/buttons';
import { findAgain, findField } from './find/fields';
import { guardedOnPage, guardOf, type Guarded } from './find/guard';
import { findMenuItem, missingItem } from './find/menus';
import { blocked, Problem, quote, type Query } from './find/query';
import { adderOf, linesOf, NoEmptyLine } from './find/rows';
import { readTable } from './grid/read';
import { elementOf, idOf } from './handles';
import { boxes, why } from './inspect';
import { finishRecording } from './record/listen';
import { Refusal } from './refusal';
import { reach, type Point } from './reach';
import { newField, widgetOf } from './scan/controls';
import { Page } from './scan/page';
import type { Field } from './scan/types';
import { snapshot, type SnapshotRequest } from './snapshot';
import { nextChange, reflexes, settle } from './wait';
import { clearerOf, clickBeside, disarmNextKey, editorOver, enter, focus, leave, openerOf, rearmKeys, returnToLeft, selectOptions, setNative } from './widgets/edit';
import { offerIn, type Offer } from './widgets/offer';
import { forgetPopups, popupsOf, scrollList } from './widgets/popup';
import { typeAndLeave, typeUnheard } from './widgets/quiet';
import { stateOf, textBoxOf, type FieldState } from './widgets/state';

/** A field that Go has been given: by its element while that lasts, else by its key. */
interface Ref {
  id: number;
  key: string;
  anchor: string;
}

interface Found {
  rank: number;
  point?: Point;
  field?: FieldState;
  add?: number;
  /** The table's lines before that. */
  lines?: string[];
  /** The field as read back, if it has been filled already. */
  typed?: FieldState;
}

/** Fields that no scan lists, such as a cell's editor or a picker's search box. */
const loose = new WeakMap<Element, Field>();

function fieldOf({ id, key, anchor }: Ref): Field | undefined {
  const [page, el] = [new Page(), elementOf(id)];
  if (!key) return el && (loose.get(el) ?? newField('text', el, { runs: 0 }));
  // A scan that was made while the page was being laid out can miss a grid.
  return findAgain(page, el, key, anchor) ?? findAgain(new Page(true), el, key, anchor);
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

/** A value, or the error that Go should report. */
export async function answer(work: () => unknown): Promise<object> {
  try {
    return { value: (await work()) ?? null };
  } catch (error) {
    if (error instanceof Refusal) return { error: { code: 'invalid_input', message: error.message } };
    if (error instanceof Problem) return { error: { ...error, message: error.message } };
    throw error;
  }
}

export const api = {
  settle, reflexes, why, boxes, guardedOnPage, finishRecording, nextChange, snapshot, describe, visibleText, areaOf, mark, samples, readTable, leave, disarmNextKey, rearmKeys, returnToLeft,

  /** With `act`, the field must be within reach. With no empty line for "new", it names the button that adds one. */
  async findField(query: Query & { act: boolean }): Promise<Found> {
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
      return { rank: 0, add: idOf(adder), lines: linesOf(error.grid) };
    }
  },

  /** Finds each field in turn, and goes on to the next only after one that it could type into unheard, and that took its value. */
  async findAndTypeUnheard(fills: { query: Query & { act: boolean }; value: string }[]): Promise<Found[]> {
    const all: Found[] = [];
    for (const { query, value } of fills) {
      const found = await api.findField(query).catch(() => undefined); // Go asks again, for the error
      if (!found?.field) break;
      all.push(found);
      const field = need(found.field);
      if (typeUnheard(field, found.field, value)) found.typed = stateOf(field);
      if (found.typed?.value !== value || found.typed.invalid) break;
    }
    return all;
  },

  /** When all went smoothly, it reads the field back and takes the snapshot that Go would ask for next. */
  async typeAndLeave(call: Ref & { value: string; look?: SnapshotRequest }): Promise<object> {
    const stage = await typeAndLeave(() => fieldOf(call), call.value);
    if (stage !== 'done') return { stage };
    return { stage, state: api.state(call), snapshot: call.look && snapshot(call.look) };
  },

  async findButton(query: Query): Promise<{ rank: number; point: Point; buttons: string[]; guard?: Guarded }> {
    const { el, rank } = await findButton(query);
    if (isDisabled(el)) throw new Problem('readonly', `${quote(query.label)} is disabled`, 'Nothing was clicked.');
    return { rank, point: pointAt(el, quote(query.label)), buttons: shownButtons(new Page()), guard: guardOf(el) };
  },

  findMenuItem({ label, parent, opened, must, last }: { label: string; parent: number; opened: boolean; must: boolean; last: boolean }): { id: number; rank: number; clicks: boolean } | null {
    const match = findMenuItem(label, elementOf(parent), opened, last);
    if (!match && must) throw missingItem(label);
    if (match && guardOf(match.el)) throw new Problem('denied', `the site guards ${quote(label)}`);
    return match ? { id: idOf(match.el), rank: match.rank, clicks: match.el.closest('[onclick]') !== null && !attr(match.el, 'href') } : null;
  },

  /** Where to click an element. Null if it is gone. */
  point(id: number): Point | null {
    const el = elementOf(id);
    // A box to tick may be transparent, over or under its picture.
    return el && (isShown(el) || (el.matches('[type=checkbox],[type=radio]') && el.checkVisibility())) ? pointAt(el, 'what should be clicked') : null;
  },

  state(ref: Ref): FieldState | null {
    const field = fieldOf(ref);
    // An editor may be put away by making it transparent.
    return field && field.face.checkVisibility({ opacityProperty: loose.has(field.face) }) ? stateOf(field) : null;
  },

  prose: (): string[] => new Page().runs.filter((run) => !run.button && run.role !== 'header' && (run.role !== 'value' || isMessage(run.el))).map((run) => run.text),
  asHome: (): object => ({ address: location.href, frameset: document.body?.localName === 'frameset' ? document.documentElement.outerHTML : '' }),
  enter: (ref: Ref): boolean => enter(need(ref)),
  focus: (ref: Ref): boolean => focus(need(ref)),

  /** The face's own text box, if a click has made it one to search in. */
  searchBoxInFace(ref: Ref): number {
    const field = need(ref);
    const box = [focused(), field.kind === 'choice' ? textBoxOf(field) : undefined].find((el) => el?.matches('input:not([readonly])') && widgetOf(field).contains(el));
    return box ? idOf(box) : 0;
  },

  selectOptions: (call: Ref & { indexes: number[] }): void => selectOptions(need(call), call.indexes),
  setNative: (call: Ref & { value: string }): void => setNative(need(call), call.value),
  fileInput: (ref: Ref): number => idOf(need(ref).native ?? need(ref).face),
  clickBeside: (ref: Ref): void => clickBeside(need(ref)),

  opener(ref: Ref): number {
    const opener = openerOf(need(ref));
    return opener ? idOf(opener) : 0;
  },

  clearer(ref: Ref): number {
    const clearer = clearerOf(need(ref));
    return clearer ? idOf(clearer) : 0;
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
