package actions

import (
	"context"
	"errors"
	"slices"

	"github.com/erpclerk/erpclerk/browser"
)

// ahead says that the page was at rest, and holds what the script has answered before it was asked. It counts only while nothing else has touched the page.
type ahead struct {
	mark     int
	snapshot *snapshot
}

func (t *Tab) stillAhead() bool { return t.ahead != nil && t.ahead.mark == t.page.Mark() }

func (t *Tab) takeSnapshot(ctx context.Context, world *browser.World, request snapshotRequest) (snapshot, error) {
	if t.stillAhead() && t.ahead.snapshot != nil {
		defer func() { t.ahead = nil }()
		return *t.ahead.snapshot, nil
	}
	return ask[snapshot](ctx, world, "snapshot", request)
}

// onlyWorld is nil unless the page has one world, which has been seen before.
func (t *Tab) onlyWorld(ctx context.Context) *browser.World {
	if worlds, err := t.page.Worlds(ctx); err == nil && len(worlds) == 1 && len(t.view.worlds) == 1 && t.view.worlds[0].world == worlds[0] {
		return worlds[0]
	}
	return nil
}

// typeQuietly is enterText in one round trip, for a plain box where nothing listens for keys. Where the page reacts with
// a pop-up or a load, the usual steps go on from there.
func (f *filling) typeQuietly(ctx context.Context, text string) (after *field, handled bool, err error) {
	if f.typed != nil {
		return f.typed, true, nil
	}
	t, box := f.tab, f.field
	if box.Keys || text == "" || f.inEditor() || box.NativePicker != 0 || slices.Contains(nativeTypes, box.Type) ||
		box.Kind != kindText && box.Kind != kindTextarea && box.Kind != kindPassword {
		return nil, false, nil
	}
	call := struct {
		withValue
		Look *snapshotRequest `json:"look,omitempty"`
	}{withValue: withValue{box.ref, text}}
	alone := t.onlyWorld(ctx) == f.world
	if alone && f.last {
		call.Look = new(t.snapshotAfter(t.view.worlds[0].serial))
	}
	moves := t.page.Moves()
	said, err := ask[struct {
		Stage    string
		State    *field
		Snapshot *snapshot
	}](ctx, f.world, "typeAndLeave", call)
	switch {
	case err != nil && !errors.Is(err, browser.ErrInterrupted):
		return nil, true, err
	case said.Stage == "untouched":
		return nil, false, nil
	case said.Stage == "done" && alone && said.State != nil && moves == t.page.Moves():
		t.ahead = &ahead{mark: t.page.Mark(), snapshot: said.Snapshot}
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
