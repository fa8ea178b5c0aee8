// What the caller's role may not see, and which buttons the site guards. Go sends them with each call.
import { keyOf } from './text';

export interface Rules {
  hide?: string[];
  rows?: Record<string, string[]>;
  forbid?: string[];
  approve?: string[];
}

export let rules: Rules = {};
/** Differs whenever the rules do. */
export let rulesKey = '{}';

export function setRules(given: Rules | null): void {
  rules = given ?? {};
  rulesKey = JSON.stringify(rules);
}

export const withholds = (): boolean => !!rules.hide || !!rules.rows;

export const namesHidden = (text: string): boolean => (rules.hide ?? []).some((caption) => keyOf(text).includes(keyOf(caption)));
