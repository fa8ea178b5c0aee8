package suite

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shopspring/decimal"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Result is how one case went.
type Result struct {
	Case
	// Verdict is passed, failed, or skipped for a case that only a commit could judge.
	Verdict string   `json:"verdict"`
	Reasons []string `json:"reasons,omitempty"`
	Seconds float64  `json:"seconds"`
	// Run is nil if none began.
	Run *service.Run `json:"run,omitempty"`
}

// The verdicts.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// Run runs the cases side by side. They stop before their commits, unless their site is a test system.
func Run(ctx context.Context, gate *service.Service, caller service.Caller, cases []Case, parallel int) []Result {
	results := make([]Result, len(cases))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, one := range cases {
		group.Go(func() error {
			start, unique := time.Now(), rand.Text()[:8]
			one.Input, one.Output = withUnique(one.Input, unique).(map[string]any), withUnique(one.Output, unique).(map[string]any)
			run, err := gate.Run(ctx, caller, service.RunRequest{Site: one.Site, Flow: one.Flow, Input: one.Input, RequestID: "test-" + unique, DryRun: !one.commits, Trace: true})
			results[i] = Result{Case: one, Run: run, Seconds: time.Since(start).Seconds()}
			results[i].Verdict, results[i].Reasons = judge(one, run, fault.From(err))
			return nil
		})
	}
	_ = group.Wait() // none fails
	return results
}

func judge(one Case, run *service.Run, failure *fault.Error) (verdict string, reasons []string) {
	if run != nil {
		failure = run.Error
	}
	previewed := run != nil && run.Status == flows.Previewed
	switch {
	case failure != nil && failure.Written == fault.No && one.Error != "" &&
		(one.Error == string(failure.Code) && !flows.MissesACaption(failure) || one.Error == failure.Name || strings.Contains(value.Fold(failure.Message), value.Fold(one.Error))):
		return Passed, nil
	case failure != nil:
		return Failed, []string{strings.TrimPrefix(stepOf(run)+": "+failure.Error(), ": ")}
	case one.Error == string(flows.Awaiting) && run.Status == flows.Awaiting:
	case one.Error != "" && previewed:
		return Skipped, []string{fmt.Sprintf("no error %q came before the commit, which is made only on a test system", one.Error)}
	case one.Error != "" || run.Status == flows.Awaiting:
		return Failed, []string{fmt.Sprintf("the run is %s, where %s was expected", run.Status, cmp.Or(one.Error, "a save"))}
	}
	var unjudged []string
	for _, name := range slices.Sorted(maps.Keys(one.Output)) {
		if got, given := run.Output[name]; !given && previewed {
			unjudged = append(unjudged, name)
		} else {
			reasons = append(reasons, differences(name, one.Output[name], got)...)
		}
	}
	switch {
	case reasons != nil:
		return Failed, reasons
	case unjudged != nil && len(unjudged) == len(one.Output):
		return Skipped, []string{"the run gives no " + strings.Join(unjudged, ", ") + " before its commit"}
	case unjudged != nil:
		reasons = []string{"not compared, since the run gives none before its commit: " + strings.Join(unjudged, ", ")}
	}
	return Passed, reasons
}

func stepOf(run *service.Run) string {
	if run == nil {
		return ""
	}
	return run.Step
}

// differences compares the fields that are expected, and lists whole. 12.5 and 12.50 are the same.
func differences(path string, wanted, got any) (found []string) {
	switch typed := wanted.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			found = append(found, differences(path+"."+name, typed[name], fields[name])...)
		}
	case []any:
		items, isList := got.([]any)
		if !isList || len(items) != len(typed) {
			return []string{fmt.Sprintf("%s has %d items, not %d", path, len(items), len(typed))}
		}
		for i := range typed {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i+1), typed[i], items[i])...)
		}
	default:
		want, have := fmt.Sprint(wanted), fmt.Sprint(cmp.Or(got, any("")))
		number, isNumber := value.ParseNumber(want, value.PointOf([]string{want}))
		amount, err := decimal.NewFromString(have)
		if want != have && (!isNumber || err != nil || !strings.ContainsAny(want+have, ".,") || !number.Equal(amount)) {
			return []string{fmt.Sprintf("%s is %q, not %q", path, have, want)}
		}
	}
	return found
}
