// A calendar is a month's days in order, under the month's name and arrows.
import { attr, boxOf, classOf, isDisabled, isShown, outerBox, prefer } from '../dom';
import { buttonNames } from '../find/buttons';
import { idOf } from '../handles';
import { ownsMouse } from '../hooked';
import type { Run, Sight } from '../scan/types';
import { textOf } from '../text';
import { valueOf } from './state';

const ENGLISH = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const CHINESE = ['一', '二', '三', '四', '五', '六', '七', '八', '九', '十', '十一', '十二'];

interface Month {
  year: number;
  month: number;
  /** The days of that month, from the first. 0 for one that cannot be picked. */
  days: number[];
}

export interface Calendar extends Month {
  /** The month beside the first. */
  second?: Month;
  /** Arrows, by the months that they turn. */
  turns: Record<string, number>;
}

function daysOf(runs: Run[]): Run[] {
  const numbers = runs.filter((run) => /^\d{1,2}$/.test(run.text));
  for (let first = 0; first < numbers.length; first++) {
    let count = 0;
    while (Number(numbers[first + count]?.text) === count + 1) count++;
    if (count >= 28) return numbers.slice(first, first + count);
  }
  return [];
}

const idsOf = (days: Run[]): number[] => days.map((day) => (isDisabled(day.el) ? 0 : idOf(day.el)));

function monthIn(text: string): { year: number; month: number } | undefined {
  const year = /(?:19|20)\d\d/.exec(text)?.[0];
  if (!year) return undefined;
  const english = ENGLISH.findIndex((name) => new RegExp(`\\b${name}[a-z]*\\b`, 'i').test(text)) + 1;
  const chinese = CHINESE.indexOf(/(十[一二]?|[一二三四五六七八九十])\s*月/.exec(text)?.[1] ?? /(十[一二])/.exec(text)?.[1] ?? '') + 1;
  const numeric = Number(/\b(0?[1-9]|1[0-2])\b/.exec(text.replace(year, ' '))?.[1] ?? 0);
  const month = english || chinese || numeric;
  return month ? { year: Number(year), month } : undefined;
}

/** Arrows are read by what they say, else by where they stand: the outer of two pairs turns the year. */
function arrowsOf(candidates: Element[], middle: number): Record<string, number> {
  const turns: Record<string, number> = {};
  const says = (el: Element): string => `${buttonNames(el).join(' ')} ${classOf(el)}`;
  const outermost = candidates.filter((el) => !candidates.some((other) => other !== el && other.contains(el)));
  // The month's name may have an arrow too, which opens a list.
  const arrows = prefer(outermost, (el) => /prev|next|[上下<‹«◀←>›»▶→]/i.test(says(el)));
  const back = (el: Element): boolean => (/prev|decrement|上|[<‹«◀←]/i.test(says(el)) ? true : /next|increment|下|[>›»▶→]/i.test(says(el)) ? false : outerBox(el).left < middle);
  for (const sign of [-1, 1]) {
    const side = arrows.filter((el) => back(el) === sign < 0).sort((a, b) => sign * (outerBox(a).left - outerBox(b).left));
    const byYear = (el: Element, i: number): boolean => /year|年/i.test(says(el)) || (!/month|月/i.test(says(el)) && side.length === 2 && i === 1 && !/year|年/i.test(says(side[0]!)));
    side.forEach((el, i) => (turns[sign * (byYear(el, i) ? 12 : 1)] ??= idOf(el)));
  }
  return turns;
}

export function calendarIn(roots: Element[], sight: Sight): Calendar | undefined {
  const days = daysOf(sight.runs);
  if (!days.length) return undefined;
  const top = outerBox(days[0]!.el).top;
  const over = (el: Element): boolean => outerBox(el).bottom <= top + 2;
  const before = sight.runs.slice(0, sight.runs.indexOf(days[0]!)).filter((run) => over(run.el)).map((run) => run.text);
  const heading = [...sight.fields.filter((field) => over(field.face)).map((field) => valueOf(field)).filter((text) => text.length < 10), ...before].join(' ');
  // Some calendars name the year under the days, between its neighbours.
  const years = sight.runs.filter((run) => /^(19|20)\d\d$/.test(run.text));
  const shown = monthIn(heading) ?? monthIn(`${heading} ${years[Math.floor(years.length / 2)]?.text ?? ''}`);
  if (!shown) return undefined;
  const scopes = [...roots, days[0]!.el.ownerDocument.body].filter((scope, i) => i < roots.length || !roots.some((root) => root.ownerDocument === scope.ownerDocument));
  const candidates = scopes.flatMap((scope) => [...scope.querySelectorAll('*')]).filter((el) => {
    const arrowLike = sight.buttons.includes(el) || ownsMouse(el) || /prev|next/i.test(classOf(el) + attr(el, 'title'));
    return arrowLike && isShown(el) && over(el) && boxOf(el).width < 70 && !el.matches('input[type=text],select') && /^[^\p{L}\p{N}]*$|prev|next|^[上下]/iu.test(textOf(el)) && !/close|关闭|[×✕]/i.test(classOf(el) + buttonNames(el).join());
  });
  const rest = sight.runs.slice(sight.runs.indexOf(days.at(-1)!) + 1);
  const later = daysOf(rest);
  const named = later[0] && monthIn(rest.slice(0, rest.indexOf(later[0])).filter((run) => over(run.el)).map((run) => run.text).join(' '));
  const row = days.slice(7, 14).map((day) => outerBox(day.el).left);
  return { ...shown, days: idsOf(days), second: named && { ...named, days: idsOf(later) }, turns: arrowsOf(candidates, (Math.min(...row) + Math.max(...row)) / 2 + 8) };
}
