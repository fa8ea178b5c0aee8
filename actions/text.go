package actions

import (
	"fmt"
	"strings"
)

// lines builds a result's text.
type lines []string

func (l *lines) add(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

// list adds nothing for no items.
func (l *lines) list(title, separator string, items []string) {
	if len(items) == 0 {
		return
	}
	if title != "" {
		title += ": "
	}
	*l = append(*l, title+strings.Join(items, separator))
}

func (l *lines) String() string { return strings.Join(*l, "\n") }

func mapped[T, R any](items []T, convert func(T) R) []R {
	converted := make([]R, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// A page's text must not pass for another line or another cell of ours.
var (
	lineBreaks = strings.NewReplacer("\n", `\n`, "\r", "")
	cellBreaks = strings.NewReplacer("\n", `\n`, "\r", "", "|", `\|`)
)

func oneLine(text string) string { return lineBreaks.Replace(text) }

func tableRow(cells []string) string { return strings.Join(mapped(cells, cellBreaks.Replace), "|") }

func shorten(text string, limit int) string {
	if chars := []rune(text); len(chars) > limit {
		return string(chars[:limit]) + "…"
	}
	return text
}
