package actions

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// choose fills a field that takes no typing: it opens the field, and picks from what appears.
func (f *filling) choose(ctx context.Context) (*field, error) {
	before := *f.field
	if f.wanted != "" && f.holdsAll(&before) && !f.inEditor() && (before.Kind == kindChoice || before.Lookup) {
		return &before, nil
	}
	if f.wanted == "" && before.Options == nil && before.Kind != kindShown {
		if after, err := f.clear(ctx); after != nil || err != nil {
			return after, err
		}
	}
	seen, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	if seen.Calendar != nil && len(f.wanted) > len(time.DateOnly) {
		// Some boxes take typing only while their calendar is open, and a time can only be typed.
		if now, err := f.readBack(ctx); err == nil && !now.ReadOnly && now.Kind == kindText {
			f.field, f.confirms = now, true
			return f.typeIn(ctx)
		}
	}
	if !seen.Open {
		return nil, fault.New(fault.ReadOnly, "%q is read-only, and opens nothing to pick from", before.Label).WithHint("Nothing was changed.")
	}
	if seen.Calendar != nil {
		err = f.pickDate(ctx, seen)
	} else {
		err = f.pickOptions(ctx, seen)
	}
	if code := fault.From(err); err != nil && !slices.Contains([]fault.Code{fault.NotFound, fault.Ambiguous, fault.ReadOnly, fault.InvalidInput, fault.Rejected, fault.Blocked}, code.Code) {
		return nil, err
	}
	failure := fault.From(err)
	if fault.Is(err, fault.Blocked) {
		failure.Hint = "" // an option may have been picked before that
	}
	f.listed = true
	if f.picked == nil {
		f.picked = []string{} // nothing more is to be picked on the way out
	}
	after, err := f.leaveAndRead(ctx)
	switch {
	case err != nil:
		return nil, err
	case failure != nil:
	case !f.holdsAll(after):
		failure = f.refusal(after)
	case f.wanted != "" && !f.carried(&before, after):
		failure = fault.New(fault.Rejected, "%q shows %q, but the value that it posts is empty", before.Label, after.Value)
	default:
		return after, nil
	}
	return nil, f.undo(ctx, before.Value, failure)
}

// clear empties the field by its cross. It returns nil if there is none.
func (f *filling) clear(ctx context.Context) (*field, error) {
	if f.field.Value == "" && !f.inEditor() {
		return f.field, nil
	}
	point, err := f.tab.reachable(ctx, f.world, f.point)
	if err != nil {
		return nil, err
	}
	if err := f.thenSettle(ctx, f.tab.page.Hover(ctx, point)); err != nil {
		return nil, err
	}
	cross, err := ask[int](ctx, f.world, "clearer", f.field.ref)
	if err != nil || cross == 0 {
		return nil, err
	}
	f.picked = []string{}
	if err := f.tab.clickElement(ctx, f.world, cross, 1); err != nil {
		return nil, err
	}
	after, err := f.leaveAndRead(ctx)
	if err != nil {
		return nil, err
	}
	if after.Value != "" || after.Lookup && strings.Join(f.field.Carriers, "") != "" && slices.Equal(after.Carriers, f.field.Carriers) {
		return nil, f.refusal(after).WithHint("Its cross has been pressed, so it may no longer post %q.", shorten(f.field.Value, maxValue))
	}
	return after, nil
}

// open clicks the field and, if that shows nothing, the icon or button beside it.
func (f *filling) open(ctx context.Context) (offer, error) {
	seen, err := f.look(ctx)
	if err != nil || seen.Open {
		return seen, err
	}
	if f.field.Kind != kindShown {
		if err := f.tab.clickElement(ctx, f.world, f.field.ID, 1); err != nil {
			return seen, err
		}
		if seen, err = f.look(ctx); err != nil || seen.Open {
			return seen, err
		}
		// A remote search shows nothing until something is typed.
		if box, err := f.searchBox(ctx, seen); (box != nil || err != nil) && (f.field.ReadOnly || f.field.Kind == kindChoice) {
			seen.Open = true
			return seen, err
		}
	}
	opener, err := ask[int](ctx, f.world, "opener", f.field.ref)
	if err != nil || opener == 0 {
		return seen, err
	}
	if err := f.tab.clickElement(ctx, f.world, opener, 1); err != nil {
		return seen, err
	}
	return f.look(ctx)
}

var (
	listSeparator = regexp.MustCompile(`\s*[\n,，、;；]\s*`)
	pathSeparator = regexp.MustCompile(`\s*[>/／»]\s*`)
)

// holdsAll reports whether the field shows the wanted options and no others.
func (f *filling) holdsAll(after *field) bool {
	names := f.wantedLines()
	if len(names) == 0 {
		return after.Value == "" || slices.Contains(f.picked, after.Value)
	}
	if len(names) == 1 && f.holds(after) && (!strings.Contains(after.Value, "\n")) {
		return true
	}
	if path := pathOf(f.wanted); len(names) == 1 && len(path) > 1 {
		return slices.Equal(mapped(pathSeparator.Split(after.Value, -1), value.Fold), mapped(path, value.Fold))
	}
	shown := strings.Split(after.Value, "\n")
	if len(shown) == 1 {
		shown = listSeparator.Split(after.Value, -1)
	}
	options := mapped(shown, func(text string) []string { return []string{text} })
	return len(shown) == len(names) && !slices.ContainsFunc(names, func(name string) bool { return value.Best(name, options) == nil })
}

func pathOf(name string) []string { return mapped(strings.Split(name, " > "), strings.TrimSpace) }

// pickOptions picks each wanted option, then unpicks what a multi-select still holds beside them.
func (f *filling) pickOptions(ctx context.Context, seen offer) error {
	names := f.wantedLines()
	if len(names) == 0 {
		if blank := slices.IndexFunc(f.field.Options, func(o option) bool { return o.Code == "" && o.Text != "" }); blank >= 0 {
			names = []string{f.field.Options[blank].Text}
		}
	}
	f.several = len(names) > 1
	for i, name := range names {
		var err error
		if i > 0 {
			if seen, err = f.open(ctx); err != nil {
				return err
			}
		}
		if err := f.pickPath(ctx, seen, name); err != nil {
			return err
		}
	}
	if err := f.unpickOthers(ctx, names); err != nil {
		return err
	}
	return f.confirm(ctx)
}

func (f *filling) unpickOthers(ctx context.Context, names []string) error {
	for range maxListSteps {
		now, err := f.readBack(ctx)
		if f.tab.page.Windows() > f.tab.view.depth || err != nil || f.holdsAll(now) {
			return nil //nolint:nilerr // the caller reads the field back again, and reports that
		}
		seen, err := f.open(ctx)
		extra := slices.IndexFunc(seen.Items, func(i item) bool {
			held := i.Chosen || slices.Contains(listSeparator.Split(now.Value, -1), i.text())
			return held && !slices.ContainsFunc(names, func(name string) bool { return value.Best(name, [][]string{i.Cells}) != nil })
		})
		if err != nil || extra < 0 {
			return err
		}
		if err := f.tab.clickElement(ctx, seen.world, seen.Items[extra].IDs[0], 1); err != nil {
			return err
		}
		if later, err := f.readBack(ctx); err != nil || len(later.Value) >= len(now.Value) {
			return err
		}
	}
	return nil
}
