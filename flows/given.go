package flows

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/erpclerk/erpclerk/actions"
)

// Given returns the part of checked input that the caller gave, without the defaults.
func (inputs Inputs) Given(given map[string]any, checked Values) Values {
	own := Values{}
	for name, raw := range given {
		in := inputs.Named(name)
		items, isList := raw.([]any)
		switch {
		case isList && in.Of != nil && len(items) > 0:
			kept := make([]any, len(items))
			for i, item := range items {
				kept[i] = in.Of.Given(item.(Values), checked[in.Name].([]any)[i].(Values))
			}
			own[in.Name] = kept
		case strings.TrimSpace(text(raw)) != "":
			own[in.Name] = checked[in.Name]
		}
	}
	return own
}

// CheckFiles makes sure that each file that checked input names is in the upload folder.
func (inputs Inputs) CheckFiles(checked Values, uploads string) error {
	for _, in := range inputs {
		if name := text(checked[in.Name]); in.Type == TypeFile && name != "" {
			if _, err := actions.UploadPath(uploads, name); err != nil {
				return err
			}
		}
		items, _ := checked[in.Name].([]any)
		for _, item := range items {
			fields, _ := item.(Values)
			if err := in.Of.CheckFiles(fields, uploads); err != nil {
				return err
			}
		}
	}
	return nil
}

// Needed reports whether a caller must give the input.
func (in *Input) Needed() bool { return in.Required && !in.fallback.isSet() }

// Resembles reports whether a header that is not the input's looks as if it was meant to be: it holds
// one of the input's names, or is one slip of the finger away from it.
func (in *Input) Resembles(header string) bool {
	given := nameKey(header)
	return given != "" && slices.ContainsFunc(append([]string{in.Name}, in.Headers...), func(name string) bool {
		own := nameKey(name)
		return strings.Contains(given, own) || len(given) > 3 && strings.Contains(own, given) || len(own) > 3 && levenshtein.ComputeDistance(given, own) <= 1+len(own)/5
	})
}
