package actions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/browser"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/value"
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
	Kind        string   `json:"kind"`
	Value       string   `json:"value"`
	Options     []string `json:"options,omitempty"`
	MoreOptions int      `json:"more_options,omitempty"`
	Required    bool     `json:"required,omitempty"`
	ReadOnly    bool     `json:"readonly,omitempty"`
	Within      string   `json:"within,omitempty"`
	Row         int      `json:"row,omitempty"`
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
}

// Do implements Action.
func (a ReadPage) Do(ctx context.Context, t *Tab) (Result, error) {
	if dialog := t.page.Dialog(); dialog != nil {
		return blankPage(dialog), nil
	}
	var page *Page
	err := t.look(ctx, func(ctx context.Context) (err error) {
		page, err = t.describe(ctx, t.site.Caption(a.Within))
		return err
	})
	if err != nil {
		return nil, err
	}
	return page, nil
}

func blankPage(dialog *browser.Dialog) *Page {
	return &Page{Fields: []PageField{}, Buttons: []string{}, Menus: []string{}, Tables: []PageTable{}, Messages: []string{}, Dialog: dialog}
}

func (t *Tab) describe(ctx context.Context, within string) (*Page, error) {
	var (
		whole  *Page
		misses []*fault.Error
	)
	err := t.eachWorld(ctx, func(world *browser.World) error {
		part, err := ask[*Page](ctx, world, "describe", map[string]string{"within": within})
		switch {
		case fault.Is(err, fault.NotFound):
			misses = append(misses, fault.From(err))
		case err != nil:
			return err
		case whole == nil:
			whole = part
		default:
			whole.join(part)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if whole == nil {
		return nil, mergeMisses(misses)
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
	case f.Kind == "shown":
		return text + ": " + oneLine(f.Value)
	case f.ReadOnly:
		text += " (read-only)"
	case f.Kind != "text" && f.Kind != "textarea" && f.Kind != "select" && f.Kind != "checkbox":
		text += " (" + f.Kind + ")"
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

// Shows reports whether a text is on show, in any letter case or spacing.
func (t *Tab) Shows(ctx context.Context, text string) (bool, error) {
	shown, err := t.ShownText(ctx)
	return Mentions(shown, t.site.Caption(text)), err
}

// Mentions reports whether a text holds another, in any letter case or spacing.
func Mentions(text, part string) bool {
	tight := func(text string) string { return strings.ReplaceAll(value.Fold(text), " ", "") }
	return strings.Contains(tight(text), tight(part))
}

// ShownText is all the text on show.
func (t *Tab) ShownText(ctx context.Context) (string, error) {
	var all string
	err := t.look(ctx, func(ctx context.Context) error {
		all = ""
		return t.eachWorld(ctx, func(world *browser.World) error {
			text, err := ask[string](ctx, world, "visibleText", nil)
			all += text + "\n"
			return err
		})
	})
	return all, err
}

// Prose is the texts on show that are no value, table cell or button.
func (t *Tab) Prose(ctx context.Context) ([]string, error) {
	var all []string
	err := t.look(ctx, func(ctx context.Context) error {
		all = nil
		return t.eachWorld(ctx, func(world *browser.World) error {
			texts, err := ask[[]string](ctx, world, "prose", nil)
			all = append(all, texts...)
			return err
		})
	})
	return all, err
}

// ReadField returns what one field or shown value holds.
func (t *Tab) ReadField(ctx context.Context, label string, row *Row, within string) (string, error) {
	var held string
	err := t.look(ctx, func(ctx context.Context) error {
		q := t.query(label, row, within)
		q.Act = false
		match, err := t.find(ctx, "findField", label, q)
		if err != nil {
			return err
		}
		if match.Field == nil {
			return fault.New(fault.NotFound, "the table has no empty line")
		}
		held = match.Field.shown()
		return nil
	})
	return held, err
}

// shown is the field's value as results may tell it.
func (f *field) shown() string {
	if f.Kind == "password" && f.Value != "" {
		return secret.Mask
	}
	return f.Value
}

// Spelling is how the site writes numbers and dates: as its file says, else as the page shows them.
func (t *Tab) Spelling(ctx context.Context) (value.Spelling, error) {
	spelling := value.Spelling{Point: t.site.Point, Date: t.site.Date}
	if spelling.Point != 0 && spelling.Date != "" {
		return spelling, nil
	}
	var samples []string
	err := t.eachWorld(ctx, func(world *browser.World) error {
		shown, err := ask[[]string](ctx, world, "samples", nil)
		samples = append(samples, shown...)
		return err
	})
	// What we typed ourselves is no evidence.
	samples = slices.DeleteFunc(samples, func(sample string) bool {
		return slices.ContainsFunc(t.filled.fills, func(entry fill) bool { return entry.shown.Value == sample && entry.wanted == sample })
	})
	if point := value.PointOf(samples); point != 0 {
		t.seen.Point = point
	}
	if date := value.DateFormatOf(samples); date != "" {
		t.seen.Date = date
	}
	if spelling.Point == 0 {
		spelling.Point = t.seen.Point
	}
	if spelling.Date == "" {
		spelling.Date = t.seen.Date
	}
	return spelling, err
}
