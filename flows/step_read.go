package flows

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// declare makes a variable known to later steps. What a flow reads is its output, unless it has an output section.
func (p *parser) declare(n config.Node) string {
	name := parseName(n)
	p.known[name] = true
	if p.depth == 1 {
		p.read = append(p.read, name)
	}
	return name
}

// reading is one value to take from the page: a field or column by its caption, or a part of the page's text.
type reading struct {
	name, caption string
	kind          Type // empty: a decimal if it is written as an amount, else text
	pattern       *regexp.Regexp
}

func (p *parser) reading(pair config.Pair, captionKey string) (r reading) {
	r.name = parseName(pair.Key)
	defer func() { p.flow.source(r.name, cmp.Or(r.caption, anyCaption)) }()
	if !pair.Value.IsMap() {
		r.caption = pair.Value.Text()
		return r
	}
	pair.Value.Read(config.Keys{
		captionKey: config.Into(&r.caption, config.Node.Text),
		"type":     config.Into(&r.kind, parseType),
		"pattern":  func(n config.Node) { r.pattern = parsePattern(n, "%s") },
	})
	if r.caption == "" && (r.pattern == nil || captionKey != "field") {
		pair.Value.Problem("%s is missing", captionKey)
	}
	return r
}

var amount = regexp.MustCompile(`^\D{0,4}(0|[1-9][\d,. ']*)[.,]\d\d\D{0,4}$`)

// typed turns what the page shows into the reading's type.
func (r reading) typed(shown string, spelling value.Spelling) (any, error) {
	if r.pattern != nil {
		parts := r.pattern.FindStringSubmatch(shown)
		if parts == nil {
			return nil, fault.New(fault.NotFound, "%s: nothing matches %s", r.name, r.pattern)
		}
		shown = parts[min(1, len(parts)-1)]
	}
	number, isNumber := value.ParseNumber(shown, spelling.Point)
	dates := value.ReadDate(shown, spelling.Date)
	answer, isBool := value.ParseBool(shown)
	switch {
	case r.kind == "" && isNumber && amount.MatchString(shown), isNumber && (r.kind == TypeDecimal || r.kind == TypeInteger):
		return number, nil
	case r.kind == TypeDate && len(dates) == 1:
		return dateOf(dates[0]), nil
	case r.kind == TypeBool && isBool:
		return answer, nil
	case r.kind == TypeList:
		items := []any{}
		for item := range strings.FieldsFuncSeq(shown, func(char rune) bool { return strings.ContainsRune("\n,，、;；", char) }) {
			items = append(items, strings.TrimSpace(item))
		}
		return items, nil
	case r.kind == "" || r.kind == TypeString:
		return shown, nil
	case shown == "":
		return nil, nil
	}
	return nil, fault.New(fault.Rejected, "%s: %q is not plainly a %s", r.name, shown, r.kind).WithHint("Set format in the site file.")
}

type readStep struct {
	readings []reading
	at       *place
}

func parseRead(p *parser, own config.Node, options config.Keys) action {
	s := &readStep{at: p.place(options)}
	for _, pair := range own.Pairs() {
		s.readings = append(s.readings, p.reading(pair, "field"))
		p.declare(pair.Key)
	}
	return s
}

func (s *readStep) run(ctx context.Context, r *run) error {
	e := r.evaluator()
	row, within := e.row(s.at), e.text(s.at.within)
	if e.err != nil {
		return e.err
	}
	for _, one := range s.readings {
		var (
			shown string
			err   error
		)
		if one.caption == "" {
			shown, err = r.pageText(ctx)
		} else {
			shown, err = r.tab.ReadField(ctx, one.caption, row, within)
		}
		if err != nil {
			return err
		}
		spelling, err := r.tab.Spelling(ctx)
		if err != nil {
			return err
		}
		if r.variables[one.name], err = one.typed(shown, spelling); err != nil {
			return err
		}
		r.figures[one.name] = true
	}
	return nil
}

// readPageStep keeps the page's buttons, messages and text.
type readPageStep struct {
	name   string
	within template
}

func parseReadPage(p *parser, own config.Node, options config.Keys) action {
	s := &readPageStep{name: p.declare(own)}
	p.flow.source(s.name, anyCaption)
	options["within"] = p.into(&s.within)
	return s
}

func (s *readPageStep) run(ctx context.Context, r *run) error {
	e := r.evaluator()
	result, err := actions.ReadPage{Within: e.text(s.within)}.Do(ctx, r.tab)
	if err := firstOf(e.err, err); err != nil {
		return err
	}
	page := result.(*actions.Page)
	list := func(texts []string) []any {
		items := make([]any, len(texts))
		for i, item := range texts {
			items[i] = item
		}
		return items
	}
	fields := Values{}
	for _, field := range page.Fields {
		fields[field.Label] = field.Value
	}
	r.variables[s.name] = Values{"title": page.Title, "fields": fields, "buttons": list(page.Buttons), "messages": list(page.Messages), "text": page.Prose}
	return nil
}

// recordSource is a step that can end a lookup.
type recordSource interface {
	// records names the variable that holds them, and their fields.
	records() (variable string, fields []string)
}

type readTableStep struct {
	name     string
	table    template
	columns  []reading
	where    []assignment
	allPages bool
	// emptyIf is what the ERP says in place of a table with no rows. A table that is just missing is an error.
	emptyIf template
}

func parseReadTable(p *parser, own config.Node, options config.Keys) action {
	s := &readTableStep{}
	options["table"] = p.into(&s.table)
	options["empty_if"] = p.into(&s.emptyIf)
	options["where"] = config.Into(&s.where, p.assignments)
	options["all_pages"] = config.Into(&s.allPages, config.Node.Bool)
	options["columns"] = func(n config.Node) {
		for _, pair := range n.Pairs() {
			s.columns = append(s.columns, p.reading(pair, "column"))
		}
	}
	s.name = p.declare(own)
	return s
}

func (s *readTableStep) finish(_ *parser, n config.Node) {
	if s.columns == nil {
		n.Problem("read_table needs columns, as in columns: {total: Amount}")
	}
}

func (s *readTableStep) records() (string, []string) { return s.name, namesOf(s.columns) }

func (s *readTableStep) run(ctx context.Context, r *run) error {
	e := r.evaluator()
	read := actions.ReadTable{Table: e.text(s.table), Where: map[string]actions.Scalar{}, AllPages: s.allPages, Exact: true}
	for _, filter := range s.where {
		if wanted := e.value(filter.value); wanted != nil {
			read.Where[filter.name] = actions.Scalar(text(wanted))
		}
	}
	for _, column := range s.columns {
		read.Columns = append(read.Columns, column.caption)
	}
	if e.err != nil {
		return e.err
	}
	table, err := r.tab.ReadRows(ctx, read)
	if said := e.text(s.emptyIf); said != "" && fault.Is(err, fault.NotFound) {
		if empty, _ := r.tab.Shows(ctx, said); empty { // else the first error stands
			r.variables[s.name] = []any{}
			return nil
		}
	}
	if err != nil {
		return err
	}
	if !table.Complete { // a flow would take what it missed for absent
		return fault.New(fault.Rejected, "the table was not read whole: %s", table.Unseen)
	}
	spelling, err := r.tab.Spelling(ctx)
	if err != nil {
		return err
	}
	r.variables[s.name], err = recordsOf(s.columns, table.Rows, spelling)
	return err
}

func recordsOf(columns []reading, rows [][]string, spelling value.Spelling) (_ []any, err error) {
	records := make([]any, len(rows))
	for i, row := range rows {
		record := Values{}
		for at, column := range columns {
			if record[column.name], err = column.typed(row[at], spelling); err != nil {
				return nil, err
			}
		}
		records[i] = record
	}
	return records, nil
}

func namesOf(columns []reading) (names []string) {
	for _, column := range columns {
		names = append(names, column.name)
	}
	return names
}
