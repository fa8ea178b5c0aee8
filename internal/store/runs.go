package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Lease is how long a claim holds without being renewed.
const Lease = 10 * time.Second

// Run is one entry of the journal. Input, Progress and Result are JSON that the store does not look into.
type Run struct {
	ID, Site, Flow, Caller, RequestID string
	// Scope is the site's resolved URL and company. Ids and keys of two scopes never meet.
	Scope string
	Key   string
	Input string
	// Binds says that the run may commit, and so claims its id and key.
	Binds bool
	// Resolved says that a person gave its status. No lookup has seen its record, so it keeps its key.
	Resolved bool

	Status string
	// Progress is empty until a commit may have been sent. Result is empty until the run ends, and stays so if it lapsed.
	Progress, Result string
	Owner            string
	Fence            int64
	Created, Updated time.Time
}

const runColumns = `id, site, scope, flow, caller, request_id, business_key, input, binds, resolved, status, progress, result, owner, fence, created_at, updated_at`

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func selectRuns(ctx context.Context, from querier, condition string, args ...any) ([]Run, error) {
	rows, err := from.QueryContext(ctx, `SELECT `+runColumns+` FROM runs WHERE `+condition, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var runs []Run
	for rows.Next() {
		var (
			r                Run
			created, updated int64
		)
		if err := rows.Scan(&r.ID, &r.Site, &r.Scope, &r.Flow, &r.Caller, &r.RequestID, &r.Key, &r.Input, &r.Binds, &r.Resolved,
			&r.Status, &r.Progress, &r.Result, &r.Owner, &r.Fence, &created, &updated); err != nil {
			return nil, err
		}
		r.Created, r.Updated = time.UnixMilli(created), time.UnixMilli(updated)
		runs = append(runs, r)
	}
	return runs, rows.Err()
}

func now() int64 { return time.Now().UnixMilli() }

// settleLapsed ends the runs whose owners have stopped renewing them. The new fence shuts an owner out that was only paused.
func settleLapsed(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE runs SET status = CASE progress WHEN '' THEN 'failed' ELSE 'unknown' END, fence = fence + 1, updated_at = $1
		WHERE status = 'running' AND lease_until < $1`, now())
	return err
}

// KeyHold says whether a run that has succeeded still holds its business key.
type KeyHold int

// The choices.
const (
	HeldBySuccess KeyHold = iota
	HeldByERP             // a lookup asks the ERP, so a record that was deleted there can be entered again
	Repeatable
)

// Claim enters a run as running, unless another holds its request id or its business key. Then it returns that one.
func (s *Store) Claim(ctx context.Context, run *Run, hold KeyHold) (holder *Run, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		if err := settleLapsed(ctx, tx); err != nil {
			return err
		}
		if run.Binds {
			if holder, err = holderOf(ctx, tx, run, hold); holder != nil || err != nil {
				return err
			}
		}
		run.Status, run.Fence, run.Created = "running", 1, time.Now()
		_, err := tx.ExecContext(ctx, `
			INSERT INTO runs (id, site, scope, flow, caller, request_id, business_key, input, binds, status, owner, lease_until, created_at, updated_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'running', $10, $11, $12, $12)`,
			run.ID, run.Site, run.Scope, run.Flow, run.Caller, run.RequestID, run.Key, run.Input, run.Binds, run.Owner, now()+Lease.Milliseconds(), now())
		return err
	})
	return holder, err
}

func holderOf(ctx context.Context, tx *sql.Tx, run *Run, hold KeyHold) (*Run, error) {
	holders, err := selectRuns(ctx, tx, `caller = $1 AND request_id = $2 AND scope = $3 AND binds AND status NOT IN ('failed', 'previewed')`,
		run.Caller, run.RequestID, run.Scope)
	if err == nil && holders == nil && run.Key != "" {
		holders, err = selectRuns(ctx, tx, `scope = $1 AND flow = $2 AND business_key = $3 AND binds
			AND (status IN ('running', 'unknown', 'partial') OR status = 'succeeded' AND ($4 OR resolved AND $5)) ORDER BY created_at DESC LIMIT 1`,
			run.Scope, run.Flow, run.Key, hold == HeldBySuccess, hold != Repeatable)
	}
	if holders == nil {
		return nil, err
	}
	return &holders[0], err
}

func (s *Store) update(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	result, err := s.db.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, unavailable(err)
	}
	count, err := result.RowsAffected()
	return count > 0, unavailable(err)
}

// Renew extends a claim. It is false once the claim has lapsed or the run has been cancelled.
func (s *Store) Renew(ctx context.Context, run *Run) (bool, error) {
	return s.update(ctx, `UPDATE runs SET lease_until = $1 WHERE id = $2 AND fence = $3 AND status = 'running' AND (NOT cancelled OR progress <> '')`,
		now()+Lease.Milliseconds(), run.ID, run.Fence)
}

// Committing records, durably, that a commit is about to be sent. If it fails, the commit must not be.
func (s *Store) Committing(ctx context.Context, run *Run, progress string) error {
	held, err := s.update(ctx, `
		UPDATE runs SET progress = $1, lease_until = $2, updated_at = $3
		WHERE id = $4 AND fence = $5 AND status = 'running' AND (NOT cancelled OR progress <> '')`,
		progress, now()+Lease.Milliseconds(), now(), run.ID, run.Fence)
	if err == nil && !held {
		return fault.New(fault.Cancelled, "the run was cancelled, or its claim lapsed, before the commit")
	}
	return err
}

// Finish records how a run ended, or what a later look or a person has found. It is false if the run has
// changed since it was read.
func (s *Store) Finish(ctx context.Context, run *Run, status, result string) (bool, error) {
	return s.update(ctx, `UPDATE runs SET status = $1, result = $2, resolved = $3, fence = fence + 1, updated_at = $4 WHERE id = $5 AND fence = $6`,
		status, result, run.Resolved, now(), run.ID, run.Fence)
}

// Cancel asks a run's owner to stop before its commit.
func (s *Store) Cancel(ctx context.Context, id string) error {
	_, err := s.update(ctx, `UPDATE runs SET cancelled = TRUE WHERE id = $1 AND status = 'running'`, id)
	return err
}

// Filter picks runs. An empty field picks all.
type Filter struct {
	ID, Caller, RequestID, Status string
	Limit                         int
}

// Runs returns runs, the newest first.
func (s *Store) Runs(ctx context.Context, filter Filter) (runs []Run, err error) {
	condition, args := "TRUE", []any{}
	for _, test := range [][2]string{{"id", filter.ID}, {"caller", filter.Caller}, {"request_id", filter.RequestID}, {"status", filter.Status}} {
		if test[1] != "" {
			condition, args = condition+" AND "+test[0]+" = ?", append(args, test[1])
		}
	}
	err = s.write(ctx, func(tx *sql.Tx) error {
		if err := settleLapsed(ctx, tx); err != nil {
			return err
		}
		runs, err = selectRuns(ctx, tx, condition+" ORDER BY created_at DESC, id DESC LIMIT ?", append(args, max(1, filter.Limit))...)
		return err
	})
	return runs, err
}

// Expire forgets the runs that ended before a time, and returns their ids. Those that are unknown or partial stay.
func (s *Store) Expire(ctx context.Context, before time.Time) (ids []string, err error) {
	const ended = `status IN ('succeeded', 'failed', 'previewed') AND updated_at < $1`
	err = s.write(ctx, func(tx *sql.Tx) error {
		runs, err := selectRuns(ctx, tx, ended, before.UnixMilli())
		for _, run := range runs {
			ids = append(ids, run.ID)
		}
		if err == nil && runs != nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM runs WHERE `+ended, before.UnixMilli())
		}
		return err
	})
	return ids, err
}
