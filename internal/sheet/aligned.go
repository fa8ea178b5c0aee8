package sheet

import (
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Aligned lays rows out for a terminal, where a Chinese character takes two places.
func Aligned(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.Map(func(char rune) rune { return map[bool]rune{true: ' ', false: char}[unicode.IsControl(char)] }, cell)
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	lines := make([]string, len(rows))
	for at, row := range rows {
		for i, cell := range row {
			lines[at] += runewidth.FillRight(cell, widths[i]+2)
		}
		lines[at] = strings.TrimRight(lines[at], " ")
	}
	return strings.Join(lines, "\n")
}
