package service

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// approval is what a run waits for, and who gave it.
type approval struct {
	Digest string        `json:"digest"` // of the input and the figures
	Lasts  time.Duration `json:"lasts"`
	By     string        `json:"by,omitempty"`
	// Press says that it is for a click on a tab, which only its caller can make again.
	Press bool `json:"press,omitempty"`
}

func approvalOf(run *store.Run) (a approval) {
	_ = json.Unmarshal([]byte(run.Approval), &a) // empty for most runs
	return a
}

// granted is the digest that may be committed, if any.
func (a approval) granted() string {
	if a.By == "" {
		return ""
	}
	return a.Digest
}

// Decision is an approver's answer.
type Decision struct {
	RunID  string `json:"run_id"`
	Reject bool   `json:"reject,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Digest, if given, is that of the preview which the approver saw.
	Digest string `json:"digest,omitempty"`
}

// Decide approves or rejects another caller's run. If this process has the run's site, it then waits for the run as long as the caller does.
func (s *Service) Decide(ctx context.Context, caller Caller, decision Decision) (*Run, error) {
	return gated(ctx, s, caller, "approve", decision, anybody, func(ctx context.Context) (*Run, error) {
		if caller.Name == Local || !caller.Role.Has(access.Approve) {
			return nil, fault.New(fault.Denied, "only an approver's token can decide an approval").WithHint("Give it with --token, or as ERPCLERK_TOKEN.")
		}
		run, err := s.findRun(ctx, caller, RunQuery{RunID: decision.RunID})
		if err != nil {
			return nil, err
		}
		asked := approvalOf(run)
		switch {
		case run.Caller == caller.Name:
			return nil, fault.New(fault.Denied, "a run is approved by another caller than its own")
		case !caller.Role.AllowsFlow(run.Flow, true):
			return nil, caller.denied("decide on " + run.Flow)
		case run.Status != string(flows.Awaiting):
			return nil, fault.New(fault.Conflict, "run %s is %s, and awaits no approval", run.ID, viewOf(run).Status)
		case decision.Digest != "" && decision.Digest != asked.Digest:
			return nil, fault.New(fault.Conflict, "the figures of run %s have changed since you saw them", run.ID).WithHint("Look at it again.")
		case decision.Reject:
			refusal := fault.New(fault.Denied, "%s rejected it: %.500s", caller.Name, cmp.Or(decision.Reason, "no reason was given")).WithHint("Nothing was saved.")
			run.Status, run.Result = string(flows.Failed), encode(flows.Outcome{Status: flows.Failed, Error: refusal})
		default:
			asked.By = caller.Name
			run.Status, run.Approval = store.Queued, encode(asked)
		}
		if changed, err := s.store.Finish(ctx, run, asked.Lasts); !changed {
			return nil, cmp.Or(err, error(fault.New(fault.Conflict, "run %s changed meanwhile; look at it again", run.ID)))
		}
		if flow, _, _ := s.recall(run); flow.Flow != nil {
			if ended, err := s.follow(ctx, caller, run); err == nil {
				run = ended
			}
		}
		return s.viewFor(caller, run), nil
	})
}
