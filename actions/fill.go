package actions

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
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
		for i, one := range fills {
			wantsNew := one.Row != nil && one.Row.New
			if wantsNew && newLine != nil {
				one.Row = newLine
			}
			err := t.fillOne(WithLimit(ctx, each), one, i == 0, effect)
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
	return failure
}

func (t *Tab) fillOne(ctx context.Context, one Fill, begun bool, effect *Effect) error {
	ctx, cancel := context.WithTimeout(ctx, t.limit(ctx))
	defer cancel()
	if !begun {
		if err := t.begin(ctx); err != nil {
			return err
		}
	}
	match, err := t.findLine(ctx, one)
	if err != nil {
		return t.explain(ctx, err, true)
	}
	f := &filling{tab: t, world: match.world, field: match.Field, home: match.Field.ref, point: match.Point, wanted: string(one.Value), kind: one.Type}
	if f.field.Kind == "password" {
		t.secrets.Add(f.wanted)
		t.typedPassword = true
	}
	effect.own = append(effect.own, f.field.Key)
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
	if before.Kind != "password" && before.Kind != "file" {
		t.filled.add(fill{key: before.Key, shown: shown, wanted: f.wanted, before: before.Value, spelling: f.spelling, page: t.view.shape(), depth: t.view.depth})
	}
}

// findLine finds the field, and adds a line to its grid if "new" needs one.
func (t *Tab) findLine(ctx context.Context, one Fill) (*found, error) {
	q := t.query(one.Label, one.Row, one.Within)
	q.Words = !strings.EqualFold(string(one.Value), "true") && !strings.EqualFold(string(one.Value), "false")
	match, err := t.find(ctx, "findField", one.Label, q)
	if err != nil || match.Field != nil {
		return match, err
	}
	if err := t.clickElement(ctx, match.world, match.Add, 1); err != nil {
		return nil, err
	}
	if match, err = t.find(ctx, "findField", one.Label, q); err == nil && match.Field == nil {
		err = fault.New(fault.NotFound, "the button that adds a line gave no empty line").WithHint("If it opened a form, fill that without row.")
	}
	return match, err
}

// filling is one fill under way.
type filling struct {
	tab   *Tab
	world *browser.World
	field *field // what is acted on: the field itself, or the editor that its cell opened
	home  ref    // the field itself
	point browser.Point

	wanted   string
	kind     ValueType
	spelling value.Spelling
	// picked are the texts of the option that was chosen: the field may show any of them.
	picked []string
	// offered are the options that were seen and did not match.
	offered  []string
	listed   bool // a list opened, though perhaps an empty one
	searched bool // leaving the field opened the ERP's search, so it did not know the text
	several  bool // more than one option is being picked
}

// run fills the field by its kind, and returns it as read back.
func (f *filling) run(ctx context.Context) (*field, error) {
	if f.field.Disabled {
		return nil, fault.New(fault.ReadOnly, "%q is disabled", f.field.Label).WithHint("Nothing was changed.")
	}
	if _, err := f.tab.reachable(ctx, f.world, f.point); err != nil && f.field.Kind != "file" {
		return nil, err
	}
	switch kind := f.field.Kind; {
	case kind == "checkbox" || kind == "radio":
		return f.toggle(ctx)
	case kind == "radios" || kind == "checkboxes":
		return f.toggleGroup(ctx)
	case kind == "select" || kind == "multiselect":
		return f.selectNative(ctx)
	case kind == "file":
		return f.upload(ctx)
	case kind == "shown" && f.field.Row > 0:
		return f.editCell(ctx)
	case kind == "choice" || f.field.ReadOnly:
		return f.choose(ctx)
	default:
		return f.typeIn(ctx)
	}
}

func (f *filling) inEditor() bool { return f.field.ref != f.home }

// readBack finds the field again, wherever a redraw or a reload has put it.
func (f *filling) readBack(ctx context.Context) (*field, error) {
	var state *field
	err := f.tab.eachWorld(ctx, func(world *browser.World) (err error) {
		refs := []ref{{Key: f.home.Key, Anchor: f.home.Anchor}}
		if world == f.world {
			refs = []ref{f.field.ref, f.home}
		}
		for _, known := range refs {
			if state == nil && err == nil {
				if state, err = ask[*field](ctx, world, "state", known); state != nil && world != f.world {
					f.world, f.home = world, state.ref
					f.field.ref = state.ref
				}
			}
		}
		return err
	})
	if err == nil && state == nil {
		failure := fault.New(fault.Rejected, "the page moved on before %q could be read back", f.field.Label).WithHint("See where it stands before you go on.")
		if f.tab.page.Traffic().Posted {
			failure.Written = fault.Unknown
		}
		return nil, failure
	}
	return state, err
}

// refusal is the error for a field that does not hold what was wanted.
func (f *filling) refusal(after *field) *fault.Error {
	if f.field.Kind == "password" {
		return fault.New(fault.Rejected, "%q did not keep the password", f.field.Label)
	}
	if len(f.offered) > 0 {
		return f.notOffered()
	}
	return fault.New(fault.Rejected, "%q was given %q, and the ERP made it %q", f.field.Label, shorten(f.wanted, maxValue), shorten(after.Value, maxValue))
}

func (f *filling) notOffered() *fault.Error {
	return fault.New(fault.NotFound, "%q offers no %q", f.field.Label, shorten(f.wanted, maxValue)).
		WithCandidates(value.Nearest(f.wanted, f.offered, 10)).WithHint("Only a whole code or name matches.")
}

// undo puts the old value back where it can, and says in the error how the field was left.
func (f *filling) undo(ctx context.Context, old string, failure *fault.Error) error {
	after, err := f.readBack(ctx)
	// If the rows have moved, the old value would go into a stranger's.
	sameRow := err == nil && (after.ID == f.field.ID || after.ID == f.home.ID || after.Anchor == f.home.Anchor)
	if sameRow && after.Value != old && f.kind != restoring {
		again := &filling{tab: f.tab, world: f.world, field: after, home: f.home, wanted: old, kind: restoring}
		if again.point, err = pointOf(ctx, f.world, after.ID); err == nil {
			_, _ = again.run(ctx) // the read below tells how it went
		}
		after, err = f.readBack(ctx)
	}
	switch {
	case err != nil:
	case after.Value == old && sameRow:
		failure.Hint = joinSentences(failure.Hint, "The field holds its old value.")
	default:
		failure.Hint = joinSentences(failure.Hint, fmt.Sprintf("The old value could not be put back: the field holds %q.", shorten(after.shown(), maxValue)))
	}
	return failure
}

// restoring marks the fill that puts an old value back: it is typed as it was, and is not undone in turn.
const restoring ValueType = -1

func joinSentences(first, second string) string {
	if first == "" {
		return second
	}
	return first + " " + second
}
