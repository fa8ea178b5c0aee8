package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
)

func fillsOf(size, turn int) object {
	fields := make([]object, size)
	for i := range fields {
		fields[i] = field(fmt.Sprint("Field ", i), fmt.Sprint("v", turn))
	}
	return object{"fields": fields}
}

func timed(title string, rounds int, run func(turn int)) {
	fmt.Printf("\n=> %-42s %9.1f ms\n", title, medians(rounds, map[string]func(int){us: run})[us])
}

// BenchmarkSizes times calls on small and large pages, so that growth with size shows within one run.
func BenchmarkSizes(b *testing.B) {
	p := newPages(b)
	setup := newSetup(b, "--url", p.url)
	setup.binary = plainBinary
	s := setup.serve(b)
	for _, size := range []int{20, 100, 1000} {
		page := p.add(formOf(size) + `<button type=button>Nothing</button>`)
		timed(fmt.Sprint("navigate, fields: ", size), 5, func(int) { s.open(page) })
		timed(fmt.Sprint("fill, fields: ", size), 40, func(turn int) { s.fill(fmt.Sprint("Field ", turn*37%size), fmt.Sprint("x", turn)) })
		timed(fmt.Sprint("click, fields: ", size), 20, func(int) { s.click("Nothing") })
		timed(fmt.Sprint("read_page, fields: ", size), 10, func(int) { s.ok("read_page", nil) })
		timed(fmt.Sprint("screenshot, fields: ", size), 3, func(int) { s.ok("screenshot", nil) })
		timed(fmt.Sprint("fill_form of all, fields: ", size), 3, func(turn int) { s.ok("fill_form", fillsOf(size, turn)) })
	}
	for _, size := range []int{1000, 10_000} {
		s.open(p.add(tableOf(size)))
		timed(fmt.Sprint("read_table, rows: ", size), 10, func(int) { s.ok("read_table", object{"limit": 1000}) })
	}
	frames := ""
	for i := range 30 {
		frames += fmt.Sprintf("<iframe height=50 src=%s></iframe>", p.add(fmt.Sprintf("Field %d <input>", i)))
	}
	page := p.add(frames)
	timed("navigate, frames: 30", 5, func(int) { s.open(page) })
	timed("fill, frames: 30", 30, func(turn int) { s.fill(fmt.Sprint("Field ", turn), "x") })
	for i := range 50 {
		p.html[fmt.Sprint("/list", i)] = strings.ReplaceAll(tableOf(20), "SO-", fmt.Sprint("SO", i, "-")) + map[bool]string{true: fmt.Sprintf("<a href=list%d>Next</a>", i+1)}[i < 49]
	}
	timed("read_table, pages: 50", 3, func(int) {
		s.open("/list0")
		require.Len(b, s.ok("read_table", object{"all_pages": true, "limit": 1000}).Rows, 1000)
	})

	d := newDemo(b, demoerp.Options{}, "")
	d.binary = plainBinary
	s = d.serve(b)
	s.ok("find_sales_order", anyOrders)
	for _, size := range []int{3, 20, 200} {
		lines := make([]string, size)
		for i := range lines {
			lines[i] = fmt.Sprintf("MAT-%04d 2", 2+i%8*5)
		}
		timed(fmt.Sprint("demo order, lines: ", size), 1+20/size, func(turn int) {
			run := s.ok("create_sales_order", order("Acme", fmt.Sprint(size, "-", turn, "."), lines...))
			for run.Status == "running" {
				run = s.ok("get_run", object{"run_id": run.RunID})
			}
		})
	}
}

// BenchmarkOwnCosts holds each target that is not about a peer.
func BenchmarkOwnCosts(b *testing.B) {
	p := newPages(b)
	form, folder := p.add(formOf(20)), b.TempDir()
	write(b, folder, "site.yaml", "url: "+p.url+"\nlimits: {rate: 100000/s}")
	write(b, folder, "nothing.yaml", "publish: true\nread_only: true\nsteps: [set: {one: 1}]")
	write(b, folder, "kept.yaml", "publish: true\nread_only: true\ncache: 1h\nsteps: [navigate: "+form+", read: {first: Field 0}]")
	own := newSetup(b, "--config", folder)
	own.binary = plainBinary
	s := own.serve(b)
	s.open(form)
	report("fill_form of 20", "ms", 2, medians(30, map[string]func(int){
		us: func(turn int) { s.ok("fill_form", fillsOf(20, turn)) },
		"20 single fills": func(turn int) {
			for i := range 20 {
				s.fill(fmt.Sprint("Field ", i), fmt.Sprint("w", turn))
			}
		},
	}))
	within := func(title string, limit, took float64) {
		report(title, "ms", 1, map[string]float64{us: took, "the limit": limit})
	}
	overHTTP := own.share(b).as("bench", "clerk")
	took := medians(500, map[string]func(int){
		"bare":  func(int) { _, _ = s.client.ListPrompts(b.Context(), mcp.ListPromptsRequest{}) },
		"stdio": func(int) { s.ok("nothing", nil) },
		"http":  func(int) { overHTTP.ok("nothing", nil) },
		"cache": func(int) { s.ok("kept", nil) },
	})
	within("what HTTP adds to a call", 1, took["http"]-took["stdio"])
	within("gate and journal of a run", 1, took["stdio"]-took["bare"])
	within("a cache hit", 5, took["cache"])

	start := func(from *setup) float64 {
		var all []float64
		for range 7 {
			begun := time.Now()
			fresh := from.serve(b)
			all = append(all, millis(time.Since(begun)))
			fresh.stop()
		}
		return median(all)
	}
	d, many := newDemo(b, demoerp.Options{}, ""), manySites(b, 200)
	d.binary, many.binary, many.env = plainBinary, plainBinary, d.env
	within("initialize", 100, start(d.setup))
	within("initialize with 200 sites", 1000, start(many))
	timed("command line: a whole order", 5, func(turn int) {
		d.must(b, "run", "create_sales_order", "--input", ordersFile(b, fmt.Sprint("C", turn), 1))
	})
	timed("command line: check", 5, func(int) { d.must(b, "check") })
}

// BenchmarkWorkers has an ERP that takes a second for each post, and a limit that is never reached.
func BenchmarkWorkers(b *testing.B) {
	each := map[string]float64{}
	for name, count := range map[string]int{us: 3, "one worker": 1} {
		c := newCluster(b, demoerp.Options{Delay: time.Second}, "contexts: 2\nwarm: 2\nlimits: {writes: 50}")
		var workers []*daemon
		for range count {
			workers = append(workers, c.node(b).start(b, "worker"))
		}
		soon(b, func() bool { return c.Books().Logins >= 2*count })
		start := time.Now()
		c.must(b, "run", "create_sales_order", "--input", ordersFile(b, "W", 12*count), "--enqueue")
		each[name] = millis(time.Since(start)) / float64(12*count)
		for _, worker := range workers {
			worker.end(syscall.SIGTERM)
		}
	}
	report("three workers, for each order", "ms", 2.5, each)
}
