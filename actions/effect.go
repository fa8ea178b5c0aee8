package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/erpclerk/erpclerk/browser"
)

// Caps on the changes and the new texts listed in one effect.
const maxChanged, maxNewTexts = 40, 5

// Effect is what an action changed.
type Effect struct {
	Value       *string         `json:"value,omitempty"`  // of one fill, as read back
	Filled      []Value         `json:"filled,omitempty"` // of several
	Overwritten []Overwritten   `json:"overwritten,omitempty"`
	Changed     []Value         `json:"changed,omitempty"`
	MoreChanged int             `json:"more_changed,omitempty"`
	Messages    []string        `json:"messages,omitempty"`
	Dialog      *browser.Dialog `json:"dialog,omitempty"`
	Downloads   []string        `json:"downloads,omitempty"`
	Appeared    []string        `json:"appeared,omitempty"` // buttons and menu items
	// NewText is what a press has brought onto a page that stayed, where nothing looks like a message.
	NewText []string `json:"new_text,omitempty"`
	// Blanked says that the filled values are gone and the form is as new, which is how many ERPs answer a save.
	Blanked bool  `json:"blanked,omitempty"`
	Page    *Page `json:"page,omitempty"`

	// Lost are the filled values that went when the form was blanked.
	Lost []Overwritten `json:"-"`

	own     map[string]bool // keys of the fields that the action filled
	buttons []string        // on show before a click
	tripped string          // a guarded button that something tried to press
	clicked bool
	posted  bool // the press sent something that can store
	loaded  bool
	moved   bool
	stirred bool // some value or part of the page has changed
}

// observe waits for the page to rest and fills the effect in.
func (t *Tab) observe(ctx context.Context, effect *Effect) error {
	titles := t.view.titles()
	for {
		if !t.stillAhead() {
			if err := t.settle(ctx); err != nil {
				return err
			}
		}
		t.noteActivity(effect)
		if effect.Dialog = t.page.Dialog(); effect.Dialog != nil {
			return nil
		}
		if err := t.compare(ctx, effect, titles); !errors.Is(err, browser.ErrInterrupted) {
			return err
		}
	}
}

func (t *Tab) noteActivity(effect *Effect) {
	activity := t.page.TakeActivity()
	effect.loaded, effect.posted = effect.loaded || activity.Loaded, effect.clicked && activity.Posted
	effect.Messages = append(effect.Messages, activity.Alerts...)
	effect.Downloads = append(effect.Downloads, activity.Downloads...)
	// A page that throws on each load would repeat itself in every effect.
	for _, thrown := range activity.ScriptErrors {
		if !slices.Contains(t.thrown, thrown) || !activity.Loaded {
			effect.Messages = append(effect.Messages, scriptError+thrown)
			t.thrown = append(t.thrown[max(0, len(t.thrown)-20):], thrown)
		}
	}
}

const scriptError = "script error: "

func (t *Tab) compare(ctx context.Context, effect *Effect, titles string) error {
	fresh, err := t.refresh(ctx, effect.buttons != nil)
	if err != nil {
		return err
	}
	isValue := func(text string) bool {
		return slices.ContainsFunc(effect.Filled, func(one Value) bool { return one.Value == text })
	}
	effect.Messages, effect.tripped = append(effect.Messages, slices.DeleteFunc(fresh.messages, isValue)...), fresh.tripped
	effect.stirred = effect.loaded || fresh.moved || len(fresh.changed)+len(fresh.prose) > 0
	effect.Overwritten, effect.Blanked = t.filled.check(t.view, effect.clicked && t.Sent())
	if effect.Blanked {
		effect.Lost, effect.Overwritten = effect.Overwritten, nil
	}
	// A page of plain text has no fields to tell it from the last one by.
	reloaded := effect.loaded && !fresh.returned && (t.view.titles() != titles || len(t.view.shape()) == 0)
	if effect.moved = effect.moved || fresh.moved || reloaded || effect.Blanked; effect.moved {
		if !t.Quiet {
			if effect.Page, err = t.describe(ctx, ReadPage{scanned: effect.loaded}); err != nil {
				return err
			}
			effect.Page.knownMenus, t.menus = slices.Equal(t.menus, effect.Page.Menus), effect.Page.Menus
		}
		if effect.loaded || !slices.ContainsFunc(fresh.changed, func(change entry) bool { return !floats(change.key) }) {
			return err
		}
	}
	for _, change := range fresh.changed {
		told := func(other Overwritten) bool { return other.Value == change.Value }
		echo := t.filled.has(change.key) // the same value in the ERP's spelling
		if change.Label == "" || change.Row > 0 && change.Value.Value == "false" && effect.loaded || echo || effect.own[change.key] || slices.ContainsFunc(effect.Overwritten, told) {
			continue
		}
		if len(effect.Changed) == maxChanged {
			effect.MoreChanged++
		} else if !effect.moved || change.Row == 0 && !floats(change.key) && change.Value.Value != "" {
			effect.Changed = append(effect.Changed, change.Value)
		}
	}
	if effect.clicked && t.Sent() && !effect.moved && len(effect.Messages) == 0 {
		effect.NewText = fresh.prose[:min(len(fresh.prose), maxNewTexts)]
	}
	for _, button := range fresh.buttons {
		if !effect.moved && len(effect.Appeared) < maxChanged && len(button) > 1 && !slices.Contains(effect.buttons, button) {
			effect.Appeared = append(effect.Appeared, button)
		}
	}
	return err
}

// Moved reports whether the action brought another page, a dialog, or the same page anew.
func (e *Effect) Moved() bool { return e.moved || e.loaded }

// Text implements Result.
func (e *Effect) Text() string {
	var out lines
	out.list("overwritten", " · ", mapped(e.Overwritten, Overwritten.Text))
	out.list("", "\n", mapped(e.Filled, Value.Text))
	changed := mapped(e.Changed, Value.Text)
	if e.MoreChanged > 0 {
		changed = append(changed, fmt.Sprintf("and %d more", e.MoreChanged))
	}
	out.list("changed", " · ", changed)
	out.list("message", "\nmessage: ", e.Messages)
	out.list("new text", " · ", e.NewText)
	out.list("downloaded", " · ", e.Downloads)
	out.list("appeared", " · ", e.Appeared)
	if e.Blanked {
		out.add("The form is blank again.")
	}
	if e.Dialog != nil {
		out.add("%s: %q waits for answer_dialog", e.Dialog.Kind, e.Dialog.Message)
	}
	if e.Page != nil {
		out.add("%s", e.Page.text(e.Messages))
	}
	switch {
	case len(out) > 0:
		return out.String()
	case e.posted:
		return "Done. The ERP was sent a request and may have stored it, and the page looks as before."
	}
	return "Done. Nothing on the page changed."
}

// Text says the value with its caption.
func (v Value) Text() string { return v.name() + " = " + oneLine(v.Value) }

// result keeps a nil effect from becoming a non-nil Result.
func result(effect *Effect, err error) (Result, error) {
	if effect == nil {
		return nil, err
	}
	return effect, err
}
