package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/internal/httpserver"
	"github.com/erpclerk/erpclerk/internal/mcpserver"
	"github.com/erpclerk/erpclerk/internal/service"
)

func serveCommand(s *settings) *cobra.Command {
	web := &httpserver.Options{}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on stdin and stdout or, with --http, to many callers with the console",
		Args:  cobra.NoArgs,
		RunE: s.action(true, func(ctx context.Context, gate *service.Service, _ []string) error {
			tools := mcpserver.New(gate, version())
			if web.Log = s.logger(); web.Address == "" {
				gate.Serve(tools.Refresh)
				return tools.ServeStdio(ctx, s.caller, s.recheck(gate), os.Stdin, os.Stdout, web.Log)
			}
			server, err := httpserver.Listen(*web)
			if err != nil {
				return err
			}
			gate.Serve(tools.Refresh)
			web.Log.Info("serving", zap.String("mcp", server.URL+mcpserver.StreamablePath), zap.String("console", server.URL+"/"))
			return server.Serve(ctx, gate, tools)
		}),
	}
	declareHTTP(command, web, "serve Streamable HTTP at /mcp, SSE at /sse and the console at /, on this `address`")
	command.Flags().BoolVar(&s.enqueue, "enqueue", false, "leave runs that commit to workers")
	return command
}

func declareHTTP(command *cobra.Command, web *httpserver.Options, usage string) {
	flags := command.Flags()
	flags.StringVar(&web.Address, "http", "", usage)
	flags.StringVar(&web.CertFile, "tls-cert", "", "the certificate's PEM `file`")
	flags.StringVar(&web.KeyFile, "tls-key", "", "its key's PEM `file`")
	flags.BoolVar(&web.Plain, "plain-http", false, "listen beyond loopback without TLS, behind a proxy that ends it")
	flags.StringSliceVar(&web.Hosts, "host", nil, "a `name` by which clients reach this server, beside localhost and the machine's own")
}

// recheck notices that the token of a stdio caller has been revoked.
func (s *settings) recheck(gate *service.Service) func(context.Context) error {
	if s.token == "" {
		return nil
	}
	return func(ctx context.Context) error {
		_, err := gate.Authenticate(ctx, s.token)
		return err
	}
}
