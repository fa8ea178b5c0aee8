package browser

import (
	"errors"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// ErrInterrupted means that the page moved on during a call: it navigated, opened a dialog, or closed a window.
var ErrInterrupted = errors.New("the page changed during the call")

func errGone() error {
	return fault.New(fault.Unavailable, "the browser or its page ended").WithHint("Call navigate again: it starts a new one.")
}
