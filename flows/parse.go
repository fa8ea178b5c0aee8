package flows

import (
	"maps"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/config"
)

// parser reads one flow.
type parser struct {
	*loader
	flow  *Flow
	known names
	depth int
	// proven says that an expect has come since the last commit.
	proven    bool
	inLookup  bool
	approveIf config.Node // read at the first commit, where it is judged
	read      []string    // variables that steps took from the page
}

func (p *parser) file(root config.Node) {
	f := p.flow
	var key, steps, lookup, output, tier config.Node
	root.Read(config.Keys{
		"description":   config.Into(&f.Description, config.Node.Text),
		"publish":       config.Into(&f.Publish, config.Node.Bool),
		"read_only":     config.Into(&f.ReadOnly, config.Node.Bool),
		"allow_repeats": config.Into(&f.Repeats, config.Node.Bool),
		"timeout":       config.Into(&f.Limit, config.Node.Duration),
		"tier":          config.Into(&tier, config.Keep),
		"approve_if":    config.Into(&p.approveIf, config.Keep),
		"cache":         config.Into(&f.Cache, config.Node.Duration),
		"input":         config.Into(&f.Inputs, parseInputs),
		"key":           config.Into(&key, config.Keep),
		"steps":         config.Into(&steps, config.Keep),
		"lookup":        config.Into(&lookup, config.Keep),
		"output":        config.Into(&output, config.Keep),
		"errors": func(n config.Node) {
			for _, pair := range n.Pairs() {
				for _, said := range pair.Value.Texts() {
					f.refusals = append(f.refusals, refusal{pair.Key.Text(), said})
				}
			}
		},
	})
	for _, in := range f.Inputs {
		if p.known[in.Name] = true; in.Name == "request_id" || in.Name == "dry_run" {
			root.Problem("an input cannot be named %s: every flow has that argument", in.Name)
		}
	}
	if !steps.IsSet() {
		root.Problem("steps is missing")
		return
	}
	if tier.IsSet() {
		p.tier(tier)
	}
	if f.ReadOnly && p.approveIf.IsSet() || !f.ReadOnly && f.Cache > 0 {
		root.Problem("approve_if belongs to a flow that commits, and cache to one that is read_only")
	}
	if key.IsSet() {
		p.key(key)
	}
	inputs := maps.Clone(p.known)
	f.steps = p.steps(steps)
	if lookup.IsSet() {
		p.lookup(lookup, inputs)
	}
	if output.IsSet() {
		f.outputs = p.assignments(output)
	} else {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(p.read))) {
			f.outputs = append(f.outputs, assignment{name: name})
		}
	}
	switch {
	case !f.ReadOnly && len(f.Commits) == 0:
		steps.Problem("no step is the commit: write the one that saves as commit: CAPTION, or say read_only: true")
	case !f.ReadOnly && !p.proven && !lookup.IsSet():
		steps.Problem("nothing proves the save: put an expect after the commit, or give the flow a lookup")
	}
}

func (p *parser) tier(n config.Node) {
	switch tier := strings.ToLower(n.Text()); {
	case tier == "read":
		p.flow.ReadOnly = true
	case tier != "write" && tier != "dangerous" || p.flow.ReadOnly:
		n.Problem("the tier is read or, for a flow that commits, write or dangerous")
	default:
		p.flow.Dangerous = tier == "dangerous"
	}
}

func (p *parser) key(n config.Node) {
	for _, item := range n.Items() {
		at := slices.IndexFunc(p.flow.Inputs, func(in *Input) bool { return in.Name == item.Text() })
		if at < 0 || p.flow.Inputs[at].Type == TypeList || !p.flow.Inputs[at].Required && !p.flow.Inputs[at].fallback.isSet() {
			item.Problem("%q is not a required input with one value", item.Text())
		}
		p.flow.Key = append(p.flow.Key, item.Text())
	}
}

// lookup reads the steps that find the record. They see only the inputs, since they also run before the steps.
func (p *parser) lookup(n config.Node, inputs names) {
	inner := &parser{loader: p.loader, flow: p.flow, known: inputs, inLookup: true}
	p.flow.lookup = inner.steps(n)
	var fields []string
	if count := len(p.flow.lookup); count > 0 {
		if source, ok := p.flow.lookup[count-1].action.(recordSource); ok {
			_, fields = source.records()
		}
	}
	if fields == nil {
		n.Problem("a lookup must end in a read_table, an sql, an http that picks a list, an each with collect, or a call of a flow whose one output is such a list")
	}
	if p.flow.Key == nil || p.flow.ReadOnly {
		n.Problem("a lookup belongs to a flow that commits and has a key")
	}
	for _, name := range fields {
		if p.known[name] = true; !inputs[name] {
			p.read = append(p.read, name)
		}
	}
}
