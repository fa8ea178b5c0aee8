package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
)

const policy = `
roles:
  stock: {like: clerk, tools: [run_flow, query_inventory]}
  elsewhere: {like: clerk, sites: [other]}
  sales:
    like: clerk
    hide: [单价, 价税合计]
    rows: {客户: [Acme]}
callers:
  boss: {accounts: {demo: manager}}
`

func withPolicy(t *testing.T, siteLines string) *demo {
	d := newDemo(t, demoerp.Options{}, siteLines)
	replaceIn(t, filepath.Join(d.site, "site.yaml"), "clerk-pass}", "clerk-pass}\n  - {user: manager, password: manager-pass}")
	d.env = append(d.env, "ERPCLERK_POLICY="+write(t, t.TempDir(), "policy.yaml", policy))
	return d
}

// roleCalls is every tool, in an order in which each works. A line is the same call in probe, or the arguments of a command.
var roleCalls = []struct {
	tool      string
	arguments object
	line      string
	needs     string
}{
	{"navigate", object{"to": "销售管理 > 销售订单"}, "navigate 销售管理 > 销售订单", "read"},
	{"read_page", object{}, "page", "read"},
	{"read_table", object{}, "table", "read"},
	{"wait_for", object{"text": "订单明细"}, "wait 订单明细", "read"},
	{"screenshot", object{}, "shot " + os.DevNull, "read"},
	{"fill_erp_field", field("备注", "a"), "fill 备注 a", "write"},
	{"fill_form", object{"fields": []object{field("备注", "b")}}, "links 备注 b", "write"},
	{"press_key", object{"key": "Tab"}, "key Tab", "write"},
	{"click", object{"label": "保存"}, "click 保存", "write"},
	{"answer_dialog", object{"accept": false}, "answer no", "write"},
	{"save_flow", object{"name": "saved"}, "save saved", "write"},
	{"close_tab", object{}, "", "read"},
	{"health_check", object{}, "", "read"},
	{"list_flows", object{}, "", "read"},
	{"query_inventory", object{"part": "MAT-0002"}, "run query_inventory --set part=MAT-0002", "stock"},
	{"run_flow", object{"flow": "query_inventory", "input": object{"part": "MAT-0002"}, "request_id": "r"}, "", "stock"},
	{"get_run", object{"request_id": "r"}, "", "read"},
	{"find_sales_order", anyOrders, "run find_sales_order --set po_number=1", "read"},
	{"run_flow", object{"flow": "find_sales_order", "input": anyOrders}, "", "read"},
	{"submit_leave_request", with(leave, "dry_run", true), "run submit_leave_request --dry-run --set leave_type=年假 --set start_date=2027-02-01 --set reason=x", "write"},
	{"run_flow", object{"flow": "submit_leave_request", "input": leave, "dry_run": true}, "", "write"},
}

var leave = object{"leave_type": "年假", "start_date": "2027-02-01", "reason": "x"}

var roleRights = map[string][]string{
	"reader": {"read", "stock"}, "approver": {"read", "stock"}, "clerk": {"read", "stock", "write"}, "admin": {"read", "stock", "write"}, "stock": {"stock"},
}

func TestEveryRoleOnEveryTool(t *testing.T) {
	t.Parallel()
	d := withPolicy(t, "")
	d.binary = plainBinary
	node := d.share(t)
	var all []string
	for _, call := range roleCalls {
		all = append(all, call.tool)
	}
	listed := node.as("lister", "admin").tools()
	for _, tool := range listed {
		assert.True(t, slices.Contains(all, tool) || strings.Contains(node.as("lister", "admin").ok("list_flows", nil).Text, tool+"("), "%s is not in the table", tool)
	}
	for role, rights := range roleRights {
		for way, s := range map[string]*server{"stdio": connect(t, d.command("serve", "--role", role)), "HTTP": node.as(role+"1", role)} {
			tab, listed := "", s.tools()
			for _, call := range roleCalls {
				arguments, allowed := call.arguments, slices.Contains(rights, call.needs)
				if slices.Index(all, call.tool) <= slices.Index(all, "close_tab") && tab != "" {
					arguments = with(arguments, "tab", tab)
				}
				r := s.call(call.tool, arguments)
				assert.Equal(t, map[bool]string{false: "denied"}[allowed], r.Error.Code, "%s over %s: %s: %s", role, way, call.tool, r.Text)
				assert.Equal(t, allowed || call.tool == "run_flow", slices.Contains(listed, call.tool), "%s lists %s", role, call.tool)
				tab = cmp.Or(tab, r.Tab)
			}
			if way == "stdio" {
				s.stop()
			}
		}
		token, script := d.token(t, role+"2", role), ""
		for _, call := range roleCalls {
			allowed := slices.Contains(rights, call.needs)
			switch {
			case strings.HasPrefix(call.line, "run "):
				_, stderr, status := d.run(t, append(strings.Fields(call.line), "--token", token)...)
				assert.Equal(t, []any{allowed, !allowed}, []any{status == 0, strings.Contains(stderr, "denied")}, "%s: %s: %s", role, call.line, stderr)
			case allowed:
				script += call.line + "\n"
			case call.line != "":
				_, stderr, _ := d.pipe(t, call.line, "probe", "--token", token)
				assert.Contains(t, stderr, "denied", "%s: %s", role, call.line)
			}
		}
		stdout, stderr, status := d.pipe(t, script, "probe", "--token", token)
		assert.Zero(t, status, stdout+stderr)
		for _, command := range [][]string{{"audit"}, {"token", "list"}, {"secret", "list"}} {
			_, _, status := d.run(t, append(command, "--token", token)...)
			assert.Equal(t, role == "admin", status == 0, "%s: %s", role, command)
		}
	}
	away := node.as("away", "elsewhere")
	away.fails("denied", "navigate", object{"to": "/", "site": "demo"})
	away.fails("denied", "find_sales_order", anyOrders)
	require.NotContains(t, away.ok("health_check", nil).Text, "demo")
	require.Empty(t, d.Books().Sales)
}

func TestWhatIsACallersOwn(t *testing.T) {
	t.Parallel()
	d := withPolicy(t, "")
	node := d.share(t)
	ann, bo := node.as("ann", "clerk"), node.as("bo", "clerk")
	read := func(s *server, uri string) error {
		_, err := s.client.ReadResource(t.Context(), mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: "erpclerk://" + uri}})
		return err
	}

	page := ann.open("销售管理 > 销售查询")
	require.Contains(t, page.Text, "当前用户: clerk")
	ann.fails("invalid_input", "read_page", nil)
	bo.fails("not_found", "read_page", object{"tab": page.Tab})
	ann.ok("read_table", object{"tab": page.Tab, "save_as": "mine.csv"})
	require.NoError(t, read(ann, "tables/mine.csv"))
	require.Error(t, read(bo, "tables/mine.csv"))
	require.Error(t, read(bo, "tables/..%2F@ann%2Fmine.csv"))

	first := ann.ok("create_sales_order", with(order("Acme", "A", "MAT-0002 1"), "request_id", "1"))
	require.False(t, bo.ok("create_sales_order", with(order("Acme", "B", "MAT-0002 1"), "request_id", "1")).Replayed)
	bo.fails("not_found", "get_run", object{"run_id": first.RunID})
	refused := ann.call("create_sales_order", order("Nobody", "C", "MAT-0002 1"))
	require.NoError(t, read(ann, "runs/"+refused.RunID+"/screenshot"))
	require.Error(t, read(bo, "runs/"+refused.RunID+"/screenshot"))
	require.NoError(t, read(bo, "flows/demo/create_sales_order"))
	require.Error(t, read(node.as("cy", "reader"), "flows/demo/create_sales_order"))

	require.Contains(t, node.as("boss", "clerk").open("/").Text, "manager", "a caller is tied to its account")
}

func TestAReaderGoesOnlyWhereMenusLead(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	list := p.add(`<h1>Orders</h1><table><tr><th>No<th>Name<th></tr><tr><td>1<td>Acme<td><a href="/submit?delete=1">Cancel order</a></table>
		<div class=menubar><a href="/submit?post=1">Post</a></div><form action=/submit><button>Archive</button></form>`)
	p.html["/"] = fmt.Sprintf(`<ul><li><a href="%s">Orders</a><li><a href="/submit?out">Log out</a></ul><p><a href="/submit?year">Close the year</a>`, list)
	folder := t.TempDir()
	write(t, folder, "site.yaml", fmt.Sprintf("url: %s\npages: {list: %s}", p.url, list))
	s := newSetup(t, "--config", folder, "--role", "reader").serve(t)
	s.fails("denied", "navigate", object{"to": "/submit?action=save"})
	s.fails("denied", "navigate", object{"to": "Log out"})
	for _, path := range []string{"Close the year", "Orders > Cancel order", "Orders > Post", "Orders > Archive", "Post"} {
		s.open("list")
		s.fails("not_found", "navigate", object{"to": path})
	}
	require.Contains(t, s.open("Orders").Text, "Acme")
	require.Empty(t, p.posts())
}

func TestHiddenColumnsAndRows(t *testing.T) {
	t.Parallel()
	d := withPolicy(t, "")
	write(t, d.site, "priced.yaml", `
publish: true
read_only: true
cache: 1h
steps:
  - call: query_inventory
    with: {part: MAT-0002}
  - navigate: 销售管理 > 销售查询
  - read_table: orders
    columns: {reference: 客户订单号}
output:
  dear: ${items[0].price * 2}
  name: ${items[0].name}
  orders: ${orders}`)
	node := d.share(t)
	all, few := node.as("ann", "clerk"), node.as("bo", "sales")
	all.ok("create_sales_order", order("Birch Hardware", "THEIRS", "MAT-0002 7"))
	all.ok("create_sales_order", order("Acme", "OURS", "MAT-0002 3"))

	// Each result is asked for by both: what the one gets, the other must not.
	secrets := []string{"11.00", "36.30", "84.70", "Birch", "THEIRS"}
	for _, caller := range []*server{all, few} {
		seen, tab := "", ""
		do := func(tool string, arguments object) reply {
			r := caller.call(tool, arguments)
			seen, tab = seen+r.Text+r.JSON, cmp.Or(r.Tab, tab)
			return r
		}
		on := func(tool string, arguments object) reply { return do(tool, with(arguments, "tab", tab)) }
		do("navigate", object{"to": "销售管理 > 销售查询"})
		table := on("read_table", object{"save_as": "all.csv"})
		file, err := os.ReadFile(table.SavedAs)
		require.NoError(t, err)
		seen += string(file)
		on("click", object{"label": "单号", "row": object{"客户": "Birc"}})
		guessed := !on("wait_for", object{"text": "84.7", "timeout": "100ms"}).IsError
		filtered := len(on("read_table", object{"where": object{"价税合计": "36.3"}}).Rows) > 0
		pictured := !on("screenshot", nil).IsError
		on("navigate", object{"to": "销售管理 > 销售订单"})
		on("fill_form", object{"fields": []object{field("物料编码", "MAT-0002", "new")}})
		do("query_inventory", object{"part": "MAT-0002"})
		do("find_sales_order", object{"po_number": "THEIRS"})
		do("priced", nil)
		previewed := do("create_sales_order", with(order("Acme", "NEW", "MAT-0002 2"), "dry_run", true)).PNG != nil
		do("create_sales_order", with(order("Acme", "OURS", "MAT-0002 3"), "request_id", "again"))
		require.Contains(t, seen, "OURS")
		require.Contains(t, seen, "垫圈")
		for _, secret := range secrets {
			assert.Equal(t, caller == all, strings.Contains(seen, secret), "%s in %s", secret, seen)
		}
		assert.Equal(t, slices.Repeat([]bool{caller == all}, 4), []bool{guessed, filtered, pictured, previewed})
	}
}

func TestAHiddenValueShowsNeitherAsALinkNorAsATag(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	policy := write(t, t.TempDir(), "policy.yaml", "roles: {temp: {like: clerk, hide: [Vendor, Copy to]}}")
	s := connect(t, newSetup(t, "--url", p.url, "--policy", policy).command("serve", "--role", "temp"))
	p.html["/"] = `<table><tr><th>Vendor:<td><a href=/v>Northwind</a><tr><th>Name:<td><input value=Washer></table>
		<div style="display: flex">Copy to: <div style="border: 1px solid"><span data-value=7 style="cursor: pointer">Southgate</span><input style="border: 0"></div></div>`
	page := s.open("/")
	require.Contains(t, page.Text, "Washer")
	for _, hidden := range []string{"Northwind", "Southgate"} {
		require.NotContains(t, page.JSON, hidden)
		s.fails("timeout", "wait_for", object{"text": hidden, "timeout": "100ms"})
	}
}
