package service

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"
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
	site    *site
	run     *store.Run
	claim   *heldClaim
	locks   func() []*store.Lock // that the commit needs; nil ones do not count
}

func (j *journal) Committing(ctx context.Context, progress flows.Progress) error {
	if slices.ContainsFunc(j.locks(), func(lock *store.Lock) bool { return lock != nil && !lock.Held() }) {
		return fault.New(fault.Unavailable, "the run lost its turn to write, since the store was away or the process was paused")
	}
	s, run := j.service, j.run
	facts := encode(map[string]any{"site": run.Site, "flow": run.Flow, "commit": progress.Commits[len(progress.Commits)-1].Name, "figures": progress.Figures, "approved_by": approvalOf(run).By})
	if err := s.audit.now(ctx, entry{caller: run.Caller, tool: "commit", arguments: json.RawMessage(facts), outcome: "sending", run: run.ID, plain: true}); err != nil {
		return err
	}
	j.site.dropCached(ctx)
	encoded := string(s.secretsOf(j.run.Caller).HideJSON([]byte(encode(progress))))
	if err := s.store.Committing(ctx, run, encoded); err != nil {
		return err
	}
	run.Progress = encoded
	return nil
}

func progressOf(run *store.Run) (progress flows.Progress) {
	_ = json.Unmarshal([]byte(run.Progress), &progress) // empty before the first commit
	return progress
}

// claim enters the run in the journal. If the same request was made before, it returns that run instead, once
// it has ended or the caller's patience has.
func (s *Service) claim(ctx context.Context, caller Caller, run *store.Run, hold store.KeyHold) (*store.Run, error) {
	if len(run.RequestID) > maxRequestID || strings.ContainsRune(run.RequestID+run.Key, 0) {
		return nil, fault.New(fault.InvalidInput, "request_id is longer than %d bytes, or it or the key holds a zero byte", maxRequestID)
	}
	for {
		holder, err := s.store.Claim(ctx, run, hold)
		if holder == nil || err != nil {
			return nil, err
		}
		if holder.Caller != run.Caller || holder.RequestID != run.RequestID {
			return nil, s.keyTaken(ctx, caller, holder)
		}
		if holder.Flow != run.Flow || holder.Input != run.Input {
			status := viewOf(holder).Status
			return nil, fault.New(fault.Conflict, "the request id %s was used for other input, in run %s (%s)", run.RequestID, holder.ID, status).
				WithHint("Nothing was entered now. A new record needs a new id; to retry, send the same input.").WithHolder(holder.ID, string(status))
		}
		waited := holder.Status
		if holder, err = s.follow(ctx, caller, holder); err != nil || holder.Status != string(flows.Failed) || waited == store.Queued {
			return holder, err
		}
		// A run that failed binds nothing, so this call has its own turn.
	}
}

// keyTaken says no more of another caller's run than that it is in the way.
func (s *Service) keyTaken(ctx context.Context, caller Caller, holder *store.Run) *fault.Error {
	other := s.viewFor(caller, s.lookAgain(ctx, caller, holder))
	name := "run " + other.ID
	if holder.Caller != caller.Name && !caller.oversees(holder) {
		name, other.ID, other.Output = "another caller's run", "", nil
	}
	var failure *fault.Error
	switch other.Status {
	case flows.Running:
		failure = fault.New(fault.Busy, "%s is entering the same record (%s)", name, holder.Key).WithRetry(time.Second).WithHint("Follow it with get_run.")
	case flows.Succeeded:
		failure = fault.New(fault.Conflict, "%s has entered this record (%s)%s", name, holder.Key, map[bool]string{true: ": " + encode(other.Output)}[len(other.Output) > 0]).WithHint("Nothing was entered now.")
	case flows.Awaiting:
		failure = fault.New(fault.Conflict, "%s for the same record (%s) awaits approval", name, holder.Key).WithHint("Nothing was entered now. To change the record, cancel that run first.")
	default:
		failure = fault.New(fault.Conflict, "%s for the same record (%s) is %s", name, holder.Key, other.Status).
			WithHint("Nothing was entered now. Look in the ERP, then resolve that run with: erpclerk runs resolve %s", other.ID)
	}
	return failure.WithHolder(other.ID, string(other.Status))
}

// follow waits until a run has ended, or patience has, and returns it as it stands then. One that has been approved,
// and that nobody has taken yet, it starts.
func (s *Service) follow(ctx context.Context, caller Caller, run *store.Run) (*store.Run, error) {
	patience := caller.patience()
	for viewOf(run).Status == flows.Running {
		var (
			done <-chan struct{}
			tick <-chan time.Time
		)
		if run.Status == store.Queued && !run.Enqueued {
			_, _ = s.take(ctx, new(*run)) // if this process cannot, another may
		}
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
		if runs, err := s.store.Runs(ctx, store.Filter{ID: run.ID}); runs != nil {
			run = &runs[0]
		} else if err == nil {
			break
		}
	}
	return run, nil
}

// heldClaim is a claim that is being renewed.
type heldClaim struct {
	renewed atomic.Pointer[time.Time]
	release func()
}

// check fails from a moment before the claim lapses. It is asked as each request leaves, so a process that is paused
// between its record of a commit and the commit itself does not send it late.
func (c *heldClaim) check() error {
	if time.Since(*c.renewed.Load()) > store.Lease-time.Second {
		return fault.New(fault.Unavailable, "the run's claim lapsed, since the store was away or the process was paused")
	}
	return nil
}

// hold renews a claim until it is released. The context ends if the claim is lost or the run is cancelled.
func (s *Service) hold(ctx context.Context, run *store.Run) (context.Context, *heldClaim) {
	ctx, cancel := context.WithCancel(ctx)
	released, stopped := make(chan struct{}), make(chan struct{})
	claim, held := &store.Run{ID: run.ID, Fence: run.Fence}, &heldClaim{}
	held.renewed.Store(new(time.Now()))
	go func() {
		defer close(stopped)
		tick := time.NewTicker(store.Lease / 5)
		defer tick.Stop()
		for {
			select {
			case <-released:
				return
			case <-tick.C:
				asked := time.Now()
				if kept, err := s.store.Renew(context.WithoutCancel(ctx), claim); kept {
					held.renewed.Store(&asked)
				} else if err == nil {
					cancel()
				}
			}
		}
	}()
	held.release = func() {
		close(released)
		<-stopped
		cancel()
	}
	return ctx, held
}

// finish records an outcome, without its secrets, and returns the run with it.
func (s *Service) finish(ctx context.Context, run *store.Run, outcome flows.Outcome) *store.Run {
	ctx = context.WithoutCancel(ctx)
	ended := *run
	ended.Status, ended.Result = string(outcome.Status), string(s.secretsOf(run.Caller).HideJSON([]byte(encode(outcome))))
	recorded, err := s.store.Finish(ctx, &ended, approvalOf(run).Lasts)
	// The claim lapsed, or another call looked too. What is certain replaces what is not, if it is of the same commit:
	// a run that had sent nothing may have been taken over.
	if err == nil && !recorded && run.Progress != "" && outcome.Status != flows.Unknown {
		var runs []store.Run
		if runs, err = s.store.Runs(ctx, store.Filter{ID: run.ID}); runs != nil && runs[0].Status == string(flows.Unknown) {
			ended.Fence = runs[0].Fence
			_, err = s.store.Finish(ctx, &ended, 0)
		}
	}
	if err != nil {
		s.log.Error("the outcome was not recorded, so the journal will show the run as interrupted", zap.String("run", run.ID), zap.Error(err))
	}
	if run.Binds {
		s.audit.add(entry{caller: run.Caller, tool: "run_end", outcome: ended.Status, run: run.ID, at: time.Now()})
	}
	s.log.Debug("run", zap.String("run", run.ID), zap.String("flow", run.Flow), zap.String("status", ended.Status))
	return &ended
}
