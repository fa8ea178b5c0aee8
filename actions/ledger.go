package actions

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/erpclerk/erpclerk/internal/value"
)

// Overwritten is a filled value that a later step has changed.
type Overwritten struct {
	Value
	Filled string `json:"filled"`
}

// ledger holds the form's filled values, to notice when the ERP undoes one.
type ledger struct {
	fills []fill
}

type fill struct {
	key      string
	anchor   string // what its row is known by
	shown    Value  // as read back
	wanted   string // as the caller said it
	becomes  string
	before   string
	spelling value.Spelling
	// page is the shape of the page that it was filled on. Another page may have a field of the same caption.
	page  []string
	depth int // of its window
}

func (l *ledger) add(entry fill) {
	if l.has(entry.key) {
		l.fills = slices.DeleteFunc(l.fills, func(other fill) bool { return other.key == entry.key && other.depth == entry.depth })
	}
	l.fills = append(l.fills, entry)
}

func (l *ledger) has(key string) bool {
	return slices.ContainsFunc(l.fills, func(entry fill) bool { return entry.key == key })
}

func (f fill) holds(shown string) bool {
	if on, isBool := value.ParseBool(shown); isBool && f.shown.Row > 0 && f.shown.Value == strconv.FormatBool(on) {
		return true // a cell says "Yes" once its box has gone
	}
	return shown == f.shown.Value || value.Same(f.wanted, shown, f.spelling) || hasBecome(f.becomes, shown) || slices.Contains(value.CodeAndName(shown), f.shown.Value)
}

func (f fill) standsIn(now view) bool {
	held, present := now.value(f.key)
	return present && f.holds(held.Value)
}

// check compares the fills with the page. If a click has blanked the form, as a save does, they are forgotten.
func (l *ledger) check(now view, clicked bool) (changed []Overwritten, blanked bool) {
	shape := now.shape()
	// What was filled in a dialog or a pop-up ends with it.
	l.fills = slices.DeleteFunc(l.fills, func(entry fill) bool {
		_, present := now.value(entry.key)
		return entry.depth > now.depth || entry.depth == now.depth && floats(entry.key) && !present
	})
	l.followRows(now)
	var (
		reverted, compared int
		lastPage           []string
		samePage           bool
	)
	for i, entry := range l.fills {
		if entry.depth != now.depth || entry.standsIn(now) {
			compared++
			continue
		}
		held, present := now.value(entry.key)
		if i == 0 || len(lastPage) == 0 || !slices.Equal(lastPage, entry.page) {
			lastPage, samePage = entry.page, alike(entry.page, shape)
		}
		// A field that is gone may be on a closed tab page. A row that is gone from its grid is lost.
		grid, _, inGrid := cellOf(entry.key)
		if !samePage || !present && (!inGrid || !slices.Contains(shape, grid) || scrolledAway(now, entry)) {
			continue
		}
		compared++
		if held.Value == entry.before || held.Value == "" {
			reverted++
		}
		changed = append(changed, Overwritten{Value{Label: entry.shown.Label, Row: entry.shown.Row, Value: held.Value}, entry.shown.Value})
	}
	if clicked && reverted >= 2 && reverted*2 > compared {
		l.fills = nil
		return changed, true
	}
	return changed, false
}

// scrolledAway tells a row that a virtual grid no longer draws from one that was deleted. So is one of a grid that is
// too long for its values to be followed.
func scrolledAway(now view, entry fill) bool {
	grid, _, _ := cellOf(entry.key)
	_, first := now.value(cellKey(grid, 1, "0"))
	return entry.shown.Row > 1 && !first || slices.ContainsFunc(now.worlds, func(world worldView) bool { return world.scrollsOut(entry.key) })
}

// Undone returns the filled values that the page no longer holds, as it stands now.
func (t *Tab) Undone(ctx context.Context) ([]Overwritten, error) {
	if t.page.Dialog() == nil {
		if _, err := t.refresh(ctx, false); err != nil {
			return nil, err
		}
	}
	undone, _ := t.filled.check(t.view, false)
	return undone, nil
}

// ForgetFills ends the watch over the filled values, once the form has been saved.
func (t *Tab) ForgetFills() { t.filled = ledger{} }

// Text says what became of the value.
func (o Overwritten) Text() string {
	return fmt.Sprintf("%s is now %q, not %q", o.name(), o.Value.Value, o.Filled)
}

// Misread reports whether the ERP has made the number 10, 100 or 1,000 times as large or small, as by the other decimal separator.
func (o Overwritten) Misread() bool {
	digits := func(text string) string {
		return strings.Trim(strings.NewReplacer(".", "", ",", "", " ", "").Replace(text), "0")
	}
	return strings.ContainsAny(o.Filled, ".,") && value.IsNumber(digits(o.Filled)) && digits(o.Filled) == digits(o.Value.Value)
}

// Filled lists what has been entered on the form, as it was asked for.
func (t *Tab) Filled() (entries []Value) {
	for _, entry := range t.filled.fills {
		entries = append(entries, Value{Label: entry.shown.Label, Row: entry.shown.Row, Value: entry.wanted})
	}
	return entries
}
