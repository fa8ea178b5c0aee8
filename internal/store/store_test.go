package store

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/servers"
	"github.com/erpclerk/erpclerk/internal/fault"
)

func openAt(t *testing.T, folder, database string) *Store {
	s, err := Open(t.Context(), folder, database)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func claim(t *testing.T, s *Store, id, request, key string) (run, holder *Run) {
	run = &Run{ID: id, Scope: "erp", Flow: "order", Caller: "local", RequestID: request, Key: key, Binds: true}
	holder, err := s.Claim(t.Context(), run, HeldBySuccess)
	require.NoError(t, err)
	return run, holder
}

func change(t *testing.T, s *Store, statement string) {
	_, err := s.writer.ExecContext(t.Context(), statement)
	require.NoError(t, err)
}

const lapse = `UPDATE runs SET lease_until = 0`

// Each test gets a way to open one store again and again, as processes would.
var storeTests = map[string]func(t *testing.T, open func() *Store){
	"a lapsed owner cannot commit": func(t *testing.T, open func() *Store) {
		first, second := open(), open()
		paused, _ := claim(t, first, "a", "r", "k")
		_, holder := claim(t, second, "b", "r", "k")
		require.Equal(t, "running", holder.Status)

		change(t, first, lapse)
		successor, holder := claim(t, second, "b", "r", "k")
		require.Nil(t, holder)
		require.Error(t, first.Committing(t.Context(), paused, "{}"))
		require.NoError(t, second.Committing(t.Context(), successor, "{}"))
	},
	"a lapsed commit is unknown, and stays": func(t *testing.T, open func() *Store) {
		s := open()
		sent, _ := claim(t, s, "a", "r", "k")
		require.NoError(t, s.Committing(t.Context(), sent, "{}"))
		done, _ := claim(t, s, "b", "r2", "k2")
		done.Status = "succeeded"
		_, err := s.Finish(t.Context(), done, 0)
		require.NoError(t, err)
		change(t, s, lapse)

		_, holder := claim(t, s, "c", "made-up", "k")
		require.Equal(t, "unknown", holder.Status)
		_, holder = claim(t, s, "c", "made-up", "k2")
		require.Equal(t, "succeeded", holder.Status)

		expired, err := s.Expire(t.Context(), time.Now().Add(time.Hour))
		require.NoError(t, err)
		require.Equal(t, []string{"b"}, expired)
		_, holder = claim(t, s, "c", "r", "other")
		require.Equal(t, "a", holder.ID)
	},
	"a dropped run is taken by one other, and its first owner is shut out": func(t *testing.T, open func() *Store) {
		s := open()
		paused, _ := claim(t, s, "a", "r", "k")
		change(t, s, lapse+`, enqueued = TRUE`)
		queued, err := s.Runs(t.Context(), Filter{Status: Queued, Moved: true})
		require.NoError(t, err)
		rival := queued[0]
		taken, _ := s.Take(t.Context(), &queued[0], "second")
		require.True(t, taken)
		taken, _ = s.Take(t.Context(), &rival, "third")
		require.False(t, taken)
		require.Error(t, s.Committing(t.Context(), paused, "{}"))
		require.NoError(t, s.Committing(t.Context(), &queued[0], "{}"))
	},
	"of nodes that start and claim at once, one wins": func(t *testing.T, open func() *Store) {
		var (
			nodes sync.WaitGroup
			won   atomic.Int32
		)
		for i := range 4 {
			nodes.Go(func() {
				if _, holder := claim(t, open(), fmt.Sprint(i), fmt.Sprint(i), "k"); holder == nil {
					won.Add(1)
				}
			})
		}
		nodes.Wait()
		require.EqualValues(t, 1, won.Load())
	},
	"slots hold across processes, and lapse": func(t *testing.T, open func() *Store) {
		stores, share := []*Store{open(), open()}, Share{Name: "write", Weight: 1, Limit: 2}
		var (
			users        sync.WaitGroup
			inside, most atomic.Int32
		)
		for i := range 12 {
			users.Go(func() {
				lock, err := stores[i%2].Lock(t.Context(), share)
				if assert.NoError(t, err) {
					most.Store(max(most.Load(), inside.Add(1)))
					time.Sleep(30 * time.Millisecond)
					inside.Add(-1)
					lock.Release()
				}
			})
		}
		users.Wait()
		require.EqualValues(t, 2, most.Load())

		dead, err := stores[0].Lock(t.Context(), Share{Name: "write", Weight: 2, Limit: 2})
		require.NoError(t, err)
		defer dead.Release()
		share.Now = true
		_, err = stores[1].Lock(t.Context(), share)
		require.True(t, fault.Is(err, fault.Busy))
		change(t, stores[0], `UPDATE locks SET lease_until = 0`)
		next, err := stores[1].Lock(t.Context(), share)
		require.NoError(t, err)
		next.Release()
	},
	"a token ends when it is revoked or expires": func(t *testing.T, open func() *Store) {
		s, ctx := open(), t.Context()
		require.NoError(t, s.AddToken(ctx, "h1", Token{Name: "ann", Role: "clerk"}))
		require.NoError(t, s.AddToken(ctx, "h2", Token{Name: "bo", Role: "clerk", Expires: time.Now().Add(-time.Second)}))
		require.True(t, fault.Is(s.AddToken(ctx, "h3", Token{Name: "ann", Role: "admin"}), fault.Conflict))
		inForce := func(hash string) bool {
			token, err := s.Token(ctx, hash)
			require.NoError(t, err)
			return token != nil
		}
		require.True(t, inForce("h1"))
		require.False(t, inForce("h2"))
		_, err := s.Revoke(ctx, "ann")
		require.NoError(t, err)
		require.False(t, inForce("h1"))
	},
	"the audit shows a change, a gap and a cut end, but not its own expiry": func(t *testing.T, open func() *Store) {
		s, ctx := open(), t.Context()
		for day := range 6 {
			require.NoError(t, s.Audit(ctx, []Event{{At: time.Now().AddDate(0, 0, day-6), Caller: "张三", Tool: "bad\x00\xff", Arguments: "{}"}}))
		}
		require.NoError(t, s.ExpireAudit(ctx, time.Now().Add(-108*time.Hour)))
		base, head, err := s.VerifyAudit(ctx)
		require.NoError(t, err)
		require.Equal(t, []int64{2, 6}, []int64{base.Number, head.Number})
		for _, harm := range [][2]string{{`DELETE FROM audit WHERE number = 6`, "entry 6"}, {`UPDATE audit SET caller = 'x' WHERE number = 5`, "entry 5"}, {`DELETE FROM audit WHERE number = 3`, "entry 3"}} {
			change(t, s, harm[0])
			_, _, err = s.VerifyAudit(ctx)
			require.ErrorContains(t, err, harm[1])
		}
	},
	"entries are listed by their prefix": func(t *testing.T, open func() *Store) {
		s := open()
		require.NoError(t, s.PutEntry(t.Context(), "secret/A", "1"))
		kept, err := s.EnsureEntry(t.Context(), "secret/A", "2")
		require.NoError(t, err)
		require.Equal(t, "1", kept)
		require.NoError(t, s.PutEntry(t.Context(), "salt", "1"))
		names, err := s.Entries(t.Context(), "secret/")
		require.NoError(t, err)
		require.Len(t, names, 1)
		require.Equal(t, "A", names[0].Name)
	},
}

func TestBothDatabases(t *testing.T) {
	server, count := servers.Start(t, "postgres"), 0
	emptyDatabase := func() string {
		count++
		server.Run("sql", fmt.Sprint("CREATE DATABASE d", count))
		return fmt.Sprint(server.URL, "?dbname=d", count)
	}
	for name, test := range storeTests {
		for kind, database := range map[string]string{"SQLite": "", "PostgreSQL": emptyDatabase()} {
			t.Run(kind+": "+name, func(t *testing.T) {
				t.Parallel()
				folder := t.TempDir()
				test(t, func() *Store { return openAt(t, folder, database) })
			})
		}
	}
	t.Run("a released store is copied whole", func(t *testing.T) {
		ctx, folder := context.Background(), t.TempDir()
		require.NoError(t, os.CopyFS(folder, os.DirFS("../../fixtures/released/1")))
		from, to := openAt(t, folder, ""), openAt(t, "", emptyDatabase())
		require.NoError(t, from.Audit(ctx, []Event{{At: time.Now(), Caller: "ann"}}))
		require.NoError(t, from.AddToken(ctx, "h", Token{Name: "ann", Role: "clerk"}))
		counts, err := from.CopyTo(ctx, to)
		require.NoError(t, err)
		require.Equal(t, map[string]int{"runs": 3, "tokens": 1, "audit": 1, "entries": 1}, counts)
		before, _ := from.Runs(ctx, Filter{Limit: 9})
		after, _ := to.Runs(ctx, Filter{Limit: 9})
		require.Equal(t, before, after)
		_, head, err := to.VerifyAudit(ctx)
		require.NoError(t, err)
		require.EqualValues(t, 1, head.Number)
		_, err = from.CopyTo(ctx, to)
		require.True(t, fault.Is(err, fault.Conflict))
	})
}

func TestANewerStoreIsRefused(t *testing.T) {
	folder := t.TempDir()
	change(t, openAt(t, folder, ""), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	_, err := Open(t.Context(), folder, "")
	require.ErrorContains(t, err, "a newer erpclerk")
}
