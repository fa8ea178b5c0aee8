package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
)

// settings are the flags that all commands share.
type settings struct {
	url, config                      string
	demo                             bool
	origins                          []string
	data, database, uploads, browser string
	policy, role, token              string
	headed, json, verbose, enqueue   bool
	keepDays, auditDays              int

	parsed     bool
	learn      func(origin string) // of the site that --url names
	caller     service.Caller      // once the service runs
	demoERP    *demoERP            // with --demo, once it runs
	demoFolder string
}

func (s *settings) declare(flags *pflag.FlagSet) {
	flags.StringVar(&s.url, "url", "", "work on the ERP at this `URL`, with no site file and no login flow")
	flags.StringVar(&s.config, "config", "", "a site `folder`, or a folder of them")
	flags.BoolVar(&s.demo, "demo", false, "work on the built-in demo ERP, which starts afresh each time")
	flags.StringSliceVar(&s.origins, "allow-origin", nil, "another `origin` that the browser may reach, for single sign-on or assets")
	flags.StringVar(&s.data, "data", filepath.Join(xdg.DataHome, "erpclerk"), "the `folder` for the store, downloads, saved tables and screenshots")
	flags.StringVar(&s.database, "database", "", "keep the store in the PostgreSQL database at this `URL`")
	flags.StringVar(&s.uploads, "uploads", "", "the only `folder` whose files can be uploaded (default: uploads in the data folder)")
	flags.StringVar(&s.policy, "policy", "", "a policy `file`, with more roles, callers' accounts and an OIDC provider")
	flags.StringVar(&s.role, "role", "", "the `role` of stdio and the command line (default: clerk)")
	flags.StringVar(&s.token, "token", "", "act as the caller of this `token`; better given as ERPCLERK_TOKEN")
	flags.StringVar(&s.browser, "browser", "", "the `path` of the Chromium, Chrome or Edge to start")
	flags.BoolVar(&s.headed, "headed", false, "show the browser")
	flags.BoolVar(&s.json, "json", false, "print one JSON value")
	flags.BoolVar(&s.verbose, "verbose", false, "log each call")
	flags.Func("keep-days", "for how many `days` finished runs are kept, with their request ids and screenshots (default: as last given, or 90)", days(&s.keepDays))
	flags.Func("audit-days", "for how many `days` entries of the audit are kept (default: as last given, or 400)", days(&s.auditDays))
}

func days(count *int) func(string) error {
	return func(text string) error {
		if *count, _ = strconv.Atoi(text); *count < 1 || *count > 36500 {
			return errors.New("it must be from 1 to 36500")
		}
		return nil
	}
}

func (s *settings) logger() *zap.Logger {
	level := zap.InfoLevel
	if s.verbose {
		level = zap.DebugLevel
	}
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), zapcore.Lock(os.Stderr), level))
}

func (s *settings) options() (options service.Options, err error) {
	options = service.Options{
		Config: s.config, Env: os.LookupEnv, Data: s.data, Database: s.database, Uploads: s.uploads, Browser: s.browser, Headed: s.headed, Enqueue: s.enqueue,
		Passphrase: os.Getenv("ERPCLERK_KEY"), KeyFile: filepath.Join(xdg.ConfigHome, "erpclerk-key", "key"),
		KeepRuns: s.keepDays, KeepAudit: s.auditDays, Log: s.logger(),
	}
	for _, origin := range s.origins {
		address, err := config.ParseURL(origin)
		if err != nil {
			return options, fault.New(fault.InvalidInput, "--allow-origin: %v", err)
		}
		options.Origins = append(options.Origins, config.Origin(address))
	}
	options.Policy, err = access.Load(s.policy)
	return options, err
}

// withService runs work on a service for the sites that the flags name, as the caller that they name, and closes it.
func (s *settings) withService(ctx context.Context, needsSite bool, work func(*service.Service) error) error {
	options, err := s.options()
	switch {
	case err != nil:
	case s.url != "" && s.config != "" || s.demo && s.url+s.config != "" || needsSite && s.url+s.config == "" && !s.demo:
		err = fault.New(fault.InvalidInput, "give one of --url URL, --config DIR and --demo")
	case s.demo:
		var stop func()
		if stop, err = s.startDemo(&options); err == nil {
			defer stop()
		}
	case s.url != "":
		var site *config.Site
		if site, err = config.FromURL(s.url); err == nil {
			site.Learn, options.Sites = s.learn, []*config.Site{site}
		}
	}
	if err != nil {
		return err
	}
	gate, err := service.New(ctx, options)
	if err != nil {
		return err
	}
	if err = s.identify(ctx, gate); err == nil {
		err = work(gate)
	}
	return errors.Join(err, gate.Close())
}

func (s *settings) identify(ctx context.Context, gate *service.Service) (err error) {
	switch {
	case s.token != "" && s.role != "":
		return fault.New(fault.InvalidInput, "give --token or --role: a token has its own role")
	case s.token != "":
		if s.caller, err = gate.Authenticate(ctx, s.token); err != nil {
			gate.Refuse("", "command", nil, fault.Denied)
		}
		return err
	}
	s.caller = service.Caller{Name: service.Local, Operator: s.role == ""}
	s.caller.Role, err = gate.Policy().Role(cmp.Or(s.role, "clerk"))
	return err
}

// action makes a command's RunE from work that needs the service.
func (s *settings) action(needsSite bool, work func(ctx context.Context, gate *service.Service, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		return s.withService(command.Context(), needsSite, func(gate *service.Service) error { return work(command.Context(), gate, args) })
	}
}
