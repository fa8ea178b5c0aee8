// Go refers to elements by number. A number dies with its element.

const elements = new Map<number, WeakRef<Element>>();
const numbers = new WeakMap<Element, number>();
const forgotten = new FinalizationRegistry<number>((id) => elements.delete(id));
let last = 0;

export function idOf(el: Element): number {
  let id = numbers.get(el);
  if (!id) {
    numbers.set(el, (id = ++last));
    elements.set(id, new WeakRef(el));
    forgotten.register(el, id);
  }
  return id;
}

export function elementOf(id: number): Element | undefined {
  const el = elements.get(id)?.deref();
  return el?.isConnected && el.ownerDocument.defaultView ? el : undefined;
}
