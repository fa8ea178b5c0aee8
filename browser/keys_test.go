package browser

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/erpclerk/erpclerk/fixtures/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestParseKey(t *testing.T) {
	for chord, want := range map[string]Key{
		"enter":          Enter,
		"F8":             {name: "F8", code: "F8", virtual: 119},
		"Control+S":      {name: "s", code: "KeyS", virtual: 83, modifiers: control},
		"shift + Tab":    {name: "Tab", code: "Tab", virtual: 9, modifiers: shift},
		"Alt+Shift+Down": {name: "ArrowDown", code: "ArrowDown", virtual: 40, modifiers: alt | shift},
		"+":              {name: "+", code: "Equal", text: "+", virtual: 187, modifiers: shift},
	} {
		got, err := ParseKey(chord)
		assert.NoError(t, err)
		assert.Equal(t, want, got, chord)
	}
	for _, chord := range []string{"", "Control+", "Hyper+A", "F13"} {
		_, err := ParseKey(chord)
		assert.Error(t, err, chord)
	}
}

// A character must never carry the code of a key that acts: "." is not Delete, and "%" is not an arrow.
func TestKeysTypeTheirText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, typed := rapid.StringMatching(`[ -~物ü😀]*`).Draw(t, "text"), ""
		for _, key := range KeysOf(text) {
			typed += key.text
			require.True(t, key.virtual == ' ' || key.virtual >= '0' && key.virtual <= 'Z' || key.virtual >= 186, "%+v", key)
		}
		require.Equal(t, text, typed)
	})
}
