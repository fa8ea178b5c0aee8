package actions

import (
	"context"
	"fmt"

	"github.com/erpclerk/erpclerk/browser"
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

// Box is a field or a button, with its place in the window.
type Box struct {
	Label string `json:"label"`
	Kind  string `json:"kind"`
	Row   int    `json:"row,omitempty"`
	browser.Area
}

// Sight is the page for a person who watches.
type Sight struct {
	PNG    []byte          `json:"png,omitempty"`
	Boxes  []Box           `json:"boxes"`
	Dialog *browser.Dialog `json:"dialog,omitempty"`
}

// Watch pictures a page. It changes nothing, so it may run while another action does.
func Watch(ctx context.Context, page *browser.Page) (sight Sight, err error) {
	if sight.Dialog = page.Dialog(); sight.Dialog != nil {
		return sight, nil
	}
	worlds, err := page.Worlds(ctx)
	for _, world := range worlds {
		boxes, _ := ask[[]Box](ctx, world, "boxes", nil) // a page that is loading has none yet
		corner, _ := world.InWindow(ctx, browser.Point{})
		for _, box := range boxes {
			box.X, box.Y = box.X+corner.X, box.Y+corner.Y
			sight.Boxes = append(sight.Boxes, box)
		}
	}
	if err == nil {
		sight.PNG, err = page.Screenshot(ctx, nil)
	}
	return sight, err
}

// Touch is one thing that a person does with the mouse or the keyboard.
type Touch struct {
	At     *browser.Point `json:"at,omitempty"` // to click, or to scroll at
	Double bool           `json:"double,omitempty"`
	Scroll float64        `json:"scroll,omitempty"`
	Text   string         `json:"text,omitempty"`
	Key    string         `json:"key,omitempty"`
	Accept *bool          `json:"accept,omitempty"` // the browser's own dialog
}

// Send gives the page the input, and waits for nothing that it causes.
func (a Touch) Send(ctx context.Context, page *browser.Page) error {
	switch {
	case a.Accept != nil:
		return page.Answer(ctx, *a.Accept, a.Text)
	case a.At != nil && a.Scroll != 0:
		return page.Scroll(ctx, *a.At, a.Scroll)
	case a.At != nil:
		if err := page.Hover(ctx, *a.At); err != nil {
			return err
		}
		return page.Click(ctx, *a.At, map[bool]int{false: 1, true: 2}[a.Double])
	case a.Key != "":
		key, err := browser.ParseKey(a.Key)
		if err != nil {
			return err
		}
		return page.Press(ctx, key)
	}
	return page.Press(ctx, browser.KeysOf(shorten(a.Text, maxText))...)
}
