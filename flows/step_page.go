package flows

import (
	"context"
	"net/url"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// pageStep is a step that is one action. build makes the action from the run's variables.
type pageStep struct {
	build  func(e *evaluator) actions.Action
	dialog *expectedDialog
}

func (s *pageStep) run(ctx context.Context, r *run) error {
	e := r.evaluator()
	action := s.build(e)
	if e.err != nil || action == nil {
		return e.err
	}
	if form, fills := action.(actions.FillForm); fills && r.survey != nil {
		return r.surveyFills(ctx, form)
	}
	effect, err := r.do(ctx, action)
	if err == nil && s.dialog != nil {
		_, err = s.dialog.answer(ctx, r, effect)
	}
	return err
}

// evaluator fills templates in, and keeps the first error.
type evaluator struct {
	variables Values
	err       error
}

func (e *evaluator) value(t template) any {
	result, err := t.value(e.variables)
	if e.err == nil {
		e.err = err
	}
	return result
}

func (e *evaluator) text(t template) string { return text(e.value(t)) }

// escaped fills a template in, and passes each value through escape, with the text before it.
func (e *evaluator) escaped(t template, escape func(before, value string) string) string {
	whole := t.texts[0]
	for i := range t.codes {
		whole += escape(whole, e.text(t.part(i))) + t.texts[i+1]
	}
	return whole
}

// address keeps the values in an address from changing its shape. A menu path, or a template that starts with a value, stays as it is.
func (e *evaluator) address(t template) string {
	if start := t.texts[0]; !strings.HasPrefix(start, "/") && !strings.Contains(start, "://") && !strings.Contains(start, "?") && !strings.HasPrefix(start, "#") {
		return e.text(t)
	}
	return e.escaped(t, func(before, value string) string {
		if (value == "." || value == "..") && !strings.Contains(before, "?") && e.err == nil {
			e.err = fault.New(fault.InvalidInput, "%q cannot be part of the path in %s", value, t.source)
		}
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
}

// place is where on the page a step looks.
type place struct {
	within template
	row    template
	cells  []assignment
}

func (p *parser) place(options config.Keys) *place {
	at := &place{}
	options["within"] = p.into(&at.within)
	options["row"] = func(n config.Node) {
		if n.IsMap() {
			at.cells = p.assignments(n)
			return
		}
		if at.row = p.template(n); at.row.codes == nil {
			if _, err := actions.ParseRow(n.Text()); err != nil {
				n.Problem("%v", err)
			}
		}
	}
	return at
}

func (e *evaluator) row(at *place) *actions.Row {
	if at.cells != nil {
		return &actions.Row{Cells: e.scalars(at.cells)}
	}
	if !at.row.isSet() {
		return nil
	}
	row, err := actions.ParseRow(e.text(at.row))
	if err != nil && e.err == nil {
		e.err = fault.New(fault.InvalidInput, "%v", err)
	}
	return row
}

func (e *evaluator) scalars(assignments []assignment) map[string]actions.Scalar {
	texts := map[string]actions.Scalar{}
	for _, a := range assignments {
		texts[a.name] = actions.Scalar(e.text(a.value))
	}
	return texts
}

// expectedDialog is a confirm or prompt that a step brings up.
type expectedDialog struct {
	says, reply template
	dismiss     bool
}

func (p *parser) dialog(target **expectedDialog) func(config.Node) {
	return func(n config.Node) {
		d := &expectedDialog{}
		if *target = d; !n.IsMap() {
			d.says = p.template(n)
			return
		}
		n.Read(config.Keys{"says": p.into(&d.says), "text": p.into(&d.reply), "accept": func(n config.Node) { d.dismiss = !n.Bool() }})
	}
}

// answer answers the dialog if one is open. One that says something else is dismissed, and is an error.
func (d *expectedDialog) answer(ctx context.Context, r *run, effect *actions.Effect) (*actions.Effect, error) {
	if effect == nil || effect.Dialog == nil {
		return effect, nil
	}
	e := r.evaluator()
	says, reply := r.tab.Site().Caption(e.text(d.says)), e.text(d.reply)
	if e.err == nil && !actions.Mentions(effect.Dialog.Message, says) {
		e.err = fault.New(fault.Rejected, "the ERP asked %q, where %q was expected", effect.Dialog.Message, says)
	}
	if e.err != nil {
		_, _ = actions.AnswerDialog{}.Do(ctx, r.tab) // the run fails either way
		return nil, e.err
	}
	return r.do(ctx, actions.AnswerDialog{Accept: !d.dismiss, Answer: reply})
}

func (p *parser) pageStep(options config.Keys, build func(*evaluator) actions.Action) action {
	s := &pageStep{build: build}
	options["dialog"] = p.dialog(&s.dialog)
	return s
}

// goTo is navigate with an effect for a result: a flow has no use for the page's description.
type goTo string

func (to goTo) Do(ctx context.Context, tab *actions.Tab) (actions.Result, error) {
	effect, err := tab.Navigate(ctx, string(to))
	if effect == nil {
		return nil, err
	}
	return effect, err
}

func parseNavigate(p *parser, own config.Node, options config.Keys) action {
	to := p.template(own)
	return p.pageStep(options, func(e *evaluator) actions.Action { return goTo(e.address(to)) })
}

func parseFill(p *parser, own config.Node, options config.Keys) action {
	type field struct{ caption, value template }
	var fields []field
	for _, pair := range own.Pairs() {
		fields = append(fields, field{p.template(pair.Key), p.template(pair.Value)})
	}
	at, asText := p.place(options), false
	options["as_text"] = config.Into(&asText, config.Node.Bool)
	var becomes template
	options["becomes"] = func(n config.Node) {
		if becomes = p.template(n); len(fields) != 1 {
			n.Problem("becomes is for a fill of one caption: give that one a step of its own")
		}
	}
	return p.pageStep(options, func(e *evaluator) actions.Action {
		var form actions.FillForm
		for _, field := range fields {
			given := e.value(field.value)
			if given == nil {
				continue // an optional input that was left out
			}
			fill := actions.Fill{Label: e.text(field.caption), Value: actions.Scalar(text(given)), Row: e.row(at), Within: e.text(at.within), Becomes: actions.Scalar(e.text(becomes))}
			if asText {
				fill.Type = actions.TextValue
			} else if _, isNumber := numberOf(given); isNumber {
				fill.Type = actions.NumberValue
			} else if _, isDate := given.(Date); isDate {
				fill.Type = actions.DateValue
			}
			form.Fields = append(form.Fields, fill)
		}
		if form.Fields == nil {
			return nil
		}
		return form
	})
}

func parseClick(p *parser, own config.Node, options config.Keys) action {
	label, at, double := p.template(own), p.place(options), false
	options["double"] = config.Into(&double, config.Node.Bool)
	return p.pageStep(options, func(e *evaluator) actions.Action {
		return actions.Click{Label: e.text(label), Row: e.row(at), Within: e.text(at.within), Double: double}
	})
}

func parsePressKey(p *parser, own config.Node, options config.Keys) action {
	key, at := p.template(own), p.place(options)
	var field template
	options["field"] = p.into(&field)
	return p.pageStep(options, func(e *evaluator) actions.Action {
		return actions.PressKey{Key: e.text(key), Label: e.text(field), Row: e.row(at), Within: e.text(at.within)}
	})
}

func parseAnswerDialog(p *parser, own config.Node, options config.Keys) action {
	accept := own.Bool()
	var reply template
	options["text"] = p.into(&reply)
	return p.pageStep(options, func(e *evaluator) actions.Action { return actions.AnswerDialog{Accept: accept, Answer: e.text(reply)} })
}

func parseWaitFor(p *parser, own config.Node, options config.Keys) action {
	var shown, gone template
	if own.IsMap() {
		own.Read(config.Keys{"text": p.into(&shown), "gone": p.into(&gone)})
	} else {
		shown = p.template(own)
	}
	return p.pageStep(options, func(e *evaluator) actions.Action {
		return actions.WaitFor{Shown: e.text(shown), Gone: actions.Scalar(e.text(gone))}
	})
}

// screenshotStep keeps a picture with the run, and its path in a variable.
type screenshotStep struct {
	name   string
	within template
}

func parseScreenshot(p *parser, own config.Node, options config.Keys) action {
	s := &screenshotStep{name: p.declare(own)}
	p.flow.source(s.name, anyCaption)
	options["within"] = p.into(&s.within)
	return s
}

func (s *screenshotStep) run(ctx context.Context, r *run) error {
	e := r.evaluator()
	path, err := r.screenshot(ctx, s.name, e.text(s.within))
	r.variables[s.name] = path
	return firstOf(e.err, err)
}

func firstOf(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
