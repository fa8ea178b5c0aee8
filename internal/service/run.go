package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// RunRequest asks for one run.
type RunRequest struct {
	Flow      string         `json:"flow" jsonschema:"Such as create_sales_order"`
	Input     map[string]any `json:"input,omitempty"`
	RequestID string         `json:"request_id,omitempty" jsonschema:"Required to save. Make up one for each record, and use the same when you retry"`
	DryRun    bool           `json:"dry_run,omitempty" jsonschema:"Fill the form and show what would be saved, without saving"`
	Refresh   bool           `json:"refresh,omitempty" jsonschema:"Read anew what is cached"`
	Site      string         `json:"site,omitempty"`
	// DeriveID makes a missing request id from the flow's business key.
	DeriveID bool `json:"-"`
	// Trace keeps a screenshot of each step.
	Trace bool `json:"-"`
}

// Run runs a flow, or answers with the earlier run of the same request. An error means that no run began.
func (s *Service) Run(ctx context.Context, caller Caller, request RunRequest) (*Run, error) {
	return gated(ctx, s, caller, "run_flow", request, anybody, func(ctx context.Context) (*Run, error) { return s.run(ctx, caller, request) })
}

func (s *Service) run(ctx context.Context, caller Caller, request RunRequest) (*Run, error) {
	flow, err := s.findFlow(caller, request.Site, request.Flow)
	if err != nil {
		return nil, err
	}
	input, err := s.checkInput(caller, flow, request.Input)
	if err != nil {
		return nil, err
	}
	run := s.newRun(caller, flow.site, request.RequestID)
	run.Flow, run.Key, run.Binds = flow.Name, flow.BusinessKey(input), !flow.ReadOnly && !request.DryRun
	// Defaults are left out: one such as today's date must not make a retry another request.
	given := encode(flows.Canonical(flow.Inputs.Given(request.Input, input)))
	hide := s.secretsOf(caller.Name).HideJSON
	run.Input, run.Checked = string(hide([]byte(given))), string(hide([]byte(encode(flows.Canonical(input)))))
	run.Enqueued = s.options.Enqueue && run.Binds && run.Input == given // the journal keeps no secret for a worker
	if run.Binds && run.RequestID == "" {
		if !request.DeriveID || run.Key == "" {
			return nil, fault.New(fault.InvalidInput, "%s saves a record, so it needs a request_id", flow.Name).
				WithHint("Make up one for this record, and use the same when you retry. Nothing was entered.")
		}
		sum := sha256.Sum256([]byte(run.Key))
		run.RequestID = flow.Name + ":" + hex.EncodeToString(sum[:10])
	}
	if run.Binds {
		if err := flow.site.confirmed(caller, flow.Name+" "+run.Input); err != nil {
			return nil, err
		}
	}
	holder, err := s.claim(ctx, caller, run, holdOf(flow.Flow))
	switch {
	case err != nil:
		return nil, err
	case holder != nil:
		earlier := s.viewFor(caller, s.lookAgain(ctx, caller, holder))
		earlier.Replayed = true
		return earlier, nil
	case !run.Enqueued:
		return s.viewFor(caller, s.await(ctx, caller, run, s.start(caller, run, flow, input, request))), nil
	}
	ended, err := s.follow(ctx, caller, run)
	if err != nil { // as with a run of this process, a caller who hangs up cancels it
		ctx = context.WithoutCancel(ctx)
		if err = s.store.Cancel(ctx, run.ID); err == nil {
			ended, err = s.follow(ctx, caller, run)
		}
	}
	if err != nil {
		ended = run
	}
	return s.viewFor(caller, ended), nil
}

func holdOf(flow *flows.Flow) store.KeyHold {
	switch {
	case flow.Repeats:
		return store.Repeatable
	case flow.HasLookup():
		return store.HeldByERP
	}
	return store.HeldBySuccess
}

func (s *Service) checkInput(caller Caller, flow siteFlow, given map[string]any) (flows.Values, error) {
	noteSecrets(s.secretsOf(caller.Name), "", given)
	input, err := flow.Inputs.Check(given)
	if err == nil {
		err = flow.Inputs.CheckFiles(input, s.options.Uploads)
	}
	return input, err
}

// recall returns the flow and the input of a run in the journal, if this process has its site and the flow still fits it.
func (s *Service) recall(run *store.Run) (flow siteFlow, input flows.Values, ok bool) {
	at := s.catalog.Load().sites[run.Site]
	if at == nil || at.scope != run.Scope || at.library.Flows[run.Flow] == nil {
		return flow, nil, false
	}
	flow = siteFlow{at.library.Flows[run.Flow], at}
	var given map[string]any
	if decode([]byte(cmp.Or(run.Checked, run.Input)), &given) != nil {
		return flow, nil, false
	}
	input, err := flow.Inputs.Check(given)
	return flow, input, err == nil && flow.BusinessKey(input) == run.Key
}

func (s *Service) newRun(caller Caller, at *site, requestID string) *store.Run {
	return &store.Run{ID: newID("run_"), Site: at.Name, Scope: at.scope, Caller: caller.Name, Role: caller.Role.Name, RequestID: requestID, Owner: s.owner}
}

// await waits for a run as long as the caller does. A caller who hangs up cancels it, which counts only before its commit.
func (s *Service) await(ctx context.Context, caller Caller, run *store.Run, active *activeRun) *store.Run {
	select {
	case <-active.done:
	case <-caller.patience():
		return run
	case <-ctx.Done():
		active.cancel()
		<-active.done
	}
	return active.ended
}

// lookAgain asks the ERP about a run that is unknown or partial, if its flow has a lookup. Any other is returned as it is.
func (s *Service) lookAgain(ctx context.Context, caller Caller, run *store.Run) *store.Run {
	if run.Status != string(flows.Unknown) && run.Status != string(flows.Partial) {
		return run
	}
	flow, input, ok := s.recall(run)
	if !ok || !flow.HasLookup() {
		return run
	}
	if !caller.Until.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, caller.Until)
		defer cancel()
	}
	request, err := flow.site.requestFor(ctx, flow.Flow)
	if err != nil {
		return run
	}
	done, err := flow.site.admit(ctx, caller.Name, reading)
	if err != nil {
		return run
	}
	defer done(nil)
	// The run's own caller may be tied to the only account that sees the record.
	at := &desk{site: flow.site, caller: run.Caller, rules: flow.site.flowRules(caller.Role, false)}
	request.Desk = at
	outcome := flow.LookAgain(ctx, input, progressOf(run), viewOf(run).Outcome, request)
	at.leave(outcome.Status == flows.Succeeded)
	return s.finish(ctx, run, outcome)
}

// question is an error that asks the caller's user to confirm.
type question string

func (q question) Error() string { return string(q) }

// confirmed lets a write go ahead on a site that wants the client's user asked.
func (s *site) confirmed(caller Caller, what string) error {
	switch {
	case !s.Confirm || !caller.Asks || caller.Confirmed != nil && *caller.Confirmed:
		return nil
	case caller.Confirmed == nil:
		return question("Save this in " + s.Name + "?\n" + strings.ToValidUTF8(what[:min(len(what), 2000)], ""))
	}
	return fault.New(fault.Denied, "the site wants a person to confirm each write, and none did").WithHint("Nothing was entered. The client must support elicitation.")
}
