package actions

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

var errOneDay = errors.New("the calendar closed at the first day")

// fillRange is for a widget that takes a range of dates. It returns nil for any other field or value.
func (f *filling) fillRange(ctx context.Context) (*field, error) {
	paired := len(f.field.Pair) > 0
	if f.field.Kind != kindText || !f.field.Dated && !f.field.ReadOnly && !paired {
		return nil, nil
	}
	if from, to, isRange := value.ParseRange(f.wanted); isRange {
		return f.pickRange(ctx, from, to)
	}
	if _, isDate := value.ParseISO(f.wanted); !isDate || !paired || f.valueType == restoring {
		return nil, nil
	}
	// Such a box shows one end alone, though the widget has taken nothing.
	seen, err := f.open(ctx)
	if err != nil || seen.Calendar == nil || seen.Calendar.Second == nil {
		return nil, err
	}
	f.picked = []string{}
	return nil, cmp.Or[error](f.leave(ctx), fault.New(fault.InvalidInput, "%q takes both ends of a range at once, as in 2027-01-01 ~ 2027-01-31", f.field.Label).WithHint("Nothing was changed."))
}

// pickRange picks both dates in one opening of the calendar. It returns nil if the range is still to be typed.
func (f *filling) pickRange(ctx context.Context, from, to time.Time) (*field, error) {
	before := *f.field
	if to.Before(from) {
		return nil, fault.New(fault.InvalidInput, "the range %s ends before it starts", f.wanted).WithHint("Nothing was changed.")
	}
	seen, err := f.openRange(ctx)
	if err != nil || seen.Calendar == nil {
		return nil, err
	}
	failure := f.clickBothDays(ctx, seen, from, to)
	if errors.Is(failure, errOneDay) {
		if f.takesTypedRange() {
			f.picked, f.pickedDay = nil, false
			return nil, nil
		}
		failure = fault.New(fault.Rejected, "the calendar of %q takes one date, not a range", f.field.Label)
	}
	if failure != nil && !fault.Is(failure, fault.Rejected) {
		return nil, failure
	}
	f.picked = []string{}
	after, err := f.leaveAndRead(ctx)
	if err != nil {
		return nil, err
	}
	shown := *after
	if len(after.Pair) > 0 {
		shown.Value = strings.Join(after.Pair, " ~ ")
	}
	if failure == nil && value.ShowsRange(shown.Value, from, to, f.dateFormat(f.tab.site.Date)) {
		f.becomes = after.Value // what this box alone is to keep
		return &shown, nil
	}
	if failure == nil {
		failure = f.refusal(&shown)
	}
	return nil, f.undo(ctx, before.Value, fault.From(failure))
}

// openRange opens the field's calendar. What stands beside a lone box that takes typing may be a Search button.
func (f *filling) openRange(ctx context.Context) (offer, error) {
	if !f.takesTypedRange() {
		return f.open(ctx)
	}
	if err := f.tab.clickElement(ctx, f.world, f.field.ID, 1); err != nil {
		return offer{}, err
	}
	return f.look(ctx)
}

func (f *filling) takesTypedRange() bool { return !f.field.ReadOnly && len(f.field.Pair) == 0 }

func (f *filling) clickBothDays(ctx context.Context, seen offer, from, to time.Time) error {
	if err := f.clickDay(ctx, seen, from); err != nil {
		return err
	}
	seen, err := f.look(ctx)
	if err != nil {
		return err
	}
	if seen.Calendar == nil {
		return errOneDay
	}
	if err := f.clickDay(ctx, seen, to); err != nil {
		return err
	}
	return f.confirm(ctx)
}
