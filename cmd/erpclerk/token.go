package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/sheet"
)

func tokenCommand(s *settings) *cobra.Command {
	command := &cobra.Command{Use: "token", Short: "Create, list and revoke callers' tokens"}
	command.AddCommand(createTokenCommand(s), &cobra.Command{
		Use:   "list",
		Short: "List the tokens",
		Args:  cobra.NoArgs,
		RunE: s.action(false, func(ctx context.Context, gate *service.Service, _ []string) error {
			tokens, err := gate.Tokens(ctx, s.caller)
			if err != nil {
				return err
			}
			rows := [][]string{{"NAME", "ROLE", "CREATED", "STATE"}}
			for _, token := range tokens {
				state := "in force"
				if token.Revoked {
					state = "revoked"
				} else if !token.Expires.IsZero() {
					state = map[bool]string{true: "expired ", false: "until "}[token.Expires.Before(time.Now())] + token.Expires.Format(time.DateTime)
				}
				rows = append(rows, []string{token.Name, token.Role, token.Created.Format(time.DateTime), state})
			}
			return s.print(orEmpty(tokens), sheet.Aligned(rows))
		}),
	}, &cobra.Command{
		Use:   "revoke NAME",
		Short: "End a caller's tokens at once, and its runs that have not begun to commit",
		Args:  cobra.ExactArgs(1),
		RunE: s.action(false, func(ctx context.Context, gate *service.Service, args []string) error {
			if err := gate.RevokeTokens(ctx, s.caller, args[0]); err != nil {
				return err
			}
			return s.print(map[string]string{"revoked": args[0]}, "Revoked "+args[0]+".")
		}),
	})
	return command
}

func createTokenCommand(s *settings) *cobra.Command {
	var role, expires string
	command := &cobra.Command{
		Use:   "create NAME",
		Short: "Print a new bearer token. It is shown only this once",
		Args:  cobra.ExactArgs(1),
		RunE: s.action(false, func(ctx context.Context, gate *service.Service, args []string) error {
			lasts, err := config.ParseDuration(expires)
			if expires != "" && err != nil {
				return fault.New(fault.InvalidInput, "--expires: %v", err)
			}
			token, err := gate.CreateToken(ctx, s.caller, args[0], role, lasts)
			if err != nil {
				return err
			}
			return s.print(map[string]string{"token": token, "name": args[0], "role": role}, token)
		}),
	}
	command.Flags().StringVar(&role, "role", "", "its `role`: reader, clerk, approver, admin, or one of the policy's")
	command.Flags().StringVar(&expires, "expires", "", "the `time` for which it lasts, such as 12h or 90d (default: until it is revoked)")
	return command
}
