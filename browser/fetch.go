package browser

import (
	"context"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptrace"
	"net/url"
	"strings"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Client returns an HTTP client that has the context's login, and that is held to what its pages are: the site's origins,
// the guard, and one send for each request. Sent is called when a request may have reached the site.
func (p *Page) Client(ctx context.Context, sent func()) (*http.Client, error) {
	cookies, err := p.context.Cookies(ctx)
	jar, _ := cookiejar.New(nil) // it cannot fail
	for _, from := range cookies {
		cookie := &http.Cookie{Name: from.Name, Value: from.Value, Path: from.Path, Secure: from.Secure}
		host, forSubdomains := strings.CutPrefix(from.Domain, ".")
		if forSubdomains {
			cookie.Domain = host
		}
		jar.SetCookies(&url.URL{Scheme: "https", Host: host}, []*http.Cookie{cookie})
	}
	return &http.Client{Transport: direct{p.context.gateway, sent}, Jar: jar, CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if len(before) >= 10 || next.Method != http.MethodGet { // following it would send the body again
			return http.ErrUseLastResponse
		}
		return nil
	}}, err
}

type direct struct {
	gateway *gateway
	sent    func()
}

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := d.gateway.permit(r); fault.Is(err, fault.Internal) {
		return nil, fault.New(fault.Denied, "%v", err).WithHint("Add it under origins in the site file.")
	} else if err != nil {
		return nil, err
	}
	r = r.Clone(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { d.sent() }}))
	r.Close = true // a fresh connection is never tried twice
	d.gateway.addCredentials(r)
	return d.gateway.profile.transport().RoundTrip(r)
}
