package batch

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
)

// The statuses that only an order of a batch has.
const (
	NotRun   flows.Status = "not_run"  // the batch did not come to it
	Conflict flows.Status = "conflict" // the ERP or another run has a record of its key
)

// giveUpAfter is how many orders in a row may find the ERP or its login down before the rest are left for later.
const giveUpAfter = 20

// Result is how one order ended.
type Result struct {
	Order
	Status  flows.Status `json:"status"`
	RunID   string       `json:"run_id,omitempty"`
	Output  flows.Values `json:"output,omitempty"`
	Reason  string       `json:"reason,omitempty"`
	Earlier bool         `json:"entered_earlier,omitempty"`
}

// Job is a batch to enter.
type Job struct {
	Request  service.RunRequest // all but the input
	Orders   []Order
	Parallel int
	OnResult func(Result) // called from several goroutines
}

// Enter runs the orders and returns a result for each, in their order. One that fails does not stop the others.
// When ctx ends, commits in flight finish and the rest are not run.
func Enter(ctx context.Context, gate *service.Service, caller service.Caller, job Job) []Result {
	results := make([]Result, len(job.Orders))
	var (
		group errgroup.Group
		down  atomic.Int32
	)
	group.SetLimit(job.Parallel)
	for i, order := range job.Orders {
		results[i] = Result{Order: order, Status: NotRun}
		if ctx.Err() != nil || down.Load() >= giveUpAfter {
			continue
		}
		group.Go(func() error {
			request := job.Request
			request.Input, request.DeriveID = order.Input, true
			run, err := gate.Run(ctx, caller, request)
			failure := results[i].record(run, err)
			if failure != nil && results[i].Status == flows.Failed && (failure.Code == fault.Unavailable || failure.Code == fault.LoggedOut) {
				down.Add(1)
			} else {
				down.Store(0)
			}
			job.OnResult(results[i])
			return nil
		})
	}
	_ = group.Wait() // none fails
	return results
}

func (r *Result) record(run *service.Run, err error) *fault.Error {
	failure := fault.From(err)
	if r.Status = flows.Failed; run != nil {
		r.Status, r.RunID, r.Output, r.Earlier, failure = run.Status, run.ID, run.Output, run.Replayed, run.Error
	}
	if failure != nil {
		r.Reason = strings.Join(strings.Fields(string(failure.Code)+": "+failure.Message), " ")
		if failure.Code == fault.Cancelled && r.Status == flows.Failed {
			r.Status = NotRun
		}
		// "Failed" would say that it is not in the ERP.
		if r.Status == flows.Failed && (failure.Code == fault.Conflict || failure.Holder != nil) {
			r.Status = Conflict
		}
		if holder := failure.Holder; holder != nil {
			if r.RunID = holder.RunID; holder.Status == string(flows.Unknown) || holder.Status == string(flows.Partial) {
				r.Status = flows.Status(holder.Status)
			}
		}
	}
	return failure
}

// Table lays the results out for the result file: the key, the status, the outputs and the reason.
func Table(flow *flows.Flow, results []Result) [][]string {
	seen := map[string]bool{}
	for _, result := range results {
		for name := range result.Output {
			seen[name] = true
		}
	}
	outputs := slices.Sorted(maps.Keys(seen))
	rows := [][]string{slices.Concat([]string{"line"}, flow.Key, []string{"status"}, outputs, []string{"reason", "run_id"})}
	for _, result := range results {
		row := []string{strconv.Itoa(result.Lines[0])}
		for _, name := range flow.Key {
			row = append(row, cellOf(result.Input[name]))
		}
		row = append(row, string(result.Status))
		for _, name := range outputs {
			row = append(row, cellOf(result.Output[name]))
		}
		rows = append(rows, append(row, result.Reason, result.RunID))
	}
	return rows
}

func cellOf(v any) string {
	switch v.(type) {
	case nil:
		return ""
	case string, bool:
		return fmt.Sprint(v)
	}
	text, _ := json.Marshal(v) // it came from JSON
	return string(text)
}
