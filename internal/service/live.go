package service

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// liveLimit bounds one picture or touch of a live view.
const liveLimit = 10 * time.Second

// TabInfo is an open tab.
type TabInfo struct {
	Handle string `json:"tab"`
	Site   string `json:"site"`
	Caller string `json:"caller"`
	// Purpose is record or login, for a tab that a person works.
	Purpose string `json:"purpose,omitempty"`
}

// Tabs lists the caller's tabs, and everybody's for an admin.
func (s *Service) Tabs(caller Caller) []TabInfo {
	all := []TabInfo{}
	for _, t := range s.tabs.all() {
		if info := (TabInfo{Handle: t.handle, Site: t.site.Name, Caller: t.caller}); t.shown.Load() != nil && t.watchableBy(caller) {
			if t.attended != nil {
				info.Purpose = map[bool]string{true: "login", false: "record"}[t.attended.Flow == ""]
			}
			all = append(all, info)
		}
	}
	return all
}

func (t *tab) watchableBy(caller Caller) bool {
	return (t.caller == caller.Name || operate(caller)) && caller.Role.AllowsSite(t.site.Name)
}

func (s *Service) watched(caller Caller, handle string) (*tab, error) {
	if !caller.Role.View.Whole() || !caller.Role.AllowsTool("screenshot", access.Read) {
		return nil, caller.denied("see pictures")
	}
	for _, t := range s.tabs.all() {
		if t.handle == handle && t.shown.Load() != nil && t.watchableBy(caller) {
			return t, nil
		}
	}
	return nil, fault.New(fault.NotFound, "there is no such tab")
}

// Watch pictures a tab, also in the middle of a call. Its PNG is empty while the page changes.
func (s *Service) Watch(ctx context.Context, caller Caller, handle string) (sight actions.Sight, err error) {
	t, err := s.watched(caller, handle)
	if err != nil {
		return sight, err
	}
	if _, known := t.watchers.LoadOrStore(caller.Name, true); !known {
		s.audit.add(entry{caller: caller.Name, tool: "watch", arguments: json.RawMessage(encode(map[string]string{"tab": handle, "of": t.caller})), outcome: "ok", at: time.Now()})
	}
	ctx, cancel := context.WithTimeout(ctx, liveLimit)
	defer cancel()
	if sight, err = actions.Watch(ctx, t.shown.Load().Browser()); errors.Is(err, browser.ErrInterrupted) || fault.Is(err, fault.Internal) {
		return actions.Sight{}, nil
	}
	return sight, err
}

// Touch is a person's input to a tab.
type Touch = actions.Touch

// Touch sends a person's input. A raw key can stand for any button, so on a site that guards some it takes an admin.
func (s *Service) Touch(ctx context.Context, caller Caller, handle string, touch Touch) error {
	told := map[string]any{"tab": handle, "at": touch.At, "key": touch.Key, "characters": len(touch.Text)} // the text may be a password
	if len([]rune(touch.Key)) == 1 {
		delete(told, "key")
	}
	may := func(c Caller) bool {
		return c.Role.AllowsTool("click", access.Write) && c.Role.AllowsTool("fill_erp_field", access.Write) && c.Role.AllowsTool("press_key", access.Write)
	}
	_, err := gated(ctx, s, caller, "touch", told, may, func(ctx context.Context) (none struct{}, _ error) {
		t, err := s.watched(caller, handle)
		if err != nil {
			return none, err
		}
		now, err := s.site(caller, t.site.Name)
		if err != nil {
			return none, err
		}
		if len(now.guarded)+len(now.Buttons.Forbid) > 0 && !operate(caller) {
			return none, caller.denied("work a page by hand on a site that guards buttons")
		}
		ctx, cancel := context.WithTimeout(ctx, liveLimit)
		defer cancel()
		if t.attended == nil {
			if err := t.take(ctx); err != nil {
				return none, err
			}
			defer t.lock.Release(1)
		}
		if touch.Text == "" && touch.Scroll == 0 { // it may be a commit
			if err := s.audit.now(ctx, entry{caller: caller.Name, tool: "send", arguments: json.RawMessage(encode(told)), outcome: "sending"}); err != nil {
				return none, err
			}
			defer now.dropCached(ctx)
		}
		if err := touch.Send(ctx, t.shown.Load().Browser()); !errors.Is(err, browser.ErrInterrupted) {
			return none, err
		}
		return none, nil
	})
	return err
}
