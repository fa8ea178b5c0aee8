/**
 * Chromium has no showModalDialog, and a script cannot be paused to wait for a window. Pages that test for it
 * have a fallback, so it stays undefined; for those that just call it, the script error is made to say what is wrong.
 */
export function explainModalDialog(): void {
  const report = window.alert.bind(window);
  window.addEventListener('error', (event) => {
    if (String(event.message).indexOf('showModalDialog') >= 0) {
      report('This page opens its picker with showModalDialog, which Chromium does not have. Type the code, or use a version of the page that is not made for Internet Explorer.');
    }
  });
}
