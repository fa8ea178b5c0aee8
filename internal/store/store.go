// Package store keeps the journal in SQLite. Several processes may share one store. It imports no browser code.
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

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"github.com/erpclerk/erpclerk/internal/fault"
)

// FileName is the store's file in the data folder.
const FileName = "erpclerk.db"

//go:embed migrations/*.sql
var migrations embed.FS

// Store is safe for concurrent use.
type Store struct {
	db *sql.DB
}

// Open opens the store in a data folder, and makes or migrates it as needed.
func Open(ctx context.Context, folder string) (*Store, error) {
	store, err := open(ctx, folder)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "the store in %s does not open: %v", folder, err).WithHint("Name a folder that you can write to with --data.")
	}
	return store, nil
}

func open(ctx context.Context, folder string) (*Store, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(filepath.Join(folder, FileName))
	if err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock") // processes that start at once migrate one after the other
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }()
	// A claim must outlive a power cut, hence synchronous(FULL).
	settings := "_txlock=immediate&_pragma=busy_timeout(20000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and waiting here is fairer than its polling
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db: db}, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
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

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// write runs a transaction that holds the write lock from its start.
func (s *Store) write(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return unavailable(err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return unavailable(err)
	}
	return unavailable(tx.Commit())
}

func unavailable(err error) error {
	if !fault.Is(err, fault.Internal) {
		return err
	}
	return fault.New(fault.Unavailable, "the store failed: %v", err)
}
