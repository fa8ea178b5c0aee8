package browser

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Page is a window and the pop-ups that it opened. Calls go to the newest window that is open.
// One caller uses a page at a time; the mutex is for the browser's events.
type Page struct {
	context *Context

	mu        sync.Mutex
	windows   []*window
	expected  time.Time     // until when a pop-up that was announced may still come
	changed   chan struct{} // closed and replaced on each event that a waiter may care about
	halted    chan struct{} // closed and replaced when calls in flight can no longer finish
	moves     int           // counts navigations, and windows opened or closed
	documents int           // counts documents loaded, and windows opened or closed
	steps     int           // counts calls of the script and inputs
	dead      bool
	dialog    *Dialog
	accepted  bool              // the last dialog
	downloads map[string]string // running, by id, with their names
	activity  Activity
	folder    string // for its downloads
	rules     any
	listener  func(string)
}

// Activity is what the browser saw since Begin.
type Activity struct {
	Alerts, ScriptErrors []string
	Downloads            []string // paths
	Loaded               bool     // a frame or window shows another document
	Traffic
}

func newPage(c *Context) *Page {
	return &Page{context: c, changed: make(chan struct{}), halted: make(chan struct{}), downloads: map[string]string{}, folder: c.profile.Downloads}
}

// update changes the page's state and wakes its waiters.
func (p *Page) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

// halt interrupts the calls in flight. The mutex is held.
func (p *Page) halt() {
	close(p.halted)
	p.halted = make(chan struct{})
}

// until blocks until done, which runs under the mutex, is true.
func (p *Page) until(ctx context.Context, done func() bool) error {
	for {
		p.mu.Lock()
		dead, finished, changed := p.dead, done(), p.changed
		p.mu.Unlock()
		if dead {
			return errGone()
		}
		if finished {
			return nil
		}
		select {
		case <-changed:
		case <-p.context.process.conn.root.ended:
			return errGone()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *Page) top() *window {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.windows[len(p.windows)-1]
}

func (p *Page) owns(id target.ID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.windows, func(w *window) bool { return w.id == id })
}

// interruption returns a channel that closes when a dialog or a crash stops the page from answering.
// Each call and input starts with it.
func (p *Page) interruption() (<-chan struct{}, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps++
	return p.halted, p.hindrance()
}

// hindrance is why the page cannot answer now. The caller holds the lock.
func (p *Page) hindrance() error {
	if p.dead {
		return errGone()
	} else if p.dialog != nil {
		return ErrInterrupted
	}
	return nil
}

// Alive is false once the first window, its renderer or Chromium has ended.
func (p *Page) Alive() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.dead && p.context.Alive()
}

// AwaitEnd blocks until the page is no longer alive, or ctx ends.
func (p *Page) AwaitEnd(ctx context.Context) { _ = p.until(ctx, func() bool { return false }) }

// Windows counts the open windows: 1 with no pop-up.
func (p *Page) Windows() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.windows)
}

// Moves is a count that rises whenever a navigation starts or ends, or a window opens or closes.
func (p *Page) Moves() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.moves
}

// Mark is the same until the page moves, gets input, or is asked something.
func (p *Page) Mark() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.moves + p.steps
}

// Documents is a count that rises only when another document is on show. A change of address alone does not count.
func (p *Page) Documents() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.documents
}

// Begin starts an action: requests from here on are its own.
func (p *Page) Begin() { p.context.gateway.begin() }

// Traffic tells what became of the action's requests so far.
func (p *Page) Traffic() Traffic { return p.context.gateway.traffic() }

// Address is that of the newest window.
func (p *Page) Address() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.windows[len(p.windows)-1].address
}

// TakeActivity returns what happened since it was last taken.
func (p *Page) TakeActivity() Activity {
	p.mu.Lock()
	defer p.mu.Unlock()
	taken := p.activity
	p.activity = Activity{}
	taken.Traffic = p.Traffic()
	return taken
}

// Home is where a site's menus are.
type Home struct {
	Address string
	// Frameset, if set, is shown at the address in place of asking the site. A login often ends on a frameset that
	// answered its POST, while a GET of that address shows the login form again.
	Frameset string
}

// OpenHome is Open for a home.
func (p *Page) OpenHome(ctx context.Context, home Home) error {
	if home.Frameset != "" {
		p.context.gateway.nextDocument.Store(&home.Frameset)
		defer p.context.gateway.nextDocument.Store(nil)
	}
	return p.Open(ctx, home.Address)
}

// Open closes any pop-up and sends the first window to the URL. AwaitLoads waits for the document.
func (p *Page) Open(ctx context.Context, url string) error {
	if p.Dialog() != nil {
		if err := p.Answer(ctx, false, ""); err != nil {
			return err
		}
	}
	for p.Windows() > 1 {
		if err := p.ClosePopup(ctx); err != nil {
			return err
		}
	}
	w := p.top()
	result, err := call(ctx, w.session, page.Navigate, page.NavigateParams{URL: url})
	var refused *protocolError
	if errors.As(err, &refused) {
		return fault.New(fault.InvalidInput, "cannot open %s: %s", url, refused.Message)
	}
	if err == nil && result.ErrorText != "" && !result.IsDownload && p.Traffic().Failure == nil {
		return fault.New(fault.Unavailable, "%s did not load: %s", withoutQuery(url), result.ErrorText)
	}
	return err
}

// ClosePopup closes the newest window, unless it is the first.
func (p *Page) ClosePopup(ctx context.Context) error {
	if p.Windows() == 1 {
		return nil
	}
	w := p.top()
	w.close()
	return p.until(ctx, func() bool { return !slices.Contains(p.windows, w) })
}

// Close ends the page's windows, so that input still in flight cannot land.
func (p *Page) Close() {
	p.context.forget(p)
	var windows []*window
	p.update(func() { windows, p.dead = slices.Clone(p.windows), true })
	limit := time.NewTimer(closeLimit)
	defer limit.Stop()
	for _, w := range windows {
		w.close()
	}
	for _, w := range windows {
		select {
		case <-w.session.ended:
		case <-limit.C:
			return
		}
	}
}
