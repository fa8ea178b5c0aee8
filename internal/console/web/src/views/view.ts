import type { Overview } from '../api';

export interface Visit {
  main: HTMLElement;
  /** What the address names after the view: a tab or a run. */
  id: string;
  left: AbortSignal;
  overview: Overview;
}

/** A view draws itself, and may return what follows the overview as that changes. */
export type View = (visit: Visit) => ((overview: Overview) => void) | undefined;
