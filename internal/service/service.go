// Package service is the one gate. Every call, from MCP, the command line or the console, has a caller and passes through here:
// it is authorised, validated, claimed in the journal, given a context, run, filtered and audited.
package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"

	"github.com/erpclerk/erpclerk/actions/inpage"
	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/store"
)

// Options configure a service.
type Options struct {
	// Config is a site folder or a folder of them. Sites are those that have no files to watch.
	Config  string
	Sites   []*config.Site
	Origins []string // allowed on every site
	Env     config.Env
	Policy  *access.Policy

	Data     string // the data folder
	Database string // PostgreSQL's URL, in place of SQLite in the data folder
	Uploads  string // empty: uploads in the data folder
	// Passphrase seals stored secrets. Without one, the key in KeyFile does.
	Passphrase, KeyFile string
	// Enqueue leaves runs that commit to workers.
	Enqueue bool
	// KeepRuns is for how many days finished runs and their pictures are kept, and KeepAudit the audit's entries. Zero: as last given.
	KeepRuns, KeepAudit int

	Browser string
	Headed  bool
	Log     *zap.Logger
}

// Service is safe for concurrent use.
type Service struct {
	options Options
	log     *zap.Logger
	owner   string // names this process in its claims
	browser *browser.Browser
	store   *store.Store
	secrets secret.Masker
	typed   sync.Map // a masker for each caller
	// inHand bounds the arguments of all remote calls under way.
	inHand   *semaphore.Weighted
	keyMu    sync.Mutex
	key      *secret.Key
	audit    auditor
	metrics  *metrics
	builtIn  []*Tool
	catalog  atomic.Pointer[catalog]
	tabs     tabs
	running  sync.Map // run id → *activeRun
	attended sync.Map // tab → *attendance
	habits   sync.Map // caller's name → *habits
	// serving says that the process stays, so it keeps contexts warm, and working that it takes enqueued runs.
	serving, working atomic.Bool
	onChange         atomic.Pointer[func()]

	// life ends at Close, and with it all work that has not begun a commit.
	life context.Context
	end  context.CancelFunc
	mu   sync.Mutex // orders work.Add before work.Wait
	work sync.WaitGroup
	// retiring are the stations of site files that have changed, until their last leases end.
	retiring sync.WaitGroup
}

// New reads the sites and opens the store. It starts no browser.
func New(ctx context.Context, options Options) (_ *Service, err error) {
	host, _ := os.Hostname()
	s := &Service{options: options, log: options.Log, owner: fmt.Sprintf("%s/%d", host, os.Getpid())}
	s.browser = browser.New(browser.Options{Path: options.Browser, Headed: options.Headed, Hook: inpage.Hook, Script: inpage.Script, Log: options.Log})
	s.builtIn, s.metrics = s.builtInTools(), newMetrics(s)
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	if s.options.Data, err = filepath.Abs(options.Data); err != nil {
		return nil, err
	}
	if s.options.Uploads, err = filepath.Abs(cmp.Or(options.Uploads, s.folder("uploads"))); err != nil {
		return nil, err
	}
	s.inHand = semaphore.NewWeighted(4 * MaxArguments)
	first, err := s.readCatalog(&catalog{})
	if err = cmp.Or(err, first.problems()); err != nil {
		return nil, err
	}
	s.catalog.Store(first)
	if s.store, err = store.Open(ctx, s.options.Data, options.Database); err != nil {
		return nil, err
	}
	for _, name := range []string{"uploads", "downloads", "tables", "runs"} {
		err = cmp.Or(err, os.MkdirAll(s.folder(name), 0o700))
	}
	if err == nil && options.Enqueue {
		err = s.store.OpenQueue(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.store.Close())
	}
	s.audit.start(s)
	s.every(time.Second, s.tend)
	return s, nil
}

func (s *Service) folder(name string) string { return filepath.Join(s.options.Data, name) }

// Serve starts what a process that stays does in the background: it warms contexts, follows changes to the site folders,
// enters approved runs, and removes what has expired. OnChange hears that the tools may be others.
func (s *Service) Serve(onChange func()) {
	s.serving.Store(true)
	s.onChange.Store(&onChange)
	s.work.Go(func() {
		if err := s.browser.Start(s.life); err != nil && s.life.Err() == nil {
			s.log.Warn("the browser did not start", zap.Error(err))
		}
	})
	s.work.Go(s.tend)
	s.every(time.Second, s.reload)
	s.every(time.Second, s.takeWaiting)
	s.work.Go(s.expire)
	s.every(time.Hour, s.expire)
}

// every repeats a job until the service closes.
func (s *Service) every(interval time.Duration, job func()) {
	s.work.Go(func() {
		tick := time.NewTicker(interval)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
				job()
			case <-s.life.Done():
				return
			}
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

// Stop ends all work but the commits in flight, and waits for those.
func (s *Service) Stop() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.work.Wait()
}

// Close is Stop, and then ends the browser and the store.
func (s *Service) Close() error {
	s.Stop()
	s.tabs.closeAll()
	s.browser.Close()
	for _, site := range s.catalog.Load().sites {
		site.close()
	}
	s.retiring.Wait()
	if s.store.Ping(context.Background()) == nil && !s.serving.Load() {
		s.expire()
	}
	return errors.Join(s.audit.stop(), s.store.Close())
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:14]) }
