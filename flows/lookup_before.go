package flows

import (
	"context"
	"errors"
	"slices"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// errLookAlone starts a run over with its lookup first, where a failure has the usual recovery, step and picture.
var errLookAlone = errors.New("the lookup beside the form failed")

// lookedUp is the answer of a lookup that ran on another context.
type lookedUp struct {
	records []Values
	err     error
}

// lookBefore asks whether the ERP holds the record already. If it may, it asks on another context while the form is filled,
// and awaitLookup has the answer.
func (r *run) lookBefore(ctx context.Context, beside bool) error {
	if beside && r.mayLookBeside() {
		if helper, leave := r.Desk.Helper(ctx); helper != nil {
			answer := make(chan lookedUp, 1)
			r.lookup = answer
			go newRun(r.flow, r.variables, Request{Desk: helper, Secrets: r.Secrets}).lookBeside(ctx, leave, answer)
			return nil
		}
	}
	records, err := r.lookUp(ctx)
	if err != nil && (r.survey == nil || !r.survey.note(r.step, err)) {
		return err
	}
	return r.noteBefore(records)
}

// mayLookBeside needs drafts that live in the page, and steps that do not start from the page on which the lookup ends.
func (r *run) mayLookBeside() bool {
	navigatesFirst := len(r.flow.steps) > 0 && r.flow.steps[0].kind == "navigate"
	return r.tab.Site().Stateless && r.survey == nil && r.OnPicture == nil && navigatesFirst && slices.ContainsFunc(r.flow.lookup, step.loadsPages)
}

func (r *run) lookBeside(ctx context.Context, leave func(clean bool), answer chan<- lookedUp) {
	var found lookedUp
	defer func() {
		if recover() != nil { // it must not end other runs; the second look meets it where it is logged
			found.err = errLookAlone
		}
		leave(found.err == nil)
		answer <- found
	}()
	if r.tab, found.err = r.Desk.Tab(ctx); found.err == nil {
		found.records, found.err = r.lookUp(ctx)
	}
}

// awaitLookup must pass before a commit.
func (r *run) awaitLookup() error {
	if r.lookup == nil {
		return nil
	}
	found := <-r.lookup
	if r.lookup = nil; found.err != nil {
		return errLookAlone
	}
	return r.noteBefore(found.records)
}

func (r *run) noteBefore(records []Values) error {
	if len(records) > 0 && !r.flow.Repeats && r.survey == nil {
		r.step, r.started, r.messages = "lookup", false, nil // the form has no part in it
		return fault.New(fault.Conflict, "the ERP already holds this record: %s", describe(records[0])).WithHint("Nothing was entered.")
	}
	r.progress.Before = records
	return nil
}

func (s step) loadsPages() bool {
	switch action := s.action.(type) {
	case *pageStep:
		return true
	case *callStep:
		return action.flow.needs == needsPage
	}
	return false
}
