package service

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
)

const (
	tabsPerCaller = 3
	newTab        = "new"
	// tabPatience is how long a new tab waits for another caller's to close.
	tabPatience = 20 * time.Second
	// maxTrace is how many steps a tab remembers for save_flow.
	maxTrace = 5000
)

// tab is a caller's exclusive lease of a context.
type tab struct {
	handle, caller string
	watchers       sync.Map            // those whose first look has been audited
	site           *site               // as it was when the tab opened
	lock           *semaphore.Weighted // calls take it in the order in which they come
	used           time.Time           // guarded by tabs.mu
	shown          atomic.Pointer[actions.Tab]
	attended       *attendance // set if a person works it

	desk   desk
	place  func()       // gives its place among the site's tabs back
	page   *actions.Tab // the one that the caller has seen
	trace  []actions.Step
	lost   error // why its login must be made again
	closed bool
}

// tabs are those of all callers, the one used last at the end.
type tabs struct {
	mu   sync.Mutex
	open []*tab
}

// pick returns the tab that a call means, and adds one if that is what it means. The site is nil if the call names none.
func (ts *tabs) pick(caller, handle string, at *site, only func() (*site, error)) (*tab, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	var own []string
	for i, t := range slices.Backward(ts.open) {
		if t.caller != caller || t.attended != nil {
			continue
		}
		if sameSite := at == nil || at.Name == t.site.Name; t.handle == handle || handle == "" && sameSite {
			if !sameSite {
				return nil, fault.New(fault.InvalidInput, "the tab %s is on the site %s", handle, t.site.Name).WithHint(`Use tab "new" for another site.`)
			}
			t.used = time.Now()
			ts.open = append(slices.Delete(ts.open, i, i+1), t)
			return t, nil
		}
		own = append(own, t.handle)
	}
	if handle != "" && handle != newTab || only == nil {
		return nil, fault.New(fault.NotFound, "there is no such tab: it was closed, or was idle for too long").WithCandidates(own).WithHint("Call navigate to open one.")
	}
	if len(own) >= tabsPerCaller {
		return nil, fault.New(fault.Busy, "you hold %d tabs already", len(own)).WithCandidates(own).WithHint("Give one of them as tab, or call close_tab.")
	}
	if at == nil {
		var err error
		if at, err = only(); err != nil {
			return nil, err
		}
	}
	return ts.add(caller, at, nil), nil
}

// add runs under the mutex.
func (ts *tabs) add(caller string, at *site, attended *attendance) *tab {
	t := &tab{handle: newID("tab_"), caller: caller, site: at, attended: attended, lock: semaphore.NewWeighted(1), used: time.Now(), desk: desk{site: at, caller: caller, long: true}}
	at.users.Add(1)
	ts.open = append(ts.open, t)
	return t
}

func (ts *tabs) all() []*tab {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return slices.Clone(ts.open)
}

// close ends a tab whose lock is held.
func (ts *tabs) close(t *tab) {
	if t.closed {
		return
	}
	ts.mu.Lock()
	ts.open = slices.DeleteFunc(ts.open, func(other *tab) bool { return other == t })
	ts.mu.Unlock()
	t.closed = true
	if t.desk.leave(false); t.place != nil {
		t.place()
	}
	t.site.users.Add(-1)
}

func (ts *tabs) closeIdle() {
	ts.closeIf(func(t *tab) bool { return time.Since(t.used) > t.site.Limits.TabIdle })
}

func (ts *tabs) closeAll() { ts.closeIf(func(*tab) bool { return true }) }

func (ts *tabs) closeIf(fits func(*tab) bool) {
	ts.mu.Lock()
	chosen := slices.DeleteFunc(slices.Clone(ts.open), func(t *tab) bool { return !fits(t) })
	ts.mu.Unlock()
	for _, t := range chosen {
		if t.lock.TryAcquire(1) {
			ts.close(t)
			t.lock.Release(1)
		}
	}
}

// take blocks until the tab is this call's alone. The caller releases the lock.
func (t *tab) take(ctx context.Context) error {
	if err := t.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	if t.closed {
		t.lock.Release(1)
		return fault.New(fault.NotFound, "the tab was closed").WithHint("Call navigate to open one.")
	}
	return nil
}

// seat gives a new tab its place among the site's. A caller that holds one already does not wait: it may be waiting for itself.
func (ts *tabs) seat(ctx context.Context, t *tab) (err error) {
	if t.place != nil {
		return nil
	}
	patience := tabPatience
	if slices.ContainsFunc(ts.all(), func(other *tab) bool { return other != t && other.caller == t.caller && other.site.Name == t.site.Name }) {
		patience = 0
	}
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if t.place, err = t.site.tabs.Enter(patient, t.caller); fault.Is(err, fault.Timeout) {
		return fault.New(fault.Busy, "tabs hold all contexts of %s but the one that is kept for flows", t.site.Name).WithRetry(5 * time.Second).
			WithHint("Close a tab, call again later, or raise contexts in the site file.")
	}
	return err
}

// ready returns the tab's page, logged in. Fresh says that the caller has not seen it: it is the first, or the last one was lost.
func (t *tab) ready(ctx context.Context) (page *actions.Tab, fresh bool, err error) {
	if t.lost != nil {
		page, err = t.desk.Recover(ctx, t.lost)
	} else {
		page, err = t.desk.Tab(ctx)
	}
	if err != nil {
		return nil, false, err
	}
	if page != t.page && page.Used() { // a flow's last page is not for this caller's eyes
		if page, err = t.desk.Recover(ctx, nil); err != nil {
			return nil, false, err
		}
	}
	fresh = page != t.page
	t.page, t.lost, page.Quiet = page, nil, false
	t.shown.Store(page)
	return page, fresh, nil
}
