package service

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// RunRequest asks for one run.
type RunRequest struct {
	Flow      string         `json:"flow" jsonschema:"Such as create_sales_order"`
	Input     map[string]any `json:"input,omitempty"`
	RequestID string         `json:"request_id,omitempty" jsonschema:"Required to save. Make up one for each record, and use the same when you retry"`
	DryRun    bool           `json:"dry_run,omitempty" jsonschema:"Fill the form and show what would be saved, without saving"`
	Site      string         `json:"site,omitempty"`
	// DeriveID makes a missing request id from the flow's business key.
	DeriveID bool `json:"-"`
}

// Run runs a flow, or answers with the earlier run of the same request. An error means that no run began.
func (s *Service) Run(ctx context.Context, caller Caller, request RunRequest) (*Run, error) {
	ctx, leave, err := s.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	flow, err := s.findFlow(request.Site, request.Flow)
	if err != nil {
		return nil, err
	}
	input, err := flow.Inputs.Check(request.Input)
	if err == nil {
		err = flow.Inputs.CheckFiles(input, s.options.Uploads)
	}
	if err != nil {
		return nil, err
	}
	run := s.newRun(caller, flow.site, request.RequestID)
	run.Flow, run.Key, run.Binds = flow.Name, flow.BusinessKey(input), !flow.ReadOnly && !request.DryRun
	// Defaults are left out: one such as today's date must not make a retry another request.
	run.Input = encode(flows.Canonical(flow.Inputs.Given(request.Input, input)))
	if run.Binds && run.RequestID == "" {
		if !request.DeriveID || run.Key == "" {
			return nil, fault.New(fault.InvalidInput, "%s saves a record, so it needs a request_id", flow.Name).
				WithHint("Make up one for this record, and use the same when you retry. Nothing was entered.")
		}
		sum := sha256.Sum256([]byte(run.Key))
		run.RequestID = flow.Name + ":" + hex.EncodeToString(sum[:10])
	}
	hold := store.HeldBySuccess
	if flow.Repeats {
		hold = store.Repeatable
	} else if flow.HasLookup() {
		hold = store.HeldByERP
	}
	holder, err := s.claim(ctx, caller, run, hold)
	if err != nil {
		return nil, err
	}
	if holder != nil {
		earlier := s.lookAgain(ctx, caller, holder)
		earlier.Replayed = true
		return earlier, nil
	}
	return s.await(ctx, caller, run, s.start(caller, run, flow, input, request.DryRun))
}

func (s *Service) newRun(caller Caller, at *site, requestID string) *store.Run {
	return &store.Run{ID: newID("run_"), Site: at.Name, Scope: at.scope(), Caller: caller.Name, RequestID: requestID, Owner: s.owner}
}

// activeRun is a run of this process.
type activeRun struct {
	cancel context.CancelFunc
	done   chan struct{}
	result *Run // set when done closes
}

// start runs a claimed flow apart from the call, which may not stay until its end.
func (s *Service) start(caller Caller, run *store.Run, flow siteFlow, input flows.Values, dry bool) *activeRun {
	ctx, cancel := context.WithCancel(s.life)
	active := &activeRun{cancel: cancel, done: make(chan struct{})}
	s.running.Store(run.ID, active)
	s.work.Go(func() { // the call's own share of work is still open, so Close has not passed its wait
		defer close(active.done)
		defer s.running.Delete(run.ID)
		defer cancel()
		ctx, release := s.hold(ctx, run)
		defer release()
		onStep := func(title string) {
			s.log.Debug("step", zap.String("run", run.ID), zap.String("step", title))
			if caller.OnProgress != nil {
				caller.OnProgress(title)
			}
		}
		at := &desk{site: flow.site, writes: func() bool { return !flow.ReadOnly && run.Progress == "" }}
		outcome := s.guarded(run, func() flows.Outcome {
			return flow.Run(ctx, input, flows.Request{
				Desk: at, Journal: journal{s, run}, DryRun: dry, OnStep: onStep, Pictures: filepath.Join(s.folder("runs"), run.ID),
			})
		})
		at.leave(outcome.Status == flows.Succeeded)
		active.result = s.finish(ctx, run, outcome)
		if outcome.Status == flows.Previewed {
			active.result.preview, _ = os.ReadFile(outcome.Screenshot) // the path is in the result either way
		}
	})
	return active
}

// guarded keeps a fault of ours in one run from ending the others.
func (s *Service) guarded(run *store.Run, work func() flows.Outcome) (outcome flows.Outcome) {
	defer func() {
		if problem := recover(); problem != nil {
			s.log.Error("panic", zap.Any("problem", problem), zap.ByteString("stack", debug.Stack()))
			outcome = flows.Judge(flows.Outcome{Error: fault.New(fault.Internal, "%v", problem)}, progressOf(run).Commits)
		}
	}()
	return work()
}

// await waits for a run as long as the caller does. A caller who hangs up cancels it, which counts only before its commit.
func (s *Service) await(ctx context.Context, caller Caller, run *store.Run, active *activeRun) (*Run, error) {
	select {
	case <-active.done:
	case <-caller.patience():
		return &Run{ID: run.ID, RequestID: run.RequestID, Site: run.Site, Flow: run.Flow, Outcome: flows.Outcome{Status: flows.Running}}, nil
	case <-ctx.Done():
		active.cancel()
		<-active.done
	}
	return active.result, nil
}

func (c Caller) patience() <-chan time.Time {
	if c.Until.IsZero() {
		return nil
	}
	return time.After(time.Until(c.Until))
}

// lookAgain asks the ERP about a run that is unknown or partial, if its flow has a lookup. Any other is returned as it is.
func (s *Service) lookAgain(ctx context.Context, caller Caller, run *store.Run) *Run {
	earlier := viewOf(run)
	flow, err := s.findFlow(run.Site, run.Flow)
	if earlier.Status != flows.Unknown && earlier.Status != flows.Partial || err != nil || !flow.HasLookup() || flow.site.scope() != run.Scope {
		return earlier
	}
	var given map[string]any
	if decode([]byte(run.Input), &given) != nil {
		return earlier
	}
	input, err := flow.Inputs.Check(given)
	if err != nil || flow.BusinessKey(input) != run.Key {
		return earlier // the flow has changed since
	}
	if !caller.Until.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, caller.Until)
		defer cancel()
	}
	at := &desk{site: flow.site}
	outcome := flow.LookAgain(ctx, input, progressOf(run), earlier.Outcome, flows.Request{Desk: at})
	at.leave(outcome.Status == flows.Succeeded)
	return s.finish(ctx, run, outcome)
}
