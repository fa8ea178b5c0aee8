package service

import (
	"context"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/browser/pool"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
)

// maxRefusals is how often one password is tried. ERPs lock accounts.
const maxRefusals = 2

// lease is a context, with the page that its last flow left on it.
type lease = pool.Lease[*actions.Tab]

// site is a site with its flows and its contexts.
type site struct {
	*config.Site
	service *Service
	library *flows.Library
	pool    *pool.Pool[*actions.Tab]
	// drafts holds, for each account, the right to fill a form, where contexts share a session that keeps the draft.
	drafts []*semaphore.Weighted

	mu       sync.Mutex
	refusals map[config.Account]int
}

func newSite(s *Service, described *config.Site) (*site, error) {
	library, err := flows.Load(described)
	if err != nil {
		return nil, err
	}
	made := &site{Site: described, service: s, library: library, refusals: map[config.Account]int{}}
	for _, account := range described.Accounts {
		password, _ := s.options.Env.Expand(account.Password) // loading the site has checked it
		s.secrets.Add(password)
	}
	settings := pool.Config[*actions.Tab]{
		Browser: s.browser, Size: described.Contexts, Accounts: len(described.Accounts), Separate: described.SeparateLogins,
		Profile: made.profile(),
	}
	if library.Login != nil {
		settings.Login = made.logIn
		if !described.Stateless && !described.SeparateLogins {
			for range described.Accounts {
				made.drafts = append(made.drafts, semaphore.NewWeighted(1))
			}
		}
	}
	made.pool, err = pool.New(settings)
	return made, err
}

func (s *site) profile() browser.Profile {
	b := s.Browser
	return browser.Profile{
		UserAgent: b.UserAgent, Locale: b.Locale, TimeZone: b.TimeZone, Width: b.Width, Height: b.Height,
		RootCAs: b.RootCAs, Proxy: b.Proxy, Downloads: s.service.folder("downloads"),
	}
}

// scope keeps a test system's runs apart from production's.
func (s *site) scope() string {
	return strings.TrimSpace(config.Origin(s.URL) + secret.HideInURL(strings.TrimSuffix(s.URL.RequestURI(), "/")) + " " + s.Company)
}

func (s *site) newTab(ctx context.Context, held *lease) (*actions.Tab, error) {
	page, err := held.Context().NewPage(ctx)
	if err != nil {
		return nil, err
	}
	tab := actions.NewTab(page, s.Site, actions.Folders{Uploads: s.service.options.Uploads, Tables: s.service.folder("tables")}, &s.service.secrets)
	tab.SetHome(s.homeOf(held))
	tab.Quiet = true
	return tab, nil
}

func (s *site) homeOf(held *lease) browser.Home {
	if s.library.Login == nil {
		return browser.Home{Address: s.Home}
	}
	return held.Home()
}

// dropTab closes the page that a context holds, if any.
func dropTab(held *lease) {
	if kept := held.Kept(); *kept != nil {
		(*kept).Close()
		*kept = nil
	}
}

// logIn runs the login flow, and leaves its page on the context.
func (s *site) logIn(ctx context.Context, held *lease) (home browser.Home, err error) {
	account := s.Accounts[held.Account()]
	if account.Password, err = s.service.options.Env.Expand(account.Password); err != nil {
		return home, err
	}
	if s.refused(account, 0) >= maxRefusals {
		return home, fault.New(fault.LoggedOut, "%s refused the password of %s, and it is not tried again", s.Name, account.User).
			WithHint("Correct the password and restart erpclerk.")
	}
	dropTab(held)
	tab, err := s.newTab(ctx, held)
	if err != nil {
		return home, err
	}
	*held.Kept(), tab.LoggingIn = tab, true
	defer func() { tab.LoggingIn = false }()
	messages, err := s.library.Login.RunLogin(ctx, tab, flows.Values{"user": account.User, "password": account.Password})
	out := fault.Is(err, fault.Rejected)
	if err == nil {
		out, messages, err = tab.LoginRefused(ctx)
	}
	if out {
		s.refused(account, 1)
		return home, fault.New(fault.LoggedOut, "%s refused the login of %s", s.Name, account.User).WithCandidates(messages).WithHint("Check the user and the password.")
	}
	if err != nil {
		return home, err
	}
	s.refused(account, -maxRefusals)
	tab.ForgetFills()
	home, err = tab.AsHome(ctx)
	if s.Home != "" {
		home = browser.Home{Address: strings.ReplaceAll(s.Home, "${account.user}", url.QueryEscape(account.User))}
	}
	tab.SetHome(home)
	return home, err
}

// refused changes the count of an account's refused logins, and returns it.
func (s *site) refused(account config.Account, change int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusals[account] = max(0, s.refusals[account]+change)
	return s.refusals[account]
}
