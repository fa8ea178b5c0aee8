package service

import (
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
)

// site is one version of a site's files. Its station outlives it as long as only flows change.
type site struct {
	*config.Site
	*station
	library *flows.Library
	// guarded are the buttons that page tools may press only with approval.
	guarded []string
	cache   *lru.Cache[string, *flows.Kept] // nil if no flow asks for one
}

func (s *Service) loadSite(folder string, old *site) (*site, error) {
	described, err := config.Load(folder, s.options.Env)
	if err != nil {
		return nil, err
	}
	return s.newSite(described, old)
}

func (s *Service) newSite(described *config.Site, old *site) (*site, error) {
	described.Origins = append(described.Origins, s.options.Origins...)
	library, err := flows.Load(described)
	if err != nil {
		return nil, err
	}
	made := &site{Site: described, library: library, guarded: slices.Clone(described.Buttons.Approve)}
	for _, flow := range library.Flows {
		if flow.Publish && slices.ContainsFunc(s.builtIn, func(tool *Tool) bool { return tool.Name == flow.Name }) {
			return nil, fault.New(fault.InvalidInput, "%s:1: a published flow cannot have the name of a built-in tool; rename its file", flow.Path)
		}
		if flow.Guarded() {
			made.guarded = append(made.guarded, flow.Commits...)
		}
		if flow.Cache > 0 && made.cache == nil {
			made.cache, _ = lru.New[string, *flows.Kept](maxCached) // it fails only for no size
		}
	}
	for caller, accounts := range s.options.Policy.Accounts {
		if user, tied := accounts[described.Name]; tied && described.AccountIndex(user) < 0 {
			return nil, fault.New(fault.InvalidInput, "the policy ties %s to the account %s, which the site %s does not have", caller, user, described.Name)
		}
	}
	if old != nil && old.Text == described.Text {
		made.station = old.station
		return made, nil
	}
	made.station, err = newStation(s, described, library)
	return made, err
}

// scopeOf keeps a test system's runs apart from production's.
func scopeOf(s *config.Site) string {
	return strings.TrimSpace(config.Origin(s.URL) + secret.HideInURL(strings.TrimSuffix(s.URL.RequestURI(), "/")) + " " + s.Company)
}

// accountsOf returns the account that the caller is tied to or else those that nobody is.
func (s *site) accountsOf(caller string) ([]int, error) {
	tied := s.service.options.Policy.Accounts
	if user, own := tied[caller][s.Name]; own {
		return []int{s.AccountIndex(user)}, nil
	}
	var free []int
	for index := range max(1, len(s.Accounts)) {
		if !slices.ContainsFunc(slices.Collect(maps.Values(tied)), func(accounts map[string]string) bool {
			return accounts[s.Name] != "" && s.AccountIndex(accounts[s.Name]) == index
		}) {
			free = append(free, index)
		}
	}
	if free == nil {
		return nil, fault.New(fault.Denied, "every account of %s is tied to another caller", s.Name)
	}
	return free, nil
}

// shown adds to captions what the site shows in their place.
func (s *site) shown(captions []string) (all []string) {
	for _, caption := range captions {
		all = append(all, slices.Compact([]string{caption, s.Caption(caption)})...)
	}
	return all
}

// flowRules are those of a run. A flow that commits must see every row, or its lookup could miss a record.
func (s *site) flowRules(role *access.Role, readOnly bool) actions.Rules {
	rules := actions.Rules{Forbid: s.shown(s.Buttons.Forbid), Approve: s.shown(s.Buttons.Approve), Scripted: true}
	if readOnly && len(role.View.Rows) > 0 {
		rules.Rows = map[string][]string{}
		for column, cells := range role.View.Rows {
			rules.Rows[column], rules.Rows[s.Caption(column)] = cells, cells
		}
	}
	return rules
}

// tabRules are those of page tools.
func (s *site) tabRules(role *access.Role) actions.Rules {
	rules := s.flowRules(role, true)
	rules.Scripted, rules.Approve, rules.Hide, rules.ReadOnly = false, s.shown(s.guarded), s.shown(role.View.Hide), !role.Has(access.Write)
	switch {
	case rules.ReadOnly || rules.Withholds():
		rules.MenusOnly = fmt.Sprintf("the role %s goes only where menus and named pages lead", role.Name)
	case len(rules.Forbid)+len(rules.Approve) > 0:
		rules.MenusOnly = "this site guards some of its buttons"
	}
	return rules
}

// foldersOf keeps each caller's files apart.
func (s *Service) foldersOf(caller string) actions.Folders {
	own := ""
	if caller != Local {
		own = "@" + url.QueryEscape(caller)
	}
	return actions.Folders{Uploads: s.options.Uploads, Tables: filepath.Join(s.folder("tables"), own), Downloads: filepath.Join(s.folder("downloads"), own)}
}
