package pool

import (
	"context"
	"time"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// renewBefore is how long before its end a login is renewed.
const renewBefore = time.Minute

// Login is all that a context needs to be logged in. It is a secret, and is not changed once it is made.
type Login struct {
	ID            string
	Cookies       []browser.Cookie
	Origin        string
	Storage       map[string]string // of the origin
	Home          browser.Home
	Made, Expires time.Time // the latter is zero if nothing says
	// MadeIn is the context that has it already.
	MadeIn *browser.Context `json:"-"`
}

// Due reports whether it is time to renew the login. A short one gets half of its life.
func (l *Login) Due() bool {
	return !l.Expires.IsZero() && time.Until(l.Expires) < min(renewBefore, l.Expires.Sub(l.Made)/2)
}

// Ended reports whether the login's time is over.
func (l *Login) Ended() bool { return !l.Expires.IsZero() && time.Now().After(l.Expires) }

func same(a, b *Login) bool { return a != nil && b != nil && a.ID == b.ID }

// become makes the context one of the account's, with a login that is fit to start work on.
func (l *Lease[T]) become(ctx context.Context, as *account) error {
	if l.account != as {
		l.pool.spare(l.member)
		changes := l.account != nil
		if l.account, l.login = as, nil; changes {
			if err := l.renewContext(ctx); err != nil {
				return err
			}
		}
	}
	config, current := l.pool.config, as.current.Load()
	if config.Separate {
		current = l.login
	}
	switch {
	case config.Login == nil:
		return nil
	case current != nil && (current.Ended() || config.Separate && current.Due()) && !l.extended(ctx):
		return l.logIn(ctx, current)
	case !same(l.login, current):
		return l.logIn(ctx, nil)
	}
	return nil
}

// logIn gives the context a login other than the stale one. However many contexts find one shared login lost,
// only the first logs in; the others take its cookies.
func (l *Lease[T]) logIn(ctx context.Context, stale *Login) (err error) {
	config, a := l.pool.config, l.account
	if l.login != nil {
		if l.login = nil; l.renewContext(ctx) != nil {
			return fault.New(fault.Unavailable, "the browser ended during a login")
		}
	}
	next, err := l.nextLogin(ctx, stale)
	if a.refused.Store(0); fault.Is(err, fault.LoggedOut) {
		a.refused.Store(time.Now().Unix())
	}
	if err != nil {
		return err
	}
	if next.MadeIn != l.context {
		if err = l.context.ReplaceCookies(ctx, next.Cookies); err == nil {
			err = l.context.SetStorage(ctx, next.Origin, next.Storage)
		}
	}
	if err == nil {
		l.login, l.adopted, l.used = next, next.MadeIn != l.context, time.Now()
	} else if config.Separate {
		a.addSpare(next)
	}
	return err
}

func (l *Lease[T]) nextLogin(ctx context.Context, stale *Login) (*Login, error) {
	config, a := l.pool.config, l.account
	if err := a.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer a.turn.Release(1)
	next := a.current.Load()
	if config.Separate {
		next = a.takeSpare()
	}
	if next != nil && !same(next, stale) {
		return next, nil
	}
	next, err := config.Login(ctx, l, stale)
	a.current.Store(next)
	return next, err
}

// renewContext drops all that a login left behind. A client may keep its session in storage, not only in cookies.
func (l *Lease[T]) renewContext(ctx context.Context) error {
	fresh, err := l.pool.config.Browser.NewContext(ctx, l.pool.config.Profile)
	if err == nil {
		l.context.Close()
		l.context, l.born, l.leases, l.kept = fresh, time.Now(), 0, *new(T)
	}
	return err
}

// spare keeps a separate login whose context is about to lose it.
func (p *Pool[T]) spare(m *member[T]) {
	if p.config.Separate && m.login != nil {
		kept := *m.login
		kept.MadeIn = nil
		m.account.addSpare(&kept)
	}
}

// LogInAgain replaces a login that the ERP has ended.
func (l *Lease[T]) LogInAgain(ctx context.Context) error {
	l.account.takeSpares() // what ended this one has most likely ended them
	return l.logIn(ctx, l.login)
}

// Adopted reports, once, that the login was made elsewhere, and has not been seen to work in this context.
func (l *Lease[T]) Adopted() bool {
	adopted := l.adopted
	l.adopted = false
	return adopted
}

// Home is where the context's login ended. It is zero for a context that is not logged in.
func (l *Lease[T]) Home() browser.Home {
	if l.login == nil {
		return browser.Home{}
	}
	return l.login.Home
}

// Logins returns each account's newest login, or nil for one that has none.
func (p *Pool[T]) Logins() []*Login {
	logins := make([]*Login, len(p.accounts))
	for i, a := range p.accounts {
		logins[i] = a.current.Load()
	}
	return logins
}
