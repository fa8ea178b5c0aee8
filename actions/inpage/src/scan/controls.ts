// Which elements are fields. One widget is one field: its hidden original and its drawn face are grouped.
import { attr, boxOf, classOf, documentIn, hasFrame, isFrame, isInput, isParked, isSelect, isShown, lineage, parentOf, styleOf } from '../dom';
import { textOf } from '../text';
import { frameAround, tagsIn } from '../widgets/tags';
import type { Field, Kind, Zone } from './types';

export const ENTRY = 'input:not([type=hidden],[type=submit],[type=button],[type=image],[type=reset]),select,textarea';
const DRAWN_CHOICE = /(^|[\s_-])(select|selectbox|combo|combobox|dropdown|picker|cascader|chooser)([\s_-]|$)|[a-z](Select|Combo|ComboBox|Dropdown)(\s|$)/;
const DRAWN_TOGGLE = /(^|[\s_-])(switch|checkbox|check-?col(umn)?(-on)?)(button)?(\s|$)/;
const ROLES: Record<string, Kind | undefined> = { checkbox: 'checkbox', switch: 'checkbox', radio: 'radio', combobox: 'choice' };

export const entriesIn = (el?: Element): number => el?.querySelectorAll(ENTRY).length ?? 0;
export const isToggle = (field: Field): boolean => field.kind === 'checkbox' || field.kind === 'radio';
const isBox = (el: Element): boolean => isInput(el) && (el.type === 'checkbox' || el.type === 'radio');
const shownEntries = (el: Element): Element[] => [...el.querySelectorAll(ENTRY)].filter((entry) => isShown(entry) && !isDecoy(entry));

/** Inputs that kits use to draw an arrow or a warning sign. */
function isDecoy(el: Element): boolean {
  if (!isInput(el) || isBox(el)) return false;
  return attr(el, 'role') === 'presentation' || (el.readOnly && el.tabIndex < 0 && (boxOf(el).width < 24 || attr(el, 'aria-hidden') === 'true'));
}

/** For a hidden select, check box or file input: the element that is drawn in its place. */
export function drawnFace(el: Element, style: CSSStyleDeclaration): Element | undefined {
  const file = isInput(el) && el.type === 'file';
  if ((!isSelect(el) && !isBox(el) && !file) || isShown(el)) return undefined;
  const parent = lineage(el).slice(1).find((outer) => styleOf(outer).display !== 'contents');
  if (!parent?.checkVisibility({ visibilityProperty: true })) return undefined;
  const box = boxOf(el);
  // Transparent, but in place over its picture and taking the clicks.
  if (style.opacity === '0' && style.visibility === 'visible' && box.width > 2 && box.height > 2 && !isParked(el, box)) return isSelect(el) || isBox(el) || file ? el : undefined;
  const next = el.nextElementSibling;
  if (next && !next.matches(`${ENTRY},br,table:has(tr+tr)`) && isShown(next) && boxOf(next).height < 200 && shownEntries(next).length <= (isSelect(el) ? 1 : 0)) {
    // A select that the page merely hides is followed by anything at all: a face is framed, or shows the choice.
    if (!isSelect(el) ? !file || /upload|file|button/i.test(classOf(next) + next.localName) || next.localName === 'label' : looksLikeFace(next, el)) return next;
  }
  // The face came before it, or is the wrapper around it.
  return !isSelect(el) && isShown(parent) && (parent.closest('label') || !el.matches('[type=radio],[type=checkbox]') || boxOf(parent).width < 80) && shownEntries(parent).length === 0 ? el : undefined;
}

function looksLikeFace(el: Element, select: HTMLSelectElement): boolean {
  const chosen = select.selectedOptions[0]?.text.trim();
  const input = shownEntries(el)[0] as HTMLInputElement | undefined;
  if (input) return !input.name;
  return /select|combo|drop|chosen/i.test(classOf(el) + attr(el, 'role')) || (!!chosen && textOf(el).includes(chosen));
}

function nativeKind(el: Element): Kind | undefined {
  if (isSelect(el)) return el.multiple ? 'multiselect' : 'select';
  if (el.localName === 'textarea') return 'textarea';
  if (!isInput(el) || !el.matches(ENTRY)) return undefined;
  return /^(checkbox|radio|file|password)$/.test(el.type) ? (el.type as Kind) : 'text';
}

/** The editable body of a rich text editor in a frame. */
export function editorBody(el: Element): HTMLElement | undefined {
  const body = documentIn(el)?.body;
  return body?.isContentEditable ? body : undefined;
}

/** A button that shows the chosen line of its own list. */
const isListButton = (el: Element): boolean =>
  el.localName === 'button' && (attr(el, 'aria-haspopup') === 'listbox' || (attr(el, 'type') === 'button' && !!el.parentElement?.matches(':has(>input[type=hidden]):has(>ul>li):not(:has(>button~button),form,td)')));

/** A hidden list whose options have no texts only holds what gets posted. */
const isMereCarrier = (select: HTMLSelectElement): boolean => !select.textContent.trim() && select.multiple && !isShown(select);

const FACE_TEXT = '[class*=placeholder i],[class*=selection-item i],[class*=selected-item i],[class*=selected-value i],[class*=singleValue i],[class*=single-value i]';

/** A box that only searches: the choice is drawn beside it or over it. */
function onlySearches(box: Element, widget: Element): boolean {
  if (attr(box, 'role') !== 'combobox' || /auto-?complete/i.test(classOf(widget))) return false;
  return [...widget.querySelectorAll(FACE_TEXT)].some((text) => !text.contains(box) && text.checkVisibility() && !widget.querySelector('input[type=hidden],input[name]'));
}

/** A control made of plain elements, known by its role or by being a small framed box that invites a click. */
function drawnKind(el: Element, style: CSSStyleDeclaration): Kind | undefined {
  if (((el as HTMLElement).isContentEditable && el.hasAttribute('contenteditable') && el.localName !== 'body') || editorBody(el)) return 'richtext';
  const role = attr(el, 'role');
  const byRole = ROLES[role] ?? (role === 'listbox' && el.hasAttribute('aria-haspopup') ? 'choice' : undefined);
  const name = classOf(el);
  const carried = (): boolean => [el.previousElementSibling, el.nextElementSibling, ...el.children].some((near) => near?.matches('input[type=hidden]'));
  let kind = byRole ?? (isListButton(el) ? 'choice' : undefined);
  if (!kind && /^(div|span|a|button|i)$/.test(el.localName) && !/^(menu|listbox|option|toolbar)/.test(role)) {
    if (DRAWN_TOGGLE.test(name)) kind = el.querySelector('[role=checkbox],[role=switch]') ? undefined : 'checkbox';
    else if (/^(div|span)$/.test(el.localName) && ((DRAWN_CHOICE.test(name) && !/item|option|menu|list|panel|content/i.test(name) && [el, el.firstElementChild].some(hasFrame) && !el.querySelector('a[href],button,[role=option]')) || (style.cursor === 'pointer' && hasFrame(el) && carried() && el.clientWidth > 80))) kind = 'choice';
  }
  if (!kind || !isShown(el)) return undefined;
  if (kind === 'choice') {
    const inner = [...el.querySelectorAll(ENTRY)];
    // A kit's box around a narrow search input is the field; around a proper input, that input is.
    const proper = inner.some((entry) => (isSelect(entry) && !isMereCarrier(entry)) || (isShown(entry) && !isDecoy(entry) && boxOf(entry).width > 24 && !onlySearches(entry, el)));
    return proper || boxOf(el).height > 90 || (!byRole && el.localName !== 'button' && boxOf(el).width < 50) || el.querySelector('label') ? undefined : kind;
  }
  return byRole || (!el.closest('label') && !shownEntries(el).length && (!el.querySelector(ENTRY) || /switch/.test(name)) && boxOf(el).height < 50) ? kind : undefined;
}

export function newField(kind: Kind, face: Element, zone: Zone): Field {
  return { kind, face, box: boxOf(face), zone, label: '', aliases: [], rule: '', key: '' };
}

/** The font and size pickers of a rich text editor are not fields of the form. */
function isEditorTool(el: Element): boolean {
  const around = el.closest('[role=toolbar],[class*=toolbar i]')?.parentElement;
  return !!around && [...around.querySelectorAll('[contenteditable=true],iframe')].some((editor) => !isFrame(editor) || editorBody(editor));
}

/** The field whose face the element is. `hidden` is the control that it was drawn for, if any. */
export function fieldAt(el: Element, style: CSSStyleDeclaration, hidden: Element | undefined, zone: Zone): Field | undefined {
  const field = controlAt(el, style, hidden, zone);
  return field && field.kind !== 'richtext' && isEditorTool(el) ? undefined : field;
}

function controlAt(el: Element, style: CSSStyleDeclaration, hidden: Element | undefined, zone: Zone): Field | undefined {
  if (hidden) {
    if (hidden === el && el.closest('[role=checkbox],[role=switch],[role=radio]') !== null && !el.hasAttribute('role')) return undefined;
    const face = hidden === el && style.opacity !== '0' || boxOf(el).width <= 2 ? parentOf(el)! : el;
    const field = newField(isSelect(hidden) && hidden !== el ? 'choice' : nativeKind(hidden)!, face, zone);
    // A drawn check box may hold its caption: the box itself is at its left end.
    if (isToggle(field) && textOf(face) && !/switch|toggle/i.test(classOf(face))) field.box = { ...rect(face), right: field.box.left + 1 };
    return face === hidden ? field : { ...field, native: hidden };
  }
  const native = nativeKind(el);
  if (native) {
    const box = boxOf(el);
    const usable = box.width > 2 && box.height > 2 && style.opacity !== '0' && !isParked(el, box) && !isDecoy(el);
    const frame = usable && native === 'text' && !el.hasAttribute('readonly') ? frameAround(el) : undefined;
    if (frame && tagsIn(frame, el).length) return { ...newField('tags', el, zone), frame, box: rect(frame) };
    return usable ? newField(native, el, zone) : undefined;
  }
  const kind = drawnKind(el, style);
  if (!kind || (kind !== 'choice' && kind !== 'richtext' && shownEntries(el).length)) return undefined;
  const field = newField(kind, el, zone);
  return isToggle(field) ? { ...field, native: el.querySelector('input[type=checkbox],input[type=radio]') ?? undefined } : field;
}

function rect(el: Element): Field['box'] {
  const { left, top, right, bottom } = boxOf(el);
  return { left, top, right, bottom };
}

/** The largest element around a field that holds no other field and not its caption: the widget with its icons and hidden inputs. */
export function widgetOf(field: Field): Element {
  let widget = field.face;
  const own = (entry: Element): boolean => field.face.contains(entry) || entry === field.native;
  for (let outer = parentOf(widget); outer && !/^(tr|form|body|fieldset)$/.test(outer.localName); outer = parentOf(outer)) {
    const floats = styleOf(outer).position === 'fixed';
    if (floats || (field.caption && outer.contains(field.caption.el)) || !shownEntries(outer).every(own)) break;
    if (boxOf(outer).height > boxOf(field.face).height + 60 && outer.localName !== 'td') break;
    widget = outer;
    if (outer.localName === 'td' && !outer.closest('table')?.matches(':not(:has(tr+tr))')) break;
  }
  return widget;
}
