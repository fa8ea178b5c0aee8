package actions

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

func (f *filling) toggle(ctx context.Context) (*field, error) {
	on, ok := value.ParseBool(f.wanted)
	if !ok {
		return nil, fault.New(fault.InvalidInput, "%q is a box to tick: give true or false, not %q", f.field.Label, f.wanted)
	}
	if f.wanted = strconv.FormatBool(on); f.field.Value == f.wanted {
		return f.field, nil
	}
	if f.field.Kind == kindRadio && !on {
		return nil, fault.New(fault.Rejected, "the radio button %q cannot be turned off", f.field.Label).WithHint("Turn on another one of its group.")
	}
	if err := f.tab.clickAt(ctx, f.world, f.point, 1); err != nil {
		return nil, err
	}
	after, err := f.readBack(ctx)
	if err == nil && after.Value != f.wanted {
		return nil, f.refusal(after)
	}
	return after, err
}

// wantedLines are the options that the value names, one on each line.
func (f *filling) wantedLines() []string {
	return slices.DeleteFunc(mapped(strings.Split(f.wanted, "\n"), strings.TrimSpace), func(line string) bool { return line == "" })
}

// wantedOptions returns the indexes of the field's own options that the value names.
func (f *filling) wantedOptions(several bool) ([]int, error) {
	options, names := f.field.Options, f.wantedLines()
	if len(names) > 1 && !several {
		return nil, fault.New(fault.InvalidInput, "%q takes one option, not %d", f.field.Label, len(names))
	}
	if len(names) == 0 && !several {
		blank := slices.IndexFunc(options, func(o option) bool { return o.Text == "" || o.Code == "" && f.field.Kind != kindRadios })
		if blank >= 0 {
			return []int{blank}, nil
		}
		names = []string{""}
	}
	var indexes []int
	texts := mapped(options, func(o option) []string { return []string{o.Text, o.path()} })
	for _, name := range names {
		matches := value.Best(name, texts)
		if matches == nil {
			matches = value.Best(f.tab.site.Caption(name), texts)
		}
		switch {
		case len(matches) == 0:
			f.wanted, f.offered = name, mapped(options, func(o option) string { return o.Text })
			return nil, f.notOffered()
		case slices.ContainsFunc(matches, func(i int) bool {
			return options[i].Code != options[matches[0]].Code || options[i].Text != options[matches[0]].Text
		}):
			return nil, f.ambiguous(name, mapped(matches, func(i int) string { return options[i].path() }))
		case options[matches[0]].Disabled:
			return nil, fault.New(fault.ReadOnly, "the option %q of %q is disabled", name, f.field.Label).WithHint("Nothing was changed.")
		}
		indexes = append(indexes, matches[0])
	}
	slices.Sort(indexes)
	return slices.Compact(indexes), nil
}

func (f *filling) ambiguous(name string, options []string) error {
	return fault.New(fault.Ambiguous, "%q has %d options that fit %q", f.field.Label, len(options), name).
		WithCandidates(options[:min(len(options), 10)]).WithHint("Give the code, or the option's whole text.")
}

func (o option) path() string { return strings.TrimPrefix(o.Group+" > "+o.Text, " > ") }

func chosenTexts(options []option) []string {
	var texts []string
	for _, o := range options {
		if o.Chosen {
			texts = append(texts, o.path())
		}
	}
	return texts
}

// setOptions runs set unless the options are chosen already, and then checks that they are.
func (f *filling) setOptions(ctx context.Context, several bool, set func(indexes []int) error) (*field, error) {
	indexes, err := f.wantedOptions(several)
	if err != nil {
		return nil, err
	}
	before := *f.field
	texts := mapped(indexes, func(i int) string { return before.Options[i].path() })
	if slices.Equal(texts, chosenTexts(before.Options)) {
		return f.field, nil
	}
	if err := set(indexes); err != nil {
		return nil, err
	}
	after, err := f.readBack(ctx)
	if err != nil || slices.Equal(texts, chosenTexts(after.Options)) || after.Options == nil && after.Value == strings.Join(texts, "\n") {
		return after, err
	}
	return nil, f.undo(ctx, before.Value, f.refusal(after))
}

func (f *filling) selectNative(ctx context.Context) (*field, error) {
	return f.setOptions(ctx, f.field.Kind == kindMultiselect, func(indexes []int) error {
		call := struct {
			ref
			Indexes []int `json:"indexes"`
		}{f.field.ref, mapped(indexes, func(i int) int { return f.field.Options[i].ID })}
		if err := f.thenSettle(ctx, tell(ctx, f.world, "selectOptions", call)); err != nil {
			return err
		}
		if err := f.blur(ctx); err != nil || !f.inEditor() {
			return err
		}
		return f.closeEditor(ctx)
	})
}

func (f *filling) toggleGroup(ctx context.Context) (*field, error) {
	several := f.field.Kind == kindCheckboxes
	return f.setOptions(ctx, several, func(indexes []int) error {
		for i := range f.field.Options {
			now, err := f.readBack(ctx) // each click may redraw the group
			if err != nil || i >= len(now.Options) {
				return err
			}
			if wanted := slices.Contains(indexes, i); wanted != now.Options[i].Chosen && (wanted || several) {
				if err := f.tab.clickElement(ctx, f.world, now.Options[i].ID, 1); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
