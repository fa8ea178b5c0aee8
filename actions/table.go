package actions

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/sheet"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Limits of read_table.
const (
	defaultLimit = 50
	maxLimit     = 1000
	keptCursors  = 4
)

// ReadTable reads a table's rows.
type ReadTable struct {
	Table    string            `json:"table,omitempty" jsonschema:"Its title or one of its headers; else the main table"`
	Columns  []string          `json:"columns,omitempty" jsonschema:"Only these, by header"`
	Where    map[string]Scalar `json:"where,omitempty" jsonschema:"Only rows with these whole cells, such as {\"Customer\": \"Acme\"}"`
	Limit    int               `json:"limit,omitempty" jsonschema:"Rows to return: 50, at most 1000"`
	Cursor   string            `json:"cursor,omitempty" jsonschema:"From the last result, for the rows that follow"`
	AllPages bool              `json:"all_pages,omitempty" jsonschema:"Turn every page"`
	SaveAs   string            `json:"save_as,omitempty" jsonschema:"Write all rows to a file in the data folder: orders.csv or orders.xlsx"`
	// Exact makes Where compare only texts, as a business key needs: a code with a name after it is another text.
	Exact bool `json:"-"`
}

// Table is rows of a table.
type Table struct {
	Title    string     `json:"title,omitempty"`
	Columns  []string   `json:"columns"`
	Rows     [][]string `json:"rows"`
	RowCount int        `json:"row_count"` // of all that were read and match
	Totals   [][]string `json:"totals,omitempty"`
	Notes    []string   `json:"notes,omitempty"`
	Cursor   string     `json:"cursor,omitempty"`
	// Complete says that every row of the table was seen, and that none remains to be returned.
	Complete bool     `json:"complete"`
	Unseen   string   `json:"unseen,omitempty"` // why some rows were not seen
	SavedAs  string   `json:"saved_as,omitempty"`
	Others   []string `json:"other_tables,omitempty"`
}

// cursor keeps the rows of a read, so that those that follow come from the same moment.
type cursor struct {
	id    string
	table Table
}

// Do implements Action.
func (a ReadTable) Do(ctx context.Context, t *Tab) (Result, error) {
	if a.Limit < 0 || a.Limit > maxLimit {
		return nil, fault.New(fault.InvalidInput, "limit must be from 1 to %d", maxLimit).WithHint("Follow cursor for more, or use save_as.")
	}
	if a.Limit == 0 {
		a.Limit = defaultLimit
	}
	if a.Cursor != "" {
		return t.resume(a.Cursor, a.Limit)
	}
	if a.SaveAs != "" {
		if err := sheet.CheckName(a.SaveAs); err != nil {
			return nil, err
		}
	}
	table, err := t.ReadRows(ctx, a)
	if err != nil {
		return nil, err
	}
	if a.SaveAs != "" {
		if table.SavedAs, err = sheet.SaveNew(t.folders.Tables, a.SaveAs, append([][]string{table.Columns}, table.Rows...)); err != nil {
			return nil, err
		}
	}
	kept := &cursor{id: strings.ToLower(rand.Text()[:8]), table: *table}
	if len(table.Rows) > a.Limit {
		t.tables = append(t.tables[max(0, len(t.tables)-keptCursors+1):], kept)
	}
	return kept.from(0, a.Limit), nil
}

func (t *Tab) resume(position string, limit int) (Result, error) {
	id, number, _ := strings.Cut(position, "-")
	offset, err := strconv.Atoi(number)
	at := slices.IndexFunc(t.tables, func(c *cursor) bool { return c.id == id })
	if err != nil || at < 0 || offset < 0 || offset > len(t.tables[at].table.Rows) {
		return nil, fault.New(fault.InvalidInput, "the cursor %q is not one of this tab's last %d reads", position, keptCursors).WithHint("Read the table again without it.")
	}
	return t.tables[at].from(offset, limit), nil
}

func (c *cursor) from(offset, limit int) *Table {
	part := c.table
	end := min(offset+limit, len(part.Rows))
	if end < len(part.Rows) {
		part.Cursor = fmt.Sprintf("%s-%d", c.id, end)
		part.Complete = part.Complete && part.SavedAs != ""
	}
	part.Rows = part.Rows[offset:end]
	return &part
}

// ReadRows reads every row that the action asks for, with no limit.
func (t *Tab) ReadRows(ctx context.Context, a ReadTable) (*Table, error) {
	table, err := t.readPages(ctx, t.site.Caption(a.Table), a.AllPages)
	if err != nil {
		return nil, err
	}
	if t.rules.Rows != nil { // see WITHHELD in inpage/src/grid/read.ts
		table.Rows = slices.DeleteFunc(table.Rows, func(row []string) bool { return len(row) == 1 && strings.HasPrefix(row[0], "\x00") })
	}
	for label, wanted := range a.Where {
		column, err := table.column(t.site.Caption(label))
		if err != nil {
			return nil, err
		}
		table.Rows = slices.DeleteFunc(table.Rows, func(row []string) bool {
			return value.Fold(row[column]) != value.Fold(string(wanted)) &&
				(a.Exact || !value.Same(string(wanted), row[column], value.Spelling{Point: t.site.Point, Date: t.site.Date}))
		})
		table.Totals = nil // they are of all rows
	}
	table.RowCount = len(table.Rows)
	if len(a.Columns) == 0 {
		return table, nil
	}
	var picks []int
	for _, label := range a.Columns {
		column, err := table.column(t.site.Caption(label))
		if err != nil {
			return nil, err
		}
		picks = append(picks, column)
	}
	pick := func(row []string) []string { return mapped(picks, func(column int) string { return row[column] }) }
	table.Columns, table.Rows, table.Totals = pick(table.Columns), mapped(table.Rows, pick), mapped(table.Totals, pick)
	return table, nil
}

func (t *Table) column(label string) (int, error) {
	key := func(text string) string { return strings.ReplaceAll(value.Fold(text), " ", "") }
	unit := func(header string) string {
		name, _, _ := strings.Cut(key(header), "(")
		return name
	}
	for _, keyOf := range []func(string) string{key, unit} {
		var found []int
		for i, header := range t.Columns {
			if keyOf(header) == key(label) {
				found = append(found, i)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return 0, fault.New(fault.Ambiguous, "%d columns are headed %q", len(found), label).WithCandidates(t.Columns)
		}
	}
	return 0, fault.New(fault.NotFound, "the table has no column %q", label).WithCandidates(t.Columns)
}

// Text implements Result.
func (t *Table) Text() string {
	out := make(lines, 0, len(t.Rows)+8)
	out.add("%s%d of %d rows", strings.TrimPrefix(t.Title+": ", ": "), len(t.Rows), t.RowCount)
	out = append(append(out, tableRow(t.Columns)), mapped(t.Rows, tableRow)...)
	out.list("total", "\ntotal: ", mapped(t.Totals, tableRow))
	out.list("rows across the table", " · ", t.Notes)
	if t.SavedAs != "" {
		out.add("all %d rows saved as %s", t.RowCount, t.SavedAs)
	}
	if t.Cursor != "" {
		out.add("more rows: cursor %s", t.Cursor)
	}
	if t.Unseen != "" {
		out.add("not complete: %s", t.Unseen)
	}
	out.list("other tables", " · ", t.Others)
	return out.String()
}
