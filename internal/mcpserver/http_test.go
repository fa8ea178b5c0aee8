package mcpserver

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheLastUsedSessionsAreKept(t *testing.T) {
	e := &endpoint{mcp: server.NewMCPServer("test", "1")}
	web := e.newTransports()
	post := func(session, method string) string {
		body := `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{"protocolVersion":"2025-06-18"}}`
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodPost, StreamablePath, strings.NewReader(body)), httptest.NewRecorder()
		r.Header = http.Header{"Content-Type": {"application/json"}, server.HeaderKeySessionID: {session}}
		web.ServeHTTP(w, r)
		require.Equal(t, http.StatusOK, w.Code, w.Body)
		return w.Header().Get(server.HeaderKeySessionID)
	}
	used, idle := post("", "initialize"), post("", "initialize")
	for range maxSessions - 2 {
		post("", "initialize")
	}
	post(used, "ping")
	post("", "initialize")
	require.NoError(t, e.mcp.SendNotificationToSpecificClient(used, "test", nil))
	require.ErrorIs(t, e.mcp.SendNotificationToSpecificClient(idle, "test", nil), server.ErrSessionNotFound)
	post(idle, "ping") // its client goes on, with no notifications
}
