// Buttons that a site forbids, or keeps for approved work.
import { allDocuments, isElement, lineage } from '../dom';
import { rules } from '../rules';
import { Page } from '../scan/page';
import { fit, keyOf } from '../text';
import { buttonNames, clickables } from './buttons';

export interface Guarded {
  caption: string;
  forbidden: boolean;
}

const all = (): Guarded[] => [...(rules.forbid ?? []).map((caption) => ({ caption, forbidden: true })), ...(rules.approve ?? []).map((caption) => ({ caption, forbidden: false }))];

/** By any of its names, or those of the button that it is part of. */
export function guardOf(el: Element): Guarded | undefined {
  if (!rules.forbid && !rules.approve) return undefined;
  const names = lineage(el).slice(0, 4).filter((outer, depth) => depth === 0 || outer.matches('a,button,[onclick],[role=button],[role=menuitem]')).flatMap(buttonNames);
  return all().find(({ caption }) => names.some((name) => fit(name, keyOf(caption)) < Infinity));
}

export function guardedOnPage(): string[] {
  const page = new Page(true);
  return all().map(({ caption }) => caption).filter((caption) => clickables(page, caption).length);
}

let tripped = '';

/** Stops a guarded button that something else pressed: Enter in its form, an access key, or the page's script. */
function trap(event: Event): void {
  const target = ((event as SubmitEvent).submitter ?? (event.type === 'submit' ? null : event.composedPath()[0])) as Node | null;
  const guarded = target && isElement(target) && !target.matches('input:not([type=submit],[type=button],[type=image]),select,textarea') ? guardOf(target) : undefined;
  if (!guarded) return;
  tripped = guarded.caption;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function setTraps(): void {
  if (!rules.forbid && !rules.approve) return;
  for (const doc of allDocuments()) for (const type of ['pointerdown', 'mousedown', 'mouseup', 'click', 'dblclick', 'submit']) doc.defaultView?.addEventListener(type, trap, true);
}

export function takeTripped(): string {
  const caption = tripped;
  tripped = '';
  return caption;
}
