package draft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/fixtures/seeded"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/config"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func load(t require.TestingT, folder, text string) *flows.Flow {
	require.NoError(t, os.WriteFile(filepath.Join(folder, "site.yaml"), []byte("url: http://erp.example"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "made.yaml"), []byte(text), 0o600))
	site, err := config.Load(folder, func(string) (string, bool) { return "from the environment", true })
	require.NoError(t, err)
	library, err := flows.Load(site)
	require.NoError(t, err, text)
	return library.Flows["made"]
}

// awkward is a text with what YAML and templates give a meaning to.
var awkward = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{"Qty", "客户", " ", ": ", " #", "- ", "${nothing}", "${secret.KEY}", "${env.HOME}", `"`, "'", `\`, "{", "[", "*", "&", "007", "null", "~"}
	return rapid.SampledFrom([]string{"", "a", "- "}).Draw(t, "start") + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4).Draw(t, "pieces"), "") + "z"
})

func TestAPagesTextStaysText(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return awkward.Draw(t, "text") }
		caption, typed, button := text(), text(), text()
		commit := actions.Step{Kind: actions.Clicked, Label: button, Posted: true, Asked: text(), After: rapid.SampledFrom([]actions.Aftermath{
			{Messages: []string{text()}}, {Empty: []string{caption}}, {Changed: []actions.Value{{Label: "State " + text(), Value: text()}}}, {Prose: text()}, {Buttons: []string{}},
		}).Draw(t, "aftermath")}
		if rapid.Bool().Draw(t, "by key") {
			commit.Kind, commit.Value = actions.Pressed, "Enter"
		}
		written, err := Write("made", []actions.Step{
			{Kind: actions.Navigated, Label: text()},
			{Kind: actions.Filled, Label: caption, Value: typed, Within: text()},
			{Kind: actions.Clicked, Label: text(), Row: &actions.Row{Cells: map[string]actions.Scalar{text(): actions.Scalar(text())}}},
			commit,
		}, Options{AsIs: rapid.Bool().Draw(t, "as is")})
		require.NoError(t, err)
		flow := load(t, folder, written.YAML)
		require.Empty(t, flow.Secrets, written.YAML)
		require.Len(t, flow.Commits, 1)
		require.Len(t, flow.Inputs, 1)
		given := written.Example
		if !flow.Inputs[0].Required {
			given = nil
		}
		input, err := flow.Inputs.Check(given)
		require.NoError(t, err)
		require.Equal(t, flows.Values{flow.Inputs[0].Name: strings.TrimSpace(typed)}, input, written.YAML)
	})
}

func TestRepeatedLinesBecomeEach(t *testing.T) {
	trace := []actions.Step{{Kind: actions.Navigated, Label: "/old"}, {Kind: actions.Navigated, Label: "Sales > Order"}}
	for i, part := range []string{"A-1", "B-2", "C-3"} {
		if i > 0 {
			trace = append(trace, actions.Step{Kind: actions.Clicked, Label: "Add line", Posted: true})
		}
		for _, fill := range [][2]string{{"Part", part}, {"Qty", "2"}} {
			trace = append(trace, actions.Step{Kind: actions.Filled, Label: fill[0], Value: fill[1], Row: &actions.Row{New: true}, Line: i + 1})
		}
	}
	written, err := Write("made", append(trace, actions.Step{Kind: actions.Clicked, Label: "Save", Posted: true, After: actions.Aftermath{Messages: []string{"Order SO-17 was saved."}}}), Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"Save"}, load(t, t.TempDir(), written.YAML).Commits)
	_, steps, _ := strings.Cut(written.YAML, "\nsteps:\n")
	require.Equal(t, `  - navigate: Sales > Order
  - each: ${lines}
    steps:
      - fill:
          Part: ${item.part}
          Qty: ${item.qty}
        row: new
      - if: ${index < len(lines)}
        steps:
          - click: Add line
  - commit: Save
  - expect: was saved
`, steps)
	require.Len(t, written.Example["lines"], 3)
}

func TestACodeKeepsTheNameThatItBecomes(t *testing.T) {
	written, err := Write("made", []actions.Step{
		{Kind: actions.Navigated, Label: "/order"},
		{Kind: actions.Filled, Label: "Customer", Value: "C1", Becomes: "Acme"},
		{Kind: actions.Filled, Label: "Memo", Value: "soon"},
		{Kind: actions.Clicked, Label: "Save", Posted: true, After: actions.Aftermath{Messages: []string{"Saved"}}},
	}, Options{})
	require.NoError(t, err)
	load(t, t.TempDir(), written.YAML)
	require.Contains(t, written.YAML, "becomes: ${customer_name}")
	require.Equal(t, "Acme", written.Example["customer_name"])
}
