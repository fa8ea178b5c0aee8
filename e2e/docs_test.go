package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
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
	for _, doc := range append(docs, "../README.md", "../README.zh-CN.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[#)]`).FindAllStringSubmatch(readDoc(t, doc), -1) {
			assert.FileExists(t, filepath.Join(filepath.Dir(doc), link[1]), doc)
		}
	}
}

func TestDocumentedFlowEntersTheDocumentedFile(t *testing.T) {
	t.Parallel()
	block := func(doc, language string) string { return blocks(t, doc, language)[0] }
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

func blocks(t testing.TB, doc, language string) (texts []string) {
	for _, found := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readDoc(t, "../docs/"+doc), -1) {
		texts = append(texts, found[1])
	}
	return texts
}

func TestTheFirstFlowAsDocumented(t *testing.T) {
	t.Parallel()
	const doc = "first-flow.md"
	erp, folder := demoerp.New(demoerp.Options{}), t.TempDir()
	address, commands := listen(t, erp), blocks(t, doc, "sh")
	shell := func(script, input string) {
		command := exec.Command("bash", "-ec", strings.NewReplacer("http://127.0.0.1:8100", address, "erpclerk ", plainBinary+" ").Replace(script))
		command.Dir, command.Stdin, command.Env = folder, strings.NewReader(input), append(os.Environ(), "ERPCLERK_DATA="+folder)
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	shell(commands[0], "clerk\nclerk-pass\n")
	shell("erpclerk probe --config erp", blocks(t, doc, "probe")[0])
	shell(commands[1], "")
	require.Len(t, erp.Books().Sales, 1)
	shell("cat >>erp/enter_order.yaml", blocks(t, doc, "yaml")[0])
	shell(commands[2], "")
	require.Equal(t, "825.00", erp.Books().Sales[1].Total)
}

func TestTheDocumentedCasesAndPolicy(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "databases: {erp: 'postgres://127.0.0.1/none'}")
	write(t, d.site+"/tests", "create_sales_order.yaml", blocks(t, "testing.md", "yaml")[0])
	write(t, d.site, "mixed.yaml", "read_only: true\ninput: {part: string}\nsteps:\n"+blocks(t, "flows.md", "yaml")[1])
	d.must(t, "check", "--policy", write(t, t.TempDir(), "policy.yaml", blocks(t, "security.md", "yaml")[0]))
	require.Contains(t, d.must(t, "test", "--junit", d.data+"/junit.xml", "--report", d.data+"/report.html"), "2 passed")
}
