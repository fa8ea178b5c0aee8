package flows

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

type setStep []assignment

func parseSet(p *parser, own config.Node, _ config.Keys) action {
	var s setStep
	for _, pair := range own.Pairs() {
		s = append(s, assignment{parseName(pair.Key), p.template(pair.Value)})
		p.known[pair.Key.Text()] = true
		p.flow.derive(pair.Key.Text(), pair.Value.Text())
	}
	return s
}

func (s setStep) run(_ context.Context, r *run) error {
	e := r.evaluator()
	for _, a := range s {
		r.variables[a.name] = e.value(a.value)
	}
	return e.err
}

type eachStep struct {
	list  template
	item  string
	steps []step
	// collect names a list that gains one record, of these fields, for each item.
	collect string
	fields  []assignment

	body, collected config.Node
}

func parseEach(p *parser, own config.Node, options config.Keys) action {
	s := &eachStep{list: p.template(own), item: "item"}
	options["as"] = config.Into(&s.item, parseName)
	options["steps"] = config.Into(&s.body, config.Keep)
	options["collect"] = config.Into(&s.collected, config.Keep)
	return s
}

func (s *eachStep) finish(p *parser, n config.Node) {
	if !s.body.IsSet() {
		n.Problem("each needs steps")
		return
	}
	hadItem, hadIndex := p.known[s.item], p.known["index"]
	p.known[s.item], p.known["index"] = true, true
	s.steps = p.steps(s.body)
	if s.collected.IsSet() {
		pairs := s.collected.Pairs()
		if len(pairs) != 1 {
			s.collected.Problem("collect names one list, and the fields of its records")
		}
		for _, pair := range pairs {
			s.fields, s.collect = p.assignments(pair.Value), p.declare(pair.Key)
		}
	}
	p.known[s.item], p.known["index"] = hadItem, hadIndex
}

func (s *eachStep) records() (variable string, fields []string) {
	for _, field := range s.fields {
		fields = append(fields, field.name)
	}
	return s.collect, fields
}

func (s *eachStep) run(ctx context.Context, r *run) error {
	given, err := s.list.value(r.variables)
	items, isList := given.([]any)
	if err != nil {
		return err
	}
	if !isList && given != nil {
		return fault.New(fault.InvalidInput, "%s is not a list", s.list.source)
	}
	item, index := r.variables[s.item], r.variables["index"]
	defer func() { r.variables[s.item], r.variables["index"] = item, index }()
	records := []any{}
	for i, item := range items {
		r.variables[s.item], r.variables["index"] = item, i+1
		if err := r.steps(ctx, s.steps); err != nil {
			r.step = fmt.Sprintf("%s, item %d", r.step, i+1)
			return err
		}
		e, record := r.evaluator(), Values{}
		for _, field := range s.fields {
			record[field.name] = e.value(field.value)
		}
		if records = append(records, record); e.err != nil {
			return e.err
		}
	}
	if s.collect != "" {
		r.variables[s.collect] = records
	}
	return nil
}

// condition holds if all of its parts do.
type condition struct {
	that, shows, gone template
	fields            []assignment
}

// condition reads ${…}, a text that must show, or a map of several parts.
func (p *parser) condition(n config.Node) condition {
	var c condition
	if n.IsMap() {
		n.Read(config.Keys{"that": p.into(&c.that), "shows": p.into(&c.shows), "gone": p.into(&c.gone), "fields": config.Into(&c.fields, p.assignments)})
	} else if whole := p.template(n); len(whole.codes) == 1 && strings.Join(whole.texts, "") == "" {
		c.that = whole
	} else {
		c.shows = whole
	}
	if c.shows.isSet() || c.gone.isSet() || c.fields != nil {
		p.need(needsPage)
	}
	if c.that.source+c.shows.source+c.gone.source == "" && c.fields == nil {
		n.Problem("the condition is empty")
	}
	return c
}

// onlyAbsence reports whether leaving the form would meet the condition too.
func (c condition) onlyAbsence() bool {
	return !c.that.isSet() && !c.shows.isSet() && !slices.ContainsFunc(c.fields, func(field assignment) bool { return field.value.source != "" })
}

// unmet says which part does not hold, or nothing.
func (c condition) unmet(ctx context.Context, r *run) (string, error) {
	e := r.evaluator()
	if c.that.isSet() && !truthy(e.value(c.that)) {
		return c.that.source + " is not true" + r.figuresIn(c.that.source), e.err
	}
	if c.shows.isSet() || c.gone.isSet() {
		page, err := r.pageText(ctx)
		shows, gone := r.tab.Site().Caption(e.text(c.shows)), r.tab.Site().Caption(e.text(c.gone))
		switch {
		case err != nil:
			return "", err
		case c.shows.isSet() && (shows == "" || !actions.Mentions(page, shows)):
			return fmt.Sprintf("the page does not show %q", shows), e.err
		case gone != "" && actions.Mentions(page, gone):
			return fmt.Sprintf("the page still shows %q", gone), e.err
		}
	}
	for _, field := range c.fields {
		wanted := e.value(field.value)
		shown, err := r.tab.ReadField(ctx, field.name, nil, "")
		if err != nil {
			return "", err
		}
		spelling, err := r.tab.Spelling(ctx)
		_, spelling.Numeric = numberOf(wanted)
		if err != nil || !value.Same(r.tab.Site().Caption(text(wanted)), shown, spelling) {
			return fmt.Sprintf("%s is %q, not %q", field.name, shown, text(wanted)), firstOf(e.err, err)
		}
	}
	return "", e.err
}

// figuresIn lists the single values that an expression names, for the reader of its failure.
func (r *run) figuresIn(source string) string {
	var shown []string
	for _, name := range slices.Sorted(maps.Keys(r.variables)) {
		if _, isText := plain(r.variables[name]).(string); isText && strings.Contains(source, name) {
			shown = append(shown, name+" = "+text(r.variables[name]))
		}
	}
	if shown == nil {
		return ""
	}
	return " (" + strings.Join(shown, ", ") + ")"
}

type ifStep struct {
	condition
	then, otherwise []step
}

func parseIf(p *parser, own config.Node, options config.Keys) action {
	s := &ifStep{condition: p.condition(own)}
	options["steps"] = config.Into(&s.then, p.steps)
	options["else"] = config.Into(&s.otherwise, p.steps)
	return s
}

func (s *ifStep) finish(_ *parser, n config.Node) {
	if s.then == nil {
		n.Problem("if needs steps")
	}
}

func (s *ifStep) run(ctx context.Context, r *run) error {
	unmet, err := s.unmet(ctx, r)
	switch {
	case err != nil:
		return err
	case unmet == "":
		return r.steps(ctx, s.then)
	}
	return r.steps(ctx, s.otherwise)
}

type expectStep struct {
	condition
	message template
	proves  bool // it is the proof of the commit before it
}

func parseExpect(p *parser, own config.Node, options config.Keys) action {
	s := &expectStep{condition: p.condition(own), proves: p.depth == 1 && len(p.flow.Commits) > 0 && !p.inLookup}
	options["message"] = p.into(&s.message)
	p.proven = p.proven || s.proves
	return s
}

func (s *expectStep) run(ctx context.Context, r *run) error {
	unmet, err := s.unmet(ctx, r)
	if err != nil {
		return err
	}
	if unmet != "" {
		if message := r.evaluator().text(s.message); message != "" {
			unmet = message + ": " + unmet
		}
		return fault.New(fault.Rejected, "%s", unmet)
	}
	if s.proves && !r.expected && s.onlyAbsence() && (r.asked && !r.posted || r.silent()) {
		return fault.New(fault.Rejected, "the commit posted nothing, so a blank form or a text that is gone does not prove a save").WithHint("Check that the commit names the button that saves.")
	}
	r.expected = r.expected || s.proves
	return nil
}

type failStep struct {
	message template
	name    string
}

func parseFail(p *parser, own config.Node, options config.Keys) action {
	s := &failStep{message: p.template(own)}
	options["name"] = config.Into(&s.name, config.Node.Text)
	return s
}

func (s *failStep) run(_ context.Context, r *run) error {
	e := r.evaluator()
	failure := fault.New(fault.Rejected, "%s", e.text(s.message))
	failure.Name = s.name
	return firstOf(e.err, failure)
}
