// Package sheet reads and writes CSV and XLSX files. Cells are text, and stay text. It imports no browser code.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/folder"
)

func isXLSX(name string) bool { return strings.EqualFold(filepath.Ext(name), ".xlsx") }

// CheckName refuses what is not the plain name of a CSV or XLSX file.
func CheckName(name string) error {
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) || !isXLSX(name) && !strings.EqualFold(filepath.Ext(name), ".csv") {
		return fault.New(fault.InvalidInput, "%q is not a file name that ends in .csv or .xlsx", name).WithHint("Give no folder: the file goes into the data folder.")
	}
	return nil
}

// SaveNew writes rows to a file in the folder and returns its path. It never replaces a file: a taken name gets a number.
func SaveNew(dir, name string, rows [][]string) (path string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	err = writeThen(filepath.Join(dir, name), rows, func(draft, _ string) (err error) {
		path, err = folder.Adopt(dir, name, draft)
		return err
	})
	return path, err
}

// Save writes rows to the path, whole or not at all.
func Save(path string, rows [][]string) error { return writeThen(path, rows, os.Rename) }

func writeThen(path string, rows [][]string, publish func(from, to string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".erpclerk-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	write := writeCSV
	if isXLSX(path) {
		write = writeXLSX
	}
	if err := errors.Join(write(draft, rows), draft.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return publish(draft.Name(), path)
}

var (
	formulaStart = regexp.MustCompile(`^\s*[=+\-@＝＋－＠]|^[\t\r]`)
	signedNumber = regexp.MustCompile(`^[-+]?[\d.,]*%?$`)
)

func writeCSV(to io.Writer, rows [][]string) error {
	// Without the mark, Excel reads the file in the machine's old code page.
	if _, err := io.WriteString(to, "\ufeff"); err != nil {
		return err
	}
	writer := csv.NewWriter(to)
	for _, row := range rows {
		safe := make([]string, len(row))
		for i, cell := range row {
			if safe[i] = cell; formulaStart.MatchString(cell) && !signedNumber.MatchString(cell) {
				safe[i] = "'" + cell
			}
		}
		if err := writer.Write(safe); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

func writeXLSX(to io.Writer, rows [][]string) error {
	book := excelize.NewFile()
	defer func() { _ = book.Close() }()
	stream, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	for i, row := range rows {
		cells := make([]any, len(row))
		for column, cell := range row {
			cells[column] = cell
		}
		if err := stream.SetRow(fmt.Sprintf("A%d", i+1), cells); err != nil {
			return err
		}
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return book.Write(to)
}
