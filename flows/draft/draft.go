// Package draft writes a flow file from what an agent or a person did. It imports actions for their steps, and flows.
package draft

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Options say what kind of flow is wanted.
type Options struct {
	// AsIs makes a flow that runs with no input: what was typed is each input's default, and lines stay as they were.
	AsIs bool
	// Inputs maps a name to the caption or the typed value that it stands for. Nil: every typed value is an input.
	Inputs map[string]string
}

// Flow is a draft.
type Flow struct {
	YAML string `json:"yaml"`
	// Example is the input that repeats what was done.
	Example map[string]any `json:"example"`
	// Notes are what a person should see to before publishing it.
	Notes []string `json:"notes,omitempty"`
}

// Write turns a trace into a flow.
func Write(name string, trace []actions.Step, options Options) (*Flow, error) {
	items := job(group(trace))
	if len(items) == 0 {
		return nil, fault.New(fault.InvalidInput, "nothing has been done yet that a flow could repeat")
	}
	w := &writer{Options: options, Flow: &Flow{Example: map[string]any{}}}
	if items[0].Kind != actions.Navigated {
		items = slices.Insert(items, 0, item{Step: actions.Step{Kind: actions.Navigated, Label: "/"}})
		w.note("It starts at /, since no menu or address was seen. Check that.")
	}
	w.steps(items)
	var out strings.Builder
	fmt.Fprintf(&out, "description: %s\npublish: false\n", scalar(strings.ReplaceAll(name, "_", " ")+". Say here when to use it, and when not."))
	if !slices.ContainsFunc(items, func(one item) bool { return one.commit }) {
		out.WriteString("read_only: true\n")
	} else if key := w.key(); key != nil {
		fmt.Fprintf(&out, "key: [%s]\n", strings.Join(key, ", "))
		w.note("Check the key, and add a lookup: only that can prove a save whose answer is lost.")
	} else {
		w.note("It has no key, so each run needs a request id.")
	}
	w.YAML = out.String() + w.inputText() + "steps:\n" + w.body.String()
	return w.Flow, nil
}

type writer struct {
	Options
	*Flow
	body         strings.Builder
	header, line []*input
	lines        []map[string]any
	filled       []string // captions outside grids
}

func (w *writer) note(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

func (w *writer) add(depth int, format string, args ...any) {
	w.body.WriteString(strings.Repeat("  ", depth) + fmt.Sprintf(format, args...) + "\n")
}

func (w *writer) steps(items []item) {
	repeat := findRepeat(items)
	for i := 0; i < len(items); i++ {
		if repeat == nil || w.AsIs || i != repeat.start {
			w.step(1, items[i], false)
			continue
		}
		w.collectLines(repeat.rounds)
		w.add(1, "- each: ${lines}")
		w.add(2, "steps:")
		depth := 3
		for at, one := range repeat.body() {
			if at == repeat.between {
				w.add(depth, "- if: ${index < len(lines)}")
				w.add(depth+1, "steps:")
				depth += 2
			}
			w.step(depth, one, true)
		}
		i = repeat.end - 1
	}
}

func (w *writer) step(depth int, one item, inLine bool) {
	if one.Unsure {
		w.note("No caption leads to the control of the step %s %q. Give it one under selectors in site.yaml.", one.Kind, one.Label)
	}
	switch {
	case one.Kind == actions.Filled:
		w.add(depth, "- fill:")
		for _, fill := range one.fills {
			w.add(depth+2, "%s: %s", scalar(fill.Label), w.valueOf(fill, inLine))
			if fill.Row == nil && !inLine && fill.Value != "" {
				w.filled = append(w.filled, fill.Label)
			}
		}
		if one.Becomes != "" && len(one.fills) == 1 {
			w.add(depth+1, "becomes: %s", w.valueOf(nameOfCode(one.Step), inLine))
		}
	case one.Kind == actions.ReadRows:
		w.table(depth, one)
	case one.Kind == actions.Pressed && one.commit:
		w.add(depth, "- commit: {key: %q, field: %s}", one.Value, quoted(one.Label))
	case one.Kind == actions.Pressed:
		if w.add(depth, "- press_key: %s", scalar(one.Value)); one.Label != "" {
			w.add(depth+1, "field: %s", scalar(one.Label))
		}
	case one.commit:
		w.add(depth, "- commit: %s", scalar(one.Label)) // no input chooses the button that saves
	default:
		w.add(depth, "- %s: %s", one.Kind, w.said(one.Label, inLine))
	}
	w.options(depth+1, one, inLine)
	if one.commit {
		w.add(depth, "- expect: %s", w.proof(one))
	}
}

func (w *writer) options(depth int, one item, inLine bool) {
	switch row := one.Row; {
	case row == nil:
	case row.New:
		w.add(depth, "row: new")
	case row.Cells != nil:
		w.add(depth, "row:")
		for column, text := range row.Cells {
			w.add(depth+1, "%s: %s", scalar(column), w.said(string(text), inLine))
		}
	case inLine && row.Number == 1:
		w.add(depth, "row: ${index}")
	default:
		w.add(depth, "row: %d", row.Number)
	}
	if one.Within != "" {
		w.add(depth, "within: %s", scalar(one.Within))
	}
	if one.Double {
		w.add(depth, "double: true")
	}
	if one.confirm != "" {
		w.add(depth, "confirm: %s", scalar(one.confirm))
	}
	if one.Asked != "" {
		w.add(depth, "dialog: {says: %s, accept: %t}", quoted(steady(one.Asked)), !one.dismissed)
	}
}

func (w *writer) table(depth int, one item) {
	if w.add(depth, "- read_table: rows"); one.Label != "" {
		w.add(depth+1, "table: %s", scalar(one.Label))
	}
	if len(one.Where) > 0 {
		w.add(depth+1, "where:")
	}
	for column, text := range one.Where {
		w.add(depth+2, "%s: %s", scalar(column), w.said(string(text), false))
	}
	w.add(depth+1, "columns:")
	var names []string
	for i, column := range one.Columns {
		if column != "" && slices.Index(one.Columns, column) == i {
			names = append(names, nameFor(column, names))
			w.add(depth+2, "%s: %s", names[len(names)-1], scalar(column))
		}
	}
}

// quoted is scalar for any place in a file, between braces too.
func quoted(text string) string { return strconv.Quote(flows.Literal(text)) }

// scalar writes a text so that a flow reads it as that text.
func scalar(text string) string {
	if strings.Contains(text, "\n") || len(text) > 60 {
		return quoted(text)
	}
	written, _ := yaml.Marshal(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: flows.Literal(text)}) // a text always can be
	return strings.TrimSpace(string(written))
}
