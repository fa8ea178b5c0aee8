import { cause, finish, now, start, within, type Work } from './work';

/** Longer timers are toasts and sessions running out, not the page's reaction. */
const LONGEST = 550;
/** A timer that renews itself is followed for this long, and only while it changes the page. */
const CHAIN = 700;
/** Promise libraries take each step on a timer with no delay. Those are counted, not timed: a busy machine is slow at them. */
const STEPS = 60;
const FRAME = 16;
/** A loop at the rate of frames that is older than this runs for good. */
const YOUNG = 3000;

type Callback = (...args: unknown[]) => unknown;
interface Timer extends Work {
  callback: unknown;
  delay: number;
  chainStart: number;
  /** When the loop that it is a turn of began. */
  loopStart?: number;
  /** That loop was still changing the page when the wait for it ran out, as a ticker does. */
  endless?: boolean;
  /** How many timers in a row before it changed nothing. */
  idle: number;
}

const source = Function.prototype.toString;
const evaluate = window.eval;
const observer = new MutationObserver(() => undefined);
let firing: Timer | undefined;
let renewals: Timer[] = [];

const sameCode = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === 'function' && typeof b === 'function' && source.call(a) === source.call(b));

function schedule(callback: unknown, delay: number): Timer {
  const timer: Timer = { action: cause(), until: delay <= LONGEST ? Infinity : 0, callback, delay, chainStart: now(), idle: 0 };
  if (firing) {
    timer.chainStart = firing.chainStart;
    // Libraries wrap every callback in the same code, so a second step is told from a renewal by its delay too.
    if (firing.delay === delay && sameCode(firing.callback, callback)) renewals.push(timer);
    else if (now() - timer.chainStart > (delay > 0 ? 3 : 10) * CHAIN) timer.until = 0; // two timers that renew each other
  }
  start(timer);
  return timer;
}

/** Runs one tick. A renewal that changed nothing is a heartbeat; one that did is an animation, for a while. */
function fire(timer: Timer, repeats: boolean, run: () => unknown): void {
  const awaited = timer.until > 0;
  if (awaited) observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  firing = timer;
  renewals = repeats ? [timer] : [];
  try {
    within(timer, run);
  } finally {
    firing = undefined;
    const age = now() - timer.chainStart;
    const changed = observer.takeRecords().length > 0;
    observer.disconnect();
    const idle = changed && age < (timer.delay === 0 ? 10 * CHAIN : CHAIN) ? 0 : timer.idle + 1;
    // Two frames in a row is how kits wait for a style to apply, so the second is no heartbeat yet.
    const alive = awaited && idle <= (timer.delay === 0 ? STEPS : timer.delay <= FRAME ? 2 : 0);
    for (let i = 0; i < renewals.length; i++) {
      const next = renewals[i]!;
      next.idle = idle;
      next.endless = timer.endless || (changed && age >= CHAIN);
      next.loopStart = timer.loopStart ?? timer.chainStart;
      if (alive) continue;
      next.until = 0;
      finish(next);
    }
    if (!repeats) finish(timer);
  }
}

/** Libraries run all animations in one loop. If that is turning already, an input starts no timer of its own. */
function adoptLoops(live: Record<number, Timer | undefined>): void {
  for (const id in live) {
    const timer = live[id]!;
    if (timer.loopStart === undefined || timer.endless || timer.delay === 0 || timer.delay > FRAME || now() - timer.loopStart > YOUNG) continue;
    [timer.action, timer.until, timer.chainStart, timer.idle] = [cause(), Infinity, now(), 0];
    start(timer);
  }
}

function wrap(set: string, clears: string[], repeats: boolean, live: Record<number, Timer | undefined>): void {
  const globals = window as unknown as Record<string, Callback>;
  const original = globals[set]!;
  globals[set] = function (callback: unknown, ...rest: unknown[]) {
    const timer = schedule(callback, set === 'requestAnimationFrame' ? FRAME : Math.max(0, Number(rest[0]) || 0));
    const tick = (...args: unknown[]): void => {
      if (!repeats) delete live[id];
      fire(timer, repeats, (): unknown => (typeof callback === 'function' ? callback.apply(window, args) : evaluate(String(callback))));
    };
    const id = original.call(window, tick, ...rest) as number;
    live[id] = timer;
    return id;
  };
  for (const name of clears) {
    const clear = globals[name]!;
    globals[name] = function (id: unknown) {
      const timer = live[id as number];
      delete live[id as number];
      if (timer) finish(timer);
      return clear.call(window, id);
    };
  }
}

export function watchTimers(): void {
  const timers = {}; // timeouts and intervals share their ids, and either function clears both
  wrap('setTimeout', ['clearTimeout'], false, timers);
  wrap('setInterval', ['clearInterval'], true, timers);
  const frames = {};
  wrap('requestAnimationFrame', ['cancelAnimationFrame'], false, frames);
  const adopt = (): void => {
    adoptLoops(timers);
    adoptLoops(frames);
  };
  for (const type of ['mouseup', 'keyup']) addEventListener(type, adopt, true);
}
