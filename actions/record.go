package actions

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Record opens the site's home, and follows what a person does there until stop closes or the window does.
// Ready is called once the page can be used, and tell with each step.
func (t *Tab) Record(ctx context.Context, stop <-chan struct{}, ready func(), tell func(Step)) ([]Step, error) {
	told := make(chan string, 10_000)
	t.page.Listen(func(payload string) {
		select {
		case told <- payload:
		default: // no person is that fast
		}
	})
	if err := t.Restart(ctx); err != nil {
		return nil, err
	}
	ready()
	gone := make(chan struct{})
	go func() {
		t.page.AwaitEnd(ctx)
		close(gone)
	}()
	var steps []Step
	for open := true; open || len(told) > 0; {
		select {
		case payload := <-told:
			for _, step := range t.recorded(ctx, payload, stop) {
				steps = merged(steps, step)
				tell(step)
			}
		case <-gone:
			open = false
		case <-stop:
			if open {
				limited, cancel := context.WithTimeout(ctx, answerLimit)
				_ = t.eachWorld(limited, func(world *browser.World) error { return world.Call(limited, "finishRecording", nil, nil) }) // there may be nothing left to ask
				cancel()
			}
			open = false
		}
	}
	return steps, ctx.Err()
}

// recorded reads a step of inpage/src/record/listen.ts and, for a press, sees what follows it.
func (t *Tab) recorded(ctx context.Context, payload string, stop <-chan struct{}) []Step {
	var (
		step  Step
		place struct {
			Row *struct {
				Number int
				New    bool
				Cells  map[string]Scalar
			}
		}
	)
	if json.Unmarshal([]byte(payload), &step) != nil || json.Unmarshal([]byte(payload), &place) != nil {
		return nil
	}
	step.Row = (*Row)(place.Row)
	if step.Kind == Filled {
		t.page.Begin() // what it posts is not the doing of the press that follows
		return []Step{t.asCallersSay(ctx, step)}
	}
	steps := []Step{t.followed(ctx, step)}
	for t.page.Dialog() != nil {
		patient, cancel := context.WithCancel(ctx)
		go func() {
			select {
			case <-stop:
				cancel()
			case <-patient.Done():
			}
		}()
		accepted, err := t.page.AwaitAnswer(patient)
		if cancel(); err != nil {
			break
		}
		steps = append(steps, t.followed(ctx, Step{Kind: Answered, Value: map[bool]string{true: "true", false: "false"}[accepted]}))
	}
	return steps
}

func (t *Tab) followed(ctx context.Context, step Step) Step {
	ctx, cancel := context.WithTimeout(ctx, t.limit(ctx))
	defer cancel()
	effect := &Effect{}
	_ = t.observe(ctx, effect) // the step was taken, whatever became of the page
	t.noteAftermath(&step, effect)
	if effect.Dialog == nil {
		t.page.Begin()
	}
	return step
}

// asCallersSay turns a number or a date from the site's format into the one that flows use.
func (t *Tab) asCallersSay(ctx context.Context, step Step) Step {
	if !step.Numeric && !step.Dated {
		return step
	}
	spelling, _ := t.Spelling(ctx) // without it, only what can be read one way is converted
	dates := value.ReadDate(step.Value, spelling.Date)
	number, isNumber := value.ParseNumber(step.Value, spelling.Point)
	switch step.Dated, step.Numeric = step.Dated && len(dates) == 1, step.Numeric && isNumber; {
	case step.Dated:
		step.Value, step.Numeric = dates[0].Format("2006-01-02"), false
	case step.Numeric:
		step.Value = value.Plain(number)
	}
	return step
}

// merged adds a step, in place of an earlier state of the same fill or the first click of a double one.
func merged(steps []Step, step Step) []Step {
	if len(steps) == 0 {
		return []Step{step}
	}
	last := steps[len(steps)-1]
	if last.Kind == step.Kind && last.Label == step.Label && last.Within == step.Within && (step.Kind == Filled && last.Line == step.Line || step.Double) {
		step.Row = last.Row
		steps = slices.Delete(steps, len(steps)-1, len(steps))
	}
	return append(steps, step)
}
