package flows

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// Limits of a run's input.
const (
	MaxListItems = 2000
	maxTextRunes = 20_000
)

// Type is the type of an input or of a value that a flow reads.
type Type string

// The types.
const (
	TypeString  Type = "string"
	TypeDecimal Type = "decimal"
	TypeInteger Type = "integer"
	TypeDate    Type = "date"
	TypeBool    Type = "bool"
	TypeEnum    Type = "enum"
	TypeList    Type = "list"
	TypeFile    Type = "file"
)

var types = []Type{TypeString, TypeDecimal, TypeInteger, TypeDate, TypeBool, TypeEnum, TypeList, TypeFile}

// Input is one input of a flow, or one field of a list's items.
type Input struct {
	Name        string
	Type        Type
	Required    bool
	Description string
	Example     string
	Headers     []string // other names of its column in a sheet
	Options     []string
	Of          Inputs

	fallback template
	pattern  *regexp.Regexp
	// The limits are of a number's value, a text's length, or a list's count.
	least, most, above, below *decimal.Decimal
}

// Inputs are in the order written.
type Inputs []*Input

var identifier = regexp.MustCompile(`^[\p{L}_][\p{L}\p{N}_]*$`)

func parseName(n config.Node) string {
	if !identifier.MatchString(n.Text()) {
		n.Problem("%q is not a name: use letters, digits and _", n.Text())
	}
	return n.Text()
}

func parseType(n config.Node) Type {
	name := Type(strings.ToLower(n.Text()))
	if !slices.Contains(types, name) {
		n.Problem("%q is not one of the types %v", n.Text(), types)
	}
	return name
}

func parseInputs(n config.Node) Inputs {
	var inputs Inputs
	known := names{}
	for _, pair := range n.Pairs() {
		in := &Input{Name: parseName(pair.Key), Type: TypeString}
		if pair.Value.IsMap() {
			pair.Value.Read(in.keys(known))
		} else if pair.Value.Text() != "" {
			in.Type = parseType(pair.Value)
		}
		if in.Type == TypeEnum && in.Options == nil {
			pair.Key.Problem("an enum needs values")
		}
		inputs, known[in.Name] = append(inputs, in), true
	}
	return inputs
}

func (in *Input) keys(known names) config.Keys {
	number := func(n config.Node) *decimal.Decimal {
		limit, err := decimal.NewFromString(n.Text())
		if err != nil {
			n.Problem("%q is not a number", n.Text())
		}
		return &limit
	}
	return config.Keys{
		"type":        config.Into(&in.Type, parseType),
		"required":    config.Into(&in.Required, config.Node.Bool),
		"description": config.Into(&in.Description, config.Node.Text),
		"example":     config.Into(&in.Example, config.Node.Text),
		"headers":     config.Into(&in.Headers, config.Node.Texts),
		"values":      config.Into(&in.Options, config.Node.Texts),
		"of":          config.Into(&in.Of, parseInputs),
		"default":     func(n config.Node) { in.fallback = parseTemplate(n, known) },
		"min":         config.Into(&in.least, number),
		"max":         config.Into(&in.most, number),
		"above":       config.Into(&in.above, number),
		"below":       config.Into(&in.below, number),
		"pattern":     func(n config.Node) { in.pattern = parsePattern(n, "^(?:%s)$") },
	}
}

func parsePattern(n config.Node, frame string) *regexp.Regexp {
	pattern, err := regexp.Compile(fmt.Sprintf(frame, n.Text()))
	if err != nil {
		n.Problem("%v", err)
	}
	return pattern
}

var nameGaps = strings.NewReplacer(" ", "", "_", "", "-", "")

func nameKey(name string) string { return nameGaps.Replace(strings.Trim(value.Fold(name), "*: ")) }

// Named returns the input that a name or a sheet's header means, in any letter case or spacing, or nil.
func (inputs Inputs) Named(name string) *Input {
	for _, in := range inputs {
		if in.Name == name {
			return in
		}
	}
	for _, in := range inputs {
		if nameKey(in.Name) == nameKey(name) || slices.ContainsFunc(in.Headers, func(header string) bool { return nameKey(header) == nameKey(name) }) {
			return in
		}
	}
	return nil
}

// Problem is one fault of an input. Path is such as lines[2].qty, with items counted from 1.
type Problem struct {
	Path, Reason string
	Item         int // the list item that it is in, or 0
}

// Check converts a caller's input to the inputs' types, and reports all of its problems at once.
func (inputs Inputs) Check(given map[string]any) (Values, error) {
	checked, problems := inputs.Problems(given)
	if problems == nil {
		return checked, nil
	}
	var lines []string
	for _, problem := range problems[:min(len(problems), 50)] {
		lines = append(lines, problem.Path+": "+problem.Reason)
	}
	return nil, fault.New(fault.InvalidInput, "%s", strings.Join(lines, "\n")).WithHint("Nothing was entered.")
}

// Problems is Check for a caller that places the problems itself.
func (inputs Inputs) Problems(given map[string]any) (Values, []Problem) {
	var problems []Problem
	byName := Values{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		in := inputs.Named(name)
		if in == nil {
			problems = append(problems, Problem{Path: name, Reason: "no such input; there are " + strings.Join(inputs.names(), ", ")})
			continue
		}
		if _, twice := byName[in.Name]; twice {
			problems = append(problems, Problem{Path: in.Name, Reason: "is given twice"})
		}
		byName[in.Name] = given[name]
	}
	checked := Values{}
	for _, in := range inputs {
		var own []Problem
		checked[in.Name], own = in.check(byName[in.Name], checked)
		problems = append(problems, own...)
	}
	return checked, problems
}

func (inputs Inputs) names() []string {
	var all []string
	for _, in := range inputs {
		all = append(all, in.Name)
	}
	return all
}

func (in *Input) check(given any, earlier Values) (any, []Problem) {
	problem := func(format string, args ...any) []Problem {
		return []Problem{{Path: in.Name, Reason: fmt.Sprintf(format, args...)}}
	}
	list, isList := given.([]any)
	blank := func() bool {
		return given == nil || isList && len(list) == 0 || !isList && strings.TrimSpace(text(given)) == ""
	}
	if blank() {
		var err error
		if given, err = in.fallback.value(earlier); err != nil {
			return nil, problem("its default fails: %s", fault.From(err).Message)
		}
		list, isList = given.([]any)
	}
	_, isMap := given.(Values)
	switch {
	case blank() && (in.Required || in.Type == TypeList && in.least != nil && in.least.IsPositive()):
		return nil, problem("is required")
	case blank():
		return nil, nil
	case in.Type == TypeList && !isList:
		return nil, problem("must be a list")
	case in.Type == TypeList:
		if len(list) > MaxListItems {
			return nil, problem("has %d items, and at most %d are taken", len(list), MaxListItems)
		}
		if reason := in.outOfLimits(decimal.NewFromInt(int64(len(list))), " items"); reason != "" {
			return nil, problem("%s", reason)
		}
		return in.checkItems(list)
	case isList || isMap:
		return nil, problem("must be one value")
	}
	converted, reason := in.convert(given)
	if reason != "" {
		return nil, problem("%q %s", shorten(text(given)), reason)
	}
	return converted, nil
}

func shorten(text string) string {
	if chars := []rune(text); len(chars) > 60 {
		return string(chars[:60]) + "…"
	}
	return text
}

func (in *Input) checkItems(list []any) ([]any, []Problem) {
	var problems []Problem
	items := make([]any, len(list))
	for i, item := range list {
		fields, isMap := item.(Values)
		path := fmt.Sprintf("%s[%d]", in.Name, i+1)
		switch {
		case in.Of == nil && !isMap:
			items[i] = text(item)
		case in.Of == nil || !isMap:
			problems = append(problems, Problem{Path: path, Reason: "must have the fields " + strings.Join(in.Of.names(), ", "), Item: i + 1})
		default:
			checked, own := in.Of.Problems(fields)
			items[i] = checked
			for _, problem := range own {
				problems = append(problems, Problem{Path: path + "." + problem.Path, Reason: problem.Reason, Item: i + 1})
			}
		}
	}
	return items, problems
}
