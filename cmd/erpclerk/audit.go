package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/sheet"
)

func auditCommand(s *settings) *cobra.Command {
	var (
		query        service.AuditQuery
		since, until string
		verify       bool
	)
	verifyChain := s.action(false, func(ctx context.Context, gate *service.Service, _ []string) error {
		chain, err := gate.VerifyAudit(ctx, s.caller)
		if err != nil {
			return err
		}
		return s.print(chain, fmt.Sprintf("The chain is whole: %d entries. Its head is %s.", chain.Entries, chain.Head))
	})
	list := s.action(false, func(ctx context.Context, gate *service.Service, _ []string) error {
		var sinceErr, untilErr error
		query.Since, sinceErr = parseMoment(since)
		query.Until, untilErr = parseMoment(until)
		if err := cmp.Or(sinceErr, untilErr); err != nil {
			return err
		}
		events, err := gate.Audit(ctx, s.caller, query)
		if err != nil {
			return err
		}
		slices.Reverse(events)
		rows := [][]string{{"#", "TIME", "CALLER", "TOOL", "OUTCOME", "RUN", "ARGUMENTS"}}
		for _, e := range events {
			rows = append(rows, []string{fmt.Sprint(e.Number), e.At.Format(time.DateTime), e.Caller, e.Tool, e.Outcome, e.Run, fmt.Sprintf("%.120s", e.Arguments)})
		}
		if len(events) == query.Limit {
			fmt.Fprintln(os.Stderr, "There may be earlier ones: raise --limit.")
		}
		return s.print(events, sheet.Aligned(rows))
	})
	command := &cobra.Command{
		Use:   "audit",
		Short: "Search the audit, or verify its chain",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, args []string) error {
			if verify {
				return verifyChain(command, args)
			}
			return list(command, args)
		},
	}
	command.AddCommand(&cobra.Command{Use: "verify", Short: "Verify the chain, and print its head", Args: cobra.NoArgs, RunE: verifyChain})
	flags := command.Flags()
	flags.StringVar(&query.Caller, "caller", "", "only this caller's, by `name`")
	flags.StringVar(&query.Tool, "tool", "", "only calls of this `tool`")
	flags.StringVar(&query.Run, "run", "", "only those of this `run`")
	flags.StringVar(&since, "since", "", "only from this `time` on: 2027-01-31, 2027-01-31 14:30, or 2h for two hours ago")
	flags.StringVar(&until, "until", "", "only before this `time`")
	flags.IntVar(&query.Limit, "limit", 1000, "the most to list, from the newest back")
	flags.BoolVar(&verify, "verify", false, "as audit verify")
	return command
}

func parseMoment(text string) (time.Time, error) {
	if ago, err := config.ParseDuration(text); err == nil {
		return time.Now().Add(-ago), nil
	}
	for _, layout := range []string{"", time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return map[bool]time.Time{true: moment}[text != ""], nil
		}
	}
	return time.Time{}, fault.New(fault.InvalidInput, "%q is not a time such as 2027-01-31, 2027-01-31 14:30 or 2h", text)
}
