//go:build erps

package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/servers"
)

func TestTrytonByItsAPI(t *testing.T) {
	erp := need(t, tryton)
	s := erp.setup(t, "../examples/tryton-api", "admin", erp.url).serve(t)
	require.Equal(t, []any{object{"name": "Acme", "code": "C001"}}, s.ok("find_party", object{"name": "Acme"}).Output["parties"])
	const name = `华南 "Q" \ Sons`
	s.ok("add_party", object{"name": name, "request_id": "1"})
	s.fails("conflict", "add_party", object{"name": name, "request_id": "2"})
	require.Equal(t, []string{"1"}, erp.sql(t, "SELECT count(*) FROM party_party WHERE name = ?", name))
}

func TestSQLLedgerByItsDatabase(t *testing.T) {
	erp := need(t, sqlLedger)
	erp.sql(t, "UPDATE parts SET onhand = 12.5 WHERE partnumber = 'MAT-0002'")
	checkSQL(t, "postgres://erp@/erp?host="+erp.folder+"/pg", "SELECT partnumber AS part, onhand AS on_hand FROM parts WHERE partnumber",
		"WITH gone AS (DELETE FROM parts RETURNING *) SELECT * FROM gone", "SELECT nextval('id')")
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	checkSQL(t, servers.Start(t, "mariadb").URL, "SELECT part, on_hand FROM stock WHERE part", "SELECT empty_stock()")
}

func post(t testing.TB, address string, form url.Values) string {
	response, err := http.PostForm(address, form)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	assert.NoError(t, err)
	return string(body)
}

// guardedBy is an application that lets in whom the portal vouches for, by CAS or by OIDC.
func guardedBy(t testing.TB, portal *string, protocol string, session *atomic.Value) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		back := "http://" + r.Host + "/callback"
		if r.URL.Path == "/callback" {
			var who string
			if protocol == "cas" {
				_, who = request(t, *portal+"/cas/serviceValidate?"+url.Values{"service": {back}, "ticket": {r.FormValue("ticket")}}.Encode(), "", nil)
			} else {
				granted := post(t, *portal+"/oauth2/token", url.Values{
					"grant_type": {"authorization_code"}, "code": {r.FormValue("code")}, "redirect_uri": {back}, "client_id": {"erp"}, "client_secret": {"erp-secret"},
				})
				_, who = request(t, *portal+"/oauth2/userinfo", decoded[object](t, granted)["access_token"].(string), nil)
			}
			if assert.Contains(t, who, "dwho") {
				http.SetCookie(w, &http.Cookie{Name: "app", Value: session.Load().(string)})
			}
			http.Redirect(w, r, "/", http.StatusFound)
		} else if cookie, err := r.Cookie("app"); err == nil && cookie.Value == session.Load() {
			_, _ = fmt.Fprint(w, "<!doctype html><p>Welcome, dwho</p><button>Orders</button>")
		} else if protocol == "cas" {
			http.Redirect(w, r, *portal+"/cas/login?service="+url.QueryEscape(back), http.StatusFound)
		} else {
			http.Redirect(w, r, *portal+"/oauth2/authorize?response_type=code&scope=openid&client_id=erp&state=1&redirect_uri="+url.QueryEscape(back), http.StatusFound)
		}
	}
}

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"cas", "oidc"} {
		t.Run(protocol, func(t *testing.T) {
			var (
				portal  string
				session atomic.Value
			)
			session.Store(rand.Text())
			app := listen(t, guardedBy(t, &portal, protocol, &session))
			portal = servers.Start(t, "lemonldap", app).URL

			folder, setup := t.TempDir()+"/sso", newSetup(t)
			stdout, stderr, status := setup.pipe(t, "dwho\ndwho\n", "init", app, folder)
			require.Zero(t, status, stdout+stderr)
			require.Contains(t, readDoc(t, folder+"/site.yaml"), portal, "the origin that the login crossed")
			write(t, folder, "hello.yaml", "publish: true\nread_only: true\nsteps: [navigate: /, expect: Welcome]")
			setup.args = []string{"--config", folder}
			s := setup.serve(t)
			s.ok("hello", nil)
			session.Store(rand.Text()) // the portal still knows us
			s.ok("hello", nil)
		})
	}
}

func TestSingleSignOnForCallers(t *testing.T) {
	t.Parallel()
	portal := servers.Start(t, "lemonldap", "http://127.0.0.1").URL
	tokenOf := func(user string) string {
		granted := post(t, portal+"/oauth2/token", url.Values{
			"grant_type": {"password"}, "username": {user}, "password": {user}, "scope": {"openid"}, "client_id": {"erp"}, "client_secret": {"erp-secret"},
		})
		return decoded[object](t, granted)["access_token"].(string)
	}
	d := newDemo(t, demoerp.Options{}, "")
	policy := write(t, t.TempDir(), "policy.yaml", fmt.Sprintf("oidc: {issuer: %s/, audience: erp, role_claim: sub, roles: {dwho: reader}}", portal))
	node, token := d.share(t, "--policy", policy), tokenOf("dwho")
	s := node.with(token)
	s.ok("find_sales_order", anyOrders)
	s.fails("denied", "run_flow", object{"flow": "create_sales_order"})
	require.Contains(t, d.must(t, "audit"), "oidc:dwho")

	parts, other := strings.Split(token, "."), tokenOf("rtyler")
	for _, bad := range []string{other, parts[0] + "." + parts[1] + "." + strings.Split(other, ".")[2]} {
		status, answer := request(t, node.url+"/mcp", bad, object{})
		require.Equal(t, http.StatusUnauthorized, status)
		require.Contains(t, answer, "resource_metadata")
	}
	_, metadata := request(t, node.url+"/.well-known/oauth-protected-resource", "", nil)
	require.Contains(t, metadata, portal)
}

func TestNginxKeepsACallerWithItsTab(t *testing.T) {
	t.Parallel()
	c, folder, front := newCluster(t, demoerp.Options{}, ""), t.TempDir(), "127.0.0.1:"+servers.FreePort(t)
	nodes := []*shared{c.node(t).share(t), c.node(t).share(t)}
	documented := strings.NewReplacer("127.0.0.1:8081", nodes[0].url[len("http://"):], "127.0.0.1:8082", nodes[1].url[len("http://"):], "127.0.0.1:8080", front).
		Replace(readDoc(t, "../deploy/nginx.conf"))
	nginx := exec.Command("/usr/sbin/nginx", "-e", "stderr", "-p", folder, "-c", write(t, folder, "nginx.conf",
		"daemon off; master_process off; pid pid; events {} http { access_log off; client_body_temp_path body; proxy_temp_path proxy;\n"+documented+"}"))
	require.NoError(t, nginx.Start())
	t.Cleanup(func() { _, _ = nginx.Process.Kill(), nginx.Wait() })
	soon(t, func() bool { return exec.Command("curl", "-fs", "--noproxy", "*", front+"/healthz").Run() == nil })

	behind, used := &shared{nodes[0].daemon, c.setup, "http://" + front}, map[bool]bool{}
	for i := 0; len(used) < 2; i++ {
		require.Less(t, i, 30, "both nodes get callers")
		token := c.token(t, fmt.Sprint("caller", i), "clerk")
		s := behind.with(token)
		tab := s.open("销售管理 > 销售订单").Tab
		for _, reference := range []string{"1", "2", "3"} {
			require.Equal(t, reference, s.ok("fill_erp_field", with(field("客户订单号", reference), "tab", tab)).Value)
		}
		used[nodes[0].with(token).call("read_page", object{"tab": tab}).IsError] = true
		s.ok("close_tab", object{"tab": tab})
	}
}
