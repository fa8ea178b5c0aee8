//go:build erps

package e2e

import (
	"bufio"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

func BenchmarkPeersOnCalls(b *testing.B) {
	p := newPages(b)
	form, table := p.add(formOf(20)+`<button type=button id=nothing>Nothing</button>`), p.add(tableOf(1000))
	setup := newSetup(b, "--url", p.url)
	setup.binary = plainBinary
	s, others := setup.serve(b), map[string]*peer{}
	for name, start := range peers {
		others[name] = start(b)
	}
	race := func(title, page string, target float64, rounds int, ours func(int), theirs func(*peer, int)) {
		s.open(page)
		runners := map[string]func(int){us: ours}
		for name, other := range others {
			other.visit(p.url + page)
			runners[name] = func(turn int) { theirs(other, turn) }
		}
		report(title, "ms", target, medians(rounds, runners))
	}
	race("fill one of 20 fields", form, 3, 100, func(turn int) { s.fill(fmt.Sprint("Field ", turn%20), fmt.Sprint("v", turn)) },
		func(other *peer, turn int) { other.put(fmt.Sprintf("[name=f%d]", turn%20), fmt.Sprint("v", turn)) })
	race("click that loads nothing", form, 3, 60, func(int) { s.click("Nothing") }, func(other *peer, _ int) { other.press("#nothing") })

	sizes := map[string]float64{}
	read := func(int) { sizes[us] = float64(len(s.ok("read_table", object{"limit": 1000}).Text)) / 1000 }
	race("read a table of 1,000 x 6", table, 10, 10, read, func(other *peer, _ int) { require.Contains(b, other.snapshot().Text, "SO-00999") })
	for name, other := range others {
		sizes[name] = float64(len(other.snapshot().Text)) / 1000
	}
	report("its result text", "KB", 3, sizes)
	race("the same, peers with a script", table, 0, 30, read, func(other *peer, _ int) {
		require.Contains(b, other.script(`document.querySelector('table').innerText`).Text, "SO-00999")
	})
}

func BenchmarkPeersOnAnOrder(b *testing.B) {
	erp := need(b, sqlLedger)
	busy := newInHand(b, erp.url)
	front := busy.url
	const form, lines = "/oe.pl?action=add&type=sales_order&path=bin/mozilla&js=1&login=clerk1@erp", "MAT-0002 5,MAT-0011 3,MAT-0105 12"
	wholes, overheads := map[string]float64{}, map[string]float64{}
	// One after the other: a user's new login ends the last.
	measure := func(name string, enter func(reference string)) {
		var whole, overhead []float64
		for turn := range 8 {
			reference, before, start := fmt.Sprintf("%s %d.", name, turn), busy.worked(), time.Now()
			enter(reference)
			took := time.Since(start)
			whole, overhead = append(whole, millis(took)), append(overhead, millis(took-busy.worked()+before))
			orders := erp.ordersOf(b, reference)
			require.Len(b, orders, 1, reference)
			require.Equal(b, "936.65", orders[0].total, reference)
		}
		wholes[name], overheads[name] = median(whole[1:]), median(overhead[1:])
	}
	for _, name := range orderPeers {
		p := peers[name](b)
		p.visit(front + "/login.pl")
		p.put("[name=login]", "clerk1")
		p.put("[name=password]", "clerk1-pass")
		p.press("input[value=Login]")
		p.awaitSelector("frameset")
		measure(name, func(reference string) {
			pressFor := func(caption, next string) {
				if p.press("input[value=" + caption + "]"); name == "agent-browser" { // its click does not wait
					p.awaitSelector("body:has(" + next + ") input[name=login]")
				}
			}
			p.visit(front + form)
			p.put("input[name=customer]", "Acme Trading")
			pressFor("Update", `[name=oldcustomer][value^="Acme Trading"]`)
			p.put("[name=ponumber]", reference)
			for i, line := range strings.Split(lines, ",") {
				p.put(fmt.Sprintf("[name=partnumber_%d]", i+1), strings.Fields(line)[0])
				p.put(fmt.Sprintf("[name=qty_%d]", i+1), strings.Fields(line)[1])
				pressFor("Update", fmt.Sprintf("[name=partnumber_%d]", i+2))
			}
			pressFor("Save", `[name=partnumber_1][value=""]`)
		})
	}
	peersWhole := maps.Clone(wholes)

	script := exec.Command("node", "../fixtures/peers/order.mjs", chromiumPath(b), front+"/login.pl", front+form, "clerk1")
	references, _ := script.StdinPipe()
	saved, _ := script.StdoutPipe()
	require.NoError(b, script.Start())
	answers := bufio.NewScanner(saved)
	measure("script", func(reference string) {
		_, _ = fmt.Fprintln(references, reference)
		require.True(b, answers.Scan())
	})
	require.NoError(b, references.Close())
	require.NoError(b, script.Wait())
	byScript := overheads["script"]
	delete(overheads, "script")

	setup := erp.setup(b, "../examples/sql-ledger", "clerk1", front)
	setup.binary = plainBinary
	s := setup.serve(b)
	measure(us, func(reference string) {
		s.open(form)
		s.fill("Customer", "Acme Trading")
		s.click("Update")
		s.fill("PO Number", reference)
		for i, line := range strings.Split(lines, ",") {
			s.fill("Number", strings.Fields(line)[0], i+1)
			s.fill("Qty", strings.Fields(line)[1], i+1)
			s.click("Update")
		}
		s.click("Save")
	})
	s.ok("close_tab", nil)
	report("overhead of an order in 14 calls", "ms", 2, overheads)
	report("the same, against a script", "ms", 1, map[string]float64{us: overheads[us], "Playwright script": byScript})
	measure("flow", func(reference string) {
		s.ok("create_sales_order", order("Acme Trading", reference, strings.Split(lines, ",")...))
	})
	peersWhole[us] = wholes["flow"]
	report("create_sales_order, against bare clicks", "ms", 1, peersWhole)
}

func (p *peer) logInToDemo(url string) {
	p.visit(url + "/Login.aspx")
	p.put("input:not([type])", "clerk")
	p.put("[type=password]", "clerk-pass")
	p.press("[type=submit]")
	p.awaitSelector("frameset")
}

// enterInDemo enters a one-line order by bare clicks.
func (p *peer) enterInDemo(url, reference string, qty int) {
	post := func(selector, text string) {
		p.put(selector, text)
		p.key("Tab")
		p.awaitSelector(fmt.Sprintf("%s[value=%q]", selector, text))
	}
	p.visit(url + "/Order.aspx?kind=sales")
	p.put("[maxlength]", reference)
	post("[size='34']", "Acme")
	post("[size='12'][id]", "MAT-0002")
	post("[size='7']", fmt.Sprint(qty))
	p.script("__doPostBack('save')")
	p.awaitSelector(`body:not(:has([size='34'][value=Acme]))`)
}

// searchInDemo does what a flow's lookup does, and returns the list's text.
func (p *peer) searchInDemo(url, reference string) string {
	const box = ".form td:nth-child(4) input"
	p.visit(url + "/Orders.aspx?kind=sales")
	p.put(box, reference)
	p.key("Enter")
	p.awaitSelector(fmt.Sprintf("%s[value=%q]", box, reference))
	return p.script(`document.querySelector('.grid').innerText`).Text
}

func BenchmarkPeersOnABatch(b *testing.B) {
	const count = 60
	d := newDemo(b, demoerp.Options{}, "contexts: 4\nlimits: {writes: 4}")
	d.binary = plainBinary
	bare, checked := map[string]float64{}, map[string]float64{}
	for _, name := range orderPeers {
		b.Run(name, func(b *testing.B) {
			var four [4]*peer
			for i := range four {
				four[i] = peers[name](b)
				four[i].logInToDemo(d.proxy.URL)
			}
			each := func(prefix string, enter func(p *peer, reference string, qty int)) float64 {
				start := time.Now()
				together(4, func(i int) {
					for turn := i; turn < count; turn += 4 {
						enter(four[i], fmt.Sprint(prefix, name, turn, "."), turn+2)
					}
				})
				return millis(time.Since(start)) / count
			}
			bare[name] = each("bare", func(p *peer, reference string, qty int) { p.enterInDemo(d.proxy.URL, reference, qty) })
			checked[name] = each("checked", func(p *peer, reference string, qty int) {
				assert.NotContains(b, p.searchInDemo(d.proxy.URL, reference), "SO-")
				p.enterInDemo(d.proxy.URL, reference, qty)
				assert.Contains(b, p.searchInDemo(d.proxy.URL, reference), "SO-")
			})
		})
	}
	// As for the peers, the clock starts after the first login.
	start := sync.OnceValue(time.Now)
	d.proxy.Choose(func(r *http.Request, _ []byte) faultproxy.Fault {
		if r.URL.Path == "/Orders.aspx" {
			start()
		}
		return nil
	})
	d.must(b, "run", "create_sales_order", "--input", ordersFile(b, "B", count))
	bare[us] = millis(time.Since(start())) / count
	checked[us] = bare[us]
	require.Len(b, d.Books().Sales, (2*len(orderPeers)+1)*count)
	report("a batch on four, for each order", "ms", 2, bare)
	report("the same, peers with both lookups", "ms", 0, checked)
}

func BenchmarkPeersOnMemory(b *testing.B) {
	d := newDemo(b, demoerp.Options{}, "contexts: 17\nwarm: 0\nlimits: {reads: 16}")
	d.binary = plainBinary
	apart, shared := map[string]float64{}, map[string]float64{}
	for _, name := range orderPeers {
		b.Run(name, func(b *testing.B) {
			var all []*peer
			for i := range 16 {
				all = append(all, peers[name](b))
				if all[i].logInToDemo(d.proxy.URL); i == 0 {
					apart[name] = 16 * all[0].memory()
				}
			}
			for _, p := range all {
				shared[name] += p.memory()
			}
		})
	}
	node := d.share(b)
	for i := range 16 {
		node.as(fmt.Sprint("caller", i), "clerk").open("/")
	}
	require.Equal(b, 3*16, d.Books().Logins)
	apart[us] = memoryOf(node.process.Process.Pid)
	shared[us] = apart[us]
	report("16 logged in, against 16 times one server", "MB", 4, apart)
	report("the same, 16 that share their libraries", "MB", 4, shared)
}

func BenchmarkTryton(b *testing.B) {
	erp := need(b, tryton)
	setup := erp.setup(b, "../examples/tryton", "clerk1", erp.url)
	setup.binary = plainBinary
	s := setup.serve(b)
	s.ok("find_sales_order", anyOrders)
	timed("Tryton order, lines: 3", 3, func(turn int) {
		s.ok("create_sales_order", order("Acme Trading", fmt.Sprint("B", turn), threeLines...))
	})
}
