package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func openIn(t *testing.T, folder string) *Store {
	s, err := Open(t.Context(), folder)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func claim(t *testing.T, s *Store, id, request, key string) (run, holder *Run) {
	run = &Run{ID: id, Scope: "erp", Flow: "order", Caller: "local", RequestID: request, Key: key, Binds: true}
	holder, err := s.Claim(t.Context(), run, HeldBySuccess)
	require.NoError(t, err)
	return run, holder
}

func lapse(t *testing.T, s *Store) {
	_, err := s.db.ExecContext(t.Context(), `UPDATE runs SET lease_until = 0`)
	require.NoError(t, err)
}

func TestALapsedOwnerCannotCommit(t *testing.T) {
	folder := t.TempDir()
	first, second := openIn(t, folder), openIn(t, folder)
	paused, _ := claim(t, first, "a", "r", "k")
	_, holder := claim(t, second, "b", "r", "k")
	require.Equal(t, "running", holder.Status)

	lapse(t, first)
	successor, holder := claim(t, second, "b", "r", "k")
	require.Nil(t, holder)
	require.Error(t, first.Committing(t.Context(), paused, "{}"))
	require.NoError(t, second.Committing(t.Context(), successor, "{}"))
}

func TestALapsedCommitIsUnknownAndStays(t *testing.T) {
	s := openIn(t, t.TempDir())
	sent, _ := claim(t, s, "a", "r", "k")
	require.NoError(t, s.Committing(t.Context(), sent, "{}"))
	done, _ := claim(t, s, "b", "r2", "k2")
	_, err := s.Finish(t.Context(), done, "succeeded", "{}")
	require.NoError(t, err)
	lapse(t, s)

	_, holder := claim(t, s, "c", "made-up", "k")
	require.Equal(t, "unknown", holder.Status)
	_, holder = claim(t, s, "c", "made-up", "k2")
	require.Equal(t, "succeeded", holder.Status)

	expired, err := s.Expire(t.Context(), time.Now().Add(time.Hour))
	require.NoError(t, err)
	require.Equal(t, []string{"b"}, expired)
	_, holder = claim(t, s, "c", "r", "other")
	require.Equal(t, "a", holder.ID)
}

func TestANewerStoreIsRefused(t *testing.T) {
	folder := t.TempDir()
	_, err := openIn(t, folder).db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	require.NoError(t, err)
	_, err = Open(t.Context(), folder)
	require.ErrorContains(t, err, "a newer erpclerk")
}
