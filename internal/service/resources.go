package service

import (
	"context"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/fault"
)

const (
	// ResourceScheme starts each resource's URI.
	ResourceScheme = "erpclerk://"
	maxResource    = 20 << 20
)

// Resource is something that a caller can read without a tool.
type Resource struct {
	URI, Name, Description, Type string
	Content                      []byte
}

// Resources lists the caller's sites and flows.
func (s *Service) Resources(caller Caller) []Resource {
	all := []Resource{{URI: ResourceScheme + "sites", Name: "sites", Description: "The ERPs that you may use, with their named pages", Type: "application/json"}}
	own, _ := s.flowsOf(caller, "") // it fails only for a site's name
	for _, flow := range own {
		all = append(all, Resource{
			URI: ResourceScheme + "flows/" + url.PathEscape(flow.site.Name) + "/" + flow.Name, Name: flow.site.Name + "/" + flow.Name, Description: flow.Description, Type: "application/json",
		})
	}
	return all
}

// ReadResource returns sites, flows/SITE/FLOW, runs/RUN/screenshot, runs/RUN/steps/N, or tables/FILE.
func (s *Service) ReadResource(ctx context.Context, caller Caller, uri string) (Resource, error) {
	return gated(ctx, s, caller, "read_resource", uri, anybody, func(ctx context.Context) (Resource, error) {
		path := strings.Split(strings.TrimPrefix(uri, ResourceScheme), "/")
		for i := range path {
			path[i], _ = url.PathUnescape(path[i]) // what is not one names nothing
		}
		switch {
		case len(path) == 1 && path[0] == "sites":
			sites := []any{}
			for _, at := range s.catalog.Load().sitesOf(caller) {
				sites = append(sites, map[string]any{"name": at.Name, "pages": slices.Sorted(maps.Keys(at.Pages))})
			}
			return Resource{URI: uri, Type: "application/json", Content: []byte(encode(sites))}, nil
		case len(path) == 3 && path[0] == "flows":
			flow, err := s.findFlow(caller, path[1], path[2])
			if err != nil {
				return Resource{}, err
			}
			return Resource{URI: uri, Type: "application/json", Content: []byte(encode(flow.summary(true)))}, nil
		case len(path) >= 3 && path[0] == "runs":
			picture, err := s.pictureOf(ctx, caller, path[1], path[2:])
			if err != nil {
				return Resource{}, err
			}
			return readIn(s.folder("runs"), filepath.Base(picture), uri)
		case len(path) == 2 && path[0] == "tables" && path[1] == filepath.Base(path[1]):
			if !caller.Role.AllowsTool("read_table", access.Read) {
				return Resource{}, caller.denied("read tables")
			}
			return readIn(s.foldersOf(caller.Name).Tables, path[1], uri)
		}
		return Resource{}, fault.New(fault.NotFound, "there is no resource %s", uri)
	})
}

func (s *Service) pictureOf(ctx context.Context, caller Caller, id string, which []string) (string, error) {
	if !caller.Role.View.Whole() {
		return "", caller.denied("see pictures")
	}
	run, err := s.findRun(ctx, caller, RunQuery{RunID: id})
	if err != nil {
		return "", err
	}
	view := s.viewFor(caller, run)
	if step, err := strconv.Atoi(which[len(which)-1]); err == nil && step >= 0 && step < len(view.Trail) {
		return view.Trail[step].Picture, nil
	}
	return view.Screenshot, nil
}

func readIn(folder, name, uri string) (Resource, error) {
	var content []byte
	file, err := os.OpenInRoot(folder, name)
	if err == nil {
		defer func() { _ = file.Close() }()
		content, err = io.ReadAll(io.LimitReader(file, maxResource+1))
	}
	if err != nil {
		return Resource{}, fault.New(fault.NotFound, "there is no resource %s on this node", uri)
	}
	if len(content) > maxResource {
		return Resource{}, fault.New(fault.InvalidInput, "%s is larger than %d MB", uri, maxResource>>20)
	}
	kinds := map[string]string{".csv": "text/csv", ".png": "image/png", ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
	return Resource{URI: uri, Type: kinds[strings.ToLower(filepath.Ext(name))], Content: content}, nil
}
