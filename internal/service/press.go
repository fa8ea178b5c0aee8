package service

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
	"github.com/erpclerk/erpclerk/internal/value"
)

var savingKey = regexp.MustCompile(`(?i)enter|return|^f\d|(control|ctrl|alt|meta)\+`)

// confirmedPress is confirmed for a press that has a request id, is on a button that a flow commits with, or is of a key that can stand for one.
func (s *site) confirmedPress(caller Caller, action actions.Action, requestID string) error {
	click, clicks := action.(actions.Click)
	key, _ := action.(actions.PressKey)
	saves := s.Confirm && (requestID != "" || savingKey.MatchString(key.Key))
	for _, flow := range s.library.Flows {
		saves = saves || clicks && s.Confirm && slices.ContainsFunc(flow.Buttons, func(button string) bool { return value.SameCaption(s.Caption(button), s.Caption(click.Label)) })
	}
	if _, answers := action.(actions.AnswerDialog); !saves || answers {
		return nil
	}
	return s.confirmed(caller, "The form on the page, by "+encode(action))
}

var errAwaiting = errors.New("awaiting approval")

// actOnce runs a click, a key or an answer under a request id. It is a write, with a run of its own.
func (s *Service) actOnce(ctx context.Context, caller Caller, requestID string, t *tab, action actions.Action) Reply {
	run := s.newRun(caller, t.site, requestID)
	run.Binds, run.Input = true, string(s.secretsOf(caller.Name).HideJSON([]byte(encode(action))))
	book := &journal{service: s, site: t.site, run: run}
	silent := func() bool { return true }
	before := func(ctx context.Context) error {
		silent = t.page.Silence()
		return book.Committing(ctx, flows.Progress{Commits: []flows.Commit{{Name: run.Flow, State: flows.Sent}}})
	}
	var waiting *flows.Outcome
	switch a := action.(type) {
	case actions.Click:
		a.Before, a.Approve = before, func(ctx context.Context) error {
			if _, err := t.page.Undone(ctx); err != nil { // it looks at the form anew
				return err
			}
			form := t.page.Values()
			if digest := flows.Digest(form); digest != approvalOf(run).granted() {
				waiting = &flows.Outcome{Status: flows.Awaiting, Preview: form}
				run.Approval = encode(approval{Digest: digest, Lasts: t.site.ApprovalExpires, Press: true})
				return errAwaiting
			}
			return nil
		}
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
		if taken, _ := s.store.Take(ctx, holder, s.owner); !taken { // only one that has been approved is
			return s.replay(caller, holder)
		}
		*run = *holder
	}
	reply := s.press(ctx, caller, book, t, action)
	if waiting != nil {
		return runReply(caller, s.viewFor(caller, s.finish(ctx, run, *waiting)), nil)
	}
	if reply.Err != nil && reply.Err.Written == fault.No && run.Progress != "" && !silent() { // as by a WebSocket
		reply = replyOf(caller, reply.result, reply.Err.WithWritten(fault.Unknown).WithHint(actions.HintUnknown))
	}
	outcome := flows.Outcome{Status: flows.Succeeded, Error: reply.Err, Output: flows.Values{"text": reply.Text, "effect": reply.Data}}
	if reply.Err != nil {
		if outcome.Status, outcome.Output = flows.Unknown, nil; reply.Err.Written == fault.No {
			outcome.Status = flows.Failed
		}
	}
	s.finish(ctx, run, outcome)
	reply.run = run.ID
	return reply
}

func (s *Service) press(ctx context.Context, caller Caller, book *journal, t *tab, action actions.Action) Reply {
	ctx, held := s.hold(ctx, book.run)
	defer held.release()
	// The places among the writes may all be held by runs that wait for this tab's draft.
	done, err := t.site.admit(ctx, caller.Name, map[bool]load{true: writing, false: reading}[t.desk.draft == nil])
	if err != nil {
		return failed(err)
	}
	var result actions.Result
	if err = t.desk.beginWrite(ctx); err == nil {
		book.locks, t.desk.guard = t.desk.locks, held.check
		result, err = t.do(context.WithoutCancel(ctx), action)
		t.desk.endWrite()
	}
	done(err)
	t.site.dropCached(ctx)
	return replyOf(caller, result, err)
}

// replay answers with what the first call of a request id got.
func (s *Service) replay(caller Caller, run *store.Run) Reply {
	first := viewOf(run)
	switch {
	case first.Status == flows.Awaiting:
		return runReply(caller, s.viewFor(caller, run), nil)
	case first.Status == flows.Running:
		return failed(fault.New(fault.Busy, "the request %s is still running", run.RequestID).WithRetry(0))
	case first.Error != nil:
		return replyOf(caller, nil, first.Error.WithHint("This request id was used, and the action is not repeated. Look the record up, then resolve run %s with: erpclerk runs resolve", run.ID))
	}
	text, _ := first.Output["text"].(string)
	effect, recorded := first.Output["effect"].(map[string]any)
	if !recorded || run.Role != caller.Role.Name { // a person resolved it, or it was seen with other eyes
		text, effect = strings.Join(first.Messages, "\n"), map[string]any{}
	}
	reply := Reply{Text: "This request id was used before, so nothing was done again. Its result was:\n" + text, Data: json.RawMessage(encode(effect)), run: run.ID}
	return reply.with("replayed", true)
}
