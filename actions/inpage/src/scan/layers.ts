// What a modal dialog or a mask has put out of reach.
import { boxOf, frameOf, holds, isFloating, lineage, remember, styleOf } from '../dom';

/** The floating box that an element is in, or its document's root. */
export function layerOf(el: Element): Element {
  const floats = (outer: Element): boolean => {
    const style = styleOf(outer);
    return style.position === 'fixed' || (style.position === 'absolute' && style.zIndex !== 'auto' && outer.clientHeight > 60 && outer.childElementCount > 0);
  };
  return lineage(el).find(floats) ?? el.ownerDocument.documentElement;
}

/** A floating element over nearly the whole viewport. */
export function isVeil(el: Element): boolean {
  const [box, view] = [boxOf(el), el.ownerDocument.defaultView!];
  return box.width >= view.innerWidth * 0.9 && box.height >= Math.min(view.innerHeight, el.ownerDocument.body?.scrollHeight ?? Infinity) * 0.9 && isFloating(el);
}

export class Layers {
  private readonly veiled = new Map<Element, boolean>();
  private readonly modals = new Map<Document, Element | null>();
  private readonly veils = new Map<Document, Element[]>();

  /** The veils over the middle of a document's viewport. */
  private veilsOf(doc: Document): Element[] {
    return remember(this.veils, doc, () => doc.elementsFromPoint(doc.defaultView!.innerWidth / 2, Math.min(doc.defaultView!.innerHeight / 2, 20)).filter(isVeil));
  }

  isVeiled(el: Element): boolean {
    const doc = el.ownerDocument;
    const frame = frameOf(el);
    if (frame && doc !== document && this.isVeiled(frame)) return true;
    const modal = remember(this.modals, doc, () => doc.querySelector('dialog:modal'));
    if (modal) return !holds(modal, el);
    if (!this.veilsOf(doc).length) return false;
    const layer = layerOf(el);
    return remember(this.veiled, layer, () => this.underVeil(el, layer));
  }

  /** One member of a layer answers for all of it. If the member is out of view, the layer's own box does. */
  private underVeil(member: Element, layer: Element): boolean {
    const doc = member.ownerDocument;
    const view = doc.defaultView!;
    for (const probe of [member, layer]) {
      const box = boxOf(probe);
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, view.innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, view.innerHeight)];
      const stack = right > left && bottom > top ? doc.elementsFromPoint((left + right) / 2, (top + bottom) / 2) : [];
      const own = stack.findIndex((hit) => hit === probe || (probe === member && member.contains(hit) && layerOf(hit) === layer && !isVeil(hit)));
      if (own >= 0) return stack.slice(0, own).some((hit) => isVeil(hit) && !holds(hit, member) && (probe === member || layer === doc.documentElement || !layer.contains(hit)));
    }
    return false;
  }
}
