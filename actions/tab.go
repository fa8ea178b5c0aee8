package actions

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Folders are where a tab reads and writes files.
type Folders struct {
	Uploads, Tables, Downloads string
}

// Tab is a page and what has been seen and filled on it. One caller uses it at a time.
type Tab struct {
	// LoggingIn is set while the login flow runs, when a password prompt is no sign of a lost login.
	LoggingIn bool
	// Quiet leaves the page's description out of effects, for a flow, which does not read it.
	Quiet bool

	page    *browser.Page
	site    *config.Site
	folders Folders
	secrets *secret.Masker

	rules   Rules
	ahead   *ahead
	view    view
	filled  ledger
	tables  []*cursor
	seen    value.Spelling // the site's formats, as its pages have shown them
	thrown  []string       // script errors that have been told
	menus   []string       // that have been told
	home    browser.Home
	used    bool // see Used
	opened  bool // it has been sent to the site
	worked  bool // something has been filled or pressed since it was last sent anywhere
	inPlace bool // its menus change the page without loading one, so old forms stay open
	// typedPassword and pastLogin follow a login that the caller makes by hand.
	typedPassword, pastLogin bool
}

// NewTab wraps a blank page.
func NewTab(page *browser.Page, site *config.Site, secrets *secret.Masker) *Tab {
	return &Tab{page: page, site: site, secrets: secrets}
}

// Site is the site that the tab works on.
func (t *Tab) Site() *config.Site { return t.site }

// Alive is false once the tab's page is gone.
func (t *Tab) Alive() bool { return t.page.Alive() }

// Close ends the tab's page.
func (t *Tab) Close() { t.page.Close() }

// Reusable reports whether a flow can start from the page as it stands: its menus load whole pages, and nothing is open.
func (t *Tab) Reusable() bool {
	return t.Alive() && !t.inPlace && t.page.Dialog() == nil && t.page.Windows() == 1
}

// Browser is the tab's page, for what a person does on it directly.
func (t *Tab) Browser() *browser.Page { return t.page }

// Used reports whether the tab shows anything but a blank page, or the page at which its login ended.
func (t *Tab) Used() bool { return t.used }

// Sent reports whether the last action's requests reached the site, or may have.
func (t *Tab) Sent() bool { return t.page.Traffic().Sent > 0 }

// Silence returns a test of whether nothing at all has been sent to the site since now.
func (t *Tab) Silence() func() bool { return t.page.Silence() }

type limitKey struct{}

// WithLimit gives the actions under ctx another time limit than the site's.
func WithLimit(ctx context.Context, limit time.Duration) context.Context {
	return context.WithValue(ctx, limitKey{}, limit)
}

func (t *Tab) limit(ctx context.Context) time.Duration { return Limit(ctx, t.site.Timeout) }

// Limit is what WithLimit has set, or else the usual one.
func Limit(ctx context.Context, usual time.Duration) time.Duration {
	if limit, ok := ctx.Value(limitKey{}).(time.Duration); ok {
		return limit
	}
	return usual
}

// look runs a read of the page under the time limit, once the page is there to be read.
func (t *Tab) look(ctx context.Context, read func(context.Context) error) error {
	if err := t.noDialog(); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, t.limit(ctx))
	defer cancel()
	for {
		err := t.page.AwaitLoads(limited)
		if err == nil {
			err = read(limited)
		}
		if !errors.Is(err, browser.ErrInterrupted) {
			return t.explain(limited, err, false)
		}
		if err := t.noDialog(); err != nil {
			return err
		}
	}
}

func (t *Tab) noDialog() error {
	if dialog := t.page.Dialog(); dialog != nil {
		return fault.New(fault.Blocked, "the page waits for an answer to %q", dialog.Message).WithHint("Call answer_dialog first.")
	}
	return nil
}

// act runs an action that may change the page, waits for the work that it causes, and reports what changed.
// The effect is nil only if the page could not be seen.
func (t *Tab) act(ctx context.Context, do func(context.Context, *Effect) error) (*Effect, error) {
	if err := t.look(ctx, t.begin); err != nil {
		return nil, err
	}
	return t.carryOn(ctx, do)
}

// carryOn is act for an action that needs no page to start from.
func (t *Tab) carryOn(ctx context.Context, do func(context.Context, *Effect) error) (_ *Effect, err error) {
	ctx, cancel := context.WithTimeout(ctx, t.limit(ctx))
	defer cancel()
	t.page.Begin()
	t.used, t.ahead = t.used || !t.LoggingIn, nil
	effect := &Effect{}
	defer func() {
		// Whatever went wrong after a press that reached the ERP, nobody can say that it stored nothing.
		if failure := fault.From(err); failure != nil && failure.Written == fault.No && effect.clicked && t.Sent() {
			failure.Hint = joinSentences(failure.Hint, HintUnknown)
			err = failure.WithWritten(fault.Unknown)
		}
	}()
	failure := do(ctx, effect)
	t.worked = t.worked || effect.clicked || len(effect.Filled) > 0
	if errors.Is(failure, browser.ErrInterrupted) {
		if failure = nil; t.page.Dialog() == nil {
			failure = fault.New(fault.Blocked, "the page changed by itself during the call").WithHint("Call read_page to see where it stands.")
		}
	}
	if err := t.observe(ctx, effect); err != nil {
		return nil, t.explain(ctx, err, true)
	}
	if err := cmp.Or(t.heldBack(effect), t.lostRequest(effect)); err != nil {
		return effect, err
	}
	if err := t.lostLogin(ctx, effect); err != nil {
		return effect, err
	}
	return effect, t.explain(ctx, failure, true)
}

// begin tells the page that an action starts, and makes sure that there is a view to compare with.
func (t *Tab) begin(ctx context.Context) error {
	if t.view.worlds == nil {
		if _, err := t.refresh(ctx, false); err != nil {
			return err
		}
	}
	return t.eachWorld(ctx, func(world *browser.World) error {
		world.Begin()
		return nil
	})
}

func (t *Tab) lostRequest(effect *Effect) error {
	traffic := t.page.Traffic()
	if traffic.Failure == nil && effect.clicked { // typing gives up searches all the time
		traffic.Failure = traffic.Abandoned
	}
	switch {
	case traffic.Failure == nil:
		return nil
	case traffic.Unauthorized && !traffic.Posted && !effect.clicked && t.site.LogsIn() && !t.LoggingIn:
		return nil // a page that breaks on its way to the login prompt
	case traffic.Sent == 0:
		return fault.New(fault.Unavailable, "the ERP cannot be reached: %s: %s", traffic.Failure.Request, traffic.Failure.Reason).
			WithHint("Nothing was sent. Check that it is up, then call again.")
	}
	return fault.New(fault.Unavailable, "%s failed: %s", traffic.Failure.Request, traffic.Failure.Reason).
		WithWritten(fault.Unknown).WithHint(HintUnknown)
}

// HintUnknown goes with an error after which the ERP may hold the record.
const HintUnknown = "The ERP may have stored it. Do not repeat the action: look the record up first."

// answerLimit is how long a page gets to show that it still runs.
const answerLimit = 500 * time.Millisecond

// explain turns the end of time, or of the browser, into an error that says what may have been written.
func (t *Tab) explain(ctx context.Context, err error, acted bool) error {
	if err == nil || ctx.Err() == nil && t.Alive() {
		return err
	}
	failure := fault.From(err)
	if failure.Code == fault.Timeout {
		failure = fault.New(fault.Timeout, "the page was still busy after %s", t.limit(ctx))
	}
	probe, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerLimit)
	defer cancel()
	stuck := t.eachWorld(probe, func(world *browser.World) error { return world.Call(probe, "rearmKeys", nil, nil) })
	if errors.Is(stuck, context.DeadlineExceeded) {
		t.Close() // input that it has not handled yet must not land later
		failure.Hint = "Its page did not answer and was closed. Call navigate to go on."
	}
	if acted && t.Sent() {
		failure.Written, failure.Hint = fault.Unknown, HintUnknown
	}
	return failure
}
