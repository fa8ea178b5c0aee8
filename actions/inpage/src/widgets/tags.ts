// Text boxes that turn each entry into a tag before the caret.
import { attr, classOf, hasFrame, isShown, lineage, precedes, styleOf } from '../dom';
import { hasWords, textOf } from '../text';

const TAG = /(^|[\s_-])(tag|token|chip|item|choice|badge|value)(\s|$)/i;

/** The frame that is drawn around a box which has none of its own. */
export function frameAround(box: Element): Element | undefined {
  const frame = hasFrame(box) ? undefined : lineage(box).slice(1, box.parentElement?.localName === 'li' ? 6 : 4).find(hasFrame);
  return frame && !frame.matches('td,th,form,fieldset') && frame.textContent.length < 5000 && frame.querySelectorAll('input:not([type=hidden]),select,textarea').length === 1 ? frame : undefined;
}

/** The tags that stand before a box in its frame. */
export function tagsIn(frame: Element, box?: Element): Element[] {
  const isTag = (el: Element): boolean => (!box || (precedes(el, box) && !el.contains(box))) && isShown(el) && hasWords(textOf(el)) &&
    (el.hasAttribute('data-value') || ((el.localName === 'li' || TAG.test(classOf(el))) && !!removerOf(el)));
  const tags = [...frame.querySelectorAll('li,div,span')].filter(isTag);
  return tags.filter((tag) => !tags.some((outer) => outer !== tag && outer.contains(tag)));
}

/** What takes a tag away: it says so, or is the bare icon at the tag's end. */
export function removerOf(tag: Element): Element | undefined {
  const parts = [...tag.querySelectorAll('*')].filter(isShown);
  const says = (el: Element): boolean => /remove|close|delete/i.test(['class', 'title', 'aria-label', 'data-role'].map((name) => attr(el, name)).join()) || /^[×✕]$/.test(textOf(el));
  return parts.find(says) ?? parts.slice(-1).find((el) => !el.textContent && styleOf(el).cursor === 'pointer' && styleOf(tag).cursor !== 'pointer');
}
