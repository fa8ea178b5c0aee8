package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/sheet"
)

func secretCommand(s *settings) *cobra.Command {
	command := &cobra.Command{Use: "secret", Short: "Store passwords and tokens, encrypted, for ${secret.NAME}"}
	command.AddCommand(&cobra.Command{
		Use:   "set NAME",
		Short: "Store a secret, from a prompt or the first line of stdin",
		Args:  cobra.ExactArgs(1),
		RunE: s.action(false, func(ctx context.Context, gate *service.Service, args []string) error {
			text, err := ask("Value of "+args[0], true)
			if err == nil {
				err = gate.SetSecret(ctx, s.caller, args[0], text)
			}
			if err != nil {
				return err
			}
			return s.print(map[string]string{"stored": args[0]}, "Stored. Use it as ${secret."+args[0]+"}.")
		}),
	}, &cobra.Command{
		Use:   "list",
		Short: "List the secrets' names",
		Args:  cobra.NoArgs,
		RunE: s.action(false, func(ctx context.Context, gate *service.Service, _ []string) error {
			secrets, err := gate.Secrets(ctx, s.caller)
			if err != nil {
				return err
			}
			rows := [][]string{{"NAME", "SET"}}
			for _, one := range secrets {
				rows = append(rows, []string{one.Name, one.Updated.Format(time.DateTime)})
			}
			return s.print(orEmpty(secrets), sheet.Aligned(rows))
		}),
	}, &cobra.Command{
		Use:   "remove NAME",
		Short: "Forget a secret",
		Args:  cobra.ExactArgs(1),
		RunE: s.action(false, func(ctx context.Context, gate *service.Service, args []string) error {
			if err := gate.RemoveSecret(ctx, s.caller, args[0]); err != nil {
				return err
			}
			return s.print(map[string]string{"removed": args[0]}, "Removed "+args[0]+".")
		}),
	})
	return command
}
