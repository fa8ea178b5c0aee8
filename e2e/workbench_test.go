package e2e

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
)

const probedOrder = `
# a comment
navigate 销售管理 > 销售订单
fill 客户 "O'Brien & Sons"
fill 客户订单号 P-1
links 物料编码 MAT-0002 --row new
fill 数量 5 --row 1
fill 物料编码 MAT-001 --row=new
fill 数量 3 --row 2
click 保存
answer yes
`

func TestFromAnAddressToAFlow(t *testing.T) {
	t.Parallel()
	erp := demoerp.New(demoerp.Options{})
	address, folder, setup := listen(t, erp), filepath.Join(t.TempDir(), "erp"), newSetup(t)
	_, stderr, status := setup.pipe(t, "clerk\nmistyped\n", "init", address, folder)
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "用户名或密码错误")
	require.NoDirExists(t, folder)
	require.Equal(t, 1, erp.Books().Logins)
	stdout, stderr, status := setup.pipe(t, "clerk\nclerk-pass\n", "init", address, folder)
	require.Zero(t, status, stderr)
	for _, client := range []string{"Claude Desktop", "claude mcp add", "Cursor", "VS Code"} {
		require.Contains(t, stdout, client)
	}
	requireNowhere(t, folder, "clerk-pass")

	setup.args = []string{"--config", folder}
	picture := filepath.Join(t.TempDir(), "a.png")
	stdout, stderr, status = setup.pipe(t, probedOrder+"save as_is\nsave general --inputs\nfields\nwhy 客户\nshot "+picture, "probe")
	require.Zero(t, status, stdout+stderr)
	require.Regexp(t, `仓库 +ctl00_cphMain_ctl\d+ +select +主仓库 .*\{主仓库 \| 东仓库\}`, stdout)
	require.Regexp(t, `客户 +ctl00\S+ +text .*required`, stdout)
	require.Regexp(t, `chosen: text "客户".*by the rule "\w`, stdout)
	require.Contains(t, stdout, "单价 [row 1] = 11.00")
	require.FileExists(t, picture)

	setup.must(t, "run", "as_is")
	setup.must(t, "run", "general", "--set", "customer=Acme", "--set", "po_number=P-2", "--set", `lines=[{"part":"MAT-0002","qty":5},{"part":"MAT-001","qty":3},{"part":"MAT-0105","qty":12}]`)
	sales := erp.Books().Sales
	require.Equal(t, []string{"425.15", "425.15", "1250.15", "O'Brien & Sons", "Acme"}, []string{sales[0].Total, sales[1].Total, sales[2].Total, sales[1].Party, sales[2].Party})

	stdout, stderr, status = setup.pipe(t, "navigate /\nclick Nothing\nfields", "probe")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "line 2")
	require.NotContains(t, stdout, "> fields")
}

func TestAnAgentsDraftIsNotLive(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	s := d.serve(t)
	s.open("协同办公 > 请假申请")
	s.ok("fill_form", object{"fields": []object{field("请假类型", "事假"), field("开始日期", "2027-03-01"), field("结束日期", "2027-03-02"), field("事由", "${1 + 1}")}})
	s.click("提交")
	s.ok("answer_dialog", object{"accept": true})
	s.fails("invalid_input", "save_flow", object{"name": "../site"})
	draft := s.ok("save_flow", object{"name": "day_off", "inputs": object{"first": "开始日期", "last": "2027-03-02"}})
	s.fails("not_found", "run_flow", object{"flow": "day_off"})
	require.NoError(t, os.Rename(draft.Path, filepath.Join(d.site, "day_off.yaml")))
	d.must(t, "run", "day_off", "--request-id", "1", "--set", "first=2027-04-01", "--set", "last=2027-04-09")
	again := d.Books().Leaves[1]
	require.Equal(t, []string{"事假", "2027-04-01", "2027-04-09", "${1 + 1}"}, []string{again.Kind, again.From, again.To, again.Reason})
}

func copyOfDemo(t *testing.T, options demoerp.Options) *demo {
	d := newDemo(t, options, "")
	d.site = filepath.Join(t.TempDir(), "demo")
	require.NoError(t, os.CopyFS(d.site, os.DirFS("../examples/demo")))
	d.binary, d.args = plainBinary, []string{"--config", d.site}
	return d
}

func (d *demo) test(t *testing.T) (report string, status int) {
	folder := t.TempDir()
	stdout, stderr, status := d.run(t, "test", "--junit", filepath.Join(folder, "junit.xml"), "--report", filepath.Join(folder, "report.html"))
	require.FileExists(t, filepath.Join(folder, "report.html"), stdout+stderr)
	var suite struct {
		Failures int `xml:"failures,attr"`
	}
	require.NoError(t, xml.Unmarshal([]byte(readDoc(t, filepath.Join(folder, "junit.xml"))), &suite))
	require.Equal(t, status != 0, suite.Failures > 0)
	requireNowhere(t, folder, "clerk-pass")
	keepPicture(t, "report.html", []byte(readDoc(t, filepath.Join(folder, "report.html"))))
	return stdout + readDoc(t, filepath.Join(folder, "report.html")), status
}

// keepPicture saves what people will see into the folder that PICTURES names, to be looked at.
func keepPicture(t testing.TB, name string, content []byte) {
	if folder := os.Getenv("PICTURES"); folder != "" {
		write(t, folder, name, string(content))
	}
}

func TestCasesCommitOnlyOnATestSystem(t *testing.T) {
	t.Parallel()
	d := copyOfDemo(t, demoerp.Options{})
	report, status := d.test(t)
	require.Zero(t, status)
	require.Contains(t, report, "4 passed, 0 failed")
	require.Greater(t, strings.Count(report, "data:image/png;base64,iVBOR"), 10)
	require.Empty(t, append(d.Books().Sales, d.Books().Purchases...))

	replaceIn(t, filepath.Join(d.site, "site.yaml"), "accounts:", "test_system: true\naccounts:")
	write(t, filepath.Join(d.site, "tests"), "create_sales_order.more.yaml", `
- {name: "<b>dearer</b>", input: {customer: Acme, po_number: "${unique}", lines: [{part: MAT-0002, qty: 1}]}, output: {total: 99}}
- {input: {customer: Acme, po_number: "${unique}", lines: [{part: MAT-0002, qty: 999999}]}}`)
	report, status = d.test(t)
	require.Equal(t, 1, status)
	for _, told := range []string{"4 passed, 2 failed", `total is "12.10", not "99"`, "&lt;b&gt;dearer", "超出信用额度", "/Order.aspx: 200 OK"} {
		require.True(t, strings.Contains(report, told), told)
	}
	require.Len(t, d.Books().Sales, 2)
}

func TestCheckFindsWhatTheNextReleaseBroke(t *testing.T) {
	t.Parallel()
	d := copyOfDemo(t, demoerp.Options{Next: true})
	d.must(t, "run", "submit_leave_request", "--set", "leave_type=年假", "--set", "start_date=2027-02-01", "--set", "reason=x")
	write(t, filepath.Join(d.site, "tests"), "act_on_approval.yaml", "input: {request_number: QJ-00001, current_step: 部门经理审批, action: 同意}")
	stdout, _, status := d.run(t, "check", "--live", "--json")
	require.Equal(t, 1, status)
	type drift struct{ Kind, Caption, Now string }
	require.Equal(t, []drift{{"renamed", "客户订单号", "客户订单编号"}, {"required", "业务员", ""}}, decoded[struct{ Drift []drift }](t, stdout).Drift, stdout)
	require.Empty(t, d.Books().Sales)

	replaceIn(t, filepath.Join(d.site, "site.yaml"), "accounts:", "test_system: true\ncaptions: {客户订单号: 客户订单编号}\naccounts:")
	replaceIn(t, filepath.Join(d.site, "create_sales_order.yaml"), "      仓库:", "      业务员: 张三\n      仓库:")
	require.Contains(t, d.must(t, "check", "--live"), "0 findings")
	_, status = d.test(t)
	require.Zero(t, status)
	require.Equal(t, "张三", d.Books().Sales[0].Seller)

	replaceIn(t, filepath.Join(d.site, "create_sales_order.yaml"), "  - commit:", "  - comit:")
	_, stderr, status := d.run(t, "check")
	require.Equal(t, 2, status)
	require.Regexp(t, `create_sales_order.yaml:\d+: unknown step .*did you mean commit`, stderr)
}
