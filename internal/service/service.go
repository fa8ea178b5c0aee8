// Package service is the one gate. Every call, from MCP or the command line, has a caller and passes through here:
// it is validated, claimed in the journal, given a context, run, and stripped of secrets.
package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/actions/inpage"
	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/store"
)

// Options configure a service.
type Options struct {
	Sites   []*config.Site
	Env     config.Env
	Data    string // the data folder
	Uploads string // empty: uploads in the data folder
	Browser string
	Headed  bool
	// KeepRuns is how long the ids of finished runs are remembered.
	KeepRuns time.Duration
	Log      *zap.Logger
}

// Caller is who asks.
type Caller struct {
	Name string
	// Until is when the call stops waiting for a run, and answers "running". Zero: when the run ends.
	Until time.Time
	// OnProgress hears of each step of a run. It may be nil.
	OnProgress func(step string)
}

// Local is the caller of stdio and the command line.
const Local = "local"

// Service is safe for concurrent use.
type Service struct {
	options Options
	log     *zap.Logger
	owner   string // names this process in its claims
	browser *browser.Browser
	store   *store.Store
	secrets secret.Masker
	sites   map[string]*site
	tools   []*Tool
	tabs    tabs
	running sync.Map // run id → *activeRun

	// life ends at Close, and with it all work that has not begun a commit.
	life context.Context
	end  context.CancelFunc
	mu   sync.Mutex // orders work.Add before work.Wait
	work sync.WaitGroup
}

// New reads the sites' flows and opens the store. It starts no browser.
func New(ctx context.Context, options Options) (*Service, error) {
	host, _ := os.Hostname()
	s := &Service{options: options, log: options.Log, sites: map[string]*site{}, owner: fmt.Sprintf("%s/%d", host, os.Getpid())}
	s.browser = browser.New(browser.Options{Path: options.Browser, Headed: options.Headed, Hook: inpage.Hook, Script: inpage.Script, Log: options.Log})
	var err error
	if s.options.Data, err = filepath.Abs(options.Data); err != nil {
		return nil, err
	}
	if s.options.Uploads == "" {
		s.options.Uploads = s.folder("uploads")
	} else if s.options.Uploads, err = filepath.Abs(options.Uploads); err != nil {
		return nil, err
	}
	for _, described := range options.Sites {
		if s.sites[described.Name], err = newSite(s, described); err != nil {
			return nil, err
		}
	}
	if s.tools, err = s.allTools(); err != nil {
		return nil, err
	}
	if s.store, err = store.Open(ctx, s.options.Data); err != nil {
		return nil, err
	}
	for _, name := range []string{"uploads", "downloads", "tables", "runs"} {
		if err := os.MkdirAll(s.folder(name), 0o700); err != nil {
			return nil, errors.Join(err, s.store.Close())
		}
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.work.Go(s.housekeep)
	return s, nil
}

func (s *Service) folder(name string) string { return filepath.Join(s.options.Data, name) }

// Warm starts the browser in the background, so that the first call does not wait for it.
func (s *Service) Warm() {
	s.work.Go(func() {
		if err := s.browser.Start(s.life); err != nil && s.life.Err() == nil {
			s.log.Warn("the browser did not start", zap.Error(err))
		}
	})
}

// enter admits one piece of work, which ends with the caller's context or the service, and must call leave.
func (s *Service) enter(ctx context.Context) (_ context.Context, leave func(), _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, nil, fault.New(fault.Unavailable, "erpclerk is shutting down")
	}
	s.work.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.life, cancel)
	return ctx, func() {
		stop()
		cancel()
		s.work.Done()
	}, nil
}

// Close stops all work but the commits in flight, waits for those, and ends the browser.
func (s *Service) Close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
	s.tabs.closeIdle(0)
	s.browser.Close()
	for _, site := range s.sites {
		site.pool.Close()
	}
	return s.store.Close()
}

func (s *Service) housekeep() {
	tabTick, runTick := time.NewTicker(tabIdleLimit/20), time.NewTicker(time.Hour)
	defer tabTick.Stop()
	defer runTick.Stop()
	for s.expireRuns(); ; {
		select {
		case <-tabTick.C:
			s.tabs.closeIdle(tabIdleLimit)
		case <-runTick.C:
			s.expireRuns()
		case <-s.life.Done():
			return
		}
	}
}

func (s *Service) expireRuns() {
	ids, err := s.store.Expire(s.life, time.Now().Add(-s.options.KeepRuns))
	if err != nil && s.life.Err() == nil {
		s.log.Warn("old runs were not removed", zap.Error(err))
	}
	if ids == nil {
		return
	}
	slices.Sort(ids)
	pictures, _ := os.ReadDir(s.folder("runs"))
	for _, picture := range pictures {
		id, _, _ := strings.Cut(picture.Name(), "-")
		if _, expired := slices.BinarySearch(ids, id); expired {
			_ = os.Remove(filepath.Join(s.folder("runs"), picture.Name()))
		}
	}
}

// site returns the site of that name or, for no name, the only one.
func (s *Service) site(name string) (*site, error) {
	names := s.siteNames()
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if found := s.sites[name]; found != nil {
		return found, nil
	}
	if name == "" {
		return nil, fault.New(fault.InvalidInput, "there are %d sites: name one with site", len(names)).WithCandidates(names[:min(len(names), 50)])
	}
	return nil, fault.New(fault.NotFound, "there is no site %q", name).WithCandidates(names[:min(len(names), 50)])
}

func (s *Service) siteNames() []string { return slices.Sorted(maps.Keys(s.sites)) }

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:14]) }
