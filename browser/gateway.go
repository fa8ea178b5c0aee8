package browser

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Chromium sends a request again, unseen, when a reused connection closes or answers 408 before a reply.
// One click can store two orders that way. So each context's traffic passes through a gateway: a proxy on
// loopback that sends every request once, and always gives Chromium an answer that it will not retry.

const (
	// reuseLimit is shorter than any server's keep-alive, so a request never meets a connection being closed.
	reuseLimit = 900 * time.Millisecond
	dialLimit  = 10 * time.Second
)

type gateway struct {
	listener net.Listener
	tunnels  *tunnelListener
	server   *http.Server
	cancel   context.CancelFunc
	// Each of Chromium's connections has one of its own to the site: NTLM logs a connection in, not a request.
	upstream sync.Map // net.Conn → *http.Transport
	// nextDocument answers the next page load, if set.
	nextDocument atomic.Pointer[string]
	profile      Profile
	password     string // keeps other local users out
	credentials  atomic.Pointer[func(*http.Request)]
	guard        atomic.Pointer[func() error]

	mu       sync.Mutex
	action   *Traffic
	requests int // all, ever
	sockets  bool
	log      []string // the last requests
}

type (
	transportKey struct{}
	tunnelledKey struct{}
)

func newGateway(profile Profile) (*gateway, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the gateway: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	g := &gateway{listener: listener, tunnels: newTunnelListener(listener.Addr()), cancel: cancel, action: &Traffic{}, profile: profile, password: rand.Text()}
	g.server = &http.Server{
		Handler:     g,
		ErrorLog:    quiet,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			transport := profile.transport()
			g.upstream.Store(conn, transport)
			return context.WithValue(context.WithValue(ctx, tunnelledKey{}, isTunnelled(conn)), transportKey{}, transport)
		},
		ConnState: func(conn net.Conn, state http.ConnState) {
			if state == http.StateClosed || state == http.StateHijacked {
				if transport, ok := g.upstream.LoadAndDelete(conn); ok {
					transport.(*http.Transport).CloseIdleConnections()
				}
			}
		},
	}
	go func() { _ = g.server.Serve(listener) }()
	go func() { _ = g.server.Serve(g.tunnels) }()
	return g, nil
}

var quiet = log.New(io.Discard, "", 0)

func (p Profile) transport() *http.Transport {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: dialLimit}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: p.RootCAs},
		TLSHandshakeTimeout: dialLimit,
		IdleConnTimeout:     reuseLimit,
		DisableCompression:  true,
	}
	if p.Proxy != nil {
		transport.Proxy = http.ProxyURL(p.Proxy)
	}
	return transport
}

// Reach asks a site's server for the head of its root page, as a context with the profile would reach it.
func Reach(ctx context.Context, profile Profile, site *url.URL) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, site.Scheme+"://"+site.Host+"/", nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := profile.transport().RoundTrip(request)
	if err != nil {
		return err
	}
	if status := response.StatusCode; status >= http.StatusBadGateway {
		err = fmt.Errorf("it answers %s", response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

func (g *gateway) address() string { return "http://" + g.listener.Addr().String() }

func (g *gateway) close() {
	g.cancel()
	_ = g.server.Close()
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !g.letIn(w, r) {
		return
	}
	if r.Method == http.MethodConnect {
		g.tunnels.open(w)
		return
	}
	if r.URL.Host == "" { // it came through a tunnel
		if r.URL.Scheme, r.URL.Host = "http", r.Host; r.TLS != nil {
			r.URL.Scheme = "https"
		}
	}
	if isDocument(r) && r.Method == http.MethodGet {
		if html := g.nextDocument.Swap(nil); html != nil {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Cache-Control", "no-store")
			_, _ = io.WriteString(w, *html)
			return
		}
	}
	// The server closes a request's body once the answer starts, which would cut a connection that still reads it.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if err := g.permit(r); err != nil {
		notice(w, http.StatusForbidden, "Refused", err.Error())
		return
	}
	exchange := g.track(r)
	var connected atomic.Bool
	r = r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) {
			connected.Store(true)
			exchange.sent()
		},
	}))
	proxy := httputil.ReverseProxy{
		Transport:     onceOnly{r.Context().Value(transportKey{}).(*http.Transport)},
		Rewrite:       g.rewrite,
		FlushInterval: -1,
		ErrorLog:      quiet,
		ModifyResponse: func(response *http.Response) error {
			exchange.answered(response)
			if response.StatusCode == http.StatusRequestTimeout {
				response.StatusCode = http.StatusGatewayTimeout
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if r.Context().Err() == nil {
				exchange.failed(err.Error(), connected.Load())
			} else if connected.Load() {
				exchange.abandoned()
			}
			notice(w, http.StatusBadGateway, "No answer", "No answer from "+r.Host)
		},
	}
	proxy.ServeHTTP(eagerHeaders{w}, r)
}

func notice(w http.ResponseWriter, status int, title, text string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<title>%s</title>%s", title, html.EscapeString(text))
}

func (g *gateway) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL.RawQuery = r.In.URL.RawQuery // old ERPs use ; and bare % there
	g.addCredentials(r.Out)
}

func (g *gateway) addCredentials(r *http.Request) {
	if add := g.credentials.Load(); add != nil {
		(*add)(r)
	}
}

// onceOnly stops Go's own resending, which applies to a GET that it could replay. A GET can write too.
type onceOnly struct{ *http.Transport }

func (t onceOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body == nil && r.Method == http.MethodGet {
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(strings.NewReader(""))
	}
	return t.Transport.RoundTrip(r)
}

// eagerHeaders sends the status at once: if the body then broke off, Chromium would have seen no reply, and resend.
type eagerHeaders struct{ http.ResponseWriter }

func (w eagerHeaders) WriteHeader(status int) {
	w.ResponseWriter.WriteHeader(status)
	if status >= http.StatusOK {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
	}
}

func (w eagerHeaders) Unwrap() http.ResponseWriter { return w.ResponseWriter }
