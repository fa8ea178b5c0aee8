import { call, type Run } from '../api';
import { button, cells, empty, fill, h, heading, onChange, pill, repeat, table, toast, when } from '../dom';
import { say } from '../words';
import { runFacts, runPage, runTitle, timeline } from './run';
import type { View, Visit } from './view';

const STATUSES = ['succeeded', 'failed', 'unknown', 'partial', 'running', 'awaiting_approval', 'previewed'];

export const runsView: View = ({ main, left, id }) => {
  const status = h('select', { ariaLabel: say('status') }, h('option', { value: '' }, say('all')), STATUSES.map((value) => h('option', { value }, say(value))));
  const [list, detail] = [h('div'), h('div')];
  let [runs, chosen]: [Run[], string] = [[], id];
  const show = onChange((run: Run | undefined | null) => fill(detail, run && h('section', 'card', runTitle(run), runFacts(run), timeline(run), runPage(run))));
  const draw = (): void => {
    const current = runs.find((run) => run.run_id === chosen) ?? runs[0];
    const rows = runs.map((run) => {
      const choose = (): void => {
        chosen = run.run_id;
        draw();
      };
      return h('tr', { tabIndex: 0, className: run === current ? 'here' : '', onclick: choose, onkeydown: (event) => void (event.key === 'Enter' && choose()) },
        cells([when(run.started), pill(run.status), [run.flow, h('div', 'soft', run.key)], run.caller]));
    });
    fill(list, runs.length ? h('div', 'card flush', table(['time', 'status', 'flow', 'caller'].map(say), rows)) : empty(say('noRuns')));
    show(current ?? null);
  };
  const take = onChange((fresh: Run[]) => {
    runs = fresh;
    draw();
  });
  const load = async (): Promise<void> => take(await call<Run[]>('runs', { status: status.value }));
  status.onchange = () => void load();
  fill(main, heading('runs'), h('div', 'row above', status), h('div', 'split', list, detail));
  repeat(left, 2000, load);
  return undefined;
};

type Decide = (path: string, answer: object) => Promise<void>;

/** A list of runs that wait for a person. One that has not changed keeps its card, and what is typed into it. */
function inbox({ main, left, overview }: Visit, name: string, statuses: string[], controls: (run: Run, decide: Decide) => HTMLElement[]): undefined {
  const list = h('div');
  let cards = new Map<string, HTMLElement>();
  const draw = onChange((runs: Run[]) => {
    const decide = (run: Run): Decide => async (path, answer) => {
      const ended = await call<Run>(path, {}, { run_id: run.run_id, ...answer });
      toast(`${run.flow}: ${say(ended.status)}`);
      await load();
    };
    const card = (run: Run): HTMLElement => h('section', 'card', runTitle(run), h('div', 'split', runFacts(run), runPage(run)), overview.approves && h('div', 'row below', controls(run, decide(run))));
    cards = new Map(runs.map((run) => [JSON.stringify(run), cards.get(JSON.stringify(run)) ?? card(run)]));
    fill(list, runs.length ? [...cards.values()] : empty(say('nothing')));
  });
  const load = async (): Promise<void> => draw((await Promise.all(statuses.map((status) => call<Run[]>('runs', { status })))).flat().reverse());
  fill(main, heading(name), list);
  repeat(left, 2000, load);
}

export const approvalsView: View = (visit) => inbox(visit, 'approvals', ['awaiting_approval'], ({ digest }, decide) => {
  const reason = h('input', { placeholder: say('reason'), ariaLabel: say('reason'), className: 'grow' });
  return [button(say('approve'), () => decide('decide', { digest }), 'main'), reason, button(say('reject'), () => decide('decide', { reject: true, reason: reason.value }), 'risky')];
});

export const unresolvedView: View = (visit) => inbox(visit, 'unresolved', ['unknown', 'partial'], (_, decide) => {
  const number = h('input', { placeholder: say('number'), ariaLabel: say('number'), className: 'grow' });
  return [
    button(say('look'), () => decide('look', {}), 'main'), number,
    button(say('isSaved'), () => decide('resolve', { saved: true, output: number.value ? { order_number: number.value } : {} })),
    button(say('notSaved'), () => confirm(say('sure')) && decide('resolve', { saved: false }), 'risky'),
  ];
});
