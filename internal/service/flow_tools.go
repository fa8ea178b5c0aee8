package service

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// siteFlow is a flow of a site.
type siteFlow struct {
	*flows.Flow
	site *site
}

func (s *Service) flowsOf(siteName string) ([]siteFlow, error) {
	names := s.siteNames()
	if siteName != "" {
		if _, err := s.site(siteName); err != nil {
			return nil, err
		}
		names = []string{siteName}
	}
	var all []siteFlow
	for _, name := range names {
		library := s.sites[name].library
		for _, flow := range slices.Sorted(maps.Keys(library.Flows)) {
			all = append(all, siteFlow{library.Flows[flow], s.sites[name]})
		}
	}
	return all, nil
}

func (s *Service) findFlow(siteName, name string) (siteFlow, error) {
	all, err := s.flowsOf(siteName)
	if err != nil {
		return siteFlow{}, err
	}
	var (
		found        []siteFlow
		names, sites []string
	)
	for _, flow := range all {
		if names = append(names, flow.Name); flow.Name == name {
			found, sites = append(found, flow), append(sites, flow.site.Name)
		}
	}
	switch len(found) {
	case 0:
		return siteFlow{}, fault.New(fault.NotFound, "there is no flow %q", name).WithCandidates(value.Nearest(name, names, 10))
	case 1:
		return found[0], nil
	}
	return siteFlow{}, fault.New(fault.Ambiguous, "%d sites have a flow %s", len(found), name).WithCandidates(sites).WithHint("Name one with site.")
}

// Flow returns a flow, and the encoding that its site names for CSV files, to a caller that prepares its input.
func (s *Service) Flow(_ Caller, siteName, name string) (flow *flows.Flow, encoding string, err error) {
	found, err := s.findFlow(siteName, name)
	if err != nil {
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

func (s *Service) listFlows(_ context.Context, _ Caller, in listFlowsArguments) Reply {
	all, err := s.flowsOf(in.Site)
	if in.Flow != "" && err == nil {
		all = make([]siteFlow, 1)
		all[0], err = s.findFlow(in.Site, in.Flow)
	}
	if err != nil {
		return failed(err)
	}
	summaries, lines := []flowSummary{}, []string{}
	for _, flow := range all {
		schema := flow.Inputs.Schema()
		summary := flowSummary{Name: flow.Name, Site: flow.site.Name, Description: flow.Description, ReadOnly: flow.ReadOnly, Inputs: append([]string{}, schema.PropertyOrder...)}
		effect := map[bool]string{true: "reads", false: "writes"}[flow.ReadOnly]
		lines = append(lines, fmt.Sprintf("%s(%s) on %s, %s: %s", flow.Name, strings.Join(summary.Inputs, ", "), flow.site.Name, effect, flow.Description))
		if in.Flow != "" {
			summary.Schema, lines = schema, append(lines, encode(schema))
		}
		summaries = append(summaries, summary)
	}
	if len(lines) == 0 {
		lines = append(lines, "There are no flows. Work the pages with navigate.")
	}
	return Reply{Text: strings.Join(lines, "\n")}.with("flows", summaries)
}

func (s *Service) runFlowTool(ctx context.Context, caller Caller, request RunRequest) Reply {
	return runReply(s.Run(ctx, caller, request))
}

func (s *Service) getRunTool(ctx context.Context, caller Caller, query RunQuery) Reply {
	return runReply(s.GetRun(ctx, caller, query))
}

func runReply(run *Run, err error) Reply {
	if err != nil {
		return failed(err)
	}
	return Reply{Text: run.Text(), Data: json.RawMessage(encode(run)), Err: run.Error, PNG: run.preview}
}

// runSchema fits errors too: the official client checks those against it.
func runSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{
		"run_id": {Type: "string"}, "status": {Type: "string"}, "output": {Type: "object"}, "error": {Type: "object"},
	}}
}

var notInToolNames = regexp.MustCompile(`[^A-Za-z0-9_-]`)

func (s *Service) flowTools() []*Tool {
	all, _ := s.flowsOf("") // it fails only for a site's name
	all = slices.DeleteFunc(all, func(flow siteFlow) bool { return !flow.Publish })
	count := map[string]int{}
	for _, flow := range all {
		count[flow.Name]++
	}
	var tools []*Tool
	for _, flow := range all {
		tool := &Tool{Name: flow.Name, Description: flow.Description, Input: flow.Inputs.Schema(), Output: runSchema(), checksItself: true}
		if count[flow.Name] > 1 {
			tool.Name = notInToolNames.ReplaceAllString(flow.site.Name, "_") + "_" + flow.Name
		}
		if !flow.ReadOnly {
			tool.Effect = MayStore
			shared := schemaOf[RunRequest]()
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
