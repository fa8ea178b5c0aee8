// Package secret keeps passwords and tokens out of what erpclerk says and stores. It masks them, and seals those that it keeps.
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
	// Shared holds more secrets. One caller's masker has those of the server here, so that what it types alters nothing for others.
	Shared *Masker

	mu sync.RWMutex
	// Passing secrets are kept apart, so that a month of logins cannot push a password out.
	lasting, passing []string
	replacer         *strings.Replacer
}

// These bound what a long-running server remembers of each kind.
const maxKept, maxSecret = 1000, 16 << 10

// Add makes a secret known. One that is short, or only digits, cannot be told from a quantity or an order number,
// and hiding it would alter those. It is still never read out of a password field or a URL.
func (m *Masker) Add(secret string) { m.add(&m.lasting, secret) }

// AddPassing is Add for a secret that is soon replaced, such as a session's cookie.
func (m *Masker) AddPassing(secret string) { m.add(&m.passing, secret) }

func (m *Masker) add(kept *[]string, secret string) {
	if len(secret) < 6 || len(secret) > maxSecret || !strings.ContainsFunc(secret, func(char rune) bool { return !unicode.IsDigit(char) }) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if slices.Contains(*kept, secret) {
		return
	}
	*kept = append((*kept)[max(0, len(*kept)-maxKept):], secret)
	var forms, pairs []string
	for _, known := range slices.Concat(m.lasting, m.passing) {
		forms = append(forms, slices.Compact([]string{known, url.QueryEscape(known), inJSON(known, true), inJSON(known, false)})...)
	}
	for _, form := range slices.SortedFunc(slices.Values(forms), func(a, b string) int { return len(b) - len(a) }) {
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
	if m.Shared != nil {
		text = m.Shared.Hide(text)
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.replacer == nil {
		return text
	}
	return m.replacer.Replace(text)
}

var verdict = regexp.MustCompile(`"(?:status|state|code|written)":"[a-z_]+"`)

var jsonValue = regexp.MustCompile(verdict.String() + `|"(?:[^"\\]|\\.)*":?`)

// HideJSON masks every known secret in the strings of a JSON text, and leaves its keys and our own verdicts as they are.
func (m *Masker) HideJSON(text []byte) []byte {
	if m.Hide(string(text)) == string(text) {
		return text
	}
	return jsonValue.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[len(token)-1] == ':' || verdict.Match(token) {
			return token
		}
		return []byte(m.Hide(string(token)))
	})
}

var secretParameter = regexp.MustCompile(`(?i)([?&;#][\w.-]*(?:pass|pwd|token|secret|ticket|session|sid|key)[\w.-]*=)[^&;#]+`)

var secretName = regexp.MustCompile(`(?i)pass(word|wd|phrase|code|wort)|^pass$|pwd|secret|token|api_?key|^pin$|密码|口令`)

// IsName reports whether a caption or a name says that its value is a secret.
func IsName(name string) bool { return secretName.MatchString(name) }

var userInfo = regexp.MustCompile(`(://[^/:@\s]*:)[^/@\s]+@`)

// HideInURL masks a password before the host, and the parameters whose names say that they hold a secret.
func HideInURL(address string) string {
	return secretParameter.ReplaceAllString(userInfo.ReplaceAllString(address, "${1}"+Mask+"@"), "${1}"+Mask)
}
