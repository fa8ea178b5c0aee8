// Package value says when two texts mean the same value, and writes numbers and dates as a site does.
// It imports nothing of the product.
package value

import (
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

// Point is the character that a site puts before the decimals. The zero value means that nobody knows.
type Point rune

// The two that exist.
const (
	Dot   Point = '.'
	Comma Point = ','
)

var (
	plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	numberIn    = map[Point]*regexp.Regexp{
		Dot:   regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3}|[1-9]\d{0,2}([ '’]\d{3})+)?(\.\d*)?$`),
		Comma: regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(\.\d{3})+|[1-9]\d{0,2}([ '’]\d{3})+)?(,\d*)?$`),
	}
	currency    = regexp.MustCompile(`^(?:[$€£¥￥]|(?:USD|EUR|CNY|RMB|GBP|CHF) )\s*|\s*(?:[$€£¥￥元%]| (?:USD|EUR|CNY|RMB|GBP|CHF))$`)
	leadingZero = regexp.MustCompile(`^-?0\d`)
	spaces      = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "−", "-")
)

// IsNumber reports whether text is a number as callers write it: 1234.5.
func IsNumber(text string) bool { return plainNumber.MatchString(text) }

// ParseNumber reads a number as a page or a sheet shows it, with grouping, a currency sign or accountants' brackets.
// With no point known, a dot is tried first.
func ParseNumber(text string, point Point) (decimal.Decimal, bool) {
	if point == 0 {
		if number, ok := ParseNumber(text, Dot); ok {
			return number, true
		}
		return ParseNumber(text, Comma)
	}
	text = strings.TrimSpace(spaces.Replace(text))
	sign := ""
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		sign, text = "-", text[1:len(text)-1]
	}
	for range 2 { // the sign stands on either side of the currency
		if rest, negative := strings.CutPrefix(text, "-"); negative && sign == "" {
			sign, text = "-", rest
		}
		text = currency.ReplaceAllString(text, "")
	}
	text = strings.TrimPrefix(text, "+")
	if !strings.ContainsAny(text, "0123456789") || len(text) > 60 || !numberIn[point].MatchString(text) {
		return decimal.Zero, false
	}
	digits := strings.Map(func(char rune) rune {
		switch {
		case char == rune(point):
			return '.'
		case char >= '0' && char <= '9':
			return char
		}
		return -1
	}, text)
	number, err := decimal.NewFromString(sign + "0" + strings.TrimSuffix(digits, "."))
	return number, err == nil
}

// Plain writes a number with all the decimals that it was given: 1234.50 stays 1234.50.
func Plain(number decimal.Decimal) string {
	return number.StringFixed(max(0, -number.Exponent()))
}

// Spell writes a caller's number with the point.
func (p Point) Spell(number string) string {
	if p == Comma {
		return strings.Replace(number, ".", ",", 1)
	}
	return number
}

// PointOf infers the point from numbers that can be read only one way. It is zero if none can, or if they disagree.
func PointOf(samples []string) Point {
	var found Point
	for _, sample := range samples {
		_, dot := ParseNumber(sample, Dot)
		_, comma := ParseNumber(sample, Comma)
		if dot == comma {
			continue
		}
		point := Dot
		if comma {
			point = Comma
		}
		if found != 0 && found != point {
			return 0
		}
		found = point
	}
	return found
}
