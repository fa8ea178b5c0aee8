package actions

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Navigate opens a page.
type Navigate struct {
	To string `json:"to" jsonschema:"A URL, a path (/login.pl), a page named in the site file, or a menu path (Order Entry > Sales Order)"`
}

var looksLikeURL = regexp.MustCompile(`^(/|\.\.?/|[?#]|[a-zA-Z][a-zA-Z0-9+.-]*:\S)|^[\w./~%-]+\.[a-z]{2,6}([?#].*)?$`)

// Do implements Action. Its result is the page.
func (a Navigate) Do(ctx context.Context, t *Tab) (Result, error) {
	effect, err := t.Navigate(ctx, a.To)
	if err != nil {
		return nil, err
	}
	page := effect.Page
	if page == nil {
		page = blankPage(effect.Dialog)
	}
	for _, message := range effect.Messages {
		if !slices.Contains(page.Messages, message) {
			page.Messages = append(page.Messages, message)
		}
	}
	page.Downloads = effect.Downloads
	return page, nil
}

// Navigate goes to a URL, a path, a named page or a menu path.
func (t *Tab) Navigate(ctx context.Context, to string) (*Effect, error) {
	to = strings.TrimSpace(to)
	named, isNamed := t.site.Pages[to]
	if isNamed {
		to = named
	}
	if to == "" {
		return nil, fault.New(fault.InvalidInput, "to is empty").WithHint("Give a URL, a path such as /, a named page, or a menu path.")
	}
	t.filled = ledger{}
	if looksLikeURL.MatchString(to) {
		if t.rules.MenusOnly != "" && !isNamed && to != "/" && to != t.site.URL.String() {
			return nil, fault.New(fault.Denied, "an address can make an ERP write, and %s", t.rules.MenusOnly).
				WithCandidates(slices.Sorted(maps.Keys(t.site.Pages))).WithHint("Give a menu path, or a page that is named under pages in the site file.")
		}
		return t.open(ctx, browser.Home{Address: to})
	}
	path := mapped(strings.Split(to, ">"), func(item string) string { return t.site.Caption(strings.TrimSpace(item)) })
	// A record's own toolbar can pass for a menu, so a caller who may only read starts where no record is open.
	if t.opened && t.page.Dialog() == nil && t.page.Windows() == 1 && (!t.rules.ReadOnly || !t.used) {
		effect, err := t.followMenu(ctx, path)
		// A login made by hand may not survive going home, so the menu on show is all there is.
		if !errors.Is(err, errIgnored) && (!fault.Is(err, fault.NotFound) || t.Sent()) || !t.site.LogsIn() {
			return effect, err
		}
	}
	if err := t.Restart(ctx); err != nil {
		return nil, err
	}
	return t.followMenu(ctx, path)
}

// Restart loads the site's home anew. The tab is then as if unused.
func (t *Tab) Restart(ctx context.Context) error {
	if t.opened && strings.Contains(t.home.Address, "#") { // else only the address would change
		ctx, cancel := context.WithTimeout(ctx, t.limit(ctx))
		defer cancel()
		err := t.page.Open(ctx, "about:blank")
		if err == nil {
			err = t.page.AwaitLoads(ctx)
		}
		if err != nil {
			return t.explain(ctx, err, false)
		}
	}
	_, err := t.open(ctx, t.home)
	t.used = err != nil
	return err
}

// SetHome says where the site's menus are. With no address, they are at the site's URL.
func (t *Tab) SetHome(home browser.Home) { t.home = home }

// AsHome returns the page on show as a home. Its address may hold a secret.
func (t *Tab) AsHome(ctx context.Context) (home browser.Home, err error) {
	err = t.look(ctx, func(ctx context.Context) error {
		worlds, err := t.page.Worlds(ctx)
		if err == nil {
			home, err = ask[browser.Home](ctx, worlds[0], "asHome", nil)
		}
		return err
	})
	return home, err
}

func (t *Tab) open(ctx context.Context, to browser.Home) (*Effect, error) {
	reference, err := url.Parse(to.Address)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%q is not a URL", to.Address)
	}
	address := t.site.URL.ResolveReference(reference)
	if !t.site.Allows(address) {
		return nil, t.foreign(address)
	}
	t.opened, t.inPlace, t.worked = true, false, false
	return t.carryOn(ctx, func(ctx context.Context, effect *Effect) error {
		effect.moved = true
		return t.page.OpenHome(ctx, browser.Home{Address: address.String(), Frameset: to.Frameset})
	})
}
