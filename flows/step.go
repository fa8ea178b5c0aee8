package flows

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/value"
)

// step is one entry of a list of steps.
type step struct {
	place  string // file and line
	kind   string
	title  string
	limit  time.Duration
	action action
}

type action interface {
	run(ctx context.Context, r *run) error
}

// stepKind reads one kind of step. It gets the value of the step's own key, and adds the other keys that it takes.
type stepKind func(p *parser, own config.Node, options config.Keys) action

// To add a step, write its stepKind and name it here.
func stepKinds() map[string]stepKind {
	return map[string]stepKind{
		"navigate":      parseNavigate,
		"fill":          parseFill,
		"click":         parseClick,
		"press_key":     parsePressKey,
		"answer_dialog": parseAnswerDialog,
		"wait_for":      parseWaitFor,
		"screenshot":    parseScreenshot,
		"read":          parseRead,
		"read_page":     parseReadPage,
		"read_table":    parseReadTable,
		"set":           parseSet,
		"each":          parseEach,
		"if":            parseIf,
		"expect":        parseExpect,
		"fail":          parseFail,
		"call":          parseCall,
		"commit":        parseCommit,
		"http":          parseHTTP,
		"sql":           parseSQL,
		"parallel":      parseParallel,
	}
}

func (p *parser) steps(list config.Node) []step {
	p.depth++
	defer func() { p.depth-- }()
	steps := []step{}
	for _, n := range list.Items() {
		if s, ok := p.step(n); ok {
			steps = append(steps, s)
		}
	}
	return steps
}

func (p *parser) step(n config.Node) (step, bool) {
	kinds := stepKinds()
	var own []config.Pair
	var keys []string
	if n.IsMap() {
		for _, pair := range n.Pairs() {
			keys = append(keys, pair.Key.Text())
			if kinds[strings.ToLower(pair.Key.Text())] != nil {
				own = append(own, pair)
			}
		}
	}
	if len(own) > 1 {
		n.Problem("one step cannot be both %s and %s; start the second with a dash", own[0].Key.Text(), own[1].Key.Text())
		return step{}, false
	}
	if len(own) == 0 {
		known := slices.Sorted(maps.Keys(kinds))
		first := append(keys, "")[0]
		n.Problem("unknown step %q; did you mean %s? The steps are %s", first, value.Nearest(first, known, 1)[0], strings.Join(known, ", "))
		return step{}, false
	}
	name := strings.ToLower(own[0].Key.Text())
	s := step{place: n.Place(), kind: name, title: name}
	if name == "http" {
		p.need(needsLogin)
	} else if !slices.Contains([]string{"sql", "set", "each", "if", "expect", "fail", "call", "parallel"}, name) {
		p.need(needsPage)
	}
	if !own[0].Value.IsMap() && !own[0].Value.IsList() {
		s.title += " " + own[0].Value.Text()
	} else if own[0].Value.IsMap() && (name == "fill" || name == "read") {
		for i, pair := range own[0].Value.Pairs() {
			s.title += map[bool]string{true: " ", false: ", "}[i == 0] + pair.Key.Text()
		}
	}
	options := config.Keys{name: func(config.Node) {}, "timeout": config.Into(&s.limit, config.Node.Duration)}
	s.action = kinds[name](p, own[0].Value, options)
	n.Read(options)
	if checked, ok := s.action.(interface{ finish(*parser, config.Node) }); ok {
		checked.finish(p, n)
	}
	return s, true
}

func (p *parser) need(what need) { p.flow.needs = max(p.flow.needs, what) }

var secretReference = regexp.MustCompile(`\$\{[^}]*\bsecret\.(\w+)`)

func (p *parser) template(n config.Node) template {
	named := secretReference.FindAllStringSubmatch(n.Text(), -1)
	if named == nil || p.known["secret"] {
		return parseTemplate(n, p.known)
	}
	for _, parts := range named {
		p.flow.Secrets = append(p.flow.Secrets, parts[1])
	}
	known := maps.Clone(p.known)
	known["secret"] = true
	return parseTemplate(n, known)
}

// into returns a reader for config.Keys that stores a template.
func (p *parser) into(target *template) func(config.Node) { return config.Into(target, p.template) }

// assignment gives a name a value. With no template, the value is the variable of that name.
type assignment struct {
	name  string
	value template
}

func (p *parser) assignments(n config.Node) []assignment {
	var all []assignment
	for _, pair := range n.Pairs() {
		all = append(all, assignment{pair.Key.Text(), p.template(pair.Value)})
		p.flow.derive(pair.Key.Text(), pair.Value.Text())
	}
	return all
}
