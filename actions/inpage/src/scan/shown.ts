// Values that are only displayed, such as a total, under their captions.
import { attr, boxOf, holderOf, lineage, overlapY, stepsToCommon, styleOf } from '../dom';
import { isMessage } from '../flashes';
import { namesHidden } from '../rules';
import { bare, endsInColon, hasWords, isFigure } from '../text';
import { look, type Captions } from './captions';
import { newField } from './controls';
import { elementOfThing, isRun, type Thing } from './neighbours';
import { isHeading } from './sections';
import type { Field, Run } from './types';

const CELL = 'td,th,dt,dd';

function readsAsCaption(run: Run): boolean {
  return endsInColon(run.text) || run.el.closest('th,label,dt') !== null || /label|caption/i.test(attr(run.el, 'class')) || Number(styleOf(run.el).fontWeight) >= 600;
}

/** The cell after a caption's own cell, if it holds no field. An empty one is a value that is not set. */
function valueCell(run: Run): Element | undefined {
  const cell = run.el.closest(CELL);
  const next = cell?.nextElementSibling;
  return next?.matches('td,dd') && cell!.textContent.trim().length < run.text.length + 6 && !next.querySelector('input:not([type=hidden],[type=button]),select,textarea') ? next : undefined;
}

/** All lines of a value, as of an address: stacked in a box that its caption is not in, with nothing beside them. */
function linesOf({ near }: Captions, caption: Run, value: Run): Run[] {
  const own = lineage(value.el).findLast((outer) => !outer.contains(caption.el));
  const continues = (last: Run, next: Thing | undefined): next is Run => {
    if (!isRun(next) || !own?.contains(next.el) || next.role || Math.abs(next.box.left - value.box.left) > 3 || overlapY(last.box, next.box) < -12) return false;
    const [left, right] = [near.left(next), near.right(next)];
    const alone = (!left || left === caption || left.box.right < caption.box.left) && !(right && own.contains(elementOfThing(right)));
    return alone && !/[:：](\s|$)/.test(next.text) && next.el.closest('th,label,dt,button') === value.el.closest('th,label,dt,button') && !isMessage(next.el);
  };
  const lines = [value];
  for (let next = near.above(value); continues(lines[0]!, next); next = near.above(next)) lines.unshift(next);
  if (lines.length === 1 && isFigure(value.text)) return lines; // what follows a figure is a remark
  for (let next = near.below(value); continues(lines.at(-1)!, next) && !next.button && (!readsAsCaption(next) || readsAsCaption(value)); next = near.below(next)) lines.push(next);
  return lines.some((line) => line !== value && namesHidden(line.text)) ? [value] : lines;
}

export function shownValues(captions: Captions): Field[] {
  const fields: Field[] = [];
  const add = (label: string, face: Element, caption: Run, run?: Run): void => {
    caption.role = 'caption';
    const lines = run ? linesOf(captions, caption, run) : [];
    for (const line of lines) line.role = 'value';
    if (run && lines.length > 1) [face, run] = [holderOf(lines.map((line) => line.el)), { ...run, text: lines.map((line) => line.text).join(' ') }];
    fields.push({ ...newField('shown', face, caption.zone), label: bare(label), rule: 'shown', caption, run, box: run?.box ?? boxOf(face) });
  };
  const below = new Map<unknown, Run>();
  for (const run of captions.sight.runs) {
    const over = !run.role && !run.button && run.text.length <= 60 && hasWords(run.text) ? captions.near.above(run) : undefined;
    // In a column of figures with their captions beside them, what is over a figure is not its caption.
    const left = over && captions.near.left(run);
    const hasOwn = isRun(left) && !left.role && !isFigure(left.text);
    if (over && !hasOwn && run.box.top - over.box.bottom < 16 && Math.abs(run.box.left - over.box.left) < 12 && stepsToCommon(run.el, elementOfThing(over)) <= 3) below.set(over, run);
  }
  for (const run of captions.sight.runs) {
    if (!captions.isFree(run) || run.button || run.text.length > 40 || !/\p{L}/u.test(run.text)) continue;
    if (!endsInColon(run.text) && !run.el.closest(CELL) && isMessage(run.el)) continue;
    const right = captions.near.right(run);
    const cell = valueCell(run);
    const value = isRun(right) && !right.role && !endsInColon(right.text) && stepsToCommon(run.el, right.el) <= 3 && (!cell || cell.contains(right.el)) ? right : undefined;
    const under = below.get(run);
    const inline = /^([^:：]{1,24}[:：])\s*(\S.*)$/.exec(run.text);
    if (inline && !/\d:$/.test(inline[1]!)) {
      add(inline[1]!, run.el, run, { ...run, text: inline[2]! });
    } else if (under && (!value || stepsToCommon(run.el, under.el) < stepsToCommon(run.el, value.el) || look(run) === look(value)) && (isFigure(under.text) || (readsAsCaption(run) && !readsAsCaption(under) && !isHeading(run)))) {
      add(run.text, under.el, run, under);
    } else if (value && (cell || isFigure(value.text) || (readsAsCaption(run) && look(run) !== look(value)) || endsInColon(run.text))) {
      if (!value.button || readsAsCaption(run) || cell?.querySelector('input[type=hidden]') || cell?.contains(value.el)) add(run.text, cell ?? value.el, run, value);
    } else if (cell && !value && (readsAsCaption(run) || cell.querySelector('input[type=hidden]')) && boxOf(cell).width > 0 && !cell.querySelector('table')) {
      add(run.text, cell, run);
    }
  }
  return fields;
}
