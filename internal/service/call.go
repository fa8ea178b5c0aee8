package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// MaxArguments is the limit for the JSON of one call.
const MaxArguments = 4 << 20

// MaxNesting is the limit for how deep the JSON of one call goes.
const MaxNesting = 64

// Tools lists all tools. May tells which of them a caller may call.
func (s *Service) Tools() []*Tool { return s.catalog.Load().tools }

// May reports whether the caller may call the tool.
func (s *Service) May(caller Caller, name string) bool {
	tool := s.catalog.Load().byName[name]
	return tool != nil && tool.allows(caller.Role)
}

// Call runs a tool. Every failure is a reply.
func (s *Service) Call(ctx context.Context, caller Caller, name string, arguments json.RawMessage) Reply {
	return s.pass(ctx, caller, name, arguments, func(ctx context.Context) Reply {
		tool := s.catalog.Load().byName[name]
		switch {
		case tool == nil:
			return failed(fault.New(fault.NotFound, "there is no tool %.100q", name))
		case !tool.allows(caller.Role):
			return failed(caller.denied("call " + name))
		}
		return s.habitsOf(caller).unlessRepeated(name, arguments, func() Reply {
			checked, err := tool.check(arguments)
			if err != nil {
				return failed(err)
			}
			return tool.handle(ctx, caller, checked)
		})
	})
}

// TooDeep reports whether a JSON text nests deeper than the limit. It reads nothing into memory.
func TooDeep(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxNesting; i++ {
		switch char := text[i]; {
		case char == '"':
			quoted = !quoted
		case quoted && char == '\\':
			i++
		case !quoted && (char == '{' || char == '['):
			depth++
		case !quoted && (char == '}' || char == ']'):
			depth--
		}
	}
	return depth > MaxNesting
}

func (t *Tool) check(arguments json.RawMessage) (json.RawMessage, error) {
	if len(arguments) > MaxArguments {
		return nil, fault.New(fault.InvalidInput, "the arguments are larger than %d bytes", MaxArguments)
	}
	if TooDeep(arguments) {
		return nil, fault.New(fault.InvalidInput, "the arguments are nested more than %d deep", MaxNesting)
	}
	if trimmed := bytes.TrimSpace(arguments); len(trimmed) == 0 || string(trimmed) == "null" {
		arguments = json.RawMessage("{}")
	}
	if t.checksItself {
		return arguments, nil
	}
	if problems := checkNames(t.Input, arguments, ""); problems != nil {
		return nil, fault.New(fault.InvalidInput, "%s", strings.Join(problems[:min(len(problems), 10)], "; ")).
			WithHint("The arguments of %s are: %s.", t.Name, strings.Join(t.Input.PropertyOrder, ", "))
	}
	return arguments, nil
}

// checkNames finds unknown and missing arguments. A fill with no value must not pass for one that clears its field.
func checkNames(schema *jsonschema.Schema, raw json.RawMessage, path string) (problems []string) {
	var (
		items  []json.RawMessage
		fields map[string]json.RawMessage
	)
	if schema.Items != nil && json.Unmarshal(raw, &items) == nil {
		for i, item := range items {
			problems = append(problems, checkNames(schema.Items, item, fmt.Sprintf("%s[%d].", strings.TrimSuffix(path, "."), i+1))...)
		}
	}
	if schema.Properties == nil || json.Unmarshal(raw, &fields) != nil {
		return problems // a wrong type is told when the arguments are decoded
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if inner := schema.Properties[name]; inner == nil {
			problems = append(problems, fmt.Sprintf("unknown argument %q", path+name))
		} else {
			problems = append(problems, checkNames(inner, fields[name], path+name+".")...)
		}
	}
	for _, name := range schema.Required {
		if field, given := fields[name]; !given || string(field) == "null" {
			problems = append(problems, fmt.Sprintf("%s is missing", path+name))
		}
	}
	return problems
}

func decode(arguments json.RawMessage, targets ...any) error {
	for _, target := range targets {
		decoder := json.NewDecoder(bytes.NewReader(arguments))
		decoder.UseNumber()
		var mistyped *json.UnmarshalTypeError
		if err := decoder.Decode(target); errors.As(err, &mistyped) {
			return fault.New(fault.InvalidInput, "%s cannot be a JSON %s", strings.TrimPrefix(mistyped.Field+" argument", " "), mistyped.Value)
		} else if err != nil {
			return fault.New(fault.InvalidInput, "%v", err)
		}
	}
	return nil
}
