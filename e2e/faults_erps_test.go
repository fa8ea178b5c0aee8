//go:build erps

package e2e

import (
	"context"
	"net/http"
	"testing"
	"time"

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
