package e2e

import (
	"fmt"
	"testing"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
)

// BenchmarkCalls times calls over stdio, on small and large pages, so that growth with size shows within one run.
func BenchmarkCalls(b *testing.B) {
	p := newPages(b)
	setup := newSetup(b, "--url", p.url)
	setup.binary = plainBinary
	s := setup.serve(b)
	measure := func(name, html string, call func(turn int)) {
		b.Run(name, func(b *testing.B) {
			s.t = b
			s.open(p.add(html))
			for turn := 0; b.Loop(); turn++ {
				call(turn)
			}
		})
	}
	for _, size := range []int{20, 100, 1000} {
		html := formOf(size) + `<button type=button>Nothing</button>`
		measure(fmt.Sprint("fill/", size), html, func(turn int) { s.fill(fmt.Sprint("Field ", turn%size), fmt.Sprint("v", turn)) })
		measure(fmt.Sprint("click/", size), html, func(int) { s.click("Nothing") })
		measure(fmt.Sprint("read_page/", size), html, func(int) { s.ok("read_page", nil) })
		measure(fmt.Sprint("fill_form/", size), html, func(turn int) {
			fields := make([]object, size)
			for i := range fields {
				fields[i] = field(fmt.Sprint("Field ", i), fmt.Sprint("v", turn))
			}
			s.ok("fill_form", object{"fields": fields})
		})
	}
	for _, size := range []int{1000, 10_000} {
		measure(fmt.Sprint("read_table/", size), tableOf(size), func(int) { s.ok("read_table", object{"limit": 1000}) })
	}
}

func BenchmarkDemoOrder(b *testing.B) {
	d := newDemo(b, demoerp.Options{}, "")
	d.binary = plainBinary
	s := d.serve(b)
	s.ok("find_sales_order", object{"po_number": "warm"})
	for turn := 0; b.Loop(); turn++ {
		s.ok("create_sales_order", order("Acme", fmt.Sprint("B-", turn, "."), threeLines...))
	}
}
