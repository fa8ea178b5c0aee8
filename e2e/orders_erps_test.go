//go:build erps

package e2e

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

var customers = []string{"Acme", "Acme Trading", "O'Brien & Sons", "Müller GmbH", "上海华东机械有限公司", "上海华东机械有限公司苏州分公司", "Fjord Marine"}

// randomOrder returns an order of 1 to 5 lines, and those lines as they must be stored.
func randomOrder(random *rand.Rand, reference string) (arguments object, stored []string) {
	var lines []string
	for range 1 + random.IntN(5) {
		n := 1 + random.IntN(200)
		part, qty := fmt.Sprintf("MAT-%04d", n), fmt.Sprint(1+random.IntN(1200))
		if random.IntN(6) == 0 {
			n, part = 201, "MAT-001"
		}
		if n%5 == 3 || n%5 == 4 { // sold by the metre or the kilogram
			qty += ".5"
		}
		line, price := part+" "+qty, fmt.Sprintf("%.2f", 10+float64(n)/2)
		if random.IntN(3) == 0 {
			price = fmt.Sprintf("%d.%d0", 1+random.IntN(1100), 2*random.IntN(5))
			line += " " + price
		}
		lines, stored = append(lines, line), append(stored, part+" "+qty+" "+price)
	}
	arguments = order(customers[random.IntN(len(customers))], reference, lines...)
	return with(arguments, "order_date", fmt.Sprintf("2026-%02d-%02d", 1+random.IntN(12), 1+random.IntN(28))), stored
}

func enterTwenty(t *testing.T, erp *realERP, site, user string) {
	setup := erp.setup(t, "../examples/"+site, user, erp.url)
	setup.binary = plainBinary
	s := setup.serve(t)
	random := rand.New(rand.NewPCG(3, uint64(user[len(user)-1])))
	count := 20
	if erp.name == "tryton" && os.Getenv("CHAOS_ORDERS") == "" {
		count = 5 // each takes over 10 s, so make soak has the rest
	}
	for i := range count {
		arguments, lines := randomOrder(random, fmt.Sprintf("%s-%d", user, i+1))
		erp.enter(t, s, arguments, lines...)
	}
}

func TestTwentyOrders(t *testing.T) {
	t.Parallel()
	t.Run("Tryton", func(t *testing.T) {
		t.Parallel()
		enterTwenty(t, need(t, tryton), "tryton", "clerk1")
	})
	t.Run("SQL-Ledger", func(t *testing.T) {
		t.Parallel()
		t.Run("in Chinese", func(t *testing.T) { enterTwenty(t, need(t, sqlLedger), "sql-ledger-zh", "clerk3") })
		// Its site file names no format: the page's own numbers and dates show it.
		t.Run("with German formats", func(t *testing.T) { enterTwenty(t, need(t, sqlLedger), "sql-ledger", "clerk4") })
	})
}

func TestSQLLedgerAndTrytonRefuseAWrongPassword(t *testing.T) {
	for _, erp := range []*realERP{need(t, sqlLedger), need(t, tryton)} {
		proxy, attempts := proxyFor(t, erp.url), 0
		proxy.Choose(func(_ *http.Request, body []byte) faultproxy.Fault {
			attempts += min(1, bytes.Count(body, []byte("not-the-password")))
			return nil
		})
		setup := erp.setup(t, "../examples/"+erp.name, map[string]string{"sql-ledger": "clerk1", "tryton": "admin"}[erp.name], proxy.URL)
		setup.env = append(setup.env, "ERP_PASSWORD=not-the-password")
		s := setup.serve(t)
		for range 4 {
			require.Contains(t, s.fails("logged_out", "find_sales_order", object{"po_number": "1"}).Text, "refused")
		}
		proxy.Choose(nil)
		require.Equal(t, 2, attempts, erp.name)
	}
}

func TestTrytonRefusals(t *testing.T) {
	erp := need(t, tryton)
	proxy := proxyFor(t, erp.url)
	s := erp.setup(t, "../examples/tryton", "clerk2", proxy.URL).serve(t)
	const counts = `SELECT (SELECT count(*) FROM sale_sale), (SELECT count(*) FROM party_party), (SELECT count(*) FROM product_product)`
	before := erp.sql(t, counts)
	s.fails("not_found", "create_sales_order", order("Birch", "BAD-1", "MAT-0002 1"))
	s.fails("not_found", "create_sales_order", order("Acme", "BAD-2", "MAT-020 1"))
	require.Contains(t, s.fails("rejected", "create_sales_order", order("Acme", "BAD-3", "MAT-0002 2.5")).Text, `made it "3"`)
	require.Equal(t, before, erp.sql(t, counts))

	t.Run("a run cut between Save and Quote is partial", func(t *testing.T) {
		proxy.Once("model.sale.sale.quote", faultproxy.Reset)
		arguments := order("Acme", "CUT-1", "MAT-0002 1")
		for range 2 {
			run := s.call("create_sales_order", arguments)
			require.Equal(t, "partial", run.Status, run.Text)
			require.Equal(t, []struct{ Name, State string }{{"Save", "saved"}, {"Quote", "unknown"}}, run.Commits)
		}
		s.fails("conflict", "create_sales_order", with(arguments, "request_id", "new"))
		orders := erp.ordersOf(t, "CUT-1")
		require.Len(t, orders, 1)
		require.Equal(t, "draft", orders[0].number)
	})
	t.Run("a Quote whose answer is lost is found", func(t *testing.T) {
		proxy.Once("model.sale.sale.quote", faultproxy.Stored(faultproxy.Reset))
		erp.enter(t, s, order("Acme", "CUT-2", "MAT-0002 1"), "MAT-0002 1 11.00")
	})
}
