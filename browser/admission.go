package browser

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
)

// What may pass the gateway: only its own context's requests, only to the site's origins, and only while the guard agrees.

// doorHost is answered by the gateway itself.
const doorHost = "erpclerk.invalid"

// admit lets Chromium learn the gateway's password. It asks once, and sends it with each request from then on.
func (w *window) admit(ctx context.Context) error {
	s, owner := w.session, w.page.context
	on(s, fetch.RequestPaused, func(event fetch.EventRequestPaused) {
		send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: event.RequestID})
	})
	on(s, fetch.AuthRequired, func(event fetch.EventAuthRequired) {
		send(s, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: event.RequestID, AuthChallengeResponse: &fetch.AuthChallengeResponse{
			Response: "ProvideCredentials", Username: worldName, Password: owner.gateway.password,
		}})
	})
	_, err := call(ctx, s, fetch.Enable, fetch.EnableParams{HandleAuthRequests: new(true)})
	if err == nil {
		_, err = call(ctx, s, page.Navigate, page.NavigateParams{URL: "http://" + doorHost})
	}
	if err == nil {
		_, err = call(ctx, s, fetch.Disable, none)
	}
	owner.admitted.Store(err == nil)
	return err
}

func (g *gateway) letIn(w http.ResponseWriter, r *http.Request) bool {
	wanted := "Basic " + base64.StdEncoding.EncodeToString([]byte(worldName+":"+g.password))
	switch {
	case r.Context().Value(tunnelledKey{}) == true: // its CONNECT had the password
		return true
	case subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(wanted)) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="erpclerk"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.Host == doorHost:
		w.WriteHeader(http.StatusNoContent) // the window stays blank
	default:
		return true
	}
	return false
}

func (g *gateway) permit(r *http.Request) error {
	var err error
	foreign := !g.profile.Allows(r.URL)
	if guard := g.guard.Load(); guard != nil && !foreign && !isPassive(r) {
		err = (*guard)()
	}
	if !foreign && err == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !foreign {
		g.action.Stopped = err
		return err
	}
	origin := r.URL.Scheme + "://" + r.URL.Host
	// Full Chromium calls its maker by itself, with no page behind it.
	if fromPage := r.Header.Get("Accept") != ""; fromPage && !slices.Contains(g.action.Foreign, origin) {
		g.action.Foreign = note(g.action.Foreign, origin)
	}
	return fmt.Errorf("%s is not an origin of this site", origin)
}

// Guard sets a check that runs before each request of the context that could store something. If it fails, the request is
// not sent. Nil removes it.
func (c *Context) Guard(check func() error) {
	if check == nil {
		c.gateway.guard.Store(nil)
	} else {
		c.gateway.guard.Store(&check)
	}
}

// Unwatched reports whether the context has opened a WebSocket, whose messages the guard does not see.
func (c *Context) Unwatched() bool {
	c.gateway.mu.Lock()
	defer c.gateway.mu.Unlock()
	return c.gateway.sockets
}
