// Package access says who a caller is and what its role allows. It decides nothing by itself: the gate asks it.
// It imports no browser code.
package access

import (
	"path"
	"slices"
)

// Right is a kind of thing that a role may do.
type Right int

// The rights.
const (
	Read    Right = 1 << iota // open and read pages, and run read-only flows
	Write                     // fill, click, and run flows that commit
	Approve                   // decide approvals, and see and resolve everybody's runs
	Admin                     // read the audit, and watch everybody's tabs
)

// Role is what a caller may do and see.
type Role struct {
	Name   string
	rights Right
	// Each list holds patterns such as find_*. A nil one allows all.
	sites, flows, tools []string
	View                View
}

// View is what a role may not see.
type View struct {
	Hide []string            `json:"hide,omitempty"` // captions of fields and columns, and names of outputs
	Rows map[string][]string `json:"rows,omitempty"` // a column's caption → the only cells whose rows show
}

// Whole reports whether nothing is withheld.
func (v View) Whole() bool { return len(v.Hide)+len(v.Rows) == 0 }

func builtIn() map[string]*Role {
	roles := map[string]*Role{}
	for name, rights := range map[string]Right{"reader": Read, "clerk": Read | Write, "approver": Read | Approve, "admin": Read | Write | Approve | Admin} {
		roles[name] = &Role{Name: name, rights: rights}
	}
	return roles
}

// Has reports whether the role has a right.
func (r *Role) Has(right Right) bool { return r.rights&right == right }

// AllowsSite reports whether the role may work on a site.
func (r *Role) AllowsSite(name string) bool { return matches(r.sites, name) }

// AllowsFlow reports whether the role may run a flow, by whatever tool.
func (r *Role) AllowsFlow(name string, readOnly bool) bool {
	return matches(r.flows, name) && (readOnly || r.Has(Write))
}

// AllowsTool reports whether the role may call a built-in tool that needs the right.
func (r *Role) AllowsTool(name string, needs Right) bool {
	return r.Has(needs) && matches(r.tools, name)
}

func matches(patterns []string, name string) bool {
	return patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // reading the policy has checked it
		return matched
	})
}
