package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/service"
)

func approveCommand(s *settings) *cobra.Command {
	var decision service.Decision
	command := &cobra.Command{
		Use:     "approve [RUN]",
		Short:   "Approve or reject a run that waits, with an approver's token. With no run, list those that wait",
		Example: "  ERPCLERK_TOKEN=… erpclerk approve\n  ERPCLERK_TOKEN=… erpclerk approve run_4kq… --reject --reason 'wrong customer'",
		Args:    cobra.MaximumNArgs(1),
		RunE: s.action(false, func(ctx context.Context, gate *service.Service, args []string) error {
			if len(args) == 0 {
				return s.listAwaiting(ctx, gate)
			}
			decision.RunID = args[0]
			run, err := gate.Decide(ctx, s.caller, decision)
			switch {
			case err != nil:
				return err
			case decision.Reject:
				return s.print(run, "Rejected "+run.ID+". Nothing was saved.")
			case run.Status == flows.Running:
				return s.print(run, "Approved "+run.ID+". A server that has its site enters it now; else its caller's next call does.")
			case run.Status == flows.Awaiting && run.ApprovedBy != "":
				return s.print(run, run.Text())
			}
			return cmp.Or(s.print(run, run.Text()), exitFor(run.Status))
		}),
	}
	command.Flags().BoolVar(&decision.Reject, "reject", false, "refuse it")
	command.Flags().StringVar(&decision.Reason, "reason", "", "with --reject: the `text` that its caller gets")
	command.Flags().StringVar(&decision.Digest, "digest", "", "approve only if its figures still have this `digest`, from the list")
	return command
}

func (s *settings) listAwaiting(ctx context.Context, gate *service.Service) error {
	runs, err := gate.ListRuns(ctx, s.caller, flows.Awaiting, 1000)
	if err != nil {
		return err
	}
	var texts []string
	for _, run := range runs {
		texts = append(texts, fmt.Sprintf("%s\nasked by %s on %s, with: %s\ndigest: %s", run.Text(), run.Caller, run.Site, run.Input, run.Digest))
	}
	return s.print(runs, cmp.Or(strings.Join(texts, "\n\n"), "No run awaits approval."))
}
