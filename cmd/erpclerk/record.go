package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/httpserver"
	"github.com/erpclerk/erpclerk/internal/service"
)

func recordCommand(s *settings) *cobra.Command {
	var asked service.Attend
	web := &httpserver.Options{}
	command := &cobra.Command{
		Use:   "record NAME",
		Short: "Watch a person do a job, and write it into the site folder as a flow",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			asked.Flow, asked.OnStep = args[0], func(step string) { fmt.Fprintln(os.Stderr, "  "+strconv.Quote(strings.TrimSpace(step))) }
			return s.attend(command.Context(), web, asked, "Do the job once, from the menu to its save, which is a real one. Then press Enter here, or close the window.")
		},
	}
	command.Flags().StringVar(&asked.Site, "site", "", "the site's `name`, if there are several")
	declareHTTP(command, web, "show the page in the console at this `address`, not in a window")
	return command
}

// attend lets a person work a page, in a window or in the console, until they say that they are done.
func (s *settings) attend(ctx context.Context, web *httpserver.Options, asked service.Attend, instruction string) error {
	if s.headed = s.headed || web.Address == ""; s.headed && runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return fault.New(fault.InvalidInput, "there is no display for a window").WithHint("Give --http 127.0.0.1:8080, and work in the console that it serves.")
	}
	return s.withService(ctx, true, func(gate *service.Service) error {
		handle, err := gate.Attend(ctx, s.caller, asked)
		if err != nil {
			return err
		}
		lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
		var serving errgroup.Group
		defer func() {
			stop()
			_ = serving.Wait() // its trouble would have shown in the console
		}()
		if web.Address != "" {
			web.GuestToken, web.Guest, web.Log = rand.Text(), s.caller, s.logger()
			server, err := httpserver.Listen(*web)
			if err != nil {
				return err
			}
			serving.Go(func() error { return server.Serve(lasting, gate, nil) })
			fmt.Fprintf(os.Stderr, "Open %s/#live/%s/%s\n", server.URL, handle, web.GuestToken)
		}
		fmt.Fprintln(os.Stderr, instruction)
		finish := func() { _, _ = gate.Finish(lasting, s.caller, handle, true) }
		defer context.AfterFunc(ctx, finish)() // Ctrl-C keeps what was done
		go func() {
			if _, err := stdin.ReadString('\n'); err == nil {
				finish()
			}
		}()
		draft, err := gate.Finish(lasting, s.caller, handle, false)
		if err != nil {
			return err
		}
		if draft == nil {
			return s.print(map[string]bool{"logged_in": true}, "The login is saved.")
		}
		return s.print(draft, draft.Text())
	})
}
