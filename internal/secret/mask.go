// Package secret keeps passwords and tokens out of what erpclerk says and stores. It imports nothing of the product.
package secret

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Mask stands in for a secret.
const Mask = "••••••"

// Masker hides the secrets that it has been told. The zero value is ready, and safe for concurrent use.
type Masker struct {
	mu       sync.RWMutex
	forms    []string
	replacer *strings.Replacer
}

// maxForms bounds what a long-running server remembers of passwords that callers typed.
const maxForms = 3000

// Add makes a secret known. One that is short, or only digits, cannot be told from a quantity or an order number,
// and hiding it would alter those. It is still never read out of a password field or a URL.
func (m *Masker) Add(secret string) {
	if len(secret) < 6 || !strings.ContainsFunc(secret, func(char rune) bool { return !unicode.IsDigit(char) }) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.Contains(m.forms, secret) {
		return
	}
	m.forms = append(m.forms[max(0, len(m.forms)-maxForms):], secret, url.QueryEscape(secret), inJSON(secret, true), inJSON(secret, false))
	var pairs []string
	for _, form := range slices.SortedFunc(slices.Values(m.forms), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, form, Mask)
	}
	m.replacer = strings.NewReplacer(pairs...)
}

func inJSON(text string, escapeHTML bool) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // a string always encodes
	return quoted.String()[1 : quoted.Len()-len("\"\n")]
}

// Hide masks every known secret in a text.
func (m *Masker) Hide(text string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.replacer == nil {
		return text
	}
	return m.replacer.Replace(text)
}

var jsonValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)

// HideJSON masks every known secret in the strings of a JSON text, and leaves its keys as they are.
func (m *Masker) HideJSON(text []byte) []byte {
	if m.Hide(string(text)) == string(text) {
		return text
	}
	return jsonValue.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[len(token)-1] == ':' {
			return token
		}
		return []byte(m.Hide(string(token)))
	})
}

var secretParameter = regexp.MustCompile(`(?i)([?&;#][\w.-]*(?:pass|pwd|token|secret|ticket|session|sid|key)[\w.-]*=)[^&;#]+`)

// HideInURL masks the parameters whose names say that they hold a secret.
func HideInURL(address string) string {
	return secretParameter.ReplaceAllString(address, "${1}"+Mask)
}
