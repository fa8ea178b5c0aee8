//go:build erps

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

func logInByHand(s *server, user string) {
	s.open("/login.pl")
	s.ok("fill_form", object{"fields": []object{field("Name", user), field("Password", user+"-pass")}})
	s.click("Login")
}

func TestSQLLedgerByAtomicTools(t *testing.T) {
	erp := need(t, sqlLedger)
	s := newSetup(t, "--url", erp.url).serve(t)
	logInByHand(s, "clerk1")
	s.open("Order Entry > Sales Order")
	s.ok("fill_form", object{"fields": []object{field("Customer", "Acme Trading"), field("PO Number", "ATOMIC-1")}})
	s.click("Update")
	for _, line := range [][2]string{{"MAT-0002", "5"}, {"MAT-001", "3"}, {"MAT-0105", "12"}} {
		s.ok("fill_form", object{"fields": []object{field("Number", line[0], "new"), field("Qty", line[1], "new")}})
		if s.click("Update"); line[0] == "MAT-001" {
			s.fill("Select", "true", object{"Number": "MAT-001"})
			s.click("Continue")
		}
	}
	require.Contains(t, s.click("Save").Text, "The form is blank again.")

	orders := erp.ordersOf(t, "ATOMIC-1")
	require.Len(t, orders, 1)
	require.Equal(t, "1250.15", orders[0].total)
	require.Equal(t, threeLinesStored, orders[0].lines)
	t.Logf("%d calls, %d bytes of result text", s.calls, s.bytes)
	require.LessOrEqual(t, s.calls, 20)
	require.LessOrEqual(t, s.bytes, 25_000)

	t.Run("a completed code is told", func(t *testing.T) {
		s.fill("Number", "MAT-020", "new")
		undone := s.click("Update").Overwritten
		require.Len(t, undone, 1)
		require.Equal(t, "MAT-0200", undone[0].Value)
	})
	t.Run("a login that ended before Save is no success", func(t *testing.T) {
		s.fill("PO Number", "ATOMIC-2")
		logInByHand(newSetup(t, "--url", erp.url).serve(t), "clerk1")
		s.fails("logged_out", "click", object{"label": "Save"})
		require.Empty(t, erp.ordersOf(t, "ATOMIC-2"))
	})
}

func TestSQLLedgerByFlow(t *testing.T) {
	erp := need(t, sqlLedger)
	s := erp.setup(t, "../examples/sql-ledger", "clerk1", erp.url).serve(t)

	require.Equal(t, "1250.15", erp.enter(t, s, order("Acme Trading", "PO-10", threeLines...), threeLinesStored...).total)
	erp.enter(t, s, order("Acme", "PO-1", "MAT-0010 2.5"), "MAT-0010 2.5 15.00")
	erp.enter(t, s, with(order("O'Brien & Sons", "O'B & 7", "MAT-001 2 99.95"), "order_date", "2026-12-03"), "MAT-001 2 99.95")
	erp.enter(t, s, order("上海华东机械有限公司", "沪-001", "MAT-0002 1 1234.5", "MAT-0002 2"), "MAT-0002 1 1234.50", "MAT-0002 2 11.00")

	found := s.ok("find_sales_order", object{"po_number": "PO-1"}).Output["orders"]
	require.Equal(t, []any{object{"order_number": erp.ordersOf(t, "PO-1")[0].number, "customer": "Acme", "total": "41.25"}}, found)
	require.Empty(t, s.ok("find_sales_order", object{"po_number": "PO-"}).Output["orders"])

	const counts = `SELECT (SELECT count(*) FROM oe), (SELECT count(*) FROM parts), (SELECT count(*) FROM customer), (SELECT fldvalue FROM defaults WHERE fldname = 'sonumber')`
	before := erp.sql(t, counts)
	for why, arguments := range map[string]object{
		"Customer not on file": order("Nobody Ltd", "BAD-1", "MAT-0002 1"),
		"Birch Hardware":       order("Birch", "BAD-2", "MAT-0002 1"),
		"Item not on file":     order("Acme", "BAD-3", "MAT-0002 1", "XYZ-1 1"),
		"MAT-0200":             order("Acme", "BAD-4", "MAT-020 1"),
		`no row has Number`:    order("Acme", "BAD-5", "MAT-01 1"),
		"must be above 0":      order("Acme", "BAD-6", "MAT-0002 0"),
		"already holds":        with(order("Acme", "PO-1", "MAT-0002 1"), "request_id", "made-up"),
	} {
		r := s.call("create_sales_order", arguments)
		require.True(t, r.IsError, r.Text)
		require.Contains(t, r.Text, why)
		require.Equal(t, "no", r.Error.Written)
	}
	preview := s.ok("create_sales_order", with(order("Acme", "DRY-1", threeLines...), "dry_run", true))
	require.Equal(t, "previewed", preview.Status)
	require.Equal(t, "1250.15", preview.Output["total"])
	require.Equal(t, before, erp.sql(t, counts))

	t.Run("a closed order is found too", func(t *testing.T) {
		erp.sql(t, `UPDATE oe SET closed = true WHERE ponumber = 'PO-10'`)
		s.fails("conflict", "create_sales_order", with(order("Acme Trading", "PO-10", threeLines...), "request_id", "another"))
	})
	t.Run("contexts share the user's one login", func(t *testing.T) {
		proxy, logins := proxyFor(t, erp.url), 0
		proxy.Choose(func(_ *http.Request, body []byte) faultproxy.Fault {
			logins += bytes.Count(body, []byte("password=clerk2-pass"))
			return nil
		})
		setup := erp.setup(t, "../examples/sql-ledger", "clerk2", proxy.URL)
		file := "po_number,customer,part,qty\n"
		for i := range 8 {
			file += fmt.Sprintf("SHARED-%d,Acme Trading,MAT-0002,%d\n", i, i+1)
		}
		stdout, stderr, status := setup.run(t, "run", "create_sales_order", "--input", write(t, t.TempDir(), "orders.csv", file))
		require.Zero(t, status, stdout+stderr)
		proxy.Choose(nil)
		require.Equal(t, 1, logins)
		require.Equal(t, []string{"8 8 435.6"}, erp.sql(t, `SELECT count(*), count(DISTINCT ordnumber), round(sum(amount)::numeric, 1) FROM oe WHERE ponumber LIKE 'SHARED-%'`))
	})
	t.Run("purchase order", func(t *testing.T) {
		run := s.ok("create_purchase_order", object{"request_id": "p1", "vendor": "Global Steel", "reference": "BUY-1", "lines": []object{{"part": "MAT-001", "qty": 4, "price": "50"}}})
		require.Equal(t, []string{run.Output["order_number"].(string) + " Global Steel 220"},
			erp.sql(t, `SELECT ordnumber, name, amount FROM oe JOIN vendor v ON v.id = vendor_id WHERE description = 'BUY-1'`))
		require.Equal(t, "220.00", run.Output["total"])
	})
	t.Run("inventory", func(t *testing.T) {
		erp.sql(t, `UPDATE parts SET onhand = 1234.5 WHERE partnumber = 'MAT-001'`)
		items := s.ok("query_inventory", object{"part": "MAT-001"}).Output["items"]
		require.Equal(t, []any{object{"part": "MAT-001", "name": "Bolt 201", "on_hand": "1234.5", "unit": "ea", "price": "110.50"}}, items)
	})
}
