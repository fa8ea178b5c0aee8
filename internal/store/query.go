package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// queryLimit bounds one transaction, so that a database which is away gives an error and not a hang.
const queryLimit = 25 * time.Second

// session runs queries, inside a transaction or not. {now} in a query is the database's clock in milliseconds:
// nodes need not agree on the time.
type session struct {
	ctx context.Context
	on  interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
	postgres bool
}

func (s session) spell(query string) string {
	now := `CAST(unixepoch('subsec') * 1000 AS BIGINT)`
	if s.postgres {
		now = `CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT)`
	}
	return strings.ReplaceAll(query, "{now}", now)
}

func (s session) exec(statement string, args ...any) (changed bool, err error) {
	result, err := s.on.ExecContext(s.ctx, s.spell(statement), args...)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// selectAll returns a value for each row. Fields points at where its columns go.
func selectAll[T any](s session, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	rows, err := s.on.QueryContext(s.ctx, s.spell(query), args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var one T
		if err := rows.Scan(fields(&one)...); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

func itself[T any](value *T) []any { return []any{value} }

// read is selectAll outside a transaction.
func read[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	all, err := selectAll(session{ctx, s.reader, s.postgres}, fields, query, args...)
	return all, unavailable(err)
}

// keeping says how well a write is kept. Any outlives its process; a durable one, with all before it, outlives a power cut too.
type keeping bool

const durable, light keeping = true, false

// write runs a transaction. Those of one topic run one after the other, on all nodes.
func (s *Store) write(ctx context.Context, keep keeping, topic string, work func(session) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A commit that is cancelled half way would leave its caller unsure of it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryLimit)
	defer cancel()
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return unavailable(err)
	}
	defer func() { _ = conn.Close() }()
	if keep == durable && !s.postgres {
		if _, err := conn.ExecContext(ctx, `PRAGMA synchronous = FULL`); err != nil {
			return unavailable(err)
		}
		defer func() { _, _ = conn.ExecContext(ctx, `PRAGMA synchronous = NORMAL`) }()
	}
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return unavailable(err)
	}
	defer func() { _ = tx.Rollback() }()
	in := session{ctx, tx, s.postgres}
	if s.postgres && topic != "" {
		_, err = in.exec(`SELECT pg_advisory_xact_lock(hashtext($1))`, topic)
	}
	if err == nil {
		err = work(in)
	}
	if err == nil {
		err = tx.Commit()
	}
	return unavailable(err)
}

// update is write for one statement.
func (s *Store) update(ctx context.Context, keep keeping, statement string, args ...any) (changed bool, err error) {
	err = s.write(ctx, keep, "", func(in session) (err error) {
		changed, err = in.exec(statement, args...)
		return err
	})
	return changed && err == nil, err
}

func unavailable(err error) error {
	if !fault.Is(err, fault.Internal) && !fault.Is(err, fault.Timeout) {
		return err
	}
	return fault.New(fault.Unavailable, "the store failed: %v", err).WithHint("Nothing is committed while it is away. Call again later.")
}

// where joins the tests whose values are not zero. A test is a column and an operator.
func where(tests map[string]any) (condition string, args []any) {
	condition = "TRUE"
	for test, value := range tests {
		if value != "" && value != int64(0) {
			args = append(args, value)
			condition += fmt.Sprintf(" AND %s $%d", test, len(args))
		}
	}
	return condition, args
}

// instant reads a column of milliseconds into a time. Zero stays the zero time.
type instant struct{ *time.Time }

func (i instant) Scan(column any) error {
	if count, _ := column.(int64); count != 0 {
		*i.Time = time.UnixMilli(count)
	}
	return nil
}

func millis(at time.Time) int64 {
	if at.IsZero() {
		return 0
	}
	return at.UnixMilli()
}
