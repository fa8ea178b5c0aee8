package actions

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// maxListSteps bounds the scrolling and paging through one list.
const maxListSteps = 400

// offer is an Offer of inpage/src/widgets/offer.ts: what a field's list, calendar, dialog or window holds.
type offer struct {
	Open     bool      `json:"open"`
	Dialog   bool      `json:"dialog"`
	Items    []item    `json:"items"`
	Calendar *calendar `json:"calendar"`
	Box      int       `json:"box"`
	Confirm  int       `json:"confirm"`
	Cancel   int       `json:"cancel"`
	Search   int       `json:"search"`
	Next     int       `json:"next"`

	world *browser.World
	owner *ref // nil for a window of its own
}

type item struct {
	IDs      []int    `json:"ids"`
	Cells    []string `json:"cells"`
	Chosen   bool     `json:"chosen"`
	Disabled bool     `json:"disabled"`
	Picker   int      `json:"picker"`
	Expander int      `json:"expander"`
	X        float64  `json:"x"`
}

func (i item) text() string { return strings.Join(i.Cells, " | ") }

// thenSettle waits for the page after a step. A step that made the page reload has done its job.
func (f *filling) thenSettle(ctx context.Context, err error) error {
	if err != nil && (!errors.Is(err, browser.ErrInterrupted) || f.tab.page.Dialog() != nil) {
		return err
	}
	return f.tab.settle(ctx)
}

// look returns what the field has opened.
func (f *filling) look(ctx context.Context) (offer, error) {
	worlds, err := f.tab.page.Worlds(ctx)
	if err != nil {
		return offer{}, err
	}
	world, owner := f.world, &f.field.ref
	if f.tab.page.Windows() > f.tab.view.depth {
		world, owner = worlds[0], nil
	} else if !slices.Contains(worlds, world) {
		return offer{}, nil // the page has reloaded
	}
	seen, err := ask[offer](ctx, world, "offer", owner)
	seen.world, seen.owner = world, owner
	return seen, err
}

// pickSuggestion clicks the suggestion that is exactly the value, if a list has opened and has one.
func (f *filling) pickSuggestion(ctx context.Context, typed string) error {
	seen, err := f.look(ctx)
	if seen.Calendar != nil && f.confirms {
		return f.confirm(ctx)
	}
	if err != nil || !seen.Open || seen.Calendar != nil {
		return err
	}
	if typed == "" { // an empty box lists everything, and leaving it would take the first line
		if seen.Dialog || floats(f.home.Key) || f.inEditor() {
			return nil // Escape could close more than the list
		}
		return f.tab.press(ctx, browser.Escape)
	}
	f.listed = true
	seen, match, err := f.browse(ctx, seen, f.wanted, everyItem)
	// A lookup may not find the very text that it shows for a record. Then a part of it brings that line up.
	if part := searchablePart(typed); match == nil && err == nil && part != "" {
		if seen, err = f.search(ctx, offer{world: f.world}, f.field, part); err == nil && seen.Open {
			seen, match, err = f.browse(ctx, seen, f.wanted, everyItem)
		}
		if match == nil && err == nil {
			return f.replaceText(ctx, f.field, typed)
		}
	}
	if err != nil || match == nil {
		return err
	}
	return f.take(ctx, seen, *match, f.wanted)
}

func searchablePart(text string) string {
	if parts := value.CodeAndName(text); parts != nil {
		return parts[0]
	}
	if first, _, found := strings.Cut(text, ", "); found {
		return first
	}
	return ""
}

// scope narrows a list to the items that may be meant.
type scope func([]item) []item

func everyItem(items []item) []item { return items }

// exact returns the one item that the name fits, or nil.
func (f *filling) exact(items []item, name string) (*item, error) {
	matches := value.Best(name, mapped(items, func(i item) []string { return i.Cells }))
	if len(matches) == 0 {
		f.offered = append(f.offered, mapped(items, item.text)...)
		return nil, nil
	}
	if len(matches) > 1 {
		return nil, f.ambiguous(name, mapped(matches, func(i int) string { return items[i].text() }))
	}
	if items[matches[0]].Disabled {
		return nil, fault.New(fault.ReadOnly, "the option %q of %q is disabled", name, f.field.Label)
	}
	return &items[matches[0]], nil
}

// browse looks through a list, scrolling it and turning its pages.
func (f *filling) browse(ctx context.Context, seen offer, name string, within scope) (offer, *item, error) {
	for range maxListSteps {
		if match, err := f.exact(within(seen.Items), name); match != nil || err != nil {
			return seen, match, err
		}
		scrolled, err := ask[bool](ctx, seen.world, "scrollOffer", seen.owner)
		if err == nil && !scrolled && seen.Next != 0 {
			err = f.tab.clickElement(ctx, seen.world, seen.Next, 1)
		}
		if err != nil || !scrolled && seen.Next == 0 {
			return seen, nil, err
		}
		before := seen.Items
		if seen, err = f.look(ctx); err != nil || !seen.Open || !scrolled && slices.EqualFunc(before, seen.Items, func(a, b item) bool { return a.text() == b.text() }) {
			return seen, nil, err
		}
	}
	return seen, nil, nil
}

// seek finds an item: on show, by the list's search box, or by browsing.
func (f *filling) seek(ctx context.Context, seen offer, name string, within scope) (offer, *item, error) {
	if match, err := f.exact(within(seen.Items), name); match != nil || err != nil {
		return seen, match, err
	}
	box, err := f.searchBox(ctx, seen)
	if err != nil {
		return seen, nil, err
	}
	if box == nil {
		return f.browse(ctx, seen, name, within)
	}
	// The box may search only codes, or only names. Then the whole list is still there to browse.
	for _, words := range []string{name, ""} {
		if seen, err = f.search(ctx, seen, box, words); err != nil || !seen.Open {
			return seen, nil, err
		}
		var match *item
		if seen, match, err = f.browse(ctx, seen, name, within); match != nil || err != nil {
			return seen, match, err
		}
		if box, err = f.searchBox(ctx, seen); box == nil || err != nil {
			break
		}
	}
	return seen, nil, err
}

func (f *filling) searchBox(ctx context.Context, seen offer) (*field, error) {
	if seen.Box != 0 {
		return ask[*field](ctx, seen.world, "state", ref{ID: seen.Box})
	}
	if seen.owner == nil {
		return nil, nil
	}
	id, err := ask[int](ctx, seen.world, "searchBoxInFace", seen.owner)
	if id == 0 || err != nil {
		return nil, err
	}
	return ask[*field](ctx, seen.world, "state", ref{ID: id})
}

func (f *filling) search(ctx context.Context, seen offer, box *field, words string) (offer, error) {
	inPicker := *f
	inPicker.world = seen.world
	err := inPicker.replaceText(ctx, box, words)
	switch {
	case err != nil:
	case seen.Search != 0:
		err = f.tab.clickElement(ctx, seen.world, seen.Search, 1)
	case seen.Dialog && seen.Confirm == 0: // with an OK button, Enter might press that
		err = f.tab.press(ctx, browser.Enter)
	}
	if err != nil {
		return seen, err
	}
	return f.look(ctx)
}

// take picks an item. A list closes on a click; a dialog may want its OK button, or a double click.
func (f *filling) take(ctx context.Context, seen offer, chosen item, name string) error {
	f.picked, f.offered = chosen.Cells, nil
	target := chosen.IDs[0]
	if cell := value.Best(name, mapped(chosen.Cells, func(text string) []string { return []string{text} })); cell != nil {
		target = chosen.IDs[cell[0]]
	}
	first := target
	if chosen.Picker != 0 {
		first = chosen.Picker
	}
	if err := f.tab.clickElement(ctx, seen.world, first, 1); err != nil || !seen.Dialog || f.several {
		return err
	}
	still, err := f.look(ctx)
	if err != nil || !still.Open || !still.Dialog {
		return err
	}
	// A click that neither ticks nor closes has only highlighted the line.
	if chosen.Picker == 0 {
		if err := f.tab.clickElement(ctx, seen.world, target, 2); err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	return f.confirm(ctx)
}

// confirm presses the OK button of what is still open, if it has one.
func (f *filling) confirm(ctx context.Context) error {
	seen, err := f.look(ctx)
	if err != nil || !seen.Open || seen.Confirm == 0 {
		return err
	}
	return f.tab.clickElement(ctx, seen.world, seen.Confirm, 1)
}

// closePopup closes what the field has left open, by the gentlest means that works.
func (f *filling) closePopup(ctx context.Context) error {
	seen, err := f.look(ctx)
	if err != nil || !seen.Open {
		return err
	}
	if seen.Dialog && f.picked == nil && seen.Box != 0 && f.valueType != restoring {
		// Leaving an unclear text opens the ERP's own search. The exact line may be there.
		f.searched = true
		if match, _ := f.exact(seen.Items, f.wanted); match != nil {
			return f.take(ctx, seen, *match, f.wanted)
		}
	}
	if seen.Calendar != nil && seen.Confirm != 0 && f.picked == nil {
		return f.reconfirmDate(ctx)
	}
	return f.dismiss(ctx, seen)
}

func (f *filling) dismiss(ctx context.Context, seen offer) error {
	if seen.owner == nil {
		return f.thenSettle(ctx, f.tab.page.ClosePopup(ctx))
	}
	beside := func() error { return tell(ctx, f.world, "clickBeside", f.field.ref) }
	escape := func() error { return f.tab.page.Press(ctx, browser.Escape) }
	ways := []func() error{beside}
	switch {
	case seen.Dialog && seen.Cancel != 0:
		ways = []func() error{func() error { return f.tab.clickElement(ctx, seen.world, seen.Cancel, 1) }, escape}
	case seen.Dialog && len(seen.Items) < 3 && seen.Box == 0: // a message is the caller's to answer
	case seen.Dialog || !floats(f.home.Key): // else Escape could close the dialog that the field is in
		ways = append(ways, escape)
	}
	for _, way := range ways {
		if err := f.thenSettle(ctx, way()); err != nil {
			return err
		}
		if seen, err := f.look(ctx); err != nil || !seen.Open {
			return err
		}
	}
	return nil
}
