package actions

import (
	"context"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Shows reports whether a text is on show, in any letter case or spacing.
func (t *Tab) Shows(ctx context.Context, text string) (bool, error) {
	shown, err := t.ShownText(ctx)
	return Mentions(shown, t.site.Caption(text)), err
}

// Mentions reports whether a text holds another, in any letter case or spacing.
func Mentions(text, part string) bool {
	tight := func(text string) string { return strings.ReplaceAll(value.Fold(text), " ", "") }
	return strings.Contains(tight(text), tight(part))
}

// ShownText is all the text on show.
func (t *Tab) ShownText(ctx context.Context) (string, error) {
	texts, err := t.texts(ctx, "visibleText")
	return strings.Join(texts, "\n"), err
}

// Prose is the texts on show that are no value, table cell or button.
func (t *Tab) Prose(ctx context.Context) ([]string, error) { return t.texts(ctx, "prose") }

// texts joins the lists that a function of the script gives in each world.
func (t *Tab) texts(ctx context.Context, function string) (all []string, err error) {
	err = t.look(ctx, func(ctx context.Context) error {
		lists, err := gather[[]string](ctx, t, function, nil)
		all = slices.Concat(mapped(lists, func(list answer[[]string]) []string { return list.value })...)
		return err
	})
	return all, err
}

// ReadField returns what one field or shown value holds.
func (t *Tab) ReadField(ctx context.Context, label string, row *Row, within string) (string, error) {
	var held string
	err := t.look(ctx, func(ctx context.Context) error {
		q := t.query(label, row, within)
		q.Act = false
		match, err := t.find(ctx, "findField", label, q)
		if err != nil {
			return err
		}
		if match.Field == nil {
			return fault.New(fault.NotFound, "the table has no empty line")
		}
		held = match.Field.shown()
		return nil
	})
	return held, err
}

// shown is the field's value as results may tell it.
func (f *field) shown() string {
	if f.Kind == kindPassword && f.Value != "" {
		return secret.Mask
	}
	return f.Value
}

// Spelling is how the site writes numbers and dates: as its file says, else as the page shows them.
func (t *Tab) Spelling(ctx context.Context) (value.Spelling, error) {
	spelling := value.Spelling{Point: t.site.Point, Date: t.site.Date}
	if spelling.Point != 0 && spelling.Date != "" {
		return spelling, nil
	}
	samples, err := t.texts(ctx, "samples")
	// What we typed ourselves is no evidence.
	samples = slices.DeleteFunc(samples, func(sample string) bool {
		return slices.ContainsFunc(t.filled.fills, func(entry fill) bool { return entry.shown.Value == sample && entry.wanted == sample })
	})
	if point := value.PointOf(samples); point != 0 {
		t.seen.Point = point
	}
	if date := value.DateFormatOf(samples); date != "" {
		t.seen.Date = date
	}
	if spelling.Point == 0 {
		spelling.Point = t.seen.Point
	}
	if spelling.Date == "" {
		spelling.Date = t.seen.Date
	}
	return spelling, err
}
