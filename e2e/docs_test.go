package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
)

func readDoc(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func TestDocLinks(t *testing.T) {
	docs, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	for _, doc := range append(docs, "../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[#)]`).FindAllStringSubmatch(readDoc(t, doc), -1) {
			assert.FileExists(t, filepath.Join(filepath.Dir(doc), link[1]), doc)
		}
	}
}

func TestDocumentedFlowEntersTheDocumentedFile(t *testing.T) {
	t.Parallel()
	block := func(doc, language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(readDoc(t, "../docs/"+doc))[1]
	}
	d := newDemo(t, demoerp.Options{}, "")
	write(t, d.site, "documented.yaml", block("flows.md", "yaml"))
	orders := write(t, t.TempDir(), "orders.csv", block("commands.md", "csv"))
	for flow, reference := range map[string]string{"documented": "PO-1", "create_sales_order": "PO-2"} {
		write(t, filepath.Dir(orders), "orders.csv", regexp.MustCompile("PO-1").ReplaceAllString(block("commands.md", "csv"), reference))
		stdout, stderr, status := d.run(t, "run", flow, "--input", orders)
		require.Zero(t, status, stdout+stderr)
		require.Len(t, d.ordersOf(reference)[0].Lines, 2)
	}
}
