package suite

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
)

// Drift is one change of an ERP, with the flows that it breaks.
type Drift struct {
	flows.Drift
	Site  string   `json:"site"`
	Flows []string `json:"flows"`
}

// Survey walks a site's flows up to their commits, each with the input of its first case or else its examples.
// One that only other flows use is walked as part of those.
func Survey(ctx context.Context, gate *service.Service, caller service.Caller, site service.SiteFlows, cases []Case) (drifts []Drift, walked int) {
	for _, flow := range site.Flows {
		input := exampleOf(flow.Inputs)
		if at := slices.IndexFunc(cases, func(one Case) bool { return one.Site == site.Name && one.Flow == flow.Name && one.Error == "" }); at >= 0 {
			input = withUnique(cases[at].Input, rand.Text()[:8]).(map[string]any)
		} else if flow.Called && !flow.Publish {
			continue
		}
		walked++
		found, err := gate.Survey(ctx, caller, service.RunRequest{Site: site.Name, Flow: flow.Name, Input: input})
		if failure := fault.From(err); failure != nil {
			found = []flows.Drift{{Kind: "failed", Message: failure.Message, Fix: failure.Hint}}
		}
		for _, one := range found {
			at := slices.IndexFunc(drifts, func(other Drift) bool {
				return other.Kind == one.Kind && cmp.Or(other.Caption, other.Message) == cmp.Or(one.Caption, one.Message)
			})
			if at < 0 {
				at, drifts = len(drifts), append(drifts, Drift{Drift: one, Site: site.Name})
			}
			drifts[at].Flows = append(drifts[at].Flows, flow.Name)
		}
	}
	return drifts, walked
}

// exampleOf gives optional inputs their examples too, so that their fields are looked for.
func exampleOf(inputs flows.Inputs) map[string]any {
	example := map[string]any{}
	for _, in := range inputs {
		switch {
		case in.Of != nil:
			example[in.Name] = []any{exampleOf(in.Of)}
		case in.Example != "" && in.Type == flows.TypeList:
			example[in.Name] = []any{in.Example}
		case in.Example != "":
			example[in.Name] = in.Example
		case in.Type == flows.TypeDate:
			example[in.Name] = time.Now().Format(time.DateOnly)
		case in.Needed() && in.Options != nil:
			example[in.Name] = in.Options[0]
		case in.Needed():
			example[in.Name] = cmp.Or(map[flows.Type]string{flows.TypeDecimal: "1", flows.TypeInteger: "1", flows.TypeBool: "true"}[in.Type], "CHECK")
		}
	}
	return example
}
