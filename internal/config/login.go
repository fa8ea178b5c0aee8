package config

import (
	"slices"
	"strings"
)

// Account is a login. All but its user may hold references, which Expand resolves when they are needed.
type Account struct {
	User, Password, TOTP, Token string
}

// Auth is what each request to the site's own origin carries. Its values may hold ${account.user}, .password and .token.
type Auth struct {
	Basic                 bool
	Header, Cookie, Query map[string]string
}

// IsSet is false for a site whose requests carry nothing.
func (a Auth) IsSet() bool { return a.Basic || len(a.Header)+len(a.Cookie)+len(a.Query) > 0 }

// LoggedOut is how a lost login looks. With nothing set, it is any password field on show.
type LoggedOut struct {
	Field, Text string
}

// API is how http steps get and carry the site's token. The flows package parses its nodes.
type API struct {
	ID, Secret    string // may hold references
	Login, Header Node
}

// LogsIn reports whether erpclerk, not its caller, sees to the login.
func (s *Site) LogsIn() bool { return s.Login.IsSet() || s.ByHand || s.Auth.IsSet() }

func (r siteReader) accounts(n Node) {
	for _, item := range n.Items() {
		var a Account
		item.Read(Keys{"user": Into(&a.User, r.text), "password": Into(&a.Password, r.secret), "totp": Into(&a.TOTP, r.secret), "token": Into(&a.Token, r.secret)})
		r.Accounts = append(r.Accounts, a)
	}
}

func (r siteReader) login(n Node) {
	if r.ByHand = !n.IsList() && !n.IsMap() && strings.EqualFold(n.Text(), "manual"); !r.ByHand {
		r.Login = n
	}
}

func (r siteReader) auth(n Node) {
	a := &r.Auth
	n.Read(Keys{"basic": Into(&a.Basic, Node.Bool), "header": Into(&a.Header, r.secretMap), "cookie": Into(&a.Cookie, r.secretMap), "query": Into(&a.Query, r.secretMap)})
}

func (r siteReader) api(n Node) {
	a := &r.API
	n.Read(Keys{"id": Into(&a.ID, r.secret), "secret": Into(&a.Secret, r.secret), "login": Into(&a.Login, Keep), "header": Into(&a.Header, Keep)})
	if !a.Header.IsSet() {
		n.Problem("api needs header, such as Authorization: Bearer ${token}")
	}
}

func (r siteReader) checkLogin(root Node) {
	switch {
	case len(r.Accounts) == 0 && (r.Login.IsSet() || r.Auth.Basic):
		root.Problem("login needs at least one entry under accounts")
	case len(r.Accounts) == 0 && r.LogsIn():
		r.Accounts = []Account{{User: "default"}}
	}
	if r.ByHand && r.SeparateLogins {
		root.Problem("separate_logins cannot go with login: manual, which gives one login for each account")
	}
}

// AccountIndex is the place of a user among the accounts, or -1.
func (s *Site) AccountIndex(user string) int {
	return slices.IndexFunc(s.Accounts, func(a Account) bool { return a.User == user })
}
