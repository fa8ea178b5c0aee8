package config

import (
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"
)

// Browser is how contexts present themselves to the site and reach it.
type Browser struct {
	UserAgent, Locale, TimeZone string
	Width, Height               int
	RootCAs                     *x509.CertPool
	Proxy                       *url.URL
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
