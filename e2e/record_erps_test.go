//go:build erps

package e2e

import (
	"bytes"
	"net/http"
	"net/http/httputil"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	twoLines        = [][2]string{{"MAT-0002", "5"}, {"MAT-0105", "12"}}
	fourLinesStored = []string{"MAT-0011 1 15.50", "MAT-0012 2 16.00", "MAT-0015 3 17.50", "MAT-0016 40 18.00"}
)

func (e *realERP) requireReplayed(t *testing.T) {
	require.Len(t, e.ordersOf(t, "recorded")[0].lines, 2)
	replayed := e.ordersOf(t, "replayed")
	require.Len(t, replayed, 1)
	require.Equal(t, "Cobalt Motors", replayed[0].customer)
	require.Equal(t, fourLinesStored, replayed[0].lines)
}

func TestSQLLedgerRecording(t *testing.T) {
	erp := need(t, sqlLedger)
	setup := erp.setup(t, siteFrom(t, "sql-ledger", ""), "clerk1", erp.url)
	p := setup.attend(t, setup.watchERP(t), "record", "recorded")
	p.click("Order Entry", 0)
	p.click("Sales Order", 0)
	p.enter("Customer", 0, "Birch Hardware")
	p.click("Update", 0)
	p.enter("PO Number", 0, "recorded")
	for _, line := range twoLines {
		p.enter("Number", -1, line[0])
		p.enter("Qty", -1, line[1])
		p.click("Update", 0)
	}
	p.click("Save", 0)
	p.finish()
	setup.must(t, "run", "recorded", "--set", "customer=Cobalt Motors", "--set", "po_number=replayed", "--set", fourLines("number", "qty"))
	erp.requireReplayed(t)
}

func TestTrytonRecording(t *testing.T) {
	t.Parallel()
	erp := need(t, tryton)
	// Its list of suggestions has no boxes to wait for, so the person waits for the search behind it.
	var answered lockedBuffer
	pass := passTo(t, erp.url)
	front := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		if pass.ServeHTTP(w, r); bytes.Contains(request, []byte("ilike")) {
			_, _ = answered.Write(request)
		}
	}))
	setup := erp.setup(t, siteFrom(t, "tryton", ""), "clerk2", front)
	p := setup.attend(t, setup.watchERP(t), "record", "recorded")
	pick := func(label, text string) {
		p.enter(label, 0, text)
		soon(t, func() bool { return strings.Contains(answered.text(), text) }, "no search for "+text)
		p.rest()
		p.touch(object{"key": "ArrowDown"})
		p.touch(object{"key": "Enter"})
	}
	p.click("Sales", 0)
	p.click("Sales", 1)
	p.click("New", 0)
	pick("Party", "Birch Hardware")
	p.enter("Reference", 0, "recorded")
	for _, line := range twoLines {
		p.click("New", -1)
		pick("Product", line[0])
		p.enter("Quantity", -1, line[1])
		p.click("OK", -1)
	}
	p.click("Save", 0)
	p.finish()
	setup.must(t, "run", "recorded", "--set", "party=Cobalt Motors", "--set", "reference=replayed", "--set", fourLines("product", "quantity"))
	erp.requireReplayed(t)
}
