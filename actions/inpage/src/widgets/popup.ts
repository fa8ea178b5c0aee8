// A field's pop-up is known by what became visible, not by its class or role.
import { attr, boxOf, classOf, documentIn, focused, holds, isDisabled, isFloating, isShown, lineage, outerBox, overlapX, prefer, scrollerOf } from '../dom';
import { LOADING } from '../flashes';
import { idOf } from '../handles';
import { widgetOf } from '../scan/controls';
import { isVeil } from '../scan/layers';
import type { Page } from '../scan/page';
import type { Field, Run, Sight } from '../scan/types';
import { walk } from '../scan/walk';
import { hasWords, textOf } from '../text';
import { nextFrame, settle } from '../wait';
import { touched } from '../watch';

const ITEM = '[role=option],[role=treeitem],[role=menuitem],[role=row],li,tr,dd,option';
const BOX = '[type=radio],[type=checkbox]';
const CHOSEN = /(^|[\s_-])(selected|checked)(\s|$)/;
/** Everything that has served as a pop-up, with the last field that it served. Its texts are options, not messages. */
const known = new WeakMap<Element, Element>();
let lastOpen: Element[] = [];
let before: Page | undefined;

export const isPartOfWidget = (el: Element): boolean => lineage(el).some((outer) => known.has(outer));

/** One line of a list. */
export interface Item {
  /** The element to click, for each of its texts. */
  ids: number[];
  cells: string[];
  chosen: boolean;
  disabled: boolean;
  /** A link, button, radio or check box in the line that picks it. */
  picker?: number;
  /** The arrow that unfolds a tree's node. */
  expander?: number;
  x: number;
}

export function touchesField(popup: Element, face: Element): boolean {
  const [a, b] = [outerBox(popup), outerBox(face)];
  return overlapX(a, b) > -60 && a.top < b.bottom + 40 && a.bottom > b.top - 40;
}

/** An arrow or a placeholder floats too, but within the face. */
function sticksOut(el: Element, face: Element): boolean {
  const [a, b] = [outerBox(el), outerBox(face)];
  return a.bottom - a.top > 8 && (a.bottom > b.bottom + 8 || a.top < b.top - 8 || overlapX(a, b) < 0);
}

/** The outermost box around an element that floats apart from the face. */
function floatingBox(el: Element, face: Element): Element | undefined {
  const chain = lineage(el, true);
  const shared = chain.findIndex((outer) => holds(outer, face));
  return chain.slice(0, shared < 0 ? undefined : shared).findLast((outer) => isFloating(outer) && isShown(outer) && sticksOut(outer, face));
}

const stoodBefore = (popup: Element): boolean => !!before && [...before.runs.map((run) => run.el), ...before.fields.map((other) => other.face)].some((el) => popup.contains(el));

/** The boxes that this action opened. A dialog may be anywhere; a list must touch its field. */
export function popupsOf(field: Field): Element[] {
  const { face } = field;
  const declared = ['aria-controls', 'aria-owns', 'list'].flatMap((name) => face.ownerDocument.getElementById(attr(face, name)) ?? []);
  const found = new Set<Element>();
  for (const el of [...touched, ...declared, ...lastOpen]) {
    if (!el.isConnected || holds(el, face) || [...found].some((popup) => popup.contains(el)) || !el.checkVisibility()) continue;
    // A kit may restyle only the wrapper that shows its list.
    const box = floatingBox(el, face) ?? [...el.children].slice(0, 4).find((child) => isFloating(child) && isShown(child)) ?? (isListBelow(el, face) ? el : undefined);
    if (box && sticksOut(box, face)) found.add(box);
  }
  for (const el of lineage(face).slice(0, 4).filter((outer) => touched.has(outer))) {
    const own = el === face || widgetOf(field).contains(el);
    for (const inner of own ? el.querySelectorAll('dl,ul,div') : []) if (!holds(inner, face) && isFloating(inner) && isShown(inner) && sticksOut(inner, face)) found.add(inner);
  }
  // What another field has left open is not this one's, unless it has been handed over along with the focus.
  const isOthers = (popup: Element): boolean => known.get(popup) !== face && known.get(popup)!.isConnected && !field.cell && ![widgetOf(field), popup].some((own) => holds(own, focused() ?? document.body));
  const stood = (popup: Element): boolean => (!known.has(popup) || isOthers(popup)) && stoodBefore(popup);
  const opened = [...found].filter((popup) => !stood(popup) && ![...found].some((other) => other !== popup && holds(other, popup)));
  const all = prefer(opened, (popup) => (known.get(popup) ?? face) === face || !stoodBefore(popup));
  const isDialog = (popup: Element): boolean => boxOf(popup).height > 80 && boxOf(popup).width > 100 && (all.some(isVeil) || !!popup.querySelector('iframe,input,[role=dialog],tr+tr,li+li') || popup.matches('dialog,iframe,[role=dialog]'));
  lastOpen = all.filter((popup) => touchesField(popup, face) || isDialog(popup));
  for (const popup of lastOpen) if (!/toast|messag|alert|error|valid|tip/i.test(classOf(popup) + attr(popup, 'role')) || popup.querySelector(ITEM)) known.set(popup, face);
  return lastOpen.filter((popup) => known.has(popup));
}

/** Starts a fill. What the page shows now is not its pop-up, even if it floats and changes. */
export function forgetPopups(page: Page): void {
  lastOpen = [];
  before = page;
}

/** A list that pushes the form down instead of floating over it. */
function isListBelow(el: Element, face: Element): boolean {
  const gap = outerBox(el).top - outerBox(face).bottom;
  return el.childElementCount > 0 && gap > -4 && gap < 12 && overlapX(outerBox(el), outerBox(face)) > 0 && isShown(el) && !el.querySelector('input,select,textarea') &&
    lineage(face).slice(1, 3).includes(el.parentElement!);
}

/** Everything in some boxes, through their frames. */
export function sightIn(roots: Element[]): Sight {
  const parts = roots.map((root) => walk(root));
  const frames = parts.flatMap((part) => part.frames).filter(isShown).flatMap((frame) => documentIn(frame)?.documentElement ?? []);
  if (frames.length) parts.push(sightIn(frames));
  return { runs: parts.flatMap((part) => part.runs), fields: parts.flatMap((part) => part.fields), buttons: parts.flatMap((part) => part.buttons), grids: [], frames: [] };
}

/** The line of a list that a text is on. */
function lineOf(run: Run, roots: Element[]): Element {
  const item = run.el.closest(ITEM);
  if (item && roots.some((root) => holds(root, item))) return item;
  const tall = (run.box.bottom - run.box.top) * 2;
  return lineage(run.el).find((el) => roots.includes(el) || !el.parentElement || roots.includes(el.parentElement) || boxOf(el.parentElement).height > Math.max(tall, boxOf(el).height + 4)) ?? run.el;
}

export function itemsIn(roots: Element[], sight: Sight): Item[] {
  const lines = new Map<Element, Run[]>();
  for (const run of sight.runs) {
    if (!hasWords(run.text) || LOADING.test(run.text) || run.el.closest('thead,th,dt,[role=columnheader]')) continue;
    const line = lineOf(run, roots);
    lines.set(line, [...(lines.get(line) ?? []), run]);
  }
  // Around a proper list stand its title and its buttons, which are no options.
  const proper = [...lines].filter(([line]) => line.matches(ITEM));
  return (proper.length || sight.buttons.some((button) => button.localName === 'button') && sight.fields.length ? proper : [...lines]).map(([line, runs]) => {
    const own = (el: Element): boolean => (el.closest(ITEM) ?? line) === line || !line.matches(ITEM);
    const parts = [...line.querySelectorAll('input[type=radio],input[type=checkbox],a,button,input[type=button],i,img,span')].filter((el) => own(el) && isShown(el));
    const box = parts.find((el) => el.matches(BOX)) ?? (line.localName === 'tr' ? line.querySelector(BOX) : null);
    const picker = [box, box?.nextElementSibling, box?.parentElement].find((el) => el && isShown(el)) ?? parts.find((el) => /^(选[择取中用]?|带回|确定|select|choose|pick|use)$/i.test(textOf(el) || attr(el, 'value') || attr(el, 'title'))) ?? (line.localName === 'tr' ? parts.find((el) => el.matches('a[onclick],a[href^="javascript" i]')) : undefined);
    const expander = parts.find((el) => /expand|collaps|switch|toggle|caret|arrow|plus|hit|tree-?icon/i.test(classOf(el) + attr(el, 'src')) || /^[+▸▶►⊞]$/.test(textOf(el)));
    return {
      ids: runs.map((run) => idOf(run.el)),
      cells: runs.map((run) => run.text),
      chosen: (box as HTMLInputElement | null)?.checked ?? (attr(line, 'aria-selected') === 'true' || CHOSEN.test(classOf(line))),
      disabled: isDisabled(runs[0]!.el),
      picker: picker ? idOf(picker) : undefined,
      expander: expander && idOf(expander),
      x: outerBox(runs[0]!.el).left,
    };
  });
}

/** Scrolls a long list on by most of its height. False at its end. */
export async function scrollList(roots: Element[]): Promise<boolean> {
  const last = sightIn(roots).runs.findLast((run) => scrollerOf(run.el, 'y', roots));
  const scroller = last && scrollerOf(last.el, 'y', roots);
  if (!scroller || !roots.some((root) => holds(root, scroller))) return false;
  const before = scroller.scrollTop;
  // Past what is drawn already: a plain list ends in one step, and only a virtual or a lazy one takes more.
  scroller.scrollTop += Math.max(scroller.clientHeight * 0.8, boxOf(last.el).bottom - boxOf(scroller).top - scroller.clientHeight * 0.2);
  if (scroller.scrollTop === before) return false;
  await nextFrame();
  await settle();
  return true;
}
