// Typing into a plain box in one call. Where nothing listens for keys, the editor's own command gives the page the same
// trusted input event as a keyboard would.
import type { Field } from '../scan/types';
import { settle } from '../wait';
import { enter, leave } from './edit';
import { popupsOf } from './popup';

/** How far it came. It stops where a pop-up needs Go's attention. */
export type Stage = 'untouched' | 'typed' | 'left' | 'done';

export async function typeAndLeave(find: () => Field | undefined, text: string): Promise<Stage> {
  const field = find();
  if (!field || !enter(field) || !field.face.ownerDocument.execCommand('insertText', false, text)) return 'untouched';
  const isCalm = async (): Promise<boolean> => {
    const now = (await settle()) ? find() : undefined;
    return !!now && !popupsOf(now).length;
  };
  if (!(await isCalm())) return 'typed';
  leave();
  return (await isCalm()) ? 'done' : 'left';
}
