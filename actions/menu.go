package actions

import (
	"context"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// menuQuery asks findMenuItem in inpage/src/api.ts.
type menuQuery struct {
	Label  string `json:"label"`
	Parent int    `json:"parent"`
	Opened bool   `json:"opened"`
	Must   bool   `json:"must"` // a miss is an error, not null
	Last   bool   `json:"last"`
}

func (t *Tab) followMenu(ctx context.Context, path []string) (*Effect, error) {
	silent := func() bool { return false }
	effect, err := t.act(ctx, func(ctx context.Context, effect *Effect) error {
		item, err := t.find(ctx, "findMenuItem", path[0], menuQuery{Label: path[0], Must: true, Last: len(path) == 1})
		for i, label := range path[1:] {
			if err != nil {
				break
			}
			item, err = t.childItem(ctx, item, menuQuery{Label: label, Parent: item.ID, Last: i == len(path)-2})
		}
		if err != nil {
			return err
		}
		effect.moved, silent = true, t.page.Silence()
		documents := t.page.Documents()
		err = t.clickElement(ctx, item.world, item.ID, 1)
		t.inPlace = t.inPlace || documents == t.page.Documents()
		return err
	})
	// Some menus ignore the item that was clicked last. What looks like a new form would then be the record just saved.
	if err == nil && t.worked && silent() && !effect.stirred && effect.Dialog == nil {
		return nil, errIgnored
	}
	t.worked = t.worked && err != nil
	return effect, err
}

var errIgnored = fault.New(fault.Rejected, "the menu item changed nothing, so the page still shows what was worked on last").
	WithHint("For a new form, navigate to another page first.")

// childItem opens a menu only if its item is not on show: a click on an open one would fold it.
func (t *Tab) childItem(ctx context.Context, parent *found, q menuQuery) (*found, error) {
	look := func() (*found, error) {
		item, err := ask[*found](ctx, parent.world, "findMenuItem", q)
		if item != nil {
			item.world = parent.world
		}
		return item, err
	}
	if item, err := look(); item != nil || err != nil {
		return item, err
	}
	q.Opened = true
	// The pointer comes first, since a click on a hover menu's title may lead away.
	if !parent.Clicks {
		if err := t.hover(ctx, parent); err != nil {
			return nil, err
		}
		if item, err := look(); item != nil || err != nil {
			return item, err
		}
	}
	documents := t.page.Documents()
	if err := t.clickElement(ctx, parent.world, parent.ID, 1); err != nil {
		return nil, err
	}
	if documents != t.page.Documents() { // the submenu is a page of its own
		return t.find(ctx, "findMenuItem", q.Label, menuQuery{Label: q.Label, Must: true, Last: q.Last})
	}
	if item, err := look(); item != nil || err != nil {
		return item, err
	}
	// It may want the pointer after all.
	if err := t.hover(ctx, parent); err != nil {
		return nil, err
	}
	q.Must = true
	return look()
}

func (t *Tab) hover(ctx context.Context, item *found) error {
	point, err := pointOf(ctx, item.world, item.ID)
	if err == nil {
		point, err = t.reachable(ctx, item.world, point)
	}
	if err == nil {
		err = t.page.Hover(ctx, point)
	}
	if err != nil {
		return err
	}
	return t.settle(ctx)
}
