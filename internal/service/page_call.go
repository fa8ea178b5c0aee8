package service

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// pageOptions are the arguments that page tools share.
type pageOptions struct {
	Tab       string `json:"tab"`
	Site      string `json:"site"`
	RequestID string `json:"request_id"`
}

// onTab runs an action under its tab's lock.
func (s *Service) onTab(ctx context.Context, caller Caller, options pageOptions, action actions.Action) Reply {
	var at *site
	if options.Site != "" {
		var err error
		if at, err = s.site(options.Site); err != nil {
			return failed(err)
		}
	}
	t, err := s.tabs.pick(caller.Name, options.Tab, at, func() (*site, error) { return s.site("") })
	if err == nil {
		err = t.take(ctx)
	}
	if err != nil {
		return failed(err)
	}
	defer t.lock.Release(1)
	var reply Reply
	if options.RequestID == "" {
		reply = s.act(ctx, t, action)
	} else {
		reply = s.actOnce(ctx, caller, options.RequestID, t, action)
	}
	if t.page == nil { // it never got a context
		s.tabs.close(t)
		return reply
	}
	if _, isPage := reply.result.(*actions.Page); isPage || options.Tab == newTab {
		reply.Text = "tab " + t.handle + "\n" + reply.Text
	}
	return reply.with("tab", t.handle)
}

func (s *Service) act(ctx context.Context, t *tab, action actions.Action) Reply {
	lostPage := t.page != nil
	page, fresh, err := t.ready(ctx)
	if err != nil {
		return failed(err)
	}
	switch action.(type) {
	case actions.Navigate:
		t.desk.endDraft()
		fresh = false
	case actions.Fill, actions.FillForm:
		err = t.desk.beginDraft()
	}
	if fresh && err == nil {
		err = page.Restart(ctx)
		// A click that was meant for the lost page must not land on another.
		if _, reads := action.(actions.ReadPage); err == nil && lostPage && !reads {
			err = fault.New(fault.NotFound, "the page that this tab showed is gone, and it is at the site's start now").WithHint("Nothing was changed. Start over with navigate.")
		}
	}
	var result actions.Result
	if err == nil {
		result, err = action.Do(ctx, page)
	}
	if fault.Is(err, fault.LoggedOut) && t.desk.site.library.Login != nil {
		t.lost = err
	}
	return replyOf(result, err)
}

// actOnce runs a click, a key or an answer under a request id.
func (s *Service) actOnce(ctx context.Context, caller Caller, requestID string, t *tab, action actions.Action) Reply {
	run := s.newRun(caller, t.desk.site, requestID)
	run.Binds = true
	before := func(ctx context.Context) error {
		return journal{s, run}.Committing(ctx, flows.Progress{Commits: []flows.Commit{{Name: run.Flow, State: flows.Sent}}})
	}
	run.Input = encode(action)
	switch a := action.(type) {
	case actions.Click:
		a.Before = before
		run.Flow, action = "click", a
	case actions.PressKey:
		a.Before = before
		run.Flow, action = "press_key", a
	case actions.AnswerDialog:
		a.Before = before
		run.Flow, action = "answer_dialog", a
		// A prompt may ask for a password. The request id salts what the journal keeps of it.
		run.Input = encode(map[string]any{"accept": a.Accept, "text_sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(requestID+a.Answer)))})
	}
	holder, err := s.claim(ctx, caller, run, store.Repeatable)
	if err != nil {
		return failed(err)
	}
	if holder != nil {
		return replay(holder)
	}
	ctx, release := s.hold(context.WithoutCancel(ctx), run)
	defer release()
	reply := s.act(context.WithoutCancel(ctx), t, action)
	outcome := flows.Outcome{Status: flows.Succeeded, Error: reply.Err, Output: flows.Values{"text": reply.Text, "effect": reply.Data}}
	if reply.Err != nil {
		if outcome.Status, outcome.Output = flows.Unknown, nil; reply.Err.Written == fault.No {
			outcome.Status = flows.Failed
		}
	}
	s.finish(ctx, run, outcome)
	return reply
}

// replay answers with what the first call of a request id got.
func replay(run *store.Run) Reply {
	first := viewOf(run)
	if first.Status == flows.Running {
		return failed(fault.New(fault.Busy, "the request %s is still running", run.RequestID).WithHint("Call again in a moment."))
	}
	if first.Error != nil {
		return failed(first.Error.WithHint("This request id was used, and the action is not repeated. Look the record up, then resolve run %s with: erpclerk runs resolve", run.ID))
	}
	text, _ := first.Output["text"].(string)
	effect, recorded := first.Output["effect"].(map[string]any)
	if !recorded { // a person resolved it
		text, effect = strings.Join(first.Messages, "\n"), map[string]any{}
	}
	reply := Reply{Text: "This request id was used before, so nothing was done again. Its result was:\n" + text, Data: json.RawMessage(encode(effect))}
	return reply.with("replayed", true)
}

func (s *Service) closeTab(ctx context.Context, caller Caller, handle string) Reply {
	t, err := s.tabs.pick(caller.Name, handle, nil, nil)
	if handle == "" && err != nil {
		return Reply{Text: "No tab is open."}
	}
	if err == nil {
		err = t.take(ctx)
	}
	if err != nil {
		return failed(err)
	}
	defer t.lock.Release(1)
	s.tabs.close(t)
	return Reply{Text: "Closed " + t.handle + "."}.with("closed", t.handle)
}
