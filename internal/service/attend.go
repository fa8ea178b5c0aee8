package service

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/browser/pool"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/flows/draft"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// attendLimit ends a tab that a person has walked away from.
const attendLimit = 2 * time.Hour

// Attend asks for a tab that a person works: to record a flow of that name or, with none, to log in.
type Attend struct {
	Site string `json:"site,omitempty"`
	Flow string `json:"flow,omitempty"`
	User string `json:"user,omitempty"` // to log in as; the site's first by default
	// OnStep hears of each recorded step. It may be nil.
	OnStep func(string) `json:"-"`
}

type attendance struct {
	Attend
	finish      func()
	stop, ended chan struct{}
	draft       *Draft // set, with err, when ended closes
	err         error
}

// Attend opens a tab for a person, and returns its handle once it can be used. It lasts until Finish, or until its window closes.
func (s *Service) Attend(ctx context.Context, caller Caller, asked Attend) (string, error) {
	return gated(ctx, s, caller, map[bool]string{true: "login", false: "record"}[asked.Flow == ""], asked, operate, func(ctx context.Context) (string, error) {
		at, err := s.site(caller, asked.Site)
		if err == nil && asked.Flow != "" {
			err = flows.CheckName(asked.Flow)
		}
		if err != nil {
			return "", err
		}
		a, ready := &attendance{Attend: asked, stop: make(chan struct{}), ended: make(chan struct{})}, make(chan struct{})
		a.finish = sync.OnceFunc(func() { close(a.stop) })
		s.tabs.mu.Lock()
		t := s.tabs.add(caller.Name, at, a)
		t.lock.TryAcquire(1) // nobody else knows of it yet
		s.tabs.mu.Unlock()
		s.attended.Store(t.handle, a)
		s.work.Go(func() {
			defer close(a.ended)
			defer s.tabs.close(t)
			ctx, cancel := context.WithTimeout(s.life, attendLimit)
			defer cancel()
			if asked.Flow == "" {
				a.err = s.logInByHand(ctx, t, func() { close(ready) })
			} else {
				a.draft, a.err = s.record(ctx, caller, t, func() { close(ready) })
			}
		})
		select {
		case <-ready:
			return t.handle, nil
		case <-a.ended:
			return "", a.err
		case <-ctx.Done():
			a.finish()
			return "", ctx.Err()
		}
	})
}

// Finish waits for an attended tab to end, after ending it if now is set. A recording gives its flow.
func (s *Service) Finish(ctx context.Context, caller Caller, handle string, now bool) (*Draft, error) {
	found, known := s.attended.Load(handle)
	if !known || !operate(caller) {
		return nil, fault.New(fault.NotFound, "there is no such recording or login")
	}
	a := found.(*attendance)
	if now {
		a.finish()
	}
	select {
	case <-a.ended:
		return a.draft, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Service) record(ctx context.Context, caller Caller, t *tab, ready func()) (*Draft, error) {
	t.desk.rules = t.site.tabRules(caller.Role)
	if err := s.tabs.seat(ctx, t); err != nil {
		return nil, err
	}
	page, _, err := t.ready(ctx)
	if err == nil {
		err = t.desk.beginDraft(ctx, true)
	}
	if err != nil {
		return nil, err
	}
	a := t.attended
	steps, err := page.Record(ctx, a.stop, ready, func(step actions.Step) {
		facts := map[string]any{"site": t.site.Name, "step": step.Kind, "field_label": step.Label, "value": step.Value}
		s.audit.add(entry{caller: caller.Name, tool: "recorded", arguments: []byte(encode(facts)), outcome: "ok", at: time.Now(), plain: true})
		if a.OnStep != nil {
			a.OnStep(fmt.Sprintf("%s %s %s%s", step.Kind, step.Label, step.Value, map[bool]string{true: "  (no caption leads to this control)"}[step.Unsure]))
		}
	})
	if err != nil {
		return nil, err
	}
	return s.writeDraft(t.caller, t.site, a.Flow, steps, draft.Options{}, true)
}

// logInByHand shows the site to a person, and saves the login once its prompt has gone or they say that they are in.
func (s *Service) logInByHand(ctx context.Context, t *tab, ready func()) error {
	at, a := t.site, t.attended
	if !at.LogsIn() || a.User != "" && at.AccountIndex(a.User) < 0 {
		return fault.New(fault.InvalidInput, "the site %s has no login, or no such account", at.Name).WithHint("For a captcha or a QR code, say login: manual in its file.")
	}
	user := cmp.Or(a.User, at.Accounts[0].User)
	own, err := s.browser.NewContext(ctx, at.profile())
	if err != nil {
		return err
	}
	defer own.Close()
	window, err := own.NewPage(ctx)
	if err != nil {
		return err
	}
	page := actions.NewTab(window, at.Site, s.secretsOf(t.caller))
	page.LoggingIn = true
	t.shown.Store(page)
	if err := page.Restart(ctx); err != nil {
		return err
	}
	ready()
	if err := page.AwaitLogin(ctx, a.stop); err != nil {
		return err
	}
	login, err := at.capture(ctx, page, own, user, time.Now())
	if err != nil {
		return err
	}
	record, err := at.openRecord(ctx, user)
	if err != nil {
		return err
	}
	defer record.close()
	clear(record.Refusals)
	record.Logins, record.Recipe = []*pool.Login{login}, ""
	return record.save(ctx)
}
