package flows

import (
	"context"
	"maps"
	"reflect"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/erpclerk/erpclerk/internal/config"
)

// parallelStep runs independent reads at once.
type parallelStep []step

func parseParallel(p *parser, own config.Node, _ config.Keys) action {
	var s parallelStep
	before, after := p.known, names{}
	for _, n := range own.Items() {
		p.known = maps.Clone(before) // none sees another's values
		branch, ok := p.step(n)
		switch branch.action.(type) {
		case *callStep, *httpStep, *sqlStep:
		default:
			if ok {
				n.Problem("parallel takes call, http and sql steps")
			}
		}
		for name := range p.known {
			if !before[name] && after[name] {
				n.Problem("two steps here give %s; name one apart with as", name)
			}
		}
		maps.Copy(after, p.known)
		s = append(s, branch)
	}
	p.known = before
	maps.Copy(p.known, after)
	return s
}

func (s parallelStep) run(ctx context.Context, r *run) error {
	group, ctx := errgroup.WithContext(ctx)
	var ownContext sync.Mutex // pages of one context work one at a time
	branches := make([]*run, len(s))
	for i, one := range s {
		branch := newRun(r.flow, r.variables, r.Request)
		branch.tab, branch.started, branches[i] = r.tab, true, branch
		group.Go(func() (err error) {
			if call, isCall := one.action.(*callStep); isCall && call.flow.needs == needsPage {
				if helper, leave := r.Desk.Helper(ctx); helper != nil {
					defer func() { leave(err == nil) }()
					if tab, err := helper.Tab(ctx); err == nil {
						branch.Desk, branch.tab, branch.started = helper, tab, false
					}
				}
				if branch.started {
					ownContext.Lock()
					defer ownContext.Unlock()
				}
			}
			return branch.steps(ctx, []step{one})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	before := maps.Clone(r.variables)
	for _, branch := range branches {
		for name, held := range branch.variables {
			if !reflect.DeepEqual(held, before[name]) {
				r.variables[name] = held
			}
		}
		maps.Copy(r.figures, branch.figures)
	}
	return nil
}
