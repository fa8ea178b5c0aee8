package browser

import (
	"context"

	"github.com/chromedp/cdproto/page"
)

// Dialog is a confirm or prompt of the browser's own. The page stands still until it is answered.
type Dialog struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
	Default string `json:"default,omitempty"`
	window  *window
}

func (w *window) watchDialogs() {
	p := w.page
	on(w.session, page.JavascriptDialogOpening, func(event page.EventJavascriptDialogOpening) {
		p.update(func() {
			switch event.Type {
			case page.DialogTypeConfirm, page.DialogTypePrompt:
				p.dialog = &Dialog{Kind: string(event.Type), Message: event.Message, Default: event.DefaultPrompt, window: w}
				p.halt()
				return
			case page.DialogTypeAlert:
				p.activity.Alerts = note(p.activity.Alerts, event.Message)
			default: // "Leave this page?": the caller asked to
			}
			send(w.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		})
	})
	on(w.session, page.JavascriptDialogClosed, func(event page.EventJavascriptDialogClosed) {
		p.update(func() { p.dialog, p.accepted = nil, event.Result })
	})
}

// Dialog returns the question that waits, or nil.
func (p *Page) Dialog() *Dialog {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dialog
}

// AwaitAnswer blocks until no dialog waits, and reports whether the last one was accepted.
func (p *Page) AwaitAnswer(ctx context.Context) (accepted bool, err error) {
	err = p.until(ctx, func() bool {
		accepted = p.accepted
		return p.dialog == nil
	})
	return accepted, err
}

// Answer closes the dialog that waits, if any.
func (p *Page) Answer(ctx context.Context, accept bool, text string) error {
	dialog := p.Dialog()
	if dialog == nil {
		return nil
	}
	p.update(func() { p.steps++ })
	if text == "" {
		text = dialog.Default
	}
	if _, err := call(ctx, dialog.window.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text}); err != nil {
		return err
	}
	return p.until(ctx, func() bool { return p.dialog != dialog })
}
