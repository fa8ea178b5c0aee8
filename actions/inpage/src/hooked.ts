// The script's side of the talk with the hook.
import { HEARS_EDITS, HEARS_KEYS, HEARS_MOUSE, OWNS_MOUSE } from './signals';

export function ask(doc: Document, question: string, about?: Element): boolean {
  const channel = doc.defaultView?.performance;
  return !!channel && !channel.dispatchEvent(new FocusEvent(question, { cancelable: true, relatedTarget: about ?? null }));
}

// An event cannot carry an element out of its shadow root, so those are taken to listen.
const isShadowed = (el: Element): boolean => el.getRootNode() !== el.ownerDocument;

export const hearsKeys = (el: Element): boolean => isShadowed(el) || ask(el.ownerDocument, HEARS_KEYS, el);
export const hearsEdits = (el: Element): boolean => isShadowed(el) || ask(el.ownerDocument, HEARS_EDITS, el);
export const hearsMouse = (el: Element): boolean => isShadowed(el) || ask(el.ownerDocument, HEARS_MOUSE, el);
export const ownsMouse = (el: Element): boolean => ask(el.ownerDocument, OWNS_MOUSE, el);
