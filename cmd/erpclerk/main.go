// Command erpclerk works legacy ERP pages by their captions, for MCP clients and from the command line.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Exit statuses.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitUnknown = 3
)

// exit ends a command that has printed its own result.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)   // a second signal ends the program at once
	signal.Ignore(syscall.SIGPIPE) // a client that hangs up must not end a commit
	os.Exit(execute(ctx))
}

func execute(ctx context.Context) int {
	s := &settings{}
	err := rootCommand(s).ExecuteContext(ctx)
	var status exit
	if err == nil || errors.As(err, &status) {
		return int(status)
	}
	failure := fault.From(err)
	if !s.parsed {
		failure = fault.New(fault.InvalidInput, "%v", err).WithHint("See erpclerk --help.")
	}
	fmt.Fprintln(os.Stderr, failure)
	if s.json {
		_ = printJSON(map[string]any{"error": failure}) // it is on stderr too
	}
	if failure.Code == fault.InvalidInput || failure.Code == fault.NotFound || failure.Code == fault.Ambiguous {
		return exitUsage
	}
	return exitFailed
}

func rootCommand(s *settings) *cobra.Command {
	root := &cobra.Command{
		Use:           "erpclerk",
		Short:         "A data-entry clerk for web ERPs that have no API",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := applyEnvironment(command.Flags())
			s.parsed = err == nil
			return err
		},
	}
	s.declare(root.PersistentFlags())
	for _, command := range []func(*settings) *cobra.Command{
		demoCommand, serveCommand, workerCommand, runCommand, runsCommand, initCommand, probeCommand, recordCommand, testCommand, checkCommand,
		loginCommand, secretCommand, tokenCommand, approveCommand, auditCommand, doctorCommand, storeCommand,
	} {
		root.AddCommand(command(s))
	}
	return root
}

// applyEnvironment gives each flag that was left out the value of its ERPCLERK_ variable.
func applyEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "ERPCLERK_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if given := os.Getenv(name); given != "" && !flag.Changed && err == nil {
			if err = flag.Value.Set(given); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
	})
	return err
}

// release is set by the release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
