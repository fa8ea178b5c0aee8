// Package probe is a prompt on a live page. Its commands are the tools, and go through the gate like any call.
package probe

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/peterh/liner"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/service"
)

// Probe is one session on one tab.
type Probe struct {
	Gate   *service.Service
	Caller service.Caller
	Site   string
	// Show gets each command's reply.
	Show func(line string, reply service.Reply)
}

// Pipe runs each line, and stops at the first that fails.
func (p *Probe) Pipe(ctx context.Context, in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 1<<20)
	for number := 1; lines.Scan(); number++ {
		if err := p.run(ctx, strings.TrimPrefix(lines.Text(), "\ufeff")); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n") // Show has had the whole of it
			return fmt.Errorf("line %d failed: %s", number, reason)
		}
	}
	return lines.Err()
}

// Prompt reads commands from the terminal until quit or its end. History is the file that keeps them.
func (p *Probe) Prompt(ctx context.Context, history string) error {
	terminal := liner.NewLiner()
	defer func() { _ = terminal.Close() }()
	terminal.SetCtrlCAborts(true)
	terminal.SetTabCompletionStyle(liner.TabPrints)
	terminal.SetCompleter(func(line string) []string { return p.complete(ctx, line) })
	if file, err := os.Open(history); err == nil {
		_, _ = terminal.ReadHistory(file)
		_ = file.Close()
	}
	for ctx.Err() == nil {
		line, err := terminal.Prompt("probe> ")
		if errors.Is(err, liner.ErrPromptAborted) {
			continue
		}
		if err != nil {
			break
		}
		if err = p.run(ctx, line); errors.Is(err, io.EOF) {
			break
		}
		terminal.AppendHistory(withoutValue(line))
	}
	file, err := os.OpenFile(history, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		_, err = terminal.WriteHistory(file)
		err = errors.Join(err, file.Close())
	}
	return err
}

// withoutValue keeps what may be a password out of the history.
func withoutValue(line string) string {
	if said, err := parse(line); err == nil && len(said.words) > 1 && secret.IsName(strings.Join(said.words[:len(said.words)-1], " ")) {
		return said.name + " " + shellquote.Join(said.words[:len(said.words)-1]...) + " "
	}
	return secret.HideInURL(line)
}

// said is a line that has been read.
type said struct {
	name    string
	words   []string
	options map[string]any
}

func (s said) phrase() string { return strings.Join(s.words, " ") }

// switches are the options that take no value.
var switches = []string{"double", "all_pages", "marks", "inputs", "gone"}

// parse splits a line as a shell does. Options are written --row 2 or --row=2.
func parse(line string) (s said, _ error) {
	words, err := shellquote.Split(strings.TrimSpace(line))
	if err != nil {
		return s, fault.New(fault.InvalidInput, "%v", err).WithHint(`Quote as in a shell: fill Customer "O'Brien & Sons"`)
	}
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return s, nil
	}
	s.name, s.options = strings.ToLower(words[0]), map[string]any{}
	for rest := words[1:]; len(rest) > 0; rest = rest[1:] {
		name, text, given := strings.Cut(strings.TrimPrefix(rest[0], "--"), "=")
		name = strings.ReplaceAll(name, "-", "_")
		switch {
		case rest[0] == "--":
			s.words = append(s.words, rest[1:]...)
			return s, nil
		case !strings.HasPrefix(rest[0], "--"):
			s.words = append(s.words, rest[0])
		case slices.Contains(switches, name):
			s.options[name] = true
		case !given && len(rest) == 1:
			return s, fault.New(fault.InvalidInput, "--%s needs a value", name)
		default:
			if !given {
				text, rest = rest[1], rest[1:]
			}
			s.options[name] = optionValue(name, text)
		}
	}
	return s, nil
}

func optionValue(name, text string) any {
	column, cell, isPair := strings.Cut(text, "=")
	count, notCount := strconv.Atoi(text)
	switch {
	case isPair && (name == "row" || name == "where"):
		return map[string]string{column: cell}
	case name == "columns":
		return strings.Split(text, ",")
	case name == "limit" && notCount == nil:
		return count
	}
	return text
}

// run returns io.EOF for quit.
func (p *Probe) run(ctx context.Context, line string) error {
	s, err := parse(line)
	at := slices.IndexFunc(commands, func(c command) bool { return slices.Contains(c.names, s.name) })
	var reply service.Reply
	switch {
	case err != nil:
		reply = refused(err)
	case s.name == "":
		return nil
	case s.name == "quit" || s.name == "exit":
		return io.EOF
	case s.name == "help":
		reply.Text = Help()
	case at < 0:
		reply = refused(fault.New(fault.InvalidInput, "there is no command %q", s.name).WithHint("help lists them."))
	case len(s.words) < commands[at].least:
		reply = refused(fault.New(fault.InvalidInput, "write it as: %s %s", s.name, commands[at].usage))
	default:
		reply = commands[at].run(ctx, p, s)
	}
	if p.Show(withoutValue(line), reply); reply.Err != nil {
		return reply.Err
	}
	return nil
}

func refused(err error) service.Reply {
	failure := fault.From(err)
	data, _ := json.Marshal(map[string]any{"error": failure}) // it is our own type
	return service.Reply{Text: failure.Error(), Err: failure, Data: data}
}

// complete offers the commands, and then the page's own captions.
func (p *Probe) complete(ctx context.Context, line string) (lines []string) {
	name, typed, started := strings.Cut(line, " ")
	var offers []string
	if !started {
		name, typed = "", line
		for _, c := range commands {
			offers = append(offers, c.names[0])
		}
	} else if page, reply := p.page(ctx, ""); reply.Err == nil {
		offers = map[string][]string{"navigate": page.Menus, "click": slices.Concat(page.Buttons, page.Menus)}[name]
		for _, field := range page.Fields {
			if name == "why" || (name == "fill" || name == "links") && !field.ReadOnly {
				offers = append(offers, field.Label)
			}
		}
	}
	for _, offer := range slices.Compact(slices.Sorted(slices.Values(offers))) {
		if strings.HasPrefix(strings.ToLower(offer), strings.ToLower(strings.TrimLeft(typed, `'"`))) {
			lines = append(lines, strings.TrimSpace(name+" "+shellquote.Join(offer))+" ")
		}
	}
	return lines
}
