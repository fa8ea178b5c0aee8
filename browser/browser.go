// Package browser runs Chromium: its process, contexts, windows, frames, dialogs, downloads and traffic.
//
// Playwright finds, starts and ends the process. Everything after that is typed cdproto commands on
// Chromium's own pipe. This package alone imports the two, and exposes none of their types.
package browser

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Options say which Chromium to start, and what runs in its pages.
type Options struct {
	Path   string // empty: the first one found on this machine
	Headed bool
	// Hook runs in each frame's main world before the page's scripts; Script runs in an isolated world.
	Hook, Script string
	Log          *zap.Logger
}

// Browser starts Chromium on first use, and again after it has died. It is safe for concurrent use.
type Browser struct {
	options Options

	mu      sync.Mutex // held while Chromium starts
	running *chromium
	closed  bool
}

// chromium is one life of the process.
type chromium struct {
	conn     *connection
	stop     func()
	pid      int
	contexts sync.Map // cdp.BrowserContextID → *Context
}

// New returns a browser that has not started yet.
func New(options Options) *Browser {
	return &Browser{options: options}
}

// Start makes sure that Chromium runs. A launch goes on after ctx ends, for the next caller.
func (b *Browser) Start(ctx context.Context) error {
	_, err := b.process(ctx)
	return err
}

func (b *Browser) process(ctx context.Context) (*chromium, error) {
	var process *chromium
	done := make(chan error, 1)
	go func() {
		var err error
		process, err = b.ensure()
		done <- err
	}()
	select {
	case err := <-done:
		return process, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (b *Browser) ensure() (*chromium, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, fault.New(fault.Unavailable, "erpclerk is shutting down")
	}
	if b.running != nil {
		if b.running.conn.alive() {
			return b.running, nil
		}
		b.options.Log.Warn("the browser ended; starting another")
		b.running.stop()
		b.running = nil
	}
	process, err := launch(b.options)
	if err != nil {
		return nil, err
	}
	process.route()
	b.running = process
	return process, nil
}

// Close ends Chromium and its driver.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.running != nil {
		b.running.stop()
		b.running = nil
	}
}

// route hands browser-wide events to the context that they belong to.
func (c *chromium) route() {
	root := c.conn.root
	on(root, target.AttachedToTarget, func(event target.EventAttachedToTarget) {
		session := c.conn.open(event.SessionID)
		if owner, ok := c.contexts.Load(event.TargetInfo.BrowserContextID); ok && event.TargetInfo.Type == "page" {
			owner.(*Context).adopt(session, event.TargetInfo)
			return
		}
		session.resume()
	})
	on(root, target.DetachedFromTarget, func(event target.EventDetachedFromTarget) {
		c.conn.end(event.SessionID)
	})
	c.routeDownloads()
}

func (c *chromium) eachContext(visit func(*Context)) {
	c.contexts.Range(func(_, value any) bool {
		visit(value.(*Context))
		return true
	})
}

// answerLimit is how long Chromium itself may take over a command. Past it, it hangs.
const answerLimit = 20 * time.Second

// insist sends a command to Chromium itself, and ends a Chromium that does not answer.
func insist[P, R any](c *chromium, command cdp.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	result, err := call(ctx, c.conn.root, command, params)
	if errors.Is(err, context.DeadlineExceeded) {
		if hung, err := os.FindProcess(c.pid); err == nil {
			_ = hung.Kill()
		}
		c.conn.close()
		return result, errGone()
	}
	return result, err
}

var none = cdp.Empty{}
