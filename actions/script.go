package actions

import (
	"context"
	"slices"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// ask calls a function of inpage/src/api.ts.
func ask[T any](ctx context.Context, world *browser.World, function string, argument any) (T, error) {
	var answer reply[T]
	if err := world.Call(ctx, function, argument, &answer); err != nil {
		return answer.Value, err
	}
	if answer.Error != nil {
		return answer.Value, answer.Error.WithWritten(fault.No)
	}
	return answer.Value, nil
}

type reply[T any] struct {
	Value T            `json:"value"`
	Error *fault.Error `json:"error"`
}

// tell is ask for a function that returns nothing.
func tell(ctx context.Context, world *browser.World, function string, argument any) error {
	_, err := ask[any](ctx, world, function, argument)
	return err
}

func (t *Tab) eachWorld(ctx context.Context, visit func(*browser.World) error) error {
	worlds, err := t.page.Worlds(ctx)
	if err != nil {
		return err
	}
	for _, world := range worlds {
		if err := visit(world); err != nil {
			return err
		}
	}
	return nil
}

// answer is what one world said.
type answer[T any] struct {
	value T
	world *browser.World
}

// gather asks every world. Those that miss are left out; if all do, their misses make the error.
func gather[T any](ctx context.Context, t *Tab, function string, argument any) ([]answer[T], error) {
	var (
		answers []answer[T]
		miss    *fault.Error
	)
	err := t.eachWorld(ctx, func(world *browser.World) error {
		said, err := ask[T](ctx, world, function, argument)
		switch failure := fault.From(err); {
		case err == nil:
			answers = append(answers, answer[T]{said, world})
		case failure.Code == fault.Blocked || failure.Code == fault.NotFound && miss == nil:
			miss = failure
		case failure.Code == fault.NotFound:
			miss.Candidates = append(miss.Candidates, failure.Candidates...)
		default:
			return err
		}
		return nil
	})
	if err == nil && answers == nil {
		err = miss
	}
	return answers, err
}

// query is a caption as the script wants it, in the site's own words.
type query struct {
	Label    string   `json:"label"`
	Row      *Row     `json:"row,omitempty"`
	Within   string   `json:"within,omitempty"`
	Selector string   `json:"selector,omitempty"`
	Act      bool     `json:"act,omitempty"`   // it must be within reach
	Words    bool     `json:"words,omitempty"` // the value is not for a check box
	AddedTo  []string `json:"addedTo"`         // the table's lines before one was added
}

func (t *Tab) query(label string, row *Row, within string) query {
	if row != nil && row.Cells != nil {
		cells := map[string]Scalar{}
		for column, text := range row.Cells {
			cells[t.site.Caption(column)] = text
		}
		row = &Row{Cells: cells}
	}
	return query{Label: t.site.Caption(label), Row: row, Within: t.site.Caption(within), Selector: t.site.Selectors[label], Act: true}
}

// found is what a finder of the script answers.
type found struct {
	Rank    int           `json:"rank"`
	Point   browser.Point `json:"point"`
	Field   *field        `json:"field"`
	Typed   *field        `json:"typed"`   // the field as read back, if it has been filled already
	Add     int           `json:"add"`     // the button that adds the line that was asked for
	Lines   []string      `json:"lines"`   // those before that
	Buttons []string      `json:"buttons"` // all on show, before the click
	ID      int           `json:"id"`
	Clicks  bool          `json:"clicks"` // a menu item that opens by a click, not by the pointer
	Guard   *guarded      `json:"guard"`
	world   *browser.World
}

// find takes the one best match of all worlds.
func (t *Tab) find(ctx context.Context, function, label string, argument any) (*found, error) {
	matches, err := gather[found](ctx, t, function, argument)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(matches, func(a, b answer[found]) int { return a.value.Rank - b.value.Rank })
	best := matches[0].value
	if len(matches) > 1 && matches[1].value.Rank == best.Rank {
		return nil, fault.New(fault.Ambiguous, "%q is in %d frames", label, len(matches)).
			WithHint("Nothing was changed. Repeat the call with within: the title of a section, or of the frame's page.")
	}
	best.world = matches[0].world
	return &best, nil
}

// kind is a Kind of inpage/src/scan/types.ts.
type kind string

const (
	kindText        kind = "text"
	kindTextarea    kind = "textarea"
	kindPassword    kind = "password"
	kindRichtext    kind = "richtext"
	kindFile        kind = "file"
	kindSelect      kind = "select"
	kindMultiselect kind = "multiselect"
	kindCheckbox    kind = "checkbox"
	kindRadio       kind = "radio"
	kindRadios      kind = "radios"
	kindCheckboxes  kind = "checkboxes"
	kindChoice      kind = "choice"
	kindTags        kind = "tags"
	kindShown       kind = "shown"
)

// field is a FieldState of inpage/src/widgets/state.ts.
type field struct {
	ref
	Label        string   `json:"label"`
	Row          int      `json:"row"`
	Kind         kind     `json:"kind"`
	Value        string   `json:"value"`
	ReadOnly     bool     `json:"readonly"`
	Disabled     bool     `json:"disabled"`
	Invalid      bool     `json:"invalid"`
	OldMark      bool     `json:"oldMark"`
	Flagged      bool     `json:"flagged"`
	Keys         bool     `json:"keys"`
	Type         string   `json:"type"`
	MaxLength    int      `json:"maxLength"`
	Numeric      bool     `json:"numeric"`
	Dated        bool     `json:"dated"`
	Format       string   `json:"format"`
	Pair         []string `json:"pair"`
	Taggable     bool     `json:"taggable"`
	NativePicker int      `json:"nativePicker"`
	Carriers     []string `json:"carriers"`
	Lookup       bool     `json:"lookup"`
	Options      []option `json:"options"`
}

// ref names a field to the script: by its element while that lasts, else by its key.
type ref struct {
	ID     int    `json:"id"`
	Key    string `json:"key"`
	Anchor string `json:"anchor"`
}

type option struct {
	ID       int    `json:"id"`
	Text     string `json:"text"`
	Code     string `json:"code"`
	Group    string `json:"group"`
	Chosen   bool   `json:"chosen"`
	Disabled bool   `json:"disabled"`
}
