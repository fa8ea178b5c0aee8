package actions

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Limits of one read with all_pages.
const (
	maxPages = 2000
	maxRows  = 100_000
)

// tablePage is a Table of inpage/src/grid/read.ts: what one page of a table holds.
type tablePage struct {
	Title    string     `json:"title"`
	Key      string     `json:"key"`
	Columns  []string   `json:"columns"`
	Rows     [][]string `json:"rows"`
	Totals   [][]string `json:"totals"`
	Notes    []string   `json:"notes"`
	Others   []string   `json:"others"`
	Stated   int        `json:"stated"`
	Position [2]int     `json:"position"`
	Unread   string     `json:"unread"`
	Pager    struct{ Next, Previous, First, More int }

	world  *browser.World
	turned int // pages read before it
}

func (p *tablePage) repeats(other *tablePage) bool {
	return p.Position == other.Position && slices.EqualFunc(p.Rows, other.Rows, slices.Equal)
}

func (t *Tab) readPage(ctx context.Context, name, key string) (page *tablePage, err error) {
	err = t.look(ctx, func(ctx context.Context) error {
		parts, err := gather[*tablePage](ctx, t, "readTable", map[string]string{"name": name, "key": key})
		if err != nil {
			return err
		}
		if len(parts) > 1 && name != "" {
			return fault.New(fault.Ambiguous, "tables in two frames go by %q", name).WithHint("Name one by a header that only it has.")
		}
		size := func(part answer[*tablePage]) int { return len(part.value.Rows) * len(part.value.Columns) }
		main := slices.MaxFunc(parts, func(a, b answer[*tablePage]) int { return size(a) - size(b) })
		page, main.value.world = main.value, main.world
		return nil
	})
	return page, err
}

// turn clicks a pager's button and reads what comes. It is nil if the same rows came.
func (t *Tab) turn(ctx context.Context, from *tablePage, button int, name string) (*tablePage, error) {
	quiet := t.Quiet
	t.Quiet = true
	defer func() { t.Quiet = quiet }()
	if _, err := t.act(ctx, func(ctx context.Context, _ *Effect) error { return t.clickElement(ctx, from.world, button, 1) }); err != nil {
		return nil, err
	}
	page, err := t.readPage(ctx, name, from.Key)
	if err != nil || page.repeats(from) && page.Pager.Next != 0 == (from.Pager.Next != 0) {
		return nil, err
	}
	return page, nil
}

// rewind turns back to the first page. Where the arrows lead round in a ring, it also gives the number of its pages.
func (t *Tab) rewind(ctx context.Context, page *tablePage, name string) (first *tablePage, ring int, err error) {
	start := page
	for turns := 1; page.Pager.Previous != 0 && turns <= maxPages; turns++ {
		button := page.Pager.Previous
		if page.Pager.First != 0 && turns == 1 {
			button = page.Pager.First
		}
		earlier, err := t.turn(ctx, page, button, name)
		if err != nil {
			return nil, 0, err
		}
		if earlier == nil {
			first, err = t.readPage(ctx, name, page.Key) // its arrow is live on the first page too
			return first, 0, err
		}
		if earlier.repeats(start) {
			return earlier, turns, nil
		}
		page = earlier
	}
	return page, 0, nil
}

func (t *Tab) readPages(ctx context.Context, name string, all bool) (*Table, error) {
	page, err := t.readPage(ctx, name, "")
	ring := 0
	if err == nil && all {
		page, ring, err = t.rewind(ctx, page, name)
	}
	if err != nil {
		return nil, err
	}
	table := &Table{Title: page.Title, Columns: page.Columns, Rows: page.Rows, Notes: page.Notes, Others: page.Others}
	if start := page.Position[0]; all {
		if page, err = t.readOn(ctx, table, page, name); err != nil {
			return nil, err
		}
		if page.turned+1 < ring {
			table.Unseen = fmt.Sprintf("of its %d pages, the pager led on through only %d", ring, page.turned+1)
		} else if ring == 0 && (start > 1 || page.Position[0] < page.Position[1]) {
			table.Unseen = fmt.Sprintf("of its %d pages, the pager led only from %d to %d", page.Position[1], start, page.Position[0])
		}
	} else if (page.Pager.Next+page.Pager.Previous+page.Pager.More != 0 && page.Position[1] != 1 || page.Position[1] > 1) && (page.Stated == 0 || page.Stated > len(table.Rows)) {
		table.Unseen = "the table has other pages; set all_pages"
	}
	if table.Totals = page.Totals; table.Unseen == "" && page.Stated > len(table.Rows) {
		table.Unseen = fmt.Sprintf("the page counts %d rows, and %d were seen", page.Stated, len(table.Rows))
	}
	table.Unseen = cmp.Or(page.Unread, table.Unseen)
	table.Complete = table.Unseen == ""
	return table, nil
}

// readOn adds the pages that follow to the table, and returns the last.
func (t *Tab) readOn(ctx context.Context, table *Table, page *tablePage, name string) (*tablePage, error) {
	first := page
	for turns := 1; page.Pager.Next+page.Pager.More != 0; turns++ {
		if turns == maxPages || len(table.Rows) > maxRows {
			return nil, fault.New(fault.InvalidInput, "the table has more than %d pages or %d rows", maxPages, maxRows).WithHint("Narrow it with the ERP's own search.")
		}
		button, grows := page.Pager.Next, page.Pager.More != 0
		if grows {
			button = page.Pager.More
		}
		next, err := t.turn(ctx, page, button, name)
		if err != nil {
			return nil, err
		}
		// An arrow may stay live on the last page, and do nothing or start over.
		if next == nil || !grows && next.repeats(first) {
			if next == nil && page.Stated+page.Position[1] == 0 && len(page.Rows) == len(first.Rows) && len(page.Rows) > 0 && len(page.Rows)%5 == 0 {
				table.Unseen = "a full page came again when it was turned, so more may follow"
			}
			break
		}
		if !slices.Equal(next.Columns, table.Columns) {
			return nil, fault.New(fault.Conflict, "page %d of the table has other columns than the first", turns+1).WithCandidates(next.Columns)
		}
		if grows {
			table.Rows = table.Rows[:len(table.Rows)-len(page.Rows)]
		}
		next.turned, next.Unread = turns, cmp.Or(next.Unread, page.Unread)
		table.Rows, table.Notes, page = append(table.Rows, next.Rows...), append(table.Notes, next.Notes...), next
	}
	return page, nil
}
