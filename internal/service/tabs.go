package service

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
)

const (
	tabsPerCaller = 3
	tabIdleLimit  = 15 * time.Minute
	newTab        = "new"
)

// tab is a caller's exclusive lease of a context.
type tab struct {
	handle, caller string
	lock           *semaphore.Weighted // calls take it in the order in which they come
	used           time.Time           // guarded by tabs.mu

	desk   desk
	page   *actions.Tab // the one that the caller has seen
	lost   error        // why its login must be made again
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
		if t.caller != caller {
			continue
		}
		if t.handle == handle || handle == "" && (at == nil || at == t.desk.site) {
			if at != nil && at != t.desk.site {
				return nil, fault.New(fault.InvalidInput, "the tab %s is on the site %s", handle, t.desk.site.Name).WithHint(`Use tab "new" for another site.`)
			}
			t.used = time.Now()
			ts.open = append(slices.Delete(ts.open, i, i+1), t)
			return t, nil
		}
		own = append(own, t.handle)
	}
	if handle != "" && handle != newTab || only == nil {
		return nil, fault.New(fault.NotFound, "there is no such tab: it was closed, or was idle for %s", tabIdleLimit).WithCandidates(own).WithHint("Call navigate to open one.")
	}
	if len(own) >= tabsPerCaller {
		return nil, fault.New(fault.Busy, "you hold %d tabs already", len(own)).WithCandidates(own).WithHint("Use one of them, or call close_tab.")
	}
	if at == nil {
		var err error
		if at, err = only(); err != nil {
			return nil, err
		}
	}
	return ts.add(caller, at)
}

func (ts *tabs) add(caller string, at *site) (*tab, error) {
	held := 0
	for _, t := range ts.open {
		if t.desk.site == at {
			held++
		}
	}
	if held >= at.Contexts-1 {
		return nil, fault.New(fault.Busy, "tabs hold all contexts of %s but the one that is kept for flows", at.Name).WithHint("Close a tab, or raise contexts in the site file.")
	}
	t := &tab{handle: newID("tab_"), caller: caller, lock: semaphore.NewWeighted(1), used: time.Now(), desk: desk{site: at}}
	ts.open = append(ts.open, t)
	return t, nil
}

// close ends a tab whose lock is held.
func (ts *tabs) close(t *tab) {
	ts.mu.Lock()
	ts.open = slices.DeleteFunc(ts.open, func(other *tab) bool { return other == t })
	ts.mu.Unlock()
	t.closed = true
	t.desk.leave(false)
}

func (ts *tabs) closeIdle(limit time.Duration) {
	ts.mu.Lock()
	idle := slices.DeleteFunc(slices.Clone(ts.open), func(t *tab) bool { return time.Since(t.used) < limit })
	ts.mu.Unlock()
	for _, t := range idle {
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
	if t.page == nil && page.Used() { // a flow's last page is not for this caller's eyes
		if page, err = t.desk.Recover(ctx, nil); err != nil {
			return nil, false, err
		}
	}
	fresh = page != t.page
	t.page, t.lost, page.Quiet = page, nil, false
	return page, fresh, nil
}
