// The shortest words that find what a person used. Each guess is put to the finders that will replay it.
import { holds, lineage } from '../dom';
import { buttonNames, findButton } from '../find/buttons';
import { findField } from '../find/fields';
import type { Query, RowQuery } from '../find/query';
import { cellField, cellText, sightOf } from '../grid/cells';
import type { Grid } from '../grid/types';
import { hearsMouse } from '../hooked';
import { withoutScrolling } from '../reach';
import { isToggle, widgetOf } from '../scan/controls';
import type { Page } from '../scan/page';
import type { Field } from '../scan/types';
import { hasWords, textOf } from '../text';

/** `unsure` says that no words find it. */
export type Named = Query & { unsure?: boolean };

function placeInGrid(page: Page, el: Element): { grid: Grid; row: number; column: number } | undefined {
  for (const grid of page.grids) {
    const row = grid.el.contains(el) ? grid.rows.findIndex((line) => line.cells.some((cell) => cell?.contains(el))) : -1;
    if (row >= 0) return { grid, row, column: grid.rows[row]!.cells.findIndex((cell) => cell?.contains(el)) };
  }
  return undefined;
}

export function fieldAround(page: Page, el: Element): Field | undefined {
  const control = el.closest('label')?.control ?? el;
  const at = placeInGrid(page, control);
  const fields = (at ? [cellField(at.grid, at.row, at.column) ?? []].flat() : page.fields).filter((field) => field.kind !== 'shown');
  const own = fields.find((field) => !field.members && (holds(field.face, control) || field.native === control)) ??
    (control.closest('a,button,input') ? undefined : fields.find((field) => !field.members && !isToggle(field) && widgetOf(field).contains(control)));
  return fields.find((group) => group.kind === 'radios' && group.label && group.members!.includes(own!)) ?? own;
}

export function buttonAround(page: Page, el: Element): Element | undefined {
  const at = placeInGrid(page, el);
  const cell = at?.grid.rows[at.row]!.cells[at.column];
  const buttons = at ? sightOf(at.grid, cell!).buttons : page.buttons;
  const named = (button: Element): boolean => hasWords(buttonNames(button)[0] ?? '');
  return lineage(el).find((outer) => buttons.includes(outer) && named(outer)) ?? (hearsMouse(el) && named(el) && textOf(el).length < 60 && (!!at || page.runs.some((run) => !run.role && holds(el, run.el))) ? el : undefined);
}

/** A row to pick goes by a cell that no other row has. */
function rowsFor(page: Page, el: Element, picks: boolean): (RowQuery | undefined)[] {
  const at = placeInGrid(page, el);
  if (!at) return [undefined];
  const { grid, row } = at;
  const number = { number: row + 1 + (grid.first ?? 0) };
  const cells = grid.columns.flatMap((name, column) => {
    const text = cellText(grid, grid.rows[row]!, column);
    return name && column !== at.column && /\p{L}/u.test(text) ? { cells: { [name]: text } } : [];
  });
  return picks ? [...cells.slice(0, 4), number] : [{ new: true }, number];
}

async function firstThatFinds(page: Page, el: Element, labels: string[], rows: (RowQuery | undefined)[], finds: (query: Query) => Promise<boolean>): Promise<Named> {
  for (const within of [undefined, ...page.titles(el), '#1', '#2', '#3', '#4']) {
    for (const query of labels.flatMap((label) => rows.map((row) => ({ label, row, within })))) {
      if (await withoutScrolling(() => finds(query)).catch(() => false)) return query;
    }
  }
  return { label: labels[0] ?? '', row: rows.at(-1), unsure: true };
}

export function nameField(page: Page, field: Field): Promise<Named> {
  const finds = async (query: Query): Promise<boolean> => (await findField({ ...query, words: !isToggle(field) })).el === field.face;
  return firstThatFinds(page, field.face, [field.label, ...field.aliases].filter(Boolean), rowsFor(page, field.face, isToggle(field)), finds);
}

export function nameButton(page: Page, button: Element): Promise<Named> {
  const finds = async (query: Query): Promise<boolean> => {
    const { el } = await findButton(query);
    return holds(el, button) || holds(button, el) || (el.outerHTML === button.outerHTML && !placeInGrid(page, el));
  };
  return firstThatFinds(page, button, buttonNames(button).slice(0, 2), [...new Set([undefined, ...rowsFor(page, button, true)])], finds);
}
