// The values on the page, sent to Go as changes since the last time.
import { shownButtons } from './find/buttons';
import { takeTripped } from './find/guard';
import { cellField, cellText, hasFields } from './grid/cells';
import { takeMessages } from './messages';
import { Page } from './scan/page';
import { fit, keyOf } from './text';
import { isPartOfWidget } from './widgets/popup';
import { valueOf } from './widgets/state';

/** A list longer than this is data to read, not a form whose changes are worth reporting. */
const FORM_ROWS = 50;

/** Key, label, row and value. */
type Entry = [string, string, number, string];

export interface Snapshot {
  /** The first of this document: it replaces what Go holds. */
  full: boolean;
  changed: Entry[];
  removed: string[];
  /** What can be used now: fields and tables that no dialog covers. Left out if it is as before. */
  shape?: string[];
  /** The first sentences on show that are no caption, value or button. Left out if they are as before. */
  prose?: string[];
  /** The keys of the grids that draw only the rows in view. */
  windowed: string[];
  buttons?: string[];
  messages: string[];
  titles: string;
  /** The captions of the password fields in login prompts. */
  passwords: string[];
  prompted: boolean;
  /** A guarded button that something tried to press. */
  tripped: string;
  serial: number;
}

/** `seen` is the serial of the last snapshot that Go took in. It drops one that came while the page was moving on. */
export interface SnapshotRequest {
  full: boolean;
  buttons: boolean;
  seen: number;
  /** The caption of the field by which the site's login prompt is known. */
  prompt: string;
}

let sent: Map<string, string> | undefined;
let sentShape = '';
let sentProse = '';
let last = { serial: 0, messages: [] as string[], tripped: '' };

function entries(page: Page, visit: (key: string, value: string, describe: () => [string, number]) => void): void {
  for (const field of page.fields) {
    if (field.label) visit(field.key, valueOf(field), () => [field.label, 0]);
  }
  for (const grid of page.grids) {
    if ((grid.rows.length > FORM_ROWS && !hasFields(grid)) || isPartOfWidget(grid.el)) continue;
    grid.rows.forEach((row, r) => {
      const number = r + 1 + (grid.first ?? 0);
      grid.columns.forEach((_, column) => visit(`${grid.key}@${number}:${column}`, cellText(grid, row, column), () => [cellField(grid, r, column)?.label ?? '', number]));
    });
  }
}

export function snapshot({ full, buttons, seen, prompt }: SnapshotRequest): Snapshot {
  const page = new Page();
  const dropped = seen !== last.serial && seen >= 0;
  last = { serial: last.serial + 1, messages: [...(dropped ? last.messages : []), ...takeMessages(page)], tripped: takeTripped() || (dropped ? last.tripped : '') };
  const before = full || dropped ? undefined : sent;
  const now = new Map<string, string>();
  const changed: Entry[] = [];
  entries(page, (key, value, describe) => {
    now.set(key, value);
    if (before?.get(key) !== value) changed.push([key, ...describe(), value]);
  });
  sent = now;
  const usable = [...page.fields.filter((field) => field.label && !page.layers.isVeiled(field.face)), ...page.grids.filter((grid) => !page.layers.isVeiled(grid.el))];
  const shape = usable.map((part) => part.key);
  const same = !!before && shape.join() === sentShape;
  sentShape = shape.join();
  const prose = page.runs.filter((run) => !run.button && !run.role && run.text.length < 300).slice(0, 100).map((run) => run.text);
  const sameProse = !!before && prose.join() === sentProse;
  sentProse = prose.join();
  return {
    full: !before, changed,
    removed: before ? [...before.keys()].filter((key) => !now.has(key)) : [],
    shape: same ? undefined : shape,
    prose: sameProse ? undefined : prose,
    windowed: page.grids.filter((grid) => grid.first !== undefined).map((grid) => grid.key),
    buttons: buttons ? shownButtons(page) : undefined,
    ...last,
    passwords: page.fields.filter((field) => field.kind === 'password' && page.isPrompt(field)).map((field) => field.label),
    prompted: !!prompt && page.fields.some((field) => field.kind !== 'shown' && fit(field.label, keyOf(prompt)) < Infinity && page.isPrompt(field)),
    titles: page.documents.map((doc) => doc.title).join('\n'),
  };
}
