// Package batch turns a spreadsheet into orders and enters them through the service. It imports no browser code.
package batch

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/sheet"
	"github.com/erpclerk/erpclerk/internal/value"
)

// maxProblems is how many of a file's problems are listed.
const maxProblems = 30

// Order is the rows of one business key.
type Order struct {
	Lines []int          `json:"lines"` // in the file
	Input map[string]any `json:"input"`
}

// Options say what a file cannot say for itself.
type Options struct {
	Encoding string
	Date     value.DateFormat
	Point    value.Point
	// Set gives inputs that have no column the same value in every order.
	Set map[string]any
	// Ignore, if set, matches headers that are meant to be no input, whatever they look like.
	Ignore *regexp.Regexp
}

// column is a column of the file that is an input.
type column struct {
	at     int
	header string
	input  *flows.Input
	inList bool
}

type reader struct {
	Options
	name     string
	flow     *flows.Flow
	list     *flows.Input // the input whose items are the rows
	sheet    *sheet.Sheet
	columns  []column
	problems []problem
}

type problem struct {
	line int
	text string
}

// Read reads and checks a whole file. If any row is bad, it returns no orders.
func Read(path string, flow *flows.Flow, options Options) ([]Order, error) {
	r := &reader{Options: options, name: filepath.Base(path), flow: flow}
	if at := slices.IndexFunc(flow.Inputs, func(in *flows.Input) bool { return in.Type == flows.TypeList && in.Of != nil }); at >= 0 {
		r.list = flow.Inputs[at]
	}
	if flow.Key == nil && !flow.ReadOnly {
		return nil, fault.New(fault.InvalidInput, "%s has no key, so a second run of the file could not tell what is in already", flow.Name).WithHint("Give the flow a key.")
	}
	var err error
	r.sheet, err = sheet.Read(path, options.Encoding, func(cell string) bool { return r.columnFor(cell).input != nil })
	if err != nil {
		return nil, err
	}
	var orders []Order
	if r.readHeader(); r.problems == nil {
		r.inferFormats()
		orders = r.group()
		r.check(orders)
	}
	if r.problems == nil && orders == nil {
		r.problem(r.sheet.Header.Line, "there are no rows under the header")
	}
	if r.problems != nil {
		return nil, r.failure()
	}
	return orders, nil
}

func (r *reader) problem(line int, format string, args ...any) {
	r.problems = append(r.problems, problem{line, fmt.Sprintf(format, args...)})
}

func (r *reader) failure() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return a.line - b.line })
	var lines []string
	for _, p := range r.problems[:min(len(r.problems), maxProblems)] {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", r.name, p.line, p.text))
	}
	if more := len(r.problems) - maxProblems; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return fault.New(fault.InvalidInput, "%s", strings.Join(lines, "\n")).WithHint("Nothing was entered.")
}

func (r *reader) columnFor(header string) column {
	if in := r.flow.Inputs.Named(header); in != nil && in != r.list {
		return column{header: header, input: in}
	}
	if r.list != nil {
		return column{header: header, input: r.list.Of.Named(header), inList: true}
	}
	return column{}
}

func (r *reader) has(in *flows.Input) bool {
	return slices.ContainsFunc(r.columns, func(c column) bool { return c.input == in })
}

func (r *reader) readHeader() {
	header := r.sheet.Header
	var strangers []string
	for at, cell := range header.Cells {
		c := r.columnFor(cell.Text)
		switch c.at = at; {
		case r.Ignore != nil && r.Ignore.MatchString(cell.Text):
		case c.input == nil:
			strangers = append(strangers, cell.Text)
		case r.has(c.input):
			r.problem(header.Line, "two columns are the input %s", c.input.Name)
		default:
			r.columns = append(r.columns, c)
		}
	}
	inputs := slices.Clone(r.flow.Inputs)
	if r.list != nil {
		inputs = append(inputs, r.list.Of...)
	}
	for _, in := range inputs {
		if in == r.list || r.has(in) || r.Set[in.Name] != nil {
			continue
		}
		// A column that is left out unseen would enter the ERP's price in place of the file's.
		if at := slices.IndexFunc(strangers, in.Resembles); at >= 0 {
			r.problem(header.Line, "the column %q is no input; if it is %s, rename it or add it to that input's headers, else remove it", strangers[at], in.Name)
		} else if in.Needed() {
			r.problem(header.Line, "there is no column %s", in.Name)
		}
	}
}

// inferFormats lets the values that can be read only one way settle the others.
func (r *reader) inferFormats() {
	var numbers, dates []string
	for _, row := range r.sheet.Rows {
		for _, c := range r.columns {
			switch cell := cellAt(row, c.at); {
			case cell.Exact != "":
			case c.isNumber() && strings.ContainsAny(cell.Text, ".,"):
				numbers = append(numbers, cell.Text)
			case c.input.Type == flows.TypeDate && (len(dates) == 0 || dates[len(dates)-1] != cell.Text):
				dates = append(dates, cell.Text)
			}
		}
	}
	if r.Point == 0 {
		r.Point = value.PointOf(numbers)
	}
	if r.Date == "" {
		r.Date = value.DayOrderOf(dates)
	}
}

func (c column) isNumber() bool {
	return c.input.Type == flows.TypeDecimal || c.input.Type == flows.TypeInteger
}

func cellAt(row sheet.Row, at int) sheet.Cell {
	if at >= len(row.Cells) {
		return sheet.Cell{}
	}
	return row.Cells[at]
}

var (
	scientific = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)
	// dateSerial is a date from 1982 to 2064 as Excel counts days, in a cell that has lost its format.
	dateSerial = regexp.MustCompile(`^[345]\d{4}$`)
)

// text returns a cell as a caller would write it. What it cannot convert, it leaves for the input's own check.
func (r *reader) text(row sheet.Row, c column) string {
	cell := cellAt(row, c.at)
	switch {
	case cell.Exact != "" && (c.isNumber() || c.input.Type == flows.TypeDate):
		return cell.Exact
	case c.isNumber() && strings.ContainsAny(cell.Text, ".,") && !strings.HasSuffix(cell.Text, "%"):
		dot, isDot := value.ParseNumber(cell.Text, value.Dot)
		comma, isComma := value.ParseNumber(cell.Text, value.Comma)
		switch {
		case !isDot || !isComma || dot.Equal(comma):
		case r.Point == value.Comma:
			return value.Plain(comma)
		case r.Point == value.Dot || r.sheet.Separator == ',' && value.IsNumber(cell.Text):
			return value.Plain(dot)
		default:
			r.problem(row.Line, "%s: %q may be %s or %s; say which with --number-format", c.header, cell.Text, value.Plain(dot), value.Plain(comma))
			return value.Plain(dot)
		}
	case c.input.Type == flows.TypeString && scientific.MatchString(cell.Text):
		r.problem(row.Line, "%s: %q has lost digits in a spreadsheet; format the column as text and type it again", c.header, cell.Text)
	case c.input.Type == flows.TypeDate && dateSerial.MatchString(cell.Text):
		days, _ := strconv.Atoi(cell.Text) // the pattern is digits
		return time.Date(1899, 12, 30+days, 0, 0, 0, 0, time.UTC).Format(time.DateTime)
	case c.input.Type == flows.TypeDate:
		switch dates := value.ReadDate(cell.Text, r.Date); len(dates) {
		case 1:
			return dates[0].Format("2006-01-02 15:04:05")
		case 2:
			r.problem(row.Line, "%s: %q may be %s or %s; say which with --date-format", c.header, cell.Text, dates[0].Format("2006-01-02"), dates[1].Format("2006-01-02"))
			return "2000-01-01"
		}
	}
	return cell.Text
}

// group makes one order of the rows with one key, wherever they stand in the file.
func (r *reader) group() []Order {
	var orders []Order
	byKey := map[string]int{}
	for _, row := range r.sheet.Rows {
		own, item, ok := r.split(row)
		if !ok {
			continue
		}
		key := r.flow.BusinessKey(own)
		at, seen := byKey[key]
		switch {
		case !seen || r.flow.Key == nil:
			at, byKey[key] = len(orders), len(orders)
			orders = append(orders, Order{Input: own})
		case r.list == nil:
			r.problem(row.Line, "the key %s is on line %d too", key, orders[at].Lines[0])
			continue
		default:
			r.agree(&orders[at], own, row.Line)
		}
		order := &orders[at]
		if order.Lines = append(order.Lines, row.Line); r.list != nil {
			items, _ := order.Input[r.list.Name].([]any)
			order.Input[r.list.Name] = append(items, item)
		}
	}
	return orders
}

// split returns a row's values for the order and for its line. It is not ok for a row that is none.
func (r *reader) split(row sheet.Row) (own, item map[string]any, ok bool) {
	if !slices.ContainsFunc(r.columns, func(c column) bool { return cellAt(row, c.at).Text != c.header }) {
		return nil, nil, false // the header again, as at the top of each printed page
	}
	if extra := row.Cells[min(len(row.Cells), len(r.sheet.Header.Cells)):]; r.sheet.Separator != 0 && slices.ContainsFunc(extra, func(cell sheet.Cell) bool { return cell.Text != "" }) {
		r.problem(row.Line, "the row has more cells than the header; a value with %q in it needs quotes", r.sheet.Separator)
		return nil, nil, false
	}
	own, item = map[string]any{}, map[string]any{}
	for name, given := range r.Set {
		own[name] = given
	}
	for _, c := range r.columns {
		if text := r.text(row, c); text != "" && c.inList {
			item[c.input.Name], ok = text, true
		} else if text != "" {
			own[c.input.Name], ok = text, true
		}
	}
	return own, item, ok
}

// agree merges a further row's values into its order. An empty cell agrees with any.
func (r *reader) agree(order *Order, own map[string]any, line int) {
	for _, c := range r.columns {
		given, _ := own[c.input.Name].(string)
		first, _ := order.Input[c.input.Name].(string)
		switch {
		case c.inList || given == "" || slices.Contains(r.flow.Key, c.input.Name):
		case first == "":
			order.Input[c.input.Name] = given
		case given != first && (!c.isNumber() || !value.Same(first, given, value.Spelling{Numeric: true})):
			const midnight = " 00:00:00"
			r.problem(line, "%s is %q, but line %d of the same order has %q", c.header, strings.TrimSuffix(given, midnight), order.Lines[0], strings.TrimSuffix(first, midnight))
		}
	}
}

func (r *reader) check(orders []Order) {
	for _, order := range orders {
		_, problems := r.flow.Inputs.Problems(order.Input)
		for _, p := range problems {
			r.problem(order.Lines[max(0, p.Item-1)], "%s: %s", p.Path[strings.LastIndex(p.Path, ".")+1:], p.Reason)
		}
	}
}

// Checked returns each order's input as the flow will see it.
func Checked(flow *flows.Flow, orders []Order) []any {
	inputs := make([]any, len(orders))
	for i, order := range orders {
		checked, _ := flow.Inputs.Problems(order.Input) // Read has found none
		inputs[i] = flows.Canonical(checked)
	}
	return inputs
}
