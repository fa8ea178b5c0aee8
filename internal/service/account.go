package service

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pquerna/otp/totp"
	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/browser/pool"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// account returns an account with its secrets as they are now.
func (st *station) account(ctx context.Context, index int) (account config.Account, err error) {
	if len(st.file.Accounts) == 0 {
		return account, nil
	}
	account = st.file.Accounts[index]
	for _, text := range []*string{&account.Password, &account.TOTP, &account.Token} {
		if *text, err = st.service.expand(ctx, *text); err != nil {
			return account, err
		}
		st.service.secrets.Add(*text)
	}
	return account, nil
}

// setCredentials makes each request of the context to the site's own origin carry what the site file says.
func (st *station) setCredentials(ctx context.Context, held *lease) error {
	auth := st.file.Auth
	if !auth.IsSet() {
		return nil
	}
	account, err := st.account(ctx, held.Account())
	fill := strings.NewReplacer("${account.user}", account.User, "${account.password}", account.Password, "${account.token}", account.Token)
	resolve := func(templates map[string]string) map[string]string {
		texts := map[string]string{}
		for name, template := range templates {
			text, missing := st.service.expand(ctx, template)
			texts[name], err = fill.Replace(text), cmp.Or(err, missing)
		}
		return texts
	}
	headers, cookies, query := resolve(auth.Header), resolve(auth.Cookie), resolve(auth.Query)
	held.Context().SetCredentials(func(r *http.Request) {
		if config.Origin(r.URL) != config.Origin(st.file.URL) {
			return
		}
		if auth.Basic {
			r.SetBasicAuth(account.User, account.Password)
		}
		for name, text := range headers {
			r.Header.Set(name, text)
		}
		for name, text := range cookies {
			r.AddCookie(&http.Cookie{Name: name, Value: text})
		}
		for name, text := range query {
			if !r.URL.Query().Has(name) {
				r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&"+url.Values{name: {text}}.Encode(), "&")
			}
		}
	})
	return err
}

// record is what all processes know of an account. It is sealed in the store, and locked while it is open.
type record struct {
	Refusals map[string]int // by the digest of the secrets that were tried
	// Logins are the one that is shared or, where each context has its own, those that no context has now.
	Logins []*pool.Login
	// Recipe is the digest of how they were made. It is empty if a person made them.
	Recipe   string
	LastCode int64 // the period of the last one-time code

	service *Service
	name    string
	lock    *store.Lock
	stored  string
}

func (st *station) openRecord(ctx context.Context, user string) (*record, error) {
	r := &record{service: st.service, name: "account/" + st.scope + " " + user, Refusals: map[string]int{}}
	var err error
	if r.lock, err = st.service.store.Lock(ctx, store.Share{Name: r.name, Weight: 1, Limit: 1}); err != nil {
		return nil, err
	}
	// What another key has sealed is as if it were not there.
	if r.stored, err = st.service.unseal(ctx, r.name); err != nil && !fault.Is(err, fault.Denied) {
		r.close()
		return nil, err
	}
	_ = json.Unmarshal([]byte(r.stored), r) // empty at first
	return r, nil
}

func (r *record) close() { r.lock.Release() }

func (r *record) save(ctx context.Context) error {
	if encode(r) == r.stored {
		return nil
	}
	return r.service.seal(ctx, r.name, encode(r))
}

// take returns a saved login that is worth trying, and forgets those that are not.
func (r *record) take(recipe string, stale *pool.Login, separate bool) *pool.Login {
	if r.Recipe != "" && r.Recipe != recipe {
		return nil
	}
	r.Logins = slices.DeleteFunc(r.Logins, func(login *pool.Login) bool {
		return login.Ended() || separate && login.Due() || stale != nil && (login.ID == stale.ID || separate && r.Recipe != "")
	})
	if len(r.Logins) == 0 {
		return nil
	}
	login := r.Logins[0]
	if separate {
		r.Logins = r.Logins[1:]
	}
	return login
}

// codePeriod is how long a one-time code lasts, in seconds.
const codePeriod = 30

// loginValues are what login steps know as account. A server takes each code once, so a second login waits for the next.
func (r *record) loginValues(ctx context.Context, account config.Account) (flows.Values, error) {
	values := flows.Values{"user": account.User, "password": account.Password, "token": account.Token}
	if account.TOTP == "" {
		return values, nil
	}
	r.LastCode = max(r.LastCode+1, (time.Now().Unix()+3)/codePeriod) // one about to end would be too late
	select {
	case <-time.After(time.Until(time.Unix(r.LastCode*codePeriod, 0))):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	code, err := totp.GenerateCode(strings.ReplaceAll(account.TOTP, " ", ""), time.Now())
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "the totp of %s is not a base32 secret", account.User)
	}
	values["code"] = code
	return values, nil
}

func (st *station) saveSpares(account int, spares []*pool.Login) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	record, err := st.openRecord(ctx, st.file.Accounts[account].User)
	if err == nil {
		defer record.close()
		record.Logins = append(spares, record.Logins[:min(len(record.Logins), st.file.Contexts)]...)
		err = record.save(ctx)
	}
	if err != nil {
		st.service.log.Warn("logins were not saved", zap.String("site", st.file.Name), zap.Error(err))
	}
}

// RetryLogin lets a site's refused passwords be tried again.
func (s *Service) RetryLogin(ctx context.Context, caller Caller, siteName string) error {
	_, err := gated(ctx, s, caller, "login_retry", siteName, operate, func(ctx context.Context) (none struct{}, _ error) {
		at, err := s.site(caller, siteName)
		for i := 0; err == nil && i < len(at.Accounts); i++ {
			var record *record
			if record, err = at.openRecord(ctx, at.Accounts[i].User); err == nil {
				clear(record.Refusals)
				err = record.save(ctx)
				record.close()
			}
		}
		return none, err
	})
	return err
}
