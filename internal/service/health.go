package service

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/erpclerk/erpclerk/internal/fault"
)

const reachLimit = 3 * time.Second

// SiteHealth is how a site stands.
type SiteHealth struct {
	Site      string `json:"site"`
	Reachable bool   `json:"reachable"`
	// Problem says what is wrong, and Fix what to do.
	Problem  string        `json:"problem,omitempty"`
	Fix      string        `json:"fix,omitempty"`
	Idle     int           `json:"contexts_idle"`
	Busy     int           `json:"contexts_busy"`
	Contexts int           `json:"contexts_limit"`
	Waiting  int           `json:"waiting"`
	Logins   []loginHealth `json:"logins,omitempty"`
}

type loginHealth struct {
	User      string `json:"user"`
	LoggedIn  bool   `json:"logged_in"`
	ExpiresIn *int   `json:"expires_in_seconds,omitempty"`
}

func (s *Service) healthCheck(ctx context.Context, caller Caller, _ struct{}) Reply {
	findings, sites := s.examineMachine(ctx), s.Sites(caller, true)
	var lines []string
	state, problems := "running", []Finding{}
	for _, finding := range findings {
		if finding.Problem != "" {
			problems, lines = append(problems, finding), append(lines, finding.Text())
			if finding.Subject == "browser" {
				state = finding.Problem
			}
		}
	}
	if state == "running" {
		lines = append(lines, "browser: running")
	}
	for _, site := range sites {
		lines = append(lines, site.text())
	}
	return Reply{Text: strings.Join(lines, "\n")}.with("problems", problems).with("sites", sites).with("browser", state)
}

// Sites tells how the caller's sites stand. With ask, each is asked whether it is up.
func (s *Service) Sites(caller Caller, ask bool) []SiteHealth {
	known := s.catalog.Load()
	own := known.sitesOf(caller)
	sites := make([]SiteHealth, len(own))
	var group errgroup.Group
	group.SetLimit(64)
	for i, at := range own {
		group.Go(func() error {
			sites[i] = at.health(ask, known.broken[at.Name])
			return nil
		})
	}
	_ = group.Wait() // none fails
	for name, problem := range known.broken {
		if known.sites[name] == nil && caller.Role.AllowsSite(name) {
			sites = append(sites, SiteHealth{Site: name, Problem: fault.From(problem).Message, Fix: "Mend the file. The site is served as soon as it is good."})
		}
	}
	return sites
}

func (s *site) health(ask bool, broken error) SiteHealth {
	health := SiteHealth{Site: s.Name, Reachable: ask || !s.breaker.Open(), Contexts: s.Contexts, Waiting: s.reads.Waiting() + s.writes.Waiting()}
	if said := s.trouble.Load(); said != nil {
		health.Problem, health.Fix = *said, "Run erpclerk doctor, which tries the login."
	}
	if broken != nil {
		health.Problem, health.Fix = fault.From(broken).Message, "Mend the file. Until then the last good one stays in force."
	}
	if ask {
		if err := s.reach(); err != nil {
			health.Reachable, health.Problem, health.Fix = false, err.Error(), reachFix(err)
		}
	}
	health.Idle, health.Busy = s.pool.Counts()
	for i, current := range s.pool.Logins()[:len(s.Accounts)] {
		login := loginHealth{User: s.Accounts[i].User, LoggedIn: current != nil && !current.Ended()}
		if login.LoggedIn && !current.Expires.IsZero() {
			login.ExpiresIn = new(int(time.Until(current.Expires).Seconds()))
		}
		health.Logins = append(health.Logins, login)
	}
	return health
}

func reachFix(err error) string {
	if strings.Contains(err.Error(), "certificate") {
		return "Name the authority's PEM file as browser.ca in the site file."
	}
	return "Check that the ERP is up, its url, and browser.proxy in the site file."
}

func (h SiteHealth) text() string {
	text := fmt.Sprintf("%s: reachable, %d contexts idle, %d busy", h.Site, h.Idle, h.Busy)
	if !h.Reachable {
		text = h.Site + ": not reachable"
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
	if h.Problem != "" {
		text += fmt.Sprintf("\n  %s\n  %s", h.Problem, h.Fix)
	}
	return text
}

// Ready fails while the service can do no work.
func (s *Service) Ready(ctx context.Context) error {
	if s.life.Err() != nil {
		return fault.New(fault.Unavailable, "erpclerk is shutting down")
	}
	return s.store.Ping(ctx)
}
