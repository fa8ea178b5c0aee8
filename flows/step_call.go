package flows

import (
	"context"
	"maps"
	"slices"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/value"
)

// callStep runs a read-only flow, and takes its outputs as variables.
type callStep struct {
	flow *Flow
	with []assignment
	as   string
	// here runs it on the caller's own page, for steps that several flows share.
	here bool
}

func parseCall(p *parser, own config.Node, options config.Keys) action {
	s := &callStep{flow: &Flow{}, here: p.inLookup}
	options["with"] = config.Into(&s.with, p.assignments)
	options["as"] = config.Into(&s.as, parseName)
	options["same_page"] = config.Into(&s.here, config.Node.Bool)
	if p.paths[own.Text()] == "" {
		own.Problem("there is no flow %q; there are %v", own.Text(), value.Nearest(own.Text(), slices.Sorted(maps.Keys(p.paths)), 5))
		return s
	}
	called, err := p.loader.flow(own.Text())
	if err != nil {
		own.Problem("%s cannot be called: %v", own.Text(), err)
		return s
	}
	called.Called = true
	p.need(called.needs)
	p.flow.Secrets = append(p.flow.Secrets, called.Secrets...)
	for name, sources := range called.sources {
		p.flow.source(name, sources...)
	}
	if s.flow = called; !called.ReadOnly && called.steps != nil {
		own.Problem("%s is not read_only: a commit belongs to the flow that was asked for", called.Name)
	}
	return s
}

func (s *callStep) finish(p *parser, n config.Node) {
	for _, given := range s.with {
		if s.flow.steps != nil && s.flow.Inputs.Named(given.name) == nil {
			n.Problem("%s has no input %q", s.flow.Name, given.name)
		}
	}
	if s.as != "" {
		p.known[s.as] = true
		return
	}
	for _, output := range s.flow.outputs {
		p.known[output.name] = true
	}
}

func (s *callStep) records() (string, []string) {
	if len(s.flow.outputs) != 1 || s.as != "" {
		return "", nil
	}
	output := s.flow.outputs[0]
	for _, inner := range slices.Backward(s.flow.steps) {
		if source, ok := inner.action.(recordSource); ok {
			if variable, fields := source.records(); fields != nil && (variable == output.name || "${"+variable+"}" == output.value.source) {
				return output.name, fields
			}
		}
	}
	return "", nil
}

func (s *callStep) run(ctx context.Context, r *run) error {
	e, given := r.evaluator(), Values{}
	for _, a := range s.with {
		given[a.name] = e.value(a.value)
	}
	input, err := s.flow.Inputs.Check(given)
	if err := firstOf(e.err, err); err != nil {
		return err
	}
	var outputs Values
	if kept := s.flow.cached(input, r.Cache); kept != nil && !s.here {
		outputs = kept.Outputs
	} else if outputs, err = s.call(ctx, r, input); err != nil {
		return err
	}
	if s.as != "" {
		outputs = Values{s.as: outputs}
	}
	maps.Copy(r.variables, outputs)
	return nil
}

func (s *callStep) call(ctx context.Context, r *run, input Values) (_ Values, err error) {
	inner := newRun(s.flow, input, r.Request)
	inner.refusals, inner.survey = slices.Concat(inner.refusals, r.refusals), r.survey
	if inner.tab = r.tab; !s.here && r.started && s.flow.needs == needsPage {
		// The caller's page may hold a half-filled form.
		if inner.tab, err = r.Desk.SideTab(ctx); err != nil {
			return nil, err
		}
		defer inner.tab.Close()
	}
	if err := inner.steps(ctx, s.flow.steps); err != nil {
		r.step, r.messages = inner.step, append(r.messages, inner.messages...)
		return nil, err
	}
	if inner.tab == r.tab {
		r.started, r.lost = r.started || inner.started, append(r.lost, inner.lost...)
	}
	outputs, err := inner.outputs()
	if err == nil && !s.here {
		s.flow.keep(input, outputs, r.Cache)
	}
	return outputs, err
}
