package actions

import (
	"context"
	"net/url"
	"slices"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
)

// Rules are what the tab's user may not see or do. The script gets them too: see inpage/src/rules.ts.
type Rules struct {
	Hide []string            `json:"hide,omitempty"`
	Rows map[string][]string `json:"rows,omitempty"`
	// Forbid and Approve are captions of buttons.
	Forbid  []string `json:"forbid,omitempty"`
	Approve []string `json:"approve,omitempty"`

	// MenusOnly, if set, is why addresses may not be opened.
	MenusOnly string `json:"-"`
	ReadOnly  bool   `json:"-"`
	// Scripted says that the keys come from a flow, whose author knows what they do.
	Scripted bool `json:"-"`
}

// Withholds reports whether anything is kept from the user's eyes.
func (r Rules) Withholds() bool { return len(r.Hide)+len(r.Rows) > 0 }

// Serve readies the tab for a user.
func (t *Tab) Serve(site *config.Site, rules Rules, folders Folders, secrets *secret.Masker) {
	if rules.Withholds() || t.rules.Withholds() {
		if !slices.Equal(rules.Hide, t.rules.Hide) || len(rules.Rows) != len(t.rules.Rows) {
			t.view, t.tables = view{}, nil // they were seen with other eyes
		}
	}
	t.site, t.rules, t.folders, t.secrets = site, rules, folders, secrets
	t.page.SetRules(rules)
	t.page.KeepDownloadsIn(folders.Downloads)
}

// guarded is a Guarded of inpage/src/find/guard.ts.
type guarded struct {
	Caption   string
	Forbidden bool
}

func (t *Tab) passGuard(ctx context.Context, guard *guarded, approve func(context.Context) error) error {
	switch {
	case guard == nil:
		return nil
	case guard.Forbidden:
		return fault.New(fault.Denied, "the site forbids %q", guard.Caption).WithHint("Nothing was clicked.")
	case approve == nil:
		return fault.New(fault.Denied, "%q needs approval", guard.Caption).
			WithHint("Nothing was clicked. Use the flow that saves with it, or click it with a request_id, which asks an approver.")
	}
	if err := approve(ctx); err != nil {
		return err
	}
	// The script's trap must let this one press through. Serve sets it again.
	lifted := t.rules
	lifted.Approve = slices.DeleteFunc(slices.Clone(lifted.Approve), func(caption string) bool { return caption == guard.Caption })
	t.page.SetRules(lifted)
	return t.eachWorld(ctx, func(world *browser.World) error { return tell(ctx, world, "rearmKeys", nil) })
}

// passKey refuses a key that could stand for a guarded button. What a page does with a shortcut cannot be seen beforehand.
func (t *Tab) passKey(ctx context.Context, key browser.Key) error {
	if len(t.rules.Forbid)+len(t.rules.Approve) == 0 || t.rules.Scripted || key.OnlyMoves() {
		return nil
	}
	if key.IsShortcut() {
		return fault.New(fault.Denied, "the site guards some of its buttons, and a shortcut could stand for one").WithHint("No key was pressed. Click the button.")
	}
	shown, err := t.texts(ctx, "guardedOnPage")
	if err == nil && len(shown) > 0 {
		return fault.New(fault.Denied, "the key could press %q, which the site guards", shown[0]).WithHint("No key was pressed. Click the button that you mean.")
	}
	return err
}

// heldBack reports what the rules stopped during an action.
func (t *Tab) heldBack(effect *Effect) error {
	traffic := t.page.Traffic()
	if address, err := url.Parse(t.page.Address()); err == nil && address.Host != "" && !t.site.Allows(address) && slices.Contains(traffic.Foreign, address.Scheme+"://"+address.Host) {
		return t.foreign(address)
	}
	for _, origin := range traffic.Foreign {
		if told := "not loaded, since it is not an origin of the site: " + origin; !slices.Contains(t.thrown, told) {
			effect.Messages, t.thrown = append(effect.Messages, told), append(t.thrown, told)
		}
	}
	if effect.tripped != "" {
		return fault.New(fault.Denied, "that would have pressed %q, which the site guards", effect.tripped)
	}
	return traffic.Stopped
}

func (t *Tab) foreign(address *url.URL) error {
	if address.Host == "" {
		return fault.New(fault.Denied, "%s: is not an origin of the site %s, and cannot be one", address.Scheme, t.site.Name)
	}
	if address.User != nil {
		return fault.New(fault.Denied, "an address of %s with a login in it is not opened", config.Origin(address))
	}
	return fault.New(fault.Denied, "%s is not an origin of the site %s", config.Origin(address), t.site.Name).
		WithHint("Add it under origins in the site file, or with --allow-origin.")
}
