package flows

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// LookAgain asks the ERP about a run whose outcome was unknown or partial. It never commits.
func (f *Flow) LookAgain(ctx context.Context, input Values, progress Progress, earlier Outcome, request Request) Outcome {
	r := newRun(f, input, request)
	r.progress = progress
	if earlier.Commits != nil {
		r.progress.Commits = slices.Clone(earlier.Commits)
	}
	for name, figure := range progress.Figures {
		r.variables[name] = figure
	}
	var err error
	if r.tab, err = request.Desk.Tab(ctx); err != nil {
		return earlier
	}
	if later := r.settle(ctx, earlier, nil, false); ctx.Err() == nil || later.Status == Succeeded {
		return later
	}
	return earlier
}

// settle lets the lookup decide. Finding nothing proves nothing, unless the ERP has refused the commit.
func (r *run) settle(ctx context.Context, outcome Outcome, cause error, refused bool) Outcome {
	records, err := r.lookUpAfter(ctx, cause)
	commits := r.progress.Commits
	last := &commits[len(commits)-1]
	allSaved := last.State == Saved && len(commits) == len(r.flow.Commits)
	record, doubt := r.newRecord(records)
	switch {
	case err != nil && allSaved && r.hasOutputs():
		return r.judge(outcome, true) // expect has proven it
	case err != nil:
		if allSaved {
			last.State = Sent // so that asking again fetches the outputs
		}
		doubt = "the lookup failed: " + fault.From(err).Message
	case record != nil && len(commits) == len(r.flow.Commits) && (len(commits) == 1 || last.State == Saved || r.flow.provenBy(record)):
		last.State = Saved
		maps.Copy(r.variables, record)
		return r.judge(outcome, true)
	case record != nil && len(commits) == 1:
		last.State = Saved
	case refused && (doubt == "" || record != nil):
		last.State = NotSaved
	case allSaved:
		last.State = Sent // the page said so, but the books do not
	}
	if record == nil && doubt == "" && last.State == Sent {
		doubt = "the lookup finds no record of it yet"
	}
	failure := fault.New(fault.Unavailable, "the commit was sent")
	if outcome.Error != nil {
		failure = new(*outcome.Error)
	}
	outcome.Error = failure
	if known, _, _ := strings.Cut(outcome.Error.Message, doubtMark); doubt != "" {
		outcome.Error.Message = known + doubtMark + doubt
	}
	return r.judge(outcome, false)
}

// provenBy reports whether a record shows the last of several commits. That it exists shows only the first.
func (f *Flow) provenBy(record Values) bool {
	for name, wanted := range f.proof {
		if shown := text(record[name]); shown == "" || wanted != "" && shown != wanted {
			return false
		}
	}
	return f.proof != nil
}

func (r *run) hasOutputs() bool {
	outputs, err := r.outputs()
	return err == nil && !slices.ContainsFunc(slices.Collect(maps.Values(outputs)), func(output any) bool { return output == nil })
}

const doubtMark = "; then "

func (r *run) lookUpAfter(ctx context.Context, cause error) (records []Values, err error) {
	for range 2 {
		if cause != nil {
			if r.tab, err = r.Desk.Recover(ctx, cause); err != nil {
				return nil, err
			}
		}
		// A single-page client would answer from what it remembers, not from the books.
		if !r.tab.Reusable() {
			if cause = r.tab.Restart(ctx); cause != nil {
				continue
			}
		}
		if records, cause = r.lookUp(ctx); cause == nil {
			break
		}
	}
	return records, cause
}

// lookUp returns the ERP's records of exactly the run's key.
func (r *run) lookUp(ctx context.Context) ([]Values, error) {
	inner := newRun(&Flow{}, r.variables, r.Request)
	inner.tab, inner.survey, inner.Cache = r.tab, r.survey, nil // only the books can prove a save
	if err := inner.steps(ctx, r.flow.lookup); err != nil {
		r.step, r.started = "lookup: "+inner.step, true
		return nil, err
	}
	variable, _ := r.flow.lookup[len(r.flow.lookup)-1].action.(recordSource).records()
	found, ok := inner.variables[variable].([]any)
	if !ok {
		return nil, fault.New(fault.InvalidInput, "the lookup's %s is not a list", variable)
	}
	var records []Values
	for _, item := range found {
		record, _ := plain(item).(Values)
		other := slices.ContainsFunc(r.flow.Key, func(name string) bool {
			field, present := record[name]
			return present && value.Best(text(r.variables[name]), [][]string{{text(field)}}) == nil && !sameFigure(r.variables[name], field)
		})
		if !other {
			records = append(records, record)
		}
	}
	return records, nil
}

func sameFigure(a, b any) bool {
	left, right := text(a), text(b)
	return left == right || value.IsNumber(left) && value.IsNumber(right) && value.Same(left, right, value.Spelling{})
}

// newRecord returns the one record that was not there before and whose figures are the form's, or says what is amiss.
func (r *run) newRecord(records []Values) (Values, string) {
	changed := false
	for _, old := range r.progress.Before {
		if at := slices.IndexFunc(records, func(record Values) bool { return describe(record) == describe(old) }); at >= 0 {
			records = slices.Delete(slices.Clone(records), at, at+1)
		} else {
			changed = true
		}
	}
	if len(records) == 0 {
		return nil, ""
	}
	if changed {
		return nil, "an earlier record of this key has changed, so the lookup cannot tell it from a new one"
	}
	if len(records) > 1 {
		return nil, fmt.Sprintf("the lookup finds %d new records of this key", len(records))
	}
	for name, figure := range r.progress.Figures {
		if field, present := records[0][name]; present && text(figure) != "" && !sameFigure(figure, field) {
			return nil, fmt.Sprintf("the lookup finds %s, but the form's %s was %s", describe(records[0]), name, text(figure))
		}
	}
	return records[0], ""
}

func describe(record Values) string {
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(record)) {
		fields = append(fields, name+" "+text(record[name]))
	}
	return strings.Join(fields, ", ")
}
