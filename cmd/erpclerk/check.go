package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/suite"
)

func checkCommand(s *settings) *cobra.Command {
	var live bool
	command := &cobra.Command{
		Use:   "check",
		Short: "Validate site, flow, case and policy files. With --live, find what an ERP upgrade has changed",
		Args:  cobra.NoArgs,
		RunE: s.action(true, func(ctx context.Context, gate *service.Service, _ []string) error {
			cases, err := s.cases(gate)
			if err != nil {
				return err
			}
			sites, count, walked, drifts := gate.Flows(s.caller), 0, 0, []suite.Drift{}
			for _, site := range sites {
				if count += len(site.Flows); live {
					found, its := suite.Survey(ctx, gate, s.caller, site, cases)
					drifts, walked = append(drifts, found...), walked+its
				}
			}
			lines := []string{fmt.Sprintf("The files are good: %d sites, %d flows, %d cases.", len(sites), count, len(cases))}
			for _, drift := range drifts {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s\n  in %s of %s, at %s\n  %s", drift.Kind, drift.Message, strings.Join(drift.Flows, ", "), drift.Site, drift.Step, drift.Fix)))
				err = exit(exitFailed)
			}
			if live {
				lines = append(lines, fmt.Sprintf("Walked %d flows up to their commits: %d findings.", walked, len(drifts)))
			}
			return cmp.Or(s.print(map[string]any{"sites": len(sites), "flows": count, "cases": len(cases), "drift": drifts}, strings.Join(lines, "\n")), err)
		}),
	}
	command.Flags().BoolVar(&live, "live", false, "walk each flow in the ERP up to its commit")
	return command
}
