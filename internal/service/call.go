package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// MaxArguments is the limit for the JSON of one call.
const MaxArguments = 4 << 20

// Tools lists what the caller may call.
func (s *Service) Tools(Caller) []*Tool { return s.tools }

// Call runs a tool. Every failure is a reply.
func (s *Service) Call(ctx context.Context, caller Caller, name string, arguments json.RawMessage) (reply Reply) {
	start := time.Now()
	defer func() {
		if problem := recover(); problem != nil {
			s.log.Error("panic", zap.Any("problem", problem), zap.ByteString("stack", debug.Stack()))
			reply = failed(fault.New(fault.Internal, "%v", problem).WithWritten(fault.Unknown))
		}
		if reply.Data == nil {
			reply.Data = json.RawMessage("{}")
		}
		reply.Text, reply.Data = s.secrets.Hide(reply.Text), s.secrets.HideJSON(reply.Data)
		outcome := "ok"
		if reply.Err != nil {
			outcome = string(reply.Err.Code)
		}
		s.log.Debug("call", zap.String("caller", caller.Name), zap.String("tool", name), zap.String("outcome", outcome), zap.Duration("took", time.Since(start)))
	}()
	ctx, leave, err := s.enter(ctx)
	if err != nil {
		return failed(err)
	}
	defer leave()
	var names []string
	for _, tool := range s.Tools(caller) {
		if names = append(names, tool.Name); tool.Name != name {
			continue
		}
		if arguments, err = tool.check(arguments); err != nil {
			return failed(err)
		}
		return tool.handle(ctx, caller, arguments)
	}
	return failed(fault.New(fault.NotFound, "there is no tool %q", name).WithCandidates(value.Nearest(name, names, 3)))
}

func (t *Tool) check(arguments json.RawMessage) (json.RawMessage, error) {
	if len(arguments) > MaxArguments {
		return nil, fault.New(fault.InvalidInput, "the arguments are larger than %d bytes", MaxArguments)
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
