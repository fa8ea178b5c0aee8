package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
)

// guardOrders gives the site its own create_sales_order, with a line added.
func (d *demo) guardOrders(t testing.TB, line string) {
	flow, err := os.ReadFile("../examples/demo/create_sales_order.yaml")
	require.NoError(t, err)
	write(t, d.site, "create_sales_order.yaml", string(flow)+line+"\n")
}

func TestApprovals(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	d.guardOrders(t, "approve_if: ${total > 1000}")
	node := d.share(t)
	clerk, approver, admin := node.as("ann", "clerk"), d.token(t, "bo", "approver"), d.token(t, "cy", "admin")
	ask := func(s *server, reference string) reply {
		run := s.ok("create_sales_order", order("Acme", reference, threeLines...))
		require.Equal(t, "awaiting_approval", run.Status)
		require.Equal(t, "1250.15", run.Output["total"])
		return run
	}
	refused := func(args ...string) {
		_, stderr, status := d.run(t, append([]string{"approve"}, args...)...)
		require.Equal(t, 1, status, stderr)
	}
	require.Equal(t, "succeeded", clerk.ok("create_sales_order", order("Acme", "SMALL", "MAT-0002 1")).Status)

	run := ask(clerk, "BIG")
	require.Contains(t, clerk.ok("health_check", nil).Text, "0 busy", "no context is held")
	require.Equal(t, run.RunID, ask(clerk, "BIG").RunID)
	clerk.fails("conflict", "create_sales_order", order("Acme", "BIG", "MAT-0002 900"))
	clerk.fails("conflict", "create_sales_order", with(order("Acme", "BIG", "MAT-0002 1"), "request_id", "other"))
	refused(run.RunID)
	refused(run.RunID, "--role", "admin")
	refused(run.RunID, "--token", d.token(t, "dee", "clerk"))
	refused(ask(node.with(admin), "OWN").RunID, "--token", admin)
	require.Contains(t, d.must(t, "approve", "--token", approver), "1250.15")
	require.Empty(t, d.ordersOf("BIG"))

	withoutSite := &setup{binary: binary, data: d.data}
	withoutSite.must(t, "approve", run.RunID, "--token", approver)
	soon(t, func() bool { return len(d.ordersOf("BIG")) > 0 }, "the server enters it by itself")
	require.Equal(t, "succeeded", clerk.ok("get_run", object{"run_id": run.RunID}).Status)
	refused(run.RunID, "--token", approver)
	require.Len(t, d.ordersOf("BIG"), 1)

	t.Run("it binds the figures", func(t *testing.T) {
		run := ask(clerk, "MOVED")
		replaceIn(t, filepath.Join(d.site, "create_sales_order.yaml"), "数量: ${item.qty}", "数量: ${item.qty + 1}")
		stdout, _, _ := d.run(t, "approve", run.RunID, "--token", approver, "--json")
		if decoded[reply](t, stdout).Status == "awaiting_approval" {
			require.Empty(t, d.ordersOf("MOVED"))
			d.must(t, "approve", run.RunID, "--token", approver, "--reject", "--reason", "too dear")
			require.Contains(t, clerk.fails("denied", "get_run", object{"run_id": run.RunID}).Text, "too dear")
		} else { // the server was first, with the flow as it had it
			require.Equal(t, "1250.15", d.ordersOf("MOVED")[0].Total)
		}
	})
	t.Run("page tools do not get round it", func(t *testing.T) {
		tab := clerk.open("销售管理 > 销售订单").Tab
		on := func(arguments object) object { return with(arguments, "tab", tab) }
		clerk.ok("fill_form", on(object{"fields": []object{field("客户", "Acme"), field("客户订单号", "HAND"), field("物料编码", "MAT-0002", "new"), field("数量", "900", "new")}}))
		clerk.fails("denied", "click", on(object{"label": "保存"}))
		clerk.fails("denied", "press_key", on(object{"key": "Enter"}))
		save := on(object{"label": "保存", "request_id": "hand"})
		run := clerk.ok("click", save)
		require.Equal(t, "awaiting_approval", run.Status)
		d.must(t, "approve", run.RunID, "--token", approver)
		clerk.ok("fill_erp_field", on(field("数量", "901", 1)))
		require.Equal(t, "awaiting_approval", clerk.ok("click", save).Status, "it was another form that was approved")
		d.must(t, "approve", run.RunID, "--token", approver)
		clerk.ok("click", save)
		clerk.ok("answer_dialog", on(object{"accept": true}))
		require.Equal(t, "901", d.ordersOf("HAND")[0].Lines[0].Qty)
		clerk.fails("denied", "click", on(object{"label": "保存"}))
	})
}

func TestAnApprovalExpires(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "approval_expires: 1s")
	d.guardOrders(t, "tier: dangerous")
	s := d.serve(t)
	run := s.ok("create_sales_order", order("Acme", "LATE", "MAT-0002 1"))
	soon(t, func() bool { return s.call("get_run", object{"run_id": run.RunID}).Status == "failed" })
	_, stderr, _ := d.run(t, "approve", run.RunID, "--token", d.token(t, "bo", "approver"))
	require.Contains(t, stderr, "awaits no approval")
	require.Empty(t, d.Books().Sales)
}

func TestForbiddenButtons(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	record := p.add(`<form method=post action=/submit>Name <input name=n> Kind <select onchange="remove.click()"><option>a<option>b</select>
		<button id=remove name=do value=delete title=Bin accesskey=d>删 除</button><button name=do value=save>Save</button></form>
		<script>onkeydown = (e) => { if (e.key == 'F8') fetch('/submit?do=delete') }</script>`)
	search := p.add(`<form method=post action=/submit>Name <input name=n><button name=do value=find>Find</button></form>`)
	folder := t.TempDir()
	write(t, folder, "site.yaml", fmt.Sprintf("url: %s\npages: {record: %s, search: %s}\nbuttons: {forbid: [删除]}\nselectors: {Red: '#remove'}", p.url, record, search))
	s := newSetup(t, "--config", folder).serve(t)
	s.open("record")
	s.fill("Name", "x")
	for _, call := range []struct {
		tool      string
		arguments object
	}{
		{"click", object{"label": "删除"}}, {"click", object{"label": "Bin"}}, {"click", object{"label": "Red", "request_id": "1"}},
		{"press_key", object{"key": "Enter"}}, {"press_key", object{"key": "F8"}}, {"press_key", object{"key": "Alt+d"}},
		{"fill_erp_field", field("Kind", "b")}, {"navigate", object{"to": "/submit?do=delete"}},
	} {
		s.fails("denied", call.tool, call.arguments)
	}
	require.Empty(t, p.posts())
	s.click("Save")
	s.open("search")
	s.ok("press_key", object{"key": "Enter", "field_label": "Name"})
	require.Equal(t, []string{"save", "find"}, []string{p.posts()[0].Get("do"), p.posts()[1].Get("do")})
}

type answering mcp.ElicitationResponseAction

func (a *answering) Elicit(context.Context, mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	return &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: mcp.ElicitationResponseAction(*a), Content: object{}}}, nil
}

func TestASiteCanAskTheUser(t *testing.T) {
	t.Parallel()
	d, arguments := newDemo(t, demoerp.Options{}, "confirm: true"), order("Acme", "ASKED", "MAT-0002 1")
	d.serve(t).fails("denied", "create_sales_order", arguments)
	user := new(answering(mcp.ElicitationResponseActionDecline))
	s := connect(t, d.command("serve"), client.WithElicitationHandler(user))
	s.ok("find_sales_order", anyOrders)
	s.fails("denied", "create_sales_order", arguments)
	require.Empty(t, d.Books().Sales)
	*user = answering(mcp.ElicitationResponseActionAccept)
	s.ok("create_sales_order", arguments)
	require.Len(t, d.Books().Sales, 1)
}
