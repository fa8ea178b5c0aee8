package value_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/erpclerk/erpclerk/fixtures/seeded"
	"github.com/erpclerk/erpclerk/internal/value"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestSame(t *testing.T) {
	var text value.Spelling
	number, german := value.Spelling{Numeric: true}, value.Spelling{Numeric: true, Point: value.Comma, Date: "dd.mm.yy"}
	for _, c := range []struct {
		wanted, shown string
		spelling      value.Spelling
		same          bool
	}{
		{"3", "3.00", text, true},
		{"1234.5", "$ 1,234.50", text, true},
		{"-5", "(5.00)", number, true},
		{"5", "-5", number, false},
		{"7", "007", text, false},
		{"007", "7", text, false},
		{"7", "007", number, true},
		{"1.234", "1,234", text, false},
		{"2.5", "2,50", german, true},
		{"2.5", "25", german, false},
		{"1.234", "1.234", german, false},
		{"12.5", "125", text, false},
		{"", "0.00", number, true},
		{"", "0", text, false},
		{"MAT-001", "[MAT-001] Washer", text, true},
		{"MAT-001", "MAT-001 六角螺栓", text, true},
		{"MAT-001", "MAT-0010 Flange", text, false},
		{"MAT-020", "MAT-0200", text, false},
		{"Acme", "Acme Trading", text, false},
		{"Acme", "Acme (UK)", text, false},
		{"Acme", "Acme - Europe", text, false},
		{"A100", "A100 B", text, false},
		{"Acme", "Acme 2", text, false},
		{"Acme", "C001 - Acme", text, true},
		{"acme", "ACME", text, false},
		{"407109", "40-71-09", text, true},
		{"2027-03-04", "04.03.2027", german, true},
		{"2027-03-04", "03.04.2027", german, false},
		{"2027-03-04", "03/04/2027", value.Spelling{Date: "dd/mm/yyyy"}, false},
		{"2027-03-04", "2027年3月4日", text, true},
		{"2027-03-04 14:30", "3/4/2027 2:30 PM", text, true},
		{"2027-03-04 14:30", "2027-03-04", text, false},
	} {
		assert.Equal(t, c.same, value.Same(c.wanted, c.shown, c.spelling), "%+v", c)
	}
}

func TestBest(t *testing.T) {
	options := [][]string{{"Acme Trading"}, {"ACME"}, {"Acme"}, {"MAT-0010", "Flange"}, {"[MAT-001] Bolt"}, {"[MAT-002] Bolt"}}
	for wanted, indexes := range map[string][]int{"Acme": {2}, "acme": {1, 2}, "Acm": nil, "MAT-001": {4}, "Flange": {3}, "Bolt": {4, 5}, "ｍａｔ-002": {5}} {
		assert.Equal(t, indexes, value.Best(wanted, options), wanted)
	}
}

func TestInference(t *testing.T) {
	assert.Equal(t, value.Comma, value.PointOf([]string{"30", "1.000", "02.01.2027", "0,00"}))
	assert.Zero(t, value.PointOf([]string{"1.000", "2,500"}))
	assert.Zero(t, value.PointOf([]string{"1.5", "2,5"}))
	assert.EqualValues(t, "dd/mm/yyyy", value.DateFormatOf([]string{"01/02/2027", "25/12/2026"}))
	assert.Empty(t, value.DateFormatOf([]string{"01/02/2027"}))
	assert.Empty(t, value.DayOrderOf([]string{"13/1/2027", "1/13/2027"}))
}

func grouped(number decimal.Decimal, group string, point value.Point) string {
	whole, fraction, _ := strings.Cut(value.Plain(number.Abs()), ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + group + whole[at:]
	}
	if number.IsNegative() {
		whole = "-" + whole
	}
	return strings.TrimSuffix(whole+string(rune(point))+fraction, string(rune(point)))
}

func TestNumbersSurviveEveryFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := decimal.New(rapid.Int64Range(-1e12, 1e12).Draw(t, "digits"), -rapid.Int32Range(0, 4).Draw(t, "places"))
		point := rapid.SampledFrom([]value.Point{value.Dot, value.Comma}).Draw(t, "point")
		group := rapid.SampledFrom([]string{"", " ", "\u00a0", "'", map[value.Point]string{value.Dot: ",", value.Comma: "."}[point]}).Draw(t, "group")
		shown, spelling := grouped(number, group, point), value.Spelling{Numeric: true, Point: point}
		require.True(t, value.Same(value.Plain(number), shown, spelling), shown)
		require.True(t, value.Same(value.Plain(number), point.Spell(value.Plain(number)), spelling))
		require.False(t, value.Same(value.Plain(number.Add(decimal.New(1, -4))), shown, spelling))
		require.Contains(t, []value.Point{0, point}, value.PointOf([]string{shown}))
	})
}

func TestDatesSurviveEveryFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day := time.Date(1990, 1, 1+rapid.IntRange(0, 25_000).Draw(t, "days"), 0, 0, 0, 0, time.UTC)
		format := rapid.SampledFrom(value.DateFormats()).Draw(t, "format")
		shown := format.Spell(day.Format(time.DateOnly))
		require.Equal(t, []time.Time{day}, value.ReadDate(shown, format))
		require.Contains(t, value.ReadDate(shown, ""), day)
		require.Contains(t, []value.DateFormat{"", format}, value.DateFormatOf([]string{shown}))
	})
}

func TestAnyTextIsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[0-9.,/: ()-]{0,14}`)).Draw(t, "text")
		require.True(t, value.Same(text, text, value.Spelling{}))
	})
}

func TestLikeliest(t *testing.T) {
	page := []string{"单号", "客户订单编号", "Sales Order", "Save", "Unit", "Qty", "Required by"}
	for caption, want := range map[string]string{"客户订单号": "客户订单编号", "Save Order": "Save", "Quantity": "Qty", "Required on": "Required by", "仓库": ""} {
		got, _ := value.Likeliest(caption, page)
		assert.Equal(t, want, got, caption)
	}
}
