// Radio buttons and check boxes that share one caption.
import { attr, boxOf, holderOf, lineage, overlapY, parentOf, stepsToCommon, union } from '../dom';
import type { Captions } from './captions';
import { entriesIn, isToggle, newField } from './controls';
import { isField, isRun } from './neighbours';
import { isHeading } from './sections';
import { bare, hasWords, textOf } from '../text';
import type { Field, Run } from './types';

const FAR = 250;

function collect(captions: Captions): Field[][] {
  // A box of nothing but check boxes and their captions is a group, on however many lines.
  const mixed = new Set<Element>();
  const strangers = [...captions.sight.fields.filter((field) => field.kind !== 'checkbox').map((field) => field.face), ...captions.sight.runs.filter((run) => !run.role && hasWords(run.text)).map((run) => run.el)];
  for (let el of strangers as (Element | null)[]) for (; el && !mixed.has(el); el = parentOf(el)) mixed.add(el);
  const groups = new Map<unknown, Field[]>();
  const groupOf = new Map<Field, unknown>();
  for (const field of captions.sight.fields.filter(isToggle)) {
    const name = field.kind === 'radio' ? attr(field.native ?? field.face, 'name') : '';
    // Else a box joins the one before it on its line.
    let before = captions.near.left(field);
    if (isRun(before) && before.role === 'caption') before = captions.near.left(before);
    const neighbour = isField(before) && before.kind === field.kind ? groupOf.get(before) : undefined;
    const key = name || field.face.closest('[role=radiogroup]') || neighbour || lineage(field.face).findLast((outer) => !mixed.has(outer)) || (field.kind === 'radio' ? field.face.parentElement : field);
    groupOf.set(field, key);
    const members = groups.get(key);
    if (members) members.push(field);
    else groups.set(key, [field]);
  }
  return [...groups.values()];
}

/** The group's caption: before its first member, in the cell before, or above it. */
function leadIn(captions: Captions, group: Field, first: Field): Run | undefined {
  const left = captions.near.left(first.caption && first.caption.box.left < first.box.left ? first.caption : first);
  // What stands far to the left is another column of the page, unless the two have a row to themselves.
  const sharesRow = (run: Run): boolean => !!run.el.closest('tr')?.contains(first.face) || entriesIn(lineage(group.face)[stepsToCommon(group.face, run.el)]) === entriesIn(group.face);
  if (captions.isFree(left) && (group.box.left - left.box.right < FAR || sharesRow(left))) return left;
  const cell = captions.previousCell(first, group.face);
  const above = captions.near.above(group);
  if (cell || group.members!.length === 1) return cell;
  if (captions.isFree(above) && !above.button?.matches('a,button') && (!isHeading(above) || above.el.localName === 'legend')) return above;
  // The caption of a tall list is not level with its first line, and a list that scrolls has no neighbours outside itself.
  const before = captions.preceding(group);
  return before && before.box.right <= group.box.left + 4 && overlapY(before.box, boxOf(group.face)) > 0 ? before : undefined;
}

export function groupToggles(captions: Captions): Field[] {
  const groups: Field[] = [];
  for (const members of collect(captions)) {
    const first = members[0]!;
    const common = holderOf(members.map((member) => member.face));
    const group: Field = { ...newField(first.kind === 'radio' ? 'radios' : 'checkboxes', common, first.zone), members };
    group.box = members.map((member) => member.box).reduce(union);
    const run = leadIn(captions, group, first);
    if (run && members.length === 1) {
      // "Active  [x] Yes": the box goes by either text.
      run.role = 'caption';
      first.aliases.push(bare(run.text));
      if (/^(yes|on|是|有)$/i.test(first.label)) [first.label, first.aliases] = [bare(run.text), [first.label]];
      continue;
    }
    const declared = common.closest('[role=radiogroup]');
    const named = declared && common.ownerDocument.getElementById(attr(declared, 'aria-labelledby'));
    if (run) captions.take(group, run, 'group');
    else if (declared) group.label = bare(named ? textOf(named) : attr(declared, 'aria-label'));
    if (group.label) groups.push(group);
  }
  return groups;
}
