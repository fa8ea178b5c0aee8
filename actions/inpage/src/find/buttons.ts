// From a caption to the one thing to click.
import { attr, holds, isInput, isShown, lineage, prefer } from '../dom';
import { cellAt, cellField, sightOf } from '../grid/cells';
import type { Grid } from '../grid/types';
import { hearsMouse } from '../hooked';
import { isToggle } from '../scan/controls';
import { Page } from '../scan/page';
import type { Sight } from '../scan/types';
import { fit, hasWords, keyOf, nearest, textOf, tidy } from '../text';
import { columnMatches, gridFor } from './fields';
import { isInMenu } from './menus';
import { narrow, nthOf, placeOf, Problem, quote, type Match, type Query } from './query';
import { columnsNamed, rowOf } from './rows';

// A button's own text beats its tooltip, which beats the caption of a box, which beats text that may just be a title.
const [TEXT, TOOLTIP, BOX, PLAIN] = [0, 2, 4, 6];

const LEADS_AWAY = 'a[href]:not([href^="#"],[href=""],[href^="javascript:void"],[href="javascript:;"])';

/** The pictures in a button with no words, and a wrapper of its own. A bar is not named after the buttons in it. */
function dressOf(el: Element): Element[] {
  const wrapper = el.parentElement?.childElementCount === 1 && !el.parentElement.textContent.trim() ? [el.parentElement] : [];
  return el.querySelector('a[href],button') ? [] : [...[...el.querySelectorAll('img,svg,i,span')].slice(0, 3), ...wrapper];
}

/** What a button is called: its text first, then what its picture and tooltip say. */
export function buttonNames(el: Element): string[] {
  const own = isInput(el) ? (el.type === 'image' ? '' : el.value || (el.type === 'submit' ? 'Submit' : '')) : el.textContent.length < 400 ? textOf(el).replace(/^[×✕]\s+|\s+[×✕]$/g, '') : '';
  const parts = own && hasWords(own) ? [el] : [el, ...dressOf(el)];
  const names = [own, ...parts.flatMap((part) => ['aria-label', 'alt', 'title'].map((name) => tidy(attr(part, name))))].filter(Boolean);
  return hasWords(own) ? names : [...names.filter(hasWords), ...names.filter((name) => !hasWords(name))];
}

function matchesIn(sight: Pick<Sight, 'buttons' | 'runs' | 'fields'>, key: string, inert = false): Match[] {
  const buttons = sight.buttons.flatMap((el) => {
    const rank = Math.min(...buttonNames(el).map((name, i) => (i ? TOOLTIP : TEXT) + fit(name, key)));
    return rank < Infinity ? { el, rank } : [];
  });
  const boxes = sight.fields.filter(isToggle).map((field) => ({ el: field.face, rank: BOX + fit(field.label, key) }));
  const texts = sight.runs.filter((run) => (run.button || (run.role !== 'caption' && run.role !== 'value')) && fit(run.text, key) < Infinity && (inert || hearsMouse(run.el) || run.el.closest('li')?.querySelector('ul')) && !buttons.some(({ el }) => holds(el, run.el)))
    .map((run) => ({ el: run.el, rank: (run.button ? TEXT : PLAIN) + fit(run.text, key) }));
  const all = [...buttons, ...boxes, ...texts].filter((match) => match.rank < Infinity);
  // A link inside a clickable cell is one button, not two.
  return all.filter((match) => !all.some((inner) => inner !== match && inner.rank <= match.rank && inner.el !== match.el && holds(match.el, inner.el)));
}

/** Links and texts in the rows of grids, which the page's scan leaves out. */
function matchesInRows(grid: Grid, rows: Grid['rows'], key: string): Match[] {
  const start = key.slice(0, 1);
  return rows.flatMap((row) => row.cells.flatMap((_, column) => {
    const cell = cellAt(row, column);
    if (!cell || cell === row.cells[column - 1] || (!cell.querySelector('[title],[alt],[value],[aria-label]') && !cell.textContent.normalize('NFKC').toLowerCase().includes(start))) return [];
    return cell.firstElementChild || fit(cell.textContent, key) < Infinity ? matchesIn(sightOf(grid, cell), key) : [];
  }));
}

/** With `inert`, text that no script listens to counts too: a style alone can open a menu under the pointer. */
export function clickables(page: Page, label: string, inert = false): Match[] {
  const key = keyOf(label);
  const outside = matchesIn(page, key, inert);
  if (outside.some((match) => match.rank < PLAIN && !page.layers.isVeiled(match.el))) return outside;
  return [...outside, ...page.grids.flatMap((grid) => matchesInRows(grid, grid.rows, key))];
}

/** A toolbar repeated under a long form: the same link, or the same submit button of the same form. */
function doSame(a: Element, b: Element): boolean {
  const form = (el: Element): unknown => (el as HTMLButtonElement).form;
  const acts = a.matches(LEADS_AWAY) || (!!form(a) && (a as HTMLButtonElement).type === 'submit') || /\(\s*\)/.test(attr(a, 'onclick'));
  return acts && a.ownerDocument === b.ownerDocument && form(a) === form(b) && ['href', 'target', 'name', 'value', 'onclick', 'formaction'].every((name) => attr(a, name) === attr(b, name)) && !/\bthis\b/.test(attr(a, 'onclick'));
}

/** A kit draws a button, and keeps the real one out of sight beside it. */
function realButton(el: Element): Element {
  const real = lineage(el).slice(0, 4).map((outer) => outer.querySelector(':scope>[type=submit]')).find(Boolean);
  return real && !isShown(real) && real.parentElement!.textContent.trim().length < el.textContent.length + 4 ? real : el;
}

export function onlyOne(page: Page, matches: Match[], label: string, numbered = false): Match | undefined {
  const [first] = matches;
  if (first && !matches.every((other) => other === first || (doSame(realButton(first.el), realButton(other.el)) && !page.grids.some((grid) => grid.el.contains(other.el))))) {
    const inRows = page.grids.some((grid) => grid.rows.some((row) => row.el.contains(first.el)));
    throw new Problem('ambiguous', `${matches.length} buttons are captioned ${quote(label)}`, `Nothing was clicked. Repeat the call with ${inRows ? 'row' : 'within'}.`, matches.slice(0, 10).map(({ el }, i) => placeOf(page, el) + (inRows || !numbered ? '' : `, or within "#${i + 1}"`)));
  }
  return first;
}

export function shownButtons(page: Page): string[] {
  return [...new Set(page.buttons.filter((el) => !page.layers.isVeiled(el)).map((el) => buttonNames(el)[0] ?? '').filter(Boolean))];
}

function miss(page: Page, label: string): Problem {
  return new Problem('not_found', `no button or link is captioned ${quote(label)}`, 'Only a whole caption matches. read_page lists them all.', nearest(label, shownButtons(page)));
}

async function findInRow(page: Page, query: Query): Promise<Match> {
  const key = keyOf(query.label);
  const holding = page.grids.filter((grid) => matchesInRows(grid, grid.rows.slice(0, 200), key).length).map((grid) => ({ grid, el: grid.el, rank: 0 }));
  const headed = columnMatches(page, query.label).filter(({ grid }) => !holding.some((other) => other.grid === grid));
  const keyed = page.grids.filter((grid) => query.row?.cells && Object.keys(query.row.cells).every((label) => columnsNamed(grid, label).length)).map((grid) => ({ grid, el: grid.el, rank: 0 }));
  const match = gridFor(page, holding.length + headed.length ? [...holding, ...headed] : keyed, query);
  if (!match) throw miss(page, query.label);
  const { grid, row } = await rowOf(match.grid, query.row!, -1);
  const own = onlyOne(page, narrow(page, matchesInRows(grid, [grid.rows[row]!], key), { label: query.label }), query.label);
  if (own) return own;
  const [named] = columnsNamed(grid, query.label);
  const column = named?.column ?? grid.columns.findIndex((_, at) => fit(cellAt(grid.rows[row]!, at)?.textContent ?? '', key) === 0);
  const field = cellField(grid, row, column);
  if (!field) throw new Problem('not_found', `that row has nothing captioned ${quote(query.label)}`, '', [...grid.columns.filter(Boolean)]);
  if (field.kind !== 'shown') return { el: field.face, rank: 0 };
  const { buttons } = sightOf(grid, field.face);
  const inner = buttons.filter((button) => button !== field.face);
  if (inner.length > 1) throw new Problem('ambiguous', `the cell holds ${inner.length} buttons`, 'Nothing was clicked. Give the caption of one, with the same row.', inner.map((button) => buttonNames(button)[0] ?? ''));
  if (inner[0] || hearsMouse(field.face)) return { el: inner[0] ?? field.face, rank: 0 };
  // A row of a list to tick reacts only at its box.
  const boxes = grid.columns.flatMap((_, at) => cellField(grid, row, at) ?? []).filter(isToggle);
  if (boxes.length !== 1) throw new Problem('not_found', `nothing in that cell reacts to a click`);
  return { el: boxes[0]!.face, rank: 0 };
}

export async function findButton(query: Query): Promise<Match> {
  let page = new Page();
  if (query.row) return findInRow(page, query);
  const { selector } = query;
  const search = (): Match[] => (selector ? page.documents.flatMap((doc) => [...doc.querySelectorAll(selector)]).map((el) => ({ el, rank: 0 })) : clickables(page, query.label));
  let matches = search();
  if (!matches.length || !matches.every(({ el }) => isShown(el))) {
    page = new Page(true);
    matches = search().filter(({ el }) => isShown(el));
  }
  if (!matches.length) {
    const key = keyOf(query.label);
    // The text of a row in a list to tick.
    matches = page.grids.flatMap((grid) => grid.rows.flatMap((row, r) => {
      const boxes = row.cells.some((cell) => cell && fit(cell.textContent, key) === 0) ? grid.columns.flatMap((_, at) => cellField(grid, r, at) ?? []).filter(isToggle) : [];
      return boxes.length === 1 ? { el: boxes[0]!.face, rank: BOX } : [];
    }));
  }
  const nth = nthOf(query);
  matches = narrow(page, matches, nth ? { label: query.label } : query);
  // The menu beside a form is for navigate.
  const isMenuItem = (el: Element): boolean => !!el.closest('[role=tree]') || (el.matches(LEADS_AWAY) && isInMenu(el));
  if (matches.some(({ el }) => el.closest('form button,form input,form [role=button]'))) matches = prefer(matches, ({ el }) => !isMenuItem(el));
  if (nth) matches = matches.slice(nth - 1, nth);
  const match = onlyOne(page, matches, query.label, !query.within);
  if (!match) throw miss(page, query.label);
  return match;
}
