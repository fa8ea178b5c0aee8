package actions

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
)

func (f *filling) upload(ctx context.Context) (*field, error) {
	var paths []string
	for _, name := range f.wantedLines() {
		path, err := UploadPath(f.tab.folders.Uploads, name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	if paths == nil {
		return nil, fault.New(fault.InvalidInput, "%q takes the name of a file in %s", f.field.Label, f.tab.folders.Uploads)
	}
	input, err := ask[int](ctx, f.world, "fileInput", f.field.ref)
	if err == nil {
		err = f.thenSettle(ctx, f.world.SetFiles(ctx, input, paths))
	}
	if err != nil {
		return nil, err
	}
	names := mapped(paths, filepath.Base)
	after, err := f.readBack(ctx)
	if err == nil && after.Value == strings.Join(names, "\n") {
		return after, nil
	}
	// An uploader sends the file at once, empties its input, and lists the name.
	text, err := f.tab.ShownText(ctx)
	if err == nil && slices.ContainsFunc(names, func(name string) bool { return !Mentions(text, name) }) {
		err = fault.New(fault.Rejected, "%q did not keep the file, and the page does not list it", f.field.Label)
	}
	listed := *f.field
	listed.Value = strings.Join(names, "\n")
	return &listed, err
}

// UploadPath resolves a name to a file inside the upload folder. Links that lead out of it do not count.
func UploadPath(folder, name string) (string, error) {
	relative := name
	if filepath.IsAbs(name) {
		relative, _ = filepath.Rel(folder, name)
	}
	if !filepath.IsLocal(relative) {
		return "", fault.New(fault.Denied, "%s is outside the upload folder", name).WithHint("Put the file in %s and give its name.", folder)
	}
	file, err := os.OpenInRoot(folder, relative)
	if err != nil {
		return "", fault.New(fault.NotFound, "there is no file %s in the upload folder", name).WithHint("Put it in %s.", folder)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", fault.New(fault.InvalidInput, "%s is not a file", name)
	}
	return filepath.Join(folder, relative), nil
}
