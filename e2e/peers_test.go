//go:build erps

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// peer is another MCP browser server at its best: selectors known in advance, no snapshots, no settling.
type peer struct {
	*server
	visit, press, awaitSelector func(target string)
	put                         func(selector, text string)
	script                      func(code string) reply
	snapshot                    func() reply
	key                         func(key string)
	// daemon is a process of its own that is not its child.
	daemon func() int
}

var peers = map[string]func(testing.TB) *peer{"Playwright MCP": playwrightMCP, "agent-browser": agentBrowser, "chrome-devtools-mcp": devtoolsMCP}

// orderPeers take selectors. chrome-devtools-mcp needs a new snapshot of each page.
var orderPeers = []string{"Playwright MCP", "agent-browser"}

func chromiumPath(t testing.TB) string {
	path, err := exec.LookPath("chromium-headless-shell")
	require.NoError(t, err)
	return path
}

func startPeer(t testing.TB, name string, env []string, args ...string) *peer {
	process := exec.Command(mustAbs(t, "../fixtures/peers/node_modules/"+name), args...)
	process.Dir = t.TempDir()
	process.Env = append(append(os.Environ(), "HOME="+process.Dir), env...)
	return &peer{server: connect(t, process), daemon: func() int { return 0 }}
}

func playwrightMCP(t testing.TB) *peer {
	p := startPeer(t, ".bin/playwright-mcp", nil, "--headless", "--isolated", "--no-sandbox", "--executable-path", chromiumPath(t),
		"--snapshot-mode", "none", "--timeout-settle", "0", "--codegen", "none")
	p.visit = func(url string) { p.ok("browser_navigate", object{"url": url}) }
	p.press = func(selector string) { p.ok("browser_click", object{"target": selector + " >> nth=0"}) }
	p.put = func(selector, text string) { p.ok("browser_type", object{"target": selector, "text": text}) }
	p.key = func(key string) { p.ok("browser_press_key", object{"key": key}) }
	p.script = func(code string) reply { return p.ok("browser_evaluate", object{"function": "() => " + code}) }
	p.snapshot = func() reply { return p.ok("browser_snapshot", object{}) }
	p.awaitSelector = func(selector string) {
		p.ok("browser_run_code_unsafe", object{"code": "page => page.waitForSelector(" + strconv.Quote(selector) + ", {state: 'attached'}).then(() => 1)"})
	}
	return p
}

func agentBrowser(t testing.TB) *peer {
	sockets, err := os.MkdirTemp("", "peer") // a socket's path must be short
	require.NoError(t, err)
	require.NoError(t, exec.Command("../fixtures/peers/node_modules/.bin/agent-browser", "--version").Run(), "its launcher makes the binary runnable")
	p := startPeer(t, "agent-browser/bin/agent-browser-linux-x64", []string{
		"AGENT_BROWSER_EXECUTABLE_PATH=" + chromiumPath(t), "AGENT_BROWSER_ARGS=--no-sandbox", "AGENT_BROWSER_NO_VERSION_CHECK=1", "AGENT_BROWSER_SOCKET_DIR=" + sockets,
	}, "mcp")
	t.Cleanup(func() {
		p.call("agent_browser_close", object{})
		_ = os.RemoveAll(sockets)
	})
	p.visit = func(url string) { p.ok("agent_browser_open", object{"url": url}) }
	p.press = func(selector string) { p.ok("agent_browser_click", object{"selector": selector}) }
	p.put = func(selector, text string) { // it does not wait for a page that is loading
		for tries := 0; p.call("agent_browser_fill", object{"selector": selector, "text": text}).IsError; tries++ {
			require.Less(t, tries, 50, selector)
		}
	}
	p.key = func(key string) { p.ok("agent_browser_press", object{"key": key}) }
	p.script = func(code string) reply { return p.ok("agent_browser_eval", object{"script": code}) }
	p.snapshot = func() reply { return p.ok("agent_browser_snapshot", object{"interactive": false}) }
	p.awaitSelector = func(selector string) {
		p.ok("agent_browser_wait_for_selector", object{"selector": selector, "state": "attached"})
	}
	p.daemon = func() int {
		pid, err := strconv.Atoi(strings.TrimSpace(readDoc(t, filepath.Join(sockets, "default.pid"))))
		require.NoError(t, err)
		return pid
	}
	return p
}

// devtoolsMCP takes the ids of a snapshot, so it is given the first text box of the page, and its button Nothing.
func devtoolsMCP(t testing.TB) *peer {
	p := startPeer(t, ".bin/chrome-devtools-mcp", []string{"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1"}, "--headless", "--isolated", "--executablePath", chromiumPath(t),
		"--chrome-arg=--no-sandbox", "--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing")
	var page string
	first := func(role string) string { return regexp.MustCompile(`uid=(\S+) ` + role).FindStringSubmatch(page)[1] }
	p.snapshot = func() reply { return p.ok("take_snapshot", object{}) }
	p.visit = func(url string) {
		p.ok("navigate_page", object{"url": url})
		page = p.snapshot().Text
	}
	p.press = func(string) { p.ok("click", object{"uid": first(`button "Nothing"`)}) }
	p.put = func(_, text string) { p.ok("fill", object{"uid": first("textbox"), "value": text}) }
	p.script = func(code string) reply {
		return p.ok("evaluate_script", object{"function": "() => " + code, "waitForStableDom": false})
	}
	return p
}

func (p *peer) memory() float64 { return memoryOf(p.process.Process.Pid) + memoryOf(p.daemon()) }
