package actions

import (
	"context"
	"time"

	"github.com/erpclerk/erpclerk/browser"
)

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
	At     *browser.Point `json:"at,omitempty"`     // to click, or to scroll at
	Double bool           `json:"double,omitempty"` // the second click of two
	Scroll float64        `json:"scroll,omitempty"`
	Text   string         `json:"text,omitempty"`
	Key    string         `json:"key,omitempty"`
	Accept *bool          `json:"accept,omitempty"` // the browser's own dialog
}

// reflexLimit is for a page that is busy or leaving.
const reflexLimit = 3 * time.Second

// Send gives the page the input. It waits for the page's reflexes, but not for the ERP.
func (a Touch) Send(ctx context.Context, page *browser.Page) error {
	if err := a.deliver(ctx, page); err != nil || a.Text != "" || a.Scroll != 0 {
		return err
	}
	// Touches queue up on their way here, and so lose the pause in which a page moves the focus.
	ctx, cancel := context.WithTimeout(ctx, reflexLimit)
	defer cancel()
	worlds, _ := page.Worlds(ctx) // the input has landed, whatever became of the page
	for _, world := range worlds {
		_ = world.Call(ctx, "reflexes", nil, nil)
	}
	return nil
}

func (a Touch) deliver(ctx context.Context, page *browser.Page) error {
	switch {
	case a.Accept != nil:
		return page.Answer(ctx, *a.Accept, a.Text)
	case a.At != nil && a.Scroll != 0:
		return page.Scroll(ctx, *a.At, a.Scroll)
	case a.At != nil && a.Double:
		return page.ClickAgain(ctx, *a.At)
	case a.At != nil:
		if err := page.Hover(ctx, *a.At); err != nil {
			return err
		}
		return page.Click(ctx, *a.At, 1)
	case a.Key != "":
		key, err := browser.ParseKey(a.Key)
		if err != nil {
			return err
		}
		return page.Press(ctx, key)
	}
	return page.Press(ctx, browser.KeysOf(shorten(a.Text, maxText))...)
}
