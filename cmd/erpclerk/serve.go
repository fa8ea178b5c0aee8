package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/mcpserver"
	"github.com/erpclerk/erpclerk/internal/service"
)

func serveCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on stdin and stdout",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return s.withService(command.Context(), true, func(gate *service.Service) error {
				gate.Warm()
				return mcpserver.ServeStdio(command.Context(), gate, version(), os.Stdin, os.Stdout, s.logger())
			})
		},
	}
}
