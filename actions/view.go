package actions

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/browser"
)

// view is the page's values as they were last seen. It outlives documents, which is how a reload is compared.
type view struct {
	worlds []worldView
	// opener is the view of the window under a pop-up.
	opener *view
	depth  int
}

type worldView struct {
	world     *browser.World
	values    map[string]Value
	shape     []string
	prose     []string
	windowed  []string
	titles    string
	passwords []string
	prompted  bool
	serial    int
}

// scrollsOut reports whether the key is of a cell in a grid whose rows come and go as it is scrolled.
func (w worldView) scrollsOut(key string) bool {
	grid, _, _ := cellOf(key)
	return slices.Contains(w.windowed, grid)
}

// cellOf splits the key of a cell. See cellField in inpage/src/grid/cells.ts.
func cellOf(key string) (grid, column string, ok bool) {
	at := strings.LastIndexByte(key, '@')
	if _, column, ok = strings.Cut(key[at+1:], ":"); at < 0 || !ok {
		return "", "", false
	}
	return key[:at], column, true
}

// floats reports whether a key is that of something in a dialog. See assignKeys in inpage/src/scan/page.ts.
func floats(key string) bool { return strings.Contains(key, "^") }

// snapshot is a Snapshot of inpage/src/snapshot.ts.
type snapshot struct {
	Full      bool      `json:"full"`
	Changed   []entry   `json:"changed"`
	Removed   []string  `json:"removed"`
	Shape     *[]string `json:"shape"`
	Prose     *[]string `json:"prose"`
	Windowed  []string  `json:"windowed"`
	Buttons   []string  `json:"buttons"`
	Messages  []string  `json:"messages"`
	Titles    string    `json:"titles"`
	Passwords []string  `json:"passwords"`
	Prompted  bool      `json:"prompted"`
	Tripped   string    `json:"tripped"`
	Serial    int       `json:"serial"`
}

type snapshotRequest struct {
	Full    bool   `json:"full"`
	Buttons bool   `json:"buttons"`
	Seen    int    `json:"seen"`
	Prompt  string `json:"prompt"`
}

func (t *Tab) snapshotAfter(seen int) snapshotRequest {
	return snapshotRequest{Seen: seen, Prompt: t.site.Caption(t.site.LoggedOut.Field)}
}

type entry struct {
	key string
	Value
}

func (e *entry) UnmarshalJSON(raw []byte) error {
	return json.Unmarshal(raw, &[]any{&e.key, &e.Label, &e.Row, &e.Value.Value})
}

// news is how the page differs from the view before.
type news struct {
	changed           []entry
	messages, buttons []string
	prose             []string // that was not there before
	tripped           string
	moved             bool // it is another page, or a dialog came or went
	returned          bool // a pop-up window closed, and changed is that of its opener
}

// refresh brings the view up to date.
func (t *Tab) refresh(ctx context.Context, buttons bool) (news, error) {
	var fresh news
	before, after := t.view, view{opener: t.view.opener, depth: t.page.Windows()}
	if after.depth > before.depth && before.worlds != nil {
		after.opener = new(before)
	}
	for after.depth < before.depth && before.opener != nil {
		before, after.opener, fresh.returned = *before.opener, before.opener.opener, true
	}
	err := t.eachWorld(ctx, func(world *browser.World) error {
		var old worldView
		if at := len(after.worlds); at < len(before.worlds) {
			old = before.worlds[at]
		}
		request := t.snapshotAfter(old.serial)
		if request.Full, request.Buttons = old.world != world || fresh.returned, buttons; request.Full {
			request.Seen = -1
		}
		shot, err := t.takeSnapshot(ctx, world, request)
		if err != nil {
			return err
		}
		fresh.tripped = cmp.Or(fresh.tripped, shot.Tripped)
		current := worldView{world: world, values: old.values, shape: old.shape, prose: old.prose, windowed: shot.Windowed, titles: shot.Titles, passwords: shot.Passwords, prompted: shot.Prompted, serial: shot.Serial}
		if shot.Full {
			current.values = make(map[string]Value, len(shot.Changed))
		}
		for _, change := range shot.Changed {
			was, known := old.values[change.key]
			justDrawn := !known && (current.scrollsOut(change.key) || change.Row == 0 && change.Value.Value == "false")
			if was.Value != change.Value.Value && !justDrawn {
				fresh.changed = append(fresh.changed, change)
			}
			current.values[change.key] = change.Value
		}
		for _, key := range shot.Removed {
			delete(current.values, key)
		}
		if shot.Shape != nil {
			current.shape = *shot.Shape
		}
		if shot.Prose != nil {
			current.prose = *shot.Prose
			fresh.prose = append(fresh.prose, slices.DeleteFunc(slices.Clone(current.prose), func(text string) bool { return slices.Contains(old.prose, text) })...)
		}
		fresh.moved = fresh.moved || shot.Shape != nil && !alike(old.shape, current.shape)
		fresh.messages, fresh.buttons = append(fresh.messages, shot.Messages...), append(fresh.buttons, shot.Buttons...)
		after.worlds = append(after.worlds, current)
		return nil
	})
	if err != nil {
		return fresh, err
	}
	fresh.moved = fresh.moved || after.depth > before.depth || len(after.worlds) != len(before.worlds)
	t.view = after
	return fresh, nil
}

// alike reports whether two pages have most of their fields and tables in common.
func alike(a, b []string) bool {
	known := make(map[string]bool, len(a))
	for _, key := range a {
		known[key] = true
	}
	shared := 0
	for _, key := range b {
		if known[key] {
			shared++
		}
	}
	return shared*2 > max(len(a), len(b)) || len(a)+len(b) == 0
}

func (v view) shape() []string {
	if len(v.worlds) == 1 {
		return v.worlds[0].shape
	}
	var shape []string
	for _, world := range v.worlds {
		shape = append(shape, world.shape...)
	}
	return shape
}

func (v view) titles() string {
	titles := ""
	for _, world := range v.worlds {
		titles += world.titles
	}
	return titles
}

func (v view) passwords() []string {
	var captions []string
	for _, world := range v.worlds {
		captions = append(captions, world.passwords...)
	}
	return captions
}

func (v view) value(key string) (Value, bool) {
	for _, world := range v.worlds {
		if held, ok := world.values[key]; ok {
			return held, true
		}
	}
	return Value{}, false
}

// Value is what a field holds. Row counts from 1, and is 0 outside a grid.
type Value struct {
	Label string `json:"label"`
	Row   int    `json:"row,omitempty"`
	Value string `json:"value"`
}

func (v Value) name() string {
	if v.Row > 0 {
		return fmt.Sprintf("%s [row %d]", v.Label, v.Row)
	}
	return v.Label
}

// Values lists the form as it was last seen: the fields that hold something, then the rows of its grids.
func (t *Tab) Values() []Value {
	var values []Value
	for _, world := range t.view.worlds {
		for _, key := range slices.Sorted(maps.Keys(world.values)) {
			if held := world.values[key]; held.Label != "" && held.Value != "" && held.Value != "false" {
				values = append(values, held)
			}
		}
	}
	slices.SortStableFunc(values, func(a, b Value) int { return a.Row - b.Row })
	return values
}
