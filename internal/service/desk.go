package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/browser/pool"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// helperLimit bounds the wait for a helper's context: the runs that hold the others may be waiting for helpers too.
const helperLimit = 20 * time.Second

// desk is one user's hold on a site: a context, taken when first needed, and replaced if it dies. It implements flows.Desk.
type desk struct {
	site    *site
	caller  string
	rules   actions.Rules
	long    bool
	helpsAs []int        // for a helper, the account of the desk that waits for it: users see different records
	writes  func() bool  // whether it is about to fill a form; nil for a tab, which says so with beginDraft
	guard   func() error // runs before each request that could store something
	commits bool         // a run that needs a write slot with its draft
	lease   *lease
	slot    *store.Lock // one of the site's writes at once
	draft   *store.Lock // held while it may fill a form
}

// Tab returns the context's page, or a new one if that is gone.
func (d *desk) Tab(ctx context.Context) (*actions.Tab, error) {
	if d.helpsAs != nil {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, helperLimit)
		defer cancel()
	}
	tab, err := d.tab(ctx)
	if err != nil && d.lease != nil && !d.lease.Context().Alive() { // Chromium had ended, and nobody had noticed yet
		tab, err = d.tab(ctx)
	}
	return tab, err
}

func (d *desk) tab(ctx context.Context) (*actions.Tab, error) {
	if d.lease != nil && !d.lease.Context().Alive() {
		d.leave(false)
	}
	if d.lease == nil {
		accounts, err := d.site.accountsOf(d.caller)
		if d.helpsAs != nil {
			accounts = d.helpsAs
		}
		if err == nil {
			d.lease, err = d.site.pool.Acquire(ctx, pool.Want{Accounts: accounts, Long: d.long})
		}
		if err == nil {
			err = d.site.setCredentials(ctx, d.lease)
		}
		if err != nil {
			return nil, err
		}
	}
	if d.writes != nil && d.writes() {
		err := d.beginDraft(ctx, false)
		if err == nil && d.commits {
			err = d.beginWrite(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	if d.lease.Adopted() {
		if err := d.site.visit(ctx, d.lease); err != nil {
			return nil, fault.From(err).WithWritten(fault.No)
		}
	}
	tab, err := d.site.tabOf(ctx, d.lease)
	if err == nil {
		d.lease.Context().Guard(d.guard)
		d.serve(tab)
	}
	return tab, err
}

func (d *desk) serve(tab *actions.Tab) {
	tab.Serve(d.site.Site, d.rules, d.site.service.foldersOf(d.caller), d.site.service.secretsOf(d.caller))
}

// SideTab implements flows.Desk.
func (d *desk) SideTab(ctx context.Context) (*actions.Tab, error) {
	tab, err := d.site.newTab(ctx, d.lease)
	if err == nil {
		d.serve(tab)
	}
	return tab, err
}

// Recover implements flows.Desk.
func (d *desk) Recover(ctx context.Context, cause error) (*actions.Tab, error) {
	if d.lease != nil && d.lease.Context().Alive() {
		dropTab(d.lease)
		if fault.Is(cause, fault.LoggedOut) && d.site.LogsIn() {
			if err := d.lease.LogInAgain(ctx); err != nil {
				d.leave(false)
				return nil, err
			}
		}
	}
	return d.Tab(ctx)
}

// Helper implements flows.Desk.
func (d *desk) Helper(ctx context.Context) (flows.Desk, func(clean bool)) {
	if _, busy := d.site.pool.Counts(); busy >= d.site.Contexts || !d.site.LogsIn() || d.lease == nil {
		return nil, nil
	}
	now, cancel := context.WithCancel(ctx)
	cancel()
	leave, err := d.site.reads.Enter(now, d.caller)
	if err != nil {
		return nil, nil
	}
	helper := &desk{site: d.site, caller: d.caller, rules: d.rules, helpsAs: []int{d.lease.Account()}}
	return helper, func(clean bool) {
		helper.leave(clean)
		leave()
	}
}

// beginDraft takes the right to fill a form, where contexts share a session that keeps the draft.
// A tab does not wait for it: its holder may be the same caller's other tab.
func (d *desk) beginDraft(ctx context.Context, now bool) (err error) {
	if d.draft != nil || !d.site.LogsIn() || d.site.Stateless || d.site.SeparateLogins {
		return nil
	}
	name := fmt.Sprintf("draft %s %s", d.site.scope, d.site.Accounts[d.lease.Account()].User)
	if d.draft, err = d.site.service.store.Lock(ctx, store.Share{Name: name, Weight: 1, Limit: 1, Now: now}); fault.Is(err, fault.Busy) {
		return fault.New(fault.Busy, "another tab or run is filling a form with this login, and the site keeps one draft for each").WithRetry(time.Second).
			WithHint("Finish or close that one. If the site keeps the draft in the page, say stateless: true in its file.")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Timeout, "all that time, another tab or run was filling a form with this login, and the site keeps one draft for each").
			WithHint("Close that tab, or navigate it away from its form.")
	}
	return err
}

// beginWrite takes a write slot. All take the draft first, so that none holds a slot while it waits for one who needs it.
func (d *desk) beginWrite(ctx context.Context) (err error) {
	if d.slot == nil {
		d.slot, err = d.site.writeSlots(ctx, 1)
	}
	return err
}

func (d *desk) endWrite() {
	if d.slot != nil {
		d.slot.Release()
		d.slot = nil
	}
}

// locks are those under which it may commit.
func (d *desk) locks() []*store.Lock { return []*store.Lock{d.slot, d.draft} }

func (d *desk) endDraft() {
	d.endWrite()
	if d.draft != nil {
		d.draft.Release()
		d.draft = nil
	}
}

// leave gives the context back. Its page stays only if it is clean.
func (d *desk) leave(clean bool) {
	defer d.endDraft()
	held := d.lease
	if held == nil {
		return
	}
	d.lease = nil
	if tab := *held.Kept(); tab != nil && (!clean || !tab.Reusable()) {
		dropTab(held)
	}
	// A login that a caller made by hand is not for the next caller.
	if !d.site.LogsIn() || !held.Context().Alive() || held.Home().Address == "" {
		dropTab(held)
		held.Discard()
		return
	}
	held.Release()
}
