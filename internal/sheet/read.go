package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Limits of a file that is read.
const (
	MaxBytes    = 200 << 20 // also of an XLSX, unpacked
	MaxRows     = 1_000_000
	maxPreamble = 30 // rows above the header
)

// Sheet is a header and the rows under it, without the empty ones.
type Sheet struct {
	Header Row
	Rows   []Row
	// Separator is that of a CSV file, and 0 for an XLSX file.
	Separator rune
}

// Row is the cells of one line, trimmed.
type Row struct {
	Line  int
	Cells []Cell
}

// Cell is a text. If the workbook held a number or a date, Exact is that value as callers write it.
type Cell struct {
	Text, Exact string
}

// ReadText reads a file as text. An empty encoding is UTF-8; a byte order mark overrides any.
func ReadText(path, encodingName string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxBytes {
		return nil, fault.New(fault.InvalidInput, "%s is larger than %d MB", path, MaxBytes>>20)
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%v", err)
	}
	if encodingName == "" {
		encodingName = "utf-8"
	}
	encoding, err := htmlindex.Get(encodingName)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%q is not an encoding such as gbk or windows-1252", encodingName)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), raw)
	if at := bytes.IndexAny(text, "\x00"+string(utf8.RuneError)); at >= 0 || err != nil {
		return nil, fault.New(fault.InvalidInput, "%s:%d: the text is not %s", filepath.Base(path), 1+bytes.Count(text[:max(0, at)], []byte("\n")), encodingName).
			WithHint("Name the file's encoding, as in --encoding gbk, or once as encoding in the site file.")
	}
	return text, nil
}

// Read reads a CSV or XLSX file. Its header is the row, near the top, with most cells that isHeader knows.
func Read(path, encodingName string, isHeader func(cell string) bool) (*Sheet, error) {
	var (
		sheet *Sheet
		err   error
	)
	if isXLSX(path) {
		sheet, err = readXLSX(path, isHeader)
	} else {
		sheet, err = readCSV(path, encodingName, isHeader)
	}
	if err == nil && sheet == nil {
		return nil, fault.New(fault.InvalidInput, "%s: none of the first %d rows is a header with the names of the flow's inputs", filepath.Base(path), maxPreamble)
	}
	return sheet, err
}

// headerOf returns the index of the header, and how many of its cells are known.
func headerOf(rows []Row, isHeader func(string) bool) (at, known int) {
	for i, row := range rows[:min(len(rows), maxPreamble)] {
		count := 0
		for _, cell := range row.Cells {
			if isHeader(cell.Text) {
				count++
			}
		}
		if count > known {
			at, known = i, count
		}
	}
	return at, known
}

func addRow(rows []Row, row Row) []Row {
	for _, cell := range row.Cells {
		if cell.Text != "" {
			return append(rows, row)
		}
	}
	return rows
}

var excelText = regexp.MustCompile(`^="(.*)"$`) // how Excel is made to keep leading zeros

func readCSV(path, encodingName string, isHeader func(string) bool) (*Sheet, error) {
	text, err := ReadText(path, encodingName)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	var (
		separator   rune
		header, top int
	)
	for _, candidate := range ",;\t|" {
		start, _ := parseCSV(text, candidate, maxPreamble) // the read of the whole reports what is wrong
		if at, known := headerOf(start, isHeader); known > top {
			separator, header, top = candidate, at, known
		}
	}
	if top == 0 {
		return nil, nil
	}
	rows, err := parseCSV(text, separator, MaxRows+1)
	var located *csv.ParseError
	switch {
	case errors.As(err, &located):
		return nil, fault.New(fault.InvalidInput, "%s:%d: %v", filepath.Base(path), located.StartLine, located.Err)
	case len(rows) > MaxRows:
		return nil, tooLong(path)
	}
	return &Sheet{Header: rows[header], Rows: rows[header+1:], Separator: separator}, err
}

func tooLong(path string) error {
	return fault.New(fault.InvalidInput, "%s has more than %d rows", filepath.Base(path), MaxRows)
}

func parseCSV(text []byte, separator rune, limit int) ([]Row, error) {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	var rows []Row
	for start := int64(0); len(rows) < limit; start = reader.InputOffset() {
		record, err := reader.Read()
		line := 0
		var located *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case errors.As(err, &located) && errors.Is(err, csv.ErrBareQuote):
			// An inch mark, as in 3" pipe. Only this line is read loosely: a quote left open must stay an error.
			loose := csv.NewReader(bytes.NewReader(text[start:reader.InputOffset()]))
			loose.Comma, loose.LazyQuotes, line = separator, true, located.StartLine
			record, err = loose.Read()
		case err == nil:
			line, _ = reader.FieldPos(0)
		}
		if err != nil {
			return rows, err
		}
		row := Row{Line: line, Cells: make([]Cell, len(record))}
		for i, cell := range record {
			if cell = strings.TrimSpace(cell); strings.HasPrefix(cell, "=") {
				cell = excelText.ReplaceAllString(cell, "$1")
			}
			row.Cells[i].Text = cell
		}
		rows = addRow(rows, row)
	}
	return rows, nil
}

func readXLSX(path string, isHeader func(string) bool) (*Sheet, error) {
	book, err := excelize.OpenFile(path, excelize.Options{UnzipSizeLimit: MaxBytes, UnzipXMLSizeLimit: MaxBytes})
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%s is not an XLSX file of up to %d MB unpacked: %v", filepath.Base(path), MaxBytes>>20, err)
	}
	defer func() { _ = book.Close() }()
	var (
		found     *Sheet
		foundName string
		top       int
	)
	for _, name := range book.GetSheetList() {
		if shown, _ := book.GetSheetVisible(name); !shown {
			continue
		}
		rows, err := rowsOf(book, name)
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "%s, sheet %s: %v", filepath.Base(path), name, err)
		}
		at, known := headerOf(rows, isHeader)
		switch {
		case len(rows) > MaxRows:
			return nil, tooLong(path)
		case known == 0 || at+1 == len(rows) && found != nil:
		case known == top && len(found.Rows) > 0:
			return nil, fault.New(fault.InvalidInput, "%s: the sheets %s and %s both have the flow's columns", filepath.Base(path), foundName, name).WithHint("Keep one, or put their rows together.")
		case known >= top:
			found, foundName, top = &Sheet{Header: rows[at], Rows: rows[at+1:]}, name, known
		}
	}
	return found, nil
}

func rowsOf(book *excelize.File, name string) ([]Row, error) {
	shown, shownErr := book.GetRows(name)
	raw, rawErr := book.GetRows(name, excelize.Options{RawCellValue: true})
	properties, propertiesErr := book.GetWorkbookProps()
	if err := errors.Join(shownErr, rawErr, propertiesErr); err != nil {
		return nil, err
	}
	var rows []Row
	for i, texts := range shown[:min(len(shown), len(raw))] {
		row := Row{Line: i + 1, Cells: make([]Cell, len(texts))}
		for column, text := range texts[:min(len(texts), len(raw[i]))] {
			row.Cells[column] = workbookCell(strings.TrimSpace(text), raw[i][column], properties.Date1904 != nil && *properties.Date1904, func() bool {
				kind, _ := book.GetCellType(name, cellName(column, i))
				return kind == excelize.CellTypeUnset || kind == excelize.CellTypeNumber
			})
		}
		rows = addRow(rows, row)
	}
	return rows, nil
}

func cellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row+1) // both are from the workbook itself
	return name
}

var (
	looksLikeDate = regexp.MustCompile(`\d\s*[-/年]\s*\w+|\d\.\d+\.\d|\p{L}{3}\W*\d|\d\W*\p{L}{3}\W+\d`)
	// A text such as 1.234 may be a thousand and more. A number cannot.
	mayBeGrouped = regexp.MustCompile(`^-?\d{1,3}\.\d{3}$`)
)

// workbookCell pairs what a cell shows with the number or date behind it. A display format rounds, so the text will not do.
func workbookCell(text, raw string, from1904 bool, isNumber func() bool) Cell {
	number, err := strconv.ParseFloat(raw, 64)
	if err != nil || text == strings.TrimSpace(raw) && (!mayBeGrouped.MatchString(raw) || !isNumber()) {
		return Cell{Text: text}
	}
	if moment, err := excelize.ExcelDateToTime(number, from1904); err == nil && looksLikeDate.MatchString(text) && !strings.ContainsAny(text, "$€£¥") && number >= 1 {
		return Cell{Text: text, Exact: strings.TrimSuffix(moment.Round(time.Minute).Format("2006-01-02 15:04"), " 00:00")}
	}
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64) // Excel keeps 15 digits
	exact := strconv.FormatFloat(number, 'f', -1, 64)
	if strings.Contains(text, "E+") {
		text = exact
	}
	return Cell{Text: text, Exact: exact}
}
