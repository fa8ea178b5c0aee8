package service

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/store"
)

const (
	// auditLinger gathers entries into one write, which keeps that off the calls' own time.
	auditLinger = 10 * time.Millisecond
	// maxUnwritten is how many entries may wait for a store that is away before calls are refused.
	maxUnwritten = 10_000
	// maxAudited is how much of a call's arguments is kept.
	maxAudited = 64 << 10
)

// entry is a call, on its way to the audit.
type entry struct {
	caller, tool, outcome, run string
	arguments                  json.RawMessage
	at                         time.Time
	took                       time.Duration
	// plain says that what the call typed is known to be no password.
	plain bool
}

// auditor writes entries in their order.
type auditor struct {
	service *Service
	wake    chan struct{}
	ended   chan struct{}
	done    sync.WaitGroup

	writing sync.Mutex
	mu      sync.Mutex
	waiting []store.Event
}

func (a *auditor) start(s *Service) {
	a.service, a.wake, a.ended = s, make(chan struct{}, 1), make(chan struct{})
	a.done.Go(func() {
		var pause <-chan time.Time
		for {
			select {
			case <-a.wake:
				if pause == nil {
					pause = time.After(auditLinger)
				}
			case <-pause:
				if pause = nil; a.flush(context.Background()) != nil {
					pause = time.After(time.Second)
				}
			case <-a.ended:
				return
			}
		}
	})
}

func (a *auditor) stop() error {
	close(a.ended)
	a.done.Wait()
	return a.flush(context.Background())
}

func (a *auditor) add(e entry) {
	event := a.event(e)
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.waiting) < 2*maxUnwritten { // those past the first limit are all refusals
		a.waiting = append(a.waiting, event)
	}
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

func (a *auditor) keepsUp() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.waiting) >= maxUnwritten {
		return fault.New(fault.Unavailable, "the audit cannot be written").WithRetry(5 * time.Second)
	}
	return nil
}

// now writes an entry before what it tells of is done. If it fails, that must not be.
func (a *auditor) now(ctx context.Context, e entry) error {
	e.at = time.Now()
	return a.flush(ctx, a.event(e))
}

func (a *auditor) flush(ctx context.Context, also ...store.Event) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	a.mu.Lock()
	events := a.waiting[:len(a.waiting):len(a.waiting)]
	a.mu.Unlock()
	if len(events)+len(also) == 0 {
		return nil
	}
	if err := a.service.store.Audit(ctx, append(events, also...)); err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = a.waiting[len(events):]
	return nil
}

func (a *auditor) event(e entry) store.Event {
	hide := a.service.secretsOf(e.caller).Hide
	var arguments any
	text := fmt.Sprintf(`{"unread_bytes":%d}`, len(e.arguments))
	if len(e.arguments) <= MaxArguments && decode(e.arguments, &arguments) == nil || len(e.arguments) == 0 {
		text = hide(encode(redacted(arguments, "", e.plain)))
	}
	if named, _ := arguments.(map[string]any); e.run == "" { // a refused call about a run belongs to that run's story
		e.run, _ = named["run_id"].(string)
		e.run = hide(fmt.Sprintf("%.40s", e.run))
	}
	if len(text) > maxAudited {
		text = encode(map[string]any{"start": strings.ToValidUTF8(text[:maxAudited], ""), "bytes": len(text)})
	}
	return store.Event{At: e.at, Caller: e.caller, Tool: hide(fmt.Sprintf("%.100s", e.tool)), Arguments: text, Outcome: e.outcome, Millis: e.took.Milliseconds(), Run: e.run}
}

// redacted masks what may be a password. A value that never reached its field may have been meant for a password's.
func redacted(v any, name string, plain bool) any {
	switch typed := v.(type) {
	case map[string]any:
		label, _ := typed["field_label"].(string)
		_, answers := typed["accept"]
		for key, inner := range typed {
			if typed[key] = redacted(inner, key, plain); key == "value" && (!plain || secret.IsName(label)) || key == "text" && answers {
				typed[key] = secret.Mask
			}
		}
	case []any:
		for i, item := range typed {
			typed[i] = redacted(item, name, plain)
		}
	case string, json.Number:
		if secret.IsName(name) {
			return secret.Mask
		}
		if text, isText := v.(string); isText && name == "to" {
			return secret.HideInURL(text)
		}
	}
	return v
}

// AuditQuery picks entries of the audit.
type AuditQuery = store.EventFilter

// Audit returns entries, the newest first.
func (s *Service) Audit(ctx context.Context, caller Caller, query AuditQuery) ([]store.Event, error) {
	if !operate(caller) {
		return gated(ctx, s, caller, "audit", nil, operate, func(context.Context) ([]store.Event, error) { return nil, nil })
	}
	if err := s.audit.flush(ctx); err != nil {
		return nil, err
	}
	events, err := s.store.Events(ctx, query)
	return append([]store.Event{}, events...), err
}

// Chain is the part of the audit that has been found whole.
type Chain struct {
	Entries int64      `json:"entries"`
	Head    store.Link `json:"head"`
}

// VerifyAudit follows the whole chain.
func (s *Service) VerifyAudit(ctx context.Context, caller Caller) (Chain, error) {
	return gated(ctx, s, caller, "audit_verify", nil, operate, func(ctx context.Context) (Chain, error) {
		base, head, err := s.store.VerifyAudit(ctx)
		return Chain{head.Number - base.Number, head}, err
	})
}
