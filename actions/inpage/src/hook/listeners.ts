import { HEARS_KEYS, HEARS_MOUSE, OWNS_MOUSE } from '../signals';
import { listen } from './work';

// What only a keyboard fires.
const KEYS = ['keydown', 'keypress', 'keyup', 'beforeinput'];
const MOUSE = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup'];

export function watchListeners(): void {
  const keyed = new WeakSet<object>();
  const clicked = new WeakSet<object>();
  const add = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (this: EventTarget | undefined, ...args) {
    const target = this ?? window;
    if (/^(key(down|press|up)|beforeinput|textInput)$/.test(args[0])) keyed.add(target);
    else if (/^((dbl)?click|(mouse|pointer)(down|up))$/.test(args[0])) clicked.add(target);
    add.apply(target, args);
  };

  const hears = (target: object, known: WeakSet<object>, types: string[]): boolean => {
    for (let i = 0; i < types.length; i++) if ((target as Record<string, unknown>)[`on${types[i]}`]) return true;
    return known.has(target);
  };
  const answer = (question: string, known: WeakSet<object>, types: string[], climb: boolean): void =>
    listen(question, (event) => {
      let node = (event as FocusEvent).relatedTarget as Node | null;
      let heard = climb && hears(window, known, types);
      for (; node && !heard; node = climb ? node.parentNode : null) heard = hears(node, known, types);
      if (heard) event.preventDefault();
    });
  answer(HEARS_KEYS, keyed, KEYS, true);
  answer(HEARS_MOUSE, clicked, MOUSE, true);
  answer(OWNS_MOUSE, clicked, MOUSE, false);
}
