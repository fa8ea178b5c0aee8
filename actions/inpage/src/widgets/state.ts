// What a field holds, and what filling it needs to know.
import { attr, boxOf, classOf, hasFrame, isDisabled, isFloating, isInput, isSelect, isShown, lineage, overlapX, styleOf } from '../dom';
import { anchorOf } from '../grid/cells';
import { idOf } from '../handles';
import { hearsKeys } from '../hooked';
import { editorBody, ENTRY, isToggle, widgetOf } from '../scan/controls';
import type { Field, Kind } from '../scan/types';
import { textBesideCross, textOf, tidy } from '../text';
import { judged } from '../watch';
import { frameAround, removerOf, tagsIn } from './tags';

const ID_NAME = /(^|[_.$\]a-z])(Id|ID)$|(^|[_.$])id$/;
export const MASKED = '••••••';
const ON = /(^|[\s_-])(checked|on|active|selected)(\s|$)|onswitch|[a-z]Checked/;
const PROMPT = /^\W*(请选择|请输入|please (select|choose)|select\b.*\.\.\.|choose\b.*\.\.\.)/i;

export interface FieldState {
  id: number;
  key: string;
  /** What its row is known by, in case the grid is sorted anew. */
  anchor: string;
  label: string;
  row: number;
  kind: Kind;
  value: string;
  readonly: boolean;
  disabled: boolean;
  /** The page marks the value as wrong. */
  invalid: boolean;
  /** If so, that mark is from before this action. */
  oldMark: boolean;
  /** It is dressed as wrong. Unlike `invalid`, that may be left over from an earlier check. */
  flagged: boolean;
  /** The page listens for keys here. */
  keys: boolean;
  /** The input's type attribute. */
  type: string;
  maxLength: number;
  numeric: boolean;
  /** It is dressed as a date field; `format` is the pattern that it advertises, if any. */
  dated: boolean;
  format: string;
  /** What both boxes hold, if it is one of two in a frame. */
  pair: string[];
  /** It has no frame of its own, so what is entered may become a tag beside it. */
  taggable: boolean;
  /** The browser's own date input, where the widget uses one as its calendar. */
  nativePicker: number;
  /** The values of the hidden inputs that are part of the widget. */
  carriers: string[];
  /** Those are what gets posted, or it says that it looks values up. */
  lookup: boolean;
  /** The options of a native select, the members of a group, or the tags. */
  options?: Option[];
}

export interface Option {
  id: number;
  text: string;
  /** What a native option posts. */
  code?: string;
  group?: string;
  chosen: boolean;
  disabled: boolean;
}

export function isChecked(field: Field): boolean {
  const control = field.native ?? field.face;
  // A real box is what gets posted, and pages forget to keep its ARIA state in step.
  const marked = [field.face, control].filter((el) => el.hasAttribute('aria-checked') && !el.matches('input[type=checkbox],input[type=radio]'));
  if (marked.length) return marked.some((el) => attr(el, 'aria-checked') === 'true');
  return isInput(control) ? control.checked : ON.test(classOf(control));
}

/** The text box in a drawn face, if it has one. */
export function textBoxOf(field: Field): HTMLInputElement | undefined {
  const boxes = field.face.matches('input,textarea') ? [field.face] : [...field.face.querySelectorAll(ENTRY)];
  return boxes.find((box) => !isSelect(box) && box.checkVisibility() && attr(box, 'role') !== 'presentation') as HTMLInputElement | undefined;
}

function drawnValue(field: Field): string {
  const tags = tagsIn(field.face).map(textBesideCross);
  if (tags.length > 1) return tags.join('\n');
  const shown = textBoxOf(field)?.value || textOf(field.face).replace(/[▼▾▽⌄∨×✕]/g, '').trim();
  return PROMPT.test(shown) ? '' : shown;
}

/** Multi-selects drawn as tags keep their choices beside an empty text box. */
function tagsOf(field: Field): string[] {
  const box = field.face.parentElement?.parentElement;
  const tags = box && isInput(field.face) && field.face.readOnly ? [...box.querySelectorAll('[class*=tag i],[class*=token i],[class*=chip i]')] : [];
  return tags.filter((tag) => !tags.some((other) => other !== tag && tag.contains(other) && textOf(other))).map(textOf).filter(Boolean);
}

/** A box that takes no typing may stay empty, with its value drawn in its place. */
function drawnOver({ face, caption }: Field): string {
  const over = isInput(face) && face.readOnly ? face.previousElementSibling : null;
  return over?.matches('span[class*=label i],span[class*=value i]') && !over.contains(caption?.el ?? null) && isFloating(over) && overlapX(boxOf(over), boxOf(face)) > 20 ? textOf(over) : '';
}

export function valueOf(field: Field, reveal = false): string {
  const control = field.native ?? field.face;
  if (isSelect(control)) return [...control.selectedOptions].map((option) => (option.value === '' && PROMPT.test(option.text) ? '' : tidy(option.text))).join('\n');
  switch (field.kind) {
    case 'checkbox':
    case 'radio':
      return String(isChecked(field));
    case 'radios':
    case 'checkboxes':
      return field.members!.filter(isChecked).map((member) => member.label).join('\n');
    case 'file':
      return [...((control as HTMLInputElement).files ?? [])].map((file) => file.name).join('\n');
    case 'richtext':
      return (editorBody(control) ?? (control as HTMLElement)).innerText.replace(/\u00a0/g, ' ').replace(/[\u200b\ufeff]/g, '').replace(/\n{2,}/g, '\n').trim();
    case 'tags':
      return tagsIn(field.frame!, control).map(textBesideCross).join('\n');
    case 'choice':
      return drawnValue(field);
    case 'shown':
      return shownText(field);
    case 'password':
      return reveal || !(control as HTMLInputElement).value ? (control as HTMLInputElement).value : MASKED;
    default:
      return (control as HTMLInputElement).value.trim() || tagsOf(field).join('\n') || drawnOver(field);
  }
}

/** A value's cell may hold further captions and values, or a button after the value. */
function shownText({ face, run, caption }: Field): string {
  return run && (!face.matches('td,dd') || face.contains(caption?.el ?? null) || face.querySelector('table,a,button,b,label')) ? run.text : textOf(face);
}

export function optionsOf(field: Field): Option[] | undefined {
  const control = field.native ?? field.face;
  if (isSelect(control)) {
    return [...control.options].filter((option) => !option.hidden).map((option) => ({
      id: option.index, text: tidy(option.text), code: option.value, group: option.closest('optgroup')?.label, chosen: option.selected, disabled: option.matches(':disabled'),
    }));
  }
  if (field.kind === 'tags') {
    return tagsIn(field.frame!, control).map((tag) => {
      const remover = removerOf(tag);
      return { id: remover ? idOf(remover) : 0, text: textBesideCross(tag), code: attr(tag, 'data-value'), chosen: true, disabled: false };
    });
  }
  return field.members?.map((member) => ({ id: idOf(member.face), text: member.label, chosen: isChecked(member), disabled: isDisabled(member.native ?? member.face) }));
}

function carriersOf(field: Field): HTMLInputElement[] {
  if (isToggle(field) || field.members || isSelect(field.native ?? field.face)) return [];
  const widget = widgetOf(field);
  const beside = widget === field.face ? [widget.nextElementSibling, widget.previousElementSibling].find((el) => el?.matches('input[type=hidden]')) : undefined;
  return [...widget.querySelectorAll<HTMLInputElement>('input[type=hidden]'), ...(beside ? [beside as HTMLInputElement] : [])].slice(0, 4);
}

export const isReadonly = (field: Field): boolean => field.kind === 'shown' || field.face.matches('input[readonly],textarea[readonly],[aria-readonly=true]');

/** The few words after a field, in its own cell or wrapper. */
const hintAfter = (face: Element): string => [face.nextSibling, face.nextElementSibling].map((node) => node?.textContent?.slice(0, 40) ?? '').join(' ');

/** A box that shows a number in its format gives way, at the focus, to a hidden one for typing. */
const hasTwin = (face: Element): boolean => isInput(face) && [face.nextElementSibling, face.previousElementSibling].some((near) => near?.matches('input[type=text],input[type=number]') && !near.checkVisibility());

/** Two boxes in one frame, as for a range of dates. */
function pairOf({ face, kind }: Field): HTMLInputElement[] {
  const frame = kind === 'text' && styleOf(face).borderTopWidth === '0px' ? lineage(face).slice(1, 4).find(hasFrame) : undefined;
  const boxes = frame && !frame.matches('td,th') && boxOf(frame).height < 60 ? [...frame.querySelectorAll<HTMLInputElement>(ENTRY)] : [];
  return boxes.length === 2 ? boxes : [];
}

export function stateOf(field: Field): FieldState {
  const { face } = field;
  const names = `${classOf(face)} ${attr(face, 'name')} ${attr(face, 'id')} ${classOf(face.parentElement ?? face)}`;
  const format = /[ymd]{1,4}(\W)[ymd]{1,4}\1[ymd]{1,4}/i.exec(['placeholder', 'title', 'data-date-format', 'onclick', 'onfocus'].map((name) => attr(face, name)).join(' ') + (field.caption?.text ?? '') + hintAfter(face))?.[0] ?? '';
  const breaksRules = isInput(face) && face.value !== '' && !face.validity.valid && !face.validity.stepMismatch;
  const carriers = carriersOf(field);
  const picker = [...(face.parentElement?.querySelectorAll('input[type=date]') ?? [])].find((el) => el !== face && !isShown(el));
  const suggests = face.matches('[role=combobox],[aria-autocomplete=list],[aria-autocomplete=both]') || /auto-?complet|suggest|lookup|combo|typeahead/i.test(classOf(face));
  return {
    id: idOf(face), key: field.key, anchor: field.cell ? anchorOf(field.cell.grid, field.cell.row - (field.cell.grid.first ?? 0), field.cell.column) : '', label: field.label, row: field.cell ? field.cell.row + 1 : 0, kind: field.kind,
    value: valueOf(field, true),
    readonly: isReadonly(field),
    disabled: field.kind !== 'shown' && !field.members && isDisabled(field.native ?? face),
    flagged: /invalid(?!-badge|-icon)|(^|[\s_-])(error|danger)(\s|$)/.test(classOf(face)),
    invalid: attr(face, 'aria-invalid') === 'true' || breaksRules,
    oldMark: !breaksRules && !judged.has(face),
    keys: hearsKeys(editorBody(face) ?? face) || hasTwin(face),
    type: isInput(face) ? face.type : '',
    maxLength: Math.max(0, (face as HTMLInputElement).maxLength ?? 0),
    numeric: /right|end/.test(styleOf(face).textAlign) || /decimal|numeric|currency/.test(attr(face, 'inputmode') + attr(face, 'type')) || attr(face, 'role') === 'spinbutton' || /numberbox|numeric|decimal|amount|qty|quantity|price|money|float/i.test(names),
    dated: !!format || /date(?!d)|calendar|日期|时间|datum/i.test(`${names} ${field.label} ${attr(face, 'onclick')} ${attr(face, 'onfocus')}`.replace(/update|validat|candidat/gi, '')),
    format,
    pair: pairOf(field).map((box) => box.value),
    taggable: field.kind === 'text' && !!frameAround(face),
    nativePicker: picker ? idOf(picker) : 0,
    carriers: carriers.map((carrier) => carrier.value),
    lookup: carriers.length > 0 && (suggests || (!attr(face, 'name') && carriers.some((carrier) => carrier.name)) || carriers.some((carrier) => ID_NAME.test(carrier.name) && (!carrier.value || face.matches('[autocomplete=off],[oninput],[onkeyup]')))),
    options: optionsOf(field),
  };
}
