package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/servers"
)

// cluster is the demo ERP, and nodes that share only PostgreSQL.
type cluster struct {
	*demo
	database *servers.Server
}

func newCluster(t testing.TB, options demoerp.Options, siteLines string) *cluster {
	c := &cluster{newDemo(t, options, siteLines), servers.Start(t, "postgres")}
	c.binary, c.env = plainBinary, append(c.env, "ERPCLERK_DATABASE="+c.database.URL, "ERPCLERK_KEY=the same on every node")
	return c
}

func (c *cluster) node(t testing.TB) *setup {
	own := *c.setup
	own.data = t.TempDir()
	return &own
}

func ordersFile(t testing.TB, prefix string, count int) string {
	rows := []string{"customer,po_number,part,qty"}
	for i := range count {
		rows = append(rows, fmt.Sprintf("Acme,%s%d.,MAT-0002,%d", prefix, i, i+1))
	}
	return write(t, t.TempDir(), "orders.csv", strings.Join(rows, "\n"))
}

// TestWorkersUnderFaults is short by default. make soak gives it 1,000 orders.
func TestWorkersUnderFaults(t *testing.T) {
	t.Parallel()
	count, err := strconv.Atoi(os.Getenv("CHAOS_ORDERS"))
	if err != nil {
		count = 30
	}
	c, random := newCluster(t, demoerp.Options{Delay: 10 * time.Millisecond}, ""), rand.New(rand.NewPCG(9, 9))
	workers := []*daemon{c.node(t).start(t, "worker"), c.node(t).start(t, "worker"), c.node(t).start(t, "worker")}
	file := ordersFile(t, "W", count)
	batch := c.node(t).start(t, "run", "create_sales_order", "--input", file, "--enqueue")
	faults := []func(i int){
		func(i int) {
			workers[i].end(syscall.SIGKILL)
			workers[i] = c.node(t).start(t, "worker")
		},
		func(i int) {
			workers[i].signal(syscall.SIGSTOP)
			time.Sleep(12 * time.Second) // longer than a claim lasts
			workers[i].signal(syscall.SIGCONT)
		},
		func(int) {
			c.database.Stop()
			c.database.Resume()
		},
	}
	rounds := max(3, count/50)
	for round := range rounds {
		soon(t, func() bool { return len(c.Books().Sales) > round*count/(rounds+1) })
		time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		faults[round%3](random.IntN(3))
	}
	<-batch.ended
	// What could not be enqueued while the database was away is entered by the same command.
	stdout, _, _ := c.node(t).run(t, "run", "create_sales_order", "--input", file, "--enqueue", "--json")
	results := decoded[struct {
		Orders []struct{ Status, Reason string }
	}](t, stdout).Orders
	unknown := 0
	for i, result := range results {
		stored := c.ordersOf(fmt.Sprintf("W%d.", i))
		require.Equal(t, []string{"unknown", "succeeded", "twice"}[len(stored)], result.Status, result.Reason)
		unknown += 1 - len(stored)
	}
	require.Len(t, decoded[[]reply](t, c.must(t, "runs", "--status", "unknown", "--json")), unknown)
	require.Contains(t, []int{1, 2}, c.Books().MostWrites)
	require.Contains(t, c.must(t, "audit", "verify"), "whole")
	t.Logf("%d orders under %d faults: %d unknown", len(results), rounds, unknown)
}

func TestNodesShareOneDatabase(t *testing.T) {
	t.Parallel()
	c := newCluster(t, demoerp.Options{}, "")
	before := &setup{binary: c.binary, data: c.data, args: c.args, env: []string{c.env[0], c.env[2]}}
	token := before.token(t, "ann", "clerk")
	before.must(t, "run", "create_sales_order", "--input", ordersFile(t, "OLD", 1), "--token", token)
	require.Contains(t, c.must(t, "store", "copy"), "Copied 1 runs, 1 tokens")

	first, second := c.node(t).share(t, "--enqueue").with(token), c.node(t).share(t).with(token)
	worker := c.node(t).start(t, "worker")
	run := first.ok("create_sales_order", order("Acme", "N-1", "MAT-0002 1"))
	require.Equal(t, "succeeded", second.ok("get_run", object{"run_id": run.RunID}).Status)
	require.True(t, second.ok("create_sales_order", order("Acme", "N-1", "MAT-0002 1")).Replayed)

	t.Run("a worker that wakes does not commit what another has taken over", func(t *testing.T) {
		c.proxy.Once("__EVENTTARGET=&", func(w http.ResponseWriter, r *http.Request, _ func()) {
			worker.signal(syscall.SIGSTOP)
			http.Redirect(w, r, r.URL.String(), http.StatusTemporaryRedirect)
		})
		c.node(t).start(t, "run", "create_sales_order", "--input", ordersFile(t, "PAUSED", 1), "--enqueue")
		soon(t, func() bool {
			return strings.Contains(readDoc(t, fmt.Sprintf("/proc/%d/status", worker.process.Process.Pid)), "(stopped)")
		})
		other := c.node(t).start(t, "worker")
		soon(t, func() bool { return len(c.ordersOf("PAUSED0.")) == 1 }, "another worker takes it over")
		other.end(syscall.SIGTERM)
		worker.signal(syscall.SIGCONT)
		first.ok("create_sales_order", order("Acme", "N-2", "MAT-0002 1"))
		require.Len(t, c.ordersOf("PAUSED0."), 1)
	})

	local := c.node(t).serve(t)
	c.database.Stop()
	local.fails("unavailable", "create_sales_order", order("Acme", "N-3", "MAT-0002 1"))
	require.Empty(t, c.ordersOf("N-3"))
	c.database.Resume()
	local.ok("create_sales_order", order("Acme", "N-3", "MAT-0002 1"))
	first.ok("create_sales_order", order("Acme", "N-4", "MAT-0002 1"))
}
