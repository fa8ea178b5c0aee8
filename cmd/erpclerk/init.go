package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	files "github.com/erpclerk/erpclerk/internal/folder"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/setup"
	"github.com/erpclerk/erpclerk/internal/value"
	"github.com/erpclerk/erpclerk/schemas"
)

func initCommand(s *settings) *cobra.Command {
	var (
		user   string
		others map[string]string
	)
	command := &cobra.Command{
		Use:   "init URL [FOLDER]",
		Short: "Find an ERP's login form, prove an account, and write a site folder",
		Long: "Find an ERP's login form, prove an account, and write a site folder, named after the host by default.\n" +
			"It asks for the user and the password, or takes them from ERP_USER and ERP_PASSWORD, or from the lines of stdin.\nThe password goes into the store, encrypted.",
		Args: cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			address, err := config.ParseURL(args[0])
			if err != nil {
				return fault.New(fault.InvalidInput, "%v", err)
			}
			folder, err := filepath.Abs(cmp.Or(strings.Join(args[1:], ""), s.config, address.Hostname()))
			if _, missing := os.Stat(filepath.Join(folder, config.SiteFile)); err != nil || missing == nil {
				return fault.New(fault.InvalidInput, "%s is a site folder already", folder).WithHint("Name another after the URL.")
			}
			return s.initSite(command.Context(), address, folder, cmp.Or(user, os.Getenv("ERP_USER")), others)
		},
	}
	command.Flags().StringVar(&user, "user", "", "the account's `name`")
	command.Flags().StringToStringVar(&others, "fill", nil, "another field of the login form, such as a company, as `CAPTION=VALUE`")
	return command
}

var notInSecretNames = regexp.MustCompile(`\W+`)

func (s *settings) initSite(ctx context.Context, address *url.URL, folder, user string, others map[string]string) error {
	var (
		crossed sync.Map
		login   setup.Login
	)
	password, name := os.Getenv("ERP_PASSWORD"), filepath.Base(folder)
	account := func() (_, _ string, err error) {
		if user == "" {
			user, err = ask("User", false)
		}
		if password == "" && err == nil {
			password, err = ask("Password", true)
		}
		return user, password, err
	}
	// Two folders of one name must not share a password.
	secretName := fmt.Sprintf("%s_PASSWORD_%04X", strings.ToUpper(notInSecretNames.ReplaceAllString(name, "_")), uint16(crc32.ChecksumIEEE([]byte(folder))))
	s.url, s.config, s.learn = address.String(), "", func(origin string) { crossed.Store(origin, true) }
	err := s.withService(ctx, true, func(gate *service.Service) (err error) {
		if login, err = setup.FindLogin(ctx, gate, s.caller, address.String(), setup.Answers{Account: account, Other: answerFrom(others)}); err == nil && login.Steps != nil {
			err = gate.SetSecret(ctx, s.caller, secretName, password)
		}
		return err
	})
	if err != nil {
		return err
	}
	var origins []string
	for origin := range crossed.Range {
		origins = append(origins, origin.(string))
	}
	slices.Sort(origins)
	origin := config.Origin(address)
	_, path, _ := strings.Cut(address.String(), address.Host)
	text := login.SiteFile(origin, path, secretName, origins)
	if err := s.proveSite(ctx, name, text, login); err != nil {
		return err
	}
	if _, err := files.Write(folder, config.SiteFile, []byte(schemas.Line("site")+text)); err != nil {
		return fault.New(fault.InvalidInput, "%v", err)
	}
	if err := os.CopyFS(filepath.Join(folder, schemas.Folder), schemas.Files); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return s.tellNextSteps(folder, text, login)
}

// answerFrom answers from the flags. At a terminal, it asks about an empty field that they do not name.
func answerFrom(given map[string]string) func(string, bool) string {
	return func(caption string, empty bool) (text string) {
		for named, text := range given {
			if value.SameCaption(caption, named) {
				return text
			}
		}
		if empty && isTerminal(os.Stdin) {
			text, _ = ask(strconv.Quote(caption), false) // no answer leaves it empty
		}
		return text
	}
}

// proveSite logs in by the file that is about to be written.
func (s *settings) proveSite(ctx context.Context, name, text string, login setup.Login) error {
	trial, err := os.MkdirTemp("", "erpclerk-init-")
	if err != nil || login.Steps == nil {
		return cmp.Or(err, os.Remove(trial))
	}
	defer func() { _ = os.RemoveAll(trial) }()
	s.url, s.config = "", filepath.Join(trial, name)
	if _, err := files.Write(s.config, config.SiteFile, []byte(text)); err != nil {
		return err
	}
	return s.withService(ctx, true, func(gate *service.Service) error {
		findings, err := gate.Doctor(ctx, s.caller)
		if err == nil && findings[len(findings)-1].Problem != "" {
			last := findings[len(findings)-1]
			err = fault.New(fault.LoggedOut, "%s", last.Problem).WithHint("%s\nNothing was written. This is the site file that was tried:\n%s", last.Fix, text)
		}
		return err
	})
}

func (s *settings) tellNextSteps(folder, text string, login setup.Login) error {
	program, _ := os.Executable() // without it, the snippets lack only the path
	data, _ := filepath.Abs(s.data)
	found := "The login works."
	if login.ByHand {
		found = "The login wants a captcha, so a person does it once: erpclerk login --config " + folder
	} else if login.Steps == nil {
		found = "No login form was found there. If the ERP has one, give the address of its login page."
	}
	snippets := setup.Snippets(filepath.Base(folder), program, []string{"serve", "--config", folder, "--data", data})
	return s.print(map[string]string{"folder": folder, "site_file": text, "snippets": snippets},
		fmt.Sprintf("%s\nWrote %s\n\n%s\n\nNext: erpclerk probe --config %s, or erpclerk record NAME --config %[4]s", found, filepath.Join(folder, config.SiteFile), snippets, folder))
}
