package service

import (
	"context"
	"encoding/json"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Fields is read_page, with each control's internal name.
func (s *Service) Fields(ctx context.Context, caller Caller, within string) Reply {
	return s.inspect(ctx, caller, "fields", actions.ReadPage{Within: within, Names: true})
}

// Why tells what a caption could mean on the caller's tab, and what is chosen.
func (s *Service) Why(ctx context.Context, caller Caller, label, within string) Reply {
	return s.inspect(ctx, caller, "why", actions.Why{Label: label, Within: within})
}

func (s *Service) inspect(ctx context.Context, caller Caller, name string, action actions.Action) Reply {
	return s.pass(ctx, caller, name, json.RawMessage(encode(action)), func(ctx context.Context) Reply {
		if !caller.Role.AllowsTool("read_page", access.Read) {
			return failed(caller.denied("read pages"))
		}
		return s.onTab(ctx, caller, name, pageOptions{}, action)
	})
}

// SiteFlows is a site and the flows of it that a caller may run.
type SiteFlows struct {
	*config.Site
	Flows []*flows.Flow
}

// Flows lists the caller's sites with their flows, for a caller that prepares their input.
func (s *Service) Flows(caller Caller) (all []SiteFlows) {
	for _, at := range s.catalog.Load().sitesOf(caller) {
		one := SiteFlows{Site: at.Site}
		own, _ := s.flowsOf(caller, at.Name) // the site is the caller's
		for _, flow := range own {
			one.Flows = append(one.Flows, flow.Flow)
		}
		all = append(all, one)
	}
	return all
}

// Survey walks a flow up to its commit, and reports how the ERP has drifted from it.
func (s *Service) Survey(ctx context.Context, caller Caller, asked RunRequest) ([]flows.Drift, error) {
	whole := func(c Caller) bool { return c.Role.View.Whole() }
	return gated(ctx, s, caller, "check", asked, whole, func(ctx context.Context) ([]flows.Drift, error) {
		flow, err := s.findFlow(caller, asked.Site, asked.Flow)
		if err != nil {
			return nil, err
		}
		input, err := s.checkInput(caller, flow, asked.Input)
		if err != nil {
			return nil, fault.From(err).WithHint("Give each input an example, or the flow a test case.")
		}
		request, err := flow.site.requestFor(ctx, flow.Flow)
		if err != nil {
			return nil, err
		}
		done, err := flow.site.admit(ctx, caller.Name, reading)
		if err != nil {
			return nil, err
		}
		defer done(nil)
		at := &desk{site: flow.site, caller: caller.Name, rules: flow.site.flowRules(caller.Role, false), writes: func() bool { return !flow.ReadOnly }}
		defer at.leave(false)
		request.Desk = at
		var drifts []flows.Drift
		err = json.Unmarshal(s.secretsOf(caller.Name).HideJSON([]byte(encode(flow.Survey(ctx, input, request)))), &drifts)
		return drifts, err
	})
}
