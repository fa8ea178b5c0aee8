package service

import (
	"context"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// activeRun is a run of this process.
type activeRun struct {
	cancel context.CancelFunc
	done   chan struct{}
	ended  *store.Run // set when done closes
	step   atomic.Value
}

const beforeSteps = "waiting for its turn: for a context, a place among the writes, or a tab or run that is filling a form with the same login"

// start runs a claimed flow apart from the call, which may not stay until its end. Its caller holds a share of the service's work.
func (s *Service) start(caller Caller, claimed *store.Run, flow siteFlow, input flows.Values, request RunRequest) *activeRun {
	ctx, cancel := context.WithCancel(s.life)
	active, run := &activeRun{cancel: cancel, done: make(chan struct{})}, new(*claimed)
	active.step.Store(beforeSteps)
	progress := caller.OnProgress
	caller.OnProgress = func(title string) {
		if active.step.Store(title); progress != nil {
			progress(title)
		}
	}
	s.running.Store(run.ID, active)
	flow.site.users.Add(1)
	s.work.Go(func() {
		defer close(active.done)
		defer s.running.Delete(run.ID)
		defer flow.site.users.Add(-1)
		defer cancel()
		ctx, held := s.hold(ctx, run)
		defer held.release()
		outcome := s.execute(ctx, caller, &journal{service: s, run: run, site: flow.site, claim: held}, flow, input, request)
		if outcome.Status == flows.Awaiting {
			run.Approval = encode(approval{Digest: outcome.Digest, Lasts: flow.site.ApprovalExpires})
		}
		if active.ended = run; !retried(run, outcome) {
			active.ended = s.finish(ctx, run, outcome)
		}
	})
	return active
}

// retried reports whether an enqueued run failed for no fault of its own. Its claim is left to lapse, which queues it again.
func retried(run *store.Run, outcome flows.Outcome) bool {
	return run.Enqueued && run.Fence < store.MaxFence && run.Progress == "" && outcome.Status == flows.Failed &&
		(outcome.Error.Code == fault.Cancelled || outcome.Error.Code == fault.Unavailable || outcome.Error.Code == fault.Busy)
}

func (s *Service) execute(ctx context.Context, caller Caller, book *journal, flow siteFlow, input flows.Values, asked RunRequest) (outcome flows.Outcome) {
	run := book.run
	defer func() { // a fault of ours in one run must not end the others
		if problem := recover(); problem != nil {
			s.log.Error("panic", zap.Any("problem", problem), zap.ByteString("stack", debug.Stack()))
			outcome = flows.Judge(flows.Outcome{Error: fault.New(fault.Internal, "%v", problem)}, progressOf(run).Commits)
		}
	}()
	at := &desk{site: flow.site, caller: caller.Name, rules: flow.site.flowRules(caller.Role, flow.ReadOnly), writes: func() bool { return !flow.ReadOnly && run.Progress == "" }}
	request, err := flow.site.requestFor(ctx, flow.Flow)
	request.Cache = flow.site.cacheFor(ctx, at, asked.Refresh || asked.Trace)
	if kept, hit := flow.Cached(input, request.Cache); hit {
		return kept
	}
	var done func(error)
	if err == nil {
		done, err = flow.site.admitRun(ctx, run)
	}
	if err != nil {
		return flows.Judge(flows.Outcome{Error: fault.From(err)}, nil)
	}
	defer func() {
		at.leave(outcome.Status == flows.Succeeded)
		if run.Progress != "" {
			flow.site.dropCached(ctx)
		}
		if outcome.Error == nil {
			done(nil)
		} else {
			done(outcome.Error)
		}
	}()
	if run.Binds {
		book.locks, at.commits, at.guard = at.locks, true, book.claim.check
	}
	steps := &trail{start: time.Now()}
	defer func() { run.Trail = s.secretsOf(run.Caller).Hide(encode(steps.steps)) }()
	request.Desk, request.Journal, request.DryRun, request.Pictures = at, book, asked.DryRun, filepath.Join(s.folder("runs"), run.ID)
	request.Approved = approvalOf(run).granted()
	request.OnStep = func(title string) {
		s.log.Debug("step", zap.String("run", run.ID), zap.String("step", title))
		steps.add(title)
		caller.OnProgress(title)
	}
	if asked.Trace || flow.site.Trace {
		request.OnPicture = steps.picture
	}
	return flow.Run(ctx, input, request)
}

// outageLimit is how long a worker holds an enqueued run while its ERP is down, before it gives it back.
const outageLimit = time.Hour

func (s *site) admitRun(ctx context.Context, run *store.Run) (func(error), error) {
	for start := time.Now(); ; {
		done, err := s.admit(ctx, run.Caller, map[bool]load{true: writing, false: reading}[run.Binds])
		if !run.Enqueued || !fault.Is(err, fault.Unavailable) || time.Since(start) > outageLimit {
			return done, err
		}
		select {
		case <-time.After(2 * time.Second):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// maxTrail is how many steps of a run are kept.
const maxTrail = 2000

// TrailStep is one step of a run, as it was taken.
type TrailStep struct {
	Title   string `json:"title"`
	Millis  int64  `json:"ms"` // after the run's start
	Picture string `json:"picture,omitempty"`
}

type trail struct {
	start time.Time
	mu    sync.Mutex
	steps []TrailStep
}

func (t *trail) add(title string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.steps) < maxTrail {
		t.steps = append(t.steps, TrailStep{Title: title, Millis: time.Since(t.start).Milliseconds()})
	}
}

func (t *trail) picture(path string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.steps[len(t.steps)-1].Picture = path
}
