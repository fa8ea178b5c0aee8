package browser

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
)

// Cookie is one cookie of a login. Its value is a secret.
type Cookie struct {
	Name, Value, Domain, Path, SameSite string
	Secure, HTTPOnly                    bool
	Expires                             time.Time // zero: until the browser ends
}

// Cookies returns all cookies of the context.
func (c *Context) Cookies(ctx context.Context) ([]Cookie, error) {
	stored, err := call(ctx, c.process.conn.root, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: c.id})
	if err != nil {
		return nil, err
	}
	cookies := make([]Cookie, len(stored.Cookies))
	for i, from := range stored.Cookies {
		cookies[i] = Cookie{
			Name: from.Name, Value: from.Value, Domain: from.Domain, Path: from.Path,
			SameSite: string(from.SameSite), Secure: from.Secure, HTTPOnly: from.HTTPOnly,
		}
		if !from.Session {
			cookies[i].Expires = time.Unix(int64(from.Expires), 0)
		}
	}
	return cookies, nil
}

// ReplaceCookies makes the given cookies the context's only ones.
func (c *Context) ReplaceCookies(ctx context.Context, cookies []Cookie) error {
	root := c.process.conn.root
	if _, err := call(ctx, root, storage.ClearCookies, storage.ClearCookiesParams{BrowserContextID: c.id}); err != nil || len(cookies) == 0 {
		return err
	}
	params := storage.SetCookiesParams{BrowserContextID: c.id}
	for _, from := range cookies {
		cookie := &network.CookieParam{
			Name: from.Name, Value: from.Value, Domain: from.Domain, Path: from.Path,
			SameSite: network.CookieSameSite(from.SameSite), Secure: from.Secure, HTTPOnly: from.HTTPOnly,
		}
		if !from.Expires.IsZero() {
			cookie.Expires = cdp.TimeSinceEpoch(from.Expires.Unix())
		}
		params.Cookies = append(params.Cookies, cookie)
	}
	_, err := call(ctx, root, storage.SetCookies, params)
	return err
}
