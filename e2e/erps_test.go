//go:build erps

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
)

// realERP is one of the ERPs that fixtures/erps starts, with a database of its own.
type realERP struct {
	name, folder, url string
}

var (
	sqlLedger = sync.OnceValues(func() (*realERP, error) { return startERP("sql-ledger") })
	tryton    = sync.OnceValues(func() (*realERP, error) { return startERP("tryton") })
	exitMu    sync.Mutex
)

func need(t testing.TB, start func() (*realERP, error)) *realERP {
	erp, err := start()
	require.NoError(t, err)
	return erp
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func startERP(name string) (*realERP, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", name)
	if err != nil {
		return nil, err
	}
	erp := &realERP{name: name, folder: folder, url: fmt.Sprintf("http://127.0.0.1:%d", port)}
	exitMu.Lock()
	atExit = append(atExit, func() {
		_, _ = erp.script("stop", folder)
		_ = os.RemoveAll(folder)
	})
	exitMu.Unlock()
	_, err = erp.script("start", folder, strconv.Itoa(port))
	return erp, err
}

func (e *realERP) script(args ...string) (string, error) {
	output, err := exec.Command("../fixtures/erps/"+e.name, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", e.name, args[0], err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// sql returns the rows of a query, with their cells joined by spaces. Each ? is the next text, quoted.
func (e *realERP) sql(t testing.TB, query string, texts ...string) []string {
	t.Helper()
	for _, text := range texts {
		query = strings.Replace(query, "?", "'"+strings.ReplaceAll(text, "'", "''")+"'", 1)
	}
	output, err := e.script("sql", e.folder, query)
	require.NoError(t, err)
	return strings.FieldsFunc(strings.ReplaceAll(output, "\t", " "), func(char rune) bool { return char == '\n' })
}

func (e *realERP) setup(t testing.TB, site, user, url string) *setup {
	s := newSetup(t, "--config", site)
	s.env = []string{"ERP_URL=" + url, "ERP_USER=" + user, "ERP_PASSWORD=" + user + "-pass"}
	return s
}

// stored is an order as an ERP's database has it. A line is "part qty price".
type stored struct {
	number, total, date, customer string
	lines                         []string
}

func (e *realERP) ordersOf(t testing.TB, reference string) (orders []stored) {
	t.Helper()
	head := `SELECT o.id, o.ordnumber, round(o.amount::numeric, 2), o.transdate, c.name FROM oe o JOIN customer c ON c.id = o.customer_id WHERE o.ponumber = ?`
	lines := `SELECT p.partnumber, i.qty, round(i.sellprice::numeric, 2) FROM orderitems i JOIN parts p ON p.id = i.parts_id WHERE i.trans_id = ? ORDER BY i.id`
	if e.name == "tryton" {
		head = `SELECT s.id, coalesce(s.number, s.state), (SELECT sum(quantity::numeric * unit_price) FROM sale_line WHERE sale = s.id),
			coalesce(s.sale_date::text, '-'), c.name FROM sale_sale s JOIN party_party c ON c.id = s.party WHERE s.reference = ?`
		lines = `SELECT p.code, l.quantity, round(l.unit_price, 2) FROM sale_line l JOIN product_product p ON p.id = l.product WHERE l.sale = ? ORDER BY l.id`
	}
	for _, row := range e.sql(t, head, reference) {
		cells := strings.SplitN(row, " ", 5)
		if e.name == "tryton" { // it stores no total for a quotation, and rounds its 10% tax half to even
			net := decimal.RequireFromString(cells[2])
			cells[2] = net.Add(net.Shift(-1).RoundBank(2)).StringFixed(2)
		}
		orders = append(orders, stored{number: cells[1], total: cells[2], date: cells[3], customer: cells[4], lines: e.sql(t, lines, cells[0])})
	}
	return orders
}

// enter enters an order by the flow, and checks it and the flow's output against the database.
func (e *realERP) enter(t *testing.T, s *server, arguments object, lines ...string) stored {
	t.Helper()
	run := s.ok("create_sales_order", arguments)
	orders := e.ordersOf(t, arguments["po_number"].(string))
	require.Len(t, orders, 1)
	require.Equal(t, arguments["customer"], orders[0].customer)
	require.Equal(t, lines, orders[0].lines)
	require.Equal(t, object{"order_number": orders[0].number, "total": orders[0].total}, run.Output)
	if date, given := arguments["order_date"]; given {
		require.Equal(t, date, orders[0].date)
	}
	return orders[0]
}

var threeLinesStored = []string{"MAT-0002 5 11.00", "MAT-001 3 110.50", "MAT-0105 12 62.50"}
