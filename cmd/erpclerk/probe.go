package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/probe"
	"github.com/erpclerk/erpclerk/internal/service"
)

func probeCommand(s *settings) *cobra.Command {
	var site string
	command := &cobra.Command{
		Use:   "probe",
		Short: "Work a live page at a prompt, or by lines from a pipe",
		Long:  "Work a live page at a prompt, or by lines from a pipe. Quotes are as in a shell.\n\n" + probe.Help(),
		Args:  cobra.NoArgs,
		RunE: s.action(true, func(ctx context.Context, gate *service.Service, _ []string) error {
			results, prompts := []any{}, isTerminal(os.Stdin)
			session := &probe.Probe{Gate: gate, Caller: s.caller, Site: site, Show: func(line string, reply service.Reply) {
				switch {
				case s.json:
					results = append(results, map[string]any{"line": line, "result": reply.Data})
				case prompts:
					_ = s.print(nil, reply.Text)
				default:
					_ = s.print(nil, "> "+line+"\n"+reply.Text)
				}
			}}
			var err error
			if prompts {
				fmt.Fprintln(os.Stderr, "Start with navigate /, or a menu path. Tab completes captions, and help lists the commands.")
				err = session.Prompt(ctx, filepath.Join(s.data, "probe_history"))
			} else if failure := session.Pipe(ctx, stdin); failure != nil {
				fmt.Fprintln(os.Stderr, failure)
				err = exit(exitFailed)
			}
			if s.json {
				return cmp.Or(printJSON(results), err)
			}
			return err
		}),
	}
	command.Flags().StringVar(&site, "site", "", "the site's `name`, if there are several")
	return command
}
