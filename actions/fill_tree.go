package actions

import (
	"context"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/value"
)

// pickPath picks one option, unfolding the levels of a tree or a cascade on the way to it.
func (f *filling) pickPath(ctx context.Context, seen offer, name string) error {
	path := pathOf(name)
	if len(path) > 1 && value.Best(name, mapped(seen.Items, func(i item) []string { return i.Cells })) != nil {
		path = []string{name}
	}
	within := scope(everyItem)
	if len(path) > 1 {
		within = outermost
	}
	for level, step := range path {
		find := f.browse
		if len(path) == 1 {
			find = f.seek
		}
		var (
			match *item
			err   error
		)
		if seen, match, err = find(ctx, seen, step, within); err != nil {
			return err
		}
		if match == nil {
			f.picked = nil
			return f.notOffered()
		}
		if level == len(path)-1 {
			if match.Chosen && (f.several || strings.Contains(f.field.Value, "\n") || match.Picker != 0 && !seen.Dialog) {
				f.picked = match.Cells // a click would unpick it
				return nil
			}
			return f.take(ctx, seen, *match, step)
		}
		within = childrenOf(within, *match)
		if seen, err = f.unfold(ctx, seen, *match, within, path[level+1]); err != nil {
			return err
		}
	}
	return nil
}

func (f *filling) unfold(ctx context.Context, seen offer, node item, children scope, child string) (offer, error) {
	// A cascade shows the children of whichever node was opened last, so only a tree's can be trusted unopened.
	if shown := children(seen.Items); len(shown) > 0 && shown[0].X-node.X < cascadeGap && value.Best(child, mapped(shown, func(i item) []string { return i.Cells })) != nil {
		return seen, nil
	}
	target := node.IDs[0]
	if node.Expander != 0 {
		target = node.Expander
	}
	if err := f.tab.clickElement(ctx, seen.world, target, 1); err != nil {
		return seen, err
	}
	return f.look(ctx)
}

// cascadeGap tells the next column of a cascade from the next level of a tree, in pixels.
const cascadeGap = 60

// outermost keeps the items that are indented least.
func outermost(items []item) []item {
	if len(items) == 0 {
		return nil
	}
	least := slices.Min(mapped(items, func(i item) float64 { return i.X }))
	return slices.DeleteFunc(slices.Clone(items), func(i item) bool { return i.X > least+6 })
}

// childrenOf narrows a list to what is indented under a node, or stands in the column after it.
func childrenOf(siblings scope, node item) scope {
	return func(items []item) []item {
		own := siblings(items)
		at := slices.IndexFunc(own, func(i item) bool { return i.text() == node.text() })
		if at < 0 {
			return nil
		}
		parent := own[at]
		after := items[slices.IndexFunc(items, func(i item) bool { return i.IDs[0] == parent.IDs[0] })+1:]
		end := slices.IndexFunc(after, func(i item) bool { return i.X <= parent.X+6 })
		if end != 0 && len(after) > 0 {
			if end > 0 {
				after = after[:end]
			}
			return outermost(after)
		}
		return outermost(slices.DeleteFunc(slices.Clone(after), func(i item) bool { return i.X < parent.X+cascadeGap }))
	}
}
