package value

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateFormat is a pattern such as dd.mm.yyyy. The empty one means that nobody knows.
type DateFormat string

// ISO is how callers write dates.
const ISO DateFormat = "yyyy-mm-dd"

var (
	formatParts = regexp.MustCompile(`^(y{2,4}|m{1,2}|d{1,2})(\W?)(y{2,4}|m{1,2}|d{1,2})(\W?)(y{2,4}|m{1,2}|d{1,2})$`)
	formatField = regexp.MustCompile(`y+|m+|d+`)
	clock       = regexp.MustCompile(`(?i)[ T,]+(\d{1,2}:\d\d(?::\d\d)?)\s*([ap]m)?$`)
	dateParts   = regexp.MustCompile(`^(\d{1,4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,4})\s*日?$|^(\d{4})(\d\d)(\d\d)$`)
)

// ParseDateFormat accepts a pattern in any letter case that has a year, a month and a day.
func ParseDateFormat(pattern string) (DateFormat, bool) {
	format := DateFormat(strings.ToLower(strings.TrimSpace(pattern)))
	order := format.order()
	return format, order == "ymd" || order == "dmy" || order == "mdy"
}

func (f DateFormat) order() string {
	parts := formatParts.FindStringSubmatch(string(f))
	if parts == nil {
		return ""
	}
	return parts[1][:1] + parts[3][:1] + parts[5][:1]
}

// ParseISO reads a date as callers write it, with or without a time.
func ParseISO(text string) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime} {
		if moment, err := time.Parse(layout, strings.Replace(text, "T", " ", 1)); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}

// Spell writes a caller's date in the format, and keeps its time. The year is always in full:
// a two-digit one leaves the century to the ERP's guess.
func (f DateFormat) Spell(iso string) string {
	moment, ok := ParseISO(iso)
	if !ok || f == "" {
		return iso
	}
	layouts := map[byte]string{'y': "2006", 'm': "01", 'd': "02"}
	date := formatField.ReplaceAllStringFunc(string(f), func(field string) string { return moment.Format(layouts[field[0]]) })
	return date + strings.Replace(iso[len(time.DateOnly):], "T", " ", 1)
}

// ReadDate returns each date that the text can mean: at most one if the format is known, else up to two.
func ReadDate(text string, format DateFormat) []time.Time {
	text = strings.TrimSpace(text)
	var sinceMidnight time.Duration
	if found := clock.FindStringSubmatch(text); found != nil {
		text, sinceMidnight = strings.TrimSuffix(text, found[0]), timeOfDay(found[1], found[2])
	}
	for _, layout := range []string{"Jan 2, 2006", "January 2, 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06"} {
		if date, err := time.Parse(layout, text); err == nil {
			return []time.Time{date.Add(sinceMidnight)}
		}
	}
	parts := dateParts.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	fields := []string{parts[1] + parts[4], parts[2] + parts[5], parts[3] + parts[6]}
	orders := []string{"dmy", "mdy"}
	switch {
	case len(fields[0]) == 4:
		orders = []string{"ymd"}
	case format != "":
		orders = []string{format.order()}
	case strings.Contains(text, "."): // nobody puts the month first with dots
		orders = orders[:1]
	}
	var dates []time.Time
	for _, order := range orders {
		if date, ok := dateFrom(fields, order); ok && (len(dates) == 0 || !dates[0].Equal(date.Add(sinceMidnight))) {
			dates = append(dates, date.Add(sinceMidnight))
		}
	}
	return dates
}

func timeOfDay(text, half string) time.Duration {
	var total time.Duration
	units := []time.Duration{time.Hour, time.Minute, time.Second}
	for i, part := range strings.Split(text, ":") {
		count, _ := strconv.Atoi(part)
		if i == 0 && half != "" {
			if count %= 12; strings.EqualFold(half, "pm") {
				count += 12
			}
		}
		total += time.Duration(count) * units[i]
	}
	return total
}

func dateFrom(fields []string, order string) (time.Time, bool) {
	if len(order) != len(fields) {
		return time.Time{}, false
	}
	field := func(letter byte) string { return fields[strings.IndexByte(order, letter)] }
	layout := "2006 1 2"
	if len(field('y')) == 2 {
		layout = "06 1 2"
	}
	date, err := time.Parse(layout, field('y')+" "+field('m')+" "+field('d'))
	return date, err == nil
}

// DateFormatOf infers the format from dates that can be read only one way. It is empty if none can, or if they disagree.
func DateFormatOf(samples []string) DateFormat {
	var found DateFormat
	for _, sample := range samples {
		var fitting []DateFormat
		for _, format := range dateFormats {
			if dates := ReadDate(sample, format); len(dates) == 1 && format.Spell(dates[0].Format(time.DateOnly)) == sample {
				fitting = append(fitting, format)
			}
		}
		if len(fitting) != 1 {
			continue
		}
		if found != "" && found != fitting[0] {
			return ""
		}
		found = fitting[0]
	}
	return found
}

// DayOrderOf infers whether the day or the month comes first, from dates that can be read only one way.
// It is empty if none can, or if they disagree.
func DayOrderOf(samples []string) DateFormat {
	var dayFirst, monthFirst bool
	for _, sample := range samples {
		asDay, asMonth := ReadDate(sample, "dd/mm/yyyy") != nil, ReadDate(sample, "mm/dd/yyyy") != nil
		dayFirst, monthFirst = dayFirst || asDay && !asMonth, monthFirst || asMonth && !asDay
	}
	switch {
	case dayFirst == monthFirst:
		return ""
	case dayFirst:
		return "dd/mm/yyyy"
	}
	return "mm/dd/yyyy"
}

var dateFormats = []DateFormat{ISO, "mm/dd/yyyy", "dd/mm/yyyy", "dd.mm.yyyy", "yyyy/mm/dd", "yyyy.mm.dd", "dd-mm-yyyy", "mm-dd-yyyy"}

// DateFormats lists the formats that sites use, the most common first.
func DateFormats() []DateFormat { return dateFormats }
