// The page as read_page gives it.
import { allDocuments, best, boxOf, isDisabled, isShown, lineage, outerBox, styleOf, union, type Box } from './dom';
import { buttonNames } from './find/buttons';
import { isInMenu } from './find/menus';
import { depthWithin, Problem, quote } from './find/query';
import { ownMarks } from './flashes';
import { cellField, cellText, columnName, hasFields } from './grid/cells';
import { titleOf } from './grid/read';
import type { Grid } from './grid/types';
import { internalName } from './inspect';
import { messageText, standingMessages } from './messages';
import { withholds } from './rules';
import { Captions } from './scan/captions';
import { isToggle } from './scan/controls';
import { Page } from './scan/page';
import type { Field } from './scan/types';
import { hasWords, keyOf, nearest, textOf } from './text';
import { isReadonly, optionsOf, valueOf } from './widgets/state';

const PREVIEW_ROWS = 5;
const EDITABLE_ROWS = 20;
const CLEAR = /^rgba\(.*, 0\)$/;
let withNames = false;

function scope(page: Page, within: string): (el: Element) => boolean {
  if (!within) return (el) => !page.layers.isVeiled(el);
  const inside = (el: Element): boolean => depthWithin(page, el, within) < Infinity;
  const things = [...page.fields.map((field) => field.face), ...page.runs.map((run) => run.el), ...page.buttons];
  if (!things.some(inside)) throw new Problem('not_found', `nothing is titled ${quote(within)}`, '', nearest(within, things.flatMap((el) => page.titles(el))));
  return inside;
}

/** The title that tells a field from others of its caption. If none does, its number among them. */
function titleFor(page: Page, field: Field, namesakes: Field[]): string {
  const titles = page.titles(field.face);
  const rivals = namesakes.filter((other) => other !== field && (isToggle(field) || !isToggle(other))).slice(0, 20).map((other) => page.titles(other.face));
  const own = titles.find((title, depth) => rivals.every((theirs) => !theirs.slice(0, depth + 1).includes(title)));
  return own ?? (rivals.length && field.kind !== 'shown' ? `#${namesakes.indexOf(field) + 1}` : (titles[0] ?? ''));
}

function describeField(field: Field, within: string): object {
  const options = (field.kind === 'tags' ? undefined : optionsOf(field))?.map((option) => option.text).filter(Boolean);
  const locked = field.kind === 'shown' || (!field.members && isDisabled(field.native ?? field.face));
  // A read-only box that invites a click opens something to pick from.
  const picks = field.kind === 'text' && isReadonly(field) && !locked && (getComputedStyle(field.face).cursor === 'pointer' || field.face.matches('[onclick],[onfocus],[role=combobox]'));
  return {
    label: field.label, kind: picks ? 'choice' : field.kind, value: valueOf(field), options, within, name: withNames ? internalName(field) : undefined,
    required: Captions.isRequired(field), readonly: locked || (isReadonly(field) && !picks), row: field.cell ? field.cell.row + 1 : 0,
  };
}

function describeGrid(page: Page, grid: Grid): object {
  const [editable, rows] = [hasFields(grid), grid.rows.filter((row) => !row.withheld)];
  const kept = grid.columns.flatMap((_, column) => (columnName(grid, column) ? column : []));
  return {
    title: titleOf(page, grid), columns: kept.map((column) => columnName(grid, column)), row_count: rows.length, editable,
    rows: rows.slice(0, editable ? EDITABLE_ROWS : PREVIEW_ROWS).map((row) => kept.map((column) => cellText(grid, row, column))),
  };
}

/** The controls of a grid's first row stand for those of all its rows. */
function firstRowFields(page: Page, grid: Grid): object[] {
  const fields = hasFields(grid) ? grid.columns.flatMap((_, column) => cellField(grid, 0, column) ?? []) : [];
  const rivals = page.grids.filter((other) => other !== grid).flatMap((other) => other.columns);
  const within = grid.columns.find((column) => column && !rivals.includes(column)) ?? titleOf(page, grid);
  return fields.filter((field) => field.label && field.kind !== 'shown').map((field) => describeField(field, rivals.includes(field.label) ? within : ''));
}

/** Text in its background's colour, or too small to read, is there for machines alone. */
function isLegible(el: Element): boolean {
  const { color, fontSize } = styleOf(el);
  const backdrop = lineage(el).map(styleOf).find((style) => style.backgroundImage !== 'none' || !CLEAR.test(style.backgroundColor));
  return parseFloat(fontSize) >= 4 && !CLEAR.test(color) && (backdrop ? backdrop.backgroundImage !== 'none' || backdrop.backgroundColor !== color : color !== 'rgb(255, 255, 255)');
}

export function describe({ within, names: named, scanned }: { within: string; names: boolean; scanned: boolean }): object {
  withNames = named;
  const page = new Page(!scanned);
  const inScope = scope(page, within);
  const members = new Set(page.fields.flatMap((field) => (field.kind === 'radios' ? field.members! : [])));
  const fields = page.fields.filter((field) => field.label && !members.has(field) && inScope(field.face));
  const namesakes = new Map<string, Field[]>();
  for (const field of page.fields.filter((other) => other.kind !== 'shown' && !page.layers.isVeiled(other.face))) {
    const list = namesakes.get(keyOf(field.label));
    if (list) list.push(field);
    else namesakes.set(keyOf(field.label), [field]);
  }
  const grids = page.grids.filter((grid) => inScope(grid.headers.find(Boolean) ?? grid.el));
  const headers = new Set(page.grids.flatMap((grid) => grid.headers));
  const buttons = page.buttons.filter((el) => inScope(el) && isShown(el) && !isDisabled(el) && !headers.has(el.closest('th,td') ?? el));
  const names = (els: Element[]): string[] => [...new Set(els.map((el) => buttonNames(el)[0] ?? '').filter((name) => hasWords(name) && name.length <= 60))];
  const menus = buttons.filter((el) => !el.matches('button,input') && isInMenu(el));
  const messages = standingMessages(page);
  const [main] = best(page.documents.filter((doc) => doc.body?.localName === 'body'), (doc) => -(doc.defaultView!.innerWidth * doc.defaultView!.innerHeight));
  const prose = page.runs.filter((run) => !run.role && !run.button && hasWords(run.text) && !messages.includes(run) && inScope(run.el));
  return {
    title: main?.title || document.title, url: location.href,
    fields: [
      ...fields.map((field) => describeField(field, titleFor(page, field, namesakes.get(keyOf(field.label)) ?? []))),
      ...grids.flatMap((grid) => firstRowFields(page, grid)),
    ],
    buttons: names(buttons.filter((el) => !menus.includes(el))), menus: names(menus),
    tables: grids.map((grid) => describeGrid(page, grid)),
    messages: [...new Set(messages.map(messageText))],
    text: prose.slice(0, 2000).filter((run) => isLegible(run.el)).map((run) => run.text).join(' · '),
  };
}

/** All text on show, for wait_for and expect. */
export function visibleText(): string[] {
  const docs = allDocuments().filter((doc) => doc.body && (doc === document || isShown(doc.defaultView!.frameElement!)));
  const page = new Page();
  const cells = (grid: Grid): string[] => grid.rows.flatMap((row) => grid.columns.map((_, column) => cellText(grid, row, column)));
  const texts = withholds() ? [...page.runs.map((run) => run.text), ...page.grids.flatMap(cells)] : docs.map((doc) => textOf(doc.body));
  return [...texts, ...page.fields.filter((field) => field.kind !== 'password').map((field) => valueOf(field)), ...page.buttons.filter((el) => el.localName === 'input').flatMap(buttonNames)];
}

/** The area that a title stands over, scrolled into view. */
export function areaOf({ within }: { within: string }): Box {
  const page = new Page(true);
  const things = [...page.fields.map((field) => field.face), ...page.runs.map((run) => run.el), ...page.grids.map((grid) => grid.el), ...page.buttons].filter(scope(page, within));
  things[0]?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  return things.map(outerBox).reduce(union);
}

let marks: Element[] = [];

/** Draws each field's caption on it, for a screenshot, or takes the drawing away. */
export function mark({ on }: { on: boolean }): void {
  for (const el of marks.splice(0)) el.remove();
  if (!on) return;
  const page = new Page(true);
  marks = page.fields.filter((field) => field.label && field.kind !== 'shown' && !page.layers.isVeiled(field.face)).map((field) => {
    const [box, el] = [boxOf(field.face), field.face.ownerDocument.createElement('div')];
    ownMarks.add(el);
    el.textContent = field.label;
    el.style.cssText = `all:initial;position:fixed;z-index:2147483647;pointer-events:none;white-space:nowrap;text-align:right;left:${box.left}px;top:${box.top}px;` +
      `min-width:${box.width}px;height:${box.height}px;outline:1px solid #c2185b;font:bold 10px sans-serif;color:#c2185b;text-shadow:0 0 2px #fff,0 0 2px #fff`;
    return field.face.ownerDocument.documentElement.appendChild(el);
  });
}

/** How the page writes numbers and dates, going by those that it shows. */
export function samples(): string[] {
  const page = new Page();
  const cells = page.grids.flatMap((grid) => grid.rows.slice(0, 5).flatMap((row) => grid.columns.map((_, column) => cellText(grid, row, column))));
  const shown = [...page.fields.slice(0, 500).map((field) => valueOf(field)), ...cells].filter((text) => /^-?\d[\d\s.,/'-]{2,20}$/.test(text));
  // A blank form may show no amount but a total with no caption.
  const isAmount = (text: string): boolean => /^-?\d[\d.,' ]*[.,]\d\d$/.test(text);
  return shown.some(isAmount) ? shown : [...shown, ...page.runs.map((run) => run.text).filter(isAmount).slice(0, 20)];
}
