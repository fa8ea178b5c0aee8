package browser

import (
	"context"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

// closeLimit bounds the wait for Chromium to close something.
const closeLimit = 5 * time.Second

// Profile is how a context presents itself and reaches its site.
type Profile struct {
	UserAgent, Locale, TimeZone string
	Width, Height               int
	Downloads                   string // the folder that keeps them
	// Allows says whether a request may go to an address.
	Allows  func(*url.URL) bool
	RootCAs *x509.CertPool
	Proxy   *url.URL
}

// Context is one isolated browser profile, with its own cookies, cache and gateway.
type Context struct {
	id       cdp.BrowserContextID
	process  *chromium
	options  Options
	profile  Profile
	gateway  *gateway
	admitted atomic.Bool // Chromium knows the gateway's password

	mu      sync.Mutex
	pages   []*Page // the last one is in use; the others wait beneath it
	opening *Page   // waits for its first window
}

// NewContext starts Chromium if need be, and makes an empty context.
func (b *Browser) NewContext(ctx context.Context, profile Profile) (*Context, error) {
	process, err := b.process(ctx)
	if err != nil {
		return nil, err
	}
	c := &Context{process: process, options: b.options, profile: profile}
	if c.gateway, err = newGateway(profile); err != nil {
		return nil, err
	}
	root := process.conn.root
	created, err := insist(process, target.CreateBrowserContext, target.CreateBrowserContextParams{
		ProxyServer: c.gateway.address(), ProxyBypassList: "<-loopback>",
	})
	if err != nil {
		c.gateway.close()
		return nil, err
	}
	c.id = created.BrowserContextID
	process.contexts.Store(c.id, c)
	send(root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: c.id,
		DownloadPath: profile.Downloads, EventsEnabled: new(true),
	})
	return c, nil
}

// NewPage opens a blank window. Pages of one context share its login, and only the newest may be used.
func (c *Context) NewPage(ctx context.Context) (*Page, error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	p := newPage(c)
	c.mu.Lock()
	c.opening = p
	c.pages = append(c.pages, p)
	c.mu.Unlock()
	_, err := call(ctx, c.process.conn.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: c.id})
	if err == nil {
		err = p.until(ctx, func() bool { return len(p.windows) > 0 })
	}
	if err == nil {
		err = p.top().ready(ctx)
	}
	if err == nil && !c.admitted.Load() {
		err = p.top().admit(ctx)
	}
	if err != nil {
		p.Close()
		if errors.Is(err, context.DeadlineExceeded) {
			c.Check()
		}
		return nil, err
	}
	return p, nil
}

// adopt gives a new window to the page that opened it.
func (c *Context) adopt(s *session, info *target.Info) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var owner *Page
	for _, p := range c.pages {
		if p.owns(info.OpenerID) {
			owner = p
		}
	}
	if owner == nil {
		owner, c.opening = c.opening, nil
	}
	if owner == nil && len(c.pages) > 0 {
		owner = c.pages[len(c.pages)-1] // a link that hides its opener
	}
	if owner == nil {
		send(c.process.conn.root, target.CloseTarget, target.CloseTargetParams{TargetID: info.TargetID})
		return
	}
	owner.attach(s, info)
}

func (c *Context) forget(p *Page) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pages = slices.DeleteFunc(c.pages, func(other *Page) bool { return other == p })
}

func (c *Context) openPages() []*Page {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.pages)
}

// Alive is false once Chromium has ended.
func (c *Context) Alive() bool { return c.process.conn.alive() }

// Check ends a Chromium that has stopped answering, so that the next call starts another.
func (c *Context) Check() { _, _ = insist(c.process, cdpbrowser.GetVersion, none) }

// SetCredentials gives each request to add, which may put a login on it. The pages never see that.
func (c *Context) SetCredentials(add func(*http.Request)) { c.gateway.credentials.Store(&add) }

// Close ends the context's windows and requests. Nothing of it reaches the site afterwards.
func (c *Context) Close() {
	c.gateway.close()
	_, _ = insist(c.process, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: c.id})
	c.process.contexts.Delete(c.id)
}
