// What the page has to say.
import { holds, isShown } from './dom';
import { flashes, isMessage, LOADING, type Flash } from './flashes';
import { withholds } from './rules';
import type { Page } from './scan/page';
import type { Run } from './scan/types';
import { isWithheld } from './scan/withhold';
import { textOf } from './text';
import { isPartOfWidget } from './widgets/popup';

const told = new WeakMap<Element, string>();
let standing: string[] = [];
const verdicts = new WeakMap<Run, boolean>();

/** The messages that stand on the page now. */
export function standingMessages(page: Page): Run[] {
  return page.runs.filter((run) => {
    if (run.role || run.button) return false;
    if (!verdicts.has(run)) verdicts.set(run, run.text.length > 1 && /\p{L}/u.test(run.text) && !LOADING.test(run.text) && isMessage(run.el));
    return verdicts.get(run);
  });
}

/** A link in a message, such as the new record's number, is part of its sentence. */
export const messageText = ({ el, text }: Run): string =>
  el.querySelector(':scope>a') && el.textContent.length < 300 && !el.querySelector('div,p,li,br,table,input,select') && !withholds() ? textOf(el).replace(/\s*[×✕]$/, '') : text;

/** The messages that appeared since this was last asked, however briefly. */
export function takeMessages(page: Page): string[] {
  const isOfField = (el: Element): boolean => page.fields.some((field) => field.kind !== 'shown' && !field.members && (field.face.contains(el) || el.contains(field.face)));
  const fades = ({ fresh, text }: Flash): boolean => !fresh && standing.includes(text);
  const seen = flashes.splice(0).filter((flash) => !isPartOfWidget(flash.el) && !isOfField(flash.el) && !fades(flash) && !(withholds() && isWithheld(flash.el)));
  const isProse = (el: Element): boolean => !isShown(el) || page.runs.some((run) => !run.role && !run.button && holds(el, run.el));
  const plain = seen.filter((flash) => !flash.marked && !flash.el.closest('td') && isProse(flash.el));
  const texts = seen.filter((flash) => (flash.marked ? told.get(flash.el) !== flash.text || !isShown(flash.el) : plain.length <= 3 && plain.includes(flash))).map((flash) => flash.text);
  standing = [];
  for (const run of standingMessages(page)) {
    const said = messageText(run);
    standing.push(said);
    if (told.get(run.el) !== said && !texts.some((text) => text.includes(said))) texts.push(said);
    told.set(run.el, said);
  }
  return texts.slice(0, 20);
}
