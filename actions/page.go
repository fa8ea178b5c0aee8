package actions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/secret"
)

// Caps on a page's description. It says when one is reached.
const (
	maxFields  = 1200
	maxOptions = 25
	maxButtons = 100
	maxText    = 2000
	maxValue   = 300
)

// Page is what a person sees.
type Page struct {
	Title     string          `json:"title"`
	URL       string          `json:"url"`
	Fields    []PageField     `json:"fields"`
	Buttons   []string        `json:"buttons"`
	Menus     []string        `json:"menus"`
	Tables    []PageTable     `json:"tables"`
	Messages  []string        `json:"messages"`
	Prose     string          `json:"text"`
	Capped    []string        `json:"capped,omitempty"`
	Dialog    *browser.Dialog `json:"dialog,omitempty"`
	Downloads []string        `json:"downloads,omitempty"`

	knownMenus bool // they are those of the page before, so the text leaves them out
}

// PageField is one field of a page. A grid's columns are listed by their first row.
type PageField struct {
	Label       string   `json:"label"`
	Kind        kind     `json:"kind"`
	Value       string   `json:"value"`
	Options     []string `json:"options,omitempty"`
	MoreOptions int      `json:"more_options,omitempty"`
	Required    bool     `json:"required,omitempty"`
	ReadOnly    bool     `json:"readonly,omitempty"`
	Within      string   `json:"within,omitempty"`
	Row         int      `json:"row,omitempty"`
	Name        string   `json:"name,omitempty"`
}

// PageTable is the start of a table.
type PageTable struct {
	Title    string     `json:"title,omitempty"`
	Columns  []string   `json:"columns"`
	RowCount int        `json:"row_count"`
	Editable bool       `json:"editable,omitempty"`
	Rows     [][]string `json:"rows"`
}

// ReadPage describes the page.
type ReadPage struct {
	Within string `json:"within,omitempty" jsonschema:"Only this section, dialog, tab page or frame, by its title"`
	// Names adds each control's internal name.
	Names bool `json:"-"`
	// scanned says that a snapshot has just seen the page for the first time.
	scanned bool
}

// Do implements Action.
func (a ReadPage) Do(ctx context.Context, t *Tab) (Result, error) {
	if dialog := t.page.Dialog(); dialog != nil {
		return blankPage(dialog), nil
	}
	page, err := t.lookAtPage(ctx, a)
	if err != nil {
		return nil, err
	}
	return page, nil
}

func (t *Tab) lookAtPage(ctx context.Context, a ReadPage) (page *Page, err error) {
	err = t.look(ctx, func(ctx context.Context) (err error) {
		page, err = t.describe(ctx, a)
		return err
	})
	return page, err
}

func blankPage(dialog *browser.Dialog) *Page {
	return &Page{Fields: []PageField{}, Buttons: []string{}, Menus: []string{}, Tables: []PageTable{}, Messages: []string{}, Dialog: dialog}
}

func (t *Tab) describe(ctx context.Context, a ReadPage) (*Page, error) {
	parts, err := gather[*Page](ctx, t, "describe", map[string]any{"within": t.site.Caption(a.Within), "names": a.Names, "scanned": a.scanned})
	if err != nil {
		return nil, err
	}
	whole := parts[0].value
	for _, part := range parts[1:] {
		whole.join(part.value)
	}
	whole.URL = secret.HideInURL(whole.URL)
	whole.applyCaps()
	return whole, nil
}

func (p *Page) join(frame *Page) {
	p.Fields, p.Tables = append(p.Fields, frame.Fields...), append(p.Tables, frame.Tables...)
	p.Buttons, p.Menus = append(p.Buttons, frame.Buttons...), append(p.Menus, frame.Menus...)
	p.Messages, p.Prose = append(p.Messages, frame.Messages...), strings.TrimSpace(p.Prose+" "+frame.Prose)
}

func (p *Page) applyCaps() {
	p.Fields = capped(p, "fields", p.Fields, maxFields)
	p.Buttons = capped(p, "buttons", p.Buttons, maxButtons)
	p.Menus = capped(p, "menus", p.Menus, maxButtons)
	p.Messages = capped(p, "messages", p.Messages, maxButtons)
	p.Tables = capped(p, "tables", p.Tables, maxButtons)
	p.Prose = string(capped(p, "characters of text", []rune(p.Prose), maxText))
	for i := range p.Fields {
		f := &p.Fields[i]
		if f.Value = shorten(f.Value, maxValue); len(f.Options) > maxOptions {
			f.Options, f.MoreOptions = f.Options[:maxOptions], len(f.Options)-maxOptions
		}
	}
}

func capped[T any](p *Page, what string, items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	p.Capped = append(p.Capped, fmt.Sprintf("%d of %d %s", limit, len(items), what))
	return items[:limit]
}

// Text implements Result.
func (p *Page) Text() string { return p.text(nil) }

// text leaves out the messages that the reader has been told.
func (p *Page) text(told []string) string {
	var out lines
	if p.Dialog != nil {
		out.add("%s: %q waits for answer_dialog", p.Dialog.Kind, p.Dialog.Message)
	}
	if p.URL != "" {
		out.add("page: %s (%s)", p.Title, shorten(p.URL, 120))
	}
	out.list("message", "\nmessage: ", slices.DeleteFunc(slices.Clone(p.Messages), func(message string) bool { return slices.Contains(told, message) }))
	out.list("downloaded", " · ", p.Downloads)
	within := p.Title
	for _, f := range p.Fields {
		if f.Row > 0 {
			continue // its table shows it
		}
		if f.Within != within && f.Within != "" {
			within = f.Within
			out.add("[%s]", within)
		}
		out.add("%s", f.text())
	}
	for _, table := range p.Tables {
		use := ""
		if table.Editable {
			use = ", fill with row"
		}
		out.add("table %s(%d rows%s): %s", strings.TrimPrefix(table.Title+" ", " "), table.RowCount, use, tableRow(table.Columns))
		for i, row := range table.Rows {
			out.add("  %d: %s", i+1, shorten(tableRow(row), maxValue))
		}
	}
	out.list("buttons", " · ", p.Buttons)
	if !p.knownMenus {
		out.list("menus", " · ", p.Menus)
	}
	if p.Prose != "" {
		out.add("text: %s", p.Prose)
	}
	out.list("shown only (narrow it with within)", ", ", p.Capped)
	return out.String()
}

func (f PageField) text() string {
	text := f.Label
	if f.Required {
		text += "*"
	}
	switch {
	case f.Kind == kindShown:
		return text + ": " + oneLine(f.Value)
	case f.ReadOnly:
		text += " (read-only)"
	case f.Kind != kindText && f.Kind != kindTextarea && f.Kind != kindSelect && f.Kind != kindCheckbox:
		text += " (" + string(f.Kind) + ")"
	}
	text = strings.TrimSpace(text + " = " + oneLine(f.Value))
	if f.MoreOptions > 0 {
		return fmt.Sprintf("%s {%s|and %d more}", text, tableRow(f.Options), f.MoreOptions)
	}
	if len(f.Options) > 0 {
		return text + " {" + tableRow(f.Options) + "}"
	}
	return text
}
