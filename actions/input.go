package actions

import (
	"context"
	"errors"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// settle waits until the page is at rest or asks a question.
func (t *Tab) settle(ctx context.Context) error {
	for {
		if err := t.page.AwaitLoads(ctx); err != nil || t.page.Dialog() != nil {
			return err
		}
		moves := t.page.Moves()
		err := t.eachWorld(ctx, func(world *browser.World) error { return world.Call(ctx, "settle", nil, nil) })
		if !errors.Is(err, browser.ErrInterrupted) && (err != nil || moves == t.page.Moves()) {
			if err == nil {
				t.ahead = &ahead{mark: t.page.Mark()}
			}
			return err
		}
	}
}

// clickAt clicks a point of a world and waits for what that causes.
func (t *Tab) clickAt(ctx context.Context, world *browser.World, point browser.Point, count int) error {
	point, err := t.reachable(ctx, world, point)
	if err != nil {
		return err
	}
	if err := t.page.Click(ctx, point, count); err != nil {
		return err
	}
	return t.settle(ctx)
}

func (t *Tab) reachable(ctx context.Context, world *browser.World, point browser.Point) (browser.Point, error) {
	covered, err := world.Covered(ctx, point)
	if err != nil {
		return point, err
	}
	if covered {
		return point, fault.New(fault.Blocked, "its frame is covered by a dialog or a mask").WithHint("Nothing was changed. Finish or close what is on top.")
	}
	return world.InWindow(ctx, point)
}

// pointOf finds where to click an element that the script has named by number.
func pointOf(ctx context.Context, world *browser.World, element int) (browser.Point, error) {
	point, err := ask[*browser.Point](ctx, world, "point", element)
	if err != nil {
		return browser.Point{}, err
	}
	if point == nil {
		return browser.Point{}, fault.New(fault.NotFound, "what should be clicked has left the page")
	}
	return *point, nil
}

func (t *Tab) clickElement(ctx context.Context, world *browser.World, element, count int) error {
	point, err := pointOf(ctx, world, element)
	if err != nil {
		return err
	}
	return t.clickAt(ctx, world, point, count)
}

// press sends keys and waits for what they cause.
func (t *Tab) press(ctx context.Context, keys ...browser.Key) error {
	if err := t.page.Press(ctx, keys...); err != nil {
		return err
	}
	return t.settle(ctx)
}
