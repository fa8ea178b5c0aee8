package access

import (
	"maps"
	"path"
	"slices"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Policy is the roles, and what is set for callers.
type Policy struct {
	roles map[string]*Role
	// Accounts ties callers to ERP accounts: caller → site → user.
	Accounts map[string]map[string]string
	// Rate is how many calls each HTTP caller may make in a second.
	Rate float64
	OIDC *Provider
}

// Load reads a policy file. With no path, there are only the built-in roles.
func Load(file string) (*Policy, error) {
	p := &Policy{roles: builtIn(), Accounts: map[string]map[string]string{}, Rate: 1000}
	if file == "" {
		return p, nil
	}
	root, err := config.ReadYAML(file)
	if err != nil {
		return nil, err
	}
	var oidc config.Node
	root.Read(config.Keys{"roles": p.readRoles, "callers": p.readCallers, "rate": config.Into(&p.Rate, config.Node.Rate), "oidc": config.Into(&oidc, config.Keep)})
	if oidc.IsSet() {
		p.readProvider(oidc)
	}
	return p, root.Err()
}

// Role returns the role of that name.
func (p *Policy) Role(name string) (*Role, error) {
	if role := p.roles[name]; role != nil {
		return role, nil
	}
	return nil, fault.New(fault.InvalidInput, "there is no role %q", name).WithCandidates(slices.Sorted(maps.Keys(p.roles))).WithHint("Other roles come from the file that --policy names.")
}

func (p *Policy) readRoles(n config.Node) {
	for _, pair := range n.Pairs() {
		role := &Role{Name: pair.Key.Text(), rights: Read}
		pair.Value.Read(config.Keys{
			"like": func(n config.Node) {
				if base := builtIn()[n.Text()]; base != nil {
					role.rights = base.rights
				} else {
					n.Problem("%q is not reader, clerk, approver or admin", n.Text())
				}
			},
			"sites": config.Into(&role.sites, patterns),
			"flows": config.Into(&role.flows, patterns),
			"tools": config.Into(&role.tools, patterns),
			"hide":  config.Into(&role.View.Hide, config.Node.Texts),
			"rows": func(n config.Node) {
				role.View.Rows = map[string][]string{}
				for _, column := range n.Pairs() {
					role.View.Rows[column.Key.Text()] = append([]string{}, column.Value.Texts()...)
				}
			},
		})
		if role.flows == nil { // a published flow is a tool, so a list of tools that leaves it out must hold for run_flow too
			role.flows = role.tools
		}
		if p.roles[role.Name] != nil {
			pair.Key.Problem("%s is built in; give this role another name", role.Name)
		}
		if role.Has(Admin) && !role.View.Whole() {
			pair.Key.Problem("nothing can be hidden from an admin, who reads the audit")
		}
		p.roles[role.Name] = role
	}
}

func patterns(n config.Node) []string {
	all := []string{}
	for _, item := range n.Items() {
		if _, err := path.Match(item.Text(), ""); err != nil {
			item.Problem("%q is not a name, or a pattern such as find_*", item.Text())
		}
		all = append(all, item.Text())
	}
	return all
}

func (p *Policy) readCallers(n config.Node) {
	for _, pair := range n.Pairs() {
		pair.Value.Read(config.Keys{"accounts": func(n config.Node) { p.Accounts[pair.Key.Text()] = n.TextMap() }})
	}
}
