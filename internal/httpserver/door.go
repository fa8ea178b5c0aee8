package httpserver

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
)

const (
	metadataPath = "/.well-known/oauth-protected-resource"
	maxBody      = service.MaxArguments + 64<<10
	// maxHeld bounds the bodies of all requests in hand. Decoding one takes some twenty times its size.
	maxHeld = 16 << 20
	// tokenRecheck is how often an open stream's token is looked at.
	tokenRecheck = 5 * time.Second
)

type door struct {
	gate    *service.Service
	options Options
	held    *semaphore.Weighted
	// strangers keeps requests without a token from filling the audit.
	strangers *rate.Limiter
}

func newDoor(gate *service.Service, options Options) *door {
	own, _ := os.Hostname()
	options.Hosts = append(options.Hosts, own)
	return &door{gate, options, semaphore.NewWeighted(maxHeld), rate.NewLimiter(1, 100)}
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// refuse answers in a shape that both an MCP client and the console read.
func (d *door) refuse(w http.ResponseWriter, r *http.Request, caller string, status int, failure *fault.Error) {
	if caller != "" || d.strangers.Allow() {
		facts, _ := json.Marshal(map[string]string{"path": fmt.Sprintf("%.100s", r.URL.Path), "from": r.RemoteAddr, "reason": failure.Message})
		d.gate.Refuse(caller, "http", facts, failure.Code)
	}
	code := -32600
	if status == http.StatusBadRequest {
		code = -32700
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"jsonrpc": "2.0", "id": nil, "error": map[string]any{"code": code, "message": failure.Error()}})
}

func (d *door) isOwn(r *http.Request, host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return name != "" && (isLoopback(name) || local != nil && local.IP.Equal(net.ParseIP(name)) ||
		slices.ContainsFunc(d.options.Hosts, func(own string) bool { return strings.EqualFold((&url.URL{Host: own}).Hostname(), name) }))
}

// onlyOwnHosts keeps out the pages of other sites, and names that have been pointed at this address.
func (d *door) onlyOwnHosts(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin, err := url.Parse(r.Header.Get("Origin"))
		switch {
		case !d.isOwn(r, r.Host):
			d.refuse(w, r, "", http.StatusForbidden, fault.New(fault.Denied, "%.100q is not a name of this server", r.Host).WithHint("Add it with --host."))
		case r.Header.Get("Origin") != "" && (err != nil || !strings.EqualFold(origin.Host, r.Host)):
			d.refuse(w, r, "", http.StatusForbidden, fault.New(fault.Denied, "requests from the origin %.100q are refused", r.Header.Get("Origin")))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (d *door) authenticate(r *http.Request) (service.Caller, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	if guest := d.options.GuestToken; guest != "" && subtle.ConstantTimeCompare([]byte(token), []byte(guest)) == 1 {
		return d.options.Guest, nil
	}
	caller, err := d.gate.Authenticate(r.Context(), strings.TrimSpace(token))
	caller.Remote = true
	return caller, err
}

// admit lets a request through that has a token in force, and a body that is safe to decode.
func (d *door) admit(next func(http.ResponseWriter, *http.Request, service.Caller)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := d.authenticate(r)
		if fault.Is(err, fault.Denied) {
			challenge := `Bearer realm="erpclerk"`
			if d.gate.Policy().OIDC != nil {
				challenge += fmt.Sprintf(`, resource_metadata="%s%s/mcp"`, baseOf(r), metadataPath)
			}
			w.Header().Set("WWW-Authenticate", challenge)
			d.refuse(w, r, "", http.StatusUnauthorized, fault.From(err))
			return
		} else if err != nil {
			d.options.Log.Warn("a token could not be checked", zap.Error(err))
			w.Header().Set("Retry-After", "5")
			d.refuse(w, r, "", http.StatusServiceUnavailable, fault.New(fault.Unavailable, "tokens cannot be checked now"))
			return
		}
		if r.Method != http.MethodPost {
			next(w, d.whileInForce(r), caller)
			return
		}
		release, status, failure := d.readBody(w, r)
		defer release()
		if failure != nil {
			d.refuse(w, r, caller.Name, status, failure)
			return
		}
		next(w, r, caller)
	})
}

// whileInForce ends a stream when its token does.
func (d *door) whileInForce(r *http.Request) *http.Request {
	ctx, cancel := context.WithCancel(r.Context())
	go func() {
		defer cancel()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(tokenRecheck):
				if _, err := d.authenticate(r); fault.Is(err, fault.Denied) {
					return
				}
			}
		}
	}()
	return r.WithContext(ctx)
}

func (d *door) readBody(w http.ResponseWriter, r *http.Request) (release func(), status int, failure *fault.Error) {
	tooLarge := fault.New(fault.InvalidInput, "the request is larger than %d bytes", service.MaxArguments)
	if r.ContentLength > maxBody {
		return func() {}, http.StatusRequestEntityTooLarge, tooLarge
	}
	size := r.ContentLength
	if size < 0 {
		size = maxBody
	}
	if !d.held.TryAcquire(size) {
		w.Header().Set("Retry-After", "1")
		return func() {}, http.StatusServiceUnavailable, fault.New(fault.Busy, "too many large requests are in hand").WithRetry(0)
	}
	clock := http.NewResponseController(w)
	_ = clock.SetReadDeadline(time.Now().Add(30 * time.Second))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	_ = clock.SetReadDeadline(time.Time{})
	d.held.Release(size - int64(len(body)))
	r.Body, release = io.NopCloser(bytes.NewReader(body)), func() { d.held.Release(int64(len(body))) }
	switch {
	case err != nil:
		return release, http.StatusRequestEntityTooLarge, tooLarge
	case service.TooDeep(body):
		return release, http.StatusBadRequest, fault.New(fault.InvalidInput, "the request is nested more than %d deep", service.MaxNesting)
	case !json.Valid(body):
		return release, http.StatusBadRequest, fault.New(fault.InvalidInput, "the request is not JSON")
	}
	return release, http.StatusOK, nil
}

func baseOf(r *http.Request) string {
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// metadata tells a client where to get a token, as RFC 9728 has it.
func (d *door) metadata(w http.ResponseWriter, r *http.Request) {
	facts := map[string]any{"resource": baseOf(r) + strings.TrimPrefix(r.URL.Path, metadataPath), "resource_name": "erpclerk", "bearer_methods_supported": []string{"header"}}
	if provider := d.gate.Policy().OIDC; provider != nil {
		facts["authorization_servers"] = []string{provider.Issuer}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(facts)
}
