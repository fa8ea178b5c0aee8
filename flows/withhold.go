package flows

import (
	"regexp"
	"slices"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// anyCaption is the source of a value that may hold anything on the page.
const anyCaption = "*"

func (f *Flow) source(name string, sources ...string) {
	f.sources[name] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.sources[name], sources))))
}

var (
	expressions = regexp.MustCompile(`\$\{.*\}`)
	words       = regexp.MustCompile(`[\p{L}_][\p{L}\p{N}_]*`)
)

// derive notes that a name's value is worked out from those that a template mentions.
func (f *Flow) derive(name, template string) {
	for _, word := range words.FindAllString(expressions.FindString(template), -1) {
		f.source(name, append(slices.Clone(f.sources[word]), word)...)
	}
}

// Withhold takes out of an outcome what may not be seen: each value that is named by a hidden caption or was taken from
// one, records whose cells are not allowed, and the pictures and free text that could hold either.
// Caption translates the flow's captions into the site's.
func (f *Flow) Withhold(outcome Outcome, hide []string, rows map[string][]string, caption func(string) string) Outcome {
	goesBy := func(name, wanted string) bool {
		return slices.ContainsFunc(append([]string{name}, f.sources[name]...), func(source string) bool {
			return value.SameCaption(source, wanted) || value.SameCaption(caption(source), caption(wanted))
		})
	}
	hidden := func(name string) bool {
		return len(hide) > 0 && slices.Contains(f.sources[name], anyCaption) || slices.ContainsFunc(hide, func(wanted string) bool { return goesBy(name, wanted) })
	}
	foreign := func(item any) bool {
		record, _ := item.(Values)
		for name, field := range record {
			for column, allowed := range rows {
				_, isText := field.(string)
				if isText && goesBy(name, column) && !slices.ContainsFunc(allowed, func(cell string) bool { return value.Fold(cell) == value.Fold(text(field)) }) {
					return true
				}
			}
		}
		return false
	}
	var filter func(any) any
	filter = func(v any) any {
		switch typed := v.(type) {
		case []any:
			items := slices.DeleteFunc(slices.Clone(typed), foreign)
			for i, item := range items {
				items[i] = filter(item)
			}
			return items
		case Values:
			kept := Values{}
			for name, field := range typed {
				if !hidden(name) && !foreign(typed) {
					kept[name] = filter(field)
				}
			}
			return kept
		}
		return v
	}
	outcome.Output = filter(outcome.Output).(Values)
	outcome.Preview = slices.DeleteFunc(slices.Clone(outcome.Preview), func(held actions.Value) bool { return len(rows) > 0 && held.Row > 0 || hidden(held.Label) })
	outcome.Messages, outcome.Screenshot, outcome.Requests = nil, "", nil
	if failure := fault.From(outcome.Error); failure != nil && slices.Contains([]fault.Code{fault.Rejected, fault.Conflict, fault.NotFound, fault.Ambiguous, fault.InvalidInput}, failure.Code) || outcome.Status == Unknown || outcome.Status == Partial {
		failure.Message, failure.Candidates = "the reason is kept from your role, since it can hold values; an approver can read it", nil
		outcome.Error = failure
	}
	return outcome
}
