// The page as a person reads it: every visible document, scanned, and kept until it changes.
import { attr, documentIn, frameOf, isShown, precedes } from '../dom';
import type { Grid } from '../grid/types';
import { Refusal } from '../refusal';
import { rules, rulesKey, withholds } from '../rules';
import { keyOf } from '../text';
import { versionOf } from '../watch';
import { Captions } from './captions';
import { layerOf, Layers } from './layers';
import { Sections } from './sections';
import type { Field, Run, Sight } from './types';
import { walkDocument } from './walk';
import { withhold } from './withhold';

const MAX_FIELDS = 20_000;

interface Scan extends Sight {
  version: number;
  rules: string;
  sections: Sections;
}

const scans = new WeakMap<Document, Scan>();

function framePath(el: Element): string {
  const frame = el.ownerDocument === document ? null : frameOf(el);
  return frame ? `${framePath(frame)}${attr(frame, 'name') || [...frame.ownerDocument.querySelectorAll('iframe,frame')].indexOf(frame)}/` : '';
}

/** Keys are made of what a redraw keeps: the frame, whether it floats, the caption, and the count of that caption. */
function assignKeys(root: Element, fields: Field[], grids: Grid[]): void {
  const frame = framePath(root);
  const seen = new Map<string, number>();
  const floats = new Map<object, string>();
  const key = (prefix: string, name: string): string => {
    const base = `${frame}${prefix}${name}`;
    seen.set(base, (seen.get(base) ?? 0) + 1);
    return `${base}#${seen.get(base)}`;
  };
  const prefix = (el: Element): string => (layerOf(el) === root ? '' : '^');
  for (const field of fields) {
    if (!floats.has(field.zone)) floats.set(field.zone, prefix(field.face));
    field.key = key(floats.get(field.zone)!, keyOf(field.label));
  }
  for (const grid of grids) grid.key = key(prefix(grid.el), `[${keyOf(grid.columns.filter(Boolean).slice(0, 3).join())}]`);
}

function scanOf(doc: Document, fresh: boolean): Scan {
  const version = versionOf(doc);
  let scan = scans.get(doc);
  // Whose record a form shows can change without the document changing.
  if (!scan || fresh || scan.version !== version || scan.rules !== rulesKey || rules.rows) {
    const sight = walkDocument(doc);
    if (sight.fields.length > MAX_FIELDS) throw new Refusal(`the page has more than ${MAX_FIELDS} fields outside its tables`);
    const fields = new Captions(sight).assign().sort((a, b) => (a.face === b.face ? 0 : precedes(a.face, b.face) ? -1 : 1));
    assignKeys(doc.documentElement, fields, sight.grids);
    const captions = new Set(fields.flatMap((field) => (field.caption && field.kind !== 'shown' && !field.caption.el.contains(field.face) ? field.caption.el : [])));
    for (const run of sight.runs) if (run.role === 'header') captions.add(run.el);
    const groups = new Map(fields.flatMap((group) => (group.members ?? []).map((member) => [member.face, group.label] as const)));
    scans.set(doc, (scan = { ...sight, fields, version, rules: rulesKey, sections: new Sections(captions, groups) }));
    if (withholds()) withhold(scan);
  }
  return scan;
}

export class Page {
  readonly documents: Document[] = [];
  readonly runs: Run[];
  readonly fields: Field[];
  readonly buttons: Element[];
  readonly grids: Grid[];
  readonly layers = new Layers();

  /** `fresh` scans again: styles such as :hover show things without changing the document. */
  constructor(fresh = false) {
    const parts: Scan[] = [];
    const add = (doc: Document | null): void => {
      if (!doc?.documentElement) return;
      const scan = scanOf(doc, fresh);
      this.documents.push(doc);
      parts.push(scan);
      for (const frame of scan.frames) if (isShown(frame)) add(documentIn(frame));
    };
    add(document);
    const all = <T>(of: (part: Scan) => T[]): T[] => ([] as T[]).concat(...parts.map(of)); // many times faster than flatMap
    this.runs = all((part) => part.runs);
    this.fields = all((part) => part.fields);
    this.buttons = all((part) => part.buttons);
    this.grids = all((part) => part.grids);
  }

  /** Whether a field is on show in a form as small as a login's. A page of settings has a password field too. */
  isPrompt(field: Field): boolean {
    const around = field.face.closest('form') ?? layerOf(field.face);
    return !this.layers.isVeiled(field.face) && this.fields.filter((other) => other.kind !== 'shown' && around.contains(other.face) && layerOf(other.face) === layerOf(field.face)).length <= 7;
  }

  /** The titles under which an element stands, innermost first, out through its frames. */
  titles(el: Element): string[] {
    const frame = el.ownerDocument === document ? null : frameOf(el);
    return [...new Set([...(scans.get(el.ownerDocument)?.sections.of(el) ?? []), ...(frame ? this.titles(frame) : [])])];
  }
}
