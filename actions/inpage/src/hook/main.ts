// Runs in the page's own world, before its scripts. Those may replace any built-in later, so the hook
// keeps what it needs at the start and uses plain loops.
import { watchListeners } from './listeners';
import { explainModalDialog } from './modal';
import { watchRequests } from './requests';
import { watchScripts } from './scripts';
import { watchTimers } from './timers';
import { answerQuestions, startLoad } from './work';

// A frame keeps its window when its first document replaces the blank one, and the hook runs again.
const installed = Symbol.for('erpclerk');
if (!(installed in window)) {
  Object.defineProperty(window, installed, { value: true });
  watchTimers();
  watchRequests();
  watchScripts();
  watchListeners();
  explainModalDialog();
  answerQuestions();
} else {
  startLoad();
}
