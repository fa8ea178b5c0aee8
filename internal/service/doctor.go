package service

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/browser/pool"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Finding is one thing that was checked.
type Finding struct {
	Subject string `json:"subject"`
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// Text says the finding in a line or two.
func (f Finding) Text() string {
	if f.Problem == "" {
		return "ok    " + f.Subject
	}
	return strings.TrimSpace(fmt.Sprintf("WRONG %s: %s\n      %s", f.Subject, f.Problem, f.Fix))
}

func (s *Service) finding(subject string, err error) Finding {
	failure := cmp.Or(fault.From(err), &fault.Error{})
	return Finding{subject, s.secrets.Hide(strings.Join(append([]string{failure.Message}, failure.Candidates...), "; ")), failure.Hint}
}

func (s *Service) examineMachine(ctx context.Context) []Finding {
	findings := []Finding{s.finding("store", s.store.Ping(ctx)), s.finding("browser", s.browser.Start(ctx))}
	if browser.LacksChineseFonts() {
		return append(findings, Finding{"Chinese fonts", "there are none, so Chinese text has the wrong width and shows as boxes", "Install some (Debian: apt-get install fonts-wqy-microhei)."})
	}
	return append(findings, Finding{Subject: "Chinese fonts"})
}

// Doctor checks the machine and each site, and logs in as each account.
func (s *Service) Doctor(ctx context.Context, caller Caller) ([]Finding, error) {
	return gated(ctx, s, caller, "doctor", nil, operate, func(ctx context.Context) ([]Finding, error) {
		findings := s.examineMachine(ctx)
		hasBrowser := findings[1].Problem == ""
		_, err := s.sealingKey(ctx)
		findings = append(findings, s.finding("key for secrets", err))
		probe, err := os.CreateTemp(s.folder("runs"), "probe")
		if err == nil {
			err = cmp.Or(probe.Close(), os.Remove(probe.Name()))
		}
		findings = append(findings, s.finding("data folder "+s.options.Data, err))
		for _, at := range s.catalog.Load().sitesOf(caller) {
			if err := at.reach(); err != nil {
				findings = append(findings, Finding{at.Name + " is reachable", err.Error(), reachFix(err)})
				continue
			}
			findings = append(findings, Finding{Subject: at.Name + " is reachable"})
			for i := 0; hasBrowser && at.LogsIn() && i < len(at.Accounts); i++ {
				findings = append(findings, s.finding(fmt.Sprintf("%s lets %s in", at.Name, at.Accounts[i].User), at.tryLogin(ctx, i)))
			}
		}
		return findings, nil
	})
}

func (st *station) tryLogin(ctx context.Context, account int) error {
	held, err := st.pool.Acquire(ctx, pool.Want{Accounts: []int{account}})
	if err != nil {
		return err
	}
	defer held.Discard()
	if err = st.visit(ctx, held); err == nil && !held.Adopted() {
		err = (*held.Kept()).Restart(ctx) // a home that asks for the login again would fail every flow
	}
	if fault.Is(err, fault.LoggedOut) && held.Home().Address != "" {
		return fault.New(fault.LoggedOut, "the login works, but opening the page where it ends asks for it again").WithHint("Name the page with the menus as home in the site file.")
	}
	return err
}
