// One run in full.
import { call, type Run } from '../api';
import { cells, h, pill, table, when } from '../dom';
import { say } from '../words';

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? ''));
const isRecords = (value: unknown): value is Record<string, unknown>[] => Array.isArray(value) && value.length > 0 && value.every((item) => !!item && typeof item === 'object');

function lines(records: Record<string, unknown>[]): HTMLElement {
  const names = [...new Set(records.flatMap(Object.keys))];
  return h('div', 'lines', table(names, records.map((record) => h('tr', {}, cells(names.map((name) => textOf(record[name] ?? '')))))));
}

function facts(title: string, entries: [string, unknown][]): HTMLElement[] {
  const single = entries.filter(([, value]) => !isRecords(value)).flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, textOf(value))]);
  return entries.length ? [h('h3', {}, say(title)), h('dl', {}, single), ...entries.map(([, value]) => value).filter(isRecords).map(lines)] : [];
}

function form(preview: NonNullable<Run['preview']>): HTMLElement[] {
  const rows: Record<string, unknown>[] = [];
  for (const { label, row, value } of preview) if (row) (rows[row] ??= {})[label] = value;
  const own = preview.filter(({ row }) => !row).map(({ label, value }): [string, unknown] => [label, value]);
  return facts('form', rows.length ? [...own, ['', rows.filter(Boolean)]] : own);
}

/** A picture that has expired, or is on another node, is left out. */
function picture(of: string): HTMLElement {
  const el = h('img', { className: 'picture', alt: '', onclick: () => el.classList.toggle('large') });
  call<string>('picture', { of }).then((png) => (el.src = `data:image/png;base64,${png}`), () => el.remove());
  return el;
}

export const runTitle = (run: Run): HTMLElement[] => [
  h('div', 'row apart', h('h2', {}, run.flow), pill(run.status)),
  h('div', 'soft', `${run.caller} · ${run.site} · `, when(run.started), ' · ', h('code', {}, run.run_id), run.approved_by && ` · ${say('approvedBy')} ${run.approved_by}`),
];

export const runFacts = (run: Run): HTMLElement => h('div', {},
  run.error && h('p', 'note', [run.step, `${run.error.code}: ${run.error.message}`].filter(Boolean).join('\n')),
  facts('output', Object.entries(run.output ?? {})), facts('input', Object.entries(run.input)),
  run.messages && [h('h3', {}, say('messages')), run.messages.map((message) => h('div', {}, message))]);

export const runPage = (run: Run): HTMLElement => h('div', {}, run.preview && form(run.preview), run.screenshot && picture(`${run.run_id}/screenshot`));

export const timeline = ({ trail, run_id: id }: Run): HTMLElement[] => (trail ? [
  h('h3', {}, say('steps')),
  h('ol', 'timeline', trail.map((step, i) => h('li', {}, step.title, h('time', {}, `${step.ms} ms`), step.picture && picture(`${id}/steps/${i}`)))),
] : []);
