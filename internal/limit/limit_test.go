package limit

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/internal/fault"
)

func TestAFloodDoesNotHoldUpAnotherCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue("reads", 1, 4)
		first, err := q.Enter(t.Context(), "flood")
		require.NoError(t, err)
		served := make(chan string, 9)
		wait := func(ctx context.Context, caller string) {
			go func() {
				if leave, err := q.Enter(ctx, caller); err == nil {
					served <- caller
					leave()
				}
			}()
			synctest.Wait()
		}
		impatient, giveUp := context.WithCancel(t.Context())
		for _, ctx := range []context.Context{t.Context(), impatient, t.Context(), t.Context()} {
			wait(ctx, "flood")
		}
		_, err = q.Enter(t.Context(), "flood")
		require.Equal(t, fault.Busy, fault.From(err).Code)
		require.Positive(t, fault.From(err).RetryAfter)
		wait(t.Context(), "other")
		giveUp()
		synctest.Wait()
		first()
		require.Equal(t, []string{"flood", "other", "flood", "flood"}, []string{<-served, <-served, <-served, <-served})
		require.Zero(t, q.Waiting())
	})
}

func TestARateWaitsThenRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		patient, start := NewRate("it", 2, time.Second), time.Now()
		for range 4 {
			require.NoError(t, patient.Wait(t.Context()))
		}
		require.Equal(t, time.Second, time.Since(start))
		strict := NewRate("it", 1, 0)
		require.NoError(t, strict.Wait(t.Context()))
		require.True(t, fault.Is(strict.Wait(t.Context()), fault.Busy))
	})
}

func TestOnlyAnOutageTripsTheBreaker(t *testing.T) {
	down := errors.New("refused")
	b := &Breaker{Ask: func() error { return down }}
	for range 2 * tripsAt {
		b.Note(fault.New(fault.Rejected, "over the credit limit"))
	}
	require.NoError(t, b.Allow(t.Context()))
	for range tripsAt {
		b.Note(fault.New(fault.Unavailable, "no answer"))
	}
	require.True(t, fault.Is(b.Allow(t.Context()), fault.Unavailable))
	down = nil
	require.NoError(t, b.Allow(t.Context()))
}
