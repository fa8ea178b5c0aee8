package flows

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Status is how a run stands.
type Status string

// The statuses.
const (
	Succeeded Status = "succeeded"
	Failed    Status = "failed" // nothing was saved
	Unknown   Status = "unknown"
	Partial   Status = "partial"
	Running   Status = "running"
	Previewed Status = "previewed"
)

// CommitState is what is known of one commit.
type CommitState string

// The states.
const (
	Sent     CommitState = "unknown" // it may have reached the ERP
	Saved    CommitState = "saved"
	NotSaved CommitState = "not_saved"
)

// Commit is one commit of a run.
type Commit struct {
	Name  string      `json:"name"`
	State CommitState `json:"state"`
}

// Progress is all that is needed to judge a run later, in another process.
type Progress struct {
	Commits []Commit `json:"commits,omitempty"`
	Figures Values   `json:"figures,omitempty"` // read from the form before the commit
	Before  []Values `json:"before,omitempty"`  // records of the key that were there already
}

// Outcome is how a run ended.
type Outcome struct {
	Status     Status          `json:"status"`
	Output     Values          `json:"output,omitempty"`
	Step       string          `json:"step,omitempty"`
	Error      *fault.Error    `json:"error,omitempty"`
	Messages   []string        `json:"messages,omitempty"`
	Commits    []Commit        `json:"commits,omitempty"`
	Preview    []actions.Value `json:"preview,omitempty"`
	Screenshot string          `json:"screenshot,omitempty"`
}

// conclude judges a run whose steps ended with err.
func (r *run) conclude(ctx context.Context, err error) Outcome {
	if errors.Is(err, errPreview) {
		outputs, _ := r.outputs() // those that need the commit are left out
		outcome := Outcome{Status: Previewed, Output: plain(outputs).(Values), Preview: r.tab.Values()}
		outcome.Screenshot, _ = r.screenshot(ctx, "preview", "") // a picture is a courtesy
		return outcome
	}
	commits := r.progress.Commits
	if len(commits) == 0 {
		return r.ended(ctx, err)
	}
	last := &commits[len(commits)-1]
	failure := fault.From(err)
	if r.expected {
		last.State = Saved
	}
	outcome := Outcome{Step: r.step, Messages: r.messages, Error: failure}
	if failure != nil {
		outcome.Screenshot, _ = r.screenshot(ctx, "failure", "") // a picture is a courtesy
		r.tab.Close()                                            // so that no timer of the page sends the commit late
	}
	if failure != nil && !r.expected && r.silent() {
		last.State = NotSaved
		return r.judge(outcome, false)
	}
	// The ERP answered the commit in full and said no, so nothing is still on its way.
	refused := failure != nil && r.step == r.commitStep && failure.Name != "" && failure.Written == fault.No
	if r.flow.HasLookup() {
		// A login prompt may also follow a save that worked, so that counts only with the lookup's word.
		return r.settle(ctx, outcome, err, refused || fault.Is(err, fault.LoggedOut) && r.step == r.commitStep)
	}
	if refused {
		last.State = NotSaved
	}
	return r.judge(outcome, last.State == Saved && len(commits) == len(r.flow.Commits))
}

// ended is the outcome of a run that sent no commit.
func (r *run) ended(ctx context.Context, err error) Outcome {
	var outputs Values
	if err == nil {
		outputs, err = r.outputs()
	}
	if err == nil {
		return Outcome{Status: Succeeded, Output: plain(outputs).(Values)}
	}
	outcome := Outcome{Status: Failed, Step: r.step, Messages: r.messages, Error: fault.From(err)}
	if outcome.Error.Written != fault.No {
		outcome.Error.Written, outcome.Error.Hint = fault.No, "No commit was sent, so it can be run again."
	}
	if r.started {
		outcome.Screenshot, _ = r.screenshot(ctx, "failure", "") // a picture is a courtesy
	}
	return outcome
}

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
	inner.tab = r.tab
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
	for _, old := range r.progress.Before {
		if at := slices.IndexFunc(records, func(record Values) bool { return describe(record) == describe(old) }); at >= 0 {
			records = slices.Delete(slices.Clone(records), at, at+1)
		}
	}
	if len(records) == 0 {
		return nil, ""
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

// judge sets the status from the states of the commits.
func (r *run) judge(outcome Outcome, done bool) Outcome {
	if done {
		outputs, err := r.outputs()
		saved := Outcome{Status: Succeeded, Output: plain(outputs).(Values)}
		if outcome.Error != nil && !r.flow.HasLookup() { // the save is proven, and a later step failed
			err = outcome.Error
		}
		if err != nil {
			saved.Messages = []string{"saved, but the output may lack values: " + fault.From(err).Message}
		}
		return saved
	}
	return Judge(outcome, r.progress.Commits)
}

// Judge gives an unfinished run the status that its commits imply.
func Judge(outcome Outcome, commits []Commit) Outcome {
	outcome.Commits = commits
	failure := fault.From(outcome.Error)
	switch {
	case len(commits) == 0 || commits[0].State == NotSaved:
		outcome.Status, outcome.Commits, failure.Written = Failed, nil, fault.No
		if failure.Code == fault.LoggedOut {
			failure.Hint = "Nothing was saved, so it can be run again."
		}
	case commits[0].State == Saved:
		outcome.Status, failure.Written = Partial, fault.Yes
		failure.Hint = "Part of it is in the ERP. Finish or remove the record there, then resolve the run with: erpclerk runs resolve"
	default:
		outcome.Status, failure.Written = Unknown, fault.Unknown
		failure.Hint = "Do not enter it again. Repeat the call with the same request_id: that looks for the record, and never commits."
	}
	outcome.Error = failure
	return outcome
}
