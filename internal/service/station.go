package service

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/browser/pool"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/limit"
	"github.com/erpclerk/erpclerk/internal/store"
)

const (
	// ratePatience is how long a call may be held back to keep a site's rate.
	ratePatience = 30 * time.Second
	// upkeepLimit bounds one round of a pool's upkeep, and upkeepPause is the rest after one that failed.
	upkeepLimit, upkeepPause = 3 * time.Minute, 15 * time.Second
)

// lease is a context, with the page that its last user left on it.
type lease = pool.Lease[*actions.Tab]

// station is what runs for a site: its contexts, its limits, and its connections.
type station struct {
	service *Service
	file    *config.Site
	logins  *flows.Library
	scope   string
	pool    *pool.Pool[*actions.Tab]

	reads, writes, tabs *limit.Queue
	rate                *limit.Rate
	breaker             limit.Breaker
	tokens, databases   sync.Map

	used     atomic.Bool
	nextTend atomic.Int64           // in Unix seconds; far off while a round runs
	trouble  atomic.Pointer[string] // why the last login or upkeep failed
	users    atomic.Int64           // runs and tabs that began with this station
}

func newStation(s *Service, file *config.Site, library *flows.Library) (_ *station, err error) {
	bounds := file.Limits
	st := &station{
		service: s, file: file, logins: library, scope: scopeOf(file), rate: limit.NewRate("the site "+file.Name, bounds.Rate, ratePatience),
		reads: limit.NewQueue("reads", bounds.Reads, bounds.Queue), writes: limit.NewQueue("writes", bounds.Writes, bounds.Queue),
		tabs: limit.NewQueue("tabs", file.Contexts-1, bounds.Queue), // one context is kept for flows
	}
	st.breaker.Ask = st.reach
	settings := pool.Config[*actions.Tab]{
		Browser: s.browser, Profile: st.profile(), Size: file.Contexts, Accounts: len(file.Accounts), Separate: file.SeparateLogins,
		Expiry: st.expiry, Visit: st.visit, KeepAlive: file.KeepAlive,
		Quiet: func(ctx context.Context) (func(), error) {
			lock, err := st.writeSlots(ctx, bounds.Writes)
			if err != nil {
				return nil, err
			}
			return lock.Release, nil
		},
	}
	if file.LogsIn() {
		settings.Login = st.logIn
	}
	for _, account := range file.Accounts {
		password, _ := s.options.Env.Expand(account.Password, nil) // a stored one is made known when it is read
		s.secrets.Add(password)
	}
	st.pool, err = pool.New(settings)
	return st, err
}

func (st *station) profile() browser.Profile {
	b := st.file.Browser
	return browser.Profile{
		UserAgent: b.UserAgent, Locale: b.Locale, TimeZone: b.TimeZone, Width: b.Width, Height: b.Height,
		RootCAs: b.RootCAs, Proxy: b.Proxy, Downloads: st.service.folder("downloads"), Allows: st.file.Allows,
	}
}

func (st *station) reach() error {
	ctx, cancel := context.WithTimeout(st.service.life, reachLimit)
	defer cancel()
	return browser.Reach(ctx, st.profile(), st.file.URL)
}

func (st *station) writeSlots(ctx context.Context, count int) (*store.Lock, error) {
	return st.service.store.Lock(ctx, store.Share{Name: "write " + st.scope, Weight: count, Limit: st.file.Limits.Writes})
}

// load is a kind of work that a site limits.
type load int

const (
	onPage  load = iota // a call that works on the page that is open
	reading             // a run or a navigation
	writing
)

// admit waits for a place within the site's limits. Done gives it back, and hears how the work went.
func (st *station) admit(ctx context.Context, caller string, kind load) (done func(outcome error), _ error) {
	st.used.Store(true)
	if kind != onPage {
		if err := st.breaker.Allow(ctx); err != nil {
			return nil, err
		}
		if err := st.rate.Wait(ctx); err != nil {
			return nil, err
		}
	}
	queue := st.reads
	if kind == writing {
		queue = st.writes
	}
	leave, err := queue.Enter(ctx, caller)
	if err != nil {
		return nil, err
	}
	return func(outcome error) {
		if kind != onPage {
			st.breaker.Note(outcome)
		}
		leave()
	}, nil
}

// tend starts a round of upkeep for each site that is due for one.
func (s *Service) tend() {
	s.tabs.closeIdle()
	sites := s.catalog.Load().sites
	for _, at := range sites {
		warm := 0
		switch {
		case !s.serving.Load() || !at.LogsIn():
		case at.Warm != nil:
			warm = *at.Warm
		case len(sites) == 1 || at.used.Load():
			warm = 1
		}
		due := at.nextTend.Load()
		if idle, busy := at.pool.Counts(); idle+busy+warm > 0 && due <= time.Now().Unix() && at.nextTend.CompareAndSwap(due, 1<<62) {
			s.work.Go(func() { at.upkeep(warm) })
		}
	}
}

func (s *site) upkeep(warm int) {
	ctx, cancel := context.WithTimeout(s.service.life, upkeepLimit)
	defer cancel()
	accounts, err := s.accountsOf("")
	if err != nil {
		accounts = []int{0}
	}
	next := time.Now()
	if err := s.pool.Tend(ctx, warm, pool.Want{Accounts: accounts}); err != nil && s.service.life.Err() == nil {
		next = next.Add(upkeepPause)
		if said := s.service.secrets.Hide(fault.From(err).Message); s.noteTrouble(said) {
			s.service.log.Warn("a site's contexts are not ready", zap.String("site", s.Name), zap.String("reason", said))
		}
	}
	s.nextTend.Store(next.Unix())
}

func (st *station) noteTrouble(said string) (isNew bool) {
	before := st.trouble.Swap(&said)
	return before == nil || *before != said
}

// close waits for the station's runs and tabs, and saves its logins for the next.
func (st *station) close() {
	for st.users.Load() > 0 {
		time.Sleep(100 * time.Millisecond)
	}
	for account, spares := range st.pool.Close() {
		if spares != nil {
			st.saveSpares(account, spares)
		}
	}
	st.closeDatabases()
}
