package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/sheet"
)

func runsCommand(s *settings) *cobra.Command {
	command := listRunsCommand(s, "runs")
	command.Short = "List, show and resolve runs"
	command.AddCommand(listRunsCommand(s, "list"), showRunCommand(s), resolveRunCommand(s))
	return command
}

func listRunsCommand(s *settings, use string) *cobra.Command {
	var (
		status string
		limit  int
	)
	command := &cobra.Command{
		Use:   use,
		Short: "List runs, the newest first",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			statuses := []flows.Status{flows.Succeeded, flows.Failed, flows.Unknown, flows.Partial, flows.Running, flows.Previewed, flows.Awaiting}
			if status != "" && !slices.Contains(statuses, flows.Status(status)) {
				return fault.New(fault.InvalidInput, "--status must be one of %v", statuses)
			}
			return s.withService(command.Context(), false, func(gate *service.Service) error {
				runs, err := gate.ListRuns(command.Context(), s.caller, flows.Status(status), limit)
				if err != nil {
					return err
				}
				return s.print(runs, runTable(runs, limit))
			})
		},
	}
	command.Flags().StringVar(&status, "status", "", "only runs with this `status`, such as unknown")
	command.Flags().IntVar(&limit, "limit", 100, "the most to list")
	return command
}

func runTable(runs []*service.Run, limit int) string {
	if len(runs) == 0 {
		return "No runs."
	}
	rows := [][]string{{"RUN", "STARTED", "STATUS", "CALLER", "SITE", "FLOW", "KEY"}}
	for _, run := range runs {
		rows = append(rows, []string{run.ID, run.Started.Format(time.DateTime), string(run.Status), run.Caller, run.Site, run.Flow, run.Key})
	}
	if len(runs) == limit {
		return sheet.Aligned(rows) + "\nThere may be more: raise --limit."
	}
	return sheet.Aligned(rows)
}

func showRunCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "show RUN",
		Short: "Show a run. With its site's --config, an unknown one is looked up in the ERP again",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return s.withService(command.Context(), false, func(gate *service.Service) error {
				s.caller.Until = time.Now().Add(time.Minute)
				run, err := gate.GetRun(command.Context(), s.caller, service.RunQuery{RunID: args[0]})
				if err != nil {
					return err
				}
				return s.print(run, run.Text()+"\ninput: "+string(run.Input))
			})
		},
	}
}

func resolveRunCommand(s *settings) *cobra.Command {
	var (
		saved, notSaved bool
		set             []string
	)
	command := &cobra.Command{
		Use:     "resolve RUN",
		Short:   "Record what you found in the ERP about an unknown or partial run",
		Example: "  erpclerk runs resolve run_4kq… --saved --set order_number=SO-00412\n  erpclerk runs resolve run_4kq… --not-saved",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			output, err := parseAssignments(set, nil)
			if saved == notSaved {
				err = fault.New(fault.InvalidInput, "give --saved or --not-saved")
			}
			if err != nil {
				return err
			}
			return s.withService(command.Context(), false, func(gate *service.Service) error {
				run, err := gate.Resolve(command.Context(), s.caller, service.Resolution{RunID: args[0], Saved: saved, Output: output})
				if err != nil {
					return err
				}
				return s.print(run, fmt.Sprintf("Run %s is now %s.%s", run.ID, run.Status, map[bool]string{false: " It can be entered again."}[saved]))
			})
		},
	}
	command.Flags().BoolVar(&saved, "saved", false, "the record is in the ERP, whole")
	command.Flags().BoolVar(&notSaved, "not-saved", false, "it is not, so it may be entered again")
	command.Flags().StringArrayVar(&set, "set", nil, "with --saved: one output, as `name=value`")
	return command
}
