// What a field engineer asks about a page: why a caption finds what it does, and where everything is.
import { attr, isShown, outerBox } from './dom';
import { buttonNames, clickables } from './find/buttons';
import { findField, matchesOn } from './find/fields';
import { placeOf, Problem, type Query } from './find/query';
import { cellField, hasFields } from './grid/cells';
import { Page } from './scan/page';
import type { Field } from './scan/types';
import { hasWords } from './text';

export const internalName = ({ native, face, members }: Field): string => attr(native ?? members?.[0]?.face ?? face, 'name') || attr(native ?? face, 'id');

export async function why(query: Query): Promise<{ candidates: object[]; verdict: string }> {
  const page = new Page(true);
  let [chosen, verdict]: [Element | undefined, string] = [undefined, ''];
  try {
    chosen = (await findField(query)).el;
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    verdict = [error.message, error.candidates.length ? `(${error.candidates.join('; ')})` : ''].join(' ').trim();
  }
  const place = (el: Element): string => placeOf(page, el) + (page.layers.isVeiled(el) ? ', behind a dialog' : '');
  const fields = matchesOn(page, query).map(({ field, el, rank }) => ({ label: field.label, kind: field.kind, name: internalName(field), rule: field.rule, rank, place: place(el), chosen: el === chosen }));
  const buttons = clickables(page, query.label).slice(0, 10).map(({ el, rank }) => ({ label: buttonNames(el)[0], kind: 'button', name: attr(el, 'name') || attr(el, 'id'), rule: 'own text', rank, place: place(el) }));
  return { candidates: [...fields.sort((a, b) => a.rank - b.rank), ...buttons], verdict };
}

/** The fields and buttons that a person can use now, each with its place in the window. */
export function boxes(): object[] {
  const page = new Page();
  const cells = page.grids.filter(hasFields).flatMap((grid) => grid.rows.slice(0, 30).flatMap((_, row) => grid.columns.flatMap((__, column) => cellField(grid, row, column) ?? [])));
  const fields = [...page.fields, ...cells].filter((field) => field.label && field.kind !== 'shown').map((field) => ({ el: field.face, label: field.label, kind: field.kind, row: (field.cell?.row ?? -1) + 1 }));
  const buttons = page.buttons.map((el) => ({ el, label: buttonNames(el)[0] ?? '', kind: 'button', row: 0 })).filter(({ label }) => hasWords(label) && label.length <= 80);
  return [...fields, ...buttons].filter(({ el }) => isShown(el) && !page.layers.isVeiled(el)).slice(0, 1000).map(({ el, ...facts }) => {
    const { left, top, right, bottom } = outerBox(el);
    return { ...facts, x: left, y: top, width: right - left, height: bottom - top };
  });
}
