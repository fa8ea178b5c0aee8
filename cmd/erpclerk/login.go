package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/httpserver"
	"github.com/erpclerk/erpclerk/internal/service"
)

func loginCommand(s *settings) *cobra.Command {
	var (
		asked service.Attend
		retry bool
	)
	web := &httpserver.Options{}
	command := &cobra.Command{
		Use:   "login [SITE]",
		Short: "Log in by hand, once, for a captcha or a QR code. Running servers take the login over",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if asked.Site = strings.Join(args, ""); !retry {
				return s.attend(command.Context(), web, asked, "Log in. It is saved when the ERP's menus show, or when you press Enter here.")
			}
			return s.withService(command.Context(), true, func(gate *service.Service) error {
				if err := gate.RetryLogin(command.Context(), s.caller, asked.Site); err != nil {
					return err
				}
				return s.print(map[string]bool{"retry": true}, "Refused passwords will be tried again.")
			})
		},
	}
	command.Flags().StringVar(&asked.User, "user", "", "the `account` that the login is for (default: the site's first)")
	command.Flags().BoolVar(&retry, "retry", false, "open no window: only let a refused password be tried again")
	declareHTTP(command, web, "show the page in the console at this `address`, not in a window")
	return command
}
