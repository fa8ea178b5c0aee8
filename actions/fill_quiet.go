package actions

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/erpclerk/erpclerk/browser"
)

// ahead says that the page was at rest, and holds what the script has answered before it was asked. It counts only while nothing else has touched the page.
type ahead struct {
	mark     int
	query    query
	found    *found
	snapshot *snapshot
}

func (t *Tab) stillAhead() bool { return t.ahead != nil && t.ahead.mark == t.page.Mark() }

func (t *Tab) foundAhead(q query) *found {
	if t.stillAhead() && t.ahead.found != nil && t.ahead.found.Field != nil && reflect.DeepEqual(t.ahead.query, q) {
		return t.ahead.found
	}
	return nil
}

func (t *Tab) takeSnapshot(ctx context.Context, world *browser.World, request snapshotRequest) (snapshot, error) {
	if t.stillAhead() && t.ahead.snapshot != nil {
		defer func() { t.ahead = nil }()
		return *t.ahead.snapshot, nil
	}
	return ask[snapshot](ctx, world, "snapshot", request)
}

// typeQuietly is enterText in one round trip, for a plain box where nothing listens for keys. Where the page reacts with
// a pop-up or a load, the usual steps go on from there.
func (f *filling) typeQuietly(ctx context.Context, text string) (after *field, handled bool, err error) {
	t, box := f.tab, f.field
	if box.Keys || text == "" || f.inEditor() || box.NativePicker != 0 || slices.Contains(nativeTypes, box.Type) ||
		box.Kind != kindText && box.Kind != kindTextarea && box.Kind != kindPassword {
		return nil, false, nil
	}
	call := struct {
		withValue
		Next *query           `json:"next,omitempty"`
		Look *snapshotRequest `json:"look,omitempty"`
	}{withValue: withValue{box.ref, text}}
	worlds, err := t.page.Worlds(ctx)
	alone := err == nil && len(worlds) == 1 && len(t.view.worlds) == 1 && t.view.worlds[0].world == f.world
	if alone && f.next != nil {
		call.Next = f.next
	} else if alone {
		call.Look = new(t.snapshotAfter(t.view.worlds[0].serial))
	}
	moves := t.page.Moves()
	said, err := ask[struct {
		Stage    string
		State    *field
		Next     reply[*found]
		Snapshot *snapshot
	}](ctx, f.world, "typeAndLeave", call)
	switch {
	case err != nil && !errors.Is(err, browser.ErrInterrupted):
		return nil, true, err
	case said.Stage == "untouched":
		return nil, false, nil
	case said.Stage == "done" && alone && said.State != nil && moves == t.page.Moves():
		if t.ahead = (&ahead{mark: t.page.Mark(), found: said.Next.Value, snapshot: said.Snapshot}); said.Next.Value != nil {
			t.ahead.query, t.ahead.found.world = *f.next, f.world
		}
		return said.State, true, nil
	}
	if err = f.thenSettle(ctx, err); err != nil {
		return nil, true, err
	}
	if said.Stage == "left" || said.Stage == "done" {
		err = f.closePopup(ctx)
	} else if err = f.pickSuggestion(ctx, text); err == nil {
		err = f.leave(ctx)
	}
	if err == nil {
		after, err = f.readBack(ctx)
	}
	return after, true, err
}
