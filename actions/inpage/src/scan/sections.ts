// The titles under which something stands: of its sections, dialogs, tab pages, tables and frames.
import { attr, boxOf, classOf, isFloating, isFrame, isShown, lineage, overlapX, remember, styleOf } from '../dom';
import { bare, hasWords, textOf } from '../text';
import { ENTRY } from './controls';
import type { Run } from './types';

const TITLE = /title|head(er|ing)?(\b|_)|legend|caption|listtop|\bhd\b/i;

function looksLikeTitle(el: Element): boolean {
  if (/^(h[1-6]|legend|caption|summary|header)$/.test(el.localName) || attr(el, 'role') === 'heading') return true;
  if (el.localName === 'tr') {
    const cells = (el as HTMLTableRowElement).cells;
    const cell = cells[0];
    return cells.length === 1 && !!cell && (cell.localName === 'th' || TITLE.test(classOf(cell) + classOf(el)) || isBold(cell) || cell.colSpan > 1);
  }
  const onlyHeading = el.localName === 'li' && el.querySelector('h1,h2,h3,h4,h5,h6')?.textContent.trim() === el.textContent.trim();
  return !/^(label|td|th|span)$/.test(el.localName) && (TITLE.test(classOf(el)) || isBold(el) || onlyHeading);
}

function isBold(el: Element): boolean {
  const inner = el.childElementCount === 1 && el.firstElementChild!.textContent.trim() === el.textContent.trim() ? el.firstElementChild! : el;
  return Number(styleOf(inner).fontWeight) >= 600;
}

export function isHeading(run: Run): boolean {
  return !!run.el.closest('h1,h2,h3,h4,h5,h6,legend,caption,[role=heading]') || ((run.el.closest<HTMLTableCellElement>('td,th')?.colSpan ?? 1) > 1 && isBold(run.el));
}

/** The first words of a title bar, without its buttons. */
function titleText(el: Element): string {
  const part = el.childElementCount > 1 ? [...el.querySelectorAll('h1,h2,h3,h4,h5,h6,label,span,b,strong,a,div')].find((inner) => !inner.closest('button') && hasWords(textOf(inner)) && !inner.querySelector('button,ul')) : undefined;
  const own = [...el.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && hasWords(node.nodeValue!));
  const text = bare(textOf(own ? el : (part ?? el)).replace(/[×✕✖]/g, ''));
  return text.length <= 60 && hasWords(text) ? text : '';
}

export class Sections {
  private readonly before = new Map<Element, string>();
  private readonly titles = new Map<Element, string[]>();

  /** `captions` are the elements of texts that name a field, which therefore title nothing. `groups` title their boxes. */
  constructor(private readonly captions: Set<Element>, private readonly groups: Map<Element, string>) {}

  /** Innermost first. */
  of(el: Element): string[] {
    const own = lineage(el).flatMap((outer) => remember(this.titles, outer, () => this.at(outer)));
    return [...new Set([this.groups.get(el) ?? '', ...own, bare(el.ownerDocument.title)])].filter(Boolean);
  }

  private at(el: Element): string[] {
    const role = attr(el, 'role');
    const titles: string[] = [];
    if (isFrame(el)) titles.push(attr(el, 'title'), attr(el, 'name'));
    if (/dialog|region|tabpanel|group|form|grid|table/.test(role) || /^(section|form|dialog|table)$/.test(el.localName)) {
      const named = el.ownerDocument.getElementById(attr(el, 'aria-labelledby'));
      titles.push(named ? titleText(named) : attr(el, 'aria-label'));
    }
    // A title bar titles the buttons in it too.
    if (el.localName !== 'tr' && TITLE.test(classOf(el)) && !el.querySelector(ENTRY)) titles.push(this.titleOf(el));
    titles.push(this.cellBefore(el), this.sideTitle(el), this.headingBefore(el), this.columnTitle(el), this.openTab(el));
    return titles.map(bare);
  }

  private titleOf(el: Element): string {
    if (el.textContent.length > 2000 || !isShown(el) || [el, ...el.querySelectorAll('*')].some((inner) => this.captions.has(inner))) return '';
    return titleText(el);
  }

  /** The nearest title among the element's earlier siblings. Each sibling is looked at once, however many follow it. */
  private headingBefore(el: Element): string {
    const passed: Element[] = [];
    let title = '';
    for (let at: Element | null = el; at; at = at.previousElementSibling) {
      if (this.before.has(at)) {
        title = this.before.get(at)!;
        break;
      }
      passed.push(at);
      const previous = at.previousElementSibling;
      // A floating box opens with its title, in whatever dress.
      const opensBox = !!previous && !previous.previousElementSibling && isFloating(previous.parentElement ?? previous) && !previous.querySelector(ENTRY);
      if (previous && (opensBox || looksLikeTitle(previous)) && !previous.querySelector('table tr+tr,th+th') && (title = this.titleOf(previous))) break;
    }
    for (const at of passed) this.before.set(at, title);
    // A dialog that hangs at the end of the page does not stand under the page's last heading.
    return styleOf(el).position === 'fixed' ? '' : title;
  }

  /** Sections side by side in a table, each under a heading cell of an earlier row. */
  private columnTitle(el: Element): string {
    if (el.localName !== 'td') return '';
    const rows = (el.closest('table') as HTMLTableElement).rows;
    const heads = [...(rows[0]?.cells ?? [])];
    if (heads.length < 2 || heads.includes(el as HTMLTableCellElement) || !heads.every((head) => isBold(head) && !head.querySelector(ENTRY))) return '';
    const head = heads.find((cell) => overlapX(boxOf(cell), boxOf(el)) > boxOf(el).width / 2);
    return head ? this.titleOf(head) : '';
  }

  /** A cell of text that names no field titles the cell of fields after it. */
  private cellBefore(el: Element): string {
    const previous = el.localName === 'td' ? el.previousElementSibling : null;
    return previous && !previous.querySelector(`${ENTRY},a,table`) && el.querySelector(ENTRY) && /\p{L}/u.test(previous.textContent) && !el.closest('table')?.querySelector(':scope>*>tr>th+th') ? this.titleOf(previous) : '';
  }

  /** A cell that spans rows at their left titles them. */
  private sideTitle(el: Element): string {
    let row = el.localName === 'tr' ? el : null;
    for (let above = 0; row && above < 30; above++, row = row.previousElementSibling) {
      const first = (row as HTMLTableRowElement).cells?.[0];
      if (first && first.rowSpan > 1) return first.rowSpan > above && !first.querySelector(ENTRY) ? this.titleOf(first) : '';
    }
    return '';
  }

  /** A tab page goes by the chosen tab of the strip before it. */
  private openTab(el: Element): string {
    let strip = el.previousElementSibling;
    while (strip && !strip.checkVisibility()) strip = strip.previousElementSibling;
    if (!strip || !(strip.localName === 'ul' || /tab(?!le)/i.test(classOf(strip) + attr(strip, 'role')))) return '';
    const chosen = [...strip.querySelectorAll('*')].find((tab) => attr(tab, 'aria-selected') === 'true' || /(^|[\s_-])(on|active|selected|current|this|checked)(\s|$)/i.test(classOf(tab)));
    return chosen ? titleText(chosen) : '';
  }
}
