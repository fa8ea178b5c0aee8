package value

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARangeIsKnownInEveryFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 300 {
		first := time.Date(2000, 1, 1+random.IntN(15_000), 0, 0, 0, 0, time.UTC)
		last := first.AddDate(0, 0, random.IntN(400))
		a, b := first.Format(time.DateOnly), last.Format(time.DateOnly)
		between := []string{"~", " ~ ", " - ", "至", " to "}[random.IntN(5)]
		from, to, ok := ParseRange(a + between + b)
		require.True(t, ok && from.Equal(first) && to.Equal(last), a+between+b)
		for _, format := range DateFormats() {
			shown := format.Spell(a) + between + format.Spell(b+" 23:59:59")
			require.True(t, ShowsRange(shown, first, last, format), shown)
			require.False(t, ShowsRange(shown, first, last.AddDate(0, 0, 1), format), shown)
			require.False(t, ShowsRange(format.Spell(a)+between, first, last, format))
		}
	}
	for _, text := range []string{"", "2027-01-01", "2027-01-01 ~ 2027-02-30", "2027-01-01 ~ 2027-01-02 ~ 2027-01-03", "A - B"} {
		_, _, ok := ParseRange(text)
		require.False(t, ok, text)
	}
}
