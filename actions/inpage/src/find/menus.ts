// Menu items, and the path from one to the next.
import { attr, best, boxOf, classOf, holds, isShown, lineage, precedes, prefer, stepsToCommon } from '../dom';
import { Page } from '../scan/page';
import { buttonNames, clickables, onlyOne, shownButtons } from './buttons';
import { Problem, quote, type Match } from './query';
import { keyOf, nearest } from '../text';

const MENU = /menu|(^|[\s_-])nav|sidebar|菜单/i;

export function isInMenu(el: Element): boolean {
  return lineage(el, true).some((outer) => outer.localName === 'nav' || MENU.test(`${attr(outer, 'role')} ${classOf(outer)} ${attr(outer, 'id')} ${outer.matches('frame,iframe') ? attr(outer, 'name') : ''}`));
}

const LOGOUT = /^((log|sign)(out|off)|exit|quit|abmelden|déconnexion|(安全)?退出(登录|系统)?|注销|登出)$/;
const STORES = /^(save|delete|remove|post|submit|approve|void|保存|删除|提交|审核|审批|过账|作废)$/;

function hasSubmenu(el: Element): boolean {
  const next = lineage(el).slice(0, 3).map((outer) => outer.nextElementSibling).find(Boolean);
  return !!el.closest('li,dl,details')?.querySelector('ul,dd,a+*') || (!!next?.querySelector('a,[onclick]') && !next.querySelector('input,select,textarea'));
}

/** One of several alike in a list or a bar. */
function standsInLine(page: Page, el: Element): boolean {
  return lineage(el).slice(0, 3).some((outer) => [outer.previousElementSibling, outer.nextElementSibling].some((other) => other?.localName === outer.localName &&
    page.runs.some((run) => other.contains(run.el) && run.role === undefined && (!!run.button || outer.localName === 'li'))));
}

/** Whether a click on it only leads somewhere, going by where it stands. A form's button and a row's link do not. */
export function isMenuEntry(page: Page, el: Element, underParent = false): boolean {
  const key = keyOf(buttonNames(el)[0] ?? '');
  if (el.closest('[type=submit],[type=image],[type=checkbox],[type=radio],form button:not([type])') || (STORES.test(key) && !(underParent ? el.closest('a[href]:not([href^="#"],[href^="javascript" i])') : hasSubmenu(el)))) return false;
  if (isInMenu(el) || underParent) return true;
  const view = el.ownerDocument.defaultView!;
  const isSideFrame = !!view.frameElement && (view.innerWidth < 400 || view.innerHeight < 200);
  return !el.closest('input,button') && !page.grids.some((grid) => grid.el.contains(el)) && (isSideFrame || hasSubmenu(el) || standsInLine(page, el));
}

const isLogout = (el: Element): boolean => buttonNames(el).some((name) => LOGOUT.test(keyOf(name))) || /(log|sign)[_-]?(out|off)\b/i.test(attr(el.closest('a') ?? el, 'href'));

/** How far in from the left an item's text starts. */
function indent(el: Element): number {
  const range = el.ownerDocument.createRange();
  const texts = el.ownerDocument.createTreeWalker(el, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && !texts.currentNode.nodeValue!.trim());
  range.selectNodeContents(texts.currentNode);
  return (range.getClientRects()[0] ?? boxOf(el)).left;
}

/** Whether a box is the next branch of a menu, and not this one's submenu. An open branch has more classes than a closed one. */
function isPeer(branch: Element, next: Element): boolean {
  const sharesClass = [...next.classList].some((name) => branch.classList.contains(name));
  return next.localName === branch.localName && (classOf(next) === classOf(branch) || (sharesClass && Math.abs(indent(next) - indent(branch)) < 4));
}

/** Whether an item is in a parent's submenu: in its list item, in the box after it, or indented under it. */
function isUnder(page: Page, parent: Element, el: Element): boolean {
  if (parent.ownerDocument !== el.ownerDocument || !precedes(parent, el)) return false;
  const chain = lineage(parent);
  const branch = chain[stepsToCommon(parent, el) - 1] ?? parent;
  const common = branch.parentElement;
  const next = branch.nextElementSibling;
  if (common?.matches('li,dl,details') || (next?.contains(el) && !isPeer(branch, next))) return true;
  const between = page.runs.filter((run) => run.el.ownerDocument === el.ownerDocument && precedes(parent, run.el) && !holds(parent, run.el) && (precedes(run.el, el) || holds(el, run.el)));
  return between.length > 0 && between.every((run) => run.box.left > indent(parent) + 4 && run.box.left < indent(parent) + 120 && run.box.top >= boxOf(parent).bottom - 4);
}

let visibleBefore = new Set<Element>();

/**
 * Finds the next item of a path. Before the parent is opened, only an item that is plainly under it counts;
 * `opened` says that it has been, and then so does one that this made appear, or any in another frame.
 */
export function findMenuItem(label: string, parent: Element | undefined, opened: boolean, last: boolean): Match | undefined {
  const page = new Page(!parent || opened); // the search for the parent has just scanned
  let matches = clickables(page, label, !last).filter(({ el }) => isShown(el) && !page.layers.isVeiled(el) && !(parent && (holds(el, parent) || holds(parent, el) && el.textContent === parent.textContent)));
  if (parent && !opened) visibleBefore = new Set(matches.map(({ el }) => el));
  if (parent) {
    const under = matches.filter(({ el }) => isUnder(page, parent, el));
    const appeared = matches.filter(({ el }) => !visibleBefore.has(el));
    matches = under.length || !opened ? under : appeared;
  }
  if (matches.some(({ el }) => isLogout(el))) throw new Problem('denied', `${quote(label)} would end the login`, 'Nothing was clicked.');
  matches = matches.filter(({ el }) => isMenuEntry(page, el, !!parent));
  matches = prefer(prefer(matches, ({ el }) => !el.closest('[role=tab]')), ({ el }) => isInMenu(el));
  matches = best(matches, ({ rank }) => rank);
  // Of two in one tree, the outer is the child meant; the other is a grandchild.
  matches = matches.filter(({ el }) => !matches.some((other) => other.el !== el && isUnder(page, other.el, el)));
  if (matches.every(({ el }) => el.ownerDocument === matches[0]!.el.ownerDocument && isInMenu(el))) matches = best(matches, ({ el }) => Math.round(indent(el) / 4));
  return onlyOne(page, matches, label);
}

export function missingItem(label: string): Problem {
  return new Problem('not_found', `no menu item is captioned ${quote(label)}`, 'A menu path is whole captions with > between them. Other buttons and links are for click.', nearest(label, shownButtons(new Page())));
}
