package service

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
)

const reachLimit = 3 * time.Second

type siteHealth struct {
	Site      string        `json:"site"`
	Reachable bool          `json:"reachable"`
	Problem   string        `json:"problem,omitempty"`
	Idle      int           `json:"contexts_idle"`
	Busy      int           `json:"contexts_busy"`
	Logins    []loginHealth `json:"logins,omitempty"`
}

type loginHealth struct {
	User      string `json:"user"`
	LoggedIn  bool   `json:"logged_in"`
	ExpiresIn *int   `json:"expires_in_seconds,omitempty"`
}

func (s *Service) healthCheck(ctx context.Context, _ Caller, _ struct{}) Reply {
	names := s.siteNames()
	sites := make([]siteHealth, len(names))
	var group errgroup.Group
	group.SetLimit(32)
	for i, name := range names {
		group.Go(func() error {
			sites[i] = s.sites[name].health(ctx)
			return nil
		})
	}
	state := "running"
	if err := s.browser.Start(ctx); err != nil {
		state = fault.From(err).Error()
	}
	_ = group.Wait() // none fails
	lines := []string{"browser: " + state}
	for _, site := range sites {
		lines = append(lines, site.text())
	}
	return Reply{Text: strings.Join(lines, "\n")}.with("sites", sites).with("browser", state)
}

func (s *site) health(ctx context.Context) siteHealth {
	health := siteHealth{Site: s.Name, Reachable: true}
	ctx, cancel := context.WithTimeout(ctx, reachLimit)
	defer cancel()
	if err := browser.Reach(ctx, s.profile(), s.URL); err != nil {
		health.Reachable, health.Problem = false, err.Error()
	}
	health.Idle, health.Busy = s.pool.Counts()
	for i, state := range s.pool.Logins()[:len(s.Accounts)] {
		login := loginHealth{User: s.Accounts[i].User, LoggedIn: state.LoggedIn}
		if !state.Expires.IsZero() {
			login.ExpiresIn = new(max(0, int(time.Until(state.Expires).Seconds())))
		}
		health.Logins = append(health.Logins, login)
	}
	return health
}

func (h siteHealth) text() string {
	text := fmt.Sprintf("%s: reachable, %d contexts idle, %d busy", h.Site, h.Idle, h.Busy)
	if !h.Reachable {
		text = fmt.Sprintf("%s: not reachable: %s", h.Site, h.Problem)
	}
	for _, login := range h.Logins {
		switch {
		case !login.LoggedIn:
			text += fmt.Sprintf("; %s is not logged in", login.User)
		case login.ExpiresIn == nil:
			text += fmt.Sprintf("; %s is logged in", login.User)
		default:
			text += fmt.Sprintf("; %s is logged in for %s more", login.User, time.Duration(*login.ExpiresIn)*time.Second)
		}
	}
	return text
}
