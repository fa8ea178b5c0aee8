package browser

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/mxschmitt/playwright-go"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// nodeVariable names the Node that runs the driver. Without it, playwright-go fetches one.
const nodeVariable = "PLAYWRIGHT_NODEJS_PATH"

func driverOptions() *playwright.RunOptions {
	// Stdout belongs to MCP.
	return &playwright.RunOptions{SkipInstallBrowsers: true, Stdout: os.Stderr, Stderr: os.Stderr}
}

func startDriver(log *zap.Logger) (*playwright.Playwright, error) {
	if node, found := recentNode(); found && os.Getenv(nodeVariable) == "" {
		if err := os.Setenv(nodeVariable, node); err != nil {
			return nil, err
		}
	}
	driver, err := playwright.Run(driverOptions())
	if err == nil {
		return driver, nil
	}
	log.Info("fetching the browser driver into the user's cache")
	if err = fetchDriver(); err == nil {
		driver, err = playwright.Run(driverOptions())
	}
	if err != nil {
		return nil, fault.New(fault.Unavailable, "the browser driver does not start: %v", err).WithHint("%s", mendDriver())
	}
	return driver, nil
}

// recentNode finds a Node of version 20 or later on PATH. Debian 12's is older.
func recentNode() (string, bool) {
	node, err := exec.LookPath("node")
	if err != nil {
		return "", false
	}
	var major int
	version, _ := exec.Command(node, "--version").Output() // no answer is no version
	_, _ = fmt.Sscanf(string(version), "v%d", &major)
	return node, major >= 20
}

func mendDriver() string {
	options := driverOptions()
	driver, err := playwright.NewDriver(options)
	if err != nil || os.Getenv(nodeVariable) == "" {
		return "Put Node 20 or later on PATH. For a machine with no internet, see docs/install.md."
	}
	return fmt.Sprintf("Fetch it with npm, which knows your mirror: mkdir -p %q && cd %[1]q && tar xzf $(npm pack --silent playwright-core@%s)", options.DriverDirectory, driver.Version)
}

// fetchDriver installs the driver under a lock, since two first runs would write the same files.
func fetchDriver() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(cache, "erpclerk-driver.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock the driver's folder: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	bars := withBars{mpb.New(mpb.WithOutput(os.Stderr))}
	defer bars.Shutdown()
	http.DefaultClient.Transport = bars // playwright-go takes no client, and nothing of ours uses this one
	return playwright.Install(driverOptions())
}

// withBars draws a bar for each download, on a terminal.
type withBars struct{ *mpb.Progress }

func (w withBars) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	bar := w.AddBar(response.ContentLength, mpb.PrependDecorators(decor.Name(path.Base(request.URL.Path)+" ")), mpb.AppendDecorators(decor.CountersKiloByte("%.1f / %.1f")))
	counted, err := bar.ProxyReader(response.Body)
	response.Body = struct {
		io.Reader
		io.Closer
	}{counted, response.Body}
	return response, err
}
