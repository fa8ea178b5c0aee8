package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/batch"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/sheet"
	"github.com/erpclerk/erpclerk/internal/value"
)

// maxListed is how many orders that are not in are named on the screen. The result file has all.
const maxListed = 50

func (f *runFlags) batchOptions(set map[string]any) (batch.Options, error) {
	options := batch.Options{Encoding: f.encoding, Set: set, Point: value.PointOf([]string{f.numberFormat})}
	var ok bool
	options.Date, ok = value.ParseDateFormat(f.dateFormat)
	switch {
	case f.dateFormat != "" && !ok:
		return options, fault.New(fault.InvalidInput, "--date-format %s is not a pattern such as dd/mm/yyyy", f.dateFormat)
	case f.numberFormat != "" && options.Point == 0:
		return options, fault.New(fault.InvalidInput, "--number-format must be 1,000.00 or 1.000,00")
	case f.request.RequestID != "":
		return options, fault.New(fault.InvalidInput, "--request-id is for one run; a batch makes each order's id from its key")
	case f.parallel < 1:
		return options, fault.New(fault.InvalidInput, "--parallel must be 1 or more")
	}
	return options, nil
}

func (f *runFlags) runBatch(ctx context.Context, s *settings, gate *service.Service, flow *flows.Flow, set map[string]any) error {
	options, err := f.batchOptions(set)
	if err != nil {
		return err
	}
	orders, err := batch.Read(f.input, flow, options)
	if err != nil {
		return err
	}
	if f.check {
		return s.print(map[string]any{"orders": batch.Checked(flow, orders)}, fmt.Sprintf("%s is good: %d orders.", f.input, len(orders)))
	}
	path, err := f.prepareResult()
	if err != nil {
		return err
	}
	bars := io.Discard
	if isTerminal(os.Stderr) {
		bars = os.Stderr
	}
	progress := mpb.New(mpb.WithOutput(bars))
	bar := progress.AddBar(int64(len(orders)), mpb.PrependDecorators(decor.CountersNoUnit("%d / %d orders")), mpb.AppendDecorators(decor.AverageETA(decor.ET_STYLE_GO)))
	results := batch.Enter(ctx, gate, s.caller, batch.Job{Request: f.request, Orders: orders, Parallel: f.parallel, OnResult: func(batch.Result) { bar.Increment() }})
	bar.Abort(false)
	progress.Wait()
	saveErr := sheet.Save(path, batch.Table(flow, results))
	summary, worst := summarise(filepath.Base(f.input), results)
	if err := s.print(map[string]any{"status": worst, "counts": counts(results), "result_file": path, "orders": results}, summary+"\nResults: "+path); err != nil {
		return err
	}
	if saveErr != nil {
		return saveErr
	}
	return exitFor(worst)
}

// prepareResult finds out before the first order, not after the last, whether the result file can be written.
func (f *runFlags) prepareResult() (string, error) {
	path := f.result
	if path == "" {
		path = strings.TrimSuffix(f.input, filepath.Ext(f.input)) + ".result.csv"
	}
	input, _ := os.Stat(f.input)
	if existing, err := os.Stat(path); err == nil && os.SameFile(existing, input) {
		return "", fault.New(fault.InvalidInput, "--result names the input file")
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".erpclerk-*")
	if err != nil {
		return "", fault.New(fault.InvalidInput, "the result file %s cannot be written", path).WithHint("Name another with --result. Nothing was entered.")
	}
	_ = probe.Close()
	return path, os.Remove(probe.Name())
}

func counts(results []batch.Result) map[flows.Status]int {
	count := map[flows.Status]int{}
	for _, result := range results {
		count[result.Status]++
	}
	return count
}

func summarise(file string, results []batch.Result) (text string, worst flows.Status) {
	var lines, totals []string
	earlier := 0
	for _, result := range results {
		if result.Earlier && result.Status == flows.Succeeded {
			earlier++
		}
		if result.Reason != "" && result.Status != batch.NotRun && len(lines) < maxListed {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s:%d: %s: %s %s", file, result.Lines[0], result.Status, result.Reason, result.RunID)))
		}
	}
	count := counts(results)
	for _, status := range []flows.Status{flows.Previewed, flows.Succeeded, flows.Awaiting, batch.NotRun, batch.Conflict, flows.Failed, flows.Running, flows.Partial, flows.Unknown} {
		if count[status] > 0 {
			totals, worst = append(totals, fmt.Sprintf("%d %s", count[status], status)), status
		}
	}
	lines = append(lines, fmt.Sprintf("%d orders: %s.", len(results), strings.Join(totals, ", ")))
	if earlier > 0 {
		lines = append(lines, fmt.Sprintf("%d were in from an earlier run.", earlier))
	}
	if count[batch.NotRun]+count[flows.Failed] > 0 {
		lines = append(lines, "The same command enters only what is missing.")
	}
	if count[flows.Awaiting] > 0 {
		lines = append(lines, "Those that await approval are listed by: erpclerk approve")
	}
	if count[flows.Unknown]+count[flows.Partial] > 0 {
		lines = append(lines, "Look the unknown and partial ones up in the ERP, then: erpclerk runs resolve RUN --saved, or --not-saved")
	}
	return strings.Join(lines, "\n"), worst
}
