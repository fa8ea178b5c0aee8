package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/pflag"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
)

// settings are the flags that all commands share.
type settings struct {
	url, config            string
	demo                   bool
	origins                []string
	data, uploads, browser string
	headed, json, verbose  bool
	keepDays               int

	demoERP *demoERP // with --demo, once it runs
}

func (s *settings) declare(flags *pflag.FlagSet) {
	flags.StringVar(&s.url, "url", "", "work on the ERP at this `URL`, with no site file and no login flow")
	flags.StringVar(&s.config, "config", "", "a site `folder`, or a folder of them")
	flags.BoolVar(&s.demo, "demo", false, "work on the built-in demo ERP, which starts afresh each time")
	flags.StringSliceVar(&s.origins, "allow-origin", nil, "another `origin` that navigate may open")
	flags.StringVar(&s.data, "data", filepath.Join(xdg.DataHome, "erpclerk"), "the `folder` for the journal, downloads and saved tables")
	flags.StringVar(&s.uploads, "uploads", "", "the only `folder` whose files can be uploaded (default: uploads in the data folder)")
	flags.StringVar(&s.browser, "browser", "", "the `path` of the Chromium, Chrome or Edge to start")
	flags.BoolVar(&s.headed, "headed", false, "show the browser")
	flags.BoolVar(&s.json, "json", false, "print one JSON value")
	flags.BoolVar(&s.verbose, "verbose", false, "log each call")
	flags.IntVar(&s.keepDays, "keep-days", 90, "how long the request ids of finished runs are remembered")
}

func (s *settings) logger() *zap.Logger {
	level := zap.InfoLevel
	if s.verbose {
		level = zap.DebugLevel
	}
	return zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), zapcore.Lock(os.Stderr), level))
}

func (s *settings) namesSite() bool { return s.url != "" || s.config != "" || s.demo }

// withService runs work on a service for the sites that the flags name, and closes it.
func (s *settings) withService(ctx context.Context, needsSite bool, work func(*service.Service) error) error {
	if s.keepDays < 1 {
		return fault.New(fault.InvalidInput, "--keep-days must be 1 or more")
	}
	options := service.Options{
		Env: os.LookupEnv, Data: s.data, Uploads: s.uploads, Browser: s.browser, Headed: s.headed,
		KeepRuns: time.Duration(s.keepDays) * 24 * time.Hour, Log: s.logger(),
	}
	var err error
	switch {
	case s.url != "" && s.config != "" || s.demo && s.url+s.config != "" || needsSite && !s.namesSite():
		return fault.New(fault.InvalidInput, "give one of --url URL, --config DIR and --demo")
	case s.demo:
		var stop func()
		if stop, err = s.startDemo(&options); err == nil {
			defer stop()
		}
	case s.url != "":
		options.Sites = make([]*config.Site, 1)
		options.Sites[0], err = config.FromURL(s.url)
	case s.config != "":
		options.Sites, err = loadSites(s.config, options.Env)
	}
	if err == nil {
		err = s.allowOrigins(options.Sites)
	}
	if err != nil {
		return err
	}
	gate, err := service.New(ctx, options)
	if err != nil {
		return err
	}
	err = work(gate)
	return errors.Join(err, gate.Close())
}

func (s *settings) allowOrigins(sites []*config.Site) error {
	for _, origin := range s.origins {
		address, err := config.ParseURL(origin)
		if err != nil {
			return fault.New(fault.InvalidInput, "--allow-origin: %v", err)
		}
		for _, site := range sites {
			site.Origins = append(site.Origins, config.Origin(address))
		}
	}
	return nil
}

func loadSites(folder string, env config.Env) ([]*config.Site, error) {
	folders, err := config.Folders(folder)
	if err != nil {
		return nil, err
	}
	var (
		sites    []*config.Site
		problems []string
	)
	for _, folder := range folders {
		site, err := config.Load(folder, env)
		if err != nil {
			failure := fault.From(err)
			problems = append(problems, strings.TrimSpace(failure.Message+"\n"+failure.Hint))
		}
		sites = append(sites, site)
	}
	if problems != nil {
		return nil, fault.New(fault.InvalidInput, "%s", strings.Join(problems, "\n"))
	}
	return sites, nil
}
