package service

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// desk is one user's hold on a site: a context, taken when first needed, and replaced if it dies. It implements flows.Desk.
type desk struct {
	site   *site
	writes func() bool // whether it is about to fill a form; nil for a tab, which says so with beginDraft
	lease  *lease
	draft  *semaphore.Weighted // held while it may fill a form
}

// Tab returns the context's page, or a new one if that is gone.
func (d *desk) Tab(ctx context.Context) (*actions.Tab, error) {
	if d.lease != nil && !d.lease.Context().Alive() {
		d.leave(false)
	}
	if d.lease == nil {
		var err error
		if d.lease, err = d.site.pool.Acquire(ctx); err != nil {
			return nil, err
		}
	}
	if d.writes != nil && d.writes() && d.draft == nil && d.site.drafts != nil {
		draft := d.site.drafts[d.lease.Account()]
		if err := draft.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		d.draft = draft
	}
	kept := d.lease.Kept()
	if *kept == nil || !(*kept).Alive() {
		dropTab(d.lease)
		var err error
		if *kept, err = d.site.newTab(ctx, d.lease); err != nil {
			return nil, err
		}
	}
	(*kept).SetHome(d.site.homeOf(d.lease))
	return *kept, nil
}

// SideTab implements flows.Desk.
func (d *desk) SideTab(ctx context.Context) (*actions.Tab, error) { return d.site.newTab(ctx, d.lease) }

// Recover implements flows.Desk.
func (d *desk) Recover(ctx context.Context, cause error) (*actions.Tab, error) {
	if d.lease != nil && d.lease.Context().Alive() {
		dropTab(d.lease)
		if fault.Is(cause, fault.LoggedOut) {
			if err := d.lease.LogInAgain(ctx); err != nil {
				d.leave(false)
				return nil, err
			}
		}
	}
	return d.Tab(ctx)
}

// beginDraft takes the right to fill a form, without waiting: its holder may be this same caller's other tab.
func (d *desk) beginDraft() error {
	if d.draft != nil || d.site.drafts == nil {
		return nil
	}
	draft := d.site.drafts[d.lease.Account()]
	if !draft.TryAcquire(1) {
		return fault.New(fault.Busy, "another tab or run is filling a form with this login, and the site keeps one draft for each").
			WithHint("Finish or close that one. If the site keeps the draft in the page, say stateless: true in its file.")
	}
	d.draft = draft
	return nil
}

func (d *desk) endDraft() {
	if d.draft != nil {
		d.draft.Release(1)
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
	if d.site.library.Login == nil || !held.Context().Alive() || held.Home().Address == "" {
		dropTab(held)
		held.Discard()
		return
	}
	held.Release()
}
