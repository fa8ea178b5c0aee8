package store

import (
	"context"
	"crypto/rand"
	"sync/atomic"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// lockPoll is how often a waiter looks whether another process has let go.
const lockPoll = 20 * time.Millisecond

// Share asks for a part of something that all processes share. Shares are granted in the order asked.
type Share struct {
	Name          string
	Weight, Limit int
	// Now gives a busy error in place of waiting.
	Now bool
}

// Lock is a share that is held. It renews itself until Release, and lapses if its process stops.
type Lock struct {
	store   *Store
	id      string
	renewed atomic.Pointer[time.Time]
	stop    context.CancelFunc
}

// Lock blocks until the share is granted. Cancelling gives up the place in the queue.
func (s *Store) Lock(ctx context.Context, share Share) (*Lock, error) {
	l := &Lock{store: s, id: rand.Text()}
	l.renewed.Store(new(time.Now()))
	var taken []int64
	const takenUpToMine = `SELECT CAST(sum(other.weight) AS BIGINT) FROM locks mine JOIN locks other ON other.name = mine.name AND other.ticket <= mine.ticket
		WHERE mine.id = $1 AND mine.lease_until >= {now} AND other.lease_until >= {now} GROUP BY mine.id`
	err := s.write(ctx, light, "lock "+share.Name, func(in session) error {
		_, err := in.exec(`DELETE FROM locks WHERE name = $1 AND lease_until < {now}`, share.Name)
		if err == nil {
			_, err = in.exec(`INSERT INTO locks VALUES ($1, $2, (SELECT coalesce(max(ticket), 0) + 1 FROM locks WHERE name = $2), $3, {now} + $4)`,
				l.id, share.Name, share.Weight, Lease.Milliseconds())
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	l.stop = stop
	go l.renew(life)
	for err == nil {
		s.mu.Lock()
		released := s.released
		s.mu.Unlock()
		switch taken, err = read(ctx, s, itself[int64], takenUpToMine, l.id); {
		case err != nil:
		case taken == nil: // this process was paused, and has lost its place
			l.Release()
			return s.Lock(ctx, share)
		case taken[0] <= int64(share.Limit):
			return l, nil
		case share.Now:
			err = fault.New(fault.Busy, "%s is taken", share.Name)
		default:
			select {
			case <-released:
			case <-time.After(lockPoll):
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
	}
	l.Release()
	return nil, err
}

func (l *Lock) renew(life context.Context) {
	tick := time.NewTicker(Lease / 5)
	defer tick.Stop()
	for {
		select {
		case <-life.Done():
			return
		case <-tick.C:
			asked := time.Now()
			if held, _ := l.store.update(life, light, `UPDATE locks SET lease_until = {now} + $1 WHERE id = $2 AND lease_until >= {now}`, Lease.Milliseconds(), l.id); held {
				l.renewed.Store(&asked)
			}
		}
	}
}

// Held is false from a moment before the lock lapses. It asks only this process's clock.
func (l *Lock) Held() bool { return time.Since(*l.renewed.Load()) < Lease-time.Second }

// Release gives the share back. If the store is away, the lock lapses instead.
func (l *Lock) Release() {
	l.stop()
	s := l.store
	_, _ = s.update(context.Background(), light, `DELETE FROM locks WHERE id = $1`, l.id)
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.released)
	s.released = make(chan struct{})
}
