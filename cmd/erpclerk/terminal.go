package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/erpclerk/erpclerk/internal/fault"
)

var stdin = bufio.NewReader(os.Stdin)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// ask reads one line: at a prompt on a terminal, else from the pipe.
func ask(prompt string, hidden bool) (line string, err error) {
	if isTerminal(os.Stdin) {
		fmt.Fprint(os.Stderr, prompt+": ")
	}
	if hidden && isTerminal(os.Stdin) {
		typed, err := term.ReadPassword(int(os.Stdin.Fd()))
		fmt.Fprintln(os.Stderr)
		return string(typed), err
	}
	if line, _ = stdin.ReadString('\n'); line == "" {
		return "", fault.New(fault.InvalidInput, "nothing was given on stdin for: %s", prompt)
	}
	return strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\ufeff"), nil
}

// print writes a result. An ERP's text cannot steer the terminal.
func (s *settings) print(facts any, text string) error {
	if s.json {
		return printJSON(facts)
	}
	_, err := fmt.Println(strings.Map(func(char rune) rune {
		if unicode.IsControl(char) && char != '\n' && char != '\t' {
			return -1
		}
		return char
	}, text))
	return err
}

func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// orEmpty keeps a list with no items from being written as null.
func orEmpty[T any](items []T) []T { return append([]T{}, items...) }
