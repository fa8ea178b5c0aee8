package flows

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/sqlread"
)

// Desk is the logged-in context that a run works at.
type Desk interface {
	// Tab returns its tab.
	Tab(ctx context.Context) (*actions.Tab, error)
	// SideTab opens a second page with the same login. The run closes it.
	SideTab(ctx context.Context) (*actions.Tab, error)
	// Recover replaces the tab after an error, and logs in again if that was the error.
	Recover(ctx context.Context, cause error) (*actions.Tab, error)
	// Helper returns a desk at another context of the same account, and what gives it back. It is nil if none is free now, and its Tab fails if that has changed.
	Helper(ctx context.Context) (_ Desk, leave func(clean bool))
	// Token returns the values of the site's API login. Stale says that the last ones were refused.
	Token(ctx context.Context, stale bool) (Values, error)
	// Database returns one of the site's databases.
	Database(ctx context.Context, name string) (*sqlread.Database, error)
}

// Journal makes a commit durable before it is sent. If it fails, the commit is not sent.
type Journal interface {
	Committing(ctx context.Context, progress Progress) error
}

// Request is what a run needs beside its flow and input.
type Request struct {
	Desk    Desk
	Journal Journal
	DryRun  bool
	// Pictures is the start of the paths of the run's screenshots. Empty: none are taken.
	Pictures string
	// OnStep hears of each step as it starts. OnPicture, if set, gets a screenshot after each that worked the page.
	OnStep, OnPicture func(string)
	// Approved is the digest of the figures that an approver has seen.
	Approved string
	Secrets  Values
	Cache    Cache
}

// proofLimit bounds the search for a record after its commit.
const proofLimit = 5 * time.Minute

// errPreview ends a dry run at its first commit.
var errPreview = errors.New("dry run")

// run is one execution of a flow's steps.
type run struct {
	Request
	flow      *Flow
	refusals  []refusal // the flow's own, and those of the flows that called it
	tab       *actions.Tab
	variables Values
	figures   map[string]bool // variables that were read from the page

	step     string   // the one under way
	messages []string // all that the ERP has said
	latest   []string // what it said to the last action, which may be gone from the page
	started  bool     // a step has worked the page
	lost     []actions.Overwritten
	misread  []actions.Overwritten // by a commit

	lookup   <-chan lookedUp // set while the first lookup runs beside the steps
	progress Progress
	// commitStep names the step of the last commit.
	commitStep    string
	silent        func() bool // whether nothing has left the browser since the last commit began
	expected      bool        // an expect has passed since then
	asked, posted bool        // a request has been sent since then, and one with a body

	atGuarded bool   // its commit's button needs approval
	digest    string // of the figures that wait for it
	sending   string // the address and body of its last request
	survey    *survey
}

func newRun(flow *Flow, input Values, request Request) *run {
	variables := Values{"secret": request.Secrets}
	maps.Copy(variables, input)
	return &run{Request: request, flow: flow, refusals: flow.refusals, variables: variables, figures: map[string]bool{}}
}

func (r *run) evaluator() *evaluator { return &evaluator{variables: r.variables} }

// Run runs the flow on checked input. Whatever happens, no commit is sent twice.
func (f *Flow) Run(ctx context.Context, input Values, request Request) Outcome {
	ctx, cancel := context.WithTimeout(ctx, f.Limit)
	defer cancel()
	r, err := f.attempts(ctx, input, request, nil)
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), proofLimit)
	defer cancel()
	outcome := r.conclude(ctx, err)
	if outcome.Status == Succeeded {
		outputs, _ := r.outputs() // they have been taken once without an error
		f.keep(input, outputs, request.Cache)
	} else if request.OnPicture != nil && r.tab != nil {
		outcome.Requests = r.tab.Browser().Requests()
	}
	return outcome
}

func (f *Flow) attempts(ctx context.Context, input Values, request Request, notes *survey) (*run, error) {
	r := newRun(f, input, request)
	if f.needs == needsNothing {
		return r, r.attempt(ctx, false)
	}
	tab, err := request.Desk.Tab(ctx)
	for first, recovered := true, false; err == nil; first = false {
		r = newRun(f, input, request)
		r.tab, r.survey = tab, notes
		err = r.attempt(ctx, first)
		lost := fault.Is(err, fault.LoggedOut) || fault.Is(err, fault.Unavailable) && !tab.Alive()
		switch {
		case errors.Is(err, errLookAlone):
			if ctx.Err() != nil {
				return r, ctx.Err()
			}
		case lost && !recovered && len(r.progress.Commits) == 0: // before a commit, starting over is harmless
			recovered = true
		default:
			return r, err
		}
		tab, err = request.Desk.Recover(ctx, err)
	}
	return r, err
}

func (r *run) attempt(ctx context.Context, first bool) error {
	if r.flow.HasLookup() {
		if err := r.lookBefore(ctx, first); err != nil {
			return err
		}
	}
	err := r.steps(ctx, r.flow.steps)
	return firstOf(r.awaitLookup(), err)
}

// RunLogin runs a site's login steps for an account.
func (f *Flow) RunLogin(ctx context.Context, tab *actions.Tab, account Values, request Request) (messages []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, f.Limit)
	defer cancel()
	r := newRun(f, Values{"account": account}, request)
	r.tab = tab
	if err := r.steps(ctx, f.steps); err != nil {
		failure := fault.From(err)
		failure.Message = fmt.Sprintf("login, at %s: %s", r.step, failure.Message)
		return r.messages, failure
	}
	return r.messages, nil
}

func (r *run) steps(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if len(r.progress.Commits) > 0 {
			ctx = context.WithoutCancel(ctx)
		}
		if _, commits := s.action.(*commitStep); commits || len(r.lookup) > 0 {
			if err := r.awaitLookup(); err != nil {
				return err
			}
		}
		r.step = fmt.Sprintf("%s (%s)", s.title, filepath.Base(s.place))
		if r.OnStep != nil {
			r.OnStep(s.title)
		}
		limited := ctx
		if s.limit > 0 {
			limited = actions.WithLimit(ctx, s.limit)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.action.run(limited, r); err != nil {
			return err
		}
		switch s.action.(type) {
		case *pageStep, *commitStep:
			r.picture(ctx)
		}
	}
	return nil
}

// do runs an action, and turns what the ERP says into the flow's named errors.
func (r *run) do(ctx context.Context, action actions.Action) (*actions.Effect, error) {
	result, err := action.Do(ctx, r.tab)
	r.started, r.asked, r.posted = true, r.asked || r.tab.Sent(), r.posted || r.tab.Browser().Traffic().Posted
	effect, _ := result.(*actions.Effect)
	if effect == nil {
		return nil, err
	}
	if _, navigated := action.(goTo); navigated {
		r.lost = nil
	}
	r.lost, r.latest = append(r.lost, effect.Lost...), effect.Messages
	for _, message := range effect.Messages {
		if !slices.Contains(r.messages, message) && len(r.messages) < 50 {
			r.messages = append(r.messages, message)
		}
	}
	if err != nil && fault.From(err).Written != fault.No {
		return effect, err
	}
	return effect, firstOf(r.refusal(ctx, effect), err)
}

func (r *run) refusal(ctx context.Context, effect *actions.Effect) error {
	if len(r.refusals) == 0 {
		return nil
	}
	said := slices.Clone(effect.Messages)
	if effect.Dialog != nil {
		said = append(said, effect.Dialog.Message)
	} else if effect.Moved() {
		// Only prose: an order whose reference happens to read like an error is not refused.
		prose, err := r.tab.Prose(ctx)
		if err != nil {
			return err
		}
		said = append(said, prose...)
	}
	for _, known := range r.refusals {
		for _, message := range said {
			if actions.Mentions(message, r.tab.Site().Caption(known.text)) {
				failure := fault.New(fault.Rejected, "%s: the ERP says %q", known.name, message)
				failure.Name = known.name
				return failure
			}
		}
	}
	return nil
}

// pageText is the text on show, with the messages of the last action.
func (r *run) pageText(ctx context.Context) (string, error) {
	shown, err := r.tab.ShownText(ctx)
	return strings.Join(r.latest, "\n") + "\n" + shown, err
}

func (r *run) outputs() (Values, error) {
	e, outputs := r.evaluator(), Values{}
	for _, output := range r.flow.outputs {
		if outputs[output.name] = r.variables[output.name]; output.value.isSet() {
			outputs[output.name] = e.value(output.value)
		}
	}
	return outputs, e.err
}

func (r *run) picture(ctx context.Context) {
	if r.OnPicture == nil {
		return
	}
	if path, err := r.screenshot(ctx, "step-"+strings.ToLower(rand.Text()[:8]), ""); path != "" && err == nil { // a picture is a courtesy
		r.OnPicture(path)
	}
}

func (r *run) screenshot(ctx context.Context, name, within string) (string, error) {
	if r.Pictures == "" || r.tab == nil {
		return "", nil
	}
	result, err := actions.Screenshot{Within: within}.Do(actions.WithLimit(ctx, 3*time.Second), r.tab)
	if err != nil {
		return "", err
	}
	path := r.Pictures + "-" + name + ".png"
	return path, os.WriteFile(path, result.(*actions.Image).PNG, 0o600)
}
