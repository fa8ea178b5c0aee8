package service

import (
	"cmp"
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/erpclerk/erpclerk/browser/pool"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/sqlread"
)

// apiToken is one account's login to the site's API.
type apiToken struct {
	mu       sync.Mutex
	header   flows.Values
	life     pool.Login // only its times are used
	secrets  string     // the digest of those that it was asked for with
	refusals int
}

// Token implements flows.Desk.
func (d *desk) Token(ctx context.Context, stale bool) (flows.Values, error) {
	st := d.site.station
	kept, _ := st.tokens.LoadOrStore(d.lease.Account(), &apiToken{})
	token := kept.(*apiToken)
	token.mu.Lock()
	defer token.mu.Unlock()
	if stale {
		token.header = nil
		return nil, nil
	}
	account, accountErr := st.account(ctx, d.lease.Account())
	id, idErr := st.service.expand(ctx, st.file.API.ID)
	key, keyErr := st.service.expand(ctx, st.file.API.Secret)
	if err := cmp.Or(accountErr, idErr, keyErr); err != nil {
		return nil, err
	}
	st.service.secrets.Add(key)
	given := flows.Values{"api": flows.Values{"id": id, "secret": key}, "account": flows.Values{"user": account.User, "password": account.Password, "token": account.Token}}
	if digest := flows.Digest(given); digest != token.secrets {
		token.secrets, token.header, token.refusals = digest, nil, 0
	}
	if token.header != nil && !token.life.Due() {
		return token.header, nil
	}
	if token.refusals >= maxRefusals {
		return nil, fault.New(fault.Denied, "the API of %s refused its secret, and it is not tried again", st.file.Name).WithHint("Correct the secret, or restart erpclerk.")
	}
	header, secrets, lasts, err := st.logins.API.LogIn(ctx, *d.lease.Kept(), given)
	if fault.Is(err, fault.LoggedOut) || fault.Is(err, fault.Rejected) {
		token.refusals++
		return nil, fault.New(fault.Denied, "the API of %s refused its login: %s", st.file.Name, fault.From(err).Message)
	} else if err != nil {
		return nil, fault.From(err).WithWritten(fault.No)
	}
	for _, text := range secrets {
		st.service.secrets.AddPassing(text)
	}
	if token.header, token.refusals, token.life = header, 0, (pool.Login{Made: time.Now()}); lasts > 0 {
		token.life.Expires = time.Now().Add(lasts)
	}
	return header, nil
}

// Database implements flows.Desk.
func (d *desk) Database(ctx context.Context, name string) (*sqlread.Database, error) {
	st := d.site.station
	address, err := st.service.expand(ctx, st.file.Databases[name])
	if err != nil {
		return nil, err
	}
	if open, known := st.databases.Load(address); known {
		return open.(*sqlread.Database), nil
	}
	if parsed, err := url.Parse(address); err == nil {
		password, _ := parsed.User.Password()
		st.service.secrets.Add(password)
	}
	database, err := sqlread.Open(address)
	if err != nil {
		return nil, err
	}
	open, raced := st.databases.LoadOrStore(address, database)
	if raced {
		_ = database.Close() // it has not connected
	}
	return open.(*sqlread.Database), nil
}

func (st *station) closeDatabases() {
	for _, open := range st.databases.Range {
		_ = open.(*sqlread.Database).Close()
	}
}
