package config

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// MaxFileSize is the limit for a site or flow file.
const MaxFileSize = 1 << 20

// maxDepth is the limit of nesting in one.
const maxDepth = 40

// Node is a place in a YAML file. Scalars stay text, so 000123 is never a number.
// A read of the wrong shape notes a problem with its file and line, and gives the zero value, so that
// all of a file's problems are reported at once.
type Node struct {
	yaml *yaml.Node
	file *file
}

type file struct {
	path     string
	problems []string
}

// ReadYAML parses a file.
func ReadYAML(path string) (Node, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxFileSize {
		return Node{}, fault.New(fault.InvalidInput, "%s is larger than %d bytes", path, MaxFileSize)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Node{}, fault.New(fault.InvalidInput, "%v", err)
	}
	return ParseYAML(path, text)
}

// ParseYAML parses the text of the file at path.
func ParseYAML(path string, text []byte) (Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		var located *yaml.LoadError
		if errors.As(err, &located) {
			return Node{}, fault.New(fault.InvalidInput, "%s:%d: %s", path, max(1, located.Mark.Line), located.Message).
				WithHint("The file must be YAML in UTF-8, indented with spaces. Inside { } or [ ], put quotes around a value with ${…}.")
		}
		return Node{}, fault.New(fault.InvalidInput, "%s: %v", path, err)
	}
	if len(document.Content) == 0 {
		return Node{}, fault.New(fault.InvalidInput, "%s:1: the file is empty", path)
	}
	root := Node{document.Content[0], &file{path: path}}
	root.checkShape(0)
	return root, root.Err()
}

// checkShape refuses aliases, which can make a small file endless, and deep nesting.
func (n Node) checkShape(depth int) {
	switch {
	case n.yaml.Kind == yaml.AliasNode:
		n.Problem("YAML aliases are not supported; put shared steps in a flow and call it")
	case depth > maxDepth:
		n.Problem("nested more than %d deep", maxDepth)
	default:
		for _, child := range n.yaml.Content {
			Node{child, n.file}.checkShape(depth + 1)
		}
	}
}

// Place is the node's file and line.
func (n Node) Place() string { return fmt.Sprintf("%s:%d", n.file.path, n.yaml.Line) }

// Problem notes a fault at this place.
func (n Node) Problem(format string, args ...any) {
	n.file.problems = append(n.file.problems, n.Place()+": "+fmt.Sprintf(format, args...))
}

// Err returns the problems noted so far anywhere in the file.
func (n Node) Err() error {
	if len(n.file.problems) == 0 {
		return nil
	}
	return fault.New(fault.InvalidInput, "%s", strings.Join(n.file.problems, "\n"))
}

// IsSet is false for the zero Node.
func (n Node) IsSet() bool { return n.yaml != nil }

// IsMap reports whether the node holds keys and values.
func (n Node) IsMap() bool { return n.yaml.Kind == yaml.MappingNode }

// IsList reports whether the node is a list.
func (n Node) IsList() bool { return n.yaml.Kind == yaml.SequenceNode }

// Source is the node written out again. It is empty for the zero Node.
func (n Node) Source() string {
	if !n.IsSet() {
		return ""
	}
	text, _ := yaml.Marshal(n.yaml) // it was read from YAML
	return string(text)
}

// IsBare reports whether a scalar is written without quotes.
func (n Node) IsBare() bool { return n.yaml.Style == 0 }

func (n Node) isNull() bool {
	return n.yaml.Kind == yaml.ScalarNode && n.yaml.Value == "" && n.yaml.Style == 0
}

// Text reads a scalar.
func (n Node) Text() string {
	if n.yaml.Kind != yaml.ScalarNode {
		n.Problem("expected one value here; put quotes around a text that starts with { or [")
	}
	return n.yaml.Value
}

// Bool reads yes or no.
func (n Node) Bool() bool {
	answer, ok := value.ParseBool(n.Text())
	if !ok {
		n.Problem("%q is not true or false", n.yaml.Value)
	}
	return answer
}

// Count reads a whole number that is at least least.
func (n Node) Count(least int) int {
	count, err := strconv.Atoi(n.Text())
	if err != nil || count < least {
		n.Problem("%q is not a whole number of %d or more", n.yaml.Value, least)
	}
	return count
}

// Duration reads a time such as 30s, 5m or 90d.
func (n Node) Duration() time.Duration {
	duration, err := ParseDuration(n.Text())
	if err != nil {
		n.Problem("%v", err)
	}
	return duration
}

// ParseDuration reads a time such as 30s, 5m or 90d.
func ParseDuration(said string) (time.Duration, error) {
	text, factor := strings.ToLower(strings.ReplaceAll(said, " ", "")), time.Duration(1)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		text, factor = days+"h", 24
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 || duration > math.MaxInt64/factor {
		return 0, fmt.Errorf("%q is not a time such as 30s, 5m or 2h", said)
	}
	return duration * factor, nil
}

// Rate reads a count for a time, such as 10/s or 600/m, and returns it for one second.
func (n Node) Rate() float64 {
	text, unit, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(n.Text(), " ", "")), "/")
	count, err := strconv.ParseUint(text, 10, 31)
	seconds := map[string]float64{"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600}[unit]
	if err != nil || count == 0 || seconds == 0 {
		n.Problem("%q is not a rate such as 10/s, 600/m or 1000/h", n.yaml.Value)
		return 1
	}
	return float64(count) / seconds
}

// Items reads a list. A single value is a list of one.
func (n Node) Items() []Node {
	if n.isNull() {
		return nil
	}
	if !n.IsList() {
		return []Node{n}
	}
	items := make([]Node, len(n.yaml.Content))
	for i, item := range n.yaml.Content {
		items[i] = Node{item, n.file}
	}
	return items
}

// Texts reads a list of scalars.
func (n Node) Texts() []string {
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Pair is one entry of a map.
type Pair struct{ Key, Value Node }

// Pairs reads a map in the order written.
func (n Node) Pairs() []Pair {
	if !n.IsMap() {
		if !n.isNull() {
			n.Problem("expected names with values here, as in name: value")
		}
		return nil
	}
	var pairs []Pair
	seen := map[string]bool{}
	for entry := range slices.Chunk(n.yaml.Content, 2) {
		pair := Pair{Node{entry[0], n.file}, Node{entry[1], n.file}}
		if seen[pair.Key.Text()] {
			pair.Key.Problem("%q is given twice", pair.Key.Text())
		}
		seen[pair.Key.Text()] = true
		pairs = append(pairs, pair)
	}
	return pairs
}

// TextMap reads a map of scalars.
func (n Node) TextMap() map[string]string {
	texts := map[string]string{}
	for _, pair := range n.Pairs() {
		texts[pair.Key.Text()] = pair.Value.Text()
	}
	return texts
}

// Keys says how to read each key of a map.
type Keys map[string]func(Node)

// Read reads a map whose keys are fixed, in any letter case. Any other key is a problem.
func (n Node) Read(keys Keys) {
	for _, pair := range n.Pairs() {
		if read := keys[strings.ToLower(pair.Key.Text())]; read != nil {
			read(pair.Value)
			continue
		}
		var known []string
		for key := range keys {
			known = append(known, key)
		}
		slices.Sort(known)
		pair.Key.Problem("unknown key %q; did you mean %s?", pair.Key.Text(), value.Nearest(pair.Key.Text(), known, 1)[0])
	}
}

// Into returns a reader for Keys that stores what read gives.
func Into[T any](target *T, read func(Node) T) func(Node) {
	return func(n Node) { *target = read(n) }
}

// Keep is the reader that leaves a node for later.
func Keep(n Node) Node { return n }
