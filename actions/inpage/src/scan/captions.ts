// The caption finder: which text names which field. The rules run from the surest to the least sure, and a
// text that one field has taken is not offered to another.
import { attr, best, holds, isSelect, lineage, overlapX, overlapY, precedes, stepsToCommon, styleOf } from '../dom';
import { bare, endsInColon, hasWords, isFigure, textOf, tidy } from '../text';
import { entriesIn, isToggle, widgetOf } from './controls';
import { groupToggles } from './groups';
import { elementOfThing, isField, isRun, Neighbours } from './neighbours';
import { isHeading } from './sections';
import { shownValues } from './shown';
import type { Field, Run, Sight } from './types';

/** Longer text is prose. */
const LONGEST = 80;

export class Captions {
  readonly near: Neighbours;
  /** The fields that each element holds, counted up to two. */
  private readonly held = new Map<Element, Field[]>();
  private readonly runsIn = new Map<Element, Run[]>();

  constructor(readonly sight: Sight) {
    const words = sight.runs.filter((run) => hasWords(run.text));
    this.near = new Neighbours([...words, ...sight.fields]);
    for (const field of sight.fields) file(this.held, field.face, field, 2);
    for (const run of words) file(this.runsIn, run.el, run, 4);
  }

  /** Names every field, and returns them with the groups and shown values that the texts make. */
  assign(): Field[] {
    const { fields } = this.sight;
    const open = (toggles: boolean): Field[] => fields.filter((field) => !field.label && isToggle(field) === toggles);
    for (const frame of fields.flatMap((field) => field.frame ?? [])) {
      for (const run of this.sight.runs) if (frame.contains(run.el)) run.role = 'value';
    }
    this.filters();
    for (const field of fields) if (!field.label) this.declared(field);
    for (const field of open(false)) this.looseLabel(field);
    for (const field of fields) if (isToggle(field) && !field.label) this.ownText(field);
    for (const field of open(false)) this.trailing(field);
    for (const field of open(false)) this.beside(field);
    for (const field of open(false)) {
      this.over(field);
      if (!field.label) this.under(field);
    }
    for (const field of open(true)) this.toggle(field);
    for (const field of [...open(false), ...open(true)]) this.lastResort(field);
    for (const field of fields) field.aliases.push(...tooltips(field), ...this.withLeadIn(field), ...legendOf(field, fields), ...promptOf(field));
    const groups = groupToggles(this);
    return [...fields, ...groups, ...shownValues(this)];
  }

  isFree = (run: Run | Field | undefined): run is Run => isRun(run) && !run.role && run.text.length <= LONGEST;

  take(field: Field, run: Run, rule: string): void {
    run.role = 'caption';
    Object.assign(field, { caption: run, label: bare(run.text), rule });
    const lines = this.linesOf(run, field);
    if (lines.length > 1) {
      for (const line of lines) line.role = 'caption';
      // A second line in the first one's style continues it; in another, it is a hint or a translation.
      const [first, second] = lines as [Run, Run];
      const continues = first.el === second.el && /\p{sc=Han}/u.test(first.text) === /\p{sc=Han}/u.test(second.text);
      const whole = bare(lines.map((line) => line.text).join(' '));
      field.label = continues ? whole : bare(first.text);
      if (!continues) field.aliases.push(whole);
    } else if (isField(this.near.left(run))) {
      // "kg    Height": the unit of the field before, then the caption.
      const last = run.raw.trim().split(/[\u00a0\u3000\s]*[\u00a0\u3000][\u00a0\u3000\s]+/).at(-1)!;
      if (!/^\p{sc=Han}(?!\p{sc=Han})/u.test(last) && hasWords(last) && bare(last) !== field.label) field.label = bare(last);
    }
  }

  /** All lines of a caption that has a table cell or a label to itself. */
  private linesOf(run: Run, field: Field): Run[] {
    const cell = run.el.closest('td,th,label,dt');
    const lines = (cell && !this.held.has(cell) && !holds(cell, field.face) && this.runsIn.get(cell)) || [];
    return lines.length <= 3 && lines.every((line) => line === run || !line.role) ? lines.filter((line) => line === run || !line.button) : [];
  }

  /** Rule "filter": a list's search box goes by its column. */
  private filters(): void {
    for (const grid of this.sight.grids) {
      for (const [column, cell] of grid.filters.flatMap((row) => [...row.cells.entries()])) {
        const field = cell && this.held.get(cell)?.[0];
        if (field && grid.columns[column]) Object.assign(field, { label: grid.columns[column], rule: 'filter' });
      }
    }
  }

  /** Rule "label", where it points at nothing: a wrapper holds one label or term and one field, whatever help stands between. */
  private looseLabel(field: Field): void {
    for (const outer of lineage(field.face).slice(1, 4)) {
      if (this.held.get(outer)!.length > 1 && outer.localName !== 'dd') return;
      const term = outer.localName === 'dd' && this.held.get(outer)![0] === field ? outer.previousElementSibling : null;
      const labels = term?.localName === 'dt' ? [term] : [...outer.querySelectorAll('label')];
      const run = labels.length === 1 ? this.runsIn.get(labels[0]!)?.[0] : undefined;
      if (this.isFree(run) && precedes(run.el, field.face) && !isRun(term ? undefined : this.near.left(field))) return this.take(field, run, 'label');
    }
  }

  /** Rule "below": as on paper forms, for a field with nothing before or over it. */
  private under(field: Field): void {
    const run = this.offered(this.near.below(field), field);
    if (!run || run.button || endsInColon(run.text) || isHeading(run) || tooltips(field).length || isField(this.near.right(run))) return;
    const next = this.near.below(run);
    if (!isField(next) || next.box.top - run.box.bottom > run.box.top - field.box.bottom + 6) this.take(field, run, 'below');
  }

  /** Rule "label": the page says so itself, on any part of the widget. */
  private declared(field: Field): void {
    const doc = field.face.getRootNode() as Document;
    const parts = [field.face, field.native, hiddenOriginal(field.face)].filter((part) => !!part);
    const labels = parts.flatMap((part) => [
      ...((part as HTMLInputElement).labels ?? []),
      ...attr(part, 'aria-labelledby').split(' ').flatMap((id) => doc.getElementById(id) ?? []),
    ]);
    const group = field.face.closest('[role=radiogroup]'); // its label may point at its first button
    const runs = labels.filter((label) => !group || group.contains(label)).flatMap((label) => this.runsIn.get(label)?.find((run) => this.isFree(run) && !this.standsBeforeOther(run, field)) ?? []);
    // Copied rows keep the first row's ids, and then several labels point at one control.
    const [run] = best(runs, (candidate) => Math.abs(candidate.box.top - field.box.top) * 10 + Math.abs(candidate.box.right - field.box.left));
    // The label of a file input may be its face, which says "Choose file" or names the file.
    if (run && field.kind === 'file' && overlapX(run.box, field.box) > 0 && overlapY(run.box, field.box) > 0) field.aliases.push(bare(run.text));
    else if (run) this.take(field, run, 'label');
  }

  /** A label whose `for` is a slip: it stands just before one field, and points at another on a different line. */
  private standsBeforeOther(run: Run, field: Field): boolean {
    if (overlapY(run.box, field.box) > 0 || this.near.above(field) === run) return false;
    const next = this.near.right(run);
    return isField(next) && next !== field && stepsToCommon(run.el, next.face) < stepsToCommon(run.el, field.face);
  }

  /** Rule "own text": a drawn check box holds its caption. A switch holds only "ON" or "OFF". */
  private ownText(field: Field): void {
    const runs = this.runsIn.get(field.face) ?? [];
    const state = /switch|toggle/i.test(attr(field.face, 'class') + attr(field.face, 'role'));
    if (state) for (const run of runs) run.role = 'value';
    else if (this.isFree(runs[0])) this.take(field, runs[0], 'own text');
  }

  /** False for a text that shares a cell or wrapper with another field: it is that field's unit or hint. */
  private mayName(run: Run, field: Field): boolean {
    for (const outer of lineage(run.el)) {
      const inside = this.held.get(outer);
      if (inside) return holds(outer, field.face) || (!isToggle(field) && inside.every((other) => isToggle(other) && overlapY(other.box, run.box) > 0 && other.box.left < run.box.left));
    }
    return true;
  }

  private offered(run: Run | Field | undefined, field: Field): Run | undefined {
    if (!this.isFree(run) || !this.mayName(run, field)) return undefined;
    if (isFigure(run.text) && !(isToggle(field) && stepsToCommon(field.face, run.el) <= 1) && !/^\d{1,4}[.)]?$/.test(run.text)) return undefined;
    // A caption may be a link to a lookup. But a link beside a field that names itself is just a neighbour.
    return run.button?.matches('button,[role=tab],[role=button]') || (run.button?.matches('a') && tooltips(field).length) ? undefined : run;
  }

  /** The text to the left, past a currency sign or a help link. */
  leftText(field: Field): Run | undefined {
    let run = this.near.left(field);
    if (isRun(run) && /^(USD|EUR|RMB|CNY|https?:\/\/|\+\d+)$/.test(run.text) && this.isFree(this.near.left(run))) run = this.near.left(run);
    return this.offered(run, field);
  }

  /** Rule "right": on a line that starts with a bare field and ends with a text, each caption follows its field. */
  private trailing(first: Field): void {
    if (first.label || this.leftText(first) || this.previousCell(first) || isField(this.near.left(first))) return;
    const over = this.offered(this.near.above(first), first);
    const pairs: [Field, Run][] = [];
    for (let field: Run | Field | undefined = first; isField(field) && !field.label; ) {
      const run = this.offered(this.near.right(field), field);
      if (!run || endsInColon(run.text) || run.button) return;
      pairs.push([field, run]);
      field = this.near.right(run);
    }
    const [, text] = pairs[0]!;
    // With a text above as well, the one to the right is a unit, unless it is the closer kin.
    if (over && !isHeading(over) && stepsToCommon(first.face, over.el) <= stepsToCommon(first.face, text.el) + 2) return;
    for (const [field, run] of pairs) this.take(field, run, 'right');
  }

  /** Rule "left": the nearest text before it on its line, unless the text above is closer kin. */
  private beside(field: Field): void {
    const left = this.leftText(field) ?? this.previousCell(field);
    if (!left) return;
    const over = this.offered(this.near.above(field), field);
    if (over && !isHeading(over) && !endsInColon(left.text)) {
      const [toLeft, toOver] = [stepsToCommon(field.face, left.el), stepsToCommon(field.face, over.el)];
      const aligned = Math.abs(over.box.left - field.box.left) < 8 && field.box.top - over.box.bottom < 14;
      // The text to the left has a caption above it too, or follows a field that has: it is a value or a unit.
      const before = this.near.left(left);
      const peer = this.near.above(isField(before) ? before : left);
      const inCaptionRow = isRun(peer) && overlapY(peer.box, over.box) > 0 && !isField(this.near.right(over)) && (isField(before) || isFigure(left.text) || look(peer) === look(over) && look(left) !== look(over));
      if (toOver < toLeft || (aligned && inCaptionRow && !isField(this.near.left(peer)))) return;
    }
    this.take(field, left, 'left');
  }

  /** Rule "previous cell": a tall cell puts its caption at another height than the field. */
  previousCell(field: Field, from = field.face): Run | undefined {
    const cell = lineage(from).find((el) => /^(td|dd)$/.test(el.localName) && el.previousElementSibling);
    const previous = cell?.previousElementSibling;
    if (!previous || this.held.has(previous) || this.held.get(cell)?.[0] !== field) return undefined;
    const runs = this.runsIn.get(previous) ?? [];
    const inner = this.near.above(field);
    return runs.length <= 2 && !(isRun(inner) && cell.contains(inner.el) && !inner.button) ? this.offered(runs[0], field) : undefined;
  }

  /** Rule "above": the nearest text over it. */
  private over(field: Field): void {
    const run = this.offered(this.near.above(field), field);
    const before = this.near.left(field);
    // A heading names only the first field under it, and only one that has no other name.
    if (!run || (isHeading(run) && (isField(before) || tooltips(field).length > 0))) return;
    this.take(field, run, 'above');
  }

  /** Rule "box": the text after a check box or radio button, unless the line puts each text first. */
  private toggle(field: Field): void {
    const [left, right] = [this.leftText(field) ?? this.previousCell(field), this.offered(this.near.right(field), field)];
    const over = this.offered(this.near.above(field), field);
    const kin = (run?: Run): number => (run ? stepsToCommon(field.face, run.el) : Infinity);
    if (over && !isHeading(over) && kin(over) < Math.min(kin(left), kin(right))) return this.take(field, over, 'above');
    if (left && right) {
      const textFirst = kin(left) === kin(right) ? this.putsTextFirst(field, left) : kin(left) < kin(right);
      return this.take(field, textFirst ? left : right, 'box');
    }
    const run = right ?? left;
    if (run) this.take(field, run, 'box');
  }

  private putsTextFirst(first: Field, left: Run): boolean {
    let [field, count] = [first, 1];
    for (;;) {
      const text = this.near.right(field);
      if (!this.offered(text, field) || endsInColon((text as Run).text)) return true;
      const next = this.near.right(text!);
      if (isField(next) && isToggle(next) && !next.label) [field, count] = [next, count + 1];
      // One box between two texts, the second of which has a value after it or is dressed like the first.
      else return count === 1 && first.kind === 'checkbox' && (isRun(next) && !next.role ? true : first.box.left - left.box.right < text!.box.left - first.box.right - 8);
    }
  }

  /** Rules "run", "tooltip", "preceding", "name": for a field that no text stands next to. */
  private lastResort(field: Field): void {
    const [tip] = tooltips(field);
    const before = this.near.left(field);
    const over = this.near.above(field);
    // The second line of an address stands right under the first.
    const continued = isField(over) && over.kind === field.kind && Math.abs(over.box.left - field.box.left) < 3 && field.box.top - over.box.bottom < 12;
    const leader = isField(before) && (!continued || stepsToCommon(field.face, before.face) < stepsToCommon(field.face, over.face)) ? before : continued ? over : undefined;
    if (leader?.label && leader.rule !== 'name' && (!tip || !attr(field.face, 'aria-label')) && stepsToCommon(field.face, leader.face) <= 4 && field.face.closest('fieldset') === leader.face.closest('fieldset')) {
      // One caption before several controls names the first. The others are counted on from it.
      const [, name, count] = /^(.*?)(?: #(\d+))?$/.exec(leader.label)!;
      Object.assign(field, { label: `${name} #${Number(count ?? 1) + 1}`, rule: 'run' });
    } else if (tip) {
      Object.assign(field, { label: tip, rule: 'tooltip' });
    } else {
      const run = this.preceding(field) ?? this.following(field);
      if (run && !run.button) this.take(field, run, 'preceding');
      else Object.assign(field, { label: attr(field.native ?? field.face, 'name') || field.face.querySelector<HTMLInputElement>('input[type=hidden]')?.name || '', rule: 'name' });
    }
  }

  /** "Terms  Net [30]": the caption may come in two pieces. */
  private withLeadIn({ caption, label, rule, face }: Field): string[] {
    const lead = caption && rule === 'left' ? this.near.left(caption) : undefined;
    const close = this.isFree(lead) && !lead.button && !this.near.left(lead) && caption!.box.left - lead.box.right < 20 && stepsToCommon(face, lead.el) <= 3;
    return close ? [`${bare(lead.text)} ${label}`] : [];
  }

  /** The text after it, unless that reads as the caption of something further on. */
  private following(field: Field): Run | undefined {
    const run = this.offered(this.near.right(field), field);
    return run && !endsInColon(run.text) && !this.near.right(run) ? run : undefined;
  }

  /** The text just before the widget in the source: an editor's toolbar keeps it far from the field on screen. */
  preceding(field: Field): Run | undefined {
    for (const outer of lineage(field.face)) {
      if (field.members ? entriesIn(outer) > entriesIn(field.face) : this.held.get(outer)!.length > 1) return undefined;
      const previous = outer.previousElementSibling;
      const runs = previous && !this.held.has(previous) ? (this.runsIn.get(previous) ?? []) : [];
      if (runs.length === 1 && (!runs[0]!.button || previous!.localName === 'label')) return this.offered(runs[0], field);
    }
    return undefined;
  }

  /** Whether the caption, or the widget, carries a required mark. */
  static isRequired(field: Field): boolean {
    const control = field.native ?? field.face;
    if (control.matches('[required],[aria-required=true],.required')) return true;
    const caption = field.caption?.el;
    if (!caption) return false;
    const marked = (el: Element): boolean => /required/i.test(attr(el, 'class')) || /[*＊]/.test(getComputedStyle(el, '::before').content + getComputedStyle(el, '::after').content);
    return /[*＊]/.test(field.caption!.raw) || marked(caption) || /^[*＊]$/.test(textOf(widgetOf(field)));
  }
}

function file<T>(index: Map<Element, T[]>, el: Element, item: T, most: number): void {
  for (const outer of lineage(el)) {
    const list = index.get(outer);
    if (!list) index.set(outer, [item]);
    else if (list.length < most) list.push(item);
    else return;
  }
}

export function look(thing: Run | Field): string {
  const el = elementOfThing(thing);
  const style = styleOf(el);
  return `${el.localName} ${attr(el, 'class')} ${style.fontWeight} ${style.color}`;
}

/** The page's own input, which a kit has hidden and drawn a new one after. */
function hiddenOriginal(face: Element): Element | undefined {
  const original = face.parentElement?.previousElementSibling;
  return original?.matches('input:not([type=hidden])') && !original.checkVisibility() ? original : undefined;
}

/** A legend also names the one field of its box, not counting boxes to tick, unless that has a caption of its own. */
function legendOf(field: Field, fields: Field[]): string[] {
  const box = isToggle(field) || (field.caption && !field.caption.button) ? null : field.face.closest('fieldset');
  const legend = box && entriesIn(box) < 12 ? box.querySelector(':scope>legend') : null;
  return legend && !fields.some((other) => other !== field && !isToggle(other) && box!.contains(other.face)) ? [bare(textOf(legend))] : [];
}

/** A list with no caption says what it is for in its first line: "Choose an action". */
function promptOf(field: Field): string[] {
  const control = field.native ?? field.face;
  const first = isSelect(control) ? bare(control.options[0]?.text.replace(/^\W+|\W+$/g, '') ?? '') : '';
  return /^(choose|select) \S/i.test(first) ? [first] : [];
}

function tooltips(field: Field): string[] {
  const names = ['aria-label', 'placeholder', 'title'].flatMap((name) => [attr(field.face, name), field.native ? attr(field.native, name) : '']);
  // "Please enter the name" names the field "name". A format or a bare "Please choose" names nothing.
  return names
    .map((name) => bare(tidy(name).replace(/^(请输入|请选择|请填写|please (enter|select|choose)( an?| the| your)?\b)/i, '')))
    .filter((name) => /\p{L}/u.test(name) && !/^[ymd]+\W[ymd]+\W[ymd]+/i.test(name) && name.length <= LONGEST);
}
