package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/stretchr/testify/require"
)

// daemon is a command that stays until it is signalled.
type daemon struct {
	t       testing.TB
	process *exec.Cmd
	log     *lockedBuffer
	ended   chan struct{}
}

func (s *setup) start(t testing.TB, args ...string) *daemon {
	d := &daemon{t: t, process: s.command(args...), log: &lockedBuffer{}, ended: make(chan struct{})}
	log := struct{ io.Writer }{d.log}
	d.process.Stdout, d.process.Stderr, d.process.WaitDelay = log, log, time.Second
	require.NoError(t, d.process.Start())
	go func() {
		_ = d.process.Wait() // a test that cares reads the process's state
		close(d.ended)
	}()
	t.Cleanup(func() {
		d.signal(syscall.SIGCONT)
		d.end(syscall.SIGTERM)
		require.NotContains(t, d.log.text(), "DATA RACE")
		require.NotContains(t, d.log.text(), "panic")
	})
	return d
}

func (d *daemon) signal(signal syscall.Signal) { _ = d.process.Process.Signal(signal) } // it may have ended already

func (d *daemon) end(signal syscall.Signal) {
	d.signal(signal)
	select {
	case <-d.ended:
	case <-time.After(60 * time.Second):
		d.signal(syscall.SIGQUIT)
		<-d.ended
		d.t.Error("it did not end: " + d.log.text())
	}
}

// await returns the groups of a pattern, once the command has printed it.
func (d *daemon) await(pattern string) (found []string) {
	soon(d.t, func() bool {
		select {
		case <-d.ended:
			require.Regexp(d.t, pattern, d.log.text())
		default:
		}
		found = regexp.MustCompile(pattern).FindStringSubmatch(d.log.text())
		return found != nil
	})
	return found[1:]
}

// shared is a running erpclerk serve --http.
type shared struct {
	*daemon
	setup *setup
	url   string
}

func (s *setup) share(t testing.TB, args ...string) *shared {
	d := s.start(t, append([]string{"serve", "--http", "127.0.0.1:0"}, args...)...)
	return &shared{d, s, d.await(`"console": "(.*?)/"`)[0]}
}

func (s *setup) token(t testing.TB, name, role string) string {
	return s.must(t, "token", "create", name, "--role", role)
}

// as connects a new caller.
func (s *shared) as(name, role string) *server { return s.with(s.setup.token(s.t, name, role)) }

func (s *shared) with(token string) *server {
	c, err := client.NewStreamableHttpClient(s.url+"/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + token}))
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = c.Close() })
	return (&server{t: s.t, client: c, log: s.log, ended: s.ended}).shakeHands()
}

// request sends one request, which is a POST if it has a body. Headers are names and values in turn.
func request(t testing.TB, url, token string, body any, headers ...string) (status int, answer string) {
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		require.NoError(t, err)
		text = string(encoded)
	}
	r, err := http.NewRequestWithContext(t.Context(), map[bool]string{true: "GET", false: "POST"}[body == nil], url, strings.NewReader(text))
	require.NoError(t, err)
	headers = append([]string{"Authorization", "Bearer " + token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	read, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(read) + response.Header.Get("WWW-Authenticate")
}

func decoded[T any](t testing.TB, text string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

// family returns the living descendants of a process that a test has started, with their command lines.
func family(pid int) map[int]string {
	found := map[int]string{}
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for _, number := range strings.Fields(string(text)) {
			child, _ := strconv.Atoi(number)
			found[child] = commandLine(child)
			maps.Copy(found, family(child))
		}
	}
	return found
}

// commandLine is empty for a process that has ended.
func commandLine(pid int) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return string(text)
}

// Parts of the command lines of a server's own processes.
const chromiumProcess, driverProcess, rendererProcess = "--remote-debugging-pipe\x00", "run-driver", "--type=renderer"

func (s *server) killOwn(part string) {
	signalled := 0
	for pid, line := range family(s.process.Process.Pid) {
		if strings.Contains(line, part) && (part == rendererProcess || !strings.Contains(line, "--type=")) && syscall.Kill(pid, syscall.SIGKILL) == nil {
			signalled++
		}
	}
	require.Positive(s.t, signalled, part)
}

// memoryOf is the proportional set size of a process with its descendants, in MB.
func memoryOf(pid int) (megabytes float64) {
	all := family(pid)
	all[pid] = ""
	for one := range all {
		text, _ := os.ReadFile("/proc/" + strconv.Itoa(one) + "/smaps_rollup")
		if found := regexp.MustCompile(`Pss:\s+(\d+)`).FindSubmatch(text); found != nil {
			kilobytes, _ := strconv.Atoi(string(found[1]))
			megabytes += float64(kilobytes) / 1024
		}
	}
	return megabytes
}

// requireNowhere fails if a file in the folder holds one of the secrets.
func requireNowhere(t testing.TB, folder string, secrets ...string) {
	require.NoError(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		for _, secret := range secrets {
			require.False(t, bytes.Contains(content, []byte(secret)), "%s holds %s", path, secret)
		}
		return err
	}))
}

func together(count int, work func(i int)) {
	var all sync.WaitGroup
	for i := range count {
		all.Go(func() { work(i) })
	}
	all.Wait()
}
