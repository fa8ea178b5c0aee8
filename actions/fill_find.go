package actions

import (
	"context"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// maxUnheard bounds the time for which one call keeps the page from its own work.
const maxUnheard = 50

// fieldFinder finds the fields of a list of fills, in their order.
type fieldFinder struct {
	tab   *Tab
	later []Fill   // those after the one in hand
	known []*found // for the next fills, as far as the script has come
}

func (f *fieldFinder) find(ctx context.Context, one Fill) (match *found, err error) {
	if len(f.known) == 0 {
		if f.known, err = f.typeUnheard(ctx, one); err != nil {
			return nil, err
		}
	}
	if len(f.known) == 0 {
		return f.tab.findLine(ctx, one)
	}
	match, f.known = f.known[0], f.known[1:]
	return match, nil
}

// typeUnheard finds several fields in one round trip, and has the script fill those to which nothing listens. Each is still to be judged.
func (f *fieldFinder) typeUnheard(ctx context.Context, first Fill) ([]*found, error) {
	var offered []map[string]any
	for _, one := range slices.Insert(slices.Clone(f.later[:min(len(f.later), maxUnheard)]), 0, first) {
		if one.Row != nil || !isPlainText(string(one.Value)) {
			break
		}
		offered = append(offered, map[string]any{"query": f.tab.fillQuery(one), "value": one.Value})
	}
	if len(offered) < 2 {
		return nil, nil
	}
	world := f.tab.onlyWorld(ctx)
	if world == nil {
		return nil, nil
	}
	matches, err := ask[[]*found](ctx, world, "findAndTypeUnheard", offered)
	for _, match := range matches {
		match.world = world
	}
	return matches, err
}

// isPlainText reports whether every text box is given the value as it is.
func isPlainText(text string) bool {
	_, isDate := value.ParseISO(text)
	return text != "" && !isDate && !isoShape.MatchString(text) && !value.IsNumber(text) && !strings.ContainsAny(text, "\r\n")
}

func (t *Tab) fillQuery(one Fill) query {
	q := t.query(one.Label, one.Row, one.Within)
	q.Words = !strings.EqualFold(string(one.Value), "true") && !strings.EqualFold(string(one.Value), "false")
	return q
}

// findLine finds the field, and adds a line to its grid if "new" needs one.
func (t *Tab) findLine(ctx context.Context, one Fill) (*found, error) {
	q := t.fillQuery(one)
	match, err := t.find(ctx, "findField", one.Label, q)
	if err != nil || match.Field != nil {
		return match, err
	}
	if err := t.clickElement(ctx, match.world, match.Add, 1); err != nil {
		return nil, err
	}
	q.AddedTo = match.Lines
	if match, err = t.find(ctx, "findField", one.Label, q); err == nil && match.Field == nil {
		err = fault.New(fault.NotFound, "the button that adds a line gave no empty line").WithHint("If it opened a form, fill that without row.")
	}
	return match, err
}
