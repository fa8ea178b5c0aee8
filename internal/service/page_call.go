package service

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// pageOptions are the arguments that page tools share.
type pageOptions struct {
	Tab       string `json:"tab"`
	Site      string `json:"site"`
	RequestID string `json:"request_id"`
}

// takeTab returns the tab that a call means, locked. Opens says that the call may open one.
func (s *Service) takeTab(ctx context.Context, caller Caller, options pageOptions, opens bool) (t *tab, err error) {
	var (
		at   *site
		only func() (*site, error)
	)
	if options.Site != "" {
		if at, err = s.site(caller, options.Site); err != nil {
			return nil, err
		}
	}
	if opens {
		only = func() (*site, error) { return s.site(caller, "") }
	}
	if caller.Remote && options.Tab == "" { // several agents may share a token
		return nil, fault.New(fault.InvalidInput, "tab is missing").WithHint("Give the tab that navigate returned.")
	}
	if t, err = s.tabs.pick(caller.Name, options.Tab, at, only); err == nil {
		err = t.take(ctx)
	}
	return t, err
}

// onTab runs an action under its tab's lock.
func (s *Service) onTab(ctx context.Context, caller Caller, tool string, options pageOptions, action actions.Action) Reply {
	if _, navigates := action.(actions.Navigate); navigates && caller.Remote && options.Tab == "" {
		options.Tab = newTab
	}
	t, err := s.takeTab(ctx, caller, options, true)
	if err != nil {
		return failed(err)
	}
	defer t.lock.Release(1)
	isNew := t.page == nil
	// A tab keeps its context, but what it may do follows the site's files as they are now.
	now, err := s.site(caller, t.site.Name)
	if err == nil {
		err = s.tabs.seat(ctx, t)
	}
	var reply Reply
	if err == nil {
		t.desk.rules = now.tabRules(caller.Role)
		err = now.confirmedPress(caller, action, options.RequestID)
	}
	switch {
	case err != nil:
		reply = refusal(err)
	case options.RequestID == "":
		reply = s.act(ctx, caller, tool, t, action)
	default:
		reply = s.actOnce(ctx, caller, options.RequestID, t, action)
	}
	if t.page == nil || isNew && caller.Remote && reply.Err != nil { // the caller would not know to close it
		s.tabs.close(t)
		return reply
	}
	if _, isPage := reply.result.(*actions.Page); isPage && caller.Asks || options.Tab == newTab {
		reply.Text = "tab " + t.handle + "\n" + reply.Text
	}
	return reply.with("tab", t.handle)
}

// refusal is failed, for an error that may be a question.
func refusal(err error) Reply {
	var asked question
	if errors.As(err, &asked) {
		return Reply{Question: string(asked)}
	}
	return failed(err)
}

// act runs an action that has no request id. What a press sends is audited before it leaves.
func (s *Service) act(ctx context.Context, caller Caller, tool string, t *tab, action actions.Action) Reply {
	kind := onPage
	t.desk.guard = nil
	switch action.(type) {
	case actions.Navigate:
		kind = reading
	case actions.Click, actions.PressKey, actions.AnswerDialog:
		t.desk.guard = sync.OnceValue(func() error {
			facts := encode(map[string]any{"site": t.site.Name, "tool": tool, "press": action})
			return s.audit.now(context.WithoutCancel(ctx), entry{caller: caller.Name, tool: "send", arguments: json.RawMessage(facts), outcome: "sending"})
		})
		if held := t.desk.lease; held != nil && held.Context().Unwatched() {
			if err := t.desk.guard(); err != nil {
				return failed(err)
			}
		}
	}
	done, err := t.site.admit(ctx, caller.Name, kind)
	if err != nil {
		return failed(err)
	}
	result, err := t.do(ctx, action)
	done(err)
	if now := s.catalog.Load().sites[t.site.Name]; now != nil && t.desk.guard != nil && t.page != nil && t.page.Sent() {
		now.dropCached(ctx)
	}
	return replyOf(caller, result, err)
}

func (t *tab) do(ctx context.Context, action actions.Action) (actions.Result, error) {
	unseen := t.page == nil || t.lost != nil
	result, err := t.attempt(ctx, action)
	// A tab that has shown nothing yet has nothing to lose by a login that had ended, or a page that had.
	lostUnseen := fault.Is(err, fault.LoggedOut) && t.lost != nil && unseen
	if _, navigates := action.(actions.Navigate); lostUnseen || navigates && fault.Is(err, fault.Unavailable) && fault.From(err).Written == fault.No && t.page != nil && !t.page.Alive() {
		if unseen {
			t.page = nil
		}
		result, err = t.attempt(ctx, action)
	}
	if err == nil {
		t.trace = append(t.trace[max(0, len(t.trace)-maxTrace):], t.page.Steps(action, result)...)
	}
	if t.desk.lease != nil {
		t.desk.lease.Context().Guard(nil)
	}
	return result, err
}

func (t *tab) attempt(ctx context.Context, action actions.Action) (result actions.Result, err error) {
	lostPage := t.page != nil
	page, fresh, err := t.ready(ctx)
	if err != nil {
		return nil, err
	}
	switch action.(type) {
	case actions.Navigate:
		t.desk.endDraft()
		fresh = false
	case actions.Fill, actions.FillForm:
		err = t.desk.beginDraft(ctx, true)
	}
	if fresh && err == nil {
		err = page.Restart(ctx)
		// A click that was meant for the lost page must not land on another.
		if _, reads := action.(actions.ReadPage); err == nil && lostPage && !reads {
			err = fault.New(fault.NotFound, "the page that this tab showed is gone, and it is at the site's start now").WithHint("Nothing was changed. Start over with navigate.")
		}
	}
	if err == nil {
		result, err = action.Do(ctx, page)
	}
	if fault.Is(err, fault.LoggedOut) && t.site.LogsIn() {
		t.lost = err
	}
	return result, err
}

func (s *Service) closeTab(ctx context.Context, caller Caller, handle string) Reply {
	t, err := s.takeTab(ctx, caller, pageOptions{Tab: handle}, false)
	if handle == "" && fault.Is(err, fault.NotFound) {
		return Reply{Text: "No tab is open."}
	}
	if err != nil {
		return failed(err)
	}
	defer t.lock.Release(1)
	s.tabs.close(t)
	return Reply{Text: "Closed " + t.handle + "."}.with("closed", t.handle)
}
