package actions

import (
	"context"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// maxTurns bounds the clicks on a calendar's arrows: 50 years, month by month.
const maxTurns = 600

// calendar is a Calendar of inpage/src/widgets/calendar.ts.
type calendar struct {
	Year  int         `json:"year"`
	Month int         `json:"month"`
	Days  []int       `json:"days"`
	Turns map[int]int `json:"turns"`
}

// pickDate turns the calendar to the month and clicks the day.
func (f *filling) pickDate(ctx context.Context, seen offer) error {
	date, ok := value.ParseISO(f.wanted)
	if dates := value.ReadDate(f.wanted, f.tab.site.Date); f.kind == restoring && len(dates) == 1 {
		date, ok = dates[0], true
	}
	if !ok {
		return fault.New(fault.InvalidInput, "%q opens a calendar: give a date such as 2027-01-31, not %q", f.field.Label, f.wanted)
	}
	for range maxTurns {
		shown := seen.Calendar
		away := (date.Year()-shown.Year)*12 + int(date.Month()) - shown.Month
		if away == 0 {
			if date.Day() > len(shown.Days) || shown.Days[date.Day()-1] == 0 {
				return fault.New(fault.Rejected, "the calendar of %q does not offer %s", f.field.Label, f.wanted)
			}
			f.picked = []string{}
			if err := f.tab.clickElement(ctx, seen.world, shown.Days[date.Day()-1], 1); err != nil {
				return err
			}
			return f.confirm(ctx)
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
		if seen.Calendar == nil || seen.Calendar.Year == shown.Year && seen.Calendar.Month == shown.Month {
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
