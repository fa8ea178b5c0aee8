package limit

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// tripsAt is how many calls in a row must find the site down.
const tripsAt = 5

// Breaker keeps work off a site that is down. It has no time for which it stays open: each call asks the site a cheap
// question instead, so the first call after the site is back goes through.
type Breaker struct {
	// Ask fails while the site is down.
	Ask func() error

	failures atomic.Int32
	asking   singleflight.Group
}

// Allow answers unavailable while the breaker is open and the site is still down. Calls that come together ask once.
func (b *Breaker) Allow(ctx context.Context) error {
	if !b.Open() {
		return nil
	}
	select {
	case answer := <-b.asking.DoChan("", func() (any, error) { return nil, b.Ask() }):
		if answer.Err != nil {
			return fault.New(fault.Unavailable, "the ERP is down: %v", answer.Err).WithRetry(4 * time.Second)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Note counts how a call ended. What the ERP refuses shows that it is up.
func (b *Breaker) Note(err error) {
	if fault.Is(err, fault.Unavailable) || fault.Is(err, fault.Timeout) {
		b.failures.Add(1)
	} else if !fault.Is(err, fault.Busy) && !fault.Is(err, fault.Cancelled) {
		b.failures.Store(0)
	}
}

// Open reports whether the last calls all found the site down.
func (b *Breaker) Open() bool { return b.failures.Load() >= tripsAt }
