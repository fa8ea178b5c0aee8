// Menu items, and the path from one to the next.
import { attr, best, boxOf, classOf, holds, isShown, lineage, precedes, prefer, stepsToCommon } from '../dom';
import { Page } from '../scan/page';
import { clickables, onlyOne, shownButtons } from './buttons';
import { Problem, quote, type Match } from './query';
import { nearest } from '../text';

const MENU = /menu|(^|[\s_-])nav|sidebar|菜单/i;

export function isInMenu(el: Element): boolean {
  return lineage(el, true).some((outer) => outer.localName === 'nav' || MENU.test(`${attr(outer, 'role')} ${classOf(outer)} ${attr(outer, 'id')} ${outer.matches('frame,iframe') ? attr(outer, 'name') : ''}`));
}

/** How far in from the left an item's text starts. */
function indent(el: Element): number {
  const range = el.ownerDocument.createRange();
  const texts = el.ownerDocument.createTreeWalker(el, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && !texts.currentNode.nodeValue!.trim());
  range.selectNodeContents(texts.currentNode);
  return (range.getClientRects()[0] ?? boxOf(el)).left;
}

/** Whether an item is in a parent's submenu: in its list item, in the box after it, or indented under it. */
function isUnder(page: Page, parent: Element, el: Element): boolean {
  if (parent.ownerDocument !== el.ownerDocument || !precedes(parent, el)) return false;
  const chain = lineage(parent);
  const branch = chain[stepsToCommon(parent, el) - 1] ?? parent;
  const common = branch.parentElement;
  const next = branch.nextElementSibling;
  if (common?.matches('li,dl,details') || (next?.contains(el) && (classOf(next) !== classOf(branch) || next.localName !== branch.localName))) return true;
  const between = page.runs.filter((run) => run.el.ownerDocument === el.ownerDocument && precedes(parent, run.el) && !holds(parent, run.el) && (precedes(run.el, el) || holds(el, run.el)));
  return between.length > 0 && between.every((run) => run.box.left > indent(parent) + 4 && run.box.left < indent(parent) + 120 && run.box.top >= boxOf(parent).bottom - 4);
}

let visibleBefore = new Set<Element>();

/**
 * Finds the next item of a path. Before the parent is opened, only an item that is plainly under it counts;
 * `opened` says that it has been, and then so does one that this made appear, or any in another frame.
 */
export function findMenuItem(label: string, parent: Element | undefined, opened: boolean, last: boolean): Match | undefined {
  const page = new Page(true);
  let matches = clickables(page, label, !last).filter(({ el }) => isShown(el) && !page.layers.isVeiled(el) && !(parent && (holds(el, parent) || holds(parent, el) && el.textContent === parent.textContent)));
  if (parent && !opened) visibleBefore = new Set(matches.map(({ el }) => el));
  if (parent) {
    const under = matches.filter(({ el }) => isUnder(page, parent, el));
    const appeared = matches.filter(({ el }) => !visibleBefore.has(el));
    matches = under.length || !opened ? under : appeared;
  }
  matches = prefer(prefer(matches, ({ el }) => !el.closest('[role=tab]')), ({ el }) => isInMenu(el));
  matches = best(matches, ({ rank }) => rank);
  // Of two in one tree, the outer is the child meant; the other is a grandchild.
  matches = matches.filter(({ el }) => !matches.some((other) => other.el !== el && isUnder(page, other.el, el)));
  if (matches.every(({ el }) => el.ownerDocument === matches[0]!.el.ownerDocument && isInMenu(el))) matches = best(matches, ({ el }) => Math.round(indent(el) / 4));
  return onlyOne(page, matches, label);
}

export function missingItem(label: string): Problem {
  return new Problem('not_found', `no menu item is captioned ${quote(label)}`, 'A menu path is whole captions with > between them.', nearest(label, shownButtons(new Page())));
}
