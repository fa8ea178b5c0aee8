package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/suite"
)

func testCommand(s *settings) *cobra.Command {
	var (
		junit, report string
		parallel      int
	)
	command := &cobra.Command{
		Use:   "test [FLOW…]",
		Short: "Replay the cases in the site's tests folder. They stop before the commit, unless the site is a test system",
		RunE: s.action(true, func(ctx context.Context, gate *service.Service, args []string) error {
			cases, err := s.cases(gate)
			if cases = slices.DeleteFunc(cases, func(one suite.Case) bool { return len(args) > 0 && !slices.Contains(args, one.Flow) }); err == nil && len(cases) == 0 {
				err = fault.New(fault.InvalidInput, "there are no cases").WithHint("Put some in the site folder as %s/FLOW.yaml, .csv or .xlsx.", suite.Folder)
			}
			if err != nil {
				return err
			}
			results := suite.Run(ctx, gate, s.caller, cases, max(1, parallel))
			var lines []string
			for _, result := range results {
				lines = append(lines, fmt.Sprintf("%-7s %s: %s (%.1f s)", result.Verdict, result.Flow, result.Name, result.Seconds))
				for _, reason := range result.Reasons {
					lines = append(lines, "        "+result.Place+": "+strings.ReplaceAll(reason, "\n", "\n        "))
				}
			}
			failed := suite.Count(results, suite.Failed)
			lines = append(lines, fmt.Sprintf("%d passed, %d failed, %d skipped. Reports: %s, %s", suite.Count(results, suite.Passed), failed, suite.Count(results, suite.Skipped), report, junit))
			err = cmp.Or(s.print(results, strings.Join(lines, "\n")), writeReport(junit, suite.JUnit, results), writeReport(report, suite.HTML, results))
			if err == nil && failed > 0 {
				return exit(exitFailed)
			}
			return err
		}),
	}
	command.Flags().StringVar(&junit, "junit", filepath.Join("test-results", "junit.xml"), "the JUnit XML `file` to write")
	command.Flags().StringVar(&report, "report", filepath.Join("test-results", "report.html"), "the HTML `file` to write")
	command.Flags().IntVar(&parallel, "parallel", 4, "how many cases at once")
	return command
}

func (s *settings) cases(gate *service.Service) (all []suite.Case, _ error) {
	var problems []error
	for _, site := range gate.Flows(s.caller) {
		if folder := cmp.Or(site.Folder, s.demoFolder); folder != "" {
			cases, err := suite.Load(site, folder)
			all, problems = append(all, cases...), append(problems, err)
		}
	}
	return all, fault.Join(problems...)
}

func writeReport(path string, render func([]suite.Result) ([]byte, error), results []suite.Result) error {
	text, err := render(results)
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o755)); err == nil {
		err = os.WriteFile(path, text, 0o644)
	}
	if err != nil {
		return fault.New(fault.InvalidInput, "the report was not written: %v", err)
	}
	return nil
}
