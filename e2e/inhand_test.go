package e2e

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// inHand is a front for an ERP. It adds up the time for which the ERP has at least one request in hand.
type inHand struct {
	url string

	mu    sync.Mutex
	open  int
	since time.Time
	total time.Duration
}

func passTo(t testing.TB, erp string) http.Handler {
	address, err := url.Parse(erp)
	require.NoError(t, err)
	return httputil.NewSingleHostReverseProxy(address)
}

func newInHand(t testing.TB, erp string) *inHand {
	h, pass := &inHand{}, passTo(t, erp)
	h.url = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.change(1)
		defer h.change(-1)
		pass.ServeHTTP(w, r)
	}))
	return h
}

func (h *inHand) change(by int) time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open > 0 {
		h.total += time.Since(h.since)
	}
	h.open, h.since = h.open+by, time.Now()
	return h.total
}

// worked stands still only while the ERP is idle.
func (h *inHand) worked() time.Duration { return h.change(0) }
