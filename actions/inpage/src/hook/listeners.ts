import { HEARS_EDITS, HEARS_KEYS, HEARS_MOUSE, OWNS_MOUSE } from '../signals';
import { listen } from './work';

/** Some events, and the targets that have had a listener added for one of them. */
interface Interest {
  types: string[];
  targets: WeakSet<object>;
}

const interest = (types: string): Interest => ({ types: types.split(' '), targets: new WeakSet() });

function hears(target: object, { types, targets }: Interest): boolean {
  for (let i = 0; i < types.length; i++) if ((target as Record<string, unknown>)[`on${types[i]}`]) return true;
  return targets.has(target);
}

function answer(question: string, about: Interest, climb: boolean): void {
  listen(question, (event) => {
    let node = (event as FocusEvent).relatedTarget as Node | null;
    let heard = climb && hears(window, about);
    for (; node && !heard; node = climb ? node.parentNode : null) heard = hears(node, about);
    if (heard) event.preventDefault();
  });
}

export function watchListeners(): void {
  const keys = interest('keydown keypress keyup beforeinput textInput'); // what only a keyboard fires
  const edits = interest('focus focusin DOMFocusIn select selectionchange input change blur focusout DOMFocusOut');
  const mouse = interest('click dblclick mousedown mouseup pointerdown pointerup');
  const byType = Object.create(null) as Record<string, Interest | undefined>;
  for (const one of [keys, edits, mouse]) for (const type of one.types) byType[type] = one;
  const add = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (this: EventTarget | undefined, ...args) {
    const target = this ?? window;
    byType[args[0]]?.targets.add(target);
    add.apply(target, args);
  };
  answer(HEARS_KEYS, keys, true);
  answer(HEARS_EDITS, edits, true);
  answer(HEARS_MOUSE, mouse, true);
  answer(OWNS_MOUSE, mouse, false);
}
