package batch_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/erpclerk/erpclerk/fixtures/seeded"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/batch"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/sheet"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func orderFlow(t testing.TB) *flows.Flow {
	library, err := flows.Load(&config.Site{FlowFolders: []string{"../../examples/demo"}})
	require.NoError(t, err)
	return library.Flows["create_sales_order"]
}

func file(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "orders.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func read(t *testing.T, path string, options batch.Options) string {
	flow := orderFlow(t)
	orders, err := batch.Read(path, flow, options)
	require.NoError(t, err)
	text, err := json.Marshal(batch.Checked(flow, orders))
	require.NoError(t, err)
	return string(text)
}

const (
	clean = "po_number,customer,order_date,part,qty,price\n007,上海华东,2027-01-31,MAT-1,2.5,1234.5\n008,Acme,2027-02-01,MAT-2,1.234,\n007,上海华东,2027-01-31,MAT-3,3,\n"
	want  = `[{"po_number": "007", "customer": "上海华东", "order_date": "2027-01-31", "lines": [{"part": "MAT-1", "qty": "2.5", "price": "1234.5"}, {"part": "MAT-3", "qty": "3"}]},
		{"po_number": "008", "customer": "Acme", "order_date": "2027-02-01", "lines": [{"part": "MAT-2", "qty": "1.234"}]}]`
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":                clean,
		"BOM and CRLF":         "\ufeff" + swap("\n", "\r\n"),
		"decimal commas":       swap(",", ";", "1234.5", "1.234,50", ".", ","),
		"Unicode text":         utf16,
		"title, empty rows":    "Orders, March\n\n" + swap("\n", "\n,,,,,\n"),
		"other headers":        swap("po_number", "PO Number", "customer", "客户", "part", " 物料编码 ", "qty", "QTY"),
		"day first":            swap("2027-01-31", "31/1/2027", "2027-02-01", "1/2/2027"),
		"month first":          swap("2027-01-31", "01/31/2027", "2027-02-01", "02/01/2027"),
		"days as Excel counts": swap("2027-01-31", "46418"),
		"full-width digits":    swap("2.5", "２.５"),
		"kept zeros":           swap("007", `="007"`),
		"date only once":       swap("2027-01-31,MAT-3", ",MAT-3"),
		"a column of notes":    swap("price\n", "price,remark\n", "3,\n", "3,,3\" pipe\n"),
	} {
		t.Run(name, func(t *testing.T) { assert.JSONEq(t, want, read(t, file(t, text), batch.Options{})) })
	}

	gbk, err := simplifiedchinese.GBK.NewEncoder().String(clean)
	require.NoError(t, err)
	assert.JSONEq(t, want, read(t, file(t, gbk), batch.Options{Encoding: "GBK"}))
	_, err = batch.Read(file(t, gbk), orderFlow(t), batch.Options{})
	assert.ErrorContains(t, err, "orders.csv:2: the text is not utf-8")
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	day := func(month time.Month, day int) time.Time { return time.Date(2027, month, day, 0, 0, 0, 0, time.UTC) }
	for i, row := range [][]any{
		{"Orders"}, {"PO Number", "Customer", "Order Date", "Part", "Qty", "Price"},
		{7, "上海华东", day(1, 31), "MAT-1", 2.5, 1234.5}, {"008", "Acme", day(2, 1), "MAT-2", 1.234}, {}, {7, "上海华东", day(1, 31), "MAT-3", 3},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	// The code is a number shown with zeros, and the price is shown rounded.
	for column, format := range map[string]string{"A": "000", "C": "d-m-yy", "F": "#,##0"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", column+"3", column+"6", style))
	}
	path := filepath.Join(t.TempDir(), "orders.xlsx")
	require.NoError(t, book.SaveAs(path))
	assert.JSONEq(t, want, read(t, path, batch.Options{}))
}

func TestBadFiles(t *testing.T) {
	const header = "po_number,customer,part,qty"
	for text, says := range map[string]string{
		"a,b\n1,2":                                                       "none of the first 30 rows is a header",
		"po_number,customer,part\n1,A,P":                                 "orders.csv:1: there is no column qty",
		header + ",prices\n1,A,P,1,9":                                    `orders.csv:1: the column "prices" is no input`,
		header + "\n":                                                    "no rows",
		header + "\n1,A,P,1\n\n1,A,P,0":                                  `orders.csv:4: qty: "0" must be above 0`,
		header + "\n1,A,P,2,5":                                           "orders.csv:2: the row has more cells",
		header + "\n1,A,P,1\n,,Q,1":                                      "orders.csv:3: customer: is required",
		header + "\n1,\"A,P,1\n2,B,P,1":                                  "orders.csv:2:",
		header + "\n1,A,P,\"1,234\"":                                     `orders.csv:2: qty: "1,234" may be 1234 or 1.234`,
		"po_number;customer;part;qty\n1;A;P;1.234":                       `orders.csv:2: qty: "1.234" may be 1.234 or 1234`,
		header + ",order_date\n1,A,P,1,01/02/2027":                       "--date-format",
		header + ",order_date\n1,A,P,1,2027-01-01\n1,A,Q,1,2027-01-02\n": `orders.csv:3: order_date is "2027-01-02", but line 2`,
		header + "\n1.23457E+11,A,P,1":                                   "orders.csv:2: po_number: \"1.23457E+11\" has lost digits",
	} {
		_, err := batch.Read(file(t, text), orderFlow(t), batch.Options{})
		assert.ErrorContains(t, err, says, text)
	}
}

func TestSavedTextReadsBack(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[a-z0-9物]([a-z0-9物 ,;"'\n\t=.]{0,8}[a-z0-9"])?`).Draw(t, "cell")
		path := filepath.Join(folder, "t.csv")
		require.NoError(t, sheet.Save(path, [][]string{{"a", "b"}, {cell, "x"}}))
		got, err := sheet.Read(path, "", func(header string) bool { return header == "a" || header == "b" })
		require.NoError(t, err)
		require.Equal(t, []sheet.Cell{{Text: cell}, {Text: "x"}}, got.Rows[0].Cells)
	})
}

func BenchmarkCheck(b *testing.B) {
	flow := orderFlow(b)
	for _, rows := range []int{10_000, 100_000} {
		var text strings.Builder
		text.WriteString("po_number,customer,order_date,part,qty,price\n")
		for i := range rows {
			fmt.Fprintf(&text, "PO-%d,Acme,2027-01-%02d,MAT-%04d,%d,12.50\n", i/3, 1+i/3%28, i%200, 1+i%9)
		}
		path := file(b, text.String())
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				_, err := batch.Read(path, flow, batch.Options{})
				require.NoError(b, err)
			}
		})
	}
}
