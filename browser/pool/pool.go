// Package pool keeps a site's browser contexts logged in, and leases each to one user at a time.
// How to log in comes in as a function. It imports only browser.
package pool

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/jackc/puddle/v2"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Config describes one site's pool. T is what a user keeps with a context from one lease to the next.
type Config[T any] struct {
	Browser *browser.Browser
	Profile browser.Profile
	Size    int
	// Accounts is how many there are. Contexts take them in turn.
	Accounts int
	// Separate gives each context a login of its own. Else those of one account share one.
	Separate bool
	// Login logs the lease's context in, and returns where that ended. Nil: the site needs no login.
	Login func(ctx context.Context, lease *Lease[T]) (browser.Home, error)
}

// Pool is safe for concurrent use. It opens no context until one is asked for.
type Pool[T any] struct {
	config   Config[T]
	contexts *puddle.Pool[*member[T]]
	accounts []*account
	turn     atomic.Int64
}

// member is a context of the pool.
type member[T any] struct {
	context *browser.Context
	account *account
	login   *login // the one that its cookies belong to
	kept    T
}

// New makes an empty pool.
func New[T any](config Config[T]) (*Pool[T], error) {
	p := &Pool[T]{config: config}
	for index := range max(1, config.Accounts) {
		p.accounts = append(p.accounts, newAccount(index))
	}
	var err error
	p.contexts, err = puddle.NewPool(&puddle.Config[*member[T]]{
		MaxSize: int32(config.Size),
		Constructor: func(ctx context.Context) (*member[T], error) {
			made, err := config.Browser.NewContext(ctx, config.Profile)
			return &member[T]{context: made, account: p.accounts[int(p.turn.Add(1)-1)%len(p.accounts)]}, err
		},
		Destructor: func(m *member[T]) { m.context.Close() },
	})
	return p, err
}

// Lease is the lock on one context. It must end with Release or Discard.
type Lease[T any] struct {
	pool     *Pool[T]
	resource *puddle.Resource[*member[T]]
	*member[T]
}

// Acquire blocks until a context is free and logged in. Cancelling ends the wait, and leaves the pool whole.
func (p *Pool[T]) Acquire(ctx context.Context) (*Lease[T], error) {
	for {
		resource, err := p.contexts.Acquire(ctx)
		if errors.Is(err, puddle.ErrClosedPool) {
			return nil, fault.New(fault.Unavailable, "erpclerk is shutting down")
		}
		if err != nil {
			return nil, err
		}
		lease := &Lease[T]{pool: p, resource: resource, member: resource.Value()}
		if !lease.context.Alive() {
			lease.Discard()
			continue
		}
		if err := lease.logIn(ctx, nil); err != nil {
			lease.Discard()
			return nil, err
		}
		return lease, nil
	}
}

// Context is the leased context.
func (l *Lease[T]) Context() *browser.Context { return l.context }

// Account is the index of the account that the context is logged in as.
func (l *Lease[T]) Account() int { return l.account.index }

// Kept is the user's own value. It lives as long as the context.
func (l *Lease[T]) Kept() *T { return &l.kept }

// Release gives the context back.
func (l *Lease[T]) Release() { l.resource.Release() }

// Discard closes the context. The pool makes another when one is needed.
func (l *Lease[T]) Discard() { l.resource.Destroy() }

// Counts returns how many contexts are idle and how many are leased.
func (p *Pool[T]) Counts() (idle, busy int) {
	stat := p.contexts.Stat()
	return int(stat.IdleResources()), int(stat.AcquiredResources() + stat.ConstructingResources())
}

// Close blocks until every lease has ended, and closes the contexts.
func (p *Pool[T]) Close() { p.contexts.Close() }
