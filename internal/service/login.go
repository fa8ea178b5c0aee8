package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/browser/pool"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// maxRefusals is how often one password is tried. ERPs lock accounts.
const maxRefusals = 2

// logIn gives the pool a login other than the stale one: one that was saved, or else a new one.
func (st *station) logIn(ctx context.Context, held *lease, stale *pool.Login) (login *pool.Login, err error) {
	defer func() {
		if err == nil {
			st.trouble.Store(nil)
		}
	}()
	account, err := st.account(ctx, held.Account())
	if err != nil {
		return nil, err
	}
	record, err := st.openRecord(ctx, account.User)
	if err != nil {
		return nil, err
	}
	defer record.close()
	tried := flows.Digest(account)
	recipe := flows.Digest([]string{tried, st.file.Login.Source(), st.file.Home})
	if login = record.take(recipe, stale, st.file.SeparateLogins); login != nil {
		st.hide(login)
		return login, record.save(ctx)
	}
	byHand := "erpclerk login " + st.file.Name
	if st.file.ByHand {
		return nil, cmp.Or(record.save(ctx), error(fault.New(fault.LoggedOut, "%s needs a person to log in", st.file.Name).WithHint("Run: %s", byHand)))
	}
	if record.Refusals[tried] >= maxRefusals {
		return nil, fault.New(fault.LoggedOut, "%s refused the password of %s, and it is not tried again", st.file.Name, account.User).
			WithHint("Correct the secret, which takes effect at once. To try this one again, run: %s --retry", byHand)
	}
	login, err = st.runLogin(ctx, held, account, record)
	if fault.Is(err, fault.LoggedOut) {
		record.Refusals[tried]++
	} else if err == nil {
		if clear(record.Refusals); !st.file.SeparateLogins {
			record.Logins = []*pool.Login{login}
		}
		record.Recipe = recipe
	}
	return login, cmp.Or(err, record.save(context.WithoutCancel(ctx)))
}

// runLogin runs the login flow, and leaves its page on the context. Only a refusal is logged_out.
func (st *station) runLogin(ctx context.Context, held *lease, account config.Account, record *record) (*pool.Login, error) {
	values, err := record.loginValues(ctx, account)
	if err != nil {
		return nil, err
	}
	dropTab(held)
	tab, err := st.newTab(ctx, held)
	if err != nil {
		return nil, err
	}
	*held.Kept(), tab.LoggingIn = tab, true
	defer func() { tab.LoggingIn = false }()
	var messages []string
	started := time.Now()
	if steps := st.logins.Login; steps == nil { // the requests carry the login
		err = tab.Restart(ctx)
	} else if request, missing := st.requestFor(ctx, steps); missing != nil {
		return nil, missing
	} else {
		messages, err = steps.RunLogin(ctx, tab, values, request)
	}
	refused := fault.Is(err, fault.Rejected)
	// A step that misses what should have followed the password tells of a refusal too. A lost answer does not.
	if failure := fault.From(err); err == nil || tab.TypedPassword() && failure.Written == fault.No && (failure.Code == fault.NotFound || failure.Code == fault.Timeout) {
		out, says, lookErr := tab.LoginRefused(ctx)
		refused, messages, err = out, says, cmp.Or(err, lookErr)
	}
	if refused {
		return nil, fault.New(fault.LoggedOut, "%s refused the login of %s", st.file.Name, account.User).WithCandidates(messages).WithHint("Check the user and the password.")
	}
	if err != nil {
		return nil, fault.From(err).WithWritten(fault.No)
	}
	return st.capture(ctx, tab, held.Context(), account.User, started)
}

// capture takes the login that a tab has just made.
func (st *station) capture(ctx context.Context, tab *actions.Tab, in *browser.Context, user string, made time.Time) (login *pool.Login, err error) {
	tab.ForgetFills()
	login = &pool.Login{ID: rand.Text(), Origin: config.Origin(st.file.URL), Made: made, MadeIn: in}
	if login.Home, err = tab.AsHome(ctx); err != nil {
		return nil, err
	}
	if st.file.Home != "" {
		login.Home = browser.Home{Address: strings.ReplaceAll(st.file.Home, "${account.user}", url.QueryEscape(user))}
	}
	login.Storage = tab.Browser().Storage(ctx, login.Origin)
	login.Cookies, err = in.Cookies(ctx)
	login.Expires = st.expiry(login, login.Cookies)
	st.hide(login)
	tab.SetHome(login.Home)
	return login, err
}

var sessionName = regexp.MustCompile(`(?i)sess|auth|token|sid|login|jwt|ticket`)

// sessionCookies leaves out those that only count visitors or remember a choice.
func sessionCookies(cookies []browser.Cookie) []browser.Cookie {
	return slices.DeleteFunc(slices.Clone(cookies), func(c browser.Cookie) bool {
		return len(cookies) > 1 && !c.HTTPOnly && !sessionName.MatchString(c.Name)
	})
}

// hide keeps a login's cookies out of results, should a page show them.
func (st *station) hide(login *pool.Login) {
	for _, cookie := range sessionCookies(login.Cookies) {
		if len(cookie.Value) >= 16 {
			st.service.secrets.AddPassing(cookie.Value)
		}
	}
}

func (st *station) expiry(login *pool.Login, cookies []browser.Cookie) (first time.Time) {
	if st.file.ByHand { // nothing could renew it
		return first
	}
	if st.file.ExpiresAfter > 0 {
		return login.Made.Add(st.file.ExpiresAfter)
	}
	for _, cookie := range sessionCookies(cookies) {
		ours := strings.HasSuffix("."+st.file.URL.Hostname(), "."+strings.TrimPrefix(cookie.Domain, "."))
		if ours && cookie.Expires.Sub(login.Made) > 5*time.Second && (first.IsZero() || cookie.Expires.Before(first)) {
			first = cookie.Expires
		}
	}
	return first
}

// visit loads the site's home, and logs in again if that shows the login to be lost.
func (st *station) visit(ctx context.Context, held *lease) error {
	for attempt := 1; ; attempt++ {
		tab, err := st.tabOf(ctx, held)
		if held.Adopted(); err == nil {
			tab.Serve(st.file, actions.Rules{}, st.service.foldersOf(Local), &st.service.secrets)
			err = tab.Restart(ctx)
		}
		// The login that replaces it may be another process's, and as lost as this one.
		if !fault.Is(err, fault.LoggedOut) || attempt == 3 {
			return err
		}
		if err = held.LogInAgain(ctx); err != nil || !held.Adopted() {
			return err
		}
	}
}

// tabOf returns the context's page, or a new one if that is gone.
func (st *station) tabOf(ctx context.Context, held *lease) (_ *actions.Tab, err error) {
	kept := held.Kept()
	if *kept == nil || !(*kept).Alive() {
		dropTab(held)
		*kept, err = st.newTab(ctx, held)
	}
	return *kept, err
}

func (st *station) newTab(ctx context.Context, held *lease) (*actions.Tab, error) {
	if err := st.setCredentials(ctx, held); err != nil {
		return nil, err
	}
	page, err := held.Context().NewPage(ctx)
	if err != nil {
		return nil, err
	}
	tab := actions.NewTab(page, st.file, &st.service.secrets)
	tab.SetHome(cmp.Or(held.Home(), browser.Home{Address: st.file.Home}))
	tab.Quiet = true
	return tab, nil
}

// dropTab closes the page that a context holds, if any.
func dropTab(held *lease) {
	if kept := held.Kept(); *kept != nil {
		(*kept).Close()
		*kept = nil
	}
}
