package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
)

func workerCommand(s *settings) *cobra.Command {
	var parallel int
	command := &cobra.Command{
		Use:   "worker",
		Short: "Enter the runs that were enqueued in the PostgreSQL store",
		Args:  cobra.NoArgs,
		RunE: s.action(true, func(ctx context.Context, gate *service.Service, _ []string) error {
			if parallel < 1 || parallel > 1000 {
				return fault.New(fault.InvalidInput, "--parallel must be from 1 to 1000")
			}
			return gate.Work(ctx, parallel)
		}),
	}
	command.Flags().IntVar(&parallel, "parallel", 4, "how many runs at once")
	return command
}
