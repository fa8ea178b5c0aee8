// Package pool keeps a site's browser contexts logged in, and leases each to one user at a time.
// How to log in comes in as a function. It imports only browser.
package pool

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/puddle/v2"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// A context is closed after so many leases, or at this age: Chromium gives its memory back only then.
const (
	maxLeases = 200
	maxAge    = time.Hour
)

// Config describes one site's pool. T is what a user keeps with a context from one lease to the next.
type Config[T any] struct {
	Browser  *browser.Browser
	Profile  browser.Profile
	Size     int
	Accounts int
	// Separate gives each context a login of its own. Else those of one account share one.
	Separate bool
	// Login returns a login of the lease's account other than the stale one, which may be nil: one that was saved, or one that
	// it makes in the lease's context. Nil: the site needs no login.
	Login func(ctx context.Context, lease *Lease[T], stale *Login) (*Login, error)
	// Expiry says when a login ends that has these cookies now. Zero: nothing says.
	Expiry func(login *Login, cookies []browser.Cookie) time.Time
	// Visit opens a page, so that the login does not idle out. It is called after KeepAlive without use.
	Visit     func(ctx context.Context, lease *Lease[T]) error
	KeepAlive time.Duration
	// Quiet holds other processes' writes off while a shared login is renewed.
	Quiet func(ctx context.Context) (resume func(), err error)
}

// Pool is safe for concurrent use. It opens no context until one is asked for.
type Pool[T any] struct {
	config   Config[T]
	contexts *puddle.Pool[*member[T]]
	accounts []*account
}

// member is a context of the pool.
type member[T any] struct {
	context *browser.Context
	born    time.Time
	leases  int
	used    time.Time // by a user or a visit
	account *account
	login   *Login // the one that its cookies belong to
	adopted bool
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
			return &member[T]{context: made, born: time.Now()}, err
		},
		Destructor: func(m *member[T]) { m.context.Close() },
	})
	return p, err
}

// Lease is the lock on one context. It must end with Release or Discard.
type Lease[T any] struct {
	pool     *Pool[T]
	resource *puddle.Resource[*member[T]]
	long     bool
	*member[T]
}

// Want says what kind of context is wanted.
type Want struct {
	// Accounts are the indexes of those that will do.
	Accounts []int
	// Long says that the lease may stay for minutes, so that no renewal waits for it.
	Long bool
}

// Acquire blocks until a context is free and logged in, as the least busy of the wanted accounts that can log in.
// Cancelling ends the wait, and leaves the pool whole.
func (p *Pool[T]) Acquire(ctx context.Context, want Want) (lease *Lease[T], err error) {
	for left := slices.Clone(want.Accounts); len(left) > 0; {
		index := slices.MinFunc(left, func(a, b int) int { return cmp.Compare(p.accounts[a].load(), p.accounts[b].load()) })
		if lease, err = p.acquire(ctx, p.accounts[index], want.Long); !fault.Is(err, fault.LoggedOut) {
			break
		}
		left = slices.DeleteFunc(left, func(other int) bool { return other == index })
	}
	return lease, err
}

func (p *Pool[T]) acquire(ctx context.Context, as *account, long bool) (*Lease[T], error) {
	as.wanted.Add(1)
	defer as.wanted.Add(-1)
	for attempt := 1; ; attempt++ {
		resource, err := p.take(ctx, as)
		if err == nil {
			if err = as.enter(ctx, long); err != nil {
				resource.ReleaseUnused()
				return nil, err
			}
			lease := &Lease[T]{pool: p, resource: resource, long: long, member: resource.Value()}
			if err = lease.become(ctx, as); err == nil {
				return lease, nil
			}
			alive := lease.context.Alive()
			if lease.Discard(); alive {
				return nil, err
			}
		}
		// Chromium may end at any moment of this, and the next attempt starts another.
		if attempt == 2 || !fault.Is(err, fault.Unavailable) {
			return nil, err
		}
	}
}

// take returns a live context, and prefers one that is logged in as the account.
func (p *Pool[T]) take(ctx context.Context, as *account) (*puddle.Resource[*member[T]], error) {
	for {
		resource := p.idleAs(ctx, as)
		var err error
		if resource == nil {
			resource, err = p.contexts.Acquire(ctx)
		}
		if errors.Is(err, puddle.ErrClosedPool) {
			return nil, fault.New(fault.Unavailable, "the site's contexts are closing")
		}
		if err != nil || resource.Value().context.Alive() {
			return resource, err
		}
		p.retire(resource)
	}
}

func (p *Pool[T]) idleAs(ctx context.Context, as *account) (found *puddle.Resource[*member[T]]) {
	if len(p.accounts) == 1 {
		return nil
	}
	idle := p.contexts.AcquireAllIdle()
	for _, resource := range slices.Backward(idle) {
		if own := resource.Value().account; found == nil && (own == as || own == nil) {
			found = resource
		} else {
			resource.ReleaseUnused()
		}
	}
	if found == nil && idle != nil {
		_ = p.contexts.CreateResource(ctx) // if the pool is full, another account's context changes hands
	}
	return found
}

// retire closes a context. A login that is its own goes to the next one.
func (p *Pool[T]) retire(resource *puddle.Resource[*member[T]]) {
	p.spare(resource.Value())
	resource.Destroy()
}

// Context is the leased context.
func (l *Lease[T]) Context() *browser.Context { return l.context }

// Account is the index of the account that the context is logged in as.
func (l *Lease[T]) Account() int { return l.account.index }

// Kept is the user's own value. It lives as long as the context.
func (l *Lease[T]) Kept() *T { return &l.kept }

// Release gives the context back.
func (l *Lease[T]) Release() {
	if l.leases++; l.leases >= maxLeases {
		l.Discard()
		return
	}
	l.used = time.Now()
	l.context.Guard(nil)
	l.account.leave(l.long)
	l.resource.Release()
}

// Discard closes the context. The pool makes another when one is needed.
func (l *Lease[T]) Discard() {
	l.account.leave(l.long)
	l.pool.retire(l.resource)
}

// Counts returns how many contexts are idle and how many are leased.
func (p *Pool[T]) Counts() (idle, busy int) {
	stat := p.contexts.Stat()
	return int(stat.IdleResources()), int(stat.AcquiredResources() + stat.ConstructingResources())
}

// Close blocks until every lease has ended, and closes the contexts. It returns each account's separate logins, for saving.
func (p *Pool[T]) Close() (spares [][]*Login) {
	for _, resource := range p.contexts.AcquireAllIdle() {
		p.retire(resource)
	}
	p.contexts.Close()
	for _, a := range p.accounts {
		spares = append(spares, a.takeSpares())
	}
	return spares
}
