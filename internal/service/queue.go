package service

import (
	"context"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/store"
)

// take starts a queued run, under the role that its caller had. It is nil if another process was first,
// and an error if this one has not the site or the role.
func (s *Service) take(ctx context.Context, run *store.Run) (*activeRun, error) {
	flow, input, fits := s.recall(run)
	role, err := s.options.Policy.Role(run.Role)
	if flow.Flow == nil || err != nil || approvalOf(run).Press {
		return nil, fault.New(fault.Unavailable, "this process has not the site, the flow or the role of run %s", run.ID)
	}
	if taken, err := s.store.Take(ctx, run, s.owner); !taken {
		return nil, err
	}
	caller := Caller{Name: run.Caller, Role: role}
	var failure *fault.Error
	switch {
	case !role.AllowsSite(run.Site) || !role.AllowsFlow(flow.Name, flow.ReadOnly):
		failure = caller.denied("run " + flow.Name + " any more")
	case !fits:
		failure = fault.New(fault.InvalidInput, "the flow has changed while the run waited, and no longer takes its input")
	case strings.Contains(run.Input, secret.Mask):
		failure = fault.New(fault.InvalidInput, "its input holds a secret, which is not kept while a run waits").WithHint("Let the flow take it as ${secret.NAME}.")
	default:
		return s.start(caller, run, flow, input, RunRequest{}), nil
	}
	s.finish(ctx, run, flows.Judge(flows.Outcome{Error: failure}, nil))
	return nil, nil
}

// takeWaiting starts the runs that the queue does not carry: those that were approved, and those that a worker dropped.
func (s *Service) takeWaiting() {
	runs, _ := s.store.Runs(s.life, store.Filter{Status: store.Queued, Moved: true, Limit: 100}) // the next round tries again
	for _, run := range runs {
		if at := s.catalog.Load().sites[run.Site]; at != nil && at.writes.Waiting() < at.Limits.Writes && (!run.Enqueued || s.working.Load()) {
			_, _ = s.take(s.life, &run)
		}
	}
}

// Work takes runs from the queue, so many at once, until ctx ends.
func (s *Service) Work(ctx context.Context, atOnce int) error {
	if err := s.store.OpenQueue(ctx); err != nil {
		return err
	}
	s.working.Store(true)
	s.Serve(func() {})
	places := semaphore.NewWeighted(int64(atOnce)) // a run may outlast its job, and with it River's own count
	return s.store.Work(ctx, atOnce, func(ctx context.Context, id string) error {
		ctx, leave, err := s.enter(ctx)
		if err != nil {
			return err
		}
		defer leave()
		runs, err := s.store.Runs(ctx, store.Filter{ID: id, Status: store.Queued})
		if runs == nil {
			return err
		}
		if err := places.Acquire(ctx, 1); err != nil {
			return err
		}
		active, err := s.take(ctx, &runs[0])
		if active == nil {
			places.Release(1)
			return err
		}
		go func() {
			<-active.done
			places.Release(1)
		}()
		select {
		case <-active.done:
		case <-ctx.Done():
		}
		return nil
	})
}
