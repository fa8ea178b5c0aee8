// Bringing an element into view, and finding a point at which a click lands on it.
import { boxOf, frameOf, holds, originOf, styleOf } from './dom';

export interface Point {
  x: number;
  y: number;
}

function hitAt(el: Element, x: number, y: number): Element | null {
  let hit = el.ownerDocument.elementFromPoint(x, y);
  for (let inner = hit; inner?.shadowRoot && (inner = inner.shadowRoot.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  return hit;
}

/** A click on the element's own picture, label or wrapper is a click on it. */
function counts(hit: Element, el: Element): boolean {
  if (holds(el, hit) || (hit.closest('label')?.control ?? null) === el) return true;
  if (styleOf(el).pointerEvents === 'none' && holds(hit, el)) return true;
  const [over, own] = [boxOf(hit), boxOf(el)];
  const small = over.width <= own.width + 40 && over.height <= own.height + 12;
  return small && el.matches('input,textarea') && !hit.matches('input,select,textarea,button') && !!el.parentElement?.parentElement?.contains(hit);
}

function lands(el: Element, x: number, y: number): boolean {
  const hit = hitAt(el, x, y);
  if (!hit || !counts(hit, el)) return false;
  const frame = el.ownerDocument === document ? null : frameOf(el);
  if (!frame) return true;
  const [inner, outer] = [originOf(el), originOf(frame)];
  return lands(frame, x + inner.x - outer.x, y + inner.y - outer.y);
}

/** A wide control may hold the crosses of its tags. */
function hitsCross(el: Element, x: number, y: number): boolean {
  const cross = boxOf(el).width > 100 ? hitAt(el, x, y)?.closest('[class*=remove i],[class*=close i],[class*=clear i]') : null;
  return !!cross && cross !== el && el.contains(cross) && boxOf(cross).width < 40;
}

function tryPoints(el: Element): Point | undefined {
  for (const box of [...el.getClientRects()].slice(0, 3)) {
    for (const [across, down] of [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.15], [0.5, 0.85]] as const) {
      const [x, y] = [box.left + box.width * across, box.top + Math.min(box.height, 400) * down];
      if (lands(el, x, y) && !hitsCross(el, x, y)) {
        const origin = originOf(el);
        return { x: x + origin.x, y: y + origin.y };
      }
    }
  }
  return undefined;
}

let still = false;

/** While a person's hand is on the page, what is out of view counts as within reach, and is not scrolled to. */
export async function withoutScrolling<T>(work: () => Promise<T>): Promise<T> {
  still = true;
  return work().finally(() => (still = false));
}

/** Undefined if something covers the element wherever it is scrolled to. */
export function reach(el: Element): Point | undefined {
  let point = tryPoints(el);
  if (still) return point ?? (hitAt(el, boxOf(el).left, boxOf(el).top) ? undefined : { x: 0, y: 0 });
  for (const place of ['center', 'end', 'start'] as const) {
    if (point) break;
    el.scrollIntoView({ block: place, inline: place === 'center' ? 'nearest' : place, behavior: 'instant' });
    point = tryPoints(el);
  }
  return point;
}
