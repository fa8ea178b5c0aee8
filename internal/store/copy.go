package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// keptTables are all but the locks, which end with their processes.
var keptTables = []string{"runs", "entries", "tokens", "audit"}

// CopyTo copies the whole store into an empty one, all or nothing, and returns how many rows each table had.
func (s *Store) CopyTo(ctx context.Context, other *Store) (map[string]int, error) {
	running, err := s.Runs(ctx, Filter{Status: "running"})
	if running != nil {
		return nil, fault.New(fault.Busy, "run %s is still running", running[0].ID).WithHint("Stop every erpclerk that uses this data folder first.")
	}
	if err != nil {
		return nil, err
	}
	from, err := s.writer.BeginTx(ctx, nil) // holds writers off
	if err != nil {
		return nil, unavailable(err)
	}
	defer func() { _ = from.Rollback() }()
	to, err := other.writer.BeginTx(ctx, nil)
	if err != nil {
		return nil, unavailable(err)
	}
	defer func() { _ = to.Rollback() }()
	if _, err := to.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
		return nil, unavailable(err)
	}
	counts := map[string]int{}
	for _, table := range keptTables {
		if counts[table], err = copyTable(ctx, from, session{ctx, to, true}, table); err != nil {
			return nil, unavailable(err)
		}
	}
	return counts, unavailable(to.Commit())
}

func copyTable(ctx context.Context, from *sql.Tx, to session, table string) (count int, err error) {
	if held, err := selectAll(to, itself[int], `SELECT 1 FROM `+table+` LIMIT 1`); err != nil {
		return 0, err
	} else if held != nil {
		return 0, fault.New(fault.Conflict, "the database already holds %s", table).WithHint("Nothing was copied. Name an empty database.")
	}
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return 0, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	var (
		names, marks []string
		cells        []any
	)
	for i, column := range columns {
		names, marks = append(names, column.Name()), append(marks, fmt.Sprint("$", i+1))
		cells = append(cells, map[string]any{"TEXT": new(string), "BIGINT": new(int64), "BOOLEAN": new(bool)}[column.DatabaseTypeName()])
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, strings.Join(names, ", "), strings.Join(marks, ", "))
	for ; rows.Next(); count++ {
		if err := rows.Scan(cells...); err != nil {
			return 0, err
		}
		if _, err := to.exec(insert, cells...); err != nil {
			return 0, err
		}
	}
	return count, rows.Err()
}
