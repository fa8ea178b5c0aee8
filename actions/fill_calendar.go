package actions

import (
	"context"
	"slices"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// maxTurns bounds the clicks on a calendar's arrows: 50 years, month by month.
const maxTurns = 600

// calendar is a Calendar of inpage/src/widgets/calendar.ts.
type calendar struct {
	Year   int         `json:"year"`
	Month  int         `json:"month"`
	Days   []int       `json:"days"`
	Turns  map[int]int `json:"turns"`
	Second *calendar   `json:"second"`
}

func (c *calendar) months() int { return c.Year*12 + c.Month }

// standsAs reports whether it shows the same months as the other.
func (c *calendar) standsAs(other *calendar) bool {
	return c.months() == other.months() && (c.Second == nil || other.Second == nil || c.Second.standsAs(other.Second))
}

// pickDate picks the wanted date from an open calendar.
func (f *filling) pickDate(ctx context.Context, seen offer) error {
	date, ok := value.ParseISO(f.wanted)
	if dates := value.ReadDate(f.wanted, f.tab.site.Date); f.valueType == restoring && len(dates) == 1 {
		date, ok = dates[0], true
	}
	if !ok {
		return fault.New(fault.InvalidInput, "%q opens a calendar: give a date such as 2027-01-31, not %q", f.field.Label, f.wanted)
	}
	if !date.Equal(date.Truncate(24 * time.Hour)) {
		return fault.New(fault.ReadOnly, "%q takes no typing, and its calendar is used only for the day", f.field.Label)
	}
	if err := f.clickDay(ctx, seen, date); err != nil {
		return err
	}
	return f.confirm(ctx)
}

// clickDay turns the calendar to the month and clicks the day.
func (f *filling) clickDay(ctx context.Context, seen offer, date time.Time) error {
	for range maxTurns {
		shown, wanted := seen.Calendar, date.Year()*12+int(date.Month())
		away := wanted - shown.months()
		if shown.Second != nil && shown.Second.months() == wanted {
			shown, away = shown.Second, 0
		}
		if away == 0 {
			if date.Day() > len(shown.Days) || shown.Days[date.Day()-1] == 0 {
				return fault.New(fault.Rejected, "the calendar of %q does not offer %s", f.field.Label, date.Format(time.DateOnly))
			}
			f.picked, f.pickedDay = []string{}, true
			return f.tab.clickElement(ctx, seen.world, shown.Days[date.Day()-1], 1)
		}
		arrow := shown.arrow(away)
		if arrow == 0 {
			break
		}
		err := f.tab.clickElement(ctx, seen.world, arrow, 1)
		if err == nil {
			seen, err = f.look(ctx)
		}
		if err != nil {
			return err
		}
		if seen.Calendar == nil || seen.Calendar.standsAs(shown) {
			break
		}
	}
	return fault.New(fault.Rejected, "the calendar of %q does not turn to %s", f.field.Label, date.Format("2006-01"))
}

func (c *calendar) arrow(months int) int {
	step := 1
	if months < 0 {
		step = -1
	}
	if months*step > 6 && c.Turns[12*step] != 0 {
		return c.Turns[12*step]
	}
	return c.Turns[step]
}

// askCalendar opens a date field as a person would. If nobody knows the field's format, it picks the date from the
// calendar, which does: some widgets keep and post any text that is typed. It returns nil if the date is still to be typed.
func (f *filling) askCalendar(ctx context.Context, before *field) (*field, error) {
	if _, isDate := value.ParseISO(f.wanted); !isDate || !f.field.Dated && f.valueType != DateValue || slices.Contains(nativeTypes, f.field.Type) || f.field.NativePicker != 0 {
		return nil, nil
	}
	if f.spelling.Date != "" || len(f.wanted) > len(time.DateOnly) {
		return nil, f.tab.clickElement(ctx, f.world, f.field.ID, 1)
	}
	seen, err := f.open(ctx)
	if err == nil && seen.Calendar == nil && seen.Open {
		err = f.dismiss(ctx, seen)
	}
	if err != nil || seen.Calendar == nil {
		return nil, err
	}
	if err := f.pickDate(ctx, seen); err != nil && !fault.Is(err, fault.Rejected) {
		return nil, err
	}
	f.picked = []string{}
	defer func() { f.picked = nil }()
	after, err := f.leaveAndRead(ctx)
	if err != nil || f.verify(before, after, f.wanted) == nil {
		return after, err
	}
	f.field.Value = after.Value
	return nil, nil
}

// reconfirmDate is for a calendar with an OK button, under a field that was typed in. The page's own callback runs
// only on OK, and the calendar reads the typed text only when it opens. So it is closed, opened and confirmed.
func (f *filling) reconfirmDate(ctx context.Context) error {
	if err := f.thenSettle(ctx, tell(ctx, f.world, "clickBeside", f.field.ref)); err != nil {
		return err
	}
	if err := f.tab.clickElement(ctx, f.world, f.field.ID, 1); err != nil {
		return err
	}
	if err := f.confirm(ctx); err != nil {
		return err
	}
	return f.blur(ctx)
}

func (f *filling) mayWantOtherFormat() bool {
	_, isDate := value.ParseISO(f.wanted)
	return isDate && f.spelling.Date == "" && f.valueType != restoring && !slices.Contains(nativeTypes, f.field.Type)
}

// tryDateFormats finds the format of a field that has refused an ISO date. It types a day that no month has,
// so that only the right order of day and month survives.
func (f *filling) tryDateFormats(ctx context.Context, before *field) (*field, error) {
	const probe = "2030-12-25"
	wanted := f.wanted
	defer func() { f.wanted = wanted }()
	attempt := func(date string, format value.DateFormat) (*field, error) {
		f.wanted, f.spelling.Date, f.offered = date, format, nil
		f.field.Value = probe // so that it is typed over
		after, err := f.enterText(ctx, format.Spell(date))
		if err != nil || f.verify(before, after, date) != nil {
			return nil, err
		}
		return after, nil
	}
	for _, format := range value.DateFormats()[1:] {
		if after, err := attempt(probe, format); err != nil {
			return nil, err
		} else if after != nil {
			return attempt(wanted, format)
		}
	}
	return nil, nil
}
