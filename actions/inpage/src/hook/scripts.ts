import { cause, finish, now, start, type Work } from './work';

/** A script that takes longer is a poll. */
const LONGEST = 5000;
const RUNS = /^$|script|module/i;

/** Module loaders and JSONP fetch by adding a script. It is work from then until it has run. */
export function watchScripts(): void {
  const create = Document.prototype.createElement;
  const addListener = EventTarget.prototype.addEventListener;
  const watch = (script: HTMLScriptElement): void => {
    const end = now() + LONGEST;
    const work: Work = {
      action: cause(),
      get until() {
        return script.isConnected && script.src && !script.noModule && RUNS.test(script.type) ? end : 0;
      },
    };
    start(work);
    addListener.call(script, 'load', () => finish(work));
    addListener.call(script, 'error', () => finish(work));
  };
  Document.prototype.createElement = function (this: Document, ...args: [string]) {
    const el = create.apply(this, args);
    if (el instanceof HTMLScriptElement) watch(el);
    return el;
  };
}
