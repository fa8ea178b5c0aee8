package actions

import (
	"slices"
	"strconv"
)

func cellKey(grid string, row int, column string) string {
	return grid + "@" + strconv.Itoa(row) + ":" + column
}

// followRows keeps each fill with its line when lines are deleted, inserted or sorted.
// A fill moves only if another line stands in its place, and to a cell that no other fill has a claim to.
func (l *ledger) followRows(now view) {
	var strays []*fill
	for i := range l.fills {
		entry := &l.fills[i]
		if entry.anchor == "" || entry.depth != now.depth {
			continue
		}
		grid, _, _ := cellOf(entry.key)
		if !entry.standsIn(now) && !now.rowShows(grid, entry.shown.Row, entry.anchor) {
			strays = append(strays, entry)
		}
	}
	if len(strays) == 0 {
		return
	}
	claimed := map[string]bool{}
	for _, entry := range l.fills {
		if entry.standsIn(now) {
			claimed[entry.key] = true
		}
	}
	for _, entry := range strays {
		grid, column, _ := cellOf(entry.key)
		for row := 1; ; row++ {
			key := cellKey(grid, row, column)
			held, present := now.value(key)
			if !present {
				break
			}
			if !claimed[key] && entry.holds(held.Value) && now.rowShows(grid, row, entry.anchor) {
				entry.key, entry.shown.Row, claimed[key] = key, row, true
				break
			}
		}
	}
}

func (v view) rowShows(grid string, row int, text string) bool {
	var cells []string
	for column := 0; ; column++ {
		held, present := v.value(cellKey(grid, row, strconv.Itoa(column)))
		if !present {
			return slices.Contains(cells, text)
		}
		cells = append(cells, held.Value)
	}
}
