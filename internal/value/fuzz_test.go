package value

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"1,234.50", "1.234,5", "(12)", "¥ 1 000", "１２", "1e9", "-", "12-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, point := range []Point{0, Dot, Comma} {
			if number, ok := ParseNumber(text, point); ok {
				again, ok := ParseNumber(Comma.Spell(Plain(number)), Comma)
				require.True(t, ok && again.Equal(number), "%s became %s", number, again)
			}
		}
		PointOf([]string{text})
	})
}

func FuzzDates(f *testing.F) {
	for _, seed := range []string{"2027-01-31", "31.01.27", "01/02/2027 2:30 PM", "2027年1月31日", "20270131", "31-Jan-2027"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, day := range ReadDate(text, DateFormatOf([]string{text})) {
			_, ok := ParseISO(day.Format(time.DateOnly))
			require.True(t, ok, day)
		}
		if format, ok := ParseDateFormat(text); ok {
			require.Len(t, ReadDate(format.Spell("2027-01-31"), format), 1)
		}
	})
}

func FuzzCaptions(f *testing.F) {
	f.Add("物 料编码：*", "物料编码")
	f.Add("PO Number (F2)", "po number")
	f.Fuzz(func(t *testing.T, a, b string) {
		require.True(t, Same(a, a, Spelling{}))
		require.Equal(t, Fold(a) == Fold(b) || SameCaption(a, b), SameCaption(a, b), "equal texts are one caption")
		if near, found := Likeliest(a, []string{b}); found {
			require.Equal(t, b, near)
		}
	})
}
