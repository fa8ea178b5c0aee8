package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
)

// loadGrace is how long a parsed document may wait for the rest of its load, and a hidden frame for its
// document. What takes longer is a poll, or a picture that nobody needs.
const loadGrace = 1500 * time.Millisecond

// frame is the loading state of one frame.
type frame struct {
	parent   cdp.FrameID
	starting bool // a pop-up that has not run yet
	loading  bool
	asked    bool      // the page asked for a navigation, which may yet come to nothing
	parsed   bool      // its document is complete, though its load event may be still to come
	byLoad   bool      // a loading ancestor started it, not an action
	since    time.Time // of the start, or of being parsed
}

func (w *window) frame(id cdp.FrameID) *frame {
	if w.frames[id] == nil {
		w.frames[id] = &frame{}
	}
	return w.frames[id]
}

// moved notes that what is on screen is being replaced. The mutex is held.
func (p *Page) moved() {
	p.moves++
	p.documents++
	p.activity.Loaded = true
}

func (w *window) watchLoads() {
	p, s := w.page, w.session
	start := func(id cdp.FrameID, asked bool) {
		p.update(func() {
			f := w.frame(id)
			parent := w.frames[f.parent]
			f.byLoad = parent != nil && parent.loading && (!parent.parsed || time.Since(parent.since) < loadGrace)
			f.loading, f.asked, f.parsed, f.since = true, asked, false, time.Now()
			p.moves++
		})
	}
	stop := func(id cdp.FrameID) { p.update(func() { w.frame(id).loading = false }) }
	on(s, page.FrameAttached, func(event page.EventFrameAttached) {
		p.update(func() { w.frame(event.FrameID).parent = event.ParentFrameID })
	})
	on(s, page.FrameRequestedNavigation, func(event page.EventFrameRequestedNavigation) {
		if event.Disposition == page.ClientNavigationDispositionCurrentTab {
			start(event.FrameID, true)
		}
	})
	on(s, page.FrameStartedLoading, func(event page.EventFrameStartedLoading) { start(event.FrameID, false) })
	on(s, page.FrameStartedNavigating, func(event page.EventFrameStartedNavigating) {
		if event.NavigationType != page.FrameStartedNavigatingNavigationTypeSameDocument &&
			event.NavigationType != page.FrameStartedNavigatingNavigationTypeHistorySameDocument {
			start(event.FrameID, false)
		}
	})
	on(s, page.FrameStoppedLoading, func(event page.EventFrameStoppedLoading) { stop(event.FrameID) })
	on(s, page.FrameDetached, func(event page.EventFrameDetached) {
		p.update(func() { delete(w.frames, event.FrameID) })
	})
	on(s, page.FrameNavigated, func(event page.EventFrameNavigated) {
		p.update(func() {
			w.dropChildren(event.Frame.ID)
			if event.Frame.ID == w.mainFrame() {
				w.address = event.Frame.URL
			}
			w.hasPage = w.hasPage || event.Frame.URL != "about:blank"
			p.moved()
		})
	})
	on(s, page.LifecycleEvent, func(event page.EventLifecycleEvent) {
		if event.Name == "DOMContentLoaded" {
			p.update(func() {
				f := w.frame(event.FrameID)
				f.parsed, f.since = true, time.Now()
			})
		}
	})
	on(s, page.WindowOpen, func(page.EventWindowOpen) {
		p.update(func() {
			p.expected = time.Now().Add(popupLimit)
			p.moves++
		})
	})
}

// dropChildren forgets the frames of a replaced document: when its process changes, no event says so.
func (w *window) dropChildren(parent cdp.FrameID) {
	for id, f := range w.frames {
		if f.parent == parent {
			w.dropChildren(id)
			delete(w.frames, id)
		}
	}
}

// AwaitLoads blocks until no window is opening, no frame is loading and no download runs, or a dialog opens.
func (p *Page) AwaitLoads(ctx context.Context) error {
	for {
		var next time.Time
		err := p.until(ctx, func() (idle bool) {
			idle, next = p.loadState()
			return idle || !next.IsZero()
		})
		if err != nil || next.IsZero() {
			return err
		}
		// Something is waited for only until next. Any event before that is a reason to look again.
		bounded, cancel := context.WithDeadline(ctx, next)
		_ = p.until(bounded, func() bool {
			idle, later := p.loadState()
			return idle || !later.Equal(next)
		})
		cancel()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.giveUpOverdue(ctx)
	}
}

// loadState says whether the page is idle and, if not, when the earliest grace ends. The mutex is held.
func (p *Page) loadState() (idle bool, next time.Time) {
	if p.dialog != nil {
		return true, next
	}
	idle = len(p.downloads) == 0
	if time.Now().Before(p.expected) {
		idle, next = false, p.expected
	}
	for _, w := range p.windows {
		idle = idle && !w.closing
		for _, f := range w.frames {
			idle = idle && !f.loading && !f.starting
			if end := f.since.Add(loadGrace); f.loading && (f.parsed || f.byLoad || f.asked) && (next.IsZero() || end.Before(next)) {
				next = end
			}
		}
	}
	return idle, next
}

// giveUpOverdue stops waiting for frames whose grace has ended, but for those that a person would wait for.
func (p *Page) giveUpOverdue(ctx context.Context) {
	unparsed := map[cdp.FrameID]*window{}
	p.update(func() {
		for _, w := range p.windows {
			for id, f := range w.frames {
				switch {
				case !f.loading || time.Since(f.since) < loadGrace:
				case f.parsed || f.asked:
					f.loading = false
				case f.byLoad:
					unparsed[id] = w
				}
			}
		}
	})
	for id, w := range unparsed {
		box, err := w.frameBox(ctx, id)
		shown := err == nil && box.Width > 2 && box.Height > 2
		p.update(func() {
			if f := w.frames[id]; f != nil && f.byLoad {
				f.byLoad, f.loading = false, f.loading && shown
			}
		})
	}
}

// frameBox fails for a frame that is not rendered.
func (w *window) frameBox(ctx context.Context, id cdp.FrameID) (*dom.BoxModel, error) {
	owner, err := call(ctx, w.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: id})
	if err != nil {
		return nil, err
	}
	box, err := call(ctx, w.session, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: owner.BackendNodeID})
	return box.Model, err
}
