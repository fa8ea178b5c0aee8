package value

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"
)

// Spelling is what is known of how one field writes its value.
type Spelling struct {
	Numeric bool // a number field: 7 is 007 there
	Point   Point
	Date    DateFormat
}

// Same reports whether what a page shows is the value that was wanted.
func Same(wanted, shown string, spelling Spelling) bool {
	if IsNumber(wanted) {
		if same, decided := sameNumber(wanted, shown, spelling); decided {
			return same
		}
	}
	if squeeze(wanted) == squeeze(shown) {
		return true
	}
	if moment, ok := ParseISO(wanted); ok {
		return slices.ContainsFunc(ReadDate(shown, spelling.Date), func(date time.Time) bool { return date.Equal(moment) })
	}
	if wanted == "" {
		number, ok := ParseNumber(shown, spelling.Point)
		return spelling.Numeric && ok && number.IsZero()
	}
	return isMasked(wanted, shown) || slices.Contains(CodeAndName(shown), squeeze(wanted))
}

var hoursAndMinutes = regexp.MustCompile(`^(\d+):([0-5]\d)$`)

func sameNumber(wanted, shown string, spelling Spelling) (same, decided bool) {
	if !spelling.Numeric && (wanted == shown || leadingZero.MatchString(wanted) || leadingZero.MatchString(shown)) {
		return false, false // a code
	}
	want, _ := ParseNumber(wanted, Dot)
	if clock := hoursAndMinutes.FindStringSubmatch(shown); clock != nil { // 1.5 hours are 1:30
		hour := decimal.NewFromInt(60)
		return want.Mul(hour).Equal(decimal.RequireFromString(clock[1]).Mul(hour).Add(decimal.RequireFromString(clock[2]))), true
	}
	got, ok := ParseNumber(shown, spelling.Point)
	return got.Equal(want), ok
}

// isMasked reports whether shown is wanted with the separators of an input mask put in.
func isMasked(wanted, shown string) bool {
	const separators = " -/()"
	if strings.ContainsAny(wanted, separators) || !strings.ContainsAny(wanted, "0123456789") || strings.IndexAny(shown, "-/") == 0 || strings.HasSuffix(shown, "-") {
		return false
	}
	return wanted == strings.Map(func(char rune) rune {
		if strings.ContainsRune(separators, char) {
			return -1
		}
		return char
	}, shown)
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// Fold is equal for texts that differ only in spacing, letter case or full-width forms.
func Fold(text string) string { return strings.ToLower(squeeze(norm.NFKC.String(text))) }

var codeShapes = []struct {
	pattern    *regexp.Regexp
	code, name int
	// plainWord allows a code with no digit: brackets in front, or a strong separator, mark it as one.
	plainWord bool
}{
	{regexp.MustCompile(`^[\[【(（]([^\]】)）]+)[\]】)）]\s*(\S.*)$`), 1, 2, true},
	{regexp.MustCompile(`^(\S+?)\s*(?:--|\|)\s*(\S.*)$`), 1, 2, true},
	{regexp.MustCompile(`^(\S+?)(?: [-–—/] |[:：]\s*)(\S.*)$`), 1, 2, false},
	{regexp.MustCompile(`^(.*\S)\s*[\[【(（]([^\]】)）\s]+)[\]】)）]$`), 2, 1, false},
	{regexp.MustCompile(`^(\S+) (\S.*)$`), 1, 2, false},
	{regexp.MustCompile(`^([A-Za-z0-9.-]*\d)[-_](\p{Han}.*)$`), 1, 2, false},
}

// isName wants a word: "A100 B" is more likely another part than A100 with its name.
var isName = regexp.MustCompile(`\p{L}{3}|\p{Han}`)

// CodeAndName splits a text that shows a code with its name, such as "[MAT-001] Washer". For any other, it returns nil:
// "Acme Trading" is not the code Acme.
func CodeAndName(text string) []string {
	for _, shape := range codeShapes {
		parts := shape.pattern.FindStringSubmatch(squeeze(text))
		if parts == nil {
			continue
		}
		code, name := parts[shape.code], parts[shape.name]
		if (shape.plainWord || strings.ContainsFunc(code, unicode.IsDigit)) && isName.MatchString(name) {
			return []string{code, name}
		}
	}
	return nil
}

// Best returns the indexes of the options that the wanted text names best. An option is a list of cells.
// The very text beats another letter case, which beats being an option's code or name. A prefix is nothing.
func Best(wanted string, options [][]string) []int {
	folded := Fold(wanted)
	tests := []func(cell string) bool{
		func(cell string) bool { return squeeze(cell) == squeeze(wanted) },
		func(cell string) bool { return Fold(cell) == folded },
		func(cell string) bool {
			return slices.ContainsFunc(CodeAndName(cell), func(part string) bool { return Fold(part) == folded })
		},
	}
	for _, test := range tests {
		var found []int
		for i, cells := range options {
			if slices.ContainsFunc(cells, test) || len(cells) > 1 && Fold(strings.Join(cells, " ")) == folded {
				found = append(found, i)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// ParseBool reads yes or no as people say them.
func ParseBool(text string) (value, ok bool) {
	switch Fold(text) {
	case "true", "yes", "y", "on", "1", "checked", "是", "对":
		return true, true
	case "false", "no", "n", "off", "0", "unchecked", "否":
		return false, true
	}
	return false, false
}

// Nearest returns up to count of the texts, those that share most with the wanted one first.
func Nearest(wanted string, texts []string, count int) []string {
	pairs := func(text string) map[[2]rune]bool {
		set, previous := map[[2]rune]bool{}, '^'
		for _, char := range Fold(text) {
			set[[2]rune{previous, char}], previous = true, char
		}
		return set
	}
	own, scores := pairs(wanted), map[string]int{}
	var distinct []string
	for _, text := range texts {
		if _, seen := scores[text]; seen || text == "" {
			continue
		}
		distinct, scores[text] = append(distinct, text), 0
		for pair := range pairs(text) {
			if own[pair] {
				scores[text]++
			}
		}
	}
	slices.SortStableFunc(distinct, func(a, b string) int { return scores[b] - scores[a] })
	return distinct[:min(count, len(distinct))]
}

// SameCaption reports whether a caption is the wanted one, but for its spacing, letter case, marks or bracketed hint.
func SameCaption(shown, wanted string) bool {
	key := func(caption string) string { return strings.Trim(strings.ReplaceAll(Fold(caption), " ", ""), "*:") }
	core, _, _ := strings.Cut(key(shown), "(")
	return key(shown) == key(wanted) || core != "" && core == key(wanted)
}

// Likeliest returns the candidate that a caption most likely became: the nearest of those that share at least half of the shorter one's
// characters with it, in order. One that is the caption cut short or drawn out, as Qty and Save Order are, beats one that is not.
func Likeliest(caption string, candidates []string) (likeliest string, found bool) {
	most := 0
	for _, candidate := range candidates {
		short, long := []rune(Fold(caption)), []rune(Fold(candidate))
		if len(short) > len(long) {
			short, long = long, short
		}
		score := len(long) - levenshtein.ComputeDistance(string(short), string(long))
		if score == 0 || 2*score < len(short) {
			continue
		}
		if score == len(short) && short[0] == long[0] {
			score += 1000
		}
		if score > most {
			likeliest, most = candidate, score
		}
	}
	return likeliest, most > 0
}
