package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

// person works a page as the console does: with the mouse at points of a picture, and with keys.
type person struct {
	*daemon
	url, tab, token string
	erp             *inHand
}

// watchERP puts a front before the ERP, from which a person can tell that it is still at work.
func (s *setup) watchERP(t testing.TB) *inHand {
	erp := newInHand(t, strings.TrimPrefix(s.env[0], "ERP_URL="))
	s.env[0] = "ERP_URL=" + erp.url
	return erp
}

func (s *setup) attend(t testing.TB, erp *inHand, args ...string) *person {
	d := s.start(t, append(args, "--http", "127.0.0.1:0")...)
	link := d.await(`Open (\S+)/#live/(\w+)/(\w+)`)
	return &person{d, link[0], link[1], link[2], erp}
}

// handOn opens a page on a shared server, for a caller's tools and for that caller's hand.
func handOn(t *testing.T, html string) (*server, *person) {
	p := newPages(t)
	setup := newSetup(t, "--url", p.url)
	node := setup.share(t)
	token := setup.token(t, "ann", "clerk")
	s := node.with(token)
	return s, &person{daemon: &daemon{t: t}, url: node.url, tab: s.open(p.add(html)).Tab, token: token}
}

type box struct {
	Label, Kind         string
	Row                 int
	X, Y, Width, Height float64
}

func (p *person) look() (sight struct {
	Boxes  []box
	Dialog *struct{}
	PNG    []byte
}) {
	_, answer := request(p.t, p.url+"/api/watch?tab="+p.tab, p.token, nil)
	require.NoError(p.t, json.Unmarshal([]byte(answer), &sight))
	return sight
}

// rest waits until the picture has stood still for a moment, with the ERP idle.
func (p *person) rest() (boxes []box) {
	still := 0
	soon(p.t, func() bool {
		worked := p.erp.worked()
		time.Sleep(150 * time.Millisecond)
		sight := p.look()
		if still++; p.erp.worked() != worked || !slices.Equal(sight.Boxes, boxes) || sight.Boxes == nil && sight.Dialog == nil {
			still = 0
		}
		boxes = sight.Boxes
		return still >= 3
	})
	return boxes
}

func (p *person) touch(touch object) {
	status, answer := request(p.t, p.url+"/api/touch?tab="+p.tab, p.token, touch)
	require.Equal(p.t, 200, status, answer)
}

// click clicks the nth button that has the caption, from 0; a negative n counts from the last.
func (p *person) click(label string, n int) {
	p.t.Helper()
	p.pointAt(label, n, func(b box) bool { return b.Kind == "button" })
}

func (p *person) pointAt(label string, n int, fits func(box) bool) {
	p.t.Helper()
	var found []box
	for end := time.Now().Add(time.Minute); len(found) <= max(n, -n-1); {
		all := p.rest()
		if found = slices.DeleteFunc(slices.Clone(all), func(b box) bool { return b.Label != label || !fits(b) }); time.Now().After(end) {
			keepPicture(p.t, "missed.png", p.look().PNG)
			require.Fail(p.t, "no "+label, all)
		}
	}
	at := found[(n+len(found))%len(found)]
	p.touch(object{"at": object{"x": at.X + at.Width/2, "y": at.Y + at.Height/2}})
}

func (p *person) enter(label string, n int, text string) {
	p.t.Helper()
	p.pointAt(label, n, func(b box) bool { return b.Kind != "button" }) // a column's header may have its caption
	p.touch(object{"key": "Control+a"})
	p.touch(object{"text": text})
}

func (p *person) finish() (flow string) {
	p.rest()
	status, answer := request(p.t, p.url+"/api/finish?tab="+p.tab, p.token, object{})
	require.Equal(p.t, 200, status, answer)
	<-p.ended
	require.Zero(p.t, p.process.ProcessState.ExitCode(), p.log.text())
	p.t.Log(p.log.text())
	return decoded[reply](p.t, answer).YAML
}

// fourLines gives a recorded flow its lines, under the names that the recording chose.
func fourLines(part, qty string) string {
	return "lines=" + strings.NewReplacer("P", part, "Q", qty).Replace(`[{"P":"MAT-0011","Q":1},{"P":"MAT-0012","Q":2},{"P":"MAT-0015","Q":3},{"P":"MAT-0016","Q":40}]`)
}

func TestRecordingOnTheDemoERP(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	p := d.attend(t, d.watchERP(t), "record", "recorded")
	p.click("销售管理", 0)
	p.click("销售订单", 0)
	tab := func() { p.touch(object{"key": "Tab"}) }
	p.enter("客户", 0, "Birch Hardwarx")
	p.touch(object{"key": "Backspace"})
	p.touch(object{"text": "e"})
	tab()
	p.enter("客户订单号", 0, "沪-1")
	for i, line := range [][2]string{{"MAT-0002", "5"}, {"MAT-0105", "12"}} {
		if i > 0 {
			p.click("增行", 0)
		}
		p.enter("物料编码", -1, line[0])
		tab()
		p.enter("数量", -1, line[1])
		tab()
	}
	p.click("保存", 0)
	p.touch(object{"accept": true})
	flow := p.finish()
	require.Len(t, d.ordersOf("沪-1"), 1)
	require.Less(t, strings.Count(flow, "\n"), 35)
	d.must(t, "run", "recorded", "--set", "customer=Acme", "--set", "po_number=R-2", "--set", fourLines("part", "qty"))
	require.Equal(t, "902.00", d.ordersOf("R-2")[0].Total)
}

func TestTouchesThatHaveQueuedUp(t *testing.T) {
	t.Parallel()
	s, hand := handOn(t, `<body style="margin: 0">
		<input style="height: 40px" onfocus="setTimeout(() => qty.focus(), 29)" onclick="clicks.value += event.detail">
		<p>Qty <input id=qty onblur="setTimeout(() => price.focus(), 29)"><p>Clicks <input id=clicks><p>Price <input id=price>`)
	at := object{"x": 20, "y": 20}
	for _, touch := range []object{{"at": at}, {"text": "12"}, {"key": "Tab"}, {"text": "34"}, {"at": at, "double": true}} {
		hand.touch(touch)
	}
	page := s.ok("read_page", object{"tab": hand.tab}).Text
	require.Regexp(t, `Qty\W+12\W+Clicks\W+12\W+Price\W+34\b`, page)
}

func TestALoginByHand(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	write(t, d.site, "site.yaml", "url: ${env.ERP_URL}\nlogin: manual\nflows: "+filepath.Dir(mustAbs(t, "../examples/demo/site.yaml")))
	erp := d.watchERP(t)
	s := d.serve(t)
	require.Contains(t, s.fails("logged_out", "find_sales_order", anyOrders).Text, "erpclerk login demo")
	p := d.attend(t, erp, "login", "demo")
	p.enter("用户名", 0, "clerk")
	p.enter("密码", 0, "clerk-pass")
	p.touch(object{"key": "Enter"})
	p.await("The login is saved")
	s.ok("create_sales_order", order("Acme", "H-1", "MAT-0002 1"))
	require.Equal(t, 1, d.Books().Logins)
	requireNowhere(t, d.data, "clerk-pass")
}

func mustAbs(t testing.TB, path string) string {
	absolute, err := filepath.Abs(path)
	require.NoError(t, err)
	return absolute
}

// The console is worked by a second erpclerk, in its real browser.
func TestConsole(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "trace: true\nbrowser: {viewport: 1100x620}")
	d.guardOrders(t, "approve_if: ${total > 1000}")
	node := d.share(t)
	clerk := node.as("order-agent", "clerk")
	const markup = `<img src=x onerror="document.title='hit'">`
	clerk.ok("create_sales_order", order("Acme", "PO-7731", "MAT-0002 5"))
	clerk.call("create_sales_order", order(markup, "PO-7732", "MAT-0002 1"))
	d.proxy.Once(demoSave, faultproxy.Reset)
	lost := clerk.call("create_sales_order", order("Delta Foods", "PO-7733", "MAT-0010 2"))
	clerk.ok("create_sales_order", order("上海华东机械有限公司", "PO-7734", threeLines...))
	tab := clerk.open("销售管理 > 销售订单").Tab
	clerk.ok("fill_form", object{"tab": tab, "fields": []object{field("客户", "北京北方电子"), field("物料编码", "MAT-0002", 1), field("数量", "5", 1)}})

	folder := t.TempDir()
	write(t, folder, "site.yaml", "url: "+node.url+"\nbrowser: {viewport: 1400x900}")
	s := newSetup(t, "--config", folder).serve(t)
	see := func(name, text string) {
		s.ok("wait_for", object{"text": text})
		keepPicture(t, name+".png", s.ok("screenshot", nil).PNG)
	}
	s.open("/")
	s.fill("Token", "made-up")
	s.call("click", object{"label": "Sign in"})
	see("sign-in", "revoked or expired")
	s.fill("Token", d.token(t, "controller", "admin"))
	s.click("Sign in")
	see("pool", "Logged in")

	s.open("/#live/" + tab)
	see("live", "客户订单号")

	s.open("/#runs")
	s.ok("click", object{"label": "Failed"})
	see("runs", markup)
	require.NotContains(t, s.ok("read_page", nil).Text, "page: hit")

	s.open("/#approvals")
	see("approvals", "1250.15")
	s.click("Approve")
	s.ok("wait_for", object{"text": "Nothing is waiting"})
	require.Len(t, d.ordersOf("PO-7734"), 1)

	s.open("/#unresolved")
	see("unresolved", "PO-7733")
	s.click("It is not there")
	s.ok("answer_dialog", object{"accept": true})
	s.ok("wait_for", object{"text": "Nothing is waiting"})
	require.Equal(t, "failed", clerk.call("get_run", object{"run_id": lost.RunID}).Status)

	s.open("/#audit")
	s.click("Verify the chain")
	see("audit", "The chain is whole")
	s.click("中文")
	s.open("/#runs")
	see("runs-zh", "运行记录")

	status, _ := request(t, node.url+"/api/watch?tab="+tab, d.token(t, "nosy", "clerk"), nil)
	require.Equal(t, 404, status)
	status, _ = request(t, node.url+"/api/audit", d.token(t, "nosy", "clerk"), nil)
	require.Equal(t, 403, status)
}
