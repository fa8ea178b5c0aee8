package flows

import (
	"encoding/json"
	"encoding/xml"
	"strings"

	"github.com/erpclerk/erpclerk/internal/config"
)

// jsonValue reads YAML as the JSON that it looks like. A lone ${…} keeps its value's type.
func (p *parser) jsonValue(n config.Node) func(*evaluator) any {
	switch {
	case n.IsMap():
		fields := map[string]func(*evaluator) any{}
		for _, pair := range n.Pairs() {
			fields[pair.Key.Text()] = p.jsonValue(pair.Value)
		}
		return func(e *evaluator) any {
			built := Values{}
			for name, build := range fields {
				built[name] = build(e)
			}
			return built
		}
	case n.IsList():
		var items []func(*evaluator) any
		for _, item := range n.Items() {
			items = append(items, p.jsonValue(item))
		}
		return func(e *evaluator) any {
			built := []any{}
			for _, build := range items {
				built = append(built, build(e))
			}
			return built
		}
	case n.IsBare() && json.Valid([]byte(n.Text())):
		return func(*evaluator) any { return json.RawMessage(n.Text()) }
	}
	whole := p.template(n)
	return func(e *evaluator) any {
		return spelled(e.value(whole), func(v any) any {
			if _, isNumber := numberOf(v); isNumber {
				return json.Number(text(v))
			}
			return text(v)
		})
	}
}

// xmlText reads a text, or a list of texts and of {each, xml} that repeat one for each item.
func (p *parser) xmlText(n config.Node) func(*evaluator) string {
	type part struct{ each, text template }
	var parts []part
	for _, item := range n.Items() {
		one := part{text: template{texts: []string{""}}}
		if item.IsMap() {
			had := p.known["item"]
			p.known["item"] = true
			item.Read(config.Keys{"each": p.into(&one.each), "xml": p.into(&one.text)})
			p.known["item"] = had
		} else {
			one.text = p.template(item)
		}
		parts = append(parts, one)
	}
	return func(e *evaluator) (whole string) {
		outer := e.variables["item"]
		defer func() { e.variables["item"] = outer }()
		for _, one := range parts {
			items := []any{outer}
			if one.each.isSet() {
				items, _ = e.value(one.each).([]any)
			}
			for _, e.variables["item"] = range items {
				whole += e.escaped(one.text, func(_, value string) string {
					var escaped strings.Builder
					_ = xml.EscapeText(&escaped, []byte(value)) // a builder cannot fail
					return escaped.String()
				})
			}
		}
		return whole
	}
}
