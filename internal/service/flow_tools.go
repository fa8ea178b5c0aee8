package service

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// siteFlow is a flow of a site.
type siteFlow struct {
	*flows.Flow
	site *site
}

func (f siteFlow) allows(role *access.Role) bool {
	return role.AllowsSite(f.site.Name) && role.AllowsFlow(f.Name, f.ReadOnly)
}

func (s *site) flows() (all []siteFlow) {
	for _, name := range slices.Sorted(maps.Keys(s.library.Flows)) {
		all = append(all, siteFlow{s.library.Flows[name], s})
	}
	return all
}

func (s *Service) sitesNamed(caller Caller, name string) ([]*site, error) {
	if name == "" {
		return s.catalog.Load().sitesOf(caller), nil
	}
	at, err := s.site(caller, name)
	if err != nil {
		return nil, err
	}
	return []*site{at}, nil
}

// flowsOf lists the flows that the caller may run, on one site or on all.
func (s *Service) flowsOf(caller Caller, siteName string) (all []siteFlow, err error) {
	sites, err := s.sitesNamed(caller, siteName)
	for _, at := range sites {
		all = append(all, slices.DeleteFunc(at.flows(), func(flow siteFlow) bool { return !flow.allows(caller.Role) })...)
	}
	return all, err
}

func (s *Service) findFlow(caller Caller, siteName, name string) (found siteFlow, _ error) {
	sites, err := s.sitesNamed(caller, siteName)
	if err != nil {
		return found, err
	}
	var names []string
	for _, at := range sites {
		if flow := at.library.Flows[name]; flow != nil {
			found, names = siteFlow{flow, at}, append(names, at.Name)
		}
	}
	switch {
	case len(names) > 1:
		return found, fault.New(fault.Ambiguous, "%d sites have a flow %s", len(names), name).WithCandidates(names[:min(len(names), 50)]).WithHint("Name one with site.")
	case len(names) == 1 && !found.allows(caller.Role):
		return found, caller.denied("run " + name)
	case len(names) == 1:
		return found, nil
	}
	all, _ := s.flowsOf(caller, siteName) // the site has been found
	for _, flow := range all {
		names = append(names, flow.Name)
	}
	return found, fault.New(fault.NotFound, "there is no flow %.100q", name).WithCandidates(value.Nearest(fmt.Sprintf("%.100s", name), names, 10))
}

// Flow returns a flow, and the encoding that its site names for CSV files, to a caller that prepares its input.
func (s *Service) Flow(caller Caller, siteName, name string) (flow *flows.Flow, encoding string, err error) {
	found, err := s.findFlow(caller, siteName, name)
	if err != nil {
		s.Refuse(caller.Name, "run_flow", json.RawMessage(encode(RunRequest{Flow: name, Site: siteName})), fault.From(err).Code)
		return nil, "", err
	}
	return found.Flow, found.site.Encoding, nil
}

type listFlowsArguments struct {
	Site string `json:"site,omitempty"`
	Flow string `json:"flow,omitempty" jsonschema:"Get this one's whole input schema"`
}

type flowSummary struct {
	Name        string             `json:"name"`
	Site        string             `json:"site"`
	Description string             `json:"description"`
	ReadOnly    bool               `json:"read_only"`
	Inputs      []string           `json:"inputs"`
	Schema      *jsonschema.Schema `json:"input_schema,omitempty"`
}

func (f siteFlow) summary(withSchema bool) flowSummary {
	schema := f.Inputs.Schema()
	summary := flowSummary{Name: f.Name, Site: f.site.Name, Description: f.Description, ReadOnly: f.ReadOnly, Inputs: append([]string{}, schema.PropertyOrder...)}
	if withSchema {
		summary.Schema = schema
	}
	return summary
}

func (s *Service) listFlows(_ context.Context, caller Caller, in listFlowsArguments) Reply {
	all, err := s.flowsOf(caller, in.Site)
	if in.Flow != "" && err == nil {
		all = make([]siteFlow, 1)
		all[0], err = s.findFlow(caller, in.Site, in.Flow)
	}
	if err != nil {
		return failed(err)
	}
	summaries, lines := []flowSummary{}, []string{}
	for _, flow := range all {
		summary := flow.summary(in.Flow != "")
		effect := map[bool]string{true: "reads", false: "writes"}[flow.ReadOnly]
		lines = append(lines, fmt.Sprintf("%s(%s) on %s, %s: %s", flow.Name, strings.Join(summary.Inputs, ", "), flow.site.Name, effect, flow.Description))
		if summaries = append(summaries, summary); summary.Schema != nil {
			lines = append(lines, encode(summary.Schema))
		}
	}
	if len(lines) == 0 {
		lines = append(lines, "There are no flows. Work the pages with navigate.")
	}
	return Reply{Text: strings.Join(lines, "\n")}.with("flows", summaries)
}

func (s *Service) runFlowTool(ctx context.Context, caller Caller, request RunRequest) Reply {
	run, err := s.run(ctx, caller, request)
	return runReply(caller, run, err)
}

func (s *Service) getRunTool(ctx context.Context, caller Caller, query RunQuery) Reply {
	run, err := s.getRun(ctx, caller, query)
	return runReply(caller, run, err)
}

func runReply(caller Caller, run *Run, err error) Reply {
	if err != nil {
		return refusal(err)
	}
	reply := Reply{Text: run.text(caller.Asks), Data: json.RawMessage(encode(run)), Err: run.Error, run: run.ID, status: run.Status}
	if run.Status == flows.Previewed {
		reply.PNG, _ = os.ReadFile(run.Screenshot) // the path is in the result either way
	}
	return reply
}

// runSchema fits errors too: the official client checks those against it.
func runSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{
		"run_id": {Type: "string"}, "status": {Type: "string"}, "output": {Type: "object"}, "error": {Type: "object"},
	}}
}

var notInToolNames = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func (s *Service) flowTools(known *catalog) []*Tool {
	var all []siteFlow
	for _, name := range known.names {
		all = append(all, known.sites[name].flows()...)
	}
	shared := schemaOf[RunRequest]()
	all = slices.DeleteFunc(all, func(flow siteFlow) bool { return !flow.Publish })
	count := map[string]int{}
	for _, flow := range all {
		count[flow.Name]++
	}
	var tools []*Tool
	for _, flow := range all {
		tool := &Tool{Name: flow.Name, Description: flow.Description, Input: flow.Inputs.Schema(), Output: runSchema(), allows: flow.allows, checksItself: true}
		if count[flow.Name] > 1 {
			tool.Name = notInToolNames.ReplaceAllString(flow.site.Name, "_") + "_" + flow.Name
		}
		if !flow.ReadOnly {
			tool.Effect = MayStore
			for _, name := range []string{"request_id", "dry_run"} {
				tool.Input.Properties[name], tool.Input.PropertyOrder = shared.Properties[name], append(tool.Input.PropertyOrder, name)
			}
		}
		tool.handle = func(ctx context.Context, caller Caller, arguments json.RawMessage) Reply {
			var (
				input   map[string]any
				options struct {
					RequestID string `json:"request_id"`
					DryRun    bool   `json:"dry_run"`
				}
			)
			if err := decode(arguments, &input, &options); err != nil {
				return failed(err)
			}
			delete(input, "request_id")
			delete(input, "dry_run")
			return s.runFlowTool(ctx, caller, RunRequest{Flow: flow.Name, Site: flow.site.Name, Input: input, RequestID: options.RequestID, DryRun: options.DryRun})
		}
		tools = append(tools, tool)
	}
	return tools
}
