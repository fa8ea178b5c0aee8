// Package flows reads flow files and runs them. It declares what a run needs, a desk and a journal, and
// imports actions but no store and no pool.
package flows

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

const defaultRunLimit = 10 * time.Minute

// Flow is a script of steps.
type Flow struct {
	Name        string
	Description string
	Publish     bool
	ReadOnly    bool
	Key         []string // the inputs that make the business key
	Repeats     bool     // several records may have one key
	Inputs      Inputs
	Commits     []string // their captions, in order
	Limit       time.Duration

	steps    []step
	lookup   []step
	outputs  []assignment
	refusals []refusal
	// proof is how a record shows that the last of several commits is in: by these fields' values, or by their not being empty.
	proof map[string]string
}

// refusal is a text by which the ERP says no.
type refusal struct{ name, text string }

// HasLookup reports whether the flow can ask the ERP for its record.
func (f *Flow) HasLookup() bool { return f.lookup != nil }

// BusinessKey is the same for inputs that mean one record. It is empty for a flow with no key.
func (f *Flow) BusinessKey(input Values) string {
	var parts []string
	for _, name := range f.Key {
		part := value.Fold(text(input[name]))
		if number, ok := numberOf(input[name]); ok {
			part = number.String()
		}
		parts = append(parts, strings.ReplaceAll(part, "|", "||"))
	}
	return strings.Join(parts, " | ")
}

// Library is a site's flows.
type Library struct {
	Flows map[string]*Flow
	Login *Flow // nil for a site that needs none
}

var flowName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Load reads and checks a site's flow files and its login steps. It reports the problems of all files at once.
func Load(site *config.Site) (*Library, error) {
	l := &loader{Library: &Library{Flows: map[string]*Flow{}}, paths: map[string]string{}, reading: map[string]bool{}}
	for _, folder := range site.FlowFolders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "%v", err)
		}
		for _, entry := range entries {
			extension := filepath.Ext(entry.Name())
			hidden := strings.HasPrefix(entry.Name(), ".")
			if entry.Name() != config.SiteFile && !hidden && (strings.EqualFold(extension, ".yaml") || strings.EqualFold(extension, ".yml")) {
				l.paths[strings.TrimSuffix(entry.Name(), extension)] = filepath.Join(folder, entry.Name())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.paths)) {
		_, _ = l.flow(name) // only a call can close a cycle
	}
	if site.Login.IsSet() {
		l.Login = &Flow{Name: "login", ReadOnly: true, Limit: 2 * time.Minute}
		l.Login.steps = (&parser{loader: l, flow: l.Login, known: names{"account": true}}).steps(site.Login)
		l.fail(site.Login.Err())
	}
	if l.problems != nil {
		return nil, fault.New(fault.InvalidInput, "%s", strings.Join(l.problems, "\n"))
	}
	return l.Library, nil
}

type loader struct {
	*Library
	paths    map[string]string
	reading  map[string]bool // begun, to notice a flow that calls itself
	problems []string
}

func (l *loader) fail(err error) {
	if err != nil {
		failure := fault.From(err)
		l.problems = append(l.problems, strings.TrimSpace(failure.Message+"\n"+failure.Hint))
	}
}

var errCycle = errors.New("it calls itself")

// flow reads a flow when it is first needed, so that a caller knows the outputs of what it calls.
func (l *loader) flow(name string) (*Flow, error) {
	if flow := l.Flows[name]; flow != nil {
		return flow, nil
	}
	if l.reading[name] {
		return nil, errCycle
	}
	l.reading[name] = true
	flow := &Flow{Name: name, Limit: defaultRunLimit}
	root, err := config.ReadYAML(l.paths[name])
	if err == nil {
		if !flowName.MatchString(name) {
			root.Problem("a flow is named by its file, in up to 64 ASCII letters, digits, _ and -")
		}
		(&parser{loader: l, flow: flow, known: names{}}).file(root)
		err = root.Err()
	}
	l.fail(err)
	l.Flows[name] = flow
	return flow, nil
}

// parser reads one flow.
type parser struct {
	*loader
	flow  *Flow
	known names
	depth int
	// proven says that an expect has come since the last commit.
	proven   bool
	inLookup bool
	read     []string // variables that steps took from the page
}

func (p *parser) file(root config.Node) {
	f := p.flow
	var key, steps, lookup, output config.Node
	root.Read(config.Keys{
		"description":   config.Into(&f.Description, config.Node.Text),
		"publish":       config.Into(&f.Publish, config.Node.Bool),
		"read_only":     config.Into(&f.ReadOnly, config.Node.Bool),
		"allow_repeats": config.Into(&f.Repeats, config.Node.Bool),
		"timeout":       config.Into(&f.Limit, config.Node.Duration),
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
		n.Problem("a lookup must end in a read_table, an each with collect, or a call of a flow whose one output is such a list")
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
