// Package suite replays flows as tests, and walks them to find drift. It is an interface: all goes through the gate.
package suite

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/batch"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/sheet"
)

// Folder holds a site's cases, in files that are named after their flows.
const Folder = "tests"

// Case is one input of a flow, and what should come of it.
type Case struct {
	Site  string `json:"site"`
	Flow  string `json:"flow"`
	Name  string `json:"name"`
	Place string `json:"place"`
	// Error is a code, a flow's name for a refusal, or a part of the message.
	Error         string         `json:"-"`
	Input, Output map[string]any `json:"-"`

	commits bool
}

// Load reads the cases of a site folder, and reports the faults of all files at once.
func Load(site service.SiteFlows, folder string) (cases []Case, _ error) {
	entries, _ := os.ReadDir(filepath.Join(folder, Folder)) // a site may have none
	var problems []error
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry.Name(), ".")
		path, kind := filepath.Join(folder, Folder, entry.Name()), strings.ToLower(filepath.Ext(entry.Name()))
		if name == "" || strings.HasPrefix(name, "~$") || !slices.Contains([]string{".yaml", ".yml", ".csv", ".tsv", ".xlsx"}, kind) {
			continue
		}
		at := slices.IndexFunc(site.Flows, func(flow *flows.Flow) bool { return flow.Name == name })
		var (
			read []Case
			err  error
		)
		switch {
		case at < 0:
			err = fault.New(fault.InvalidInput, "%s:1: there is no flow %q; name the file after the flow that it tests", path, name)
		case kind == ".yaml" || kind == ".yml":
			read, err = fromYAML(path)
		default:
			read, err = fromSheet(path, site.Flows[at], site.Encoding)
		}
		for i, one := range read {
			one.Site, one.Flow, one.Name, one.commits = site.Name, name, cmp.Or(one.Name, fmt.Sprint("case ", i+1)), site.TestSystem
			cases = append(cases, one)
		}
		problems = append(problems, err)
	}
	return cases, fault.Join(problems...)
}

func fromYAML(path string) (cases []Case, _ error) {
	root, err := config.ReadYAML(path)
	if err != nil {
		return nil, err
	}
	for _, n := range root.Items() {
		one := Case{Place: n.Place()}
		n.Read(config.Keys{
			"name": config.Into(&one.Name, config.Node.Text), "error": config.Into(&one.Error, config.Node.Text),
			"input": config.Into(&one.Input, fieldsOf), "output": config.Into(&one.Output, fieldsOf),
		})
		cases = append(cases, one)
	}
	return cases, root.Err()
}

func fieldsOf(n config.Node) map[string]any {
	fields := map[string]any{}
	for _, pair := range n.Pairs() {
		fields[pair.Key.Text()] = valueOf(pair.Value)
	}
	return fields
}

func valueOf(n config.Node) any {
	if n.IsMap() {
		return fieldsOf(n)
	}
	if !n.IsList() {
		return n.Text()
	}
	items := []any{}
	for _, item := range n.Items() {
		items = append(items, valueOf(item))
	}
	return items
}

var expectation = regexp.MustCompile(`(?i)^expect(?:ed|s)?[\s_:.-]*(.+)$`)

// fromSheet reads a batch file with more columns: "expect error", and "expect NAME" for an output.
func fromSheet(path string, flow *flows.Flow, encoding string) (cases []Case, _ error) {
	orders, err := batch.Read(path, flow, batch.Options{Encoding: encoding, Ignore: expectation})
	if err != nil {
		return nil, err
	}
	file, err := sheet.Read(path, encoding, func(cell string) bool { return flow.Inputs.Named(cell) != nil || expectation.MatchString(cell) })
	rows := map[int]sheet.Row{}
	for i := 0; err == nil && i < len(file.Rows); i++ {
		rows[file.Rows[i].Line] = file.Rows[i]
	}
	for _, order := range orders {
		one := Case{Name: fmt.Sprint(filepath.Base(path), ", line ", order.Lines[0]), Place: fmt.Sprintf("%s:%d", path, order.Lines[0]), Input: order.Input, Output: map[string]any{}}
		for _, line := range order.Lines {
			for at, cell := range rows[line].Cells[:min(len(rows[line].Cells), len(file.Header.Cells))] {
				header := expectation.FindStringSubmatch(file.Header.Cells[at].Text)
				if header == nil || cell.Text == "" {
					continue
				}
				if name := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(header[1])); name == "error" {
					one.Error = cell.Text
				} else {
					one.Output[name] = cmp.Or(cell.Exact, cell.Text)
				}
			}
		}
		cases = append(cases, one)
	}
	return cases, err
}

// withUnique writes a text in place of each ${unique}, so that a case can be saved again in a test system.
func withUnique(v any, unique string) any {
	switch typed := v.(type) {
	case string:
		return strings.ReplaceAll(typed, "${unique}", unique)
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = withUnique(item, unique)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, field := range typed {
			fields[name] = withUnique(field, unique)
		}
		return fields
	}
	return v
}
