package pool

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
)

const (
	// maxIdle is how long a context above the minimum stays unused.
	maxIdle = 5 * time.Minute
	// drainLimit is how long a renewal waits for leases to end, while it keeps new ones out.
	drainLimit = 20 * time.Second
)

// Tend does one round of upkeep: it closes contexts that are dead, old or surplus, renews and visits logins, and
// makes warm contexts up to the minimum. It never touches a leased context. One call runs at a time.
func (p *Pool[T]) Tend(ctx context.Context, warm int, want Want) error {
	var errs []error
	for _, lease := range p.sortOutIdle(warm) {
		errs = append(errs, lease.refresh(ctx))
	}
	idle, busy := p.Counts()
	for _, a := range p.accounts {
		if current := a.current.Load(); !p.config.Separate && idle+busy > 0 && current != nil && current.Due() && a.long.Load() == 0 {
			errs = append(errs, p.renew(ctx, a, current))
		}
	}
	if idle+busy >= warm {
		return errors.Join(errs...)
	}
	for range warm - busy {
		lease, err := p.Acquire(ctx, want)
		if err == nil {
			defer lease.Release() // held until the end, so that the next is another
			err = p.config.Visit(ctx, lease)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(errs...)
}

// sortOutIdle leases the idle contexts whose logins need seeing to.
func (p *Pool[T]) sortOutIdle(warm int) (needy []*Lease[T]) {
	total := int(p.contexts.Stat().TotalResources())
	for _, resource := range slices.Backward(p.contexts.AcquireAllIdle()) {
		m := resource.Value()
		// A visit could reset the draft of another context that has the same login.
		needs := m.login != nil && (p.config.Separate && m.login.Due() ||
			time.Since(m.used) > p.config.KeepAlive && (p.config.Separate || m.account.leases.Load() == 0))
		switch {
		case !m.context.Alive() || time.Since(m.born) > maxAge || total > warm && resource.IdleDuration() > min(maxIdle, p.config.KeepAlive):
			total--
			p.retire(resource)
		case needs && m.account.use.TryAcquire(1):
			m.account.count(1, false)
			needy = append(needy, &Lease[T]{pool: p, resource: resource, member: m})
		default:
			resource.ReleaseUnused()
		}
	}
	return needy
}

// refresh ends the lease.
func (l *Lease[T]) refresh(ctx context.Context) error {
	err := l.become(ctx, l.account)
	if err == nil {
		err = l.pool.config.Visit(ctx, l)
	}
	if err != nil {
		l.Discard()
	} else {
		l.Release()
	}
	return err
}

// extended reports whether the site has moved the end of the context's login out, as a sliding cookie does.
func (l *Lease[T]) extended(ctx context.Context) bool {
	if l.login == nil {
		return false
	}
	cookies, err := l.context.Cookies(ctx)
	later := *l.login
	later.Cookies, later.Expires = cookies, l.pool.config.Expiry(l.login, cookies)
	if err != nil || later.Expires.IsZero() || later.Due() {
		return false
	}
	if before := l.account.current.Load(); same(before, l.login) {
		l.account.current.CompareAndSwap(before, &later)
	}
	l.login = &later
	return true
}

// renew replaces a shared login while nobody uses it: on many ERPs a new login ends the old one.
func (p *Pool[T]) renew(ctx context.Context, a *account, due *Login) error {
	patient, cancel := context.WithTimeout(ctx, drainLimit)
	defer cancel()
	resume, err := p.config.Quiet(patient)
	if err != nil {
		return nil // the next round tries again
	}
	defer resume()
	resource, err := p.take(patient, a)
	if err != nil {
		return err
	}
	if a.use.Acquire(patient, everyLease) != nil {
		resource.ReleaseUnused()
		return nil // the next round tries again
	}
	defer a.use.Release(everyLease - 1) // the last part is the lease's
	a.count(1, false)
	lease := &Lease[T]{pool: p, resource: resource, member: resource.Value()}
	if err = lease.become(ctx, a); err == nil && same(lease.login, due) && !lease.extended(ctx) {
		if err = lease.logIn(ctx, due); err != nil && !fault.Is(err, fault.LoggedOut) && !due.Ended() {
			a.current.CompareAndSwap(nil, due) // it still serves
		}
	}
	if err != nil {
		lease.Discard()
	} else {
		lease.Release()
	}
	return err
}
