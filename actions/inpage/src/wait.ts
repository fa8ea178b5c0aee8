// Waiting until the work that an action caused is done.
import { allDocuments, attr, boxOf, classOf, isFloating, isShown, styleOf } from './dom';
import { LOADING } from './flashes';
import { ask } from './hooked';
import { isVeil, layerOf } from './scan/layers';
import { Page } from './scan/page';
import { BUSY, PROGRESS } from './signals';
import { textOf } from './text';
import { arrived, touched, versionOf } from './watch';

/** Masks and grace periods end without telling us, so they are looked at this often. */
const RECHECK = 15;
/** A "loading" sign that a page starts with and keeps this long is decoration. */
const LOAD_MASK = 5000;
/** No hand goes from one click or key to the next sooner. */
const REFLEX = 30;
const LOADING_NAME = /loading|spinner|busy|(^|[\s_-])wait|blockUI/i;

let wake: (() => void) | undefined;
let turn = 0;
let ending: Promise<void> | undefined;
const onProgress = (): void => wake?.();
const channel = new MessageChannel();
const afterTask: (() => void)[] = [];
channel.port1.onmessage = () => afterTask.shift()?.();

/** Lets the tasks that are queued now run. Unlike a timer it is never throttled. */
function nextTask(): Promise<void> {
  return new Promise((done) => {
    afterTask.push(done);
    channel.port2.postMessage(0);
  });
}

export const nextFrame = (): Promise<unknown> => new Promise((done) => requestAnimationFrame(done));

/** Resolves after the page's short timers. Timers run in order, so this holds on a busy machine too. */
export const reflexes = (): Promise<unknown> => new Promise((done) => setTimeout(done, REFLEX));

function isLoadingSign(el: Element): boolean {
  if (el.childElementCount > 10 || el.matches('html,body')) return false;
  const named = LOADING_NAME.test(classOf(el) + ' ' + attr(el, 'id'));
  const busy = attr(el, 'aria-busy') === 'true';
  const says = el.textContent.length < 200 && LOADING.test(el.textContent.trim());
  if (!(named || busy || says) || !isShown(el) || el.querySelector('input,button,a[href]')) return false;
  if (busy || /^(wait|progress)$/.test(styleOf(el).cursor)) return true;
  const text = textOf(el);
  return (isFloating(el) || (named && says)) && (text ? LOADING.test(text) : boxOf(el).width > 100 && boxOf(el).height > 40);
}

/** A veil with nothing on it to read or use is a mask; with something, it is the shade of a dialog. */
function isBareVeil(el: Element): boolean {
  if (el.childElementCount > 3 || !el.isConnected || !isShown(el) || !isVeil(el) || styleOf(el).pointerEvents === 'none' || el.matches('iframe')) return false;
  const page = new Page();
  const things = [...page.runs.filter((run) => !LOADING.test(run.text)).map((run) => run.el), ...page.fields.map((field) => field.face), ...el.ownerDocument.querySelectorAll('iframe')];
  const veiled = things.filter((thing) => page.layers.isVeiled(thing));
  return veiled.length > 0 && !things.some((thing) => !veiled.includes(thing) && (thing.ownerDocument !== el.ownerDocument ? false : layerOf(thing) !== el.ownerDocument.documentElement) && isShown(thing));
}

function isBusy(): boolean {
  let busy = false;
  for (const doc of allDocuments()) {
    versionOf(doc);
    doc.defaultView?.performance.addEventListener(PROGRESS, onProgress);
    busy ||= ask(doc, BUSY);
    // A person waits for a dialog to slide in. We need not.
    for (const animation of doc.getAnimations()) {
      if (animation.playState !== 'running' || !(Number(animation.effect?.getComputedTiming().endTime) <= 1000)) continue;
      animation.finish();
      // The page hears of the end with the next frame, and only then hides what has slid away.
      if ((animation as CSSTransition).transitionProperty === 'transform' && !ending) ending = nextFrame().then(() => (ending = undefined)).then(onProgress);
    }
    if (!busy && performance.now() - (arrived.get(doc) ?? -Infinity) < LOAD_MASK) {
      busy = [...doc.querySelectorAll('[class*=loading i],[id*=loading i],[aria-busy=true]')].some(isLoadingSign);
    }
  }
  if (busy || ending) return true;
  for (const el of touched) if (isLoadingSign(el) || isBareVeil(el)) return true;
  return false;
}

/** Resolves when the page is at rest. A later call takes over from this one, which then says false. */
export async function settle(): Promise<boolean> {
  const mine = ++turn;
  for (await nextTask(); mine === turn && isBusy(); await nextTask()) {
    await new Promise<void>((done) => {
      const timer = setTimeout(done, RECHECK);
      wake = () => {
        clearTimeout(timer);
        done();
      };
    });
  }
  return mine === turn;
}

/** Resolves when a document changes, or soon anyway: a value or a style can change without a trace. */
export function nextChange(): Promise<void> {
  return new Promise((done) => {
    const finish = (): void => {
      observer.disconnect();
      done();
    };
    const observer = new MutationObserver(finish);
    for (const doc of allDocuments()) observer.observe(doc, { subtree: true, childList: true, characterData: true, attributes: true });
    setTimeout(finish, 100);
  });
}
