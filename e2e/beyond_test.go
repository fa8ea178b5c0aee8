package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
	"github.com/erpclerk/erpclerk/fixtures/servers"
)

func TestHTTPSteps(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	d.must(t, "run", "submit_leave_request", "--set", "leave_type=病假", "--set", "start_date=2027-02-01", "--set", "reason=x")
	d.args = []string{"--config", "../examples/demo-api"}
	s := d.serve(t)

	const awkward = `<A & "B">`
	run := s.ok("create_sales_order", order("O'Brien & Sons", awkward, threeLines...))
	require.Equal(t, object{"order_number": "SO-00001", "total": "1250.15"}, run.Output)
	require.Len(t, d.ordersOf(awkward)[0].Lines, 3)
	require.Equal(t, "failed", s.fails("rejected", "create_sales_order", order("Nobody", "REFUSED", "MAT-0002 1")).Status)
	d.proxy.Once("SaveOrder", faultproxy.Stored(faultproxy.Reset))
	s.ok("create_sales_order", order("Acme", "CUT", "MAT-0002 1"))
	d.proxy.Once("SaveOrder", faultproxy.Reset)
	require.Equal(t, "unknown", s.call("create_sales_order", order("Acme", "LOST", "MAT-0002 1")).Status)
	d.EndLogins()
	s.ok("create_sales_order", order("Acme", "AFTER", "MAT-0002 1"))
	require.Len(t, d.Books().Sales, 3)

	var asked []string
	d.proxy.Choose(func(r *http.Request, _ []byte) faultproxy.Fault {
		if path, isAPI := strings.CutPrefix(r.URL.Path, "/api/"); isAPI {
			asked = append(asked, path)
		}
		return nil
	})
	for _, refresh := range []bool{false, false, true} {
		require.Equal(t, []any{object{"单号": "QJ-00001", "请假类型": "病假"}}, s.ok("run_flow", object{"flow": "list_leaves", "refresh": refresh}).Output["leaves"])
	}
	d.EndLogins()
	s.ok("list_leaves", nil)
	d.proxy.Choose(nil)
	require.Equal(t, "token fields leaves leaves fields leaves leaves token leaves", strings.Join(asked, " "))
	requireNowhere(t, d.data, "app-secret")
}

func TestValuesStayValuesInAddresses(t *testing.T) {
	t.Parallel()
	p, folder := newPages(t), t.TempDir()
	var elsewhere atomic.Int32
	other := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	p.mux.Handle("/away", http.RedirectHandler(other, http.StatusFound))
	write(t, folder, "site.yaml", "url: "+p.url)
	write(t, folder, "ask.yaml", "read_only: true\ninput: {id: string}\nsteps: [navigate: '/submit?id=${id}', http: '/submit?id=${id}', http: '/orders/${id}']")
	write(t, folder, "away.yaml", "read_only: true\nsteps: [http: /away]")
	s := newSetup(t, "--config", folder).serve(t)
	const sly = "1&action=delete#/../ x"
	s.ok("run_flow", object{"flow": "ask", "input": object{"id": sly}})
	require.Len(t, p.posts(), 2)
	for _, query := range p.posts() {
		require.Equal(t, map[string][]string{"id": {sly}}, map[string][]string(query))
	}
	s.fails("invalid_input", "run_flow", object{"flow": "ask", "input": object{"id": ".."}})
	require.Contains(t, s.fails("denied", "run_flow", object{"flow": "away"}).Text, other)
	require.Zero(t, elsewhere.Load())
}

func TestParallelReadsRunAtOnce(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	flow := "read_only: true\nsteps:\n  - parallel:\n"
	for i := range 3 {
		flow += fmt.Sprintf("    - {call: query_inventory, as: stock%d, with: {part: MAT-000%d}}\n", i, i+1)
	}
	write(t, d.site, "five.yaml", flow+"    - {http: /books.json, pick: {a: logins}}\n    - {http: /books.json, pick: {b: logins}}\noutput: {names: '${[stock0.items[0].name, stock1.items[0].name, stock2.items[0].name]}'}")
	var met sync.WaitGroup // each is answered only once all five have been asked
	met.Add(5)
	d.proxy.Choose(func(r *http.Request, _ []byte) faultproxy.Fault {
		if r.URL.RawQuery == "again" || r.URL.Path != "/books.json" && (r.URL.Path != "/Stock.aspx" || r.Method != http.MethodPost) {
			return nil
		}
		return func(w http.ResponseWriter, r *http.Request, _ func()) {
			met.Done()
			met.Wait()
			http.Redirect(w, r, r.URL.Path+"?again", http.StatusTemporaryRedirect)
		}
	})
	require.Equal(t, []any{"螺栓", "垫圈", "电缆"}, d.serve(t).ok("run_flow", object{"flow": "five"}).Output["names"])
}

func TestCache(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	for _, name := range []string{"query_inventory.yaml", "find_sales_order.yaml"} {
		write(t, d.site, name, readDoc(t, "../examples/demo/"+name)+"cache: 1h\n")
	}
	s, washers := d.serve(t), object{"part": "MAT-0002", "warehouse": "主仓库"}
	onHand := func(cached bool) any {
		run := s.ok("query_inventory", washers)
		require.Equal(t, cached, run.Age != nil, run.Text)
		return run.Output["items"].([]any)[0].(object)["on_hand"]
	}
	require.Equal(t, []any{"1002", "1002"}, []any{onHand(false), onHand(true)})
	require.Nil(t, s.ok("query_inventory", with(washers, "part", "MAT-0004")).Age)

	require.Empty(t, s.ok("find_sales_order", object{"po_number": "C-1"}).Output["orders"])
	d.serve(t).ok("create_sales_order", order("Acme", "C-1", "MAT-0002 2")) // in another process, and its lookup is not fooled
	require.Equal(t, []any{"1000", "1000"}, []any{onHand(false), onHand(true)})
}

// checkSQL reads stock, and tries each way to write.
func checkSQL(t *testing.T, database, stock string, writes ...string) {
	folder := t.TempDir()
	write(t, folder, "site.yaml", "url: http://127.0.0.1:1\ndatabases: {erp: '${env.DB}'}")
	flow := func(name, query, more string) {
		write(t, folder, name+".yaml", fmt.Sprintf("read_only: true\ninput: {part: string}\nsteps:\n  - sql: items\n    query: %q\n    columns: {part: part, on_hand: {column: on_hand, type: decimal}}\n    %s", query, more))
	}
	flow("stock", stock+" = ${part}", "")
	flow("many", stock+" <> ${part}", "limit: 1")
	for i, query := range writes {
		flow(fmt.Sprint("write", i), query, "")
	}
	setup := newSetup(t, "--config", folder, "--browser", "/no/browser/is/needed")
	setup.env = []string{"DB=" + database}
	s := setup.serve(t)
	of := func(flow, part string) object { return object{"flow": flow, "input": object{"part": part}} }
	for i := range writes {
		require.Regexp(t, `(?i)read.only`, s.fails("rejected", "run_flow", of(fmt.Sprint("write", i), "")).Text)
	}
	found := s.ok("run_flow", of("stock", "MAT-0002")).Output["items"].([]any)
	require.Regexp(t, `^\[map\[on_hand:12.50* part:MAT-0002\]\]$`, fmt.Sprint(found))
	require.Empty(t, s.ok("run_flow", of("stock", "x' OR '1' = '1")).Output["items"])
	require.Contains(t, s.fails("rejected", "run_flow", of("many", "x")).Text, "more than 1 rows")

	flow("plain", "DELETE FROM stock", "")
	_, stderr, _ := setup.run(t, "check")
	require.Contains(t, stderr, "plain.yaml:4: sql needs columns, and a query that is one SELECT")
}

func TestSQLSteps(t *testing.T) {
	t.Parallel()
	server := servers.Start(t, "postgres")
	server.Run("sql", `CREATE TABLE stock AS SELECT * FROM (VALUES ('MAT-0002', 12.5), ('MAT-0003', 7)) rows (part, on_hand); CREATE SEQUENCE number`)
	checkSQL(t, server.URL, "SELECT part, on_hand FROM stock WHERE part", "WITH gone AS (DELETE FROM stock RETURNING *) SELECT * FROM gone", "SELECT nextval('number')")
}
