package flows

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// errAwaiting ends a run at its first commit, until it has been approved.
var errAwaiting = errors.New("awaiting approval")

// Digest is the same for equal facts.
func Digest(facts any) string {
	text, _ := json.Marshal(facts) // they are our own values
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// atGuardedButton hears that the commit's button is one that the site keeps for approved work.
func (r *run) atGuardedButton(context.Context) error {
	if r.atGuarded = true; len(r.progress.Commits) > 0 && r.Approved == "" {
		return fault.New(fault.Denied, "a later commit's button needs approval").WithHint("Give the flow tier: dangerous, so that it asks before its first.")
	}
	return nil
}

// passApproval lets the first commit go if it needs no approval, or has one for exactly this input, these figures and these entries.
func (r *run) passApproval(figures Values) error {
	e, site := r.evaluator(), r.tab.Site()
	guarded := slices.ContainsFunc(r.flow.Buttons, func(button string) bool {
		return slices.ContainsFunc(site.Buttons.Approve, func(named string) bool { return value.SameCaption(site.Caption(button), site.Caption(named)) })
	})
	over := truthy(e.value(r.flow.approveIf))
	if e.err != nil || !guarded && !over && !r.atGuarded && !r.flow.Dangerous && r.Approved == "" {
		return e.err
	}
	input := Values{}
	for _, in := range r.flow.Inputs {
		input[in.Name] = r.variables[in.Name]
	}
	for _, name := range words.FindAllString(r.flow.approveIf.source, -1) {
		if _, isInput := input[name]; !isInput && r.variables[name] != nil && name != "secret" {
			r.figures[name], figures[name] = true, plain(r.variables[name])
		}
	}
	if digest := Digest([]any{Canonical(input), figures, r.tab.Filled(), r.sending}); digest != r.Approved {
		r.digest = digest
		return errAwaiting
	}
	return nil
}
