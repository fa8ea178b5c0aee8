package flows

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// maxReply is the limit for the body of an answer.
const maxReply = 32 << 20

// noErrors are what APIs write in the place for an error when there is none.
var noErrors = []string{"", "0", "false", "[]", "{}"}

// plainRefusals are the statuses by which a server says that it has not done the work.
var plainRefusals = []int{400, 403, 404, 405, 409, 413, 415, 422, 429}

var passwordField = regexp.MustCompile(`(?i)<input[^>]+type=["']?password`)

// httpStep calls an API of the site.
type httpStep struct {
	method  string
	address template
	headers []assignment
	body    func(e *evaluator) (kind, text string)
	token   bool
	picks   []pick
	refusal string // the path at which an answer says no
}

func parseHTTP(p *parser, own config.Node, options config.Keys) action {
	s := &httpStep{method: http.MethodGet, address: p.template(own), token: p.site.API.Header.IsSet() && !p.known["api"] && !p.known["account"]}
	if method, rest, found := strings.Cut(s.address.texts[0], " "); found && slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, strings.ToUpper(method)) {
		s.method, s.address.texts[0], s.address.source = strings.ToUpper(method), rest, s.address.source[len(method)+1:]
	}
	if start := s.address.texts[0]; !strings.HasPrefix(start, "/") && !strings.Contains(start, "://") {
		own.Problem("http takes a method and a path, such as GET /api/stock?part=${part}")
	}
	options["headers"] = config.Into(&s.headers, p.assignments)
	options["error"] = config.Into(&s.refusal, config.Node.Text)
	options["auth"] = func(n config.Node) {
		if s.token = n.Text() == "token"; s.token && !p.site.API.Header.IsSet() || !s.token && n.Text() != "login" {
			n.Problem("auth is login or, for a site with api in its file, token")
		}
	}
	options["pick"] = func(n config.Node) {
		for _, pair := range n.Pairs() {
			s.picks = append(s.picks, p.pick(pair))
			p.declare(pair.Key)
		}
	}
	options["json"] = func(n config.Node) {
		build := p.jsonValue(n)
		s.body = func(e *evaluator) (string, string) {
			encoded, err := json.Marshal(build(e))
			e.err = cmp.Or(e.err, err)
			return "application/json", string(encoded)
		}
	}
	options["form"] = func(n config.Node) {
		fields := p.assignments(n)
		s.body = func(e *evaluator) (string, string) {
			form := url.Values{}
			for _, field := range fields {
				form.Set(field.name, e.text(field.value))
			}
			return "application/x-www-form-urlencoded", form.Encode()
		}
	}
	options["xml"] = func(n config.Node) {
		build := p.xmlText(n)
		s.body = func(e *evaluator) (string, string) { return "text/xml; charset=utf-8", build(e) }
	}
	return s
}

func (s *httpStep) records() (string, []string) {
	if len(s.picks) != 1 {
		return "", nil
	}
	return s.picks[0].name, namesOf(s.picks[0].columns)
}

func (s *httpStep) run(ctx context.Context, r *run) error {
	err := s.send(ctx, r, nil, new(atomic.Bool))
	if fault.Is(err, fault.LoggedOut) && s.token { // that has dropped the token
		err = s.send(ctx, r, nil, new(atomic.Bool))
	}
	return err
}

func (s *httpStep) commit(ctx context.Context, r *run) error {
	sent := new(atomic.Bool)
	return s.send(context.WithoutCancel(ctx), r, func(ctx context.Context) error {
		err := r.beforeCommit(ctx)
		if err == nil {
			r.silent = func() bool { return !sent.Load() }
		}
		return err
	}, sent)
}

func (s *httpStep) request(ctx context.Context, r *run) (*http.Request, error) {
	e := r.evaluator()
	var kind, body string
	if s.body != nil {
		kind, body = s.body(e)
	}
	address, err := r.tab.Site().URL.Parse(e.address(s.address))
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%s is not an address", s.address.source)
	}
	r.sending = address.String() + " " + body
	request, err := http.NewRequestWithContext(ctx, s.method, address.String(), strings.NewReader(body))
	header := Values{}
	if s.token && err == nil {
		header, err = r.Desk.Token(ctx, false)
	}
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "*/*")
	if kind != "" {
		request.Header.Set("Content-Type", kind)
	}
	for name, line := range header {
		request.Header.Set(name, text(line))
	}
	for _, line := range s.headers {
		if request.Header.Set(line.name, e.text(line.value)); strings.ContainsAny(e.text(line.value), "\r\n") {
			return nil, fault.New(fault.InvalidInput, "the header %s cannot hold a line break", line.name)
		}
	}
	return request, e.err
}

func (s *httpStep) send(ctx context.Context, r *run, before func(context.Context) error, sent *atomic.Bool) error {
	ctx, cancel := context.WithTimeout(ctx, actions.Limit(ctx, r.tab.Site().Timeout))
	defer cancel()
	request, err := s.request(ctx, r)
	if err != nil {
		return err
	}
	client, err := r.tab.Browser().Client(ctx, func() { sent.Store(true) })
	if err == nil && before != nil {
		err = before(ctx)
	}
	if err != nil {
		return err
	}
	var body []byte
	response, err := client.Do(request)
	if err == nil {
		body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
		_ = response.Body.Close()
	}
	name := s.method + " " + request.URL.Path
	if failure := fault.From(err); failure != nil {
		if failure.Code == fault.Internal {
			failure = fault.New(fault.Unavailable, "%s failed: %s", name, failure.Message[strings.LastIndex(failure.Message, `": `)+1:])
		}
		if sent.Load() {
			failure.Written = fault.Unknown
		}
		return failure
	}
	answer := parseReply(bytes.TrimSpace(body))
	if err := s.judge(ctx, r, name, response, answer, string(body)); err != nil {
		return err
	}
	for _, one := range s.picks {
		if r.variables[one.name], err = one.take(r, answer); err != nil {
			return err
		}
		r.figures[one.name] = true
	}
	return nil
}

// judge turns an answer that says no into an error. Only a named one counts as proof that a commit stored nothing.
func (s *httpStep) judge(ctx context.Context, r *run, name string, response *http.Response, answer reply, body string) error {
	status, said := response.StatusCode, ""
	if s.refusal != "" {
		if found := answer.find(s.refusal); len(found) > 0 && !slices.Contains(noErrors, strings.ToLower(strings.TrimSpace(found[0].text()))) {
			said = found[0].text()
		}
	}
	redirected := response.Request.Response != nil
	if !s.token && redirected && passwordField.MatchString(body) {
		return fault.New(fault.LoggedOut, "%s led to a login page", name)
	}
	if status < http.StatusBadRequest && said == "" {
		return nil
	}
	if status == http.StatusUnauthorized {
		if s.token {
			_, _ = r.Desk.Token(ctx, true) // the next request tells what became of that
		}
		failure := fault.New(fault.LoggedOut, "%s answered %s", name, response.Status)
		if !redirected {
			failure.Name = "unauthorized"
		}
		return failure
	}
	failure := fault.New(fault.Rejected, "%s answered %s: %.300q", name, response.Status, cmp.Or(said, body))
	if at := slices.IndexFunc(r.refusals, func(known refusal) bool { return actions.Mentions(cmp.Or(said, body), known.text) }); at >= 0 {
		failure.Name = r.refusals[at].name
	} else if status == http.StatusRequestTimeout || status >= http.StatusInternalServerError {
		failure.Code, failure.Written = fault.Unavailable, fault.Unknown
	} else if !redirected && (status < http.StatusBadRequest || slices.Contains(plainRefusals, status)) { // after a redirect, the no may be that of the page which follows a save
		failure.Name = "refused"
	}
	return failure
}
