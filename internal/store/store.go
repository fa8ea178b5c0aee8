// Package store keeps the journal, locks, tokens, sealed entries and the audit, in SQLite or PostgreSQL, with one set of
// queries for both. Several processes may share one store. It imports no browser code.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river"
	_ "modernc.org/sqlite" // the driver

	"github.com/erpclerk/erpclerk/internal/fault"
)

// FileName is the SQLite store's file in the data folder.
const FileName = "erpclerk.db"

//go:embed migrations/*.sql
var migrations embed.FS

// Store is safe for concurrent use.
type Store struct {
	writer, reader *sql.DB
	postgres       bool
	queue          *river.Client[*sql.Tx] // set by OpenQueue

	mu       sync.Mutex
	released chan struct{} // closed and replaced when this process gives a lock back
}

// Open opens the PostgreSQL database at a URL or, with none, the SQLite store in a folder. It makes or migrates it as needed.
func Open(ctx context.Context, folder, database string) (*Store, error) {
	s := &Store{postgres: database != "", released: make(chan struct{})}
	if s.postgres {
		settings, err := pgx.ParseConfig(database)
		if err != nil { // its text may hold the password
			return nil, fault.New(fault.InvalidInput, "--database is not a URL such as postgres://user:password@host/erpclerk")
		}
		if err := s.openPostgres(ctx, settings); err != nil {
			return nil, fault.New(fault.Unavailable, "the database does not open: %v", err)
		}
	} else if err := s.openSQLite(ctx, folder); err != nil {
		return nil, fault.New(fault.Unavailable, "the store in %s does not open: %v", folder, err).WithHint("Name a folder that you can write to with --data.")
	}
	return s, nil
}

func (s *Store) openSQLite(ctx context.Context, folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	path, err := filepath.Abs(filepath.Join(folder, FileName))
	if err != nil {
		return err
	}
	turn := flock.New(path + ".lock") // processes that start at once migrate one after the other
	if err := turn.Lock(); err != nil {
		return err
	}
	defer func() { _ = turn.Unlock() }()
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil { // SQLite would let every user read a new one
		_ = file.Close()
	}
	const settings = "_txlock=immediate&_pragma=busy_timeout(20000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)"
	address := "file:" + (&url.URL{Path: filepath.ToSlash(path), RawQuery: settings}).String()
	if s.writer, err = sql.Open("sqlite", address); err != nil {
		return err
	}
	if s.reader, err = sql.Open("sqlite", address); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1) // SQLite has one writer, and waiting here is fairer than its polling
	s.reader.SetMaxOpenConns(2)
	return s.migrate(ctx, goose.DialectSQLite3)
}

func (s *Store) openPostgres(ctx context.Context, settings *pgx.ConnConfig) error {
	settings.ConnectTimeout = 5 * time.Second
	// A node that is paused inside a transaction must not hold the others up.
	settings.RuntimeParams["idle_in_transaction_session_timeout"] = "3000"
	s.writer = stdlib.OpenDB(*settings)
	s.writer.SetMaxOpenConns(10)
	s.writer.SetMaxIdleConns(10)
	s.reader = s.writer
	turn, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectPostgres, goose.WithSessionLocker(turn))
}

func (s *Store) migrate(ctx context.Context, dialect goose.Dialect, options ...goose.ProviderOption) (err error) {
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, s.writer, files, options...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	current, newest, err := provider.GetVersions(ctx)
	if err == nil && current > newest {
		return errors.New("a newer erpclerk made it; use that version")
	}
	return err
}

// Ping fails while the store cannot be reached.
func (s *Store) Ping(ctx context.Context) error { return unavailable(s.reader.PingContext(ctx)) }

// Close closes the store.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }
