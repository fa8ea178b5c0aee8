package flows

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Values are a run's variables: texts, decimals, Dates, booleans, lists, and maps of the same. Nil is "not given".
type Values = map[string]any

// Date is a date as callers write it.
type Date string

// template is a text with ${…} in it. One that is a single ${…} keeps its value's type.
type template struct {
	source string
	texts  []string // one more than there are programs
	codes  []*vm.Program
}

// names are the variables that an expression may use at its place in a flow.
type names map[string]bool

func parseTemplate(n config.Node, known names) template {
	t := template{source: n.Text()}
	rest := t.source
	for {
		before, after, found := strings.Cut(rest, "${")
		t.texts = append(t.texts, before)
		if !found {
			return t
		}
		end := closingBrace(after)
		if end < 0 {
			n.Problem("${ is not closed in %q", t.source)
			return template{texts: []string{""}}
		}
		program, err := compile(after[:end], known)
		if err != nil {
			n.Problem("in ${%s}: %v", after[:end], err)
		}
		t.codes, rest = append(t.codes, program), after[end+1:]
	}
}

// Literal writes a text so that a template gives it back as it is.
func Literal(text string) string { return strings.ReplaceAll(text, "${", `${"$"}{`) }

func closingBrace(text string) int {
	depth, quote, escaped := 0, rune(0), false
	for i, char := range text {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			if escaped = char == '\\'; char == quote {
				quote = 0
			}
		case char == '"' || char == '\'':
			quote = char
		case char == '{':
			depth++
		case char == '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

func compile(source string, known names) (*vm.Program, error) {
	patch := &exactArithmetic{known: known}
	options := []expr.Option{expr.Patch(patch), expr.Env(Values{}), expr.AllowUndefinedVariables()}
	for name, function := range functions {
		options = append(options, expr.DisableBuiltin(name), expr.Function(name, function))
	}
	for name := range known { // an input may be called date, type or count
		options = append(options, expr.DisableBuiltin(name))
	}
	program, err := expr.Compile(source, options...)
	var located *file.Error
	if errors.As(err, &located) {
		return nil, errors.New(located.Message)
	}
	if err == nil && patch.unknown != "" {
		return nil, fmt.Errorf("%q is no input, and no earlier step sets it", patch.unknown)
	}
	return program, err
}

// text writes a value as a caller would.
func text(v any) string {
	if number, ok := numberOf(v); ok {
		return value.Plain(number)
	}
	switch typed := v.(type) {
	case nil:
		return ""
	case []any:
		lines := make([]string, len(typed))
		for i, item := range typed {
			lines[i] = text(item)
		}
		return strings.Join(lines, "\n")
	}
	return fmt.Sprint(v)
}

func (t template) isSet() bool { return t.texts != nil }

// part is the template of only its nth ${…}.
func (t template) part(n int) template {
	return template{source: t.source, texts: []string{"", ""}, codes: t.codes[n : n+1]}
}

func (t template) value(variables Values) (any, error) {
	if !t.isSet() {
		return nil, nil
	}
	whole := t.texts[0]
	for i, code := range t.codes {
		result, err := expr.Run(code, variables)
		if err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			return nil, fault.New(fault.InvalidInput, "in %s: %s", t.source, reason)
		}
		if len(t.codes) == 1 && t.texts[0]+t.texts[1] == "" {
			return result, nil
		}
		whole += text(result) + t.texts[i+1]
	}
	return whole, nil
}

func truthy(v any) bool {
	if number, ok := numberOf(v); ok {
		return !number.IsZero()
	}
	return v != false && text(v) != "" && text(v) != "false"
}

// plain turns values into what JSON shows of them: decimals become strings, so that no client rounds them.
func plain(v any) any { return spelled(v, func(v any) any { return text(v) }) }

// Canonical returns the input as JSON shows it, with 1.50 and 1.5 spelled alike.
func Canonical(input any) any {
	return spelled(input, func(v any) any {
		if number, ok := numberOf(v); ok {
			return number.String()
		}
		return text(v)
	})
}

// spelled copies a value without its fields that were not given, and with all but its booleans written by spell.
func spelled(v any, spell func(any) any) any {
	switch typed := v.(type) {
	case nil, bool:
		return v
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = spelled(item, spell)
		}
		return items
	case Values:
		fields := Values{}
		for name, field := range typed {
			if field != nil {
				fields[name] = spelled(field, spell)
			}
		}
		return fields
	}
	return spell(v)
}
