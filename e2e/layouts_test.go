package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Many of these contain one another.
var captionPools = [][]string{
	{"Qty", "Ship Qty", "Qty Unit", "Name", "Last Name", "Name of Bank", "Date", "Due Date", "Price", "List Price", "City", "Code", "Post Code", "Notes", "Tax"},
	{"数量", "发货数量", "数量单位", "名称", "客户名称", "日期", "交货日期", "单价", "含税单价", "物料编码", "旧物料编码", "备注", "仓库", "税率"},
}

// generated is one field of a generated form. Its control is named by its index.
type generated struct {
	caption, shown, control, value string
	shownOnly                      bool
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func generateFields(random *rand.Rand) []generated {
	pool := slices.Clone(pick(random, captionPools...))
	random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	dress, colon := pick(random, "%s", "%s", "<b>%s</b>", "<span>%s</span>", "<font color=navy>%s</font>"), pick(random, "", ":", "：")
	fields := make([]generated, 4+random.IntN(7))
	for i := range fields {
		f := generated{caption: pool[i], value: fmt.Sprint("v", i)}
		text := f.caption
		if chars := strings.Split(text, ""); len(chars) == 2 && random.IntN(2) == 0 {
			text = strings.Join(chars, "&nbsp;&nbsp;")
		}
		f.shown = fmt.Sprintf(dress, text+pick(random, "", "", "", " (kg)")+colon)
		f.shown = fmt.Sprintf(pick(random, "%s", "%s", "<i style=color:red>*</i>%s", "%s <i style=color:red>*</i>"), f.shown)
		switch random.IntN(9) {
		case 0:
			f.control = fmt.Sprintf(`<select name=f%d><option>-<option>v%d</select>`, i, i)
		case 1:
			f.control = fmt.Sprintf(`<textarea name=f%d cols=14 rows=%d></textarea>`, i, 1+random.IntN(3))
		case 2:
			f.control, f.value = fmt.Sprintf(`<input type=checkbox name=f%d value=true>`, i), "true"
		case 3:
			f.control, f.shownOnly = "12.50", true
		default:
			f.control = fmt.Sprintf(`<input name=f%d size=%d>`, i, 6+random.IntN(9)) + pick(random, "", "", "", " pcs", ` <a href="#">?</a>`)
		}
		// Decoys: the same caption, or a control, where nobody can see it.
		f.control += pick(random, "", "", "", `<input type=hidden name=h>`, `<span hidden>`+pool[0]+` <input name=decoy></span>`, `<input name=decoy style="position: absolute; left: -9999px">`)
		fields[i] = f
	}
	return fields
}

func each(fields []generated, format string) (html string) {
	for _, f := range fields {
		html += strings.NewReplacer("CAPTION", f.shown, "CONTROL", f.control).Replace(format)
	}
	return html
}

// layouts draw one line of fields each.
var layouts = map[string]func(random *rand.Rand, line []generated, y int) string{
	"cells": func(random *rand.Rand, line []generated, _ int) string {
		return "<tr>" + each(line, "<td align=right>CAPTION<td colspan="+pick(random, "1", "1", "3")+">CONTROL")
	},
	"header cells": func(_ *rand.Rand, line []generated, _ int) string {
		return "<tr valign=top>" + each(line, "<th>CAPTION<td>CONTROL")
	},
	"nested tables": func(_ *rand.Rand, line []generated, _ int) string {
		return "<tr>" + each(line, "<td><table><tr><td>CAPTION<td>CONTROL</table>")
	},
	"row above": func(_ *rand.Rand, line []generated, _ int) string {
		return "<tr>" + each(line, "<td>CAPTION") + "<tr valign=top>" + each(line, "<td>CONTROL")
	},
	"line above": func(_ *rand.Rand, line []generated, _ int) string {
		return "<tr valign=top>" + each(line, "<td>CAPTION<br>CONTROL")
	},
	"div flex": func(_ *rand.Rand, line []generated, _ int) string {
		return `<div style="display: flex; margin: 6px">` + each(line, `<div style="width: 130px">CAPTION</div><div style="width: 210px">CONTROL</div>`) + "</div>"
	},
	"div stacked": func(_ *rand.Rand, line []generated, _ int) string {
		return `<div style="display: flex; margin: 6px">` + each(line, `<div style="width: 220px"><div>CAPTION</div><div>CONTROL</div></div>`) + "</div>"
	},
	"div absolute": func(random *rand.Rand, line []generated, y int) string {
		var parts []string
		for x, f := range line {
			const place = `<div style="position: absolute; left: %dpx; top: %dpx">%s</div>`
			parts = append(parts, fmt.Sprintf(place, 10+x*360, 60+y*64, f.shown), fmt.Sprintf(place, 150+x*360, 58+y*64, f.control))
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return strings.Join(parts, "")
	},
}

// TestGeneratedLayouts judges the finder by what the form posts. It may miss a field, but never pick a wrong one.
func TestGeneratedLayouts(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	setup := newSetup(t, "--url", p.url)
	setup.binary = plainBinary
	s := setup.serve(t)
	var asked, missed int
	for name, layout := range layouts {
		for seed := range uint64(25) {
			random := rand.New(rand.NewPCG(seed, uint64(len(name))))
			fields, html := generateFields(random), ""
			for y, line := range slices.Collect(slices.Chunk(fields, 1+random.IntN(3))) {
				html += layout(random, line, y)
			}
			if !strings.HasPrefix(name, "div") {
				html = "<table cellpadding=3>" + html + "</table>"
			}
			s.open(p.add(`<form method=post action=/submit><button>Save</button>` + html + `</form>`))
			filled := map[int]bool{}
			for _, i := range random.Perm(len(fields)) {
				r := s.call("fill_erp_field", field(fields[i].caption, fields[i].value))
				if filled[i] = !r.IsError; fields[i].shownOnly {
					assert.True(t, r.IsError, "%s, seed %d: %s is only shown: %s", name, seed, fields[i].caption, html)
				} else if asked++; r.IsError {
					missed++
					t.Logf("%s, seed %d: %s", name, seed, r.Error.Message)
				}
			}
			s.click("Save")
			require.Empty(t, strings.Trim(p.lastPost(t, "decoy"), ","))
			for i, f := range fields {
				if !filled[i] {
					f.value = ""
				}
				assert.Equal(t, f.value, strings.TrimPrefix(p.lastPost(t, fmt.Sprint("f", i)), "-"), "%s, seed %d, %s: %s", name, seed, f.caption, html)
			}
		}
	}
	t.Logf("%d of %d fields found", asked-missed, asked)
	require.LessOrEqual(t, missed*50, asked)
}
