// Package config reads site folders. It imports no browser code.
package config

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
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
	Folder  string // empty for a site with no files
	Text    string // of its site file
	URL     *url.URL
	Company string   // which of the ERP's companies the accounts work in
	Origins []string // beside that of URL
	// Learn, if set, allows every origin, and hears of each that would not be.
	Learn func(origin string)
	// FlowFolders hold its flow files. A flow in a later one replaces its namesake in an earlier one.
	FlowFolders []string

	Accounts []Account
	Login    Node // steps, which the flows package parses
	// ByHand says that a person logs in, for a captcha or a QR code.
	ByHand    bool
	Auth      Auth
	LoggedOut LoggedOut
	// ExpiresAfter is how long a login lasts; zero leaves that to its cookie. KeepAlive is the longest that it goes unused.
	ExpiresAfter, KeepAlive time.Duration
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
	Warm     *int // how many contexts stay ready; nil leaves that to the server
	Limits   Limits

	Buttons Buttons
	// ApprovalExpires bounds the wait for an approval, and then for its use.
	ApprovalExpires time.Duration
	Confirm         bool // the client's user is asked before each write
	TestSystem      bool // tests may commit
	Trace           bool // each step of a run keeps a screenshot

	API       API
	Databases map[string]string // URLs, which may hold references
}

func newSite(name string) *Site {
	return &Site{
		Name: name, Timeout: 30 * time.Second, Contexts: 8, Browser: Browser{Locale: "en-US", Width: 1600, Height: 1000},
		KeepAlive: 5 * time.Minute, Limits: Limits{Reads: 10, Writes: 2, Queue: 200, Rate: 200, TabIdle: 15 * time.Minute}, ApprovalExpires: 24 * time.Hour,
	}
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
	r.Folder, r.Text = folder, root.Source()
	root.Read(r.keys())
	r.FlowFolders = append(r.FlowFolders, folder)
	if r.URL == nil && root.Err() == nil {
		root.Problem("url is missing")
	}
	r.checkLogin(root)
	if r.Warm != nil && *r.Warm > r.Contexts {
		root.Problem("warm is more than the %d contexts", r.Contexts)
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
		"url":           Into(&r.URL, r.address),
		"company":       Into(&r.Company, r.text),
		"origins":       r.origins,
		"flows":         func(n Node) { r.FlowFolders = []string{r.path(n)} },
		"accounts":      r.accounts,
		"login":         r.login,
		"auth":          r.auth,
		"expires_after": Into(&r.ExpiresAfter, Node.Duration),
		"keep_alive":    Into(&r.KeepAlive, Node.Duration),
		"logged_out": func(n Node) {
			n.Read(Keys{"field": Into(&r.LoggedOut.Field, Node.Text), "text": Into(&r.LoggedOut.Text, Node.Text)})
		},
		"home":             Into(&r.Home, r.text),
		"stateless":        Into(&r.Stateless, Node.Bool),
		"separate_logins":  Into(&r.SeparateLogins, Node.Bool),
		"pages":            Into(&r.Pages, Node.TextMap),
		"captions":         Into(&r.Captions, Node.TextMap),
		"selectors":        Into(&r.Selectors, Node.TextMap),
		"format":           func(n Node) { n.Read(Keys{"number": r.numberFormat, "date": r.dateFormat}) },
		"encoding":         Into(&r.Encoding, Node.Text),
		"browser":          r.browser,
		"timeout":          Into(&r.Timeout, Node.Duration),
		"contexts":         func(n Node) { r.Contexts = n.Count(2) },
		"warm":             func(n Node) { r.Warm = new(n.Count(0)) },
		"limits":           r.limits,
		"buttons":          r.buttons,
		"approval_expires": Into(&r.ApprovalExpires, Node.Duration),
		"confirm":          Into(&r.Confirm, Node.Bool),
		"test_system":      Into(&r.TestSystem, Node.Bool),
		"trace":            Into(&r.Trace, Node.Bool),
		"api":              r.api,
		"databases":        Into(&r.Databases, r.secretMap),
	}
}

func (r siteReader) text(n Node) string {
	text, err := r.env.Expand(n.Text(), nil)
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

// Origin is a URL's scheme, host and port, without a default port.
func Origin(address *url.URL) string {
	port := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), port)
}

// Allows reports whether a URL is on one of the site's origins.
func (s *Site) Allows(address *url.URL) bool {
	known := Origin(address) == Origin(s.URL) || slices.Contains(s.Origins, Origin(address))
	if !known && s.Learn != nil && address.Host != "" {
		s.Learn(Origin(address))
		known = true
	}
	return known && address.User == nil
}

// Caption translates what a flow or a caller says into what this site shows.
func (s *Site) Caption(said string) string {
	if shown, ok := s.Captions[said]; ok {
		return shown
	}
	return said
}
