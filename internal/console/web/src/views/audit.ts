import { call } from '../api';
import { button, cells, fill, h, heading, onChange, pill, repeat, table, toast, when } from '../dom';
import { say } from '../words';
import type { View } from './view';

interface Entry {
  number: number;
  time: string;
  caller: string;
  tool: string;
  arguments: string;
  outcome: string;
  run_id?: string;
}

export const auditView: View = ({ main, left }) => {
  const filters = ['caller', 'tool', 'run'].map((name) => h('input', { name, placeholder: say(name), ariaLabel: say(name), onchange: () => void load() }));
  const list = h('div', 'card flush');
  const row = (entry: Entry): HTMLElement => h('tr', {}, cells([
    entry.number, when(entry.time), entry.caller, entry.tool, pill(entry.outcome), entry.run_id && h('a', { href: `#runs/${entry.run_id}` }, entry.run_id),
    entry.arguments !== 'null' && h('code', { title: entry.arguments }, entry.arguments.slice(0, 160)),
  ]));
  const draw = onChange((entries: Entry[]) => fill(list, table(['#', 'time', 'caller', 'tool', 'status', 'run', 'arguments'].map(say), entries.map(row))));
  const load = async (): Promise<void> => draw(await call<Entry[]>('audit', { limit: '200', ...Object.fromEntries(filters.map((box) => [box.name, box.value.trim()])) }));
  const verify = async (): Promise<void> => toast(`${say('whole')} ${(await call<{ entries: number }>('audit/verify')).entries}`);
  fill(main, heading('audit'), h('div', 'row apart above', h('div', 'row', filters), button(say('verify'), verify)), list);
  repeat(left, 3000, load);
  return undefined;
};
