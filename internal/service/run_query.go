package service

import (
	"context"
	"fmt"
	"time"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// RunQuery names a run.
type RunQuery struct {
	RunID     string `json:"run_id,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	Cancel    bool   `json:"cancel,omitempty" jsonschema:"Stop it, if it has not begun to save"`
}

// GetRun returns one of the caller's runs, after waiting for it to end.
func (s *Service) GetRun(ctx context.Context, caller Caller, query RunQuery) (*Run, error) {
	run, err := s.findRun(ctx, caller, query)
	if err != nil {
		return nil, err
	}
	if query.Cancel {
		if err := s.store.Cancel(ctx, run.ID); err != nil {
			return nil, err
		}
		if active, ours := s.running.Load(run.ID); ours {
			active.(*activeRun).cancel()
		}
	}
	if run.Status == string(flows.Running) {
		if run, err = s.follow(ctx, caller, run); err != nil {
			return nil, err
		}
		return viewOf(run), nil
	}
	return s.lookAgain(ctx, caller, run), nil
}

func (s *Service) findRun(ctx context.Context, caller Caller, query RunQuery) (*store.Run, error) {
	if query.RunID == "" && query.RequestID == "" {
		return nil, fault.New(fault.InvalidInput, "give run_id or request_id")
	}
	runs, err := s.store.Runs(ctx, store.Filter{ID: query.RunID, Caller: caller.Name, RequestID: query.RequestID, Limit: 100})
	if err != nil {
		return nil, err
	}
	if runs == nil {
		return nil, fault.New(fault.NotFound, "there is no run %s", query.RunID+query.RequestID)
	}
	// A later dry run, or a run on another system, may have the same request id.
	for _, run := range runs {
		if at := s.sites[run.Site]; run.Binds && run.Status != string(flows.Failed) && at != nil && at.scope() == run.Scope {
			return &run, nil
		}
	}
	if at := s.sites[runs[0].Site]; query.RunID == "" && (at == nil || at.scope() != runs[0].Scope) {
		return nil, fault.New(fault.NotFound, "there is no run %s on these sites", query.RequestID).WithHint("One on %s has that id: %s.", runs[0].Scope, runs[0].ID)
	}
	return &runs[0], nil
}

// ListRuns returns the caller's runs, the newest first. An empty status means all.
func (s *Service) ListRuns(ctx context.Context, caller Caller, status flows.Status, limit int) ([]*Run, error) {
	filter := store.Filter{Caller: caller.Name, Status: string(status), Limit: limit}
	runs, err := s.store.Runs(ctx, filter)
	views := []*Run{}
	for _, run := range runs {
		views = append(views, viewOf(&run))
	}
	return views, err
}

// Resolve records what a person has found in the ERP about a run that is unknown or partial.
func (s *Service) Resolve(ctx context.Context, caller Caller, id string, saved bool, output flows.Values) (*Run, error) {
	run, err := s.findRun(ctx, caller, RunQuery{RunID: id})
	if err != nil {
		return nil, err
	}
	if run.Status != string(flows.Unknown) && run.Status != string(flows.Partial) && (!run.Resolved || run.Status != string(flows.Succeeded)) {
		return nil, fault.New(fault.Conflict, "run %s is %s: only one that is unknown or partial can be resolved", id, run.Status)
	}
	note := fmt.Sprintf("resolved by %s on %s", caller.Name, time.Now().Format(time.DateTime))
	outcome := flows.Outcome{Status: flows.Succeeded, Output: output, Messages: []string{note}}
	if !saved {
		outcome = flows.Outcome{Status: flows.Failed, Error: fault.New(fault.Rejected, "not saved: %s", note).WithHint("It can be run again.")}
	}
	run.Resolved = true
	changed, err := s.store.Finish(ctx, run, string(outcome.Status), encode(outcome))
	if err == nil && !changed {
		err = fault.New(fault.Conflict, "run %s changed meanwhile; look at it again", id)
	}
	run.Status, run.Result = string(outcome.Status), encode(outcome)
	return viewOf(run), err
}
