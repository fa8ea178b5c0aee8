// Package sqlread reads an ERP's own database, and never writes it. It imports only fault.
package sqlread

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"  // the driver
	_ "github.com/microsoft/go-mssqldb" // the driver

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Database is safe for concurrent use.
type Database struct {
	db *sql.DB
	dialect
}

type dialect struct {
	driver string
	mark   string // of parameter N
	// guard runs first on the connection. If it gives a row, the login may write, and is refused.
	guard    string
	readOnly bool // it has read-only transactions
}

var (
	postgres  = dialect{driver: "pgx", mark: "$N", readOnly: true}
	mySQL     = dialect{driver: "mysql", mark: "?", readOnly: true, guard: `SET SESSION TRANSACTION READ ONLY`}
	sqlServer = dialect{driver: "sqlserver", mark: "@pN", guard: `SELECT TOP 1 1 FROM sys.tables CROSS JOIN (VALUES ('INSERT'), ('UPDATE'), ('DELETE'), ('ALTER')) AS wanted(verb)
		WHERE HAS_PERMS_BY_NAME(QUOTENAME(SCHEMA_NAME(schema_id)) + '.' + QUOTENAME(name), 'OBJECT', verb) = 1`}
	dialects = map[string]dialect{"postgres": postgres, "postgresql": postgres, "mysql": mySQL, "mariadb": mySQL, "sqlserver": sqlServer}
)

// Open takes a postgres://, mysql:// or sqlserver:// URL. It connects at the first query.
func Open(address string) (*Database, error) {
	parsed, err := url.Parse(address)
	if err != nil || dialects[parsed.Scheme].driver == "" { // the error's text may hold the password
		return nil, fault.New(fault.InvalidInput, "a database is a URL that starts with postgres://, mysql:// or sqlserver://")
	}
	d := &Database{dialect: dialects[parsed.Scheme]}
	if d.driver == "mysql" {
		settings, err := mysql.ParseDSN(fmt.Sprintf("tcp(%s)/%s?%s", parsed.Host, strings.TrimPrefix(parsed.Path, "/"), parsed.RawQuery))
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "the database's URL: %v", err)
		}
		settings.User = parsed.User.Username()
		settings.Passwd, _ = parsed.User.Password()
		address = settings.FormatDSN()
	}
	if d.db, err = sql.Open(d.driver, address); err != nil {
		return nil, fault.New(fault.InvalidInput, "the database's URL is not one that its driver reads")
	}
	d.db.SetMaxOpenConns(10)
	d.db.SetConnMaxIdleTime(time.Minute)
	return d, nil
}

// Close closes its connections.
func (d *Database) Close() error { return d.db.Close() }

// Query runs the statement that is the texts with a parameter between each two, and rolls back. More rows than the limit are an error.
func (d *Database) Query(ctx context.Context, texts []string, parameters []any, limit int) (headers []string, rows [][]string, err error) {
	conn, err := d.db.Conn(ctx)
	if err != nil {
		return nil, nil, fault.New(fault.Unavailable, "the database cannot be reached: %v", err)
	}
	defer func() { _ = conn.Close() }()
	if headers, rows, err = d.query(ctx, conn, texts, parameters, limit); ctx.Err() != nil {
		return nil, nil, ctx.Err()
	} else if fault.Is(err, fault.Internal) {
		return nil, nil, fault.New(fault.Rejected, "the database says: %v", err)
	}
	return headers, rows, err
}

func (d *Database) query(ctx context.Context, conn *sql.Conn, texts []string, parameters []any, limit int) (headers []string, rows [][]string, err error) {
	if d.guard != "" {
		if err := conn.QueryRowContext(ctx, d.guard).Scan(new(int)); err == nil {
			return nil, nil, fault.New(fault.Denied, "this database login may write, and the server has no read-only transactions").WithHint("Use a login that may only read.")
		} else if !errors.Is(err, sql.ErrNoRows) {
			return nil, nil, err
		}
	}
	tx, err := conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: d.readOnly})
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = tx.Rollback() }()
	statement := texts[0]
	for i, text := range texts[1:] {
		statement += strings.ReplaceAll(d.mark, "N", strconv.Itoa(i+1)) + text
	}
	found, err := tx.QueryContext(ctx, statement, parameters...)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = found.Close() }()
	if headers, err = found.Columns(); err != nil {
		return nil, nil, err
	}
	for found.Next() {
		if len(rows) == limit {
			return nil, nil, fault.New(fault.Rejected, "the query gives more than %d rows", limit).WithHint("Narrow it, or raise the step's limit.")
		}
		row, cells := make([]string, len(headers)), make([]any, len(headers))
		for i := range cells {
			cells[i] = cell{&row[i]}
		}
		if err := found.Scan(cells...); err != nil {
			return nil, nil, err
		}
		rows = append(rows, row)
	}
	return headers, rows, found.Err()
}

// cell writes any column as callers would.
type cell struct{ text *string }

func (c cell) Scan(column any) error {
	switch typed := column.(type) {
	case nil:
	case []byte:
		*c.text = string(typed)
	case float64:
		*c.text = strconv.FormatFloat(typed, 'f', -1, 64)
	case time.Time:
		*c.text = strings.TrimSuffix(typed.Format(time.DateTime), " 00:00:00")
	default:
		*c.text = fmt.Sprint(typed)
	}
	return nil
}
