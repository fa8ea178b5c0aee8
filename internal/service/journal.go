package service

import (
	"context"
	"encoding/json"
	"time"

	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

const (
	maxRequestID = 200
	// followEvery is how often the journal is read while another process runs what we wait for.
	followEvery = 100 * time.Millisecond
)

// journal implements flows.Journal for one run.
type journal struct {
	service *Service
	run     *store.Run
}

func (j journal) Committing(ctx context.Context, progress flows.Progress) error {
	encoded := string(j.service.secrets.HideJSON([]byte(encode(progress))))
	if err := j.service.store.Committing(ctx, j.run, encoded); err != nil {
		return err
	}
	j.run.Progress = encoded
	return nil
}

func progressOf(run *store.Run) (progress flows.Progress) {
	_ = json.Unmarshal([]byte(run.Progress), &progress) // empty before the first commit
	return progress
}

// claim enters the run in the journal. If the same request was made before, it returns that run instead, once
// it has ended or the caller's patience has.
func (s *Service) claim(ctx context.Context, caller Caller, run *store.Run, hold store.KeyHold) (*store.Run, error) {
	if len(run.RequestID) > maxRequestID {
		return nil, fault.New(fault.InvalidInput, "request_id is longer than %d bytes", maxRequestID)
	}
	run.Input = string(s.secrets.HideJSON([]byte(run.Input)))
	for {
		holder, err := s.store.Claim(ctx, run, hold)
		if holder == nil || err != nil {
			return nil, err
		}
		if holder.Caller != run.Caller || holder.RequestID != run.RequestID {
			failure := s.keyTaken(ctx, caller, holder)
			return nil, failure.WithHolder(holder.ID, holder.Status)
		}
		if holder.Flow != run.Flow || holder.Input != run.Input {
			return nil, fault.New(fault.Conflict, "the request id %s was used for other input, in run %s (%s)", run.RequestID, holder.ID, holder.Status).
				WithHint("Nothing was entered now. A new record needs a new id; to retry, send the same input.").WithHolder(holder.ID, holder.Status)
		}
		if holder, err = s.follow(ctx, caller, holder); err != nil || holder.Status != string(flows.Failed) {
			return holder, err
		}
		// A run that failed binds nothing, so this call has its own turn.
	}
}

func (s *Service) keyTaken(ctx context.Context, caller Caller, holder *store.Run) *fault.Error {
	if holder.Status == string(flows.Running) {
		return fault.New(fault.Busy, "run %s is entering the same record (%s)", holder.ID, holder.Key).WithHint("Follow it with get_run.")
	}
	other := s.lookAgain(ctx, caller, holder)
	holder.Status = string(other.Status)
	if other.Status == flows.Succeeded {
		return fault.New(fault.Conflict, "run %s has entered this record (%s): %s", holder.ID, holder.Key, encode(other.Output)).WithHint("Nothing was entered now.")
	}
	return fault.New(fault.Conflict, "run %s for the same record (%s) is %s", holder.ID, holder.Key, other.Status).
		WithHint("Nothing was entered now. Look in the ERP, then resolve that run with: erpclerk runs resolve %s", holder.ID)
}

// follow waits until a run has ended, or patience has, and returns it as it stands then.
func (s *Service) follow(ctx context.Context, caller Caller, run *store.Run) (*store.Run, error) {
	patience := caller.patience()
	for run.Status == string(flows.Running) {
		var (
			done <-chan struct{}
			tick <-chan time.Time
		)
		if active, ours := s.running.Load(run.ID); ours {
			done = active.(*activeRun).done
		} else {
			tick = time.After(followEvery)
		}
		select {
		case <-done:
		case <-tick:
		case <-patience:
			return run, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		runs, err := s.store.Runs(ctx, store.Filter{ID: run.ID})
		if err != nil || runs == nil {
			return run, err
		}
		run = &runs[0]
	}
	return run, nil
}

// hold renews a claim until release is called. The context ends if the claim is lost or the run is cancelled.
func (s *Service) hold(ctx context.Context, run *store.Run) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	released, stopped := make(chan struct{}), make(chan struct{})
	claim := &store.Run{ID: run.ID, Fence: run.Fence}
	go func() {
		defer close(stopped)
		tick := time.NewTicker(store.Lease / 5)
		defer tick.Stop()
		for {
			select {
			case <-released:
				return
			case <-tick.C:
				if held, err := s.store.Renew(context.WithoutCancel(ctx), claim); err == nil && !held {
					cancel()
				}
			}
		}
	}()
	return ctx, func() {
		close(released)
		<-stopped
		cancel()
	}
}

// finish records an outcome, without its secrets, and returns the run as callers see it.
func (s *Service) finish(ctx context.Context, run *store.Run, outcome flows.Outcome) *Run {
	ctx = context.WithoutCancel(ctx)
	ended := *run
	ended.Status, ended.Result = string(outcome.Status), string(s.secrets.HideJSON([]byte(encode(outcome))))
	recorded, err := s.store.Finish(ctx, run, ended.Status, ended.Result)
	if err == nil && !recorded {
		// The claim lapsed, or another call looked too. What is certain replaces what is not.
		var runs []store.Run
		if runs, err = s.store.Runs(ctx, store.Filter{ID: run.ID}); runs != nil && runs[0].Status == string(flows.Unknown) && outcome.Status != flows.Unknown {
			_, err = s.store.Finish(ctx, &runs[0], ended.Status, ended.Result)
		}
	}
	if err != nil {
		s.log.Error("the outcome was not recorded, so the journal will show the run as interrupted", zap.String("run", run.ID), zap.Error(err))
	}
	s.log.Debug("run", zap.String("run", run.ID), zap.String("flow", run.Flow), zap.String("status", ended.Status))
	return viewOf(&ended)
}
