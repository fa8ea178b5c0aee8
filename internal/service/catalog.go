package service

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// catalog is the sites and tools as they stand at one moment. It is replaced, never changed, so a run keeps what it began with.
type catalog struct {
	sites  map[string]*site
	names  []string
	tools  []*Tool
	byName map[string]*Tool
	// stamps are those of each folder's files when it was last read, and broken what was wrong with it then.
	stamps map[string]string
	broken map[string]error
}

func (c *catalog) problems() error {
	if c == nil {
		return nil
	}
	var all []error
	for _, name := range slices.Sorted(maps.Keys(c.broken)) {
		all = append(all, c.broken[name])
	}
	return fault.Join(all...)
}

// stamp differs when a file in the folders does. Asking is cheap, and works where change notices do not, as on network drives.
func stamp(folders ...string) string {
	var text strings.Builder
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // reading the site tells what is wrong
		for _, entry := range entries {
			if info, err := os.Stat(filepath.Join(folder, entry.Name())); err == nil && !info.IsDir() {
				fmt.Fprintln(&text, entry.Name(), info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return text.String()
}

// readCatalog reads the folders that have changed since the old one. It returns that one if none has.
// A folder that is broken keeps its last good site.
func (s *Service) readCatalog(old *catalog) (*catalog, error) {
	next := &catalog{sites: map[string]*site{}, stamps: map[string]string{}, broken: map[string]error{}}
	var (
		folders []string
		err     error
	)
	if s.options.Config != "" {
		if folders, err = config.Folders(s.options.Config); err != nil {
			return nil, err
		}
	}
	type reading struct {
		name, stamp string
		site        *site
		err         error
	}
	readings := make([]reading, len(folders))
	var group errgroup.Group
	group.SetLimit(8)
	for i, folder := range folders {
		group.Go(func() error {
			absolute, _ := filepath.Abs(folder) // reading the site tells what is wrong
			r := &readings[i]
			r.name = filepath.Base(absolute)
			r.site, r.err, r.stamp = old.sites[r.name], old.broken[r.name], old.stamps[r.name]
			for range 2 { // only a reading tells of a shared folder, and a stamp must be older than its reading
				now := stamp(folder)
				if r.site != nil && len(r.site.FlowFolders) > 1 {
					now += stamp(r.site.FlowFolders[0])
				}
				if now == r.stamp {
					break
				}
				var fresh *site
				fresh, r.err = s.loadSite(folder, r.site)
				r.site, r.stamp = cmp.Or(fresh, r.site), now
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	for _, r := range readings {
		if next.stamps[r.name] = r.stamp; r.err != nil {
			next.broken[r.name] = r.err
		}
		if r.site != nil {
			next.sites[r.name] = r.site
		}
	}
	if old.stamps != nil && maps.Equal(old.stamps, next.stamps) {
		return old, nil
	}
	for _, described := range s.options.Sites {
		if next.sites[described.Name], err = s.newSite(described, nil); err != nil {
			return nil, err
		}
	}
	next.names = slices.Sorted(maps.Keys(next.sites))
	next.tools, next.byName = slices.Concat(s.builtIn, s.flowTools(next)), map[string]*Tool{}
	for _, tool := range next.tools {
		next.byName[tool.Name] = tool
	}
	return next, nil
}

func (s *Service) reload() {
	old := s.catalog.Load()
	next, err := s.readCatalog(old)
	if err != nil || next == old { // a folder that is gone for a moment, as in a deployment, ends nothing
		return
	}
	s.catalog.Store(next)
	for name, problem := range next.broken {
		if old.stamps[name] != next.stamps[name] {
			s.log.Warn("a site's files are broken, so its last good ones stay in force", zap.String("site", name), zap.Error(problem))
		}
	}
	for name, was := range old.sites {
		if now := next.sites[name]; now == nil || now.station != was.station {
			s.retiring.Go(was.close)
		}
	}
	(*s.onChange.Load())()
}

// site returns the site of that name or, for no name, the only one that the caller may use.
func (s *Service) site(caller Caller, name string) (*site, error) {
	known := s.catalog.Load()
	if found := known.sites[name]; found != nil && caller.Role.AllowsSite(name) {
		return found, nil
	} else if found != nil {
		return nil, caller.denied("use the site " + name)
	}
	var names []string
	own := known.sitesOf(caller)
	for _, one := range own[:min(len(own), 50)] {
		names = append(names, one.Name)
	}
	switch {
	case name != "":
		return nil, fault.New(fault.NotFound, "there is no site %q", name).WithCandidates(names)
	case len(own) != 1:
		return nil, fault.New(fault.InvalidInput, "there are %d sites: name one with site", len(own)).WithCandidates(names)
	}
	return own[0], nil
}

func (c *catalog) sitesOf(caller Caller) (own []*site) {
	for _, name := range c.names {
		if caller.Role.AllowsSite(name) {
			own = append(own, c.sites[name])
		}
	}
	return own
}
