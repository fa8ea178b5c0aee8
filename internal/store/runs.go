package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Lease is how long a claim or a lock holds without being renewed.
const Lease = 10 * time.Second

// Queued is the status of a run that any node may take: it was enqueued, or has been approved.
const Queued = "queued"

// Run is one entry of the journal. Input, Progress, Result, Approval and Trail are JSON that the store does not look into.
type Run struct {
	// Checked is the input with its defaults as they were then.
	Checked                                 string
	ID, Site, Flow, Caller, Role, RequestID string
	// Scope is the site's resolved URL and company. Ids and keys of two scopes never meet.
	Scope string
	Key   string
	Input string
	// Binds says that the run may commit, and so claims its id and key.
	Binds bool
	// Resolved says that a person gave its status. No lookup has seen its record, so it keeps its key.
	Resolved bool
	// Enqueued says that it goes back to the queue if its owner stops before a commit.
	Enqueued bool

	Status string
	// Progress is empty until a commit may have been sent. Result is empty until the run ends, and stays so if it lapsed.
	Progress, Result string
	Approval, Trail  string
	Owner            string
	Fence            int64
	Created, Updated time.Time
}

const selectRuns = `SELECT id, site, scope, flow, caller, role, request_id, business_key, input, checked, binds, resolved, enqueued,
	status, progress, result, approval, trail, owner, fence, created_at, updated_at FROM runs WHERE `

func runFields(r *Run) []any {
	return []any{&r.ID, &r.Site, &r.Scope, &r.Flow, &r.Caller, &r.Role, &r.RequestID, &r.Key, &r.Input, &r.Checked, &r.Binds, &r.Resolved, &r.Enqueued,
		&r.Status, &r.Progress, &r.Result, &r.Approval, &r.Trail, &r.Owner, &r.Fence, instant{&r.Created}, instant{&r.Updated}}
}

// settleLapsed ends the runs whose owners have stopped renewing them, and those that have waited too long.
// The new fence shuts an owner out that was only paused.
func (s *Store) settleLapsed(ctx context.Context) error {
	const lapsed = `status IN ('running', 'queued', 'awaiting_approval') AND lease_until < {now}`
	if found, err := read(ctx, s, itself[string], `SELECT id FROM runs WHERE `+lapsed+` LIMIT 1`); found == nil {
		return err
	}
	return s.write(ctx, light, "lapsed", func(in session) error {
		_, err := in.exec(`
			UPDATE runs SET fence = fence + 1, updated_at = {now}, lease_until = {now} + $1, result = '',
				status = CASE WHEN progress <> '' THEN 'unknown' WHEN status = 'running' AND enqueued AND NOT cancelled AND fence < $2 THEN 'queued' ELSE 'failed' END
			WHERE `+lapsed, queueLimit.Milliseconds(), MaxFence)
		return err
	})
}

const (
	// queueLimit is how long a run waits for a worker.
	queueLimit = 24 * time.Hour
	// MaxFence keeps a run that ends each worker that takes it from going round for ever.
	MaxFence = 30
)

// KeyHold says whether a run that has succeeded still holds its business key.
type KeyHold int

// The choices.
const (
	HeldBySuccess KeyHold = iota
	HeldByERP             // a lookup asks the ERP, so a record that was deleted there can be entered again
	Repeatable
)

// Claim enters a run as running or queued, unless another holds its request id or its business key. Then it returns that one.
func (s *Store) Claim(ctx context.Context, run *Run, hold KeyHold) (holder *Run, err error) {
	topic, lease := "", Lease
	if run.Binds {
		if err := s.settleLapsed(ctx); err != nil {
			return nil, err
		}
		topic = "claim " + run.Scope
	}
	if run.Status, run.Fence, run.Created = "running", 1, time.Now(); run.Enqueued {
		run.Status, lease = Queued, queueLimit
	}
	err = s.write(ctx, light, topic, func(in session) (err error) {
		if run.Binds {
			if holder, err = holderOf(in, run, hold); holder != nil || err != nil {
				return err
			}
		}
		_, err = in.exec(`
			INSERT INTO runs (id, site, scope, flow, caller, role, request_id, business_key, input, binds, enqueued, status, owner, lease_until, created_at, updated_at, checked)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, {now} + $14, {now}, {now}, $15)`,
			run.ID, run.Site, run.Scope, run.Flow, run.Caller, run.Role, run.RequestID, run.Key, run.Input, run.Binds, run.Enqueued, run.Status, run.Owner, lease.Milliseconds(), run.Checked)
		if err == nil && run.Enqueued {
			err = s.enqueue(in, run.ID)
		}
		return err
	})
	return holder, err
}

func holderOf(in session, run *Run, hold KeyHold) (*Run, error) {
	const open = ` AND binds AND status NOT IN ('failed', 'previewed')`
	holders, err := selectAll(in, runFields, selectRuns+`caller = $1 AND request_id = $2 AND scope = $3`+open, run.Caller, run.RequestID, run.Scope)
	if err == nil && holders == nil && run.Key != "" {
		holders, err = selectAll(in, runFields, selectRuns+`scope = $1 AND flow = $2 AND business_key = $3`+open+
			` AND (status <> 'succeeded' OR $4 OR resolved AND $5) ORDER BY created_at DESC LIMIT 1`,
			run.Scope, run.Flow, run.Key, hold == HeldBySuccess, hold != Repeatable)
	}
	if holders == nil {
		return nil, err
	}
	return &holders[0], err
}

// Take makes a queued run this owner's. It is false if the run has changed since it was read.
func (s *Store) Take(ctx context.Context, run *Run, owner string) (bool, error) {
	taken, err := s.update(ctx, light, `
		UPDATE runs SET status = 'running', result = '', owner = $1, fence = fence + 1, lease_until = {now} + $2, updated_at = {now}
		WHERE id = $3 AND fence = $4 AND status = 'queued' AND lease_until >= {now}`, owner, Lease.Milliseconds(), run.ID, run.Fence)
	if taken {
		run.Status, run.Result, run.Owner, run.Fence = "running", "", owner, run.Fence+1
	}
	return taken, err
}

const stillHeld = ` WHERE id = $1 AND fence = $2 AND status = 'running' AND (NOT cancelled OR progress <> '')`

// Renew extends a claim. It is false once the claim has lapsed or the run has been cancelled.
func (s *Store) Renew(ctx context.Context, run *Run) (bool, error) {
	return s.update(ctx, light, `UPDATE runs SET lease_until = {now} + $3`+stillHeld, run.ID, run.Fence, Lease.Milliseconds())
}

// Committing records, durably, that a commit is about to be sent. If it fails, the commit must not be.
func (s *Store) Committing(ctx context.Context, run *Run, progress string) error {
	held, err := s.update(ctx, durable, `UPDATE runs SET progress = $4, lease_until = {now} + $3, updated_at = {now}`+stillHeld, run.ID, run.Fence, Lease.Milliseconds(), progress)
	if err == nil && !held {
		return fault.New(fault.Cancelled, "the run was cancelled, or its claim lapsed, before the commit")
	}
	return err
}

// Finish records the run's status, result, approval and trail. A status that waits lapses after the given time.
// It is false if the run has changed since it was read.
func (s *Store) Finish(ctx context.Context, run *Run, waits time.Duration) (bool, error) {
	changed, err := s.update(ctx, keeping(run.Binds), `
		UPDATE runs SET status = $3, result = $4, resolved = $5, approval = $6, trail = $7, lease_until = {now} + $8, fence = fence + 1, updated_at = {now}
		WHERE id = $1 AND fence = $2`, run.ID, run.Fence, run.Status, run.Result, run.Resolved, run.Approval, run.Trail, waits.Milliseconds())
	if changed {
		run.Fence++
	}
	return changed, err
}

const cancelRuns = `UPDATE runs SET cancelled = TRUE, lease_until = CASE status WHEN 'running' THEN lease_until ELSE 0 END
	WHERE status IN ('running', 'queued', 'awaiting_approval') AND `

// Cancel ends a run that waits, and asks the owner of one that runs to stop before its commit.
func (s *Store) Cancel(ctx context.Context, id string) error {
	_, err := s.update(ctx, durable, cancelRuns+`id = $1`, id)
	return err
}

// Filter picks runs. An empty field picks all.
type Filter struct {
	ID, Caller, RequestID, Status string
	// Moved picks those that have changed since they were claimed.
	Moved bool
	Limit int
}

// Runs returns runs, the newest first.
func (s *Store) Runs(ctx context.Context, filter Filter) ([]Run, error) {
	if err := s.settleLapsed(ctx); err != nil {
		return nil, err
	}
	condition, args := where(map[string]any{"id =": filter.ID, "caller =": filter.Caller, "request_id =": filter.RequestID, "status =": filter.Status})
	if filter.Moved {
		condition += " AND fence > 1"
	}
	return read(ctx, s, runFields, fmt.Sprintf("%s%s ORDER BY created_at DESC, id DESC LIMIT %d", selectRuns, condition, max(1, filter.Limit)), args...)
}

// Expire forgets the runs that ended before a time, and returns their ids in order. Those that are unknown or partial stay.
func (s *Store) Expire(ctx context.Context, before time.Time) (ids []string, err error) {
	err = s.write(ctx, light, "", func(in session) (err error) {
		ids, err = selectAll(in, itself[string], `DELETE FROM runs WHERE status IN ('succeeded', 'failed', 'previewed') AND updated_at < $1 RETURNING id`, millis(before))
		return err
	})
	slices.Sort(ids)
	return ids, err
}
