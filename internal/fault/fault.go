// Package fault is the one shape of error that callers see: a code, the cause, and what to do next.
// It imports nothing of the product.
package fault

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Code names a kind of error that a caller can act on.
type Code string

// The codes of the contract.
const (
	NotFound     Code = "not_found"
	Ambiguous    Code = "ambiguous"
	ReadOnly     Code = "readonly"
	Blocked      Code = "blocked"
	Rejected     Code = "rejected"
	InvalidInput Code = "invalid_input"
	Conflict     Code = "conflict"
	Denied       Code = "denied"
	Busy         Code = "busy"
	Timeout      Code = "timeout"
	Cancelled    Code = "cancelled"
	LoggedOut    Code = "logged_out"
	Unavailable  Code = "unavailable"
	Internal     Code = "internal"
)

// Written says whether the failed call stored anything in the ERP.
type Written string

// The three answers.
const (
	No      Written = "no"
	Yes     Written = "yes"
	Unknown Written = "unknown"
)

// Error is a failure with enough in it for a model or a person to choose the next step.
type Error struct {
	Code       Code     `json:"code"`
	Name       string   `json:"name,omitempty"` // a flow's own name for an ERP message
	Message    string   `json:"message"`
	Hint       string   `json:"hint,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
	Written    Written  `json:"written"`
	// RetryAfter is when to call again, in seconds.
	RetryAfter int `json:"retry_after_seconds,omitempty"`
	// Holder is the run that holds the id or key, for a conflict or a busy.
	Holder *Holder `json:"holder,omitempty"`
}

// Holder names a run and how it stands.
type Holder struct {
	RunID  string `json:"run_id"`
	Status string `json:"status"`
}

// New makes an error that wrote nothing.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Written: No}
}

// WithHint sets the advice.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithCandidates lists what the caller may have meant.
func (e *Error) WithCandidates(candidates []string) *Error {
	e.Candidates = candidates
	return e
}

// WithRetry says when to call again.
func (e *Error) WithRetry(after time.Duration) *Error {
	e.RetryAfter = int(after/time.Second) + 1
	return e.WithHint("Nothing was changed. Call again in %d s.", e.RetryAfter)
}

// WithHolder names the run that is in the way.
func (e *Error) WithHolder(runID, status string) *Error {
	e.Holder = &Holder{runID, status}
	return e
}

// WithWritten sets what is known of the ERP's state.
func (e *Error) WithWritten(written Written) *Error {
	e.Written = written
	return e
}

func (e *Error) Error() string {
	lines := []string{string(e.Code) + ": " + e.Message}
	for _, candidate := range e.Candidates {
		lines = append(lines, "  "+candidate)
	}
	if e.Written != No {
		lines = append(lines, "written: "+string(e.Written))
	}
	if e.Hint != "" {
		lines = append(lines, e.Hint)
	}
	return strings.Join(lines, "\n")
}

// From gives any error the shape of an Error. It returns a copy, which the caller may change, and nil for nil.
func From(err error) *Error {
	var known *Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &known):
		if known == nil { // an outcome's empty Error field
			return nil
		}
		clone := *known
		return &clone
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "the time limit passed")
	case errors.Is(err, context.Canceled):
		return New(Cancelled, "the call was cancelled")
	default:
		return New(Internal, "%v", err)
	}
}

// Join makes one invalid_input error of the faults of several files. It is nil if all are.
func Join(errs ...error) error {
	var problems []string
	for _, err := range errs {
		if failure := From(err); failure != nil {
			problems = append(problems, strings.TrimSpace(failure.Message+"\n"+failure.Hint))
		}
	}
	if problems == nil {
		return nil
	}
	return New(InvalidInput, "%s", strings.Join(problems, "\n"))
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	return err != nil && From(err).Code == code
}
