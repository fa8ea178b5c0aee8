package value

import (
	"regexp"
	"slices"
	"time"
)

var rangeSeparator = regexp.MustCompile(`\s*[~～至到–—]\s*|\s+(?:-|to)\s+`)

// ParseRange reads two days as callers write them: 2027-01-01 ~ 2027-01-31.
func ParseRange(text string) (from, to time.Time, ok bool) {
	ends := rangeSeparator.Split(text, 3)
	if len(ends) != 2 {
		return from, to, false
	}
	from, errFrom := time.Parse(time.DateOnly, ends[0])
	to, errTo := time.Parse(time.DateOnly, ends[1])
	return from, to, errFrom == nil && errTo == nil
}

// ShowsRange reports whether a text names the two days, at whatever time of day.
func ShowsRange(text string, from, to time.Time, format DateFormat) bool {
	return slices.EqualFunc(rangeSeparator.Split(text, 3), []time.Time{from, to}, func(end string, day time.Time) bool {
		return slices.ContainsFunc(ReadDate(end, format), func(read time.Time) bool { return read.Truncate(24 * time.Hour).Equal(day) })
	})
}
