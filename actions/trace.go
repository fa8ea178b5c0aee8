package actions

import (
	"maps"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/secret"
)

// StepKind is what was done.
type StepKind string

// The kinds.
const (
	Navigated StepKind = "navigate"
	Filled    StepKind = "fill"
	Clicked   StepKind = "click"
	Pressed   StepKind = "key"
	Answered  StepKind = "answer"
	ReadRows  StepKind = "table"
)

// Step is one thing that an agent or a person did, with enough of what followed to write a flow from it.
type Step struct {
	Kind           StepKind
	Label, Within  string
	Value          string // of a fill, a key, or an answer
	Becomes        string
	Row            *Row `json:"-"`
	Line           int  // the row's number
	Control        kind
	Numeric, Dated bool
	Secret         bool
	Menu, Double   bool
	Unsure         bool // no words were found that lead to it
	Columns        []string
	Where          map[string]Scalar

	Posted bool
	Asked  string // what the browser's dialog said then
	After  Aftermath
}

// Aftermath is the page that followed a press.
type Aftermath struct {
	Messages []string
	Title    string
	Prose    string
	Buttons  []string // nil if the page stayed
	Changed  []Value
	Empty    []string // captions of the fields outside grids that hold nothing
}

// Steps returns what an action that has worked adds to a trace.
func (t *Tab) Steps(action Action, result Result) []Step {
	effect, _ := result.(*Effect)
	var step Step
	switch a := action.(type) {
	case Navigate:
		return []Step{{Kind: Navigated, Label: secret.HideInURL(a.To)}}
	case Fill:
		return t.fillSteps([]Fill{a}, effect)
	case FillForm:
		return t.fillSteps(a.Fields, effect)
	case ReadTable:
		return []Step{{Kind: ReadRows, Label: a.Table, Columns: result.(*Table).Columns, Where: a.Where}}
	case Click:
		step = Step{Kind: Clicked, Label: a.Label, Row: a.Row, Within: a.Within, Double: a.Double}
	case PressKey:
		step = Step{Kind: Pressed, Value: a.Key, Label: a.Label, Row: a.Row, Within: a.Within}
	case AnswerDialog:
		step = Step{Kind: Answered, Value: map[bool]string{true: "true", false: "false"}[a.Accept]}
	default:
		return nil
	}
	t.noteAftermath(&step, effect)
	return []Step{step}
}

func (t *Tab) fillSteps(fills []Fill, effect *Effect) (steps []Step) {
	for i, one := range fills {
		step := Step{Kind: Filled, Label: one.Label, Row: one.Row, Within: one.Within, Value: string(one.Value), Becomes: string(one.Becomes)}
		if i < len(effect.Filled) {
			step.Line, step.Secret = effect.Filled[i].Row, effect.Filled[i].Value == secret.Mask
		}
		if step.Secret = step.Secret || secret.IsName(one.Label); step.Secret {
			step.Value, step.Becomes = "", ""
		}
		steps = append(steps, step)
	}
	if effect.Dialog != nil {
		steps[len(steps)-1].Asked = effect.Dialog.Message
	}
	return steps
}

func (t *Tab) noteAftermath(step *Step, effect *Effect) {
	if effect.Dialog != nil {
		step.Asked = effect.Dialog.Message
	}
	if step.Posted = t.page.Traffic().Posted; !step.Posted {
		return
	}
	after := Aftermath{Changed: effect.Changed, Prose: strings.Join(effect.NewText, " · "), Messages: slices.DeleteFunc(slices.Clone(effect.Messages), func(said string) bool {
		return strings.HasPrefix(said, scriptError) || slices.Contains(t.thrown, said)
	})}
	if page := effect.Page; page != nil {
		after.Title, after.Prose, after.Buttons = page.Title, page.Prose, append([]string{}, page.Buttons...)
	}
	for _, world := range t.view.worlds {
		for held := range maps.Values(world.values) {
			if held.Row == 0 && held.Value == "" {
				after.Empty = append(after.Empty, held.Label)
			}
		}
	}
	step.After = after
}
