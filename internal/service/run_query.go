package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// RunQuery names a run.
type RunQuery struct {
	RunID     string `json:"run_id,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	Cancel    bool   `json:"cancel,omitempty" jsonschema:"Stop it, if it has not begun to save"`
}

// GetRun returns a run, after waiting for it to end.
func (s *Service) GetRun(ctx context.Context, caller Caller, query RunQuery) (*Run, error) {
	return gated(ctx, s, caller, "get_run", query, anybody, func(ctx context.Context) (*Run, error) { return s.getRun(ctx, caller, query) })
}

func (s *Service) getRun(ctx context.Context, caller Caller, query RunQuery) (*Run, error) {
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
		if run, err = s.findRun(ctx, caller, RunQuery{RunID: run.ID}); err != nil {
			return nil, err
		}
	}
	if viewOf(run).Status != flows.Running {
		run = s.lookAgain(ctx, caller, run)
	} else if run, err = s.follow(ctx, caller, run); err != nil {
		return nil, err
	}
	return s.viewFor(caller, run), nil
}

// findRun finds one of the caller's runs or, by its id, one that it oversees. Any other is as if it were not there.
func (s *Service) findRun(ctx context.Context, caller Caller, query RunQuery) (*store.Run, error) {
	filter := store.Filter{ID: query.RunID, RequestID: query.RequestID, Limit: 100}
	if query.RunID == "" {
		if filter.Caller = caller.Name; query.RequestID == "" {
			return nil, fault.New(fault.InvalidInput, "give run_id or request_id")
		}
	}
	runs, err := s.store.Runs(ctx, filter)
	if err != nil {
		return nil, err
	}
	if runs == nil || runs[0].Caller != caller.Name && !caller.oversees(&runs[0]) || !caller.Role.AllowsSite(runs[0].Site) {
		return nil, fault.New(fault.NotFound, "there is no run %s", query.RunID+query.RequestID)
	}
	sites := s.catalog.Load().sites
	// A later dry run, or a run on another system, may have the same request id.
	for _, run := range runs {
		if at := sites[run.Site]; run.Binds && run.Status != string(flows.Failed) && at != nil && at.scope == run.Scope && caller.Role.AllowsSite(run.Site) {
			return &run, nil
		}
	}
	if at := sites[runs[0].Site]; query.RunID == "" && (at == nil || at.scope != runs[0].Scope) {
		return nil, fault.New(fault.NotFound, "there is no run %s on these sites", query.RequestID).WithHint("One on %s has that id: %s.", runs[0].Scope, runs[0].ID)
	}
	return &runs[0], nil
}

// ListRuns returns the runs that the caller may see, the newest first. An empty status means all.
func (s *Service) ListRuns(ctx context.Context, caller Caller, status flows.Status, limit int) ([]*Run, error) {
	filter := store.Filter{Status: string(status), Limit: limit}
	if !caller.Operator && !caller.Role.Has(access.Approve) {
		filter.Caller = caller.Name
	}
	runs, err := s.store.Runs(ctx, filter)
	if status == flows.Running && err == nil {
		var queued []store.Run
		filter.Status = store.Queued
		queued, err = s.store.Runs(ctx, filter)
		runs = append(queued, runs...)
	}
	views := []*Run{}
	for _, run := range runs {
		if (run.Caller == caller.Name && caller.Role.AllowsSite(run.Site) || caller.oversees(&run)) && len(views) < max(1, limit) {
			views = append(views, s.viewFor(caller, &run))
		}
	}
	return views, err
}

// Resolution is what a person has found in the ERP about a run that is unknown or partial.
type Resolution struct {
	RunID  string       `json:"run_id"`
	Saved  bool         `json:"saved"`
	Output flows.Values `json:"output,omitempty"`
}

// Resolve records a resolution. Over HTTP it takes an approver: a model that called its own run not saved could enter it twice.
func (s *Service) Resolve(ctx context.Context, caller Caller, found Resolution) (*Run, error) {
	may := func(c Caller) bool { return c.Role.Has(access.Approve) || c.Name == Local && write(c) }
	return gated(ctx, s, caller, "resolve", found, may, func(ctx context.Context) (*Run, error) {
		run, err := s.findRun(ctx, caller, RunQuery{RunID: found.RunID})
		if err != nil {
			return nil, err
		}
		if run.Status != string(flows.Unknown) && run.Status != string(flows.Partial) && (!run.Resolved || run.Status != string(flows.Succeeded)) {
			return nil, fault.New(fault.Conflict, "run %s is %s: only one that is unknown or partial can be resolved", run.ID, viewOf(run).Status)
		}
		note := fmt.Sprintf("resolved by %s on %s", caller.Name, time.Now().Format(time.DateTime))
		outcome := flows.Outcome{Status: flows.Succeeded, Output: found.Output, Messages: []string{note}}
		if !found.Saved {
			outcome = flows.Outcome{Status: flows.Failed, Error: fault.New(fault.Rejected, "not saved: %s", note).WithHint("It can be run again.")}
		}
		run.Resolved, run.Status, run.Result = true, string(outcome.Status), encode(outcome)
		if changed, err := s.store.Finish(ctx, run, 0); !changed {
			return nil, cmp.Or(err, error(fault.New(fault.Conflict, "run %s changed meanwhile; look at it again", run.ID)))
		}
		return s.viewFor(caller, run), nil
	})
}
