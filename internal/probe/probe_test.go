package probe

import (
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/require"
)

func FuzzLines(f *testing.F) {
	f.Add("客户", "O'Brien & Sons")
	f.Add("--row", `"unclosed`)
	f.Add("", "# \\")
	f.Fuzz(func(t *testing.T, caption, value string) {
		_, _ = parse(caption + " " + value) // it may refuse, and must not panic
		line, err := parse("FILL --row=2 -- " + shellquote.Join(caption, value) + " end")
		require.NoError(t, err)
		require.Equal(t, said{"fill", []string{caption, value, "end"}, map[string]any{"row": "2"}}, line)
	})
}
