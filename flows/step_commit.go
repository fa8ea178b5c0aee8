package flows

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// confirmations are the buttons of a drawn "are you sure?".
var confirmations = []string{"OK", "Yes", "Confirm", "确定", "确认", "是"}

// commitStep is the action that makes the ERP store something, with its confirm box.
type commitStep struct {
	label, key, confirm template
	at                  *place
	dialog              *expectedDialog
	request             *httpStep // in place of a press
}

func parseCommit(p *parser, own config.Node, options config.Keys) action {
	s := &commitStep{at: p.place(options), dialog: &expectedDialog{}}
	if own.IsMap() {
		own.Read(config.Keys{"key": p.into(&s.key), "field": p.into(&s.label), "http": func(n config.Node) { s.request = parseHTTP(p, n, options).(*httpStep) }})
	} else {
		s.label = p.template(own)
	}
	options["dialog"], options["confirm"] = p.dialog(&s.dialog), p.into(&s.confirm)
	p.flow.proof = nil
	options["proof"] = func(n config.Node) {
		if p.flow.proof = map[string]string{}; n.IsMap() {
			p.flow.proof = n.TextMap()
		} else {
			p.flow.proof[n.Text()] = ""
		}
	}
	switch {
	case p.flow.ReadOnly || p.inLookup:
		own.Problem("a read-only flow, a lookup and a login cannot commit")
	case p.depth > 1:
		own.Problem("a commit cannot be inside each or if: the journal must know the commits beforehand")
	case len(p.flow.Commits) > 0 && !p.proven:
		own.Problem("put an expect after the commit before this one, so that the journal knows that it is in")
	}
	if len(p.flow.Commits) == 0 && p.approveIf.IsSet() {
		if p.flow.approveIf = p.template(p.approveIf); len(p.flow.approveIf.codes) != 1 || strings.Join(p.flow.approveIf.texts, "") != "" {
			p.approveIf.Problem("approve_if is one expression, such as ${total > 10000}")
		}
	}
	name := strings.TrimSpace(s.key.source + " " + s.label.source)
	if p.flow.Guarded() && (s.label.codes != nil || s.key.isSet()) && s.request == nil && p.site.Buttons.Approve == nil {
		own.Problem("page tools could get round this flow's approval, since its button is not known beforehand: name it under buttons.approve in the site file")
	}
	if s.request != nil {
		name = s.request.method + " " + s.request.address.source
	} else if !s.key.isSet() {
		p.flow.Buttons = append(p.flow.Buttons, name)
	}
	p.flow.Commits, p.proven = append(p.flow.Commits, name), false
	return s
}

func (s *commitStep) run(ctx context.Context, r *run) error {
	if s.request != nil {
		return s.request.commit(ctx, r)
	}
	e := r.evaluator()
	r.sending = ""
	before := r.beforeCommit
	var press actions.Action = actions.Click{Label: e.text(s.label), Row: e.row(s.at), Within: e.text(s.at.within), Before: before, Approve: r.atGuardedButton}
	if s.key.isSet() {
		press = actions.PressKey{Key: e.text(s.key), Label: e.text(s.label), Row: e.row(s.at), Within: e.text(s.at.within), Before: before}
	}
	confirm := e.text(s.confirm)
	if err := firstOf(e.err, ctx.Err()); err != nil {
		return err
	}
	// From here on neither a caller who hangs up nor the run's time limit cuts the work short.
	ctx = context.WithoutCancel(ctx)
	effect, err := r.do(ctx, press)
	sent := r.tab.Sent()
	if err == nil {
		effect, err = s.dialog.answer(ctx, r, effect)
	}
	if err == nil && effect.Dialog != nil {
		_, _ = actions.AnswerDialog{}.Do(ctx, r.tab) // the run fails either way
		err = fault.New(fault.Rejected, "the ERP asked a second question: %q", effect.Dialog.Message)
	}
	if err == nil && confirm == "" && effect.Moved() && !sent && !r.tab.Sent() {
		confirm, err = drawnConfirmation(ctx, r)
	}
	if err == nil && confirm != "" {
		_, err = r.do(ctx, actions.Click{Label: confirm})
	}
	if effect != nil {
		r.misread = append(r.misread, slices.DeleteFunc(slices.Clone(effect.Overwritten), func(one actions.Overwritten) bool { return !one.Misread() })...)
	}
	r.tab.ForgetFills()
	return err
}

// drawnConfirmation returns the button of a box that the commit's button has opened in place of sending anything.
func drawnConfirmation(ctx context.Context, r *run) (string, error) {
	result, err := actions.ReadPage{}.Do(ctx, r.tab)
	if err != nil {
		return "", err
	}
	buttons := result.(*actions.Page).Buttons
	at := slices.IndexFunc(buttons, func(button string) bool {
		return slices.ContainsFunc(confirmations, func(word string) bool { return strings.EqualFold(strings.ReplaceAll(button, " ", ""), word) })
	})
	if at < 0 {
		return "", nil
	}
	return buttons[at], nil
}

// beforeCommit runs with the button found and within reach. Once it returns nil, the commit may have been sent.
func (r *run) beforeCommit(ctx context.Context) error {
	undone, err := r.tab.Undone(ctx)
	if err != nil {
		return err
	}
	if undone = slices.Concat(r.misread, r.lost, undone); len(undone) > 0 {
		var reasons []string
		for _, one := range undone {
			reasons = append(reasons, one.Text())
		}
		return fault.New(fault.Rejected, "the ERP changed what was filled: %s", strings.Join(reasons, "; ")).WithHint("It may have completed a code to another one, or reset a value.")
	}
	if r.survey != nil {
		return cmp.Or(r.surveyRequired(ctx), errPreview)
	}
	if r.DryRun {
		return errPreview
	}
	if count := len(r.progress.Commits); count > 0 {
		r.progress.Commits[count-1].State = Saved // its expect has passed
	}
	attempt := r.progress
	attempt.Commits = append(slices.Clone(attempt.Commits), Commit{Name: r.flow.Commits[len(attempt.Commits)], State: Sent})
	attempt.Figures = Values{}
	for name := range r.figures {
		attempt.Figures[name] = plain(r.variables[name])
	}
	if len(r.progress.Commits) == 0 {
		if err := r.passApproval(maps.Clone(attempt.Figures)); err != nil {
			return err
		}
	}
	if err := r.Journal.Committing(ctx, attempt); err != nil {
		return err
	}
	r.progress, r.commitStep, r.silent, r.expected = attempt, r.step, r.tab.Silence(), false
	r.asked, r.posted = false, false
	return nil
}
