package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

func form(inner string) string {
	return `<form method="post" action="/submit">` + inner + `<p><button>Save</button></form>`
}

func (p *pages) lastPost(t *testing.T, name string) string {
	t.Helper()
	posts := p.posts()
	require.NotEmpty(t, posts)
	return strings.Join(posts[len(posts)-1][name], ",")
}

// TestWidgets fills one field on each page, saves, and checks what is posted as "v".
func TestWidgets(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	picker := p.add(`Keyword <input id=q> <button onclick="draw()">Search</button><table id=t></table><script>
		const draw = () => t.innerHTML = '<tr><th>Code<th>Name' + Array.from({length: 90}, (_, i) => ['V' + i, 'Vendor ' + i]).filter((v) => v.join().includes(q.value)).slice(0, 12)
			.map(([code, name]) => '<tr ondblclick="opener.take(\'' + code + '\', \'' + name + '\'); window.close()"><td>' + code + '<td>' + name).join(''); draw()</script>`)
	people := p.add(`<table><tr><th><th>Name</tr><tr><td><input type=radio name=r value=7><td>Li Wei Min</tr><tr><td><input type=radio name=r value=8><td>Li Wei</tr></table>`)
	for _, c := range []struct{ name, html, label, value, posted string }{
		{"multi-select", `Tags <select name=v multiple><option selected>a<option>b<option>c</select>`, "Tags", "b\nc", "b,c"},
		{"option by its code", `Account <select name=v><option><option value=1>10601--Cash<option value=2>1060--Bank</select>`, "Account", "1060", "2"},
		{"native date", `Due <input type=date name=v>`, "Due", "2027-03-04", "2027-03-04"},
		{"native date and time", `Due <input type=datetime-local name=v>`, "Due", "2027-03-04 14:30", "2027-03-04T14:30"},
		{"date in the advertised format", `Due <input name=v placeholder="dd.mm.yyyy">`, "Due", "2027-03-04", "04.03.2027"},
		{"date as the page's others", `Order Date <input value="25/12/2026"> Due Date <input name=v>`, "Due Date", "2027-03-04", "04/03/2027"},
		{"date-like text stays text", `Reference <input name=v> Order Date <input value="25/12/2026">`, "Reference", "2027-03-04", "2027-03-04"},
		{"number with the page's comma", `Total: <b>1.000,50</b> <p>Qty <input name=v style="text-align: right">`, "Qty", "2.5", "2,5"},
		{"number-like text stays text", `Total: <b>1.000,50</b> <p>Version <input name=v>`, "Version", "2.5", "2.5"},
		{"a fraction in a plain box, with the page's comma", `Total: <b>1.000,50</b> <p>Weight <input name=v>`, "Weight", "1.125", "1,125"},
		{"the comma of a total with no caption", `Debit <input name=v><hr><p style="margin-top: 80px">0,00`, "Debit", "10.5", "10,5"},
		{"a switch whose ARIA state is stale", `Active <input type=checkbox name=v value=on aria-checked=false>`, "Active", "true", "on"},
		{"a button with a list", `Kind <x-pick style="position: relative"><button type=button onclick="l.hidden = false">One</button><input type=hidden name=v value=1>
			<ul id=l hidden style="position: absolute; left: 0; background: #fff" onclick="previousSibling.previousSibling.value = event.target.value; parentNode.firstChild.textContent = event.target.textContent; hidden = true"><li value=1>One<li value=2>Two</ul></x-pick>`, "Kind", "Two", "2"},
		{"a list that says what it is for", `<select name=v><option value=0>Choose an action<option value=1>Delete</select>`, "Choose an action", "Delete", "1"},
		{"a tall list of radio buttons", `<div style="display: flex; align-items: center"><div>Start page</div><div><label><input type=radio name=v value=a>Console</label><br><br><br><label><input type=radio name=v value=b>Graphs</label></div></div>`, "Start page", "Graphs", "b"},
		{"caption to the right", `<input name=x> First <input name=v> Second`, "Second", "b", "b"},
		{"one caption names the first of a run", `Amount <input name=v><select name=x><option>USD</select>`, "Amount", "5", "5"},
		{"unit, hot key and full width", `<table><tr><td>Ｗｅｉｇｈｔ (kg)(<u>W</u>)：<td><input name=v></table>`, "weight", "5", "5"},
		{"label whose for is a slip", `<p><label for=a>First</label> <input id=a name=x><p><label for=a>Second</label> <input name=v>`, "Second", "b", "b"},
		{"text is for the text field, not its namesake box", `Notes <input name=v><p><input type=checkbox name=x> Notes`, "Notes", "n", "n"},
		{"under a caption with no value", `<table><tr><th>DCN<td><tr><th>Description<td><input name=v></table>`, "Description", "d", "d"},
		{"in a table under a table of one cell", `<table><tr><th>Accounts</table><table><tr><td><table><tr><th>Credit Limit<td><input name=v></table></table>`, "Credit Limit", "5", "5"},
		{"second line of an address", `<table><tr><th>Address<td><input name=x><tr><th><td><input name=v></table>`, "Address #2", "d", "d"},
		{"caption in two pieces", `<table><tr><th>Terms<td>Net <input name=v> days</table>`, "Terms Net", "30", "30"},
		{"hours shown with minutes", `Time <input name=v onchange="value = '1:30'">`, "Time", "1.5", "1:30"},
		{"transparent radio buttons", `Size: <input id=a type=radio name=v value=s style="opacity: 0"><label for=a>Small</label> <input id=b type=radio name=v value=l style="opacity: 0"><label for=b>Large</label>`, "Size", "Large", "l"},
		{"boxes in a list that scrolls", `<div style="display: flex"><label>Sites</label><div style="overflow: auto; height: 80px"><p><label><input type=checkbox name=v value=n>North</label><p><label><input type=checkbox name=v value=s>South</label></div></div>`, "Sites", "South", "s"},
		{"the legend of one field", `<fieldset><legend>Notes</legend><div><a href=#>Edit</a></div><textarea name=v></textarea></fieldset>`, "Notes", "n", "n"},
		{"open shadow root", `<div id=h></div><input type=hidden name=v><script>h.attachShadow({mode: 'open'}).innerHTML = 'Code <input oninput="document.forms[0].v.value = this.value">'</script>`, "Code", "x1", "x1"},
		{"rich text in a frame", `<table><tr><td>Body<td><iframe id=e></iframe></table><input type=hidden name=v><script>e.contentDocument.designMode = 'on'; document.forms[0].onsubmit = () => { document.forms[0].v.value = e.contentDocument.body.innerText.replace(/\s+/g, '/') }</script>`, "Body", "one\ntwo", "one/two"},
		{"div select", `<div style="display: flex">Colour <div id=f style="border: 1px solid; width: 120px; cursor: pointer" onclick="l.hidden = false">-</div><input type=hidden name=v></div>
			<div id=l hidden style="position: absolute; left: 50px; background: #fff" onclick="f.textContent = document.forms[0].v.value = event.target.textContent; l.hidden = true"><div>Red Oak</div><div>Red</div></div>`, "Colour", "Red", "Red"},
		{"virtual option list", `City <input id=f readonly onclick="l.hidden = false; draw()"><input type=hidden name=v>
			<div id=l hidden style="position: absolute; height: 200px; width: 200px; overflow: auto; background: #fff" onscroll="draw()"><div id=in_ style="height: 4000px; position: relative"></div></div><script>
			const draw = () => { const from = Math.floor(l.scrollTop / 20); in_.innerHTML = Array.from({length: 11}, (_, i) => '<div style="position: absolute; top: ' + (from + i) * 20 + 'px">Town ' + (from + i) + '</div>').join('') };
			l.onclick = (e) => { f.value = e.target.textContent; document.forms[0].v.value = f.value.slice(5); l.hidden = true }</script>`, "City", "Town 150", "150"},
		{"pick-up window with a search", `<table><tr><td>Vendor<td><input id=f readonly><input type=hidden name=v> <img width=16 height=16 onclick="window.open('` + picker + `')"></table>
			<script>function take(code, name) { f.value = name; document.forms[0].v.value = code }</script>`, "Vendor", "V77", "V77"},
		{"name in a span, and a dialog whose OK is outside its frame", `<table><tr><td>Approver<td><button type=button style="width: 20px; height: 20px" onclick="d.hidden = false"></button><span id=n></span><input type=hidden name=v></table>
			<div id=d hidden style="position: fixed; left: 500px; top: 200px; background: #fff"><iframe id=w src="` + people + `"></iframe><p><input type=button value="确定"
			onclick="const r = w.contentDocument.querySelector(':checked'); document.forms[0].v.value = r.value; n.textContent = r.closest('tr').textContent; d.hidden = true"></div>`, "Approver", "Li Wei", "8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s.t = t
			s.open(p.add(form(c.html)))
			s.fill(c.label, c.value)
			s.click("Save")
			require.Equal(t, c.posted, p.lastPost(t, "v"))
		})
	}
}

func TestRefusedFills(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	for _, c := range []struct{ name, html, label, value, code, says string }{
		{"part of a caption", `Ship Qty <input name=v value=old>`, "Qty", "1", "not_found", "Ship Qty"},
		{"another hint", `Price (gross) <input name=v value=old>`, "Price (net)", "1", "not_found", "Price (gross)"},
		{"two hints", `Price (gross) <input name=v value=old> Price (net) <input>`, "Price", "1", "ambiguous", "2 fields"},
		{"disabled", `Code <input disabled><input type=hidden name=v value=old>`, "Code", "1", "readonly", "disabled"},
		{"completed", `Name <input name=v value=old onchange="if (value == 'Acme') value = 'Acme Trading'">`, "Name", "Acme", "rejected", "Acme Trading"},
		{"zeros dropped", `Code <input name=v value=old onchange="value = value.replace(/^0+/, '')">`, "Code", "007", "rejected", `made it "7"`},
		{"other hours", `Time <input name=v value=old onchange="if (value == '1.3') value = '1:30'">`, "Time", "1.3", "rejected", "1:30"},
		{"a fraction where only dates hint at a comma", `Date <input value=25.12.2026> Debit <input name=v value=old>`, "Debit", "10.5", "ambiguous", "decimal comma"},
		{"no such option", `Size <select name=v><option>old<option>Large box</select>`, "Size", "Large", "not_found", "Large box"},
		{"no such day", `Due Date <input name=v value=old>`, "Due Date", "2027-02-31", "invalid_input", "no such date"},
		{"closed tab page", `<div><a href=#>Main</a> <a href=#>Bank</a></div><div>Name <input name=v value=old></div><div hidden>IBAN <input></div>`, "IBAN", "1", "not_found", `click "Bank" first`},
		{"file outside the folder", `File <input type=file><input type=hidden name=v value=old>`, "File", "../erpclerk.db", "denied", "upload folder"},
		{"showModalDialog", `Buyer <input name=v value=old readonly onclick="showModalDialog('/')">`, "Buyer", "x", "readonly", "showModalDialog, which Chromium does not have"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s.t = t
			s.open(p.add(form(c.html)))
			require.Contains(t, s.fails(c.code, "fill_erp_field", field(c.label, c.value)).Text, c.says)
			s.click("Save")
			require.Equal(t, "old", p.lastPost(t, "v"))
		})
	}
}

func TestEffects(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	setup := newSetup(t, "--url", p.url)
	s := setup.serve(t)
	run := s.subtests(t)

	run("a later fill undoes an earlier one", func(t *testing.T) {
		s.open(p.add(`Price <input id=a> Part <input onchange="a.value = '11.00'">`))
		s.fill("Price", "9.5")
		r := s.fill("Part", "X")
		require.True(t, strings.HasPrefix(r.Text, `overwritten: <erp-data>Price is now "11.00", not "9.5"`), r.Text)
		require.Empty(t, s.fill("Price", "9.5").Overwritten)
	})
	run("fill_form says what it filled", func(t *testing.T) {
		s.open(p.add(`A <input> B <input>`))
		r := s.fails("not_found", "fill_form", object{"fields": []object{field("A", "1"), field("C", "2"), field("B", "3")}})
		require.Contains(t, r.Text, "A = 1")
		require.Empty(t, s.ok("read_page", nil).Fields[1].Value)
	})
	run("a message that flashed", func(t *testing.T) {
		s.open(p.add(`<button onclick="const m = document.createElement('div'); m.className = 'toast'; m.textContent = 'Over the limit'; document.body.append(m); setTimeout(() => m.remove(), 1)">Go</button>`))
		require.Equal(t, []string{"Over the limit"}, s.click("Go").Messages)
	})
	run("a mask is awaited, a heartbeat and a poll are not", func(t *testing.T) {
		p.mux.HandleFunc("/news", func(http.ResponseWriter, *http.Request) { time.Sleep(100 * time.Millisecond) })
		s.open(p.add(`Result <input id=r><div id=m hidden style="position: fixed; inset: 0"></div><button onclick="m.hidden = false; setTimeout(() => { r.value = 'done'; m.hidden = true }, 900);
			(function beat() { setTimeout(beat, 50) })(); (function ask() { fetch('/news?t=' + Date.now()).then(ask) })()">Go</button>`))
		require.Contains(t, s.click("Go").Text, "Result = done")
		s.fill("Result", "again")
	})
	run("a slow chain of promise steps is awaited", func(t *testing.T) {
		s.open(p.add(`Result <input id=r><button onclick="let n = 0; (function step() { for (const t = Date.now(); Date.now() - t < 10;); n++ < 30 ? setTimeout(step) : r.value = 'done' })()">Go</button>`))
		require.Contains(t, s.click("Go").Text, "Result = done")
	})
	run("hover menu", func(t *testing.T) {
		target := p.add(`<title>Orders</title>Number <input>`)
		s.open(p.add(`<style>li ul { display: none } li:hover > ul { display: block }</style><ul><li><a href="/wrong">Sales</a><ul><li>Reports<ul><li><a href="` + target + `">Orders</a></ul></ul></ul>`))
		require.Contains(t, s.open("Sales > Reports > Orders").Text, "page: Orders")
		s.open(p.add(`<ul><li onmouseover="sub.hidden = false">Sales<ul id=sub hidden><li><a href="` + target + `">Orders</a></ul></ul>`))
		require.Equal(t, []string{"Orders"}, s.click("Sales").Appeared)
	})
	run("frame of another origin", func(t *testing.T) {
		other := newPages(t)
		origin := strings.Replace(other.url, "127.0.0.1", "localhost", 1)
		s := newSetup(t, "--url", p.url, "--allow-origin", origin).serve(t)
		inner := origin + other.add(form(`City <input name=v> Name <input>`))
		s.open(p.add(`Name <input><div style="height: 1500px"></div><iframe style="margin-left: 200px; width: 600px" src="` + inner + `"></iframe>`))
		s.fails("ambiguous", "fill_erp_field", field("Name", "x"))
		s.fill("City", "Ningbo")
		s.click("Save")
		require.Equal(t, "Ningbo", other.lastPost(t, "v"))
	})
	run("upload and download", func(t *testing.T) {
		p.mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
			file, header, err := r.FormFile("v")
			if assert.NoError(t, err) {
				w.Header().Set("Content-Disposition", "attachment; filename=copy-"+header.Filename)
				_, _ = io.Copy(w, file)
			}
		})
		write(t, filepath.Join(setup.data, "uploads"), "a.txt", "content")
		s.open(p.add(`<form method=post action=/echo enctype=multipart/form-data>Attachment <input type=file name=v><button>Send</button></form>`))
		s.fill("Attachment", "a.txt")
		for _, name := range []string{"copy-a.txt", "copy-a (2).txt"} {
			path := filepath.Join(setup.data, "downloads", name)
			require.Equal(t, []string{path}, s.click("Send").Downloads)
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Equal(t, "content", string(text))
		}
	})
	run("download through a new window", func(t *testing.T) {
		p.mux.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", `attachment; filename*=UTF-8''%E6%8A%A5%E8%A1%A8.xls`)
			_, _ = io.WriteString(w, "content")
		})
		s.open(p.add(`Year <input> <a href=/report target=_blank>Export</a>`))
		require.Equal(t, []string{filepath.Join(setup.data, "downloads", "报表.xls")}, s.click("Export").Downloads)
		s.fill("Year", "2027")
	})
	run("namesakes that no title tells apart", func(t *testing.T) {
		s.open(p.add(form(`<p>From <input name=x><p>From <input name=v>`)))
		require.Contains(t, s.fails("ambiguous", "fill_erp_field", field("From", "a")).Text, `within "#2"`)
		s.ok("fill_erp_field", with(field("From", "second"), "within", s.ok("read_page", nil).Fields[1].Within))
		s.click("Save")
		require.Equal(t, "second", p.lastPost(t, "v"))
	})
	run("a page that spins is closed, and the tab goes on", func(t *testing.T) {
		s := newSetup(t, "--config", filepath.Dir(write(t, t.TempDir(), "site.yaml", "timeout: 2s\nurl: "+p.url))).serve(t)
		page := p.add(`Year <input> <button onclick="for (;;);">Spin</button>`)
		s.open(page)
		s.fails("timeout", "click", object{"label": "Spin"})
		s.fails("not_found", "click", object{"label": "Spin"})
		s.open(page)
		s.fill("Year", "2027")
	})
	run("Enter after a fill goes to that field", func(t *testing.T) {
		s.open(p.add(form(`Code <input name=v>`)))
		s.fill("Code", "entered")
		s.ok("press_key", object{"key": "enter"})
		require.Equal(t, "entered", p.lastPost(t, "v"))
	})
	run("a prompt blocks until it is answered", func(t *testing.T) {
		s.open(p.add(`Reason <input id=r><button onclick="r.value = prompt('Why?')">Ask</button>`))
		require.Contains(t, s.click("Ask").Text, "Why?")
		s.fails("blocked", "fill_erp_field", field("Reason", "x"))
		require.Equal(t, "late", s.ok("answer_dialog", object{"accept": true, "text": "late"}).Changed[0].Value)
	})
	run("wait_for", func(*testing.T) {
		s.open(p.add(`<p id=a>Queued</p><script>setTimeout(() => a.textContent = 'Report ready', 900)</script>`))
		s.ok("wait_for", object{"text": "report ready"})
		s.fails("timeout", "wait_for", object{"gone": "Report", "timeout": "200ms"})
	})
	run("a password is in no result", func(t *testing.T) {
		s.open(p.add(`<form>Password <input type=password name=p oninput="e.textContent = 'You typed ' + value"><p id=e></p><button>Go</button></form>`))
		for _, r := range []reply{s.fill("Password", "tr0ub4dor&3"), s.ok("read_page", nil), s.click("Go"), s.ok("read_page", nil)} {
			require.NotContains(t, r.Text+r.JSON, "tr0ub4dor")
		}
	})
}

// TestNothingIsSentTwice counts at the server. Without the gateway, Chromium sends each of these again.
func TestNothingIsSentTwice(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	proxy := proxyFor(t, p.url)
	site := filepath.Dir(write(t, t.TempDir(), "site.yaml", "timeout: 2s\nurl: "+proxy.URL))
	s := newSetup(t, "--config", site).serve(t)
	for how, html := range map[string]string{
		"form":  form(`<input type=hidden name=store value=1>`),
		"link":  `<a href="/submit?store=1">Save</a>`,
		"fetch": `<button onclick="fetch('/submit', {method: 'PUT', body: new URLSearchParams('store=1')})">Save</button>`,
	} {
		for name, fault := range map[string]faultproxy.Fault{"reset": faultproxy.Reset, "408": faultproxy.Answer(408), "502": faultproxy.Answer(502), "silence": faultproxy.Hang} {
			t.Run(how+" "+name, func(t *testing.T) {
				s.t = t
				s.open(p.add(html))
				before := len(p.posts())
				proxy.Once("store=1", faultproxy.Stored(fault))
				arguments := object{"label": "Save", "request_id": t.Name()}
				for range 2 {
					r := s.call("click", arguments)
					require.True(t, r.IsError, r.Text)
					require.Equal(t, "unknown", r.Error.Written)
				}
				require.Len(t, p.posts(), before+1)
			})
		}
	}
	t.Run("a request id is replayed", func(t *testing.T) {
		s.t = t
		page, before := p.add(form("")), len(p.posts())
		s.open(page)
		s.fails("not_found", "click", object{"label": "Sav", "request_id": "once"})
		for _, replayed := range []bool{false, true} {
			s.open(page)
			require.Equal(t, replayed, s.ok("click", object{"label": "Save", "request_id": "once"}).Replayed)
		}
		s.fails("conflict", "click", object{"label": "Other", "request_id": "once"})
		require.Len(t, p.posts(), before+1)
	})
}

func TestTabs(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	s := p.serve(t)
	var inside, most atomic.Int32
	both := make(chan struct{})
	p.mux.HandleFunc("/meet", func(http.ResponseWriter, *http.Request) {
		if inside.Add(1) == 2 {
			close(both)
		}
		<-both
	})
	p.mux.HandleFunc("/work", func(http.ResponseWriter, *http.Request) {
		most.Store(max(most.Load(), inside.Add(1)))
		time.Sleep(20 * time.Millisecond)
		inside.Add(-1)
	})
	html := `<button onclick="fetch('/meet')">Meet</button>`
	for i := range 6 {
		html += fmt.Sprintf(`<p>Field %d <input onchange="fetch('/work?%d')">`, i, i)
	}
	page := p.add(html)
	tabs := []string{s.open(page).Tab, s.ok("navigate", object{"to": page, "tab": "new"}).Tab}

	var calls sync.WaitGroup
	for _, tab := range tabs { // each ends only once the other has begun
		calls.Go(func() { assert.False(t, s.call("click", object{"label": "Meet", "tab": tab}).IsError) })
	}
	calls.Wait()
	inside.Store(0)
	for i := range 6 {
		calls.Go(func() {
			assert.False(t, s.call("fill_erp_field", with(field(fmt.Sprint("Field ", i), fmt.Sprint("v", i)), "tab", tabs[0])).IsError)
		})
	}
	calls.Wait()
	require.EqualValues(t, 1, most.Load(), "calls on one tab overlapped")
	for i, f := range s.ok("read_page", object{"tab": tabs[0]}).Fields {
		require.Equal(t, fmt.Sprint("v", i), f.Value)
	}
	require.Empty(t, s.ok("read_page", object{"tab": tabs[1]}).Fields[0].Value)

	s.ok("navigate", object{"to": page, "tab": "new"})
	s.fails("busy", "navigate", object{"to": page, "tab": "new"})
	s.ok("close_tab", object{"tab": tabs[0]})
	s.fails("not_found", "read_page", object{"tab": tabs[0]})
}

func TestSiteSettings(t *testing.T) {
	t.Parallel()
	erp := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `<!doctype html><p>%s<p id=a></p><input class=odd><script>const o = Intl.DateTimeFormat().resolvedOptions();
			a.textContent = [navigator.language, o.timeZone, innerWidth, innerHeight, isSecureContext].join(' ')</script>`, r.UserAgent())
	}))
	t.Cleanup(erp.Close)
	require.Contains(t, newSetup(t, "--url", erp.URL).serve(t).fails("unavailable", "navigate", object{"to": "/"}).Text, "certificate")

	folder := t.TempDir()
	write(t, folder, "ca.pem", pemOf(erp.Certificate()))
	write(t, folder, "site.yaml", "url: "+erp.URL+`
browser: {ca: ca.pem, user_agent: OldBrowser/6.0, locale: zh-CN, time_zone: Asia/Shanghai, viewport: 1024x700}
pages: {start: /start}
selectors: {Odd Box: .odd}`)
	s := newSetup(t, "--config", folder).serve(t)
	require.Contains(t, s.open("start").Text, "OldBrowser/6.0")
	s.ok("wait_for", object{"text": "zh-CN Asia/Shanghai 1024 700 true", "timeout": 1})
	require.Equal(t, "x", s.fill("Odd Box", "x").Value)
}

func pemOf(certificate *x509.Certificate) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))
}
