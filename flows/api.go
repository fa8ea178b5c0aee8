package flows

import (
	"context"
	"time"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/config"
)

// API is how a site's http steps get and carry its token.
type API struct {
	login  *Flow
	header []assignment
}

func (l *loader) api(described config.API) *API {
	known := names{"api": true, "account": true}
	a := &API{login: newFlow("login", time.Minute)}
	if described.Login.IsSet() {
		a.login = l.loginFlow(described.Login, known)
	}
	a.header = (&parser{loader: l, flow: a.login, known: known}).assignments(described.Header)
	return a
}

// LogIn runs the API's login steps. It returns the headers for requests, all that the steps picked, and how long that
// lasts by their expires_in, in seconds: zero if they do not say.
func (a *API) LogIn(ctx context.Context, tab *actions.Tab, given Values) (header Values, picked []string, lasts time.Duration, _ error) {
	ctx, cancel := context.WithTimeout(ctx, a.login.Limit)
	defer cancel()
	r := newRun(a.login, given, Request{})
	r.tab = tab
	if err := r.steps(ctx, a.login.steps); err != nil {
		return nil, nil, 0, err
	}
	e := r.evaluator()
	header = Values{}
	for _, line := range a.header {
		header[line.name] = e.text(line.value)
		picked = append(picked, e.text(line.value))
	}
	if seconds, err := time.ParseDuration(text(r.variables["expires_in"]) + "s"); err == nil {
		lasts = seconds
	}
	return header, append(picked, text(r.variables["token"])), lasts, e.err
}
