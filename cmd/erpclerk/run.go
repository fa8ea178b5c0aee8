package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/sheet"
)

type runFlags struct {
	request                  service.RunRequest
	input, result, encoding  string
	dateFormat, numberFormat string
	set                      []string
	parallel                 int
	check                    bool
}

func runCommand(s *settings) *cobra.Command {
	f := &runFlags{}
	command := &cobra.Command{
		Use:   "run FLOW",
		Short: "Run a flow once, or for each order of a spreadsheet",
		Example: `  erpclerk run find_sales_order --config examples/sql-ledger --set po_number=PO-1
  erpclerk run create_sales_order --config examples/sql-ledger --input orders.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			f.request.Flow, f.request.DeriveID = args[0], true
			if s.enqueue && !command.Flags().Changed("parallel") {
				f.parallel = 100 // the workers and the site's limits set the pace
			}
			return s.withService(command.Context(), true, func(gate *service.Service) error { return f.run(command.Context(), s, gate) })
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.input, "input", "", "a .json `file` for one run, or a .csv or .xlsx file for a batch")
	flags.StringArrayVar(&f.set, "set", nil, "one input, as `name=value`; a list is JSON")
	flags.StringVar(&f.request.RequestID, "request-id", "", "the `id` that makes a repeat harmless (default: from the flow's key)")
	flags.BoolVar(&f.request.DryRun, "dry-run", false, "fill the form, show what would be saved, and stop")
	flags.BoolVar(&f.request.Refresh, "refresh", false, "read anew what is cached")
	flags.BoolVar(&s.enqueue, "enqueue", false, "leave the runs to workers, and wait for them")
	flags.StringVar(&f.request.Site, "site", "", "the site's `name`, if several have the flow")
	flags.BoolVar(&f.check, "check", false, "batch: only check the file")
	flags.StringVar(&f.result, "result", "", "batch: the result `file` (default: NAME.result.csv beside the input)")
	flags.IntVar(&f.parallel, "parallel", 4, "batch: how many orders at once")
	flags.StringVar(&f.encoding, "encoding", "", "the `encoding` of a CSV or JSON file that is not UTF-8, such as gbk")
	flags.StringVar(&f.dateFormat, "date-format", "", "batch: the `pattern` of dates that could be read two ways, such as dd/mm/yyyy")
	flags.StringVar(&f.numberFormat, "number-format", "", "batch: an `example` for numbers that could be read two ways: 1,000.00 or 1.000,00")
	return command
}

func (f *runFlags) run(ctx context.Context, s *settings, gate *service.Service) error {
	flow, siteEncoding, err := gate.Flow(s.caller, f.request.Site, f.request.Flow)
	if err != nil {
		return err
	}
	set, err := parseAssignments(f.set, flow.Inputs)
	if err != nil {
		return err
	}
	switch strings.ToLower(filepath.Ext(f.input)) {
	case ".csv", ".tsv", ".txt", ".xlsx":
		if f.encoding == "" {
			f.encoding = siteEncoding
		}
		return f.runBatch(ctx, s, gate, flow, set)
	case ".xls", ".ods":
		return fault.New(fault.InvalidInput, "%s is in a format that is not read", f.input).WithHint("Save it as .xlsx or .csv.")
	}
	if f.request.Input, err = readInput(f.input, f.encoding); err != nil {
		return err
	}
	maps.Copy(f.request.Input, set)
	run, err := gate.Run(ctx, s.caller, f.request)
	if err != nil {
		return err
	}
	if err := s.print(run, run.Text()); err != nil {
		return err
	}
	return exitFor(run.Status)
}

func exitFor(status flows.Status) error {
	switch status {
	case flows.Succeeded, flows.Previewed:
		return nil
	case flows.Unknown, flows.Partial, flows.Running:
		return exit(exitUnknown)
	default:
		return exit(exitFailed)
	}
}

func parseAssignments(assignments []string, inputs flows.Inputs) (map[string]any, error) {
	values := map[string]any{}
	for _, assignment := range assignments {
		name, text, found := strings.Cut(assignment, "=")
		if !found {
			return nil, fault.New(fault.InvalidInput, "--set %s is not name=value", assignment)
		}
		var given any = text
		if in := inputs.Named(name); in != nil {
			if name = in.Name; in.Type == flows.TypeList {
				if err := decodeJSON("--set "+name, []byte(text), &given); err != nil {
					return nil, err
				}
			}
		}
		values[name] = given
	}
	return values, nil
}

func readInput(path, encoding string) (map[string]any, error) {
	input := map[string]any{}
	if path == "" {
		return input, nil
	}
	text, err := sheet.ReadText(path, encoding)
	if err != nil {
		return nil, err
	}
	if err := decodeJSON(filepath.Base(path), text, &input); err != nil {
		return nil, err
	}
	if input == nil {
		return nil, fault.New(fault.InvalidInput, "%s:1: the file holds null, not the inputs", filepath.Base(path))
	}
	return input, nil
}

// decodeJSON keeps numbers as written, and names the line of a fault.
func decodeJSON(name string, text []byte, target any) error {
	failure := func(offset int64, reason any) error {
		return fault.New(fault.InvalidInput, "%s:%d: %v", name, 1+bytes.Count(text[:min(int(offset), len(text))], []byte("\n")), reason)
	}
	// The standard decoder would take the last of two values for one name, and ignore what follows the end.
	var (
		syntax   *jsontext.SyntacticError
		mistyped *json.UnmarshalTypeError
	)
	strict := jsontext.NewDecoder(bytes.NewReader(text))
	if _, err := strict.ReadValue(); errors.As(err, &syntax) {
		return failure(syntax.ByteOffset, strings.TrimSuffix(fmt.Sprintf("%v, at %s", syntax.Err, syntax.JSONPointer), ", at "))
	} else if err != nil {
		return failure(0, "there is no JSON in it")
	}
	if _, err := strict.ReadToken(); !errors.Is(err, io.EOF) {
		return failure(strict.InputOffset(), "more follows the end of the JSON value")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(target)
	if errors.As(err, &mistyped) {
		return failure(mistyped.Offset, "it must be one object with the inputs by name; for several orders, use a .csv or .xlsx file")
	}
	return err
}
