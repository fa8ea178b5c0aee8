// One pass over what is drawn, collecting texts, fields, buttons, grids and frames.
import { attr, boxOf, childrenOf, isElement, isFrame, isInput, isParked, overlapY, parentOf, styleOf, union, type Box } from '../dom';
import { GridFinder, Learned } from '../grid/detect';
import { Refusal } from '../refusal';
import { endsInColon, tidy, UNSEEN } from '../text';
import { watchShadow } from '../watch';
import { drawnFace, fieldAt } from './controls';
import type { Run, Sight, Zone } from './types';

/** Elements outside table rows, and levels of nesting, past which a page is refused. */
const MAX_ELEMENTS = 200_000;
const MAX_DEPTH = 500;
/** Texts further apart than this are two texts. */
const WORD_GAP = 14;
const BUTTON_ROLE = /^(button|link|tab|menuitem|menuitemcheckbox|menuitemradio|treeitem|option)$/;

interface Place {
  zone: Zone;
  button?: Element;
  pointer: boolean;
  hidden: boolean;
  depth: number;
}

function isButton(el: Element, pointer: boolean, place: Place): boolean {
  if (isInput(el)) return /^(submit|button|image|reset)$/.test(el.type);
  if (/^(button|summary)$/.test(el.localName) || (el.localName === 'a' && el.hasAttribute('href'))) return true;
  if (/^(label|body|html|form)$/.test(el.localName)) return false;
  return el.hasAttribute('onclick') || BUTTON_ROLE.test(attr(el, 'role')) || (pointer && !place.pointer);
}

/** True if nothing inside the element can be seen. */
function hidesContent(el: Element, style: CSSStyleDeclaration): boolean {
  if (style.opacity === '0' || style.contentVisibility === 'hidden') return true;
  const clips = style.overflowX !== 'visible' || style.overflowY !== 'visible';
  const placed = style.position === 'absolute' || style.position === 'fixed';
  if ((!clips && !placed) || style.display === 'inline' || /^(html|body)$/.test(el.localName)) return false;
  const box = boxOf(el);
  if (clips && (box.width <= 1 || box.height <= 1)) return true;
  return placed && (/^rect\([01]px, [01]px, [01]px, [01]px\)$/.test(style.clip) || (box.width > 0 && box.height > 0 && isParked(el, box)));
}

function startsZone(el: Element, style: CSSStyleDeclaration): boolean {
  const floats = style.position === 'fixed' || (style.position === 'absolute' && style.zIndex !== 'auto');
  return (floats || /auto|scroll/.test(style.overflowY)) && el.clientHeight > 60 && el.childElementCount > 0;
}

/** Whether a text begins another run than the open one: after a caption, as a caption of its own, or after a gap. */
function startsAnew({ run, last }: { run: Run; last: Box }, raw: string, box: Box): boolean {
  if (endsInColon(run.raw)) return !/^\s*[*＊]\s*$/.test(raw);
  if (endsInColon(raw) && /\p{L}{2}/u.test(raw) && /\d\s+$/.test(run.raw)) return true;
  return overlapY(last, box) > 0 && box.left - last.right > WORD_GAP && !/^\s/.test(raw);
}

class Walker {
  readonly sight: Sight = { runs: [], fields: [], buttons: [], grids: [], frames: [] };
  /** Drawn faces that are still to come, with the hidden control of each. */
  private readonly faces = new Map<Element, Element>();
  private readonly range: Range;
  private open?: { run: Run; last: Box };
  private elements = 0;

  constructor(doc: Document, private readonly grids?: GridFinder) {
    this.range = doc.createRange();
  }

  visit(el: Element, place: Place): void {
    if (++this.elements > MAX_ELEMENTS || place.depth > MAX_DEPTH) {
      throw new Refusal(`the page has more than ${MAX_ELEMENTS} elements outside its tables, or nests them more than ${MAX_DEPTH} deep`);
    }
    if (this.grids?.dataRows.has(el) || (isInput(el) && el.type === 'hidden')) return;
    const style = styleOf(el);
    const face = drawnFace(el, style);
    if (face) this.faces.set(face, el);
    if (style.display === 'none' || (face && face !== el)) return;
    const hidden = style.visibility !== 'visible';
    const field = hidden ? undefined : fieldAt(el, style, this.faces.get(el), place.zone);
    if (field) {
      this.close();
      this.sight.fields.push(field);
      // A drawn check box often holds its own caption.
      if (field.kind !== 'checkbox' && field.kind !== 'radio') return;
    }
    if (UNSEEN.test(el.localName) || hidesContent(el, style)) return;
    if (isFrame(el)) {
      if (!hidden) this.sight.frames.push(el);
      return;
    }
    const pointer = style.cursor === 'pointer';
    const button = !hidden && !field && isButton(el, pointer, place);
    if (button) this.sight.buttons.push(el);
    const apart = button || !/^(inline|contents)$/.test(style.display) || /^(label|br|img)$/.test(el.localName);
    if (apart) this.close();
    const firstRun = this.sight.runs.length;
    if (!hidden) this.grids?.consider(el);
    this.visitChildren(el, {
      zone: startsZone(el, style) ? { outer: place.zone, runs: 0 } : place.zone,
      button: button ? el : place.button,
      pointer, hidden, depth: place.depth + 1,
    });
    if (apart) this.close();
    if (this.grids?.headerRows.has(el)) for (const run of this.sight.runs.slice(firstRun)) run.role = 'header';
  }

  private visitChildren(el: Element, place: Place): void {
    if (el.shadowRoot) watchShadow(el.shadowRoot);
    const folded = el.localName === 'details' && !el.hasAttribute('open');
    for (const node of childrenOf(el)) {
      if (folded && (node as Element).localName !== 'summary') continue;
      if (isElement(node)) this.visit(node, place);
      else if (node.nodeType === Node.TEXT_NODE && !place.hidden) this.addText(node as Text, el.localName === 'slot' ? (node.parentElement ?? parentOf(el)!) : el, place);
    }
  }

  private addText(node: Text, el: Element, place: Place): void {
    const raw = node.data;
    const start = raw.search(/\S/);
    if (start < 0) {
      if (!this.open) return;
      this.open.run.raw += raw;
      // Padding typed between the characters of one caption.
      if (/[\u00a0\u2002\u2003\u3000]/.test(raw) && tidy(this.open.run.raw).length < 4) this.open.last = this.measure(node, 0, raw.length);
      return;
    }
    const box = this.measure(node, start, raw.trimEnd().length);
    if (box.right - box.left < 1 || box.bottom - box.top < 2 || isParked(el, box)) return;
    if (this.open && startsAnew(this.open, raw, box)) this.close();
    if (this.open) {
      const { run } = this.open;
      run.raw += raw;
      run.box = union(run.box, box);
      while (!run.el.contains(el) && run.el.parentElement) run.el = run.el.parentElement;
      this.open.last = box;
    } else {
      this.open = { run: { text: '', raw, el, box, zone: place.zone, button: place.button }, last: box };
    }
  }

  private measure(node: Text, start: number, end: number): Box {
    this.range.setStart(node, start);
    this.range.setEnd(node, end);
    const { left, top, right, bottom } = this.range.getBoundingClientRect();
    return { left, top, right, bottom };
  }

  close(): void {
    const run = this.open?.run;
    this.open = undefined;
    if (!run || !(run.text = tidy(run.raw))) return;
    run.zone.runs++;
    this.sight.runs.push(run);
  }
}

export function walk(root: Element, grids?: GridFinder): Sight {
  const walker = new Walker(root.ownerDocument, grids);
  walker.visit(root, { zone: { runs: 0 }, pointer: false, hidden: false, depth: 0 });
  walker.close();
  walker.sight.grids = grids?.finish() ?? [];
  return walker.sight;
}

/** Leaves the data rows of grids out: they are read cell by cell, when asked for. */
export function walkDocument(doc: Document): Sight {
  const learned = new Learned();
  for (;;) {
    const before = learned.size;
    const sight = walk(doc.documentElement, new GridFinder(learned));
    // What turned out to be no grid has had its rows passed over, and the rows of a late header have not.
    if (learned.size === before) return sight;
  }
}
