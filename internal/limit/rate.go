package limit

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Rate spaces calls out.
type Rate struct {
	what     string
	limiter  *rate.Limiter
	patience time.Duration
}

// NewRate allows so many in a second, after a burst of one second's worth. A call that would wait longer than patience is refused.
func NewRate(what string, perSecond float64, patience time.Duration) *Rate {
	return &Rate{what, rate.NewLimiter(rate.Limit(perSecond), max(1, int(perSecond))), patience}
}

// Wait blocks until the call may go, or answers busy at once.
func (r *Rate) Wait(ctx context.Context) error {
	turn := r.limiter.Reserve()
	delay := turn.Delay()
	if delay == 0 {
		return nil
	}
	if delay > r.patience {
		turn.Cancel()
		return fault.New(fault.Busy, "%s is over its limit of %.4g in a second", r.what, float64(r.limiter.Limit())).WithRetry(delay - r.patience)
	}
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		turn.Cancel()
		return ctx.Err()
	}
}
