package flows

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"

	"github.com/erpclerk/erpclerk/internal/value"
)

// convert returns the typed value, or what is wrong with it.
func (in *Input) convert(given any) (any, string) {
	written := strings.TrimSpace(text(given))
	switch in.Type {
	case TypeDecimal, TypeInteger:
		if written = norm.NFKC.String(written); len(written) < 30 && strings.ContainsAny(written, "eE") {
			if exact, err := decimal.NewFromString(written); err == nil && exact.Exponent() > -30 && exact.Exponent() < 30 {
				written = value.Plain(exact)
			}
		}
		number, reason := readNumber(written)
		if reason == "" && in.Type == TypeInteger {
			if !number.IsInteger() {
				return nil, "is not a whole number"
			}
			number = number.Truncate(0)
		}
		if reason == "" {
			reason = in.outOfLimits(number, "")
		}
		return number, reason
	case TypeDate:
		return readDate(written)
	case TypeBool:
		answer, ok := value.ParseBool(written)
		if !ok {
			return nil, "is not true or false"
		}
		return answer, ""
	case TypeEnum:
		at := slices.IndexFunc(in.Options, func(option string) bool { return value.Fold(option) == value.Fold(written) })
		if at < 0 {
			return nil, "is not one of " + strings.Join(in.Options, ", ")
		}
		return in.Options[at], ""
	default:
		return written, in.badText(written)
	}
}

func (in *Input) badText(written string) string {
	length := utf8.RuneCountInString(written)
	switch {
	case length > maxTextRunes:
		return fmt.Sprintf("is longer than %d characters", maxTextRunes)
	case strings.ContainsFunc(written, func(char rune) bool {
		return char < ' ' && !strings.ContainsRune("\n\r\t", char) || char == utf8.RuneError
	}):
		return "holds a control character, or text that was not UTF-8"
	case in.pattern != nil && !in.pattern.MatchString(written):
		return "does not match " + in.pattern.String()
	}
	return in.outOfLimits(decimal.NewFromInt(int64(length)), " characters")
}

func (in *Input) outOfLimits(number decimal.Decimal, unit string) string {
	verb := "be"
	if unit != "" {
		verb = "have"
	}
	switch {
	case in.least != nil && number.LessThan(*in.least):
		return fmt.Sprintf("must %s at least %s%s", verb, in.least, unit)
	case in.most != nil && number.GreaterThan(*in.most):
		return fmt.Sprintf("must %s at most %s%s", verb, in.most, unit)
	case in.above != nil && !number.GreaterThan(*in.above):
		return fmt.Sprintf("must %s above %s%s", verb, in.above, unit)
	case in.below != nil && !number.LessThan(*in.below):
		return fmt.Sprintf("must %s below %s%s", verb, in.below, unit)
	}
	return ""
}

func readNumber(written string) (decimal.Decimal, string) {
	dot, isDot := value.ParseNumber(written, value.Dot)
	comma, isComma := value.ParseNumber(written, value.Comma)
	switch {
	case strings.HasSuffix(written, "%") || !isDot && !isComma:
		return dot, "is not a number"
	case isDot && isComma && !dot.Equal(comma) && !value.IsNumber(written):
		return dot, fmt.Sprintf("may be %s or %s; write the one that is meant", value.Plain(dot), value.Plain(comma))
	case isDot:
		return dot, ""
	}
	return comma, ""
}

func readDate(written string) (any, string) {
	dates := value.ReadDate(norm.NFKC.String(written), "")
	switch len(dates) {
	case 0:
		return nil, "is not a date such as 2027-01-31"
	case 1:
		return dateOf(dates[0]), ""
	}
	return nil, fmt.Sprintf("may be %s or %s; write the one that is meant", dateOf(dates[0]), dateOf(dates[1]))
}

func dateOf(moment time.Time) Date {
	written := strings.TrimSuffix(moment.Format(time.DateTime), ":00")
	return Date(strings.TrimSuffix(written, " 00:00"))
}
