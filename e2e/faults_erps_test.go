//go:build erps

package e2e

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

const sqlLedgerSave = "action=Save"

func TestSQLLedgerUnderFaults(t *testing.T) {
	erp := need(t, sqlLedger)
	proxy := proxyFor(t, erp.url)
	setup := erp.setup(t, siteFrom(t, "sql-ledger", "timeout: 5s"), "clerk2", proxy.URL)
	s := setup.serve(t)
	inOnce := func(t *testing.T, s *server, reference string) {
		t.Helper()
		again := s.ok("create_sales_order", order("Acme Trading", reference, threeLines...))
		orders := erp.ordersOf(t, reference)
		require.Len(t, orders, 1)
		require.Equal(t, object{"order_number": orders[0].number, "total": "1250.15"}, again.Output)
	}

	for reference, fault := range map[string]faultproxy.Fault{
		"reset": faultproxy.Reset, "502": faultproxy.Answer(502), "408": faultproxy.Answer(408), "silence": faultproxy.Hang,
	} {
		t.Run("stored, then "+reference, func(t *testing.T) {
			proxy.Once(sqlLedgerSave, faultproxy.Stored(fault))
			require.Equal(t, "succeeded", s.call("create_sales_order", order("Acme Trading", reference, threeLines...)).Status)
			inOnce(t, s, reference)
		})
	}
	t.Run("stored 3 s after the reset", func(t *testing.T) {
		proxy.Once(sqlLedgerSave, faultproxy.StoredLate(3*time.Second))
		require.Contains(t, []string{"unknown", "succeeded"}, s.call("create_sales_order", order("Acme Trading", "late", threeLines...)).Status)
		require.Eventually(t, func() bool { return len(erp.ordersOf(t, "late")) > 0 }, 20*time.Second, 200*time.Millisecond)
		inOnce(t, s, "late")
	})
	t.Run("never arrives", func(t *testing.T) {
		proxy.Once(sqlLedgerSave, faultproxy.Reset)
		arguments := order("Acme Trading", "lost", threeLines...)
		var run reply
		for range 2 {
			run = s.call("create_sales_order", arguments)
			require.Equal(t, "unknown", run.Status)
			require.Equal(t, "unknown", run.Error.Written)
		}
		require.Contains(t, s.fails("conflict", "create_sales_order", with(arguments, "request_id", "made-up")).Text, run.RunID)
		require.Empty(t, erp.ordersOf(t, "lost"))
		_, stderr, status := setup.run(t, "runs", "resolve", run.RunID, "--not-saved")
		require.Zero(t, status, stderr)
		inOnce(t, s, "lost")
	})
	t.Run("killed after Save", func(t *testing.T) {
		proxy.Once(sqlLedgerSave, faultproxy.Stored(func(http.ResponseWriter, *http.Request, func()) { s.kill() }))
		_, err := s.try(context.Background(), "create_sales_order", order("Acme Trading", "killed", threeLines...))
		require.Error(t, err)
		inOnce(t, setup.serve(t), "killed")
	})
}

func TestSQLLedgerHeals(t *testing.T) {
	erp := need(t, sqlLedger)
	proxy := proxyFor(t, erp.url)
	site := siteFrom(t, "sql-ledger", "timeout: 8s")
	replaceIn(t, filepath.Join(site, "site.yaml"), "${env.ERP_PASSWORD}", "${secret.CLERK}")
	setup := erp.setup(t, site, "clerk2", proxy.URL)
	setPassword := func(password string) {
		_, stderr, status := setup.pipe(t, password, "secret", "set", "CLERK")
		require.Zero(t, status, stderr)
	}
	var attempts atomic.Int32
	proxy.Choose(func(_ *http.Request, body []byte) faultproxy.Fault {
		if bytes.Contains(body, []byte("password=wrong")) {
			attempts.Add(1)
		}
		return nil
	})
	setPassword("wrong")
	s := setup.serve(t)
	together(10, func(int) { assert.Equal(t, "logged_out", s.call("find_sales_order", anyOrders).Error.Code) })
	require.Contains(t, []int32{1, 2}, attempts.Load())
	setPassword("clerk2-pass")
	enter := func(name string) {
		t.Log(name)
		erp.enter(t, s, order("Acme Trading", name, "MAT-0002 5"), threeLinesStored[0])
	}
	enter("the right password")

	// A user has one login, so another ends ours.
	endLogin := func() {
		response, err := http.PostForm(erp.url+"/login.pl", url.Values{"login": {"clerk2"}, "password": {"clerk2-pass"}, "path": {"bin/mozilla"}, "action": {"Login"}})
		assert.NoError(t, errors.Join(err, response.Body.Close()))
	}
	endLoginBefore := func(request string) func() {
		return func() {
			proxy.Once(request, func(w http.ResponseWriter, r *http.Request, _ func()) {
				endLogin()
				http.Redirect(w, r, r.URL.String(), http.StatusTemporaryRedirect)
			})
		}
	}
	faults := s.faults(proxy)
	faults["ended between runs"], faults["ended before Update"] = endLogin, endLoginBefore("action=Update")
	for name, fault := range faults {
		fault()
		enter(name)
	}
	endLoginBefore(sqlLedgerSave)()
	require.Equal(t, "failed", s.fails("logged_out", "create_sales_order", order("Acme Trading", "ended before Save", "MAT-0002 5")).Status)
	enter("ended before Save")
	s.stop()
	s = setup.serve(t)
	enter("restarted")
}
