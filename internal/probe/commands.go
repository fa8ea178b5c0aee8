package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
	"github.com/erpclerk/erpclerk/internal/sheet"
	"github.com/erpclerk/erpclerk/internal/value"
)

type command struct {
	names       []string
	usage, does string
	least       int // words
	run         func(ctx context.Context, p *Probe, s said) service.Reply
}

var commands = []command{
	{[]string{"navigate", "open"}, "TO", "Open a URL, a path, a named page or a menu path", 1, func(ctx context.Context, p *Probe, s said) service.Reply {
		return p.call(ctx, "navigate", s.options, "to", s.phrase(), "site", p.Site)
	}},
	{[]string{"fields"}, "[--within TITLE]", "List the fields, with their internal names and options", 0, fields},
	{[]string{"page", "read_page"}, "[--within TITLE]", "Describe the page, with its buttons and menus", 0, tool("read_page", "")},
	{[]string{"fill", "fill_erp_field"}, "CAPTION VALUE [--row N|new|COLUMN=CELL] [--within TITLE]", "Set a field", 2, fill},
	{[]string{"click"}, "CAPTION [--row …] [--within TITLE] [--double]", "Click a button or a link", 1, tool("click", "label")},
	{[]string{"key", "press_key"}, "KEY [--field-label CAPTION]", "Press a key", 1, tool("press_key", "key")},
	{[]string{"answer", "answer_dialog"}, "yes|no [--text TEXT]", "Answer the browser's own dialog", 1, func(ctx context.Context, p *Probe, s said) service.Reply {
		accept, isAnswer := value.ParseBool(s.words[0])
		if !isAnswer {
			return refused(fault.New(fault.InvalidInput, "answer yes or no"))
		}
		s.options["accept"] = accept
		return p.call(ctx, "answer_dialog", s.options)
	}},
	{[]string{"table", "read_table"}, "[TITLE] [--where COLUMN=CELL] [--columns A,B] [--limit N] [--all-pages] [--save-as FILE]", "Read a table", 0, tool("read_table", "table")},
	{[]string{"wait", "wait_for"}, "TEXT [--gone] [--timeout 20s]", "Wait for a text", 1, tool("wait_for", "text")},
	{[]string{"shot", "screenshot"}, "[FILE] [--marks]", "Save a picture, as shot.png by default", 0, shot},
	{[]string{"why"}, "CAPTION [--within TITLE]", "Show what a caption could mean, and the rule that chose", 1, func(ctx context.Context, p *Probe, s said) service.Reply {
		return p.Gate.Why(ctx, p.Caller, s.phrase(), s.within())
	}},
	{[]string{"links"}, "CAPTION VALUE [--row …]", "Set a field, and show which others that changes", 2, links},
	{[]string{"save"}, "NAME [--inputs]", "Write what was done as a flow. With --inputs, typed values are required inputs and lines a list", 1, save},
}

// Help lists the commands.
func Help() string {
	var lines []string
	for _, c := range commands {
		lines = append(lines, fmt.Sprintf("  %s %s\n      %s", c.names[0], c.usage, c.does))
	}
	return strings.Join(append(lines, "  quit"), "\n")
}

func (s said) within() string {
	title, _ := s.options["within"].(string)
	return title
}

// call adds to the options each name and text whose text is not empty.
func (p *Probe) call(ctx context.Context, tool string, options map[string]any, more ...string) service.Reply {
	for pair := range slices.Chunk(more, 2) {
		if pair[1] != "" {
			options[pair[0]] = pair[1]
		}
	}
	arguments, _ := json.Marshal(options) // they are texts
	return p.Gate.Call(ctx, p.Caller, tool, arguments)
}

// tool makes the command whose words are one argument of a tool.
func tool(name, argument string) func(context.Context, *Probe, said) service.Reply {
	return func(ctx context.Context, p *Probe, s said) service.Reply {
		return p.call(ctx, name, s.options, cmp.Or(argument, "within"), s.phrase())
	}
}

func fill(ctx context.Context, p *Probe, s said) service.Reply {
	last := len(s.words) - 1
	s.options["value"] = s.words[last]
	return p.call(ctx, "fill_erp_field", s.options, "field_label", strings.Join(s.words[:last], " "))
}

type field struct {
	Label, Kind, Value, Within, Name string
	Options                          []string
	MoreOptions                      int `json:"more_options"`
	Required, ReadOnly               bool
	Row                              int
}

type page struct {
	Fields         []field
	Buttons, Menus []string
}

func (p *Probe) page(ctx context.Context, within string) (seen page, reply service.Reply) {
	reply = p.Gate.Fields(ctx, p.Caller, within)
	_ = json.Unmarshal(reply.Data, &seen) // an error has no fields
	return seen, reply
}

func (f field) facts() string {
	var facts []string
	for fact, holds := range map[string]bool{"required": f.Required, "read-only": f.ReadOnly && f.Kind != "shown", "column": f.Row > 0} {
		if holds {
			facts = append(facts, fact)
		}
	}
	if slices.Sort(facts); f.Options != nil {
		facts = append(facts, "{"+strings.Join(f.Options, " | ")+map[bool]string{true: fmt.Sprintf(" | and %d more", f.MoreOptions)}[f.MoreOptions > 0]+"}")
	}
	return strings.Join(facts, ", ")
}

func fields(ctx context.Context, p *Probe, s said) service.Reply {
	seen, reply := p.page(ctx, cmp.Or(s.within(), s.phrase()))
	if reply.Err != nil {
		return reply
	}
	rows := [][]string{{"CAPTION", "NAME", "KIND", "VALUE", "WITHIN", ""}}
	for _, f := range seen.Fields {
		rows = append(rows, []string{f.Label, f.Name, f.Kind, fmt.Sprintf("%.40s", strings.ReplaceAll(f.Value, "\n", ", ")), f.Within, f.facts()})
	}
	reply.Text = sheet.Aligned(rows)
	return reply
}

func links(ctx context.Context, p *Probe, s said) service.Reply {
	before, reply := p.page(ctx, "")
	if reply.Err == nil {
		reply = fill(ctx, p, s)
	}
	if reply.Err != nil {
		return reply
	}
	after, _ := p.page(ctx, "")
	byPlace := func(seen page) map[string]field {
		all := map[string]field{}
		for _, f := range seen.Fields {
			all[fmt.Sprint(f.Label, f.Within, f.Row)] = f
		}
		return all
	}
	was, now, lines := byPlace(before), byPlace(after), []string{reply.Text}
	for _, place := range slices.Sorted(maps.Keys(now)) {
		if old, stood := was[place]; !stood {
			lines = append(lines, "appeared: "+now[place].Label)
		} else if old.facts() != now[place].facts() {
			lines = append(lines, fmt.Sprintf("%s: was %s, is %s", old.Label, cmp.Or(old.facts(), "plain"), cmp.Or(now[place].facts(), "plain")))
		}
		delete(was, place)
	}
	for _, place := range slices.Sorted(maps.Keys(was)) {
		lines = append(lines, "gone: "+was[place].Label)
	}
	if len(lines) == 1 && !strings.Contains(reply.Text, "\nchanged: ") {
		lines = append(lines, "No other field changed.")
	}
	reply.Text = strings.Join(lines, "\n")
	return reply
}

func shot(ctx context.Context, p *Probe, s said) service.Reply {
	reply, path := p.call(ctx, "screenshot", s.options), cmp.Or(s.phrase(), "shot.png")
	if reply.Err != nil {
		return reply
	}
	if err := os.WriteFile(path, reply.PNG, 0o600); err != nil {
		return refused(fault.New(fault.InvalidInput, "%v", err))
	}
	reply.Text = "Saved as " + path
	return reply
}

func save(ctx context.Context, p *Probe, s said) service.Reply {
	draft, err := p.Gate.SaveFlow(ctx, p.Caller, s.phrase(), s.options["inputs"] == nil)
	if err != nil {
		return refused(err)
	}
	data, _ := json.Marshal(draft) // it is our own type
	return service.Reply{Text: draft.Text(), Data: data}
}
