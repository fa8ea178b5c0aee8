// What a field's pop-up, dialog or window offers.
import { classOf, focused, isDisabled, isShown, prefer } from '../dom';
import { buttonNames } from '../find/buttons';
import { nextPageIn } from '../grid/pager';
import { idOf } from '../handles';
import { isVeil } from '../scan/layers';
import { keyOf } from '../text';
import { calendarIn, type Calendar } from './calendar';
import { itemsIn, sightIn, touchesField, type Item } from './popup';

const BUTTONS = {
  confirm: /^(ok|确定|确认|完成|select|选择|choose|apply|done)$/,
  cancel: /^(cancel|close|取消|关闭|×|✕|x)$/,
  search: /^(search|find|go|filter|query|查询|搜索|查找|检索)$/,
};

export interface Offer {
  open: boolean;
  /** It stands apart from the field, as a dialog or a window does. */
  dialog: boolean;
  items: Item[];
  calendar?: Calendar;
  /** Its search box, and its buttons. */
  box?: number;
  confirm?: number;
  cancel?: number;
  search?: number;
  next?: number;
}

export function offerIn(roots: Element[], face?: Element): Offer {
  if (!roots.length) return { open: false, dialog: false, items: [] };
  const sight = sightIn(roots);
  const calendar = calendarIn(roots, sight);
  const boxes = sight.fields.filter((field) => field.kind === 'text' && !field.face.matches('[readonly],:disabled')).map((field) => field.face);
  const box = boxes.find((el) => el === focused()) ?? boxes[0];
  const button = (pattern: RegExp): number | undefined => {
    const fits = (el: Element): boolean => buttonNames(el).some((name) => pattern.test(keyOf(name))) && isShown(el) && !isDisabled(el);
    // "Select" on each row picks that row, and a pager's "OK" turns the page.
    const found = prefer(sight.buttons.filter(fits), (el) => !/pag(e|in)/i.test(classOf(el))).filter((el, _, all) => all.length < 3 || !el.closest('tr')).at(-1);
    return found && idOf(found);
  };
  const next = calendar ? undefined : nextPageIn(sight.buttons);
  return {
    open: true,
    dialog: !face || roots.some(isVeil) || (!calendar && !!button(BUTTONS.cancel) && !!roots[0]?.querySelector('tr,iframe')) || !roots.some((root) => touchesField(root, face)),
    items: calendar ? [] : itemsIn(roots, sight),
    calendar,
    box: box && idOf(box),
    confirm: button(BUTTONS.confirm), cancel: button(BUTTONS.cancel), search: button(BUTTONS.search),
    next: next && idOf(next),
  };
}
