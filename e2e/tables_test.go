package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func tableOf(rows int) string {
	var html strings.Builder
	html.WriteString(`<table><tr><th>Order<th>Date<th>Customer<th>Part<th>Qty<th>Total</tr>`)
	for i := range rows {
		fmt.Fprintf(&html, `<tr><td>SO-%05d<td>2026-03-%02d<td>Customer %d<td>MAT-%04d<td>%d<td>%d.50</tr>`, i, 1+i%28, i%20, i%200, i%9, i)
	}
	return html.String() + `</table>`
}

func formOf(fields int) string {
	var html strings.Builder
	for i := range fields {
		if i%2 == 0 {
			html.WriteString("<tr>")
		}
		fmt.Fprintf(&html, `<td>Field %d:<td><input name=f%d>`, i, i)
	}
	return form("<table>" + html.String() + "</table>")
}

func TestTables(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	want := [][]string{{"A", "1"}, {"B", "2"}}
	for name, html := range map[string]string{
		"repeated header and a total": `<table><tr><th>Part<th>Qty<tr><td>A<td>1<tr><th>Part<th>Qty<tr><td>B<td>2<tr><td>Total<td>3</table>`,
		"inputs in cells":             `<table><tr><th>Part<th>Qty<tr><td><select><option>Z<option selected>A</select><td><input value=1><tr><td>B<td><input value=2></table>`,
		"plain header":                `<table><tr bgcolor=silver><td><b>Part</b><td><b>Qty</b><tr><td>A<td>1<tr><td>B<td>2</table>`,
		"divs":                        `<style>.r { display: flex } .r div { width: 90px }</style><div><div class="r head"><div>Part</div><div>Qty</div></div><div class=r><div>A</div><div>1</div></div><div class=r><div>B</div><div>2</div></div></div>`,
		"inside a layout table":       `<table><tr><td>Menu<td><table><tr><th>Part<th>Qty<tr><td>A<td>1<tr><td>B<td>2</table></table>`,
		"hidden column and row":       `<table><tr><th hidden>Id<th>Part<th>Qty<tr><td hidden>7<td>A<td>1<tr hidden><td>8<td>X<td>9<tr><td hidden>9<td>B<td>2</table>`,
	} {
		t.Run(name, func(t *testing.T) {
			s.t = t
			s.open(p.add(html))
			r := s.ok("read_table", nil)
			require.Equal(t, []string{"Part", "Qty"}, r.Columns)
			require.Equal(t, want, r.Rows)
			require.True(t, r.Complete)
		})
	}
	s.t = t

	t.Run("complete only when every row was seen", func(t *testing.T) {
		second := p.add(`<table><tr><th>Part<th>Qty<tr><td>B<td>2</table><a href="javascript:history.back()">1</a> <b>2</b>`)
		s.open(p.add(`<table><tr><th>Part<th>Qty<tr><td>A<td>1</table><b>1</b> <a href="` + second + `">2</a>`))
		require.False(t, s.ok("read_table", nil).Complete)
		all := s.ok("read_table", object{"all_pages": true})
		require.Equal(t, want, all.Rows)
		require.True(t, all.Complete)
		s.open(p.add(tableOf(3) + `<p>共 40 条`))
		require.False(t, s.ok("read_table", object{"all_pages": true}).Complete)
	})
	t.Run("a heading row is data", func(t *testing.T) {
		s.open(p.add(`<table><tr><th>Account<th>Name<tr><th>1000<th>ASSETS<tr><td>1060<td>Bank</table>`))
		require.Equal(t, [][]string{{"1000", "ASSETS"}, {"1060", "Bank"}}, s.ok("read_table", nil).Rows)
	})
	t.Run("filters", func(t *testing.T) {
		s.open(p.add(tableOf(40)))
		r := s.ok("read_table", object{"columns": []string{"total", "Order"}, "where": object{"Customer": "Customer 1"}})
		require.Equal(t, [][]string{{"1.50", "SO-00001"}, {"21.50", "SO-00021"}}, r.Rows)
		require.Contains(t, s.fails("not_found", "read_table", object{"columns": []string{"Sum"}}).Error.Candidates, "Total")
	})
	t.Run("saved cells stay text", func(t *testing.T) {
		s.open(p.add(`<table><tr><th>Code<th>Note<tr><td>007<td>=1+1<tr><td>-5<td>@SUM(A1)</table>`))
		text, err := os.ReadFile(s.ok("read_table", object{"save_as": "t.csv"}).SavedAs)
		require.NoError(t, err)
		require.Equal(t, "\ufeffCode,Note\n007,'=1+1\n-5,'@SUM(A1)\n", string(text))
		book, err := excelize.OpenFile(s.ok("read_table", object{"save_as": "t.xlsx"}).SavedAs)
		require.NoError(t, err)
		rows, err := book.GetRows("Sheet1")
		require.NoError(t, err)
		require.Equal(t, []string{"007", "=1+1"}, rows[1])
		formula, err := book.GetCellFormula("Sheet1", "B2")
		require.NoError(t, err)
		require.Empty(t, formula)
		s.fails("invalid_input", "read_table", object{"save_as": "../t.csv"})
	})
}

func TestLargePages(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	setup := newSetup(t, "--url", p.url)
	setup.binary = plainBinary
	s := setup.serve(t)

	s.open(p.add(tableOf(10_000)))
	var rows [][]string
	for arguments := (object{"limit": 1000}); ; {
		r := s.ok("read_table", arguments)
		rows, arguments = append(rows, r.Rows...), object{"limit": 1000, "cursor": r.Cursor}
		require.Equal(t, r.Cursor == "", r.Complete)
		if r.Complete {
			break
		}
	}
	require.Len(t, rows, 10_000)
	require.Equal(t, "SO-09999", rows[9999][0])

	require.Len(t, s.open(p.add(formOf(1000))).Fields, 1000)
	var fields []object
	for i := range 1000 {
		fields = append(fields, field(fmt.Sprint("Field ", i), fmt.Sprint("v", i)))
	}
	s.ok("fill_form", object{"fields": fields})
	s.click("Save")
	for i := range 1000 {
		require.Equal(t, fmt.Sprint("v", i), p.lastPost(t, fmt.Sprint("f", i)))
	}

	require.Contains(t, s.fails("invalid_input", "navigate", object{"to": p.add(`<table><tr><th>A<th>B` + strings.Repeat(`<tr hidden>`, 100_001))}).Text, "at most 100000")
	s.fails("invalid_input", "fill_form", object{"fields": append(fields, append(fields, fields...)...)})
	s.fails("invalid_input", "read_table", object{"limit": 1001})
}
