package browser

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

const (
	worldName = "erpclerk"
	// rootBinding is called by the script in each frame that its parent cannot look into.
	rootBinding = "erpclerkRoot"
	// tellBinding is there while somebody listens to the script.
	tellBinding = "erpclerkTell"
	// maxNotes caps the alerts and script errors kept for one action.
	maxNotes = 20
	// popupLimit is how long a pop-up may take to appear after the page asked for it.
	popupLimit = 2 * time.Second
)

// window is one tab or pop-up. Its page's mutex guards its maps.
type window struct {
	page    *Page
	id      target.ID
	session *session
	setup   []*request
	drawn   atomic.Bool

	frames  map[cdp.FrameID]*frame
	worlds  []*World
	address string
	hasPage bool // it has shown a document of its own
	closing bool
}

// attach sets a held window up and lets it run. It is called from the event loop, so it only sends.
func (p *Page) attach(s *session, info *target.Info) {
	w := &window{page: p, id: info.TargetID, session: s, frames: map[cdp.FrameID]*frame{}}
	w.watchLoads()
	w.watchWorlds()
	w.watchDialogs()
	w.watchTrouble()
	options := p.context.options
	p.mu.Lock()
	if p.listener != nil {
		w.addBinding(tellBinding)
	}
	p.mu.Unlock()
	w.setup = append(w.emulate(p.context.profile),
		send(s, page.Enable, page.EnableParams{}),
		send(s, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{Enabled: true}),
		send(s, runtime.Enable, none),
		w.addBinding(rootBinding),
		send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: options.Hook, RunImmediately: new(true)}),
		send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: options.Script, WorldName: worldName, RunImmediately: new(true)}),
		s.resume(),
	)
	p.update(func() {
		if len(p.windows) > 0 {
			// A pop-up counts as loading until it has run: only then does it say whether it navigates.
			w.frame(w.mainFrame()).starting = true
			go w.started()
		}
		p.windows = append(p.windows, w)
		p.expected = time.Time{}
		p.moved()
	})
	go w.awaitEnd()
}

func (w *window) addBinding(name string) *request {
	return send(w.session, runtime.AddBinding, runtime.AddBindingParams{Name: name, ExecutionContextName: worldName})
}

func (w *window) emulate(profile Profile) []*request {
	s := w.session
	drawn := w.page.context.options.Headed
	if !drawn {
		// The page is laid out at its full size, but only one pixel of it is drawn until a screenshot asks for more.
		send(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 1, Height: 1, DeviceScaleFactor: 1})
	}
	sent := []*request{
		send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		w.setSize(drawn),
		send(s, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: profile.UserAgent, AcceptLanguage: profile.Locale}),
	}
	// These two hold for a whole process, and Chromium refuses them when a pop-up repeats them.
	send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: profile.Locale})
	if profile.TimeZone != "" {
		send(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: profile.TimeZone})
	}
	return sent
}

// setSize gives the page its size and, if drawn is set, a surface as large.
func (w *window) setSize(drawn bool) *request {
	width, height := int64(w.page.context.profile.Width), int64(w.page.context.profile.Height)
	w.drawn.Store(drawn)
	return send(w.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: width, Height: height, ScreenWidth: width, ScreenHeight: height, DeviceScaleFactor: 1, DontSetVisibleSize: new(!drawn),
	})
}

func (w *window) ready(ctx context.Context) error {
	for _, sent := range w.setup {
		if err := sent.wait(ctx, nil, nil); err != nil {
			return err
		}
	}
	return nil
}

func (w *window) started() {
	_ = w.ready(context.Background()) // ends with the window at the latest
	w.page.update(func() { w.frame(w.mainFrame()).starting = false })
}

func (w *window) mainFrame() cdp.FrameID { return cdp.FrameID(w.id) }

func (w *window) close() {
	send(w.session.conn.root, target.CloseTarget, target.CloseTargetParams{TargetID: w.id})
}

func (w *window) awaitEnd() {
	<-w.session.ended
	p := w.page
	p.update(func() {
		if p.windows[0] == w {
			p.dead = true
		} else {
			p.windows = slices.DeleteFunc(p.windows, func(other *window) bool { return other == w })
		}
		if p.dialog != nil && p.dialog.window == w {
			p.dialog = nil
		}
		p.moved()
		p.halt()
	})
}

func (w *window) watchTrouble() {
	p := w.page
	on(w.session, inspector.TargetCrashed, func(inspector.EventTargetCrashed) {
		p.update(func() {
			p.dead = true
			p.halt()
		})
	})
	on(w.session, runtime.ExceptionThrown, func(event runtime.EventExceptionThrown) {
		p.update(func() { p.activity.ScriptErrors = note(p.activity.ScriptErrors, describe(event.ExceptionDetails)) })
	})
}

func describe(thrown *runtime.ExceptionDetails) string {
	if thrown.Exception == nil || thrown.Exception.Description == "" {
		return thrown.Text
	}
	line, _, _ := strings.Cut(thrown.Exception.Description, "\n")
	return line
}

func note(notes []string, text string) []string {
	if len(notes) >= maxNotes || slices.Contains(notes, text) {
		return notes
	}
	return append(notes, text)
}
