package browser

import (
	"cmp"
	"context"
	"errors"

	"github.com/chromedp/cdproto/input"
)

// dispatch sends input events back to back and waits until the page has handled them.
// Input that opens a dialog or closes its window has landed, so that is no error.
func (p *Page) dispatch(ctx context.Context, events func(*session) []*request) error {
	interrupt, err := p.interruption()
	if err != nil {
		return err
	}
	if err := cmp.Or(ctx.Err(), p.beginNow(ctx)); err != nil {
		return err
	}
	for _, sent := range events(p.top().session) {
		if err := sent.wait(ctx, interrupt, nil); errors.Is(err, ErrInterrupted) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Click presses and releases the left button at a point of the window, once or twice.
func (p *Page) Click(ctx context.Context, at Point, count int) error {
	return p.clicks(ctx, at, 1, int64(count))
}

// ClickAgain makes the click before it a double one.
func (p *Page) ClickAgain(ctx context.Context, at Point) error { return p.clicks(ctx, at, 2, 2) }

func (p *Page) clicks(ctx context.Context, at Point, first, last int64) error {
	return p.dispatch(ctx, func(s *session) (sent []*request) {
		for n := first; n <= last; n++ {
			event := input.DispatchMouseEventParams{X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: n}
			event.Type, event.Buttons = input.DispatchMouseEventTypeMousePressed, 1
			sent = append(sent, send(s, input.DispatchMouseEvent, event))
			event.Type, event.Buttons = input.DispatchMouseEventTypeMouseReleased, 0
			sent = append(sent, send(s, input.DispatchMouseEvent, event))
		}
		return sent
	})
}

// Hover moves the pointer. It costs an animation frame, which is why Click does without it.
func (p *Page) Hover(ctx context.Context, at Point) error {
	return p.dispatch(ctx, func(s *session) []*request {
		return []*request{send(s, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: at.X, Y: at.Y})}
	})
}

// Scroll turns the wheel at a point.
func (p *Page) Scroll(ctx context.Context, at Point, down float64) error {
	if w := p.top(); !w.drawn.Load() { // the wheel acts on what has been drawn, and a screenshot waits for that
		w.setSize(true)
		if _, err := p.Screenshot(ctx, nil); err != nil {
			return err
		}
	}
	return p.dispatch(ctx, func(s *session) []*request {
		const across = 1e-6 // Chromium insists on both, and cdproto leaves a zero out
		return []*request{send(s, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseWheel, X: at.X, Y: at.Y, DeltaX: across, DeltaY: down})}
	})
}

// Insert replaces the selection with text in one input event. It fires no key events.
func (p *Page) Insert(ctx context.Context, text string) error {
	return p.dispatch(ctx, func(s *session) []*request {
		return []*request{send(s, input.InsertText, input.InsertTextParams{Text: text})}
	})
}

// Press presses and releases each key in turn.
func (p *Page) Press(ctx context.Context, keys ...Key) error {
	return p.dispatch(ctx, func(s *session) (sent []*request) {
		for _, key := range keys {
			event := input.DispatchKeyEventParams{
				Type: input.DispatchKeyEventTypeRawKeyDown, Key: key.name, Code: key.code,
				WindowsVirtualKeyCode: key.virtual, Modifiers: key.modifiers,
			}
			up := event
			up.Type = input.DispatchKeyEventTypeKeyUp
			if key.text != "" {
				event.Type, event.Text = input.DispatchKeyEventTypeKeyDown, key.text
			}
			sent = append(sent, send(s, input.DispatchKeyEvent, event), send(s, input.DispatchKeyEvent, up))
		}
		return sent
	})
}
