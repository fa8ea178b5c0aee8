package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// varies matches what differs from one record to the next: a word with a digit in it, or a quoted name.
var varies = regexp.MustCompile(`[A-Za-z0-9_#./-]*\d[A-Za-z0-9_.,/-]*|["“「][^"”」]*["”」]`)

// steady returns the longest part of a message that the next record's will have too.
func steady(message string) string {
	longest := slices.MaxFunc(varies.Split(message, -1), func(a, b string) int { return len(a) - len(b) })
	return strings.Trim(longest, " :：,，.。!！")
}

// proof writes the condition that shows a commit to have worked, from the strongest sign on the page that followed.
func (w *writer) proof(commit item) string {
	after := commit.After
	say := func(text string) string {
		for _, in := range slices.Concat(w.header, w.line) {
			if len(in.example) > 2 {
				text = strings.ReplaceAll(text, in.example, "0")
			}
		}
		if text = steady(text); utf8.RuneCountInString(text) < 3 {
			return ""
		}
		return scalar(text)
	}
	for _, message := range after.Messages {
		if said := say(message); said != "" {
			return said
		}
	}
	for _, change := range after.Changed {
		if change.Row == 0 && change.Value != "" && !varies.MatchString(change.Value) && !slices.Contains(w.filled, change.Label) && status.MatchString(change.Label) {
			return fmt.Sprintf("{fields: {%q: %s}}", change.Label, quoted(change.Value))
		}
	}
	for _, caption := range slices.Backward(w.filled) {
		if slices.Contains(after.Empty, caption) {
			w.note("The only sign of the save is a blank form, which is a weak one.")
			return fmt.Sprintf(`{fields: {%q: ""}}`, caption)
		}
	}
	if first, _, _ := strings.Cut(after.Prose, " · "); say(first) != "" {
		w.note("Check that the text after %s shows only when the save has worked.", commit.Label)
		return say(first)
	}
	if after.Buttons != nil && !slices.Contains(after.Buttons, commit.Label) {
		w.note("The only sign of the save is that its button is gone, which is a weak one.")
		return fmt.Sprintf("{gone: %s}", quoted(commit.Label))
	}
	w.note("Nothing on the page showed that %s worked, so each run ends as unknown until you write its expect.", commit.Label)
	return "${false}"
}

var status = regexp.MustCompile(`(?i)stat(e|us)|stage|状态`)
