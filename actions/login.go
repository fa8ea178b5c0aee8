package actions

import (
	"context"
	"net/url"
	"slices"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// lostLogin reports a login prompt where the action should have led somewhere else.
func (t *Tab) lostLogin(ctx context.Context, effect *Effect) error {
	if t.LoggingIn || effect.Dialog != nil {
		return nil
	}
	lost, err := t.showsLogin(ctx, effect)
	if err != nil || !lost {
		return err
	}
	failure := fault.New(fault.LoggedOut, "the login has ended").WithHint("Log in again and start the form over. Do not answer this prompt: it may replay the last action.")
	if t.site.LogsIn() {
		failure.Hint = "The next call logs in again. Start the form over with navigate."
	}
	return failure
}

func (t *Tab) showsLogin(ctx context.Context, effect *Effect) (bool, error) {
	if t.site.LogsIn() {
		if !effect.moved && !effect.loaded && len(effect.Messages) == 0 && len(t.view.passwords()) == 0 {
			return t.page.Traffic().Unauthorized, nil
		}
		return t.LoggedOut(ctx)
	}
	// The caller logged in by hand. A 401, or a password prompt in answer to a filled form, means that this has ended.
	prompt := len(t.view.passwords()) > 0
	traffic := t.page.Traffic()
	lost := t.pastLogin && effect.clicked && (traffic.Unauthorized || prompt && traffic.Posted && effect.moved)
	if lost {
		t.typedPassword = false
	}
	t.pastLogin = t.typedPassword && !prompt
	return lost, nil
}

// LoggedOut reports whether the page, as last seen, looks as the site file says that a lost login does.
func (t *Tab) LoggedOut(ctx context.Context) (bool, error) {
	sign := t.site.LoggedOut
	if t.page.Traffic().Unauthorized || sign.Field == "" && sign.Text == "" && len(t.view.passwords()) > 0 {
		return true, nil
	}
	if sign.Text != "" {
		if shown, err := t.Shows(ctx, sign.Text); shown || err != nil {
			return shown, err
		}
	}
	return slices.ContainsFunc(t.view.worlds, func(seen worldView) bool { return seen.prompted }), nil
}

// TypedPassword reports whether a password field has been filled on the tab.
func (t *Tab) TypedPassword() bool { return t.typedPassword }

// AwaitLogin waits while a person logs in: until the prompt that the page has shown is gone, or until done closes.
func (t *Tab) AwaitLogin(ctx context.Context, done <-chan struct{}) error {
	for asked := false; ; {
		var asks bool
		err := t.look(ctx, func(ctx context.Context) (err error) {
			if err = t.observe(ctx, &Effect{}); err == nil {
				asks, _, err = t.LoginRefused(ctx)
			}
			return err
		})
		address, _ := url.Parse(t.page.Address())
		// A login of several steps has pages with no password on them, but none of those has menus.
		if asked = asked || asks; asked && !asks && err == nil && address != nil && config.Origin(address) == config.Origin(t.site.URL) && t.showsMenus(ctx) {
			return nil
		}
		if !t.Alive() || ctx.Err() != nil {
			return fault.New(fault.LoggedOut, "the window closed before the login was done")
		}
		select {
		case <-done:
			if asks {
				return fault.New(fault.LoggedOut, "the page still asks for a login, so none was saved")
			}
			return err
		default:
			_ = t.eachWorld(ctx, func(world *browser.World) error { return world.Call(ctx, "nextChange", nil, nil) }) // an interruption is a change too
			_, _ = t.page.AwaitAnswer(ctx)
		}
	}
}

func (t *Tab) showsMenus(ctx context.Context) bool {
	page, err := t.lookAtPage(ctx, ReadPage{})
	return err == nil && (len(page.Menus) > 2 || len(page.Fields) == 0 && len(page.Buttons) > 2)
}

// LoginRefused reports whether the page that a login ended on shows that it failed: it still asks, or it is a dead end
// with a message. It returns what that page says.
func (t *Tab) LoginRefused(ctx context.Context) (refused bool, says []string, err error) {
	asks, err := t.LoggedOut(ctx)
	if err != nil {
		return false, nil, err
	}
	page, err := t.lookAtPage(ctx, ReadPage{})
	if err != nil {
		return false, nil, err
	}
	deadEnd := len(page.Messages) > 0 && len(page.Buttons)+len(page.Menus)+len(page.Tables) == 0
	if deadEnd && page.Prose != "" {
		page.Messages = append(page.Messages, shorten(page.Prose, maxValue))
	}
	return asks || deadEnd || len(t.view.passwords()) > 0, page.Messages, nil
}
