package actions

import (
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// verify judges the field as read back.
func (f *filling) verify(before, after *field, typed string) *fault.Error {
	switch {
	case !f.holds(after) && !hasBecome(f.becomes, after.Value) && (after.Value != typed || f.spelling.Numeric):
		return f.refusal(after)
	case f.marksWrong(before, after) && f.wanted != "":
		if len(f.offered) > 0 {
			return f.notOffered()
		}
		return fault.New(fault.Rejected, "the page marks %q in %q as not valid", after.shown(), f.field.Label)
	case f.wanted != "" && !f.carried(before, after), f.searched && f.picked == nil:
		return f.notOffered()
	}
	return nil
}

// holds reports whether the field shows the wanted value, or the option that was picked for it.
func (f *filling) holds(after *field) bool {
	if value.Same(f.wanted, after.Value, f.spelling) || after.Kind == kindTags && len(after.Options) == 1 && after.Options[0].isOneOf(f.wanted) {
		return true
	}
	if f.picked == nil || after.Value == "" {
		return false
	}
	return value.Best(after.Value, [][]string{f.picked}) != nil || value.Best(f.wanted, [][]string{{after.Value}}) != nil ||
		len(f.picked) > 1 && slices.Contains(strings.Split(after.Value, ", "), f.wanted) || // the row's cells, joined
		slices.ContainsFunc(f.picked, func(cell string) bool { return slices.Contains(value.CodeAndName(after.Value), cell) })
}

// marksWrong leaves out a mark that a plain box has had since the page last checked the whole form.
func (f *filling) marksWrong(before, after *field) bool {
	converts := f.listed || after.Lookup || after.Keys && (after.Dated || after.Numeric) // then it may post something else than it shows
	stale := before.Invalid && after.OldMark && after.ID == before.ID && !converts
	return after.Invalid && !stale || after.Flagged && !before.Flagged
}

func hasBecome(expected, shown string) bool {
	return expected != "" && value.Same(expected, shown, value.Spelling{})
}

// carried reports whether the widget's hidden value has followed its text. That is what the page posts.
func (f *filling) carried(before, after *field) bool {
	lookup := after.Lookup || before.Lookup || (f.listed || f.picked != nil) && len(after.Carriers) > 0
	if !lookup || len(after.Carriers) == 0 {
		return true
	}
	if !slices.ContainsFunc(after.Carriers, func(carrier string) bool { return carrier != "" }) {
		return false
	}
	echo := slices.ContainsFunc(after.Carriers, func(carrier string) bool {
		return value.Same(f.wanted, carrier, value.Spelling{}) || carrier == after.Value
	})
	if f.picked == nil && f.listed && echo {
		return false // a combo box posts unknown text in place of an id
	}
	return echo || f.picked != nil || after.Value == before.Value || !slices.Equal(before.Carriers, after.Carriers)
}
