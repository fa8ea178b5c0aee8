package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Habits of kits that are too large or not free enough to install, each on a small page of our own.

const gridStyle = `<style>table { border-collapse: collapse; table-layout: fixed; width: 200px } td, th { padding: 0; width: 100px; height: 24px }
	.box { position: relative } .over { position: absolute; top: 0; left: 0; background: #fff }</style>`

func TestHabitsOfGrids(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	run := s.subtests(t)
	const head, body = `<tr><th>Part<th>Qty`, `<tr><td>A<td>1<tr><td>B<td>2`
	each := func(format string) string { return fmt.Sprintf(format, "A", 1) + fmt.Sprintf(format, "B", 2) }

	for name, html := range map[string]string{
		"a table for each row, under drawn headers": `<div role=grid><div role=row><div style="display: flex"><div role=columnheader style="width: 100px">Part</div><div role=columnheader>Qty</div></div></div><div>` +
			each(`<table role=presentation><tr role=row><td role=gridcell>%s<td role=gridcell>%d</table>`) + `</div></div>`,
		"a table in a box for each row":    `<div><table><thead>` + head + `</table><div>` + each(`<div class=grid-row><table><tr><td>%s<td>%d</table></div>`) + `</div></div>`,
		"a hidden header under its copy":   `<div class=box><table><thead style="visibility: hidden">` + head + `<tbody>` + body + `</table><table class=over><thead>` + head + `</table></div>`,
		"a header under its earlier copy":  `<div class=box><table class=over><thead>` + head + `</table><table><thead>` + head + `<tbody>` + body + `</table></div>`,
		"a row that only fills the height": `<table>` + head + body + `<tr role=presentation><td><td></table>`,
		"one frozen column, laid over": `<div class=box><div><table><thead>` + head + `<tbody>` + each(`<tr><td><span style="visibility: hidden">%s</span><td>%d`) + `</table></div>` +
			`<div class=over><table style="width: 100px"><thead><tr><th>Part<tbody><tr><td>A<tr><td>B</table></div></div>`,
		"drawn column by column": `<style>.head, [role=rowgroup] { display: flex } .head>*, [role=gridcell] { width: 100px }</style><div><div class=head><div>Part</div><div>Qty</div></div><div><div role=rowgroup>` +
			`<div>` + each(`<div role=gridcell aria-rowindex=%[2]d>%[1]s</div>`) + `</div><div>` + each(`<div role=gridcell aria-rowindex=%[2]d>%[2]d</div>`) + `</div></div></div></div>`,
	} {
		run(name, func(t *testing.T) {
			s.open(p.add(gridStyle + html))
			r := s.ok("read_table", object{"table": "Part"})
			require.Equal(t, [][]string{{"A", "1"}, {"B", "2"}}, r.Rows)
			require.True(t, r.Complete)
		})
	}
	run("an empty list is whole only if nothing like a row stands under it", func(t *testing.T) {
		const empty = gridStyle + `<div class=box><table><thead>` + head + `</table>`
		for under, whole := range map[string]bool{
			`<u class=over style="top: 28px">A</u><u class=over style="top: 28px; left: 110px">1</u>`: false,
			`<span style="margin-right: 50px">0 records</span><span>Page 1 of 1</span>`:               true,
			`<div>Nothing was found</div>`: true,
		} {
			s.open(p.add(empty + under + `</div>`))
			require.Equal(t, whole, s.ok("read_table", nil).Complete, under)
		}
	})
	run("more rows than it draws, with no way to them", func(t *testing.T) {
		s.open(p.add(`<table aria-rowcount=300>` + head + body + `</table>`))
		require.False(t, s.ok("read_table", nil).Complete)
	})
	run("a virtual list with no scroll bar, and rows of two heights", func(t *testing.T) {
		s.open(p.add(gridStyle + `<div><table><thead>` + head + `</table><div id=view style="height: 200px; overflow: hidden"><div style="height: 3000px"><table id=rows class=box></table></div></div></div><script>
			const topOf = (i) => i < 50 ? i * 24 : 1200 + (i - 50) * 36, all = [...Array(100).keys()];
			(view.onscroll = () => {
				const shown = all.filter((i) => topOf(i + 1) > view.scrollTop && topOf(i) < view.scrollTop + 200);
				rows.style.top = topOf(shown[0]) + 'px';
				rows.innerHTML = shown.map((i) => '<tr aria-rowindex=' + (i + 2) + ' style="height: ' + (topOf(i + 1) - topOf(i)) + 'px"><td>P' + i + '<td>' + i).join('');
			})()</script>`))
		r := s.ok("read_table", object{"limit": 200})
		require.Len(t, r.Rows, 100)
		require.Equal(t, []string{"P77", "77"}, r.Rows[77])
	})
	run("a cell that a click turns over", func(t *testing.T) {
		s.open(p.add(`<table><tr><th>Part<th>Rush<th>State` + strings.Repeat(`<tr><td>A<td><span class=grid-checkcolumn style="padding: 8px" onclick="classList.toggle('grid-checkcolumn-checked')"></span>
			<td onclick="textContent = textContent.trim() == 'open' ? 'held' : 'open'">open`, 2) + `</table>`))
		s.fill("Rush", "true", 2)
		s.fill("State", "held", 1)
		require.Contains(t, s.fails("rejected", "fill_erp_field", field("State", "done", 2)).Text, "has changed it")
		require.Equal(t, [][]string{{"A", "false", "held"}, {"A", "true", "held"}}, s.ok("read_table", nil).Rows)
	})
	run("fills follow their lines, and a line that goes is missed", func(t *testing.T) {
		line := `<tr><td>%s<td><input value=1><td><a href=# onclick="closest('tr').remove()">Remove</a>`
		s.open(p.add(`<table><tr><th>Part<th>Qty<th>Action` + fmt.Sprintf(line+line+line+line, "A", "B", "C", "C") + `</table>`))
		s.fill("Qty", "7", 2)
		s.fill("Qty", "8", 3)
		s.fill("Qty", "8", 4)
		require.NotContains(t, s.ok("click", object{"label": "Remove", "row": 1}).Text, "overwritten")
		require.Contains(t, s.ok("click", object{"label": "Remove", "row": 2}).Text, `not "8"`, "its twin does not stand for both")
	})
}

func TestHabitsOfWidgets(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	run := s.subtests(t)
	const floats = `position: absolute; top: 30px; left: 50px; background: #fff;`
	calendar := func(onDay string) string {
		return `Due Date <input id=f onfocus="c.hidden = false" onchange="value = ''"><div id=c hidden style="` + floats + `width: 200px" onmousedown="return false">
			<i style="cursor: pointer; padding: 0 6px" title="Previous Month"></i><span id=m>January 2027</span><i style="cursor: pointer; padding: 0 6px" class=opens-list></i>
			<i style="cursor: pointer; padding: 0 6px" title="Next Month" onclick="m.textContent = 'February 2027'"></i><div id=d></div></div>
			<script>for (let i = 1; i < 29; i++) d.insertAdjacentHTML('beforeend', '<b style="display: inline-block; width: 28px">' + i + '</b>');
			d.onclick = (e) => { c.hidden = true; ` + onDay + ` }</script>`
	}

	run("the arrow of a month's name turns nothing", func(t *testing.T) {
		s.open(p.add(calendar(`f.value = e.target.textContent + ' ' + m.textContent`)))
		require.Equal(t, "14 February 2027", s.fill("Due Date", "2027-02-14").Value)
	})
	run("a date that leaves the box empty is no success", func(*testing.T) {
		s.open(p.add(calendar("")))
		s.fails("rejected", "fill_erp_field", field("Due Date", "2027-01-14"))
	})
	run("a number box that gives way to its twin", func(t *testing.T) {
		s.open(p.add(form(`Amount <span><input id=shown type=text onfocus="setTimeout(() => { hidden = true; typed.hidden = false; typed.focus() })"><input id=typed type=text name=v hidden
			onblur="shown.value = value; shown.hidden = false; hidden = true"></span>`)))
		s.fill("Amount", "12.5")
		s.click("Save")
		require.Equal(t, "12.5", p.lastPost(t, "v"))
	})
	run("a mark that stays until the next save", func(*testing.T) {
		s.open(p.add(`Title <input aria-invalid=true> Mail <input oninput="ariaInvalid = true">`))
		s.fill("Title", "x")
		s.fails("rejected", "fill_erp_field", field("Mail", "x"))
	})
	run("a cross in the frame empties a choice", func(t *testing.T) {
		box := `%s <span style="border: 1px solid"><input readonly value=Acme style="border: 0"><i class=clear style="padding: 0 6px" onclick="previousElementSibling.value = '%s'"></i></span> `
		s.open(p.add(fmt.Sprintf(box+box, "Payer", "", "Agent", "(none)")))
		require.Empty(t, s.fill("Payer", "").Value)
		require.Contains(t, s.fails("rejected", "fill_erp_field", field("Agent", "")).Text, "cross has been pressed")
	})
	run("a list inside a wrapper that lies on its field", func(t *testing.T) {
		s.open(p.add(`Unit <input id=f readonly onclick="w.hidden = false"><div id=w hidden style="position: absolute; top: 8px; left: 40px; width: 150px; height: 20px; pointer-events: none">
			<ul style="` + floats + `pointer-events: auto" onclick="f.value = event.target.textContent; w.hidden = true"><li>kg box<li>kg</ul></div>`))
		require.Equal(t, "kg", s.fill("Unit", "kg").Value)
	})
	run("a list that another field has left open", func(t *testing.T) {
		s.open(p.add(`From <input id=f readonly onclick="l.hidden = false"> To <input readonly style="width: 50px" onmousedown="l.className += 'x'; return false">
			<ul id=l hidden style="` + floats + `width: 300px" onclick="f.value = event.target.textContent"><li>North<li>South</ul>`))
		s.fill("From", "North")
		s.fails("readonly", "fill_erp_field", field("To", "South"))
		require.Equal(t, "North", s.ok("read_page", nil).Fields[0].Value)
	})
}
