// Package folder puts files into folders without replacing any. It imports nothing of the product.
package folder

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Adopt moves a finished file into a folder under a name, and returns its path. A taken name gets a number.
func Adopt(folder, name, file string) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	extension := filepath.Ext(name)
	for copies := 1; ; copies++ {
		path := filepath.Join(folder, name)
		if copies > 1 {
			path = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(path, extension), copies, extension)
		}
		if err := os.Link(file, path); err == nil {
			return path, os.Remove(file)
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
}

// Write is Adopt for a file that is not there yet. It appears whole or not at all.
func Write(folder, name string, content []byte) (string, error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	draft := filepath.Join(folder, "."+rand.Text())
	defer func() { _ = os.Remove(draft) }()
	if err := os.WriteFile(draft, content, 0o644); err != nil {
		return "", err
	}
	return Adopt(folder, name, draft)
}
