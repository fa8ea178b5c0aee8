// Text boxes that turn each entry into a tag before the caret.
import { attr, classOf, isShown, styleOf } from '../dom';
import { hasWords, textOf } from '../text';

const TAG = /(^|[\s_-])(tag|token|chip|item|choice|badge)(\s|$)/i;
const isFramed = (el: Element): boolean => styleOf(el).borderBottomWidth !== '0px';

/** The tags that share one frame with a box which has none of its own. */
export function tagsBefore(box: Element): Element[] {
  const frame = box.parentElement;
  if (!box.previousElementSibling || !frame || frame.matches('td,th,form,fieldset') || isFramed(box) || !isFramed(frame)) return [];
  return [...frame.children].filter((el) => el !== box && (el.hasAttribute('data-value') || TAG.test(classOf(el))) && isShown(el) && hasWords(textOf(el)));
}

export const tagText = (tag: Element): string => textOf(tag).replace(/^[×✕]\s*|\s*[×✕]$/g, '');

/** What takes a tag away. */
export const removerOf = (tag: Element): Element | undefined =>
  [...tag.querySelectorAll('*')].find((el) => isShown(el) && (/remove|close|delete/i.test(`${classOf(el)} ${attr(el, 'title')} ${attr(el, 'aria-label')} ${attr(el, 'data-role')}`) || /^[×✕]$/.test(textOf(el))));
