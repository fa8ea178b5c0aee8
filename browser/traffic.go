package browser

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Traffic is what became of the requests that an action caused. Pictures, styles and scripts do not count.
type Traffic struct {
	Sent         int  // reached the site, or may have
	Posted       bool // one of them was not a GET
	Unauthorized bool // the last answer was 401, but for server errors
	Failure      *Failure
	// Abandoned is a request other than a GET that the page gave up before its answer. The ERP may still act on it.
	Abandoned *Failure
	// Foreign are the origins outside the site that requests went for, of any kind. None was sent.
	Foreign []string
	// Stopped is why the guard held a request back.
	Stopped error
}

// Failure is the first request that got no answer, a 408 or a 5xx.
type Failure struct {
	Request string // method and URL, less the query, which may hold a secret
	Reason  string
}

// exchange reports one request to the action during which it began. Its action is nil if it does not count.
type exchange struct {
	gateway *gateway
	action  *Traffic
	request *http.Request
}

var assetPath = regexp.MustCompile(`(?i)\.(js|mjs|css|map|png|gif|jpe?g|svg|ico|woff2?|ttf|eot)$`)

func (g *gateway) begin() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.action = &Traffic{}
}

func (g *gateway) traffic() Traffic {
	g.mu.Lock()
	defer g.mu.Unlock()
	return *g.action
}

func isPassive(r *http.Request) bool {
	accept := r.Header.Get("Accept")
	return r.Method == http.MethodGet && (strings.HasPrefix(accept, "image/") || strings.HasPrefix(accept, "text/css") ||
		accept == "text/event-stream" || assetPath.MatchString(r.URL.Path) || r.Header.Get("Upgrade") != "")
}

func (g *gateway) track(r *http.Request) exchange {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.requests++
	g.sockets = g.sockets || r.Header.Get("Upgrade") != ""
	if isPassive(r) {
		return exchange{}
	}
	return exchange{gateway: g, action: g.action, request: r}
}

func (e exchange) note(change func(*Traffic)) {
	if e.action != nil {
		e.gateway.mu.Lock()
		defer e.gateway.mu.Unlock()
		change(e.action)
	}
}

func (e exchange) sent() {
	e.note(func(t *Traffic) {
		t.Sent++
		t.Posted = t.Posted || e.request.Method != http.MethodGet
	})
}

func (e exchange) answered(response *http.Response) {
	if e.action == nil {
		return
	}
	status := response.StatusCode
	e.note(func(t *Traffic) {
		t.Unauthorized = status == http.StatusUnauthorized || t.Unauthorized && status >= http.StatusInternalServerError
		e.logAs(response.Status)
	})
	// Scripts probe for optional features, and 501 says that there is none, not that something broke.
	probe := status == http.StatusNotImplemented && !isDocument(e.request)
	if status == http.StatusRequestTimeout || status >= http.StatusInternalServerError && !probe {
		e.failed("it answered "+response.Status, true)
	}
	response.Body = watchedBody{response.Body, e}
}

func isDocument(r *http.Request) bool { return r.Header.Get("Upgrade-Insecure-Requests") != "" }

func (e exchange) failed(reason string, connected bool) {
	e.note(func(t *Traffic) {
		e.logAs(reason)
		// A page may name hosts that are long gone. That is harmless unless it is what the action went for.
		stray := !connected && t.Sent > 0 && e.request.Method == http.MethodGet
		if t.Failure == nil && !stray {
			t.Failure = e.failure(reason)
		}
	})
}

func (e exchange) abandoned() {
	e.note(func(t *Traffic) {
		if e.request.Method != http.MethodGet {
			t.Abandoned = e.failure("the page gave it up before its answer")
		}
	})
}

func (e exchange) failure(reason string) *Failure {
	return &Failure{Request: e.request.Method + " " + e.request.Host + strings.SplitN(e.request.URL.Path, ";", 2)[0], Reason: reason}
}

// maxLogged is how many requests a context remembers.
const maxLogged = 60

// logAs runs under the gateway's mutex.
func (e exchange) logAs(outcome string) {
	g := e.gateway
	g.log = append(g.log[max(0, len(g.log)-maxLogged+1):], e.failure("").Request+": "+outcome)
}

// Requests lists the context's last requests, without their queries and bodies, which may hold secrets.
func (p *Page) Requests() []string {
	g := p.context.gateway
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.log)
}

// Silence returns a test of whether nothing at all has left the context since now. It never passes for
// a context that has opened a WebSocket, whose messages are not seen.
func (p *Page) Silence() func() bool {
	g := p.context.gateway
	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.requests
	return func() bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		return g.requests == before && !g.sockets
	}
}

// watchedBody reports an answer that breaks off.
type watchedBody struct {
	io.ReadCloser
	exchange exchange
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) && b.exchange.request.Context().Err() == nil {
		b.exchange.failed("its answer broke off", true)
	}
	return n, err
}

func withoutQuery(url string) string {
	base, _, _ := strings.Cut(url, "?")
	return base
}
