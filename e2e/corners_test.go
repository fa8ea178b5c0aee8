package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

func TestOneCallersSecretAltersNothingForAnother(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	node := d.share(t)
	sly, honest := node.as("sly", "reader"), node.as("ann", "clerk")
	sly.fails("invalid_input", "run_flow", object{"flow": "find_sales_order", "input": object{"password": "succeeded", "token": "MAT-0002"}})
	require.Contains(t, honest.ok("query_inventory", object{"part": "MAT-0002"}).Text, "MAT-0002")
	require.Equal(t, "succeeded", sly.ok("find_sales_order", anyOrders).Status)
}

func TestATabSavesWhileRunsWaitForItsDraft(t *testing.T) {
	t.Parallel()
	d := sharingOneLogin(t, demoerp.Options{}, "")
	s := d.serve(t)
	s.open("销售管理 > 销售订单")
	s.ok("fill_form", object{"fields": []object{field("客户", "Acme"), field("物料编码", "MAT-0002", 1), field("数量", "1", 1)}})
	runs := make(chan reply, 2)
	go together(2, func(i int) { runs <- s.call("create_sales_order", order("Acme", fmt.Sprint("W", i), "MAT-0002 1")) })
	soon(t, func() bool { return strings.Contains(s.ok("health_check", nil).Text, "3 busy") })
	s.click("保存")
	s.ok("answer_dialog", object{"accept": true, "request_id": "by hand"})
	s.ok("close_tab", nil)
	require.Equal(t, []string{"succeeded", "succeeded"}, []string{(<-runs).Status, (<-runs).Status})
	require.Len(t, d.Books().Sales, 3)
}

// apiSite has a price that can change, and a save whose answer says that there was no error.
func apiSite(t *testing.T, flow string) (_ *setup, price, saves *atomic.Int32) {
	p, folder, price, saves := newPages(t), t.TempDir(), new(atomic.Int32), new(atomic.Int32)
	p.mux.HandleFunc("/price", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, `{"price": %d}`, price.Load()) })
	p.mux.HandleFunc("/save", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"error": false, "id": %d}`, saves.Add(1))
	})
	write(t, folder, "site.yaml", "url: "+p.url)
	write(t, folder, "price.yaml", "read_only: true\nsteps: [{http: /price, pick: {price: {path: price, type: decimal}}}]")
	write(t, folder, "buy.yaml", "steps:\n  - call: price\n  - {commit: {http: POST /save}, json: {price: '${price}'}, error: error, pick: {id: id}}\n  - expect: ${id != nil}\n"+flow)
	return newSetup(t, "--config", folder), price, saves
}

func TestAnApprovalBindsWhatIsSent(t *testing.T) {
	t.Parallel()
	setup, price, saves := apiSite(t, "tier: dangerous")
	s, approver := setup.serve(t), setup.token(t, "bo", "approver")
	run := s.ok("run_flow", object{"flow": "buy", "request_id": "1"})
	price.Store(500_000)
	setup.run(t, "approve", run.RunID, "--token", approver)
	require.Equal(t, "awaiting_approval", s.ok("get_run", object{"run_id": run.RunID}).Status)
	require.Zero(t, saves.Load())
	setup.must(t, "approve", run.RunID, "--token", approver)
	require.Equal(t, "succeeded", s.ok("get_run", object{"run_id": run.RunID}).Status)
	require.EqualValues(t, 1, saves.Load())
}

func TestAChangedOldRecordProvesNothing(t *testing.T) {
	t.Parallel()
	var state atomic.Value
	state.Store("open")
	proxy, folder := proxyFor(t, listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"rows": [{"name": "a", "state": %q}]}`, state.Load())
	}))), t.TempDir()
	write(t, folder, "site.yaml", "url: "+proxy.URL)
	write(t, folder, "add.yaml", "key: [name]\nallow_repeats: true\ninput: {name: {required: true}}\nsteps: [commit: {http: 'POST /?save'}]\n"+
		"lookup: [{http: /, pick: {rows: {path: rows, columns: {name: name, state: state}}}}]")
	proxy.Once("save", func(w http.ResponseWriter, r *http.Request, forward func()) {
		state.Store("closed")
		faultproxy.Reset(w, r, forward)
	})
	run := newSetup(t, "--config", folder).serve(t).call("run_flow", object{"flow": "add", "input": object{"name": "a"}, "request_id": "1"})
	require.Equal(t, "unknown", run.Status, run.Text)
}

func TestLeavingTheFormIsNoSave(t *testing.T) {
	t.Parallel()
	p, folder := newPages(t), t.TempDir()
	form := p.add(`<title>Edit Part - ERP - ann</title><form method=post>Name <input name=n><button>Save</button> <a href="?">New</a>
		<input type=reset value=Clear><fieldset><legend>Terms</legend>Net <input></fieldset></form>`)
	write(t, folder, "site.yaml", "url: "+p.url)
	statuses := map[string]string{"Save": "succeeded", "New": "unknown", "Clear": "failed"}
	for button := range statuses {
		write(t, folder, button+".yaml", fmt.Sprintf("steps: [navigate: %s, fill: {Name: x}, commit: %s, expect: {fields: {Name: ''}}]", form, button))
	}
	s := newSetup(t, "--config", folder).serve(t)
	for button, status := range statuses {
		require.Equal(t, status, s.call("run_flow", object{"flow": button, "request_id": button}).Status, button)
	}

	s.open(form)
	missed := s.fails("not_found", "fill_form", object{"fields": []object{with(field("Name", "x"), "within", "Edit Part"), field("Terms", "30")}})
	require.Equal(t, []string{"Net"}, missed.Error.Candidates)
}

func TestOnlyFinishedRunsExpireAndNeverEarly(t *testing.T) {
	t.Parallel()
	setup, _, _ := apiSite(t, "")
	write(t, setup.args[1], "unsure.yaml", "steps: [commit: {http: POST /save}, expect: '${false}']")
	setup.must(t, "run", "buy", "--request-id", "1", "--keep-days", "200")
	setup.run(t, "run", "unsure", "--request-id", "2")
	after := func(days int) (statuses []string) {
		setup.changeStore(t, fmt.Sprint("UPDATE runs SET updated_at = updated_at - 86400000 * ", days))
		setup.must(t, "runs") // a command without the flag, which removes what is old as it ends
		for _, run := range decoded[[]reply](t, setup.must(t, "runs", "--json")) {
			statuses = append(statuses, run.Status)
		}
		return statuses
	}
	require.Equal(t, []string{"unknown", "succeeded"}, after(150))
	require.Equal(t, []string{"unknown"}, after(100))
}

func TestOnlyAPlainRefusalOfACommitIsAFailure(t *testing.T) {
	t.Parallel()
	p, folder := newPages(t), t.TempDir()
	p.mux.HandleFunc("/save/{status}", func(w http.ResponseWriter, r *http.Request) { w.WriteHeader(decoded[int](t, r.PathValue("status"))) })
	write(t, folder, "site.yaml", "url: "+p.url)
	write(t, folder, "save.yaml", "input: {code: string}\nsteps: [commit: {http: 'POST /save/${code}'}, expect: '${true}']")
	s := newSetup(t, "--config", folder).serve(t)
	for code, status := range map[string]string{"200": "succeeded", "422": "failed", "406": "unknown", "499": "unknown", "408": "unknown", "500": "unknown"} {
		require.Equal(t, status, s.call("run_flow", object{"flow": "save", "input": object{"code": code}, "request_id": code}).Status, code)
	}
}

func TestAnApproverSeesOnlyItsFlowsRuns(t *testing.T) {
	t.Parallel()
	setup, _, saves := apiSite(t, "tier: dangerous")
	setup.args = append(setup.args, "--policy", write(t, t.TempDir(), "policy.yaml", "roles: {pricing: {like: approver, flows: [price]}}"))
	node := setup.share(t)
	run := node.as("ann", "clerk").ok("run_flow", object{"flow": "buy", "request_id": "1"})
	node.as("bo", "pricing").fails("not_found", "get_run", object{"run_id": run.RunID})
	_, _, status := setup.run(t, "approve", run.RunID, "--token", setup.token(t, "bo", "pricing"))
	require.NotZero(t, status)
	require.Zero(t, saves.Load())
	require.Equal(t, "awaiting_approval", node.as("cy", "approver").ok("get_run", object{"run_id": run.RunID}).Status)
}
