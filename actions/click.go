package actions

import (
	"context"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Click presses a button, link, tab or menu item.
type Click struct {
	Label  string `json:"label" jsonschema:"Its whole caption, such as Save or 保存. With row, also a column's header"`
	Row    *Row   `json:"row,omitempty"`
	Within string `json:"within,omitempty" jsonschema:"Title of its section, dialog or frame"`
	Double bool   `json:"double,omitempty"`
	// Before runs once the button is found and within reach, just before it is pressed.
	Before func(context.Context) error `json:"-"`
	// Approve is asked, before that, about a button that needs approval. Without it such a button is refused.
	Approve func(context.Context) error `json:"-"`
}

// Do implements Action.
func (a Click) Do(ctx context.Context, t *Tab) (Result, error) {
	return pressed(t.act(ctx, func(ctx context.Context, effect *Effect) error {
		match, err := t.find(ctx, "findButton", a.Label, t.query(a.Label, a.Row, a.Within))
		if err != nil {
			return err
		}
		if err := t.passGuard(ctx, match.Guard, a.Approve); err != nil {
			return err
		}
		if err := ready(ctx, a.Before); err != nil {
			return err
		}
		effect.buttons, effect.clicked = match.Buttons, true
		count := 1
		if a.Double {
			count = 2
		}
		return t.clickAt(ctx, match.world, match.Point, count)
	}))
}

// pressed keeps a question that the page asked by itself, before the press, from passing for the answer to it.
func pressed(effect *Effect, err error) (Result, error) {
	if err == nil && !effect.clicked {
		err = fault.New(fault.Blocked, "the page asked a question first").WithHint("Nothing was pressed. Call answer_dialog, then try again.")
	}
	return result(effect, err)
}

func ready(ctx context.Context, before func(context.Context) error) error {
	if before == nil {
		return nil
	}
	return before(ctx)
}

// PressKey presses one key.
type PressKey struct {
	Key    string                      `json:"key" jsonschema:"Enter, F8, Control+S"`
	Label  string                      `json:"field_label,omitempty" jsonschema:"The field to press it in; else the one last filled"`
	Row    *Row                        `json:"row,omitempty"`
	Within string                      `json:"within,omitempty"`
	Before func(context.Context) error `json:"-"`
}

// Do implements Action.
func (a PressKey) Do(ctx context.Context, t *Tab) (Result, error) {
	key, err := browser.ParseKey(a.Key)
	if err != nil {
		return nil, err
	}
	return pressed(t.act(ctx, func(ctx context.Context, effect *Effect) error {
		if err := t.passKey(ctx, key); err != nil {
			return err
		}
		if err := a.focus(ctx, t); err != nil {
			return err
		}
		if err := ready(ctx, a.Before); err != nil {
			return err
		}
		effect.clicked = true
		return t.page.Press(ctx, key)
	}))
}

func (a PressKey) focus(ctx context.Context, t *Tab) error {
	if a.Label == "" {
		// A fill leaves its field, but a person who types and presses Enter has not.
		return t.eachWorld(ctx, func(world *browser.World) error { return tell(ctx, world, "returnToLeft", nil) })
	}
	match, err := t.find(ctx, "findField", a.Label, t.query(a.Label, a.Row, a.Within))
	if err != nil {
		return err
	}
	focused := false
	if match.Field != nil {
		focused, err = ask[bool](ctx, match.world, "focus", match.Field.ref)
	}
	if err == nil && !focused {
		return fault.New(fault.ReadOnly, "%q does not take the focus", a.Label).WithHint("No key was pressed.")
	}
	return err
}

// AnswerDialog answers the browser's own confirm or prompt.
type AnswerDialog struct {
	Accept bool                        `json:"accept" jsonschema:"true for OK, false for Cancel"`
	Answer string                      `json:"text,omitempty" jsonschema:"What to type into a prompt"`
	Before func(context.Context) error `json:"-"`
}

// Do implements Action.
func (a AnswerDialog) Do(ctx context.Context, t *Tab) (Result, error) {
	if t.page.Dialog() == nil {
		return nil, fault.New(fault.NotFound, "no dialog of the browser's own is open").WithHint("Answer one that is drawn in the page with click.")
	}
	return result(t.carryOn(ctx, func(ctx context.Context, effect *Effect) error {
		if err := ready(ctx, a.Before); err != nil {
			return err
		}
		effect.clicked = true
		return t.page.Answer(ctx, a.Accept, a.Answer)
	}))
}
