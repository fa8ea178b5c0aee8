package flows

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Library is a site's flows.
type Library struct {
	Flows map[string]*Flow
	Login *Flow // nil for a site that needs none
	API   *API  // nil for a site with no token
}

var flowName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// CheckName refuses what cannot name a flow.
func CheckName(name string) error {
	if !flowName.MatchString(name) || strings.EqualFold(name, "site") {
		return fault.New(fault.InvalidInput, "%q cannot name a flow: use up to 64 ASCII letters, digits, _ and -", name)
	}
	return nil
}

// Load reads and checks a site's flow files and its login steps. It reports the problems of all files at once.
func Load(site *config.Site) (*Library, error) {
	l := &loader{site: site, Library: &Library{Flows: map[string]*Flow{}}, paths: map[string]string{}, reading: map[string]bool{}}
	for _, folder := range site.FlowFolders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "%v", err)
		}
		for _, entry := range entries {
			extension := filepath.Ext(entry.Name())
			hidden := strings.HasPrefix(entry.Name(), ".")
			if entry.Name() != config.SiteFile && !hidden && (strings.EqualFold(extension, ".yaml") || strings.EqualFold(extension, ".yml")) {
				l.paths[strings.TrimSuffix(entry.Name(), extension)] = filepath.Join(folder, entry.Name())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.paths)) {
		_, _ = l.flow(name) // only a call can close a cycle
	}
	if site.Login.IsSet() {
		l.Login = l.loginFlow(site.Login, names{"account": true})
	}
	if site.API.Header.IsSet() {
		l.API = l.api(site.API)
	}
	for _, part := range []config.Node{site.Login, site.API.Header} {
		if part.IsSet() { // both are of one file
			l.problems = append(l.problems, part.Err())
			break
		}
	}
	if err := fault.Join(l.problems...); err != nil {
		return nil, err
	}
	return l.Library, nil
}

type loader struct {
	*Library
	site     *config.Site
	paths    map[string]string
	reading  map[string]bool // begun, to notice a flow that calls itself
	problems []error
}

func newFlow(name string, limit time.Duration) *Flow {
	return &Flow{Name: name, Limit: limit, sources: map[string][]string{}}
}

func (l *loader) loginFlow(steps config.Node, known names) *Flow {
	flow := newFlow("login", 2*time.Minute)
	flow.ReadOnly = true
	flow.steps = (&parser{loader: l, flow: flow, known: known}).steps(steps)
	return flow
}

var errCycle = errors.New("it calls itself")

// flow reads a flow when it is first needed, so that a caller knows the outputs of what it calls.
func (l *loader) flow(name string) (*Flow, error) {
	if flow := l.Flows[name]; flow != nil {
		return flow, nil
	}
	if l.reading[name] {
		return nil, errCycle
	}
	l.reading[name] = true
	flow := newFlow(name, defaultRunLimit)
	flow.Path = l.paths[name]
	root, err := config.ReadYAML(l.paths[name])
	if err == nil {
		if !flowName.MatchString(name) {
			root.Problem("a flow is named by its file, in up to 64 ASCII letters, digits, _ and -")
		}
		(&parser{loader: l, flow: flow, known: names{}}).file(root)
		err = root.Err()
	}
	l.problems = append(l.problems, err)
	l.Flows[name] = flow
	return flow, nil
}
