package flows

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Drift is one way in which the ERP no longer fits a flow.
type Drift struct {
	// Kind is renamed, gone, ambiguous, required, or failed for a walk that ended for another reason.
	Kind    string `json:"kind"`
	Caption string `json:"caption,omitempty"`
	Now     string `json:"now,omitempty"` // the likely new caption
	Step    string `json:"step"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// survey is the notes of a walk that goes on past what it cannot find.
type survey struct {
	drifts []Drift
	used   []string // captions that the flow has found
	near   [][]string
}

// Survey walks the flow up to its commit and reports drift. A field that it cannot find is left out, never guessed at.
func (f *Flow) Survey(ctx context.Context, input Values, request Request) []Drift {
	ctx, cancel := context.WithTimeout(ctx, f.Limit)
	defer cancel()
	notes := &survey{}
	request.DryRun = true
	r, err := f.attempts(ctx, input, request, notes)
	if err != nil && !errors.Is(err, errPreview) && !notes.note(r.step, err) {
		notes.add(Drift{Kind: "failed", Step: r.step, Message: fault.From(err).Message, Fix: fault.From(err).Hint}, nil)
	}
	return notes.conclude()
}

func (s *survey) add(drift Drift, near []string) {
	if drift.Caption == "" || !slices.ContainsFunc(s.drifts, func(other Drift) bool { return other.Caption == drift.Caption && other.Kind == drift.Kind }) {
		s.drifts, s.near = append(s.drifts, drift), append(s.near, near)
	}
}

var aboutACaption = regexp.MustCompile(`(?:captioned|headed|no column|titled) ("(?:[^"\\]|\\.)*")`)

// MissesACaption reports whether an error says that the flow does not fit the page, rather than that its input is wrong.
func MissesACaption(failure *fault.Error) bool { return aboutACaption.MatchString(failure.Message) }

// note keeps an error that is about a caption, and reports whether it was.
func (s *survey) note(step string, err error) bool {
	failure := fault.From(err)
	quoted := aboutACaption.FindStringSubmatch(failure.Message)
	if quoted == nil || failure.Code != fault.NotFound && failure.Code != fault.Ambiguous {
		return false
	}
	drift := Drift{Kind: "gone", Step: step, Message: failure.Message}
	if drift.Caption, _ = strconv.Unquote(quoted[1]); failure.Code == fault.Ambiguous {
		drift.Kind, drift.Fix = "ambiguous", fmt.Sprintf("Give the step within or row. It is %v.", failure.Candidates)
	}
	s.add(drift, failure.Candidates)
	return true
}

func (r *run) surveyFills(ctx context.Context, form actions.FillForm) error {
	var newLine *actions.Row
	for _, fill := range form.Fields {
		if fill.Row != nil && fill.Row.New && newLine != nil {
			fill.Row = newLine
		}
		effect, err := r.do(ctx, fill)
		if err != nil && !r.survey.note(r.step, err) {
			return err
		}
		if err == nil && len(effect.Filled) > 0 {
			r.survey.used, newLine = append(r.survey.used, effect.Filled[0].Label), &actions.Row{Number: effect.Filled[0].Row}
		}
	}
	return nil
}

func (r *run) surveyRequired(ctx context.Context) error {
	result, err := actions.ReadPage{}.Do(ctx, r.tab)
	if err != nil {
		return err
	}
	for _, field := range result.(*actions.Page).Fields {
		if field.Required && !field.ReadOnly && field.Value == "" {
			r.survey.add(Drift{
				Kind: "required", Caption: field.Label, Step: r.step, Message: fmt.Sprintf("%q is required, and the flow leaves it empty", field.Label),
				Fix: "Add it to a fill step before the commit.",
			}, nil)
		}
	}
	return nil
}

// conclude takes a caption that is gone for renamed if one like it is there, which the flow has no other use for.
func (s *survey) conclude() []Drift {
	var renamed []string
	for i := range s.drifts {
		drift := &s.drifts[i]
		if drift.Kind != "gone" {
			continue
		}
		drift.Fix = "Take it out of the flow, or see with erpclerk probe what the page has now."
		unused := slices.DeleteFunc(slices.Clone(s.near[i]), func(other string) bool { return slices.Contains(s.used, other) })
		if likeliest, found := value.Likeliest(drift.Caption, unused); found {
			drift.Kind, drift.Now, renamed = "renamed", likeliest, append(renamed, likeliest)
			drift.Fix = fmt.Sprintf("If %q is the same thing, add under captions in site.yaml: %s: %s\n  That is a guess by spelling. The nearest on the page are %q.",
				drift.Now, drift.Caption, drift.Now, unused[:min(len(unused), 5)])
		}
	}
	return slices.DeleteFunc(s.drifts, func(drift Drift) bool { return drift.Kind == "required" && slices.Contains(renamed, drift.Caption) })
}
