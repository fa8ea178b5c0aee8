// Typing into a plain box in one call. Where nothing listens for keys, the editor's own command gives the page the same
// trusted input event as a keyboard would.
import { focused } from '../dom';
import { hearsEdits } from '../hooked';
import type { Field } from '../scan/types';
import { settle } from '../wait';
import { enter, leave } from './edit';
import { popupsOf } from './popup';
import type { FieldState } from './state';

/** How far it came. It stops where a pop-up needs Go's attention. */
export type Stage = 'untouched' | 'typed' | 'left' | 'done';

const insert = (field: Field, text: string): boolean => enter(field) && field.face.ownerDocument.execCommand('insertText', false, text);

export async function typeAndLeave(find: () => Field | undefined, text: string): Promise<Stage> {
  const field = find();
  if (!field || !insert(field, text)) return 'untouched';
  const isCalm = async (): Promise<boolean> => {
    const now = (await settle()) ? find() : undefined;
    return !!now && !popupsOf(now).length;
  };
  if (!(await isCalm())) return 'typed';
  leave();
  return (await isCalm()) ? 'done' : 'left';
}

/** Types only into the plainest of boxes, where nothing listens to it or to what loses the focus. The page cannot react, so there is no wait. */
export function typeUnheard(field: Field, box: FieldState, text: string): boolean {
  const plain = (box.kind === 'textarea' || box.type === 'text') && !box.readonly && !box.disabled && !box.keys && !box.nativePicker && !box.carriers.length;
  const fits = text !== box.value && (!box.maxLength || text.length <= box.maxLength);
  if (!plain || !fits || [field.face, focused() ?? field.face].some(hearsEdits) || !insert(field, text)) return false;
  leave();
  return true;
}
