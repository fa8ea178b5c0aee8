package pool

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/erpclerk/erpclerk/browser"
)

// account is one user of the site.
type account struct {
	index   int
	turn    *semaphore.Weighted // one login at a time: a second would end the first
	current atomic.Pointer[login]
}

// login is one successful run of the login flow.
type login struct {
	cookies []browser.Cookie
	home    browser.Home
}

func newAccount(index int) *account {
	return &account{index: index, turn: semaphore.NewWeighted(1)}
}

// logIn gives the context a login, other than the one that is known to be lost. However many contexts find
// one login lost, only the first logs in; the others take its cookies.
func (l *Lease[T]) logIn(ctx context.Context, lost *login) error {
	config := l.pool.config
	if config.Login == nil || lost == nil && l.login != nil && (config.Separate || l.login == l.account.current.Load()) {
		return nil
	}
	if err := l.account.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.account.turn.Release(1)
	if l.login != nil && lost != nil {
		if err := l.renewContext(ctx); err != nil {
			return err
		}
	}
	if shared := l.account.current.Load(); !config.Separate && shared != nil && shared != lost {
		l.login = shared
		return l.context.ReplaceCookies(ctx, shared.cookies)
	}
	l.login = nil
	l.account.current.Store(nil)
	home, err := config.Login(ctx, l)
	if err != nil {
		return err
	}
	cookies, err := l.context.Cookies(ctx)
	if err == nil {
		l.login = &login{cookies: cookies, home: home}
		l.account.current.Store(l.login)
	}
	return err
}

// renewContext drops all that a lost login left behind. A client may keep its session in storage, not only in cookies.
func (l *Lease[T]) renewContext(ctx context.Context) error {
	fresh, err := l.pool.config.Browser.NewContext(ctx, l.pool.config.Profile)
	if err == nil {
		l.context.Close()
		l.context, l.kept = fresh, *new(T)
	}
	return err
}

// LogInAgain replaces a login that the ERP has ended.
func (l *Lease[T]) LogInAgain(ctx context.Context) error { return l.logIn(ctx, l.login) }

// Home is where the context's login ended. It is zero for a context that is not logged in.
func (l *Lease[T]) Home() browser.Home {
	if l.login == nil {
		return browser.Home{}
	}
	return l.login.home
}

// LoginState is how one account stands.
type LoginState struct {
	LoggedIn bool
	Expires  time.Time // of its first cookie to expire; zero if none says
}

// Logins tells how each account stands.
func (p *Pool[T]) Logins() []LoginState {
	states := make([]LoginState, len(p.accounts))
	for i, a := range p.accounts {
		current := a.current.Load()
		if current == nil {
			continue
		}
		states[i].LoggedIn = true
		for _, cookie := range current.cookies {
			if !cookie.Expires.IsZero() && (states[i].Expires.IsZero() || cookie.Expires.Before(states[i].Expires)) {
				states[i].Expires = cookie.Expires
			}
		}
	}
	return states
}
