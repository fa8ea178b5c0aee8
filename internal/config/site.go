// Package config reads site folders. It imports no browser code.
package config

import (
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// SiteFile is the name that makes a folder a site.
const SiteFile = "site.yaml"

// Site is one ERP installation.
type Site struct {
	Name    string
	URL     *url.URL
	Company string   // which of the ERP's companies the accounts work in
	Origins []string // beside that of URL
	// FlowFolders hold its flow files. A flow in a later one replaces its namesake in an earlier one.
	FlowFolders []string

	Accounts  []Account
	Login     Node // steps, which the flows package parses
	LoggedOut LoggedOut
	// Home is the path of the page with the menus, if that is not where the login ends. It may hold ${account.user}.
	Home string
	// Stateless says that the draft lives in the page, so contexts that share a login can fill forms at once.
	Stateless bool
	// SeparateLogins says that a user may be logged in several times, so each context logs in by itself.
	SeparateLogins bool

	Pages     map[string]string // names for navigate
	Captions  map[string]string // what flows say → what this site shows
	Selectors map[string]string // a made-up caption → CSS
	Point     value.Point
	Date      value.DateFormat
	Encoding  string // of its users' CSV files

	Browser  Browser
	Timeout  time.Duration // of one action
	Contexts int
}

// Account is a login. Its texts may hold ${env.NAME}, which Expand resolves when they are needed.
type Account struct {
	User, Password string
}

// LoggedOut is how a lost login looks. With nothing set, it is any password field on show.
type LoggedOut struct {
	Field, Text string
}

// Browser is how contexts present themselves to the site and reach it.
type Browser struct {
	UserAgent, Locale, TimeZone string
	Width, Height               int
	RootCAs                     *x509.CertPool
	Proxy                       *url.URL
}

func newSite(name string) *Site {
	return &Site{Name: name, Timeout: 30 * time.Second, Contexts: 8, Browser: Browser{Locale: "en-US", Width: 1600, Height: 1000}}
}

// FromURL makes a site with no files and no login flow.
func FromURL(address string) (*Site, error) {
	parsed, err := ParseURL(address)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "--url: %v", err)
	}
	site := newSite(parsed.Hostname())
	site.URL, site.Stateless = parsed, true
	return site, nil
}

// ParseURL reads the address of a site.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an address that starts with http:// or https://", address)
	}
	if parsed.User != nil {
		return nil, fmt.Errorf("the address of %s holds a login; put that under accounts in a site file", parsed.Host)
	}
	return parsed, nil
}

// Folders lists the site folders in a folder: itself if it is one, else those inside it.
func Folders(folder string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(folder, SiteFile)); err == nil {
		return []string{folder}, nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "--config: %v", err)
	}
	var folders []string
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(folder, entry.Name(), SiteFile)); err == nil {
			folders = append(folders, filepath.Join(folder, entry.Name()))
		}
	}
	if folders == nil {
		return nil, fault.New(fault.InvalidInput, "there is no %s in %s or in the folders inside it", SiteFile, folder)
	}
	return folders, nil
}

// Load reads a folder's site file. Env looks up the variables that it names.
func Load(folder string, env Env) (*Site, error) {
	root, err := ReadYAML(filepath.Join(folder, SiteFile))
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	r := siteReader{newSite(filepath.Base(absolute)), folder, env}
	root.Read(r.keys())
	r.FlowFolders = append(r.FlowFolders, folder)
	if r.URL == nil && root.Err() == nil {
		root.Problem("url is missing")
	}
	if r.Login.IsSet() && len(r.Accounts) == 0 {
		root.Problem("login needs at least one entry under accounts")
	}
	return r.Site, root.Err()
}

type siteReader struct {
	*Site
	folder string
	env    Env
}

func (r siteReader) keys() Keys {
	return Keys{
		"url":      Into(&r.URL, r.address),
		"company":  Into(&r.Company, r.text),
		"origins":  r.origins,
		"flows":    func(n Node) { r.FlowFolders = []string{r.path(n)} },
		"accounts": r.accounts,
		"login":    Into(&r.Login, Keep),
		"logged_out": func(n Node) {
			n.Read(Keys{"field": Into(&r.LoggedOut.Field, Node.Text), "text": Into(&r.LoggedOut.Text, Node.Text)})
		},
		"home":            Into(&r.Home, r.text),
		"stateless":       Into(&r.Stateless, Node.Bool),
		"separate_logins": Into(&r.SeparateLogins, Node.Bool),
		"pages":           Into(&r.Pages, Node.TextMap),
		"captions":        Into(&r.Captions, Node.TextMap),
		"selectors":       Into(&r.Selectors, Node.TextMap),
		"format":          func(n Node) { n.Read(Keys{"number": r.numberFormat, "date": r.dateFormat}) },
		"encoding":        Into(&r.Encoding, Node.Text),
		"browser":         r.browser,
		"timeout":         Into(&r.Timeout, Node.Duration),
		"contexts":        func(n Node) { r.Contexts = n.Count(2) },
	}
}

func (r siteReader) text(n Node) string {
	text, err := r.env.Expand(n.Text())
	if err != nil {
		n.Problem("%s", fault.From(err).Message)
	}
	return text
}

func (r siteReader) path(n Node) string {
	path := r.text(n)
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.folder, path)
	}
	if _, err := os.Stat(path); err != nil {
		n.Problem("%v", err)
	}
	return path
}

func (r siteReader) address(n Node) *url.URL {
	text := r.text(n)
	parsed, err := ParseURL(text)
	if err != nil && (text != "" || n.Err() == nil) {
		n.Problem("%v", err)
	}
	return parsed
}

func (r siteReader) origins(n Node) {
	for _, item := range n.Items() {
		if address := r.address(item); address != nil {
			r.Origins = append(r.Origins, Origin(address))
		}
	}
}

func (r siteReader) accounts(n Node) {
	for _, item := range n.Items() {
		var account Account
		item.Read(Keys{"user": Into(&account.User, r.text), "password": func(n Node) {
			r.text(n) // a missing variable is told now, not at the first order
			account.Password = n.Text()
		}})
		r.Accounts = append(r.Accounts, account)
	}
}

func (r siteReader) numberFormat(n Node) {
	if r.Point = value.PointOf([]string{n.Text()}); r.Point == 0 {
		n.Problem("%q is not an example of a number, such as 1,000.00 or 1.000,00", n.Text())
	}
}

func (r siteReader) dateFormat(n Node) {
	var ok bool
	if r.Date, ok = value.ParseDateFormat(n.Text()); !ok {
		n.Problem("%q is not a date format such as yyyy-mm-dd or dd.mm.yyyy", n.Text())
	}
}

func (r siteReader) browser(n Node) {
	b := &r.Browser
	n.Read(Keys{
		"user_agent": Into(&b.UserAgent, Node.Text),
		"locale":     Into(&b.Locale, Node.Text),
		"time_zone": func(n Node) {
			if _, err := time.LoadLocation(n.Text()); err != nil {
				n.Problem("%q is not a time zone such as Asia/Shanghai", n.Text())
			}
			b.TimeZone = n.Text()
		},
		"viewport": func(n Node) {
			if _, err := fmt.Sscanf(strings.ToLower(n.Text()), "%dx%d", &b.Width, &b.Height); err != nil || min(b.Width, b.Height) < 200 || max(b.Width, b.Height) > 8000 {
				n.Problem("%q is not a size such as 1366x768, from 200 to 8000", n.Text())
			}
		},
		"proxy": Into(&b.Proxy, r.proxy),
		"ca":    Into(&b.RootCAs, r.certificates),
	})
}

func (r siteReader) proxy(n Node) *url.URL {
	proxy, err := url.Parse(r.text(n))
	if err != nil || proxy.Host == "" {
		n.Problem("the proxy is not an address such as http://proxy:3128")
	}
	return proxy
}

func (r siteReader) certificates(n Node) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if text, err := os.ReadFile(r.path(n)); err == nil && !pool.AppendCertsFromPEM(text) {
		n.Problem("%s holds no PEM certificate", n.Text())
	}
	return pool
}

// Origin is a URL's scheme, host and port, without a default port.
func Origin(address *url.URL) string {
	port := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), port)
}

// Allows reports whether a URL is on one of the site's origins.
func (s *Site) Allows(address *url.URL) bool {
	return address.User == nil && (Origin(address) == Origin(s.URL) || slices.Contains(s.Origins, Origin(address)))
}

// Caption translates what a flow or a caller says into what this site shows.
func (s *Site) Caption(said string) string {
	if shown, ok := s.Captions[said]; ok {
		return shown
	}
	return said
}

// Env looks up environment variables.
type Env func(name string) (string, bool)

var reference = regexp.MustCompile(`\$\{\s*env\.(\w+)\s*\}`)

// Expand resolves each ${env.NAME} in a text.
func (env Env) Expand(text string) (string, error) {
	var err error
	expanded := reference.ReplaceAllStringFunc(text, func(found string) string {
		name := reference.FindStringSubmatch(found)[1]
		resolved, ok := env(name)
		if !ok {
			err = fault.New(fault.InvalidInput, "the environment variable %s is not set", name)
		}
		return resolved
	})
	return expanded, err
}
