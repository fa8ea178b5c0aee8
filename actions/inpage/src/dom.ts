// Small facts about elements. Elements of other frames have other prototypes, so nothing here uses instanceof.

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const boxOf = (el: Element): DOMRect => el.getBoundingClientRect();
export const styleOf = (el: Element): CSSStyleDeclaration => getComputedStyle(el);
export const width = (box: Box): number => box.right - box.left;
export const height = (box: Box): number => box.bottom - box.top;
export const overlapX = (a: Box, b: Box): number => Math.min(a.right, b.right) - Math.max(a.left, b.left);
export const overlapY = (a: Box, b: Box): number => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
export const union = (a: Box, b: Box): Box => ({
  left: Math.min(a.left, b.left),
  top: Math.min(a.top, b.top),
  right: Math.max(a.right, b.right),
  bottom: Math.max(a.bottom, b.bottom),
});

export const isElement = (node: Node): node is Element => node.nodeType === Node.ELEMENT_NODE;
export const isInput = (el: Element): el is HTMLInputElement => el.localName === 'input';
export const isSelect = (el: Element): el is HTMLSelectElement => el.localName === 'select';
export const isFrame = (el: Element): el is HTMLIFrameElement => el.localName === 'iframe' || el.localName === 'frame';
export const attr = (el: Element, name: string): string => el.getAttribute(name) ?? '';
export const classOf = (el: Element): string => attr(el, 'class');
export const hasFrame = (el: Element | null): boolean => !!el && (styleOf(el).borderBottomWidth !== '0px' || styleOf(el).boxShadow.includes('inset'));
export const isFloating = (el: Element): boolean => /^(absolute|fixed)$/.test(styleOf(el).position);

/** The parent as it is drawn: through slots and out of shadow roots. */
export function parentOf(node: Element | Text): Element | null {
  return node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;
}

/** Several times faster than going through childNodes. */
function listed(parent: Node): Node[] {
  const nodes: Node[] = [];
  for (let node = parent.firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/** The children as they are drawn. */
export function childrenOf(el: Element): Node[] {
  if (el.shadowRoot) return listed(el.shadowRoot);
  const assigned = el.localName === 'slot' ? (el as HTMLSlotElement).assignedNodes() : [];
  return assigned.length ? assigned : listed(el);
}

/** The element and its ancestors, innermost first. */
export function lineage(el: Element | null, acrossFrames = false): Element[] {
  const chain: Element[] = [];
  for (; el; el = parentOf(el) ?? (acrossFrames ? frameOf(el) : null)) chain.push(el);
  return chain;
}

export const frameOf = (el: Element): Element | null => el.ownerDocument.defaultView?.frameElement ?? null;
export const holds = (outer: Element, inner: Element): boolean => outer.contains(inner) || lineage(inner, true).includes(outer);

/** How many steps lead from `from` up to the nearest ancestor that it shares with `other`. */
export function stepsToCommon(from: Element, other: Element): number {
  const others = new Set(lineage(other));
  return lineage(from).findIndex((el) => others.has(el));
}

/** The innermost element that contains all of them, or else the first. */
export const holderOf = (els: Element[]): Element => lineage(els[0]!).find((outer) => els.every((el) => outer.contains(el))) ?? els[0]!;

export const precedes = (a: Node, b: Node): boolean => !!(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);

/** Old pages park things far outside the page instead of hiding them. */
export function isParked(el: Element, box: Box): boolean {
  if (box.right > 0 && box.bottom > 0) return false;
  let [x, y] = [box.right, box.bottom];
  for (const outer of lineage(parentOf(el))) [x, y] = [x + Math.abs(outer.scrollLeft), y + outer.scrollTop];
  return x <= 0 || y <= 0;
}

export function isShown(el: Element): boolean {
  if (!el.isConnected || !el.ownerDocument.defaultView || !el.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
  const box = boxOf(el);
  const frame = frameOf(el);
  return box.width > 2 && box.height > 2 && !isParked(el, box) && (!frame || isShown(frame));
}

/** The document of a frame from our origin. */
export const documentIn = (el: Element): Document | null => (isFrame(el) ? el.contentDocument : null);

/** This document and those of its frames that we can reach, hidden ones too. */
export function allDocuments(doc: Document = document): Document[] {
  const inner = doc.defaultView?.length === 0 ? [] : [...doc.querySelectorAll('iframe,frame')].map(documentIn);
  return [doc, ...inner.flatMap((child) => (child ? allDocuments(child) : []))];
}

/** Where an element's document starts in our own viewport. */
export function originOf(el: Element): { x: number; y: number } {
  const frame = frameOf(el);
  if (!frame || el.ownerDocument === document) return { x: 0, y: 0 };
  const [outer, box, style] = [originOf(frame), boxOf(frame), styleOf(frame)];
  return { x: outer.x + box.left + frame.clientLeft + parseFloat(style.paddingLeft), y: outer.y + box.top + frame.clientTop + parseFloat(style.paddingTop) };
}

export function outerBox(el: Element): Box {
  const [{ x, y }, box] = [originOf(el), boxOf(el)];
  return { left: box.left + x, top: box.top + y, right: box.right + x, bottom: box.bottom + y };
}

/** The element with the focus, inside frames and shadow roots. */
export function focused(): Element | null {
  let el = document.activeElement;
  for (let inner = el; inner; inner = (inner.shadowRoot ?? documentIn(inner))?.activeElement ?? null) el = inner;
  return el;
}

/** The nearest ancestor, or the element itself, that a person can scroll along the axis. Inside a widget, the bar may be the kit's own drawing. */
export function scrollerOf(el: Element, axis: 'x' | 'y', widgets: Element[]): Element | undefined {
  return lineage(el).find((outer) => {
    const spare = axis === 'y' ? outer.scrollHeight - outer.clientHeight : outer.scrollWidth - outer.clientWidth;
    if (spare <= 2) return false;
    const drawsBar = axis === 'y' && outer.clientHeight > 60 && spare > outer.clientHeight / 4 && widgets.some((widget) => widget !== outer && widget.contains(outer));
    return (drawsBar ? /auto|scroll|hidden/ : /auto|scroll/).test(styleOf(outer)[axis === 'y' ? 'overflowY' : 'overflowX']);
  });
}

export function isDisabled(el: Element): boolean {
  if (el.matches(':disabled') || el.closest('[inert]')) return true;
  return lineage(el).slice(0, 4).some((outer) => attr(outer, 'aria-disabled') === 'true' || /(^|[\s_-])disabled(\s|$)|[a-z]Disabled(\s|$)/.test(classOf(outer)));
}

/** The items with the lowest score. */
export function best<T>(items: T[], score: (item: T) => number): T[] {
  const scores = items.map(score);
  const lowest = scores.reduce((a, b) => Math.min(a, b), Infinity);
  return items.filter((_, i) => scores[i] === lowest && lowest < Infinity);
}

/** The items that pass, or all of them if none does. */
export function prefer<T>(items: T[], test: (item: T) => boolean): T[] {
  return items.length < 2 ? items : best(items, (item) => (test(item) ? 0 : 1));
}

export function remember<K extends object, V>(cache: WeakMap<K, V> | Map<K, V>, key: K, make: () => V): V {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key)!;
}
