// What the finders share: the question, the answer, and how `within` and modal dialogs narrow a choice.
import { best, holds, prefer } from '../dom';
import { reach } from '../reach';
import type { Page } from '../scan/page';
import { fit, keyOf, nearest } from '../text';

export interface RowQuery {
  number?: number;
  new?: boolean;
  cells?: Record<string, string>;
}

export interface Query {
  label: string;
  row?: RowQuery;
  within?: string;
  /** The site file's escape hatch for a control with no caption. */
  selector?: string;
  /** A line has just been added to these. Whatever stands in it is a default. */
  addedTo?: string[];
  /** The value to fill is neither true nor false, so no check box can be meant. */
  words?: boolean;
}

/** Thrown by a finder, and returned to Go as an error. */
export class Problem extends Error {
  constructor(
    readonly code: 'not_found' | 'ambiguous' | 'blocked' | 'readonly' | 'invalid_input' | 'denied',
    message: string,
    readonly hint = '',
    readonly candidates: string[] = [],
  ) {
    super(message);
  }
}

export const quote = (text: string): string => JSON.stringify(text);

/** The number of a `within` such as "#2", which counts namesakes from 1. For a title it is 0. */
export const nthOf = ({ within }: Query): number => Number(/^#(\d+)$/.exec(within ?? '')?.[1] ?? 0);

/** Something that a caption may mean. Lower ranks are better matches. */
export interface Match {
  el: Element;
  rank: number;
}

/** How many titles lie between an element and the one asked for. Infinity if it is not under that one. */
export function depthWithin(page: Page, el: Element, within: string): number {
  const key = keyOf(within);
  const grid = page.grids.find((candidate) => holds(candidate.el, el));
  const at = page.titles(el).findIndex((title) => fit(title, key) < Infinity);
  if (at < 0 && fit(el.ownerDocument.title.split(/ [-–|] /)[0]!, key) < Infinity) return 50; // a page's title goes on with the product and the user
  return at >= 0 ? at : grid?.columns.some((column) => fit(column, key) < Infinity) ? 100 : Infinity;
}

/** Leaves the matches that a person could mean: under the title, not behind a dialog, best named, and on top. */
export function narrow<T extends Match>(page: Page, matches: T[], query: Pick<Query, 'label' | 'within'>): T[] {
  let left = matches;
  const { within } = query;
  if (within && left.length) {
    left = left.filter((match) => depthWithin(page, match.el, within) < Infinity);
    if (!left.length) {
      const titles = matches.flatMap((match) => page.titles(match.el));
      throw new Problem('not_found', `${quote(query.label)} is on the page, but not within ${quote(within)}`, 'It stands under these titles.', nearest(within, titles));
    }
  }
  left = best(prefer(left, (match) => !page.layers.isVeiled(match.el)), (match) => match.rank);
  if (within) left = best(left, (match) => depthWithin(page, match.el, within));
  return left.length > 8 ? left : prefer(left, (match) => !!reach(match.el));
}

export function placeOf(page: Page, el: Element): string {
  const titles = page.titles(el).slice(0, 3);
  return titles.length ? `within ${titles.map(quote).join(' in ')}` : 'under no title';
}

export function blocked(what: string): Problem {
  return new Problem('blocked', `${what} is covered by a dialog, a mask or a menu`, 'Nothing was changed. Finish or close what is on top; read_page shows it.');
}
