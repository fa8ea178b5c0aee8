package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

// faults are those after which the next order must succeed, whatever the ERP.
func (s *server) faults(proxy *faultproxy.Proxy) map[string]func() {
	return map[string]func(){
		"Chromium killed": func() { s.killOwn(chromiumProcess) },
		"driver killed":   func() { s.killOwn(driverProcess) },
		"page killed":     func() { s.killOwn(rendererProcess) },
		"ERP down and up": func() {
			proxy.Choose(func(*http.Request, []byte) faultproxy.Fault { return faultproxy.Reset })
			var last reply
			for range 7 {
				last = s.fails("unavailable", "find_sales_order", anyOrders)
			}
			require.Contains(s.t, last.Text, "the ERP is down", "the breaker is open")
			proxy.Choose(nil)
		},
	}
}

func TestTheNextCallSucceedsAfterAFault(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "timeout: 8s")
	s := d.serve(t)
	s.ok("find_sales_order", anyOrders)
	for name, fault := range s.faults(d.proxy) {
		fault()
		s.ok("create_sales_order", order("Acme", name, "MAT-0002 1"))
		require.Len(t, d.ordersOf(name), 1)
	}
	s.open("销售管理 > 销售订单")
	s.killOwn(chromiumProcess)
	s.open("销售管理 > 销售订单")
	require.Equal(t, "Acme", s.fill("客户", "Acme").Value)
}

func TestNoProcessIsLeft(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*server){
		"SIGTERM":      func(s *server) { _ = s.process.Process.Signal(syscall.SIGTERM) },
		"SIGKILL":      (*server).kill,
		"end of stdin": func(s *server) { _ = s.stdin.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newDemo(t, demoerp.Options{}, "").serve(t)
			s.open("销售管理 > 销售订单")
			go func() { _, _ = s.try(context.Background(), "wait_for", object{"text": "never", "timeout": "9m"}) }()
			s.ok("find_sales_order", anyOrders)
			left := family(s.process.Process.Pid)
			require.Greater(t, len(left), 3)
			end(s)
			<-s.ended
			for pid, line := range left {
				soon(t, func() bool { return commandLine(pid) != line }, line)
			}
		})
	}
}

func TestFiftyCallersKeepApartAndWithinTheLimits(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{Delay: 20 * time.Millisecond}, "limits: {reads: 3, writes: 2}")
	d.binary = plainBinary
	// Two processes: the write slots are the store's.
	nodes, callers := []*shared{d.share(t), d.share(t)}, make([]*server, 50)
	for i := range callers {
		callers[i] = nodes[i%2].as(fmt.Sprint("caller", i), "clerk")
	}
	together(len(callers), func(i int) {
		s, reference := callers[i], fmt.Sprintf("C%02d", i)
		run := s.call("create_sales_order", with(order("Acme", reference, fmt.Sprint("MAT-0002 ", i+1)), "request_id", "the same for all"))
		for run.Status == "running" {
			run = s.call("get_run", object{"run_id": run.RunID})
		}
		assert.Equal(t, "succeeded", run.Status, run.Text)
	})
	for i := range callers {
		require.Len(t, d.ordersOf(fmt.Sprintf("C%02d", i)), 1)
		require.Equal(t, strconv.Itoa(i+1), d.ordersOf(fmt.Sprintf("C%02d", i))[0].Lines[0].Qty)
	}
	require.Contains(t, []int{1, 2}, d.Books().MostWrites)

	d = newDemo(t, demoerp.Options{Delay: 50 * time.Millisecond}, "limits: {reads: 3}")
	d.binary = plainBinary
	node := d.share(t)
	for i := range callers {
		callers[i] = node.as(fmt.Sprint("caller", i), "clerk")
	}
	together(len(callers), func(i int) {
		s, own := callers[i], fmt.Sprintf("MAT-%04d", i+1)
		page := s.call("navigate", object{"to": "库存管理 > 库存查询"})
		for page.Error.Code == "busy" {
			page = s.call("navigate", object{"to": "库存管理 > 库存查询"})
		}
		assert.NotContains(t, page.Text, "MAT-")
		on := func(tool string, arguments object) reply { return s.call(tool, with(arguments, "tab", page.Tab)) }
		on("fill_erp_field", field("物料编码", own))
		on("click", object{"label": "查询"})
		table := on("read_table", nil)
		assert.NotEmpty(t, table.Rows, table.Text)
		for _, row := range table.Rows {
			assert.Equal(t, own, row[0])
		}
		on("close_tab", nil)
	})
	require.Contains(t, []int{1, 2, 3}, d.Books().MostReads)
}

func TestAFullQueueAnswersBusy(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "limits: {reads: 1, queue: 2}")
	s, release := d.serve(t), make(chan struct{})
	d.proxy.Once("kind=sales", func(w http.ResponseWriter, r *http.Request, _ func()) {
		<-release
		http.Redirect(w, r, r.URL.String(), http.StatusFound)
	})
	replies := make(chan reply, 5)
	go together(5, func(int) { replies <- s.call("find_sales_order", anyOrders) })
	for range 2 { // while the others still wait
		refused := <-replies
		require.Equal(t, "busy", refused.Error.Code, refused.Text)
		require.Positive(t, refused.Error.RetryAfter)
	}
	close(release)
	for range 3 {
		require.Equal(t, "succeeded", (<-replies).Status)
	}
}

func TestSiteFoldersReload(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	s := d.serve(t)
	var told atomic.Int32
	s.client.OnNotification(func(note mcp.JSONRPCNotification) {
		if note.Method == "notifications/tools/list_changed" {
			told.Add(1)
		}
	})
	version := func(n int) {
		write(t, d.site, "hello.yaml", fmt.Sprintf("publish: true\nread_only: true\nsteps: [navigate: '/Welcome.aspx?held']\noutput: {version: v%d}", n))
	}
	version(1)
	soon(t, func() bool { return told.Load() > 0 && slices.Contains(s.tools(), "hello") })

	d.proxy.Once("held", func(w http.ResponseWriter, r *http.Request, _ func()) {
		before := told.Load()
		version(2)
		soon(t, func() bool { return told.Load() > before })
		http.Redirect(w, r, "/Welcome.aspx", http.StatusFound)
	})
	require.Equal(t, "v1", s.ok("hello", nil).Output["version"], "a run keeps the version that it began with")
	require.Equal(t, "v2", s.ok("hello", nil).Output["version"])

	write(t, d.site, "hello.yaml", "publish: true\nsteps: [nvigate: /]")
	soon(t, func() bool { return strings.Contains(s.ok("health_check", nil).Text, "hello.yaml:2") })
	require.Equal(t, "v2", s.ok("hello", nil).Output["version"])

	require.NoError(t, os.Remove(filepath.Join(d.site, "hello.yaml")))
	replaceIn(t, filepath.Join(d.site, "site.yaml"), "{user: clerk, password: clerk-pass}", "{user: hr, password: hr-pass}")
	soon(t, func() bool { return !slices.Contains(s.tools(), "hello") })
	require.Contains(t, s.open("/").Text, "hr")
}

func manySites(t testing.TB, count int) *setup {
	folder := t.TempDir()
	for i := range count {
		require.NoError(t, os.CopyFS(filepath.Join(folder, fmt.Sprint("site", i)), os.DirFS("../examples/demo")))
	}
	return newSetup(t, "--config", folder)
}

func TestAnUnusedSiteCostsNoContext(t *testing.T) {
	t.Parallel()
	erp, setup := demoerp.New(demoerp.Options{}), manySites(t, 200)
	setup.binary, setup.env = plainBinary, []string{"ERP_URL=" + listen(t, erp)}
	s := setup.serve(t)
	s.ok("site7_find_sales_order", anyOrders)
	require.Equal(t, 199, strings.Count(s.ok("health_check", nil).Text, "0 contexts idle, 0 busy"))
	require.Equal(t, 1, erp.Books().Logins)
}

// TestSoak is short by default. make soak gives it 10,000 calls, and logins of 2 minutes.
func TestSoak(t *testing.T) {
	t.Parallel()
	calls, lasts := 200, 16*time.Second
	if given, err := strconv.Atoi(os.Getenv("SOAK_CALLS")); err == nil {
		calls, lasts = given, 2*time.Minute
	}
	d := newDemo(t, demoerp.Options{LoginLasts: lasts}, fmt.Sprintf("expires_after: %s\ncontexts: 4\nwarm: 4", lasts))
	d.binary = plainBinary
	node := d.share(t)
	token := d.token(t, "soak", "clerk")
	var made, orders atomic.Int64
	work := func(until int) {
		together(3, func(int) {
			s := node.with(token)
			call := func(tool string, arguments object) reply {
				made.Add(1)
				r := s.call(tool, arguments)
				assert.False(t, r.IsError, r.Text)
				return r
			}
			for made.Load() < int64(until) && !t.Failed() {
				reference := fmt.Sprintf("S%d.", orders.Add(1))
				run := call("create_sales_order", order("Acme", reference, "MAT-0002 1"))
				call("get_run", object{"run_id": run.RunID})
				call("query_inventory", object{"part": "MAT-0002"})
				tab := call("navigate", object{"to": "销售管理 > 销售查询"}).Tab
				call("fill_erp_field", with(field("客户订单号", reference), "tab", tab))
				call("click", object{"label": "查询", "tab": tab})
				assert.Len(t, call("read_table", object{"tab": tab}).Rows, 1)
				call("read_page", object{"tab": tab})
				call("close_tab", object{"tab": tab})
				call("list_flows", nil)
			}
		})
	}
	measure := func() (memory, goroutines, files float64) {
		time.Sleep(1500 * time.Millisecond) // connections to the ERP close after a second
		_, metrics := request(t, node.url+"/metrics", token, nil)
		gauge := func(name string) float64 {
			return decoded[float64](t, regexp.MustCompile(`\n` + name + ` (\S+)`).FindStringSubmatch(metrics)[1])
		}
		goroutines, files = gauge("go_goroutines"), gauge("process_open_fds")
		memory = memoryOf(node.process.Process.Pid)
		t.Logf("%d calls, %d logins: %.0f MB, %.0f goroutines, %.0f open files", made.Load(), d.Books().Logins, memory, goroutines, files)
		return memory, goroutines, files
	}
	work(calls / 4)
	memory, goroutines, files := measure()
	work(calls / 2)
	measure()
	work(calls)
	laterMemory, laterGoroutines, laterFiles := measure()
	require.Len(t, d.Books().Sales, int(orders.Load()))
	require.Less(t, laterMemory, 1.3*memory+150)
	require.Less(t, laterGoroutines, goroutines+50)
	require.Less(t, laterFiles, files+40)
}
