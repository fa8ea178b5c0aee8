package actions

import (
	"context"
	"slices"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// fillTags fills a box that holds tags already. It adds first, so that a name which is refused costs none of the old tags.
func (f *filling) fillTags(ctx context.Context) (*field, error) {
	names, old := f.wantedLines(), mapped(f.field.Options, func(tag option) string { return tag.Text })
	for _, name := range names {
		if slices.ContainsFunc(f.field.Options, func(tag option) bool { return tag.isOneOf(name) }) {
			continue
		}
		adding := *f
		adding.wanted, adding.field = name, new(*f.field)
		adding.field.Value = "" // the box itself is empty, and a Backspace would take a tag
		after, err := adding.enterText(ctx, name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(after.Options, func(tag option) bool { return tag.isOneOf(name) }) {
			if after.Kind != kindTags && f.field.Kind != kindTags && after.Value != "" {
				return nil, f.undo(ctx, f.field.Value, fault.New(fault.InvalidInput, "%q takes one line", f.field.Label))
			}
			left, err := f.keepOnlyTags(ctx, old)
			if err != nil {
				return nil, err
			}
			return nil, adding.refusal(after).WithHint("The field holds %q.", shorten(left.Value, maxValue))
		}
	}
	return f.keepOnlyTags(ctx, names)
}

func (o option) isOneOf(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return value.Best(name, [][]string{{o.Text}, {o.Code}}) != nil })
}

func (f *filling) keepOnlyTags(ctx context.Context, names []string) (*field, error) {
	for before := -1; ; {
		now, err := f.readBack(ctx)
		if err != nil {
			return nil, err
		}
		extra := slices.IndexFunc(now.Options, func(tag option) bool { return !tag.isOneOf(names...) })
		if extra < 0 {
			return now, nil
		}
		if now.Options[extra].ID == 0 || len(now.Options) == before {
			return nil, fault.New(fault.Rejected, "the tag %q of %q cannot be taken away", now.Options[extra].Text, f.field.Label).WithHint("The field holds %q.", shorten(now.Value, maxValue))
		}
		before = len(now.Options)
		if err := f.tab.clickElement(ctx, f.world, now.Options[extra].ID, 1); err != nil {
			return nil, err
		}
		if err := f.leave(ctx); err != nil {
			return nil, err
		}
	}
}
