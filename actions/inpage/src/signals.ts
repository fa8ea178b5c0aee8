// The hook and the script live in different worlds and share no objects. They talk by events on
// `performance`, which both can reach and which, unlike the window, keeps its listeners across document.open().
// The hook answers yes by cancelling the event.

/** An action starts: what is running now is background. */
export const BEGIN = 'erpclerk-begin';
/** Is work that the action caused still running? */
export const BUSY = 'erpclerk-busy';
/** From the hook: some work ended. */
export const PROGRESS = 'erpclerk-progress';
/** Does the related target, or an ancestor, listen for keys? */
export const HEARS_KEYS = 'erpclerk-keys';
/** Does the related target, or an ancestor, listen for anything that an edit without keys fires? */
export const HEARS_EDITS = 'erpclerk-edits';
/** Does the related target, or an ancestor, listen for the mouse? */
export const HEARS_MOUSE = 'erpclerk-mouse';
/** Does the related target itself listen for the mouse? */
export const OWNS_MOUSE = 'erpclerk-own-mouse';
