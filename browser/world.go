package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
)

// World is our script in one document: the top one, or a frame from another origin than its parent.
// The script reaches same-origin frames by itself. A world ends when its document does.
type World struct {
	window *window
	id     runtime.ExecutionContextID
	unique string
	frame  cdp.FrameID
	root   bool
	// owesBegin says that the script has not been told yet that an action has started.
	owesBegin atomic.Bool
}

// Point is a place in a world's viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

func (w *window) watchWorlds() {
	p, s := w.page, w.session
	on(s, runtime.ExecutionContextCreated, func(event runtime.EventExecutionContextCreated) {
		var place struct {
			FrameID cdp.FrameID `json:"frameId"`
		}
		if event.Context.Name != worldName || json.Unmarshal(event.Context.AuxData, &place) != nil {
			return
		}
		world := &World{window: w, id: event.Context.ID, unique: event.Context.UniqueID, frame: place.FrameID, root: place.FrameID == w.mainFrame()}
		p.update(func() { w.worlds = append(w.worlds, world) })
	})
	on(s, runtime.BindingCalled, func(event runtime.EventBindingCalled) {
		p.update(func() {
			if event.Name == tellBinding {
				p.listener(event.Payload)
				return
			}
			for _, world := range w.worlds {
				world.root = world.root || world.id == event.ExecutionContextID
			}
		})
	})
	on(s, runtime.ExecutionContextDestroyed, func(event runtime.EventExecutionContextDestroyed) {
		p.update(func() {
			w.worlds = slices.DeleteFunc(w.worlds, func(world *World) bool { return world.unique == event.ExecutionContextUniqueID })
		})
	})
	on(s, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) {
		p.update(func() { w.worlds = nil })
	})
}

// Worlds returns the worlds of the newest window that are on screen, the top document's first.
func (p *Page) Worlds(ctx context.Context) ([]*World, error) {
	var roots []*World
	err := p.until(ctx, func() bool {
		roots = nil
		for _, world := range p.windows[len(p.windows)-1].worlds {
			if world.isTop() {
				roots = slices.Insert(roots, 0, world)
			} else if world.root {
				roots = append(roots, world)
			}
		}
		return p.dialog != nil || len(roots) > 0 && roots[0].isTop()
	})
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	err = p.hindrance()
	p.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(roots, func(world *World) bool {
		if world.isTop() {
			return false
		}
		box, err := world.window.frameBox(ctx, world.frame)
		return err != nil || box.Width <= 2 || box.Height <= 2
	}), nil
}

func (w *World) isTop() bool { return w.frame == w.window.mainFrame() }

// SetRules gives the script a value that comes with each call, in every document.
func (p *Page) SetRules(rules any) { p.update(func() { p.rules = rules }) }

// Listen passes on what the script tells by itself. The listener runs in the event loop, so it must not wait.
func (p *Page) Listen(listener func(string)) {
	p.update(func() {
		p.listener = listener
		for _, w := range p.windows {
			w.addBinding(tellBinding)
		}
	})
}

// Begin makes the world's next call start an action first, which saves a round trip.
func (w *World) Begin() { w.owesBegin.Store(true) }

// beginNow tells the worlds that have had no call since Begin. It comes before any input.
func (p *Page) beginNow(ctx context.Context) error {
	w := p.top()
	p.mu.Lock()
	worlds := slices.Clone(w.worlds)
	p.mu.Unlock()
	for _, world := range worlds {
		if world.owesBegin.Load() {
			if err := world.Call(ctx, "rearmKeys", nil, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// Call runs a function of the script and decodes its answer into result, if given.
func (w *World) Call(ctx context.Context, function string, argument, result any) error {
	p := w.window.page
	p.mu.Lock()
	rules := p.rules
	p.mu.Unlock()
	answer, err := w.evaluate(ctx, "call", function, argument, w.owesBegin.Swap(false), rules)
	if err != nil || result == nil {
		return err
	}
	// The script answers with one JSON string, which costs Chromium far less than an object.
	var text string
	if err := json.Unmarshal(answer.Value, &text); err != nil {
		return fmt.Errorf("%s: %w", function, err)
	}
	return json.Unmarshal([]byte(text), result)
}

func (w *World) evaluate(ctx context.Context, entry string, arguments ...any) (*runtime.RemoteObject, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	interrupt, err := w.window.page.interruption()
	if err != nil {
		return nil, err
	}
	var reply runtime.EvaluateResult
	err = send(w.window.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression:      fmt.Sprintf("%s.%s(...%s)", worldName, entry, encoded),
		UniqueContextID: w.unique, AwaitPromise: new(true),
	}).wait(ctx, interrupt, &reply)
	var refused *protocolError
	switch {
	case errors.As(err, &refused):
		return nil, fmt.Errorf("%w (%s)", ErrInterrupted, refused.Message) // its document is gone
	case err != nil:
		return nil, err
	case reply.ExceptionDetails != nil:
		return nil, fmt.Errorf("in-page %v: %s", arguments[0], describe(reply.ExceptionDetails))
	}
	return reply.Result, nil
}

// SetFiles chooses files in the file input that the script knows by the number.
func (w *World) SetFiles(ctx context.Context, element int, paths []string) error {
	input, err := w.evaluate(ctx, "element", element)
	if err != nil {
		return err
	}
	return w.window.page.dispatch(ctx, func(s *session) []*request {
		return []*request{send(s, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, ObjectID: input.ObjectID})}
	})
}

// InWindow turns a point of the world into one of its window, where input goes.
func (w *World) InWindow(ctx context.Context, point Point) (Point, error) {
	if w.isTop() {
		return point, nil
	}
	box, err := w.window.frameBox(ctx, w.frame)
	if err != nil {
		return point, fmt.Errorf("%w (%w)", ErrInterrupted, err)
	}
	return Point{X: point.X + box.Content[0], Y: point.Y + box.Content[1]}, nil
}

// Covered scrolls a point of the world into view, and reports whether something of an outer document lies over it.
// The script cannot see that far.
func (w *World) Covered(ctx context.Context, point Point) (bool, error) {
	if w.isTop() {
		return false, nil
	}
	owner, err := call(ctx, w.window.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: w.frame})
	if err == nil {
		spot := &dom.Rect{X: point.X - 10, Y: point.Y - 10, Width: 20, Height: 20}
		_, err = call(ctx, w.window.session, dom.ScrollIntoViewIfNeeded, dom.ScrollIntoViewIfNeededParams{BackendNodeID: owner.BackendNodeID, Rect: spot})
	}
	if err == nil {
		point, err = w.InWindow(ctx, point)
	}
	if err != nil {
		return false, err
	}
	view, err := w.window.viewport(ctx)
	if err != nil {
		return false, err
	}
	hit, err := call(ctx, w.window.session, dom.GetNodeForLocation, dom.GetNodeForLocationParams{
		X: int64(point.X + view.PageX), Y: int64(point.Y + view.PageY),
	})
	if err != nil {
		return false, err
	}
	p := w.window.page
	p.mu.Lock()
	defer p.mu.Unlock()
	for id := hit.FrameID; w.window.frames[id] != nil; id = w.window.frames[id].parent {
		if id == w.frame {
			return false, nil
		}
	}
	return true, nil
}
