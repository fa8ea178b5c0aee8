package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/service"
)

func doctorCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the store, the browser, the fonts, and each site with its logins",
		Args:  cobra.NoArgs,
		RunE: s.action(false, func(ctx context.Context, gate *service.Service, _ []string) error {
			findings, err := gate.Doctor(ctx, s.caller)
			if err != nil {
				return err
			}
			var lines []string
			for _, finding := range findings {
				if lines = append(lines, finding.Text()); finding.Problem != "" {
					err = exit(exitFailed)
				}
			}
			return cmp.Or(s.print(findings, strings.Join(lines, "\n")), err)
		}),
	}
}
