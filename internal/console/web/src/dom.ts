// Building elements. Text only ever becomes text nodes, so nothing from an ERP can be markup.
import { say } from './words';

type Child = Node | string | number | false | null | undefined | Child[];
type Tags = HTMLElementTagNameMap;

const flat = (children: Child[]): (Node | string)[] => children.flatMap((child) => (Array.isArray(child) ? flat(child) : child instanceof Node ? child : child || child === 0 ? String(child) : []));

export function h<K extends keyof Tags>(tag: K, properties: Partial<Omit<Tags[K], 'style'>> | string = {}, ...children: Child[]): Tags[K] {
  const el = Object.assign(document.createElement(tag), typeof properties === 'string' ? { className: properties } : properties);
  el.append(...flat(children));
  return el;
}

export const fill = (el: Element, ...children: Child[]): void => el.replaceChildren(...flat(children));

export function toast(text: string): void {
  document.querySelector('.toast')?.remove();
  const el = document.body.appendChild(h('div', { className: 'toast', role: 'status' }, text));
  setTimeout(() => el.remove(), 7000);
}

export const report = (error: unknown): void => toast(error instanceof Error ? error.message : String(error));

/** It cannot be pressed again while its work runs. */
export function button(label: string, work: () => unknown, className = ''): HTMLButtonElement {
  const press = async (): Promise<void> => {
    el.disabled = true;
    await Promise.resolve().then(work).catch(report);
    el.disabled = false;
  };
  const el = h('button', { className, onclick: () => void press() }, label);
  return el;
}

export const pill = (status: string): HTMLElement => h('span', `pill ${status}`, say(status));
export const when = (time: string): HTMLElement => h('time', {}, new Date(time).toLocaleString('sv').slice(5));
export const empty = (text: string): HTMLElement => h('div', 'card empty', text);
export const heading = (name: string): HTMLElement[] => [h('h1', {}, say(name)), h('p', 'soft', say(`${name}.about`))];
export const cells = (row: Child[]): HTMLElement[] => row.map((cell) => h('td', {}, cell));
export const table = (headers: string[], rows: HTMLElement[]): HTMLElement => h('table', {}, h('thead', {}, h('tr', {}, headers.map((name) => h('th', {}, name)))), h('tbody', {}, rows));

/** Runs work now and then again after each pause, until the view is left. */
export function repeat(left: AbortSignal, pause: number, work: () => Promise<unknown>): void {
  const turn = (): void => {
    if (!left.aborted) void work().catch(report).then(() => setTimeout(turn, pause));
  };
  turn();
}

/** Redraws only when the facts have changed, so that what a person is typing or selecting stays. */
export function onChange<T>(draw: (facts: T) => void): (facts: T) => void {
  let last = '';
  return (facts) => {
    if (last !== (last = JSON.stringify(facts))) draw(facts);
  };
}
