package store

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// River carries the id of each enqueued run to a worker. It may deliver one twice: Take decides who runs it.

type job struct {
	Run string `json:"run"`
}

func (job) Kind() string { return "run" }

var silent = slog.New(slog.DiscardHandler) // what matters of its troubles shows in the store's own errors

// OpenQueue makes or migrates River's tables. It must come before a run is enqueued, and before Work.
func (s *Store) OpenQueue(ctx context.Context) error {
	if !s.postgres {
		return fault.New(fault.InvalidInput, "the queue needs PostgreSQL").WithHint("Give --database postgres://…")
	}
	turn, err := s.Lock(ctx, Share{Name: "queue migration", Weight: 1, Limit: 1})
	if err != nil {
		return err
	}
	defer turn.Release()
	migrator, err := rivermigrate.New(riverdatabasesql.New(s.writer), &rivermigrate.Config{Logger: silent})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err == nil {
		s.queue, err = river.NewClient(riverdatabasesql.New(s.writer), &river.Config{Logger: silent})
	}
	return unavailable(err)
}

func (s *Store) enqueue(in session, run string) error {
	_, err := s.queue.InsertTx(in.ctx, in.on.(*sql.Tx), job{run}, nil)
	return err
}

// Work gives enqueued runs to work, so many at once, until ctx ends. A run for which work fails is offered again soon.
func (s *Store) Work(ctx context.Context, atOnce int, work func(ctx context.Context, run string) error) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, given *river.Job[job]) error {
		if work(ctx, given.Args.Run) != nil {
			return river.JobSnooze(2 * time.Second)
		}
		return nil
	}))
	client, err := river.NewClient(riverdatabasesql.New(s.writer), &river.Config{
		Workers: workers, Logger: silent, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: atOnce}},
		PollOnly: true, FetchCooldown: 10 * time.Millisecond, FetchPollInterval: 100 * time.Millisecond,
		// The limit ends only the wait for a run, not the run. It bounds how long a dead worker keeps one that it had not yet taken.
		JobTimeout: 30 * time.Second, RescueStuckJobsAfter: 30 * time.Second,
		CompletedJobRetentionPeriod: time.Hour,
	})
	if err == nil {
		err = client.Start(ctx)
	}
	if err == nil {
		<-client.Stopped()
	}
	return unavailable(err)
}
