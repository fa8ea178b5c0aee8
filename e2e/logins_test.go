package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

var anyOrders = object{"po_number": "none"}

// sharingOneLogin makes the demo site one whose contexts share a login, and with it a draft.
func sharingOneLogin(t testing.TB, options demoerp.Options, siteLines string) *demo {
	d := newDemo(t, options, siteLines)
	replaceIn(t, filepath.Join(d.site, "site.yaml"), "separate_logins: true", "")
	return d
}

func TestOneLoginServesAll(t *testing.T) {
	t.Parallel()
	d := sharingOneLogin(t, demoerp.Options{}, "contexts: 4")
	var cookie atomic.Value
	d.proxy.Choose(func(r *http.Request, _ []byte) faultproxy.Fault {
		if session, err := r.Cookie("ASP.NET_SessionId"); err == nil {
			cookie.Store(session.Value)
		}
		return nil
	})
	s := d.serve(t)
	soon(t, func() bool {
		return strings.Contains(s.ok("health_check", nil).Text, "1 contexts idle, 0 busy; clerk is logged in")
	}, "warm before the first call")

	d.EndLogins()
	together(10, func(int) { assert.Equal(t, "succeeded", s.call("find_sales_order", anyOrders).Status) })
	require.Equal(t, 2, d.Books().Logins, "ten calls, one login")

	// Two processes, one draft: mixed lines would show in the totals.
	servers := []*server{s, d.serve(t)}
	together(4, func(i int) {
		run := servers[i%2].call("create_sales_order", order("Acme", fmt.Sprint("D", i), threeLines[:1+i%3]...))
		assert.Equal(t, []string{"60.50", "425.15", "1250.15"}[i%3], run.Output["total"], run.Text)
	})
	s.stop()
	servers[1].stop()
	d.must(t, "run", "find_sales_order", "--set", "po_number=1")
	require.Equal(t, 2, d.Books().Logins, "the login is shared, and outlives its process")
	requireNowhere(t, d.data, cookie.Load().(string), "clerk-pass")

	d.EndLogins()
	s = d.serve(t)
	tab := s.open("销售管理 > 销售订单").Tab
	d.EndLogins()
	s.fails("logged_out", "fill_erp_field", field("客户", "Acme"))
	require.Equal(t, tab, s.open("销售管理 > 销售订单").Tab)
}

func TestLoginsAreRenewedButNotInALease(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, demoerp.Options, string) *demo{"shared": sharingOneLogin, "separate": newDemo} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := start(t, demoerp.Options{LoginLasts: 12 * time.Second}, "expires_after: 12s\ncontexts: 2")
			d.binary = plainBinary
			s := d.serve(t)
			for turn := 0; d.Books().Logins < 3; turn++ {
				s.ok("create_sales_order", order("Acme", fmt.Sprint("R", turn, "."), "MAT-0002 1"))
				time.Sleep(500 * time.Millisecond)
			}
			require.Zero(t, d.Books().TurnedAway, "no request met an ended login")
			require.Contains(t, s.ok("health_check", nil).Text, "is logged in for")

			s.open("销售管理 > 销售订单")
			logins := d.Books().Logins
			soon(t, func() bool { return s.call("click", object{"label": "增行"}).IsError })
			require.Positive(t, d.Books().TurnedAway, "the tab kept its login to the end")
			if name == "shared" {
				require.Equal(t, logins, d.Books().Logins)
			}
		})
	}
}

func TestAnIdleLoginIsKeptAlive(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "keep_alive: 1s\nlimits: {tab_idle: 1s}")
	s := d.serve(t)
	together(3, func(int) { s.call("find_sales_order", anyOrders) })
	s.open("销售管理 > 销售订单")
	soon(t, func() bool { return strings.Contains(s.ok("health_check", nil).Text, "1 contexts idle, 0 busy") }, "the tab expires, and spare contexts close")
	logins := d.Books().Logins
	d.EndLogins()
	soon(t, func() bool { return d.Books().Logins > logins }, "a visit finds the login lost, with no call")
}

func TestARefusedPasswordWaitsForAChange(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	replaceIn(t, filepath.Join(d.site, "site.yaml"), "clerk-pass", `"${secret.CLERK}"`)
	d.env = append(d.env, "ERPCLERK_KEY=a passphrase")
	set := func(password string) {
		_, stderr, status := d.pipe(t, password+"\n", "secret", "set", "CLERK")
		require.Zero(t, status, stderr)
	}
	s := d.serve(t)
	require.Contains(t, s.fails("unavailable", "find_sales_order", anyOrders).Text, "secret CLERK is not set")
	set("wrong-password")
	together(10, func(int) { assert.Equal(t, "logged_out", s.call("find_sales_order", anyOrders).Error.Code) })
	stdout, _, status := d.run(t, "doctor")
	require.Equal(t, 1, status)
	require.Contains(t, stdout, "--retry")
	require.Equal(t, 2, d.Books().Logins)

	d.must(t, "login", "--retry")
	s.fails("logged_out", "find_sales_order", anyOrders)
	require.Contains(t, []int{3, 4}, d.Books().Logins, "the upkeep may have tried too")

	set("clerk-pass")
	s.ok("find_sales_order", anyOrders)
	require.NotContains(t, d.must(t, "doctor"), "WRONG")
	requireNowhere(t, d.data, "clerk-pass", "wrong-password")
	d.env = append(d.env, "ERPCLERK_KEY=another")
	stdout, _, _ = d.run(t, "doctor")
	require.Contains(t, stdout, "stored with another key")
}

func TestARefusedAccountLeavesTheOthers(t *testing.T) {
	t.Parallel()
	d := sharingOneLogin(t, demoerp.Options{}, "")
	replaceIn(t, filepath.Join(d.site, "site.yaml"), "clerk-pass}", "mistyped}\n  - {user: clerk2, password: clerk2-pass}")
	s := d.serve(t)
	together(4, func(int) { assert.Equal(t, "succeeded", s.call("find_sales_order", anyOrders).Status) })
	require.Contains(t, s.open("/").Text, "clerk2")
}

func TestLoginKinds(t *testing.T) {
	t.Parallel()
	const seed = "JBSWY3DPEHPK3PXP"
	for name, kind := range map[string]struct {
		site   string
		passes func(r *http.Request) bool
	}{
		"basic":  {"auth: {basic: true}", func(r *http.Request) bool { _, password, _ := r.BasicAuth(); return password == "pass word" }},
		"header": {`auth: {header: {X-Token: "Bearer ${account.token}"}}`, func(r *http.Request) bool { return r.Header.Get("X-Token") == "Bearer t0k&en" }},
		"cookie": {`auth: {cookie: {sid: "${account.token}"}}`, func(r *http.Request) bool { return r.Header.Get("Cookie") == "sid=t0k&en" }},
		"query":  {`auth: {query: {key: "${account.token}"}}`, func(r *http.Request) bool { return r.FormValue("key") == "t0k&en" }},
		"link": {`login: [navigate: "/enter?ticket=${account.token}"]`, func(r *http.Request) bool {
			return r.FormValue("ticket") == "t0k&en" || r.Header.Get("Cookie") == "in=1"
		}},
		"totp": {`login: [navigate: /form, fill: {Password: "${account.password}", Code: "${account.code}"}, click: Login]`,
			func(r *http.Request) bool {
				return totp.Validate(r.FormValue("code"), seed) || r.Header.Get("Cookie") == "in=1"
			}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var leaked atomic.Value
			assets := listen(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { leaked.Store(fmt.Sprint(r.Header, r.URL)) }))
			erp := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch {
				case r.URL.Path == "/form":
					_, _ = fmt.Fprint(w, `<!doctype html><form method=post action=/enter>Password <input type=password> Code <input name=code><button>Login</button></form>`)
				case !kind.passes(r):
					http.Error(w, "Who?", http.StatusUnauthorized)
				case r.URL.Path == "/enter":
					http.SetCookie(w, &http.Cookie{Name: "in", Value: "1"})
					http.Redirect(w, r, "/", http.StatusFound)
				default:
					_, _ = fmt.Fprintf(w, `<!doctype html><p>Welcome<img src="%s/logo"><button>Orders</button>`, assets)
				}
			}))
			folder := t.TempDir()
			write(t, folder, "site.yaml", fmt.Sprintf("url: %s\norigins: [%s]\naccounts: [{user: ann, password: pass word, token: t0k&en, totp: %s}]\n%s\n", erp, assets, seed, kind.site))
			page := newSetup(t, "--config", folder).serve(t).open("/")
			require.Contains(t, page.Text, "Welcome")
			require.NotRegexp(t, "t0k|Authorization", page.JSON+leaked.Load().(string))
		})
	}
}

func TestALoginInTheBrowsersStorageIsSaved(t *testing.T) {
	t.Parallel()
	p := newPages(t)
	app := p.add(`<div id=app></div><script>const draw = () => app.innerHTML = localStorage.session ? '<p>Welcome</p><button>Orders</button>' :
		'Password <input type=password><button onclick="fetch(\'/submit\', {method: \'POST\'}); localStorage.session = 1; draw()">Login</button>'; draw()</script>`)
	folder := t.TempDir()
	write(t, folder, "site.yaml", fmt.Sprintf("url: %s\naccounts: [{user: a, password: secret-1}]\nlogin: [navigate: %s, fill: {Password: '${account.password}'}, click: Login]", p.url, app))
	setup := newSetup(t, "--config", folder)
	for range 2 {
		s := setup.serve(t)
		require.Contains(t, s.open(app).Text, "Welcome")
		s.stop()
	}
	require.Len(t, p.posts(), 1)
}
