// The account of work that the current action caused.
import { BEGIN, BUSY, PROGRESS } from '../signals';

const channel = performance;
const PlainEvent = Event;
export const now = performance.now.bind(performance);
export const listen = performance.addEventListener.bind(performance);

/** One timer or request. */
export interface Work {
  /** The action that it stems from. */
  action: number;
  /** When it stops being worth the wait. */
  until: number;
}

const pending = new Set<Work>();
let action = 0;
let loading = true;
let running: Work | undefined;

/** True from a document's start until the first action on it. */
export const isLoad = (): boolean => loading;

/** The action to which new work belongs: a background timer's offspring are background too. */
export const cause = (): number => running?.action ?? action;

export const isCurrent = (work: Work): boolean => work.action === action;

export function start(work: Work): void {
  if (isCurrent(work)) pending.add(work);
}

export function finish(work: Work): void {
  if (pending.delete(work)) channel.dispatchEvent(new PlainEvent(PROGRESS));
}

/** Runs a callback as part of the work. */
export function within<T>(work: Work, callback: () => T): T {
  const outer = running;
  running = work;
  try {
    return callback();
  } finally {
    running = outer;
  }
}

export function startLoad(): void {
  channel.dispatchEvent(new CustomEvent(BEGIN, { detail: 'load' }));
}

export function answerQuestions(): void {
  listen(BEGIN, (event) => {
    action++;
    loading = (event as CustomEvent).detail === 'load';
    pending.clear();
  });
  listen(BUSY, (event) => {
    pending.forEach((work) => {
      if (work.until > now()) event.preventDefault();
    });
  });
}
