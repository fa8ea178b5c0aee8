// A tab as it is now, with its captions drawn on it. A person's clicks and keys go to the page.
import { call, Refused } from '../api';
import { button, empty, fill, h, heading, onChange, repeat, report } from '../dom';
import { say } from '../words';
import { tabTable } from './pool';
import type { View, Visit } from './view';

interface Sight {
  png?: string;
  boxes: { label: string; kind: string; row?: number; x: number; y: number; width: number; height: number }[] | null;
  dialog?: { kind: string; message: string; default?: string };
}

type Touch = (touch: object) => void;

function listen(image: HTMLImageElement, keys: HTMLTextAreaElement, touch: Touch): void {
  const at = (event: MouseEvent): object => ({ x: (event.offsetX * image.naturalWidth) / image.clientWidth, y: (event.offsetY * image.naturalHeight) / image.clientHeight });
  image.onmousedown = (event) => {
    event.preventDefault();
    keys.focus({ preventScroll: true });
    touch({ at: at(event), double: event.detail === 2 });
  };
  image.onwheel = (event) => {
    if (document.activeElement !== keys) return;
    event.preventDefault();
    touch({ at: at(event), scroll: event.deltaY || 1 });
  };
  // Text comes from a box of our own, so that an input method and pasting work.
  const type = (): void => {
    if (keys.value) touch({ text: keys.value });
    keys.value = '';
  };
  keys.oninput = (event) => void ((event as InputEvent).isComposing || type());
  keys.addEventListener('compositionend', type);
  keys.onkeydown = (event) => {
    const held = event.ctrlKey || event.metaKey;
    if (event.isComposing || /^(Shift|Control|Alt|Meta|Process|Dead|CapsLock)$/.test(event.key) || (event.key.length === 1 && (!held || event.key === 'v'))) return;
    event.preventDefault();
    touch({ key: `${held ? 'Control+' : ''}${event.altKey ? 'Alt+' : ''}${event.shiftKey ? 'Shift+' : ''}${event.key}` });
  };
}

function boxesOver(image: HTMLImageElement, boxes: Sight['boxes']): HTMLElement[] {
  return (boxes ?? []).map(({ label, kind, row, x, y, width, height }) => {
    const el = h('div', `box ${kind}`, h('span', {}, label));
    const [across, down] = [100 / image.naturalWidth, 100 / image.naturalHeight];
    Object.assign(el.style, { left: `${x * across}%`, top: `${y * down}%`, width: `${width * across}%`, height: `${height * down}%` });
    Object.assign(el.dataset, { label, row: row ?? 0 });
    return el;
  });
}

function question(dialog: NonNullable<Sight['dialog']>, touch: Touch): HTMLElement {
  const text = h('input', { value: dialog.default ?? '', className: 'grow' });
  return h('div', 'card question', h('p', {}, dialog.message), h('div', 'row', dialog.kind === 'prompt' && text,
    button(say('accept'), () => touch({ accept: true, text: text.value }), 'main'), button(say('dismiss'), () => touch({ accept: false }))));
}

function watch({ main, id: tab, left }: Visit): ReturnType<View> {
  const ended = new AbortController();
  let sent: Promise<unknown> = Promise.resolve();
  const touch: Touch = (input) => void (sent = sent.then(() => call('touch', { tab }, input)).catch(report));
  const [image, keys, marks, asked, actions] = [h('img', { alt: '', draggable: false }), h('textarea', { ariaLabel: say('live') }), h('div'), h('div'), h('div', 'row')];
  const screen = h('div', 'screen', image, marks, asked, keys);
  const captions = h('input', { type: 'checkbox', checked: true, onchange: () => screen.classList.toggle('bare') });
  listen(image, keys, touch);
  fill(main, heading('live'), h('div', 'row apart above', h('label', 'row', captions, say('captions')), actions), screen);

  const ask = onChange((dialog: Sight['dialog'] | null) => fill(asked, dialog && question(dialog, touch)));
  repeat(AbortSignal.any([left, ended.signal]), 200, async () => {
    const sight = await call<Sight>('watch', { tab }).catch((error: unknown) => {
      if (ended.signal.aborted) return undefined;
      if (error instanceof Refused && error.status !== 404) throw error;
      ended.abort();
      fill(main, heading('live'), empty(say('noTabs')));
      return undefined;
    });
    ask(sight?.dialog ?? null);
    if (!sight?.png) return;
    image.src = `data:image/png;base64,${sight.png}`;
    await image.decode();
    fill(marks, boxesOver(image, sight.boxes));
  });

  const finish = async (): Promise<void> => {
    await sent;
    ended.abort();
    const draft = await call<{ yaml: string; path: string; notes?: string[] } | null>('finish', { tab }, {});
    fill(main, h('h1', {}, say('saved')), draft && [h('p', 'soft', [draft.path, ...(draft.notes ?? [])].join(' · ')), h('div', 'card', h('pre', {}, draft.yaml))]);
  };
  const offer = onChange((attended: boolean) => fill(actions, attended && button(say('done'), finish, 'main')));
  return ({ tabs }) => offer(tabs.some((open) => open.tab === tab && !!open.purpose));
}

export const liveView: View = (visit) => (visit.id ? watch(visit) : ({ tabs }) => fill(visit.main, heading('live'), tabs.length ? tabTable(tabs) : empty(say('noTabs'))));
