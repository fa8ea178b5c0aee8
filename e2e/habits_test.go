package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Habits of real systems, each cut down to the smallest page that shows it.

func TestHabitsOfMenus(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	tree := p.add(`<style>.kids { display: none; margin-left: 20px } .open .kids { display: block }</style><div role=tree class=menu>` +
		`<div class=node><div onclick="parentNode.classList.toggle('open')">AR</div><div class=kids><div onclick="go('AR')">Add</div></div></div>` +
		`<div class=node><div onclick="parentNode.classList.toggle('open')">AP</div><div class=kids><div onclick="go('AP')">Add</div></div></div>` +
		`</div><main id=m></main><script>let last; const go = (kind) => { if (last != kind) m.innerHTML = '<form onsubmit="return false">' + kind + ' Number <input> <button onclick="previousElementSibling.value = \'Added\'">Add</button></form>'; last = kind }</script>`)

	s.open(tree)
	require.Equal(t, "AP Number", s.open("AP > Add").Fields[0].Label)
	require.Equal(t, "AR Number", s.open("AR > Add").Fields[0].Label, "an open neighbour is no submenu")
	s.open("AR > Add")
	s.fill("AR Number", "first")
	require.Contains(t, s.click("Add").Text, "Added", "the form's button, not the tree's item")
	require.Contains(t, s.fails("rejected", "navigate", object{"to": "AR > Add"}).Text, "changed nothing")

	site := write(t, t.TempDir(), "site.yaml", "url: "+p.url+tree+"\naccounts: [{user: ann, password: ann-pass}]\nlogin: [navigate: "+tree+"]")
	s = newSetup(t, "--config", filepath.Dir(site)).serve(t)
	s.open("AR > Add")
	s.fill("AR Number", "first")
	require.Empty(t, s.open("AR > Add").Fields[0].Value, "with a login of its own, it starts again from home")
}

func TestHabitsOfForms(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	run := s.subtests(t)

	run("modules that load after a large redraw", func(*testing.T) {
		p.mux.HandleFunc("/module.js", func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(300 * time.Millisecond)
			_, _ = io.WriteString(w, `m.innerHTML = 'Name <input>'`)
		})
		s.open(p.add(`<button onclick="for (let i = 0; i < 4000; i++) m.append(document.createElement('i'));
			document.head.append(Object.assign(document.createElement('script'), {src: '/module.js'}))">Open</button><div id=m></div>`))
		s.click("Open")
		s.fill("Name", "x")
	})
	run("other captions in the table of the lines", func(t *testing.T) {
		s.open(p.add(form(`<table><tr><th>Amount<th>Account<th>Description<tr><td><input name=x><td><input name=x><td><input name=line>
			<tr><td><th>Notes<th>Internal Notes<tr><td><td><textarea name=x></textarea><td><textarea name=notes></textarea></table>`)))
		s.fill("Description", "d", "new")
		s.fill("Internal Notes", "n")
		s.click("Save")
		require.Equal(t, []string{"d", "n"}, []string{p.lastPost(t, "line"), p.lastPost(t, "notes")})
	})
	run("a line that goes on in a second row", func(t *testing.T) {
		line := `<tr><td><input name=x><td><input name=x><td><input name=x><td><input name=x><tr><td colspan=4><b>Serial No.</b> <input name=v>`
		s.open(p.add(form(`Serial No. <input name=v><table><tr><th>Part<th>Qty<th>Unit<th>Price` + strings.Repeat(line, 3) + `</table>`)))
		s.fill("Serial No.", "s2", 2)
		s.click("Save")
		require.Equal(t, ",,s2,", p.lastPost(t, "v"))
	})
	run("a table on a tab page that keeps its room", func(*testing.T) {
		s.open(p.add(`<div style="visibility: hidden"><table><tr><th>Number<th>Limit<tr><td><a href=#>C1</a><td>500</table></div>`))
		s.fails("not_found", "read_table", nil)
	})
	run("drawn buttons above and below", func(t *testing.T) {
		button := `<p><span><span role=button onclick="nextSibling.click()">Post</span><input type=submit name=v value=post style="position: absolute; left: -9999px"></span></p>`
		s.open(p.add(form(button + `Name <input>` + button)))
		s.click("Post")
		require.Equal(t, "post", p.lastPost(t, "v"))
	})
	run("clearing a box that then lists everything", func(t *testing.T) {
		s.open(p.add(form(`Part <input id=f name=v value=old oninput="l.hidden = false" onkeydown="if (event.key == 'Escape') l.hidden = true; if (event.key == 'Tab' && !l.hidden) { value = 'first'; l.hidden = true }">
			<ul id=l hidden style="position: absolute; top: 15px; left: 40px; background: #fff"><li>first<li>second</ul>`)))
		require.Empty(t, s.fill("Part", "").Value)
	})
	run("neither marks nor a drawn choice are messages", func(t *testing.T) {
		s.open(p.add(`Name <input> <p>Currency <span role=listbox aria-haspopup=true><span role=option class=validationLabel>USD</span></span>`))
		s.ok("screenshot", object{"marks": true})
		require.Empty(t, append(s.fill("Name", "x").Messages, s.ok("read_page", nil).Messages...))
	})
}

func TestHabitsOfOfficeSystems(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	run := s.subtests(t)

	run("a box of tags", func(t *testing.T) {
		page := p.add(form(`<div style="display: flex">Copy to: <div style="border: 1px solid; width: 400px"><input id=f style="border: 0; width: 60px"
			onkeydown="if (event.key == 'Backspace' && !value) previousElementSibling?.remove()" onblur="if (value) add(value); value = ''"></div></div><script>
			const add = (name) => f.insertAdjacentHTML('beforebegin', '<span data-value=' + (name == 'nobody' ? 'someone' : name) + '>Mr ' + name + ' <b onclick="parentNode.remove()">×</b></span>');
			document.forms[0].onformdata = (e) => document.querySelectorAll('[data-value]').forEach((tag) => e.formData.append('v', tag.dataset.value))</script>`))
		s.open(page)
		s.fails("rejected", "fill_erp_field", field("Copy to", "nobody"))
		require.Equal(t, "Mr ann", s.fill("Copy to", "ann").Value)
		s.fails("rejected", "fill_erp_field", field("Copy to", "nobody"))
		s.fill("Copy to", "ann\nbo\ncy")
		s.fill("Copy to", "cy\nann")
		s.click("Save")
		require.Equal(t, "ann,cy", p.lastPost(t, "v"))
	})
	run("a save that answers with the same form", func(t *testing.T) {
		p.mux.HandleFunc("/dates", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, map[string]string{"loud": "<ul><li>The date was moved</ul>"}[r.FormValue("v")]+`<form method=post>Name <input><button name=v value=loud>Save</button><button>Keep</button></form>`)
		})
		s.open("/dates")
		require.Contains(t, s.click("Keep").Text, "may have stored it")
		require.Contains(t, s.click("Save").Text, "new text: The date was moved")
	})
	run("a link in a message", func(t *testing.T) {
		require.Equal(t, []string{"Issue #66 created."}, s.open(p.add(`<div class=flash>Issue <a href=/66>#66</a> created.</div>`)).Messages)
	})
	run("ticks and records of two rows", func(t *testing.T) {
		record := `<tbody><tr><td>%s<td><span class=%s style="display: inline-block; width: 16px; height: 16px"></span><tr><td>Ann<td>today</tbody>`
		s.open(p.add(`<table><tr><th>Subject<th>Closed<tr><th>Owner<th>Created` + fmt.Sprintf(record, "A", "icon-checked") + fmt.Sprintf(record, "B", "icon-unchecked") + `</table>`))
		require.Equal(t, [][]string{{"A", "true", "Ann", "today"}, {"B", "", "Ann", "today"}}, s.ok("read_table", nil).Rows)
	})
	run("a matrix under one merged header", func(t *testing.T) {
		row := `<tr><td>%s<td><select name=x><option><option>on</select><td><select name=v><option><option>on</select>`
		s.open(p.add(form(`<table><thead><tr><th><th colspan=2>Status<tr><td><td>New<td>Done</thead>` + fmt.Sprintf(row, "Project") + fmt.Sprintf(row, "Owner") + `</table>`)))
		s.fails("ambiguous", "fill_erp_field", field("Done", "on"))
		s.fill("Done", "on", 2)
		s.click("Save")
		require.Equal(t, ",on", p.lastPost(t, "v"))
	})
	run("another column's text names no group", func(t *testing.T) {
		page := s.open(p.add(`<div style="display: flex"><div style="width: 700px"><p>Add watchers</p><p>Type <input></p></div><div><p><label><input type=checkbox>ann</label> <label><input type=checkbox>bo</label></p></div></div>`))
		require.NotContains(t, page.JSON, `"label":"Add watchers"`)
	})
	run("tags in a list, with a bare icon to take them away", func(t *testing.T) {
		s.open(p.add(form(`Groups <div style="border: 1px solid"><ul><li>North<i style="cursor: pointer; padding: 6px" onclick="parentNode.remove()"></i><input type=hidden name=v value=7></ul><input style="border: 0"></div>`)))
		s.fill("Groups", "")
		s.click("Save")
		require.Empty(t, p.lastPost(t, "v"))
	})
	run("radio buttons in a cell", func(t *testing.T) {
		s.open(p.add(form(`<table><tr><th>Type<th>Interval<tr><td><label><input type=radio name=v value=f checked>Flexible</label><label><input type=radio name=v value=s>Fixed</label><td><input><tr><td>None<td><input></table>`)))
		s.fill("Type", "Fixed", 1)
		require.Equal(t, [][]string{{"Fixed", ""}, {"None", ""}}, s.ok("read_table", nil).Rows)
	})
	run("a bar is not named after its icons", func(t *testing.T) {
		icon := `<span title=%s><a href=%s style="padding: 6px"><i></i></a></span>`
		s.open(p.add(`<div style="cursor: pointer">` + fmt.Sprintf(icon, "Help", "#") + fmt.Sprintf(icon, "Add", p.add("<title>New device</title>")) + `</div>`))
		require.Contains(t, s.click("Add").Text, "New device")
	})
	run("a lookup that answers an empty box with its first record", func(t *testing.T) {
		s.open(p.add(`Part <input onchange="if (!value) value = 'G-1'; ariaInvalid = value != 'G-1'">`))
		require.Contains(t, s.fails("rejected", "fill_erp_field", field("Part", "NOPE")).Text, `holds "NOPE"`)
	})
	run("a 401 after a login by hand", func(*testing.T) {
		p.mux.HandleFunc("/ended", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
		s.open(p.add(`Password <input type=password> <a href=` + p.add(`<button onclick="fetch('/ended', {method: 'POST'})">Save</button>`) + `>Login</a>`))
		s.fill("Password", "ann-pass")
		s.click("Login")
		s.fails("logged_out", "click", object{"label": "Save"})
	})
	run("a shown value of several lines", func(t *testing.T) {
		page := s.open(p.add(`<table><tr><th>Ship to<td><a href=#>Acme</a><br>1 Market Street<br>Springfield<tr><th>Terms<td>Net 30</table>
			<div><label>Bill to:</label><div>Birch<br>2 Elm Road</div></div><p>Thank you</p>
			<div style="display: flex; gap: 9px"><div><b>Owner:</b><br><b>Team:</b></div><div>Ann<br>North</div></div>`))
		var values []string
		for _, f := range page.Fields {
			values = append(values, f.Label+"="+f.Value)
		}
		require.Equal(t, []string{"Ship to=Acme 1 Market Street Springfield", "Terms=Net 30", "Bill to=Birch 2 Elm Road", "Owner=Ann", "Team=North"}, values)
	})
	run("namesake buttons by number", func(t *testing.T) {
		s.open(p.add(form(`<nav><a href=/other>Create</a></nav><p><button name=v value=1>Create</button><p><button name=v value=2>Create</button>`)))
		require.Contains(t, s.fails("ambiguous", "click", object{"label": "Create"}).Text, `within "#2"`)
		s.ok("click", object{"label": "Create", "within": "#2"})
		require.Equal(t, "2", p.lastPost(t, "v"))
	})
}

func TestSeparatorsInFlows(t *testing.T) {
	t.Parallel()
	p, folder := newPages(t), t.TempDir()
	page := p.add(`Debit <input id=d> <button onclick="fetch('/submit', {method: 'POST'}).then(() => { d.value = '105,00'; m.textContent = 'Stored' })">Save</button>
		<button onclick="fetch('/submit', {method: 'POST'})">Post</button><p id=m>`)
	steps := "steps: [navigate: " + page + ", fill: {Debit: '10.5'}, commit: Save, expect: Stored"
	write(t, folder, "site.yaml", "url: "+p.url)
	write(t, folder, "one.yaml", steps+"]")
	write(t, folder, "two.yaml", steps+", commit: Post, expect: Stored]")
	write(t, folder, "text.yaml", "read_only: true\nsteps: [navigate: "+p.add(`Total: <b>1.000,50</b> <p>Model <input>`)+", {fill: {Model: 2.5}, as_text: true}, read: {model: {field: Model, type: string}}]")
	s := newSetup(t, "--config", folder).serve(t)
	require.Equal(t, object{"model": "2.5"}, s.ok("run_flow", object{"flow": "text"}).Output)
	require.Equal(t, "partial", s.call("run_flow", object{"flow": "two", "request_id": "2"}).Status)
	require.Len(t, p.posts(), 1, "a number that one commit has misread stops the next")
	require.Contains(t, s.ok("run_flow", object{"flow": "one", "request_id": "1"}).Text, `Debit is now "105,00"`)
}

func TestACodeThatBecomesItsName(t *testing.T) {
	t.Parallel()
	p, folder := newPages(t), t.TempDir()
	page := p.add(`<script>const named = (box) => box.value = {C1: 'Acme', C2: 'Birch'}[box.value] ?? box.value</script>
		Payer <input onchange="named(this)"> Customer <input id=c> <button onclick="named(c)">Update</button>
		<button onclick="fetch('/submit', {method: 'POST'}).then(() => m.textContent = 'Stored')">Save</button><p id=m>`)
	write(t, folder, "site.yaml", "url: "+p.url)
	write(t, folder, "enter.yaml", "input: {code: string}\nsteps: [navigate: "+page+", {fill: {Customer: '${code}'}, becomes: Acme}, click: Update, commit: Save, expect: Stored]")
	s := newSetup(t, "--config", folder).serve(t)
	s.open(page)
	s.fails("rejected", "fill_erp_field", field("Payer", "C1"))
	s.fails("rejected", "fill_erp_field", with(field("Payer", "C2"), "becomes", "Acme"))
	require.Equal(t, "Acme", s.ok("fill_erp_field", with(field("Payer", "C1"), "becomes", "Acme")).Value)
	require.Contains(t, s.fails("rejected", "run_flow", object{"flow": "enter", "request_id": "2", "input": object{"code": "C2"}}).Text, "Birch")
	require.Empty(t, p.posts())
	s.ok("run_flow", object{"flow": "enter", "request_id": "1", "input": object{"code": "C1"}})
	require.Len(t, p.posts(), 1)
}

func TestAHomeThatBreaksOnItsWayToTheLogin(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	var loggedIn atomic.Bool
	p.mux.HandleFunc("/enter", func(http.ResponseWriter, *http.Request) { loggedIn.Store(true) })
	p.mux.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	p.mux.HandleFunc("/who", func(w http.ResponseWriter, _ *http.Request) {
		if !loggedIn.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	home := p.add(`<body><script>fetch('/who').then((r) => r.ok ? document.body.innerHTML = 'Name <input>' : fetch('/broken'))</script>`)
	login := p.add(`<button onclick="fetch('/enter').then(() => location = '` + home + `')">Enter</button>`)
	site := write(t, t.TempDir(), "site.yaml", "url: "+p.url+home+"\naccounts: [{user: ann, password: ann-pass}]\nlogin: [navigate: "+login+", click: Enter]")
	s := newSetup(t, "--config", filepath.Dir(site)).serve(t)
	require.Len(t, s.open(home).Fields, 1)
	loggedIn.Store(false)
	s.fails("logged_out", "navigate", object{"to": home})
	require.Len(t, s.open(home).Fields, 1)
}

func TestInitWithAThirdField(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	const asks = `<form method=post>User <input name=u> Password <input type=password name=p> Company <input name=c><button>Login</button></form>`
	p.mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.FormValue("c") != "" {
			http.Redirect(w, r, "/home", http.StatusSeeOther)
		}
		_, _ = io.WriteString(w, asks)
	})
	p.html["/home"] = "Welcome"
	setup, folder := newSetup(t), filepath.Join(t.TempDir(), "erp")
	setup.env = []string{"ERP_USER=ann", "ERP_PASSWORD=ann-pass"}
	_, stderr, status := setup.run(t, "init", p.url+"/login", folder)
	require.Equal(t, 1, status)
	require.Contains(t, stderr, `["Company"]`)
	setup.must(t, "init", p.url+"/login", folder, "--fill", "company=north")
	require.Contains(t, readDoc(t, filepath.Join(folder, "site.yaml")), `fill: {"Company": "north"}`)
}
