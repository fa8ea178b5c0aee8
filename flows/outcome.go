package flows

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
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
	Awaiting  Status = "awaiting_approval"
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
	// Digest is that of the figures which wait for approval.
	Digest string `json:"-"`
	// Age is how old a cached result is.
	Age *float64 `json:"cached_seconds_ago,omitempty"`
	// Requests are the last ones of a traced run that did not succeed.
	Requests []string `json:"requests,omitempty"`
}

// conclude judges a run whose steps ended with err.
func (r *run) conclude(ctx context.Context, err error) Outcome {
	if errors.Is(err, errPreview) || errors.Is(err, errAwaiting) {
		outputs, _ := r.outputs() // those that need the commit are left out
		outcome := Outcome{Status: Previewed, Output: plain(outputs).(Values), Preview: r.tab.Values()}
		if r.digest != "" {
			outcome.Status, outcome.Digest = Awaiting, r.digest
			for name := range r.figures { // the approver sees all that the approval binds
				outcome.Output[name] = plain(r.variables[name])
			}
		}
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
	if r.started && MissesACaption(outcome.Error) {
		// The ERP may have answered with a refusal or a question, in place of the form.
		if prose, _ := r.tab.Prose(actions.WithLimit(ctx, time.Second)); len(prose) > 0 && len(prose) <= 8 {
			outcome.Messages = append(outcome.Messages, fmt.Sprintf("the page says: %.300s", strings.Join(prose, " · ")))
			outcome.Error.Hint += " If the page is the ERP's refusal, name its text under errors."
		}
	}
	if r.started {
		outcome.Screenshot, _ = r.screenshot(ctx, "failure", "") // a picture is a courtesy
	}
	return outcome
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
		for _, one := range r.misread {
			saved.Messages = append(saved.Messages, "saved, but "+one.Text()+": mend the record, and set format.number in the site file")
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
