package service

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/limit"
)

// A caller that gets the same failure so often in a row is stopped from making that call for a while.
const (
	maxRepeats = 5
	repeatStop = time.Minute
)

// habits is how a caller has been calling.
type habits struct {
	rate *limit.Rate

	mu       sync.Mutex
	call     uint64 // the last that failed
	failures int
	last     time.Time
	reason   string
}

var callSeed = maphash.MakeSeed()

func (s *Service) habitsOf(caller Caller) *habits {
	known, ok := s.habits.Load(caller.Name)
	if !ok {
		known, _ = s.habits.LoadOrStore(caller.Name, &habits{rate: limit.NewRate("the caller "+caller.Name, s.options.Policy.Rate, 0)})
	}
	return known.(*habits)
}

// unlessRepeated makes the call, unless it is the one that the caller keeps failing with.
func (h *habits) unlessRepeated(tool string, arguments json.RawMessage, call func() Reply) Reply {
	if tool == "get_run" {
		return call()
	}
	this := maphash.String(callSeed, tool+string(arguments))
	h.mu.Lock()
	stopped, reason := h.call == this && h.failures >= maxRepeats && time.Since(h.last) < repeatStop, h.reason
	h.mu.Unlock()
	if stopped {
		return failed(fault.New(fault.Denied, "this very call has failed %d times in a row, with %s, and is stopped", maxRepeats, reason).
			WithHint("Change it, or ask your user. It is let through again after another call has worked, or in a minute."))
	}
	reply := call()
	h.mu.Lock()
	defer h.mu.Unlock()
	switch failure := reply.Err; {
	case failure == nil:
		h.failures = 0
	// Calling again is the right answer to these.
	case failure.Written != fault.No || failure.Holder != nil || slices.Contains([]fault.Code{fault.Busy, fault.Unavailable, fault.LoggedOut, fault.Timeout, fault.Cancelled}, failure.Code):
	default:
		if h.call != this {
			h.failures = 0
		}
		h.call, h.failures, h.last, h.reason = this, h.failures+1, time.Now(), string(failure.Code)
	}
	return reply
}
