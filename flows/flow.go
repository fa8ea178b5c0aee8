// Package flows reads flow files and runs them. It declares what a run needs, a desk and a journal, and
// imports actions but no store and no pool.
package flows

import (
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/value"
)

const defaultRunLimit = 10 * time.Minute

// Flow is a script of steps.
type Flow struct {
	Name        string
	Path        string
	Description string
	Publish     bool
	Called      bool // by another flow
	ReadOnly    bool
	Key         []string // the inputs that make the business key
	Repeats     bool     // several records may have one key
	Inputs      Inputs
	Commits     []string // their captions, in order
	Buttons     []string // those of the commits that are clicks
	Limit       time.Duration
	// Dangerous says that each run needs approval.
	Dangerous bool
	Cache     time.Duration // how long a result is kept
	Secrets   []string      // the stored secrets that it names

	steps    []step
	lookup   []step
	outputs  []assignment
	refusals []refusal
	// proof is how a record shows that the last of several commits is in: by these fields' values, or by their not being empty.
	proof     map[string]string
	approveIf template
	needs     need
	// sources lists, for each name, the captions and names that its value was taken from.
	sources map[string][]string
}

// need is how much of a browser a flow uses.
type need int

const (
	needsNothing need = iota
	needsLogin
	needsPage
)

// Guarded reports whether some of the flow's runs need approval by its own word.
func (f *Flow) Guarded() bool { return f.Dangerous || f.approveIf.isSet() }

// refusal is a text by which the ERP says no.
type refusal struct{ name, text string }

// HasLookup reports whether the flow can ask the ERP for its record.
func (f *Flow) HasLookup() bool { return f.lookup != nil }

// BusinessKey is the same for inputs that mean one record. It is empty for a flow with no key.
func (f *Flow) BusinessKey(input Values) string {
	var parts []string
	for _, name := range f.Key {
		part := value.Fold(text(input[name]))
		if number, ok := numberOf(input[name]); ok {
			part = number.String()
		}
		parts = append(parts, strings.ReplaceAll(part, "|", "||"))
	}
	return strings.Join(parts, " | ")
}
