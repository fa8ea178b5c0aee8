package mcpserver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/mark3labs/mcp-go/server"

	"github.com/erpclerk/erpclerk/internal/service"
)

// Paths of the transports.
const (
	StreamablePath = "/mcp"
	SSEPath        = "/sse"
	MessagePath    = "/message"
)

type transports struct {
	streamable *server.StreamableHTTPServer
	sse        *server.SSEServer
	sessions   *lru.Cache[string, struct{}]
}

// maxSessions is how many sessions are kept for one caller. Few clients end theirs, so to refuse new ones would lock the caller out.
const maxSessions = 5000

type requestKey struct{}

// newTransports leaves the checks of Host and Origin, and of size, to the server in front.
func (e *endpoint) newTransports() transports {
	t := transports{
		streamable: server.NewStreamableHTTPServer(e.mcp, server.WithDisableLocalhostProtection(true), server.WithMaxRequestBodyBytes(maxLine),
			server.WithSessionIdleTTL(time.Hour), server.WithHeartbeatInterval(30*time.Second),
			server.WithHTTPContextFunc(func(ctx context.Context, r *http.Request) context.Context {
				if r.Header.Get(server.HeaderKeySessionID) != "" {
					return ctx
				}
				return context.WithValue(ctx, requestKey{}, r.Context())
			})),
		sse: server.NewSSEServer(e.mcp, server.WithSSEDisableLocalhostProtection(true), server.WithSSEMaxRequestBodyBytes(maxLine), server.WithUseFullURLForMessageEndpoint(false),
			server.WithSSEEndpoint(SSEPath), server.WithMessageEndpoint(MessagePath), server.WithKeepAliveInterval(30*time.Second)),
	}
	t.sessions, _ = lru.NewWithEvict(maxSessions, func(id string, _ struct{}) { // the size is valid
		end := httptest.NewRequestWithContext(context.Background(), http.MethodDelete, StreamablePath, nil) // the library has no other way
		end.Header.Set(server.HeaderKeySessionID, id)
		t.streamable.ServeHTTP(httptest.NewRecorder(), end)
	})
	return t
}

// ownRequest returns a context that only the call's own HTTP request can end. Without sessions, the library would let
// any client that has the same token cancel it by its id.
func ownRequest(ctx context.Context) context.Context {
	if own, sessionless := ctx.Value(requestKey{}).(context.Context); sessionless {
		return own
	}
	return ctx
}

// ServeHTTP answers a request to one of the transports, from a caller who has been authenticated.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request, caller service.Caller) {
	s.endpointOf(caller, nil).web().ServeHTTP(w, r)
}

func (t transports) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != StreamablePath {
		t.sse.ServeHTTP(w, r)
		return
	}
	t.sessions.Get(r.Header.Get(server.HeaderKeySessionID)) // marks it as used
	t.streamable.ServeHTTP(w, r)
	if id := w.Header().Get(server.HeaderKeySessionID); id != "" {
		t.sessions.Add(id, struct{}{})
	}
}
