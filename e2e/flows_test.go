package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

func TestDemoCommand(t *testing.T) {
	t.Parallel()
	stdout, stderr, status := newSetup(t).run(t, "demo", "--json")
	require.Zero(t, status, stderr)
	var books struct{ Orders []demoerp.Order }
	require.NoError(t, json.Unmarshal([]byte(stdout), &books))
	require.Len(t, books.Orders, 2)
	require.Equal(t, "1250.15", books.Orders[0].Total)
}

func TestRequestIDsAndKeys(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{Release: 2}, "")
	s := d.serve(t)
	arguments := order("Acme", "A-1", threeLines...)

	s.fails("invalid_input", "create_sales_order", with(arguments, "request_id", ""))
	preview := s.ok("create_sales_order", with(arguments, "dry_run", true))
	require.Equal(t, "previewed", preview.Status)
	require.Contains(t, preview.Text, "物料编码 [row 3] = MAT-0105")
	require.NotEmpty(t, preview.PNG)
	refused := s.fails("rejected", "create_sales_order", order("Acme", "A-1", "MAT-0002 999999"))
	require.Equal(t, "failed", refused.Status)
	require.Equal(t, "not_saved", refused.Error.Name)
	require.Contains(t, refused.Messages, "保存失败：超出信用额度")
	require.FileExists(t, refused.Screenshot)
	require.Empty(t, d.Books().Sales)

	// Neither of those bound the id. Now it is sent six times at once, through two processes.
	other, runs := d.serve(t), make([]reply, 6)
	var calls sync.WaitGroup
	for i := range runs {
		calls.Go(func() { runs[i] = []*server{s, other}[i%2].call("create_sales_order", arguments) })
	}
	calls.Wait()
	for _, run := range runs {
		require.Equal(t, runs[0].RunID, run.RunID)
		require.Equal(t, object{"order_number": "SO-00001", "total": "1250.15"}, run.Output)
	}
	require.True(t, s.ok("create_sales_order", order("Acme", "A-1", "MAT-0002 5.0", "MAT-001 3", "MAT-0105 12")).Replayed)
	s.fails("conflict", "create_sales_order", order("Acme", "A-1", "MAT-0002 6"))
	require.Contains(t, s.fails("conflict", "create_sales_order", with(arguments, "request_id", "made-up")).Text, "SO-00001")
	require.Equal(t, runs[0].RunID, other.ok("get_run", object{"request_id": "id-A-1"}).RunID)
	require.Len(t, d.Books().Sales, 1)

	s.ok("create_sales_order", with(order("Acme Trading", "A-1", "MAT-0002 1"), "request_id", "another customer"))

	t.Run("another system's successes do not count", func(t *testing.T) {
		production := newDemo(t, demoerp.Options{}, "")
		production.data = d.data
		require.False(t, production.serve(t).ok("create_sales_order", arguments).Replayed)
		require.Len(t, production.Books().Sales, 1)
	})
}

// gate holds a request until it is let go.
func gate(t *testing.T) (fault faultproxy.Fault, reached <-chan struct{}, letGo func()) {
	arrived, open := make(chan struct{}), make(chan struct{})
	letGo = sync.OnceFunc(func() { close(open) })
	t.Cleanup(letGo)
	return func(w http.ResponseWriter, r *http.Request, forward func()) {
		close(arrived)
		<-open
		faultproxy.Stored(faultproxy.Answer(http.StatusNoContent))(w, r, forward)
	}, arrived, letGo
}

func TestInterruptions(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	s := d.serve(t)
	start := func(ctx context.Context, reference string) <-chan reply {
		done := make(chan reply, 1)
		go func() {
			r, _ := s.try(ctx, "create_sales_order", order("Acme", reference, "MAT-0002 1", "MAT-0003 1")) // some are cut off on purpose
			done <- r
		}()
		return done
	}
	endLogin := func(w http.ResponseWriter, r *http.Request, _ func()) {
		d.EndLogins()
		http.Redirect(w, r, "/Login.aspx", http.StatusFound)
	}

	t.Run("a running key is busy, and a run can be cancelled before its commit", func(t *testing.T) {
		fault, reached, letGo := gate(t)
		d.proxy.Once("__EVENTTARGET=add", fault)
		done := start(t.Context(), "C-1")
		<-reached
		s.fails("busy", "create_sales_order", with(order("Acme", "C-1", "MAT-0002 1"), "request_id", "made-up"))
		require.Equal(t, "failed", s.fails("cancelled", "get_run", object{"request_id": "id-C-1", "cancel": true}).Status)
		letGo()
		require.Equal(t, "failed", (<-done).Status)
		require.Empty(t, d.ordersOf("C-1"))
	})
	t.Run("a caller who hangs up does not cut a commit", func(t *testing.T) {
		fault, reached, letGo := gate(t)
		d.proxy.Once(demoSave, fault)
		ctx, hangUp := context.WithCancel(t.Context())
		done := start(ctx, "C-2")
		<-reached
		hangUp()
		<-done
		letGo()
		require.Equal(t, "succeeded", s.ok("get_run", object{"request_id": "id-C-2"}).Status)
		require.Len(t, d.ordersOf("C-2"), 1)
	})
	t.Run("a login that ends before the commit starts the flow over", func(t *testing.T) {
		d.proxy.Once("__EVENTTARGET=add", endLogin)
		require.Equal(t, "succeeded", (<-start(t.Context(), "C-3")).Status)
		require.Len(t, d.ordersOf("C-3"), 1)
	})
	t.Run("a commit that meets an ended login fails, and can be run again", func(t *testing.T) {
		d.proxy.Once(demoSave, endLogin)
		run := <-start(t.Context(), "C-4")
		require.Equal(t, "failed", run.Status, run.Text)
		require.Empty(t, d.ordersOf("C-4"))
		require.Equal(t, "succeeded", (<-start(t.Context(), "C-4")).Status)
	})
	t.Run("SIGTERM lets a commit finish", func(t *testing.T) {
		fault, reached, letGo := gate(t)
		d.proxy.Once(demoSave, fault)
		start(t.Context(), "C-5")
		<-reached
		require.NoError(t, s.process.Process.Signal(syscall.SIGTERM))
		letGo()
		<-s.ended
		stdout, _, _ := d.run(t, "runs", "--limit", "1")
		require.Regexp(t, `succeeded .* c-5`, stdout)
		require.Len(t, d.ordersOf("C-5"), 1)
	})
}

func TestALongRunAnswersRunning(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "timeout: 2m")
	s := d.serve(t)
	fault, _, letGo := gate(t)
	d.proxy.Once(demoSave, fault)
	run := s.ok("create_sales_order", order("Acme", "L-1", "MAT-0002 1"))
	require.Equal(t, []string{"running", "commit 保存"}, []string{run.Status, run.Step})
	letGo()
	require.Equal(t, "succeeded", s.ok("get_run", object{"run_id": run.RunID}).Status)
	require.Len(t, d.Books().Sales, 1)
}

func TestOtherDemoFlows(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	s := d.serve(t)

	require.Equal(t, "unknown_customer", s.fails("rejected", "create_sales_order", order("Nobody", "X", "MAT-0002 1")).Error.Name)
	require.Equal(t, "unknown_part", s.fails("rejected", "create_sales_order", with(order("Acme", "X", "MAT-0003 1"), "warehouse", "东仓库")).Error.Name)

	s.ok("create_purchase_order", object{"request_id": "p", "vendor": "宁波精密五金", "reference": "P-1", "lines": []object{{"part": "MAT-001", "qty": 2.5}}})
	require.Equal(t, "303.88", d.Books().Purchases[0].Total)
	require.Equal(t, []any{object{"part": "MAT-001", "name": "螺栓", "warehouse": "主仓库", "on_hand": "1203.5", "price": "110.50"}},
		s.ok("query_inventory", object{"part": "MAT-001"}).Output["items"])

	number := s.ok("submit_leave_request", object{"request_id": "l", "leave_type": "病假", "start_date": "2027/3/1", "reason": "感冒"}).Output["request_number"]
	leave := d.Books().Leaves[0]
	require.Equal(t, []any{leave.Number, "病假", "2027-03-01", "2027-03-01"}, []any{number, leave.Kind, leave.From, leave.To})
	status := s.ok("get_approval_status", object{"request_number": number}).Output
	require.Equal(t, object{
		"current_step": "部门经理审批", "holder": "manager", "available_actions": []any{"同意", "退回", "撤回"},
		"steps_done": []any{object{"step": "提交申请", "by": "clerk", "action": "提交", "comment": ""}},
	}, status)
	act := object{"request_id": "a", "request_number": number, "current_step": "部门经理审批", "action": "同意", "comment": "可以"}
	require.Equal(t, "hr", s.ok("act_on_approval", act).Output["holder"])
	s.fails("conflict", "act_on_approval", with(act, "request_id", "b"))
	require.Equal(t, "not_available", s.fails("rejected", "act_on_approval", with(with(act, "request_id", "c"), "current_step", "人事审批")).Error.Name)
	require.Equal(t, demoerp.Signoff{Step: "部门经理审批", User: "clerk", Action: "同意", Comment: "可以"}, d.Books().Leaves[0].Done[1])
	require.Len(t, d.Books().Leaves[0].Done, 2)
}

func TestDemoInEnglishWithItsPicker(t *testing.T) {
	t.Parallel()
	erp := demoerp.New(demoerp.Options{})
	s := newSetup(t, "--url", listen(t, erp)).serve(t)
	s.open("/")
	s.ok("fill_form", object{"fields": []object{field("用户名", "clerk2"), field("密码", "clerk2-pass"), field("语言", "English")}})
	s.click("登录")
	s.open("Sales > Sales Order")
	s.fill("Warehouse", "East Warehouse")
	s.fill("Customer", "Acme")
	s.ok("click", object{"label": "Pick", "row": 1})
	require.Len(t, s.ok("read_table", object{"all_pages": true, "limit": 1000}).Rows, 100)
	require.Contains(t, s.ok("click", object{"label": "Pick", "row": object{"Code": "MAT-0200"}}).Text, "Price [row 1] = 110.00")
	s.fill("Qty", "1", 1)
	s.click("Save")
	require.Contains(t, s.ok("answer_dialog", object{"accept": true}).Messages, "Saved as SO-00001")
	require.Equal(t, "121.00", erp.Books().Sales[0].Total)
}

func TestFlowLanguage(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	site := t.TempDir()
	prices := p.add(`<table><tr><th>List Price<td>1,200.50</table>`)
	entry := p.add(`<form method=post action=/submit target=sink>Price <input name=price onchange="total.textContent = (value * rate.value).toFixed(2)"> Note <input name=note>
		<p>Rate <input id=rate value=1.1><p>Total: <b id=total></b><p><button type=button onclick="note.value = prompt('Reason?')">Explain</button>
		<button type=button onclick="box.hidden = false">Save</button><iframe name=sink hidden></iframe>
		<div id=box hidden style="position: fixed; inset: 0; background: #fff">Are you sure? <button onclick="box.hidden = true; said.textContent = 'Stored as N-7'">Yes</button></div></form><p id=said>`)
	write(t, site, "site.yaml", "url: "+p.url)
	write(t, site, "price.yaml", "read_only: true\nsteps:\n  - navigate: "+prices+"\n  - read: {list: List Price}")
	write(t, site, "enter.yaml", `
input:
  discount: {type: decimal, default: 0, max: 50}
  rate: {type: decimal}
steps:
  - navigate: `+entry+`
  - fill:
      Rate: ${rate}
  - click: Explain
    dialog: {says: Reason, text: "000123"}
  - call: price
  - set:
      net: ${round(list * (100 - discount) / 100, 2)}
  - fill:
      Price: ${net}
  - read: {total: Total}
  - expect: ${total == round(net * 1.1, 2)}
    message: the tax has changed
  - commit: Save
  - expect: Stored as
  - read: {number: {pattern: 'Stored as (\S+)'}}
`)
	s := newSetup(t, "--config", site).serve(t)
	run := func(id string, input object) object { return object{"flow": "enter", "request_id": id, "input": input} }
	require.Contains(t, s.fails("rejected", "run_flow", run("1", object{"rate": 1.2})).Text, "the tax has changed")
	require.Empty(t, p.posts())
	require.Equal(t, object{"number": "N-7", "total": "1188.50"}, s.ok("run_flow", run("1", object{"discount": 10})).Output)
	require.Len(t, p.posts(), 1)
	require.Equal(t, "1080.45", p.lastPost(t, "price"))
	require.Equal(t, "000123", p.lastPost(t, "note"), "the call disturbed the half-filled form")
}

// TestNoFalseFailure has saves that look as if they had not happened. "Failed" would invite a second order.
func TestNoFalseFailure(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	p.mux.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	site := t.TempDir()
	write(t, site, "site.yaml", "url: "+p.url)
	const post = `fetch('/submit', {method: 'POST'})`
	cases := map[string]struct{ onSave, more, status string }{
		"given_up":        {`fetch('/slow', {method: 'POST', signal: AbortSignal.timeout(200)}).catch(() => setTimeout(() => alert('No good'), 100))`, "", "unknown"},
		"sent_on_cancel":  {`confirm('Print it too?'); ` + post, "    dialog: Are you sure\n", "unknown"},
		"error_afterward": {post, "  - click: Next\n", "unknown"},
		"refused":         {post + `.then(() => alert('No good'))`, "", "failed"},
		"never_sent":      {`alert('Fill it in')`, "", "failed"},
	}
	for name, c := range cases {
		page := p.add(`<button onclick="` + c.onSave + `">Save</button><button onclick="alert('No good')">Next</button>`)
		write(t, site, name+".yaml", "errors: {refused: No good}\nsteps:\n  - navigate: "+page+"\n  - commit: Save\n"+c.more+"  - expect: Stored\n")
	}
	s := newSetup(t, "--config", site).serve(t)
	for name, c := range cases {
		run := s.call("run_flow", object{"flow": name, "request_id": name})
		assert.Equal(t, c.status, run.Status, run.Text)
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	s := d.serve(t)
	for says, call := range map[string]struct {
		tool      string
		arguments object
	}{
		`unknown argument "lable"`:    {"click", object{"lable": "x"}},
		"fields[1].value is missing":  {"fill_form", object{"fields": []object{{"field_label": "x"}}}},
		"row must be a number from 1": {"fill_erp_field", field("x", "y", 0)},
		"limit":                       {"read_table", object{"limit": "many"}},
		"create_sales_order":          {"run_flow", object{"flow": "create_sale_order"}},
		`there is no site "prod"`:     {"navigate", object{"to": "/", "site": "prod"}},
		"is not an origin":            {"navigate", object{"to": "file:///etc/hostname"}},
		"is not a key":                {"press_key", object{"key": "Entr"}},
		"销售订单":                        {"navigate", object{"to": "销售管理 > 销售定单"}},
	} {
		r := s.call(call.tool, call.arguments)
		assert.True(t, r.IsError, r.Text)
		assert.Contains(t, r.Text, says)
	}
	all := s.fails("invalid_input", "create_sales_order", object{"request_id": "x", "colour": 1, "order_date": "01/02/2027", "lines": []object{{"part": "A", "qty": "1,234"}}}).Text
	for _, problem := range []string{"colour: no such input", "customer: is required", "may be 2027-02-01 or 2027-01-02", "lines[1].qty"} {
		assert.Contains(t, all, problem)
	}

	t.Run("an ERP that is down", func(t *testing.T) {
		down := httptest.NewServer(nil)
		down.Close()
		s := newSetup(t, "--url", down.URL).serve(t)
		require.Equal(t, "no", s.fails("unavailable", "navigate", object{"to": "/"}).Error.Written)
		require.Contains(t, s.ok("health_check", nil).Text, "not reachable")
	})
	t.Run("a missing browser", func(t *testing.T) {
		setup := newSetup(t, "--demo")
		setup.env = []string{"ERPCLERK_BROWSER=/no/such/chromium"}
		s := setup.serve(t)
		require.Contains(t, s.fails("unavailable", "navigate", object{"to": "/"}).Text, "/no/such/chromium")
		s.ok("list_flows", nil)
	})
	t.Run("a malformed file", func(t *testing.T) {
		write(t, d.site, "broken.yaml", "read_only: true\nsteps:\n  - clik: Save\n")
		defer func() { require.NoError(t, os.Remove(filepath.Join(d.site, "broken.yaml"))) }()
		_, stderr, status := d.run(t, "run", "find_sales_order")
		require.Equal(t, 2, status)
		require.Contains(t, stderr, `broken.yaml:3: unknown step "clik"; did you mean click?`)
	})
	t.Run("a wrong password is tried twice", func(t *testing.T) {
		d := newDemo(t, demoerp.Options{}, "")
		replaceIn(t, filepath.Join(d.site, "site.yaml"), "clerk-pass", "wrong-pass")
		s := d.serve(t)
		for range 5 {
			require.NotContains(t, s.fails("logged_out", "find_sales_order", object{"po_number": "1"}).JSON, "wrong-pass")
		}
		require.Equal(t, 2, d.Books().Logins)
	})
}

func TestEachTypicalRequestHasItsTool(t *testing.T) {
	t.Parallel()
	tools, requests := newDemo(t, demoerp.Options{}, "").serve(t).tools(), strings.Split(strings.TrimSpace(readDoc(t, "testdata/requests.tsv")), "\n")[1:]
	require.Len(t, requests, 50)
	for _, request := range requests {
		require.Contains(t, tools, strings.Split(request, "\t")[0])
	}
}

func TestToolList(t *testing.T) {
	t.Parallel()
	list, err := newPages(t).serve(t).client.ListTools(t.Context(), mcp.ListToolsRequest{})
	require.NoError(t, err)
	text, err := json.MarshalIndent(list.Tools, "", "  ")
	require.NoError(t, err)
	const golden = "testdata/tools.json"
	if os.Getenv("UPDATE_GOLDEN") != "" {
		require.NoError(t, os.WriteFile(golden, append(text, '\n'), 0o600))
	}
	want, err := os.ReadFile(golden)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(text), "if the change is meant, run with UPDATE_GOLDEN=1")
	compact, err := json.Marshal(list)
	require.NoError(t, err)
	require.LessOrEqual(t, len(compact), 14_000)
}
