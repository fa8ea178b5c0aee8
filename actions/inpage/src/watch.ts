// Watches every document for changes: to know when a scan is stale, what an action made appear, and what flashed by.
import { allDocuments, isElement } from './dom';
import { noteFlashes } from './flashes';
import { ask } from './hooked';
import { BEGIN } from './signals';

interface Watch {
  observer: MutationObserver;
  version: number;
}

/** More changes than this in one action are a redraw, not a pop-up. */
const MAX_TOUCHED = 3000;
const OPTIONS: MutationObserverInit = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
const watches = new WeakMap<Document, Watch>();

/** Elements that were added, filled or restyled since the action began. */
export const touched = new Set<Element>();
/** Those of them whose mark for a wrong value was set. */
export const judged = new Set<Element>();
/** Documents that arrived since the action began, with the time. */
export const arrived = new Map<Document, number>();

function note(watch: Watch, records: MutationRecord[]): void {
  if (!records.length) return;
  watch.version++;
  for (const record of records) {
    if (record.attributeName === 'aria-invalid') judged.add(record.target as Element);
    if (touched.size > MAX_TOUCHED) continue;
    const target = isElement(record.target) ? record.target : record.target.parentElement;
    if (target) touched.add(target);
    for (const node of record.addedNodes) if (isElement(node)) touched.add(node);
  }
  noteFlashes(records);
}

function watchOf(doc: Document): Watch {
  let watch = watches.get(doc);
  if (!watch) {
    const created: Watch = { observer: new MutationObserver((records) => note(created, records)), version: 0 };
    created.observer.observe(doc, OPTIONS);
    // Pictures and styles move things without changing the document.
    doc.addEventListener('load', () => created.version++, true);
    watches.set(doc, (watch = created));
    arrived.set(doc, performance.now());
  }
  return watch;
}

export function watchShadow(root: ShadowRoot): void {
  watchOf(root.ownerDocument).observer.observe(root, OPTIONS);
}

/** Rises whenever the document changes. */
export function versionOf(doc: Document): number {
  const watch = watchOf(doc);
  note(watch, watch.observer.takeRecords());
  return watch.version;
}

/** Starts an action. */
export function begin(): void {
  for (const doc of allDocuments()) {
    versionOf(doc);
    ask(doc, BEGIN);
  }
  touched.clear();
  judged.clear();
  arrived.clear();
}
