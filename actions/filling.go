package actions

import (
	"context"
	"fmt"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// filling is one fill under way.
type filling struct {
	tab   *Tab
	world *browser.World
	field *field // what is acted on: the field itself, or the editor that its cell opened
	home  ref    // the field itself
	point browser.Point
	last  bool // no fill follows it in the same call
	// typed is the field as read back, if the script has filled it along with others.
	typed *field

	wanted    string
	becomes   string // what the caller expects the ERP to make of it
	valueType ValueType
	spelling  value.Spelling
	// picked are the texts of the option that was chosen: the field may show any of them.
	picked []string
	// offered are the options that were seen and did not match.
	offered   []string
	listed    bool // a list opened, though perhaps an empty one
	searched  bool // leaving the field opened the ERP's search, so it did not know the text
	pickedDay bool // from a calendar
	confirms  bool // its calendar drops a typed text unless OK is pressed
	several   bool // more than one option is being picked
}

// run fills the field by its kind, and returns it as read back.
func (f *filling) run(ctx context.Context) (*field, error) {
	if f.field.Disabled {
		return nil, fault.New(fault.ReadOnly, "%q is disabled", f.field.Label).WithHint("Nothing was changed.")
	}
	if _, err := f.tab.reachable(ctx, f.world, f.point); err != nil && f.field.Kind != kindFile {
		return nil, err
	}
	if after, err := f.fillRange(ctx); after != nil || err != nil {
		return after, err
	}
	switch kind := f.field.Kind; {
	case kind == kindCheckbox || kind == kindRadio:
		return f.toggle(ctx)
	case kind == kindRadios || kind == kindCheckboxes:
		return f.toggleGroup(ctx)
	case kind == kindSelect || kind == kindMultiselect:
		return f.selectNative(ctx)
	case kind == kindTags || f.field.Taggable && !f.field.ReadOnly && len(f.wantedLines()) > 1:
		return f.fillTags(ctx)
	case kind == kindFile:
		return f.upload(ctx)
	case kind == kindShown && f.field.Row > 0:
		return f.editCell(ctx)
	case kind == kindChoice || f.field.ReadOnly:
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
	if f.field.Kind == kindPassword {
		return fault.New(fault.Rejected, "%q did not keep the password", f.field.Label)
	}
	if len(f.offered) > 0 {
		return f.notOffered()
	}
	return fault.New(fault.Rejected, "%q was given %q, and the ERP made it %q", f.field.Label, shorten(f.wanted, maxValue), shorten(after.Value, maxValue))
}

func (f *filling) notOffered() *fault.Error {
	if f.tab.rules.Withholds() { // a list has no headers to tell what its lines give away
		f.offered = []string{}
	}
	return fault.New(fault.NotFound, "%q offers no %q", f.field.Label, shorten(f.wanted, maxValue)).
		WithCandidates(value.Nearest(f.wanted, f.offered, 10)).WithHint("Only a whole code or name matches.")
}

// undo puts the old value back where it can, and says in the error how the field was left.
func (f *filling) undo(ctx context.Context, old string, failure *fault.Error) error {
	after, err := f.readBack(ctx)
	// If the rows have moved, the old value would go into a stranger's.
	sameRow := err == nil && (after.ID == f.field.ID || after.ID == f.home.ID || after.Anchor == f.home.Anchor)
	if sameRow && after.Value != old && f.valueType != restoring {
		refused := after.Value
		after, err = f.restore(ctx, after, old)
		// Some lookups answer an empty box with their first record. The refused text is safer than a record that nobody asked for.
		if err == nil && old == "" && after.Value != "" && after.Value != refused && refused == f.wanted {
			after, err = f.restore(ctx, after, refused)
		}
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

func (f *filling) restore(ctx context.Context, held *field, text string) (_ *field, err error) {
	again := &filling{tab: f.tab, world: f.world, field: held, home: f.home, wanted: text, valueType: restoring}
	if again.point, err = pointOf(ctx, f.world, held.ID); err == nil {
		_, _ = again.run(ctx) // the read below tells how it went
	}
	return f.readBack(ctx)
}

// restoring marks the fill that puts an old value back: it is typed as it was, and is not undone in turn.
const restoring ValueType = -1

func joinSentences(first, second string) string {
	if first == "" {
		return second
	}
	return first + " " + second
}
