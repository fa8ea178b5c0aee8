package actions

import (
	"context"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// pickRange picks both dates in one opening of the calendar, which is when a widget for ranges takes them.
// It returns nil for a field that has no calendar.
func (f *filling) pickRange(ctx context.Context) (*field, error) {
	from, to, _ := value.ParseRange(f.wanted)
	before := *f.field
	if !before.Dated && !before.ReadOnly && before.Partner == nil {
		return nil, nil
	}
	if to.Before(from) {
		return nil, fault.New(fault.InvalidInput, "the range %s ends before it starts", f.wanted).WithHint("Nothing was changed.")
	}
	seen, err := f.open(ctx)
	if err != nil || seen.Calendar == nil {
		return nil, err
	}
	failure := f.clickBothDays(ctx, seen, from, to)
	if failure != nil && !fault.Is(failure, fault.Rejected) {
		return nil, failure
	}
	f.picked = []string{}
	if err := f.leave(ctx); err != nil {
		return nil, err
	}
	after, err := f.readBack(ctx)
	if err != nil {
		return nil, err
	}
	shown := *after
	if after.Partner != nil {
		shown.Value += " ~ " + *after.Partner
	}
	if failure == nil && value.ShowsRange(shown.Value, from, to, f.dateFormat(f.tab.site.Date)) {
		f.wanted = after.Value // what is watched from now on is this box
		return &shown, nil
	}
	if failure == nil {
		failure = f.refusal(&shown)
	}
	return nil, f.undo(ctx, before.Value, fault.From(failure))
}

func (f *filling) clickBothDays(ctx context.Context, seen offer, from, to time.Time) error {
	if err := f.clickDay(ctx, seen, from); err != nil {
		return err
	}
	seen, err := f.look(ctx)
	if err != nil {
		return err
	}
	if seen.Calendar == nil {
		return fault.New(fault.Rejected, "the calendar of %q takes one date, not a range", f.field.Label)
	}
	if err := f.clickDay(ctx, seen, to); err != nil {
		return err
	}
	return f.confirm(ctx)
}
