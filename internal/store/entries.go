package store

import (
	"context"
	"time"
)

// Entry returns the text kept under a name, or "".
func (s *Store) Entry(ctx context.Context, name string) (string, error) {
	found, err := read(ctx, s, itself[string], `SELECT content FROM entries WHERE name = $1`, name)
	if found == nil {
		return "", err
	}
	return found[0], err
}

const putEntry = `INSERT INTO entries VALUES ($1, $2, {now}) ON CONFLICT (name) DO UPDATE SET content = excluded.content, updated_at = excluded.updated_at`

// PutEntry keeps a text under a name.
func (s *Store) PutEntry(ctx context.Context, name, content string) error {
	_, err := s.update(ctx, durable, putEntry, name, content)
	return err
}

// EnsureEntry returns the text under a name, after putting the given one there if there was none.
func (s *Store) EnsureEntry(ctx context.Context, name, content string) (string, error) {
	if _, err := s.update(ctx, light, `INSERT INTO entries VALUES ($1, $2, {now}) ON CONFLICT (name) DO NOTHING`, name, content); err != nil {
		return "", err
	}
	return s.Entry(ctx, name)
}

// DeleteEntry is false if there was none.
func (s *Store) DeleteEntry(ctx context.Context, name string) (bool, error) {
	return s.update(ctx, durable, `DELETE FROM entries WHERE name = $1`, name)
}

// EntryName is an entry without its content.
type EntryName struct {
	Name    string    `json:"name"`
	Updated time.Time `json:"updated"`
}

// Entries lists those whose names start with the prefix, without it.
func (s *Store) Entries(ctx context.Context, prefix string) ([]EntryName, error) {
	return read(ctx, s, func(e *EntryName) []any { return []any{&e.Name, instant{&e.Updated}} },
		`SELECT substr(name, length($1) + 1), updated_at FROM entries WHERE substr(name, 1, length($1)) = $1 ORDER BY name`, prefix)
}
