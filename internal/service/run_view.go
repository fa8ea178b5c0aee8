package service

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// Run is a run as callers see it.
type Run struct {
	ID        string    `json:"run_id"`
	RequestID string    `json:"request_id,omitempty"`
	Site      string    `json:"site"`
	Flow      string    `json:"flow"`
	Caller    string    `json:"caller"`
	Key       string    `json:"key,omitempty"`
	Started   time.Time `json:"started,omitzero"`
	flows.Outcome
	ApprovedBy string `json:"approved_by,omitempty"`
	// Replayed says that this is the run of an earlier call with the same request id.
	Replayed bool `json:"replayed,omitempty"`

	Input json.RawMessage `json:"-"`
	Trail []TrailStep     `json:"-"`
	// resolved says that the status is a person's word.
	resolved bool
}

func viewOf(run *store.Run) *Run {
	asked := approvalOf(run)
	view := &Run{
		ID: run.ID, RequestID: run.RequestID, Site: run.Site, Flow: run.Flow, Caller: run.Caller, Key: run.Key, Started: run.Created,
		ApprovedBy: asked.By, Input: json.RawMessage(run.Input), resolved: run.Resolved,
	}
	switch {
	case run.Status == store.Queued && asked.Press:
		view.Status, view.Messages = flows.Awaiting, []string{"It has been approved. Click again with the same request_id."}
	case run.Status == store.Queued || run.Status == string(flows.Running):
		view.Status = flows.Running
	case json.Unmarshal([]byte(run.Result), &view.Outcome) == nil:
		view.Digest = asked.Digest
	case run.Progress == "" && (run.Approval != "" || run.Enqueued):
		view.Outcome = flows.Judge(flows.Outcome{Error: fault.New(fault.Cancelled, "it was cancelled, or waited too long for approval or for a worker")}, nil)
	default:
		view.Outcome = flows.Judge(flows.Outcome{Error: fault.New(fault.Unavailable, "the process that ran it (%s) stopped", run.Owner)}, progressOf(run).Commits)
	}
	return view
}

// viewFor is viewOf, less what the caller's role may not see.
func (s *Service) viewFor(caller Caller, run *store.Run) *Run {
	view, withheld := viewOf(run), caller.Role.View
	if active, ours := s.running.Load(run.ID); ours && view.Status == flows.Running {
		view.Step, _ = active.(*activeRun).step.Load().(string)
	}
	if withheld.Whole() {
		_ = json.Unmarshal([]byte(run.Trail), &view.Trail) // empty for one that took no step
		return view
	}
	flow, _, _ := s.recall(run)
	if flow.Flow == nil { // nothing says where its values came from
		view.Output, view.Preview = nil, nil
		view.Outcome = new(flows.Flow).Withhold(view.Outcome, withheld.Hide, withheld.Rows, strings.TrimSpace)
	} else {
		view.Outcome = flow.Withhold(view.Outcome, withheld.Hide, withheld.Rows, flow.site.Caption)
	}
	if run.Caller != caller.Name {
		view.Input, view.Key, view.RequestID = json.RawMessage("{}"), "", ""
	}
	return view
}

// Text says the run in a few lines.
func (r *Run) Text() string { return r.text(false) }

func (r *Run) text(mark bool) string {
	lines, data := []string{fmt.Sprintf("%s: %s (%s)", r.Status, r.Flow, r.ID)}, []string{}
	add := func(to *[]string, when bool, text string) {
		if when {
			*to = append(*to, text)
		}
	}
	add(&lines, r.Replayed, "This request was made before; nothing was entered again.")
	add(&lines, r.Age != nil, fmt.Sprintf("From the cache, %g s old.", *cmp.Or(r.Age, new(0.0))))
	add(&lines, r.Status == flows.Running, "Follow it with get_run.")
	add(&lines, r.ApprovedBy != "", "approved by "+r.ApprovedBy)
	add(&lines, r.Status == flows.Awaiting && r.ApprovedBy == "", "Nothing is saved until another caller runs: erpclerk approve "+r.ID+". Follow it with get_run. The form held:")
	add(&lines, r.Status == flows.Previewed, "Nothing was saved. The form held:")
	add(&lines, r.Step != "", "at step: "+r.Step)
	if r.Error != nil {
		add(&lines, true, errorText(r.Error, mark))
	}
	for _, held := range r.Preview {
		add(&data, true, "  "+held.Text())
	}
	add(&data, len(r.Output) > 0, "output: "+encode(r.Output))
	add(&data, r.Messages != nil, "messages: "+strings.Join(r.Messages, " · "))
	if mark && len(data) > 0 {
		data = []string{marked(strings.Join(data, "\n"), "\n")}
	}
	lines = append(lines, data...)
	for _, commit := range r.Commits {
		add(&lines, true, fmt.Sprintf("commit %s: %s", commit.Name, commit.State))
	}
	add(&lines, r.Screenshot != "", "screenshot: "+r.Screenshot)
	return strings.Join(lines, "\n")
}
