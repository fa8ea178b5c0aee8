// The script's entry. It runs in an isolated world, so the page's replaced built-ins do not reach it.
import { answer, api } from './api';
import { setTraps } from './find/guard';
import { elementOf } from './handles';
import { listen } from './record/listen';
import { setRules, type Rules } from './rules';
import { begin } from './watch';

declare const erpclerkRoot: ((payload: string) => void) | undefined;

async function call(name: keyof typeof api, argument: never, begins: boolean, rules: Rules | null): Promise<string> {
  setRules(rules);
  setTraps();
  if (begins) begin();
  return JSON.stringify(await answer(() => api[name](argument)));
}

// A frame that its parent can look into is worked from there.
let root: Window = window;
while (root.frameElement) root = root.parent;
if (root === window) {
  Object.assign(globalThis, { erpclerk: { call, element: elementOf, listen } });
  if (window !== window.top && typeof erpclerkRoot === 'function') erpclerkRoot('');
}
if ('erpclerkTell' in globalThis) (root as unknown as { erpclerk?: { listen: typeof listen } }).erpclerk?.listen(window);
