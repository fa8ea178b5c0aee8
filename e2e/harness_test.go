package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/fixtures/faultproxy"
)

type object = map[string]any

// setup is how erpclerk is started: the same each time, so that one test can start it again.
type setup struct {
	binary, data string
	args, env    []string
}

func newSetup(t testing.TB, args ...string) *setup {
	return &setup{binary: binary, data: t.TempDir(), args: args}
}

func (s *setup) command(args ...string) *exec.Cmd {
	command := exec.Command(s.binary, append(append(args, "--data", s.data), s.args...)...)
	command.Env = append(os.Environ(), s.env...)
	return command
}

// run runs a command to its end.
func (s *setup) run(t testing.TB, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	return s.pipe(t, "", args...)
}

// must runs a command that must work, and returns what it printed.
func (s *setup) must(t testing.TB, args ...string) string {
	t.Helper()
	stdout, stderr, status := s.run(t, args...)
	require.Zero(t, status, stdout+stderr)
	return strings.TrimSpace(stdout)
}

// pipe is run with input.
func (s *setup) pipe(t testing.TB, input string, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errs bytes.Buffer
	command := s.command(args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &out, &errs
	require.NoError(t, command.Start())
	_ = command.Wait() // the status tells
	return out.String(), errs.String(), command.ProcessState.ExitCode()
}

// siteFrom copies an example's site file with more lines, and shares its flows.
func siteFrom(t testing.TB, example, more string) string {
	from, err := filepath.Abs(filepath.Join("../examples", example))
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(from, "site.yaml"))
	require.NoError(t, err)
	folder := filepath.Join(t.TempDir(), example)
	write(t, folder, "site.yaml", fmt.Sprintf("%sflows: %s\n%s\n", text, from, more))
	return folder
}

func write(t testing.TB, folder, name, text string) string {
	require.NoError(t, os.MkdirAll(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	return filepath.Join(folder, name)
}

func replaceIn(t testing.TB, path, old, replacement string) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(text), old)
	write(t, filepath.Dir(path), filepath.Base(path), strings.Replace(string(text), old, replacement, 1))
}

func listen(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func proxyFor(t testing.TB, erp string) *faultproxy.Proxy {
	address, err := url.Parse(erp)
	require.NoError(t, err)
	proxy := faultproxy.New(address)
	t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	return proxy
}

// demo is the demo ERP behind a fault proxy.
type demo struct {
	*demoerp.ERP
	*setup
	proxy *faultproxy.Proxy
	site  string
}

const demoSave = "__EVENTTARGET=save"

func newDemo(t testing.TB, options demoerp.Options, siteLines string) *demo {
	d := &demo{ERP: demoerp.New(options), site: siteFrom(t, "demo", siteLines)}
	d.proxy, d.setup = proxyFor(t, listen(t, d.ERP)), newSetup(t, "--config", d.site)
	d.env = []string{"ERP_URL=" + d.proxy.URL}
	return d
}

func (d *demo) ordersOf(reference string) (orders []demoerp.Order) {
	for _, order := range d.Books().Sales {
		if order.Reference == reference {
			orders = append(orders, order)
		}
	}
	return orders
}

// server is a running erpclerk serve, and a client of it.
type server struct {
	t       testing.TB
	client  *client.Client
	process *exec.Cmd
	stdin   io.Closer
	log     *lockedBuffer
	ended   chan struct{}

	mu           sync.Mutex
	calls, bytes int
}

type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}

func (b *lockedBuffer) text() string {
	b.Lock()
	defer b.Unlock()
	return b.String()
}

func (s *setup) serve(t testing.TB) *server { return connect(t, s.command("serve")) }

func connect(t testing.TB, process *exec.Cmd, options ...client.ClientOption) *server {
	t.Helper()
	srv := &server{t: t, process: process, log: &lockedBuffer{}, ended: make(chan struct{})}
	stdin, err := process.StdinPipe()
	require.NoError(t, err)
	stdout, out := io.Pipe()
	process.Stdout, process.Stderr, process.WaitDelay, srv.stdin = out, struct{ io.Writer }{srv.log}, time.Second, stdin
	require.NoError(t, process.Start())
	go func() {
		_ = process.Wait() // a test that cares reads the process's state
		_ = out.Close()
		close(srv.ended)
	}()
	t.Cleanup(func() {
		srv.stop()
		require.NotContains(t, srv.log.text(), "DATA RACE")
		require.NotContains(t, srv.log.text(), "panic")
	})
	srv.client = client.NewClient(transport.NewIO(stdout, stdin, io.NopCloser(strings.NewReader(""))), options...)
	return srv.shakeHands()
}

func (s *server) shakeHands() *server {
	require.NoError(s.t, s.client.Start(context.Background()))
	_, err := s.client.Initialize(s.t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ProtocolVersion: "2025-06-18", ClientInfo: mcp.Implementation{Name: "e2e", Version: "1"}}})
	require.NoError(s.t, err, s.log.text())
	return s
}

// subtests returns a t.Run whose subtests take the failures of the server's calls.
func (s *server) subtests(t *testing.T) func(name string, test func(*testing.T)) {
	return func(name string, test func(*testing.T)) { t.Run(name, func(t *testing.T) { s.t = t; test(t) }) }
}

func (s *server) tools() (names []string) {
	listed, err := s.client.ListTools(s.t.Context(), mcp.ListToolsRequest{})
	require.NoError(s.t, err)
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// soon waits for something that the product does by itself.
func soon(t testing.TB, holds func() bool, why ...any) {
	t.Helper()
	for end := time.Now().Add(60 * time.Second); !holds(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(end), why...)
	}
}

func (s *server) stop() {
	_ = s.stdin.Close()
	select {
	case <-s.ended:
	case <-time.After(40 * time.Second):
		s.kill()
		s.t.Error("the server did not end with its input")
	}
}

func (s *server) kill() {
	_ = s.process.Process.Kill() // it may have ended already
	<-s.ended
}

// reply is a tool's result.
type reply struct {
	Text    string `json:"-"`
	IsError bool   `json:"-"`
	PNG     []byte `json:"-"`
	JSON    string `json:"-"`

	Tab, Status, Step, Screenshot, Value, Cursor string
	RunID                                        string `json:"run_id"`
	SavedAs                                      string `json:"saved_as"`
	Path, YAML                                   string
	Age                                          *float64 `json:"cached_seconds_ago"`
	Replayed, Complete                           bool
	Output                                       object
	Error                                        struct {
		Code, Name, Message, Written string
		Candidates                   []string
		RetryAfter                   int `json:"retry_after_seconds"`
	}
	Fields                       []pageField
	Overwritten, Changed         []struct{ Label, Value string }
	Commits                      []struct{ Name, State string }
	Menus, Messages, Columns     []string
	Downloads, Buttons, Appeared []string
	Rows, Totals                 [][]string
}

type pageField struct {
	Label, Kind, Value, Within string
	Options                    []string
	ReadOnly, Required         bool
	Row                        int
}

func (s *server) try(ctx context.Context, tool string, arguments any) (reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.ended:
			cancel()
		case <-ctx.Done():
		}
	}()
	result, err := s.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	if err != nil {
		return reply{}, err
	}
	data, err := json.Marshal(result.StructuredContent)
	r := reply{IsError: result.IsError, JSON: string(data)}
	if err == nil && result.StructuredContent != nil {
		err = json.Unmarshal(data, &r)
	}
	for _, content := range result.Content {
		if text, ok := content.(mcp.TextContent); ok {
			r.Text += text.Text
		} else if image, ok := content.(mcp.ImageContent); ok && err == nil {
			r.PNG, err = base64.StdEncoding.DecodeString(image.Data)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls, s.bytes = s.calls+1, s.bytes+len(r.Text)
	return r, err
}

func (s *server) call(tool string, arguments any) reply {
	s.t.Helper()
	r, err := s.try(context.Background(), tool, arguments)
	require.NoError(s.t, err, s.log.text())
	return r
}

// ok calls a tool that must work.
func (s *server) ok(tool string, arguments any) reply {
	s.t.Helper()
	r := s.call(tool, arguments)
	require.False(s.t, r.IsError, "%s %v: %s", tool, arguments, r.Text)
	return r
}

// fails calls a tool that must fail with the code.
func (s *server) fails(code, tool string, arguments any) reply {
	s.t.Helper()
	r := s.call(tool, arguments)
	require.True(s.t, r.IsError, "%s %v: %s", tool, arguments, r.Text)
	require.Equal(s.t, code, r.Error.Code, r.Text)
	return r
}

func (s *server) open(to string) reply {
	s.t.Helper()
	return s.ok("navigate", object{"to": to})
}

func (s *server) click(label string) reply {
	s.t.Helper()
	return s.ok("click", object{"label": label})
}

func (s *server) fill(label, value string, row ...any) reply {
	s.t.Helper()
	return s.ok("fill_erp_field", field(label, value, row...))
}

func field(label, value string, row ...any) object {
	arguments := object{"field_label": label, "value": value}
	if row != nil {
		arguments["row"] = row[0]
	}
	return arguments
}

// order makes the arguments of create_sales_order. A line is "part qty" or "part qty price".
func order(customer, reference string, lines ...string) object {
	var items []object
	for _, line := range lines {
		item := object{}
		for i, word := range strings.Fields(line) {
			item[[]string{"part", "qty", "price"}[i]] = word
		}
		items = append(items, item)
	}
	return object{"request_id": "id-" + reference, "customer": customer, "po_number": reference, "lines": items}
}

func with(arguments object, name string, value any) object {
	changed := object{name: value}
	for other, kept := range arguments {
		if other != name {
			changed[other] = kept
		}
	}
	return changed
}

var threeLines = []string{"MAT-0002 5", "MAT-001 3", "MAT-0105 12"}

// pages serves HTML by path, and keeps what is posted to /submit.
type pages struct {
	url string
	mux *http.ServeMux

	mu     sync.Mutex
	html   map[string]string
	posted []url.Values
}

func newPages(t testing.TB) *pages {
	p := &pages{mux: http.NewServeMux(), html: map[string]string{}}
	p.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseMultipartForm(1 << 20) // it parses plain forms too
		p.mu.Lock()
		defer p.mu.Unlock()
		if r.URL.Path == "/submit" {
			p.posted = append(p.posted, r.Form)
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, "<!doctype html>"+p.html[r.URL.Path])
	})
	p.url = listen(t, p.mux)
	return p
}

// add serves a page and returns its path.
func (p *pages) add(html string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	path := fmt.Sprintf("/%d.html", len(p.html))
	p.html[path] = html
	return path
}

func (p *pages) posts() []url.Values {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]url.Values(nil), p.posted...)
}

func (p *pages) serve(t testing.TB) *server { return newSetup(t, "--url", p.url).serve(t) }
