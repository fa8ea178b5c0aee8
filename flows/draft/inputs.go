package draft

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/value"
)

type input struct {
	name, caption, kind, example string
	optional                     bool
}

var (
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
	reserved   = strings.Fields("item index lines rows secret request_id dry_run in not and or let if else nil true false matches contains len sum min max round abs today")
	// Many MCP clients take only ASCII for the name of an argument.
	english = map[string]string{"客户": "customer", "供应商": "vendor", "物料编码": "part", "数量": "qty", "单价": "price", "仓库": "warehouse", "备注": "remark", "订单日期": "order_date", "客户订单号": "po_number"}
	// A code such as 007 is no number.
	quantity = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	counts   = regexp.MustCompile(`(?i)qty|quantity|price|amount|数量|单价|金额`)
)

func nameFor(caption string, taken []string) string {
	base := cmp.Or(english[caption], strings.Trim(notInNames.ReplaceAllString(value.Fold(caption), "_"), "_"), "field")
	if base[0] <= '9' || slices.Contains(reserved, base) {
		base = "the_" + base
	}
	name := base
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprint(base, "_", n)
	}
	return name
}

// inputFor returns the input that a fill's value becomes, or nil if it stays as it is.
func (w *writer) inputFor(fill actions.Step, among *[]*input) *input {
	var taken []string
	for _, in := range *among {
		if taken = append(taken, in.name); in.caption == fill.Label && (among == &w.line || in.example == fill.Value) {
			return in
		}
	}
	in := &input{name: nameFor(fill.Label, taken), caption: fill.Label, kind: "string", example: fill.Value}
	wanted := w.Inputs == nil && fill.Value != "" && fill.Value != "true" && fill.Value != "false" && (!w.AsIs || fill.Row == nil)
	for _, name := range slices.Sorted(maps.Keys(w.Inputs)) {
		if meant := w.Inputs[name]; !slices.Contains(taken, name) && (value.SameCaption(fill.Label, meant) || meant == fill.Value || name == in.name) {
			in.name, wanted = nameFor(name, taken), true
		}
	}
	if !wanted || fill.Secret {
		return nil
	}
	if _, isDate := value.ParseISO(fill.Value); isDate {
		in.kind = "date"
	} else if quantity.MatchString(fill.Value) && (fill.Numeric || counts.MatchString(fill.Label)) {
		in.kind = "decimal"
	}
	*among = append(*among, in)
	return in
}

// nameOfCode makes an input of the name with which the ERP replaces a fill's code.
func nameOfCode(fill actions.Step) actions.Step {
	return actions.Step{Kind: actions.Filled, Label: fill.Label + " name", Value: fill.Becomes, Row: fill.Row}
}

func (w *writer) valueOf(fill actions.Step, inLine bool) string {
	if fill.Secret {
		name := strings.ToUpper(nameFor(fill.Label, nil))
		w.note("Store the password with: erpclerk secret set %s", name)
		return "${secret." + name + "}"
	}
	among, prefix := &w.header, ""
	if inLine {
		among, prefix = &w.line, "item."
	}
	in := w.inputFor(fill, among)
	if in == nil {
		return scalar(fill.Value)
	}
	if !inLine {
		w.Example[in.name] = fill.Value
	}
	return "${" + prefix + in.name + "}"
}

// said writes a text, or the input that had it as its value: a row that was picked by what was typed follows the input.
func (w *writer) said(text string, inLine bool) string {
	typed := func(in *input) bool { return in.example == text }
	if at := slices.IndexFunc(w.line, typed); at >= 0 && inLine {
		return "${item." + w.line[at].name + "}"
	}
	if at := slices.IndexFunc(w.header, typed); at >= 0 {
		return "${" + w.header[at].name + "}"
	}
	return scalar(text)
}

func (w *writer) collectLines(rounds [][]item) {
	given := w.Inputs
	w.Inputs = nil // lines that stayed as they were would all be the first
	defer func() { w.Inputs = given }()
	for _, round := range rounds {
		line := map[string]any{}
		for _, one := range round {
			for _, fill := range one.fills {
				if one.Kind != actions.Filled {
					continue
				}
				if in := w.inputFor(fill, &w.line); in != nil {
					line[in.name] = fill.Value
				}
				if fill.Becomes == "" {
					continue
				}
				if in := w.inputFor(nameOfCode(fill), &w.line); in != nil {
					line[in.name] = fill.Becomes
				}
			}
		}
		w.lines = append(w.lines, line)
	}
	for _, in := range w.line {
		in.optional = slices.ContainsFunc(w.lines, func(line map[string]any) bool { return line[in.name] == nil })
	}
	for name, meant := range given {
		if at := slices.IndexFunc(w.line, func(in *input) bool { return value.SameCaption(in.caption, meant) || in.example == meant }); at >= 0 && w.line[at].name != name {
			renamed := nameFor(name, nil)
			for _, line := range w.lines {
				line[renamed] = line[w.line[at].name]
				delete(line, w.line[at].name)
			}
			w.line[at].name = renamed
		}
	}
	w.Example["lines"] = w.lines
}

func (w *writer) key() (names []string) {
	for _, in := range w.header {
		if in.kind == "string" || w.AsIs {
			names = append(names, in.name)
		}
	}
	return names
}

func (w *writer) inputText() string {
	describe := func(in *input, indent string) string {
		need := fmt.Sprintf("required: %t, example: %q", !in.optional, in.example)
		if w.AsIs {
			need = "default: " + quoted(in.example)
		}
		return fmt.Sprintf("%s%s: {type: %s, %s, description: %q, headers: [%q]}\n", indent, in.name, in.kind, need, in.caption, in.caption)
	}
	text := ""
	for _, in := range w.header {
		text += describe(in, "  ")
	}
	if w.lines != nil {
		text += "  lines:\n    type: list\n    required: true\n    of:\n"
	}
	for _, in := range w.line {
		text += describe(in, "      ")
	}
	if text == "" {
		return ""
	}
	return "input:\n" + text
}
