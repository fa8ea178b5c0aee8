package mcpserver

import (
	"context"
	"net/http"
	"time"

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
}

type requestKey struct{}

// newTransports leaves the checks of Host and Origin, and of size, to the server in front.
func (e *endpoint) newTransports() transports {
	return transports{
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
	if web := s.endpointOf(caller, nil).web(); r.URL.Path == StreamablePath {
		web.streamable.ServeHTTP(w, r)
	} else {
		web.sse.ServeHTTP(w, r)
	}
}
