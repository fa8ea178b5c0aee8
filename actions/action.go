// Package actions works a page as a clerk does: it navigates, fills, clicks and reads, and waits for what each causes.
// An action is declared once, as a value; an MCP tool and a flow step both make one and call Do.
// It imports browser and the internal packages that know no browser.
package actions

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

// Action is one thing to do on a tab.
type Action interface {
	// Do may return a result beside an error: what the page did before the failure.
	Do(ctx context.Context, tab *Tab) (Result, error)
}

// Result is an action's answer: its fields are the facts, and Text is the same in few words.
type Result interface {
	Text() string
}

// Scalar is a text that a caller may also send as a JSON number or boolean. A number keeps its spelling.
type Scalar string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Scalar) UnmarshalJSON(raw []byte) error {
	switch raw[0] {
	case '"':
		return json.Unmarshal(raw, (*string)(s))
	case '{', '[', 'n':
		return errors.New("a value must be a string")
	}
	*s = Scalar(raw)
	return nil
}

// Row picks a line of a grid.
type Row struct {
	Number int               `json:"number,omitempty"`
	New    bool              `json:"new,omitempty"`
	Cells  map[string]Scalar `json:"cells,omitempty"`
}

var errRow = errors.New(`row must be a number from 1, "new", or cell texts such as {"Number": "MAT-0002"}`)

// ParseRow reads "new" or a number.
func ParseRow(text string) (*Row, error) {
	if strings.EqualFold(text, "new") {
		return &Row{New: true}, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return nil, errRow
	}
	return &Row{Number: number}, nil
}

// UnmarshalJSON reads a row as callers give it.
func (r *Row) UnmarshalJSON(raw []byte) error {
	var text Scalar
	if json.Unmarshal(raw, &text) == nil {
		raw = bytes.TrimSpace([]byte(text)) // some clients send an object inside a string
	}
	if bytes.HasPrefix(raw, []byte("{")) {
		if json.Unmarshal(raw, &r.Cells) != nil || len(r.Cells) == 0 {
			return errRow
		}
		return nil
	}
	row, err := ParseRow(string(raw))
	if err == nil {
		*r = *row
	}
	return err
}
