package actions

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Limits of one call.
const (
	maxFormFields  = 2000
	maxValueLength = 100_000
)

// Fill sets one field.
type Fill struct {
	Label  string `json:"field_label" jsonschema:"The whole caption that a person sees, such as 物料编码 or PO Number. With row, the column's header"`
	Value  Scalar `json:"value" jsonschema:"An option's text (A > B in a tree; one per line for several), true or false, 2027-01-31, 1234.5, a code or name to look up, or a file in the upload folder"`
	Row    *Row   `json:"row,omitempty"`
	Within string `json:"within,omitempty" jsonschema:"Title of its section, dialog, tab page or frame"`
	// Becomes is a second text that counts as the value.
	Becomes Scalar `json:"becomes,omitempty" jsonschema:"The name with which the ERP replaces a typed code"`
	// Type is what a flow knows the value to be. Without it, the field's look decides.
	Type ValueType `json:"-"`
}

// ValueType says whether a value is written in the site's format.
type ValueType int

// The types that matter to a fill.
const (
	AnyValue ValueType = iota
	NumberValue
	DateValue
	TextValue // typed as it is
)

// Do implements Action.
func (a Fill) Do(ctx context.Context, t *Tab) (Result, error) {
	effect, err := t.fillAll(ctx, []Fill{a})
	if effect != nil && len(effect.Filled) == 1 {
		effect.Value = &effect.Filled[0].Value
	}
	return result(effect, err)
}

// FillForm sets several fields in order.
type FillForm struct {
	Fields []Fill `json:"fields"`
}

// Do implements Action.
func (a FillForm) Do(ctx context.Context, t *Tab) (Result, error) {
	if len(a.Fields) == 0 || len(a.Fields) > maxFormFields {
		return nil, fault.New(fault.InvalidInput, "fields must hold 1 to %d entries, not %d", maxFormFields, len(a.Fields))
	}
	// Each field has the time limit to itself.
	return result(t.fillAll(WithLimit(ctx, t.limit(ctx)*time.Duration(len(a.Fields))), a.Fields))
}

func (t *Tab) fillAll(ctx context.Context, fills []Fill) (*Effect, error) {
	for _, one := range fills {
		if one.Label == "" || len(one.Value) > maxValueLength {
			return nil, fault.New(fault.InvalidInput, "each fill needs a field_label, and a value of at most %d bytes", maxValueLength)
		}
	}
	each := t.limit(ctx) / time.Duration(len(fills))
	return t.act(ctx, func(ctx context.Context, effect *Effect) error {
		var newLine *Row
		finder := &fieldFinder{tab: t}
		effect.own = map[string]bool{}
		for i, one := range fills {
			wantsNew := one.Row != nil && one.Row.New
			if wantsNew && newLine != nil {
				one.Row = newLine
			}
			finder.later = fills[i+1:]
			err := t.fillOne(WithLimit(ctx, each), one, i == 0, finder, effect)
			if t.page.Dialog() != nil && i < len(fills)-1 {
				return fault.New(fault.Blocked, "the page asks a question after %q", one.Label).WithHint("Call answer_dialog, then fill the fields that follow.")
			}
			if err != nil {
				return stoppedAt(err, i, fills)
			}
			if wantsNew && len(effect.Filled) > i {
				newLine = &Row{Number: effect.Filled[i].Row}
			}
		}
		return nil
	})
}

func stoppedAt(err error, index int, fills []Fill) error {
	if len(fills) == 1 || errors.Is(err, browser.ErrInterrupted) {
		return err
	}
	failure := fault.From(err)
	failure.Message = fmt.Sprintf("field %d of %d, after %d were filled: %s", index+1, len(fills), index, failure.Message)
	if index > 0 {
		failure.Hint = strings.Replace(failure.Hint, "Nothing was changed.", "This field was not changed, and those before it need no repeat.", 1)
	}
	return failure
}

func (t *Tab) fillOne(ctx context.Context, one Fill, begun bool, finder *fieldFinder, effect *Effect) error {
	ctx, cancel := context.WithTimeout(ctx, t.limit(ctx))
	defer cancel()
	if !begun {
		if err := t.begin(ctx); err != nil {
			return err
		}
	}
	match, err := finder.find(ctx, one)
	if err != nil {
		return t.explain(ctx, err, true)
	}
	f := &filling{tab: t, world: match.world, field: match.Field, home: match.Field.ref, point: match.Point, wanted: string(one.Value), becomes: string(one.Becomes), valueType: one.Type}
	f.last, f.typed = len(finder.later) == 0, match.Typed
	if f.field.Kind == kindPassword {
		t.secrets.Add(f.wanted)
		t.typedPassword = true
	}
	effect.own[f.field.Key] = true
	before := *f.field
	after, err := f.run(ctx)
	if t.page.Dialog() != nil {
		// It cannot be read back yet. If the answer undoes it, that effect says so.
		t.remember(f, before, Value{Label: before.Label, Row: before.Row, Value: f.wanted})
		return nil
	}
	if err != nil {
		return t.explain(ctx, err, true)
	}
	if after.Row > 0 && after.Key != "" {
		before.Key, before.Row = after.Key, after.Row // where a grid that sorts itself has put it
	}
	shown := Value{Label: before.Label, Row: before.Row, Value: after.shown()}
	t.remember(f, before, shown)
	effect.Filled = append(effect.Filled, shown)
	return t.lostRequest(effect)
}

func (t *Tab) remember(f *filling, before field, shown Value) {
	if before.Kind != kindPassword && before.Kind != kindFile {
		t.filled.add(fill{key: before.Key, anchor: before.Anchor, shown: shown, wanted: f.wanted, becomes: f.becomes, before: before.Value, spelling: f.spelling, page: t.view.shape(), depth: t.view.depth})
	}
}
