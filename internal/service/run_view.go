package service

import (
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
	Key       string    `json:"key,omitempty"`
	Started   time.Time `json:"started,omitzero"`
	flows.Outcome
	Input json.RawMessage `json:"-"`
	// Replayed says that this is the run of an earlier call with the same request id.
	Replayed bool `json:"replayed,omitempty"`

	preview []byte
}

func viewOf(run *store.Run) *Run {
	view := &Run{ID: run.ID, RequestID: run.RequestID, Site: run.Site, Flow: run.Flow, Key: run.Key, Started: run.Created, Input: json.RawMessage(run.Input)}
	view.Status = flows.Status(run.Status)
	if view.Status != flows.Running && json.Unmarshal([]byte(run.Result), &view.Outcome) != nil {
		view.Outcome = flows.Judge(flows.Outcome{Error: fault.New(fault.Unavailable, "the process that ran it (%s) stopped", run.Owner)}, progressOf(run).Commits)
	}
	return view
}

// Text says the run in a few lines.
func (r *Run) Text() string {
	lines := []string{fmt.Sprintf("%s: %s (%s)", r.Status, r.Flow, r.ID)}
	add := func(when bool, text string) {
		if when {
			lines = append(lines, text)
		}
	}
	add(r.Replayed, "This request was made before; nothing was entered again.")
	add(r.Status == flows.Running, "Follow it with get_run.")
	add(r.Status == flows.Previewed, "Nothing was saved. The form held:")
	for _, held := range r.Preview {
		add(true, "  "+held.Text())
	}
	add(len(r.Output) > 0, "output: "+encode(r.Output))
	add(r.Step != "", "at step: "+r.Step)
	if r.Error != nil {
		add(true, r.Error.Error())
	}
	for _, commit := range r.Commits {
		add(true, fmt.Sprintf("commit %s: %s", commit.Name, commit.State))
	}
	add(r.Messages != nil, "messages: "+strings.Join(r.Messages, " · "))
	add(r.Screenshot != "", "screenshot: "+r.Screenshot)
	return strings.Join(lines, "\n")
}
