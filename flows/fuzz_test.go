package flows

import (
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
)

func FuzzExpressions(f *testing.F) {
	for _, seed := range []string{"${round(price * 3, 2)} ${date + 30}", "${sum(map(lines, .qty))}", "${'}' + code}", "${price ** 2 % 7}", "${min()}", "${"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		price := decimal.RequireFromString("1.50")
		variables := Values{"price": price, "date": Date("2027-01-31"), "code": source, "lines": []any{Values{"qty": price}}}
		got, err := evaluate(source, variables)
		if err == nil && !strings.Contains(source, "${") && strings.ToValidUTF8(source, "") == source {
			require.Equal(t, strings.TrimSpace(source), strings.TrimSpace(got))
		}
		got, err = evaluate("${code}", variables)
		require.NoError(t, err)
		require.Equal(t, source, got, "a value is never read as an expression")
	})
}
