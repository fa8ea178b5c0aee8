package actions

import (
	"context"
	"fmt"
)

// Why explains what a caption finds.
type Why struct {
	Label  string `json:"label"`
	Within string `json:"within,omitempty"`
}

// Explanation is all that a caption could mean.
type Explanation struct {
	Candidates []struct {
		Label  string `json:"label"`
		Kind   string `json:"kind"`
		Name   string `json:"name"`
		Rule   string `json:"rule"`
		Place  string `json:"place"`
		Rank   int    `json:"rank"`
		Chosen bool   `json:"chosen"`
	} `json:"candidates"`
	// Verdict says why no field was chosen.
	Verdict string `json:"verdict,omitempty"`
}

// Do implements Action.
func (a Why) Do(ctx context.Context, t *Tab) (Result, error) {
	whole := &Explanation{}
	err := t.look(ctx, func(ctx context.Context) error {
		parts, err := gather[Explanation](ctx, t, "why", t.query(a.Label, nil, a.Within))
		*whole = Explanation{}
		for i, part := range parts {
			if whole.Candidates = append(whole.Candidates, part.value.Candidates...); i == 0 || part.value.Verdict == "" {
				whole.Verdict = part.value.Verdict
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return whole, nil
}

// Text implements Result.
func (e *Explanation) Text() string {
	var out lines
	for _, c := range e.Candidates {
		text := fmt.Sprintf("%s %q, name %q, %s; by the rule %q, rank %d", c.Kind, c.Label, c.Name, c.Place, c.Rule, c.Rank)
		out.add("%s %s", map[bool]string{true: "chosen:", false: "also:  "}[c.Chosen], text)
	}
	if e.Verdict != "" {
		out.add("no field is chosen: %s", e.Verdict)
	}
	return out.String()
}
