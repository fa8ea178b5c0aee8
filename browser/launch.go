package browser

import (
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/erpclerk/erpclerk/internal/fault"
)

const installHint = "Install one (Debian: apt-get install chromium-headless-shell), or name it with --browser PATH."

// installed lists the usual names and places of Chromium, Chrome and Edge, best first.
var installed = []string{
	"chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	"/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
	`C:\Program Files\Google\Chrome\Application\chrome.exe`,
	`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
}

// disabledFeatures extends Playwright's own list.
var disabledFeatures = []string{
	"RenderDocument",                  // builds a frame and its compositor anew for each page load
	"DeferRendererTasksAfterInput",    // holds the page's timers until the next frame
	"IsolateSandboxedIframes",         // see --disable-site-isolation-trials
	"OriginAgentClusterDefaultEnable", // old portals join their frames with document.domain
	"LocalNetworkAccessChecks",        // an ERP is on the local network, and nobody is there to answer a prompt
}

func launch(options Options) (*chromium, error) {
	path, err := find(options)
	if err != nil {
		return nil, err
	}
	driver, err := startDriver(options.Log)
	if err != nil {
		return nil, err
	}
	process, err := startChromium(driver, path, options)
	if err != nil {
		_ = driver.Stop()
	}
	return process, err
}

// find returns the browser to start, or "" for Playwright's own download.
func find(options Options) (string, error) {
	if options.Path != "" {
		path, err := exec.LookPath(options.Path)
		if err != nil {
			return "", fault.New(fault.Unavailable, "no browser at %s", options.Path).WithHint(installHint)
		}
		return filepath.Abs(path)
	}
	names := installed
	if options.Headed {
		names = names[1:] // the headless shell has no windows
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", nil
}

func startChromium(driver *playwright.Playwright, path string, options Options) (*chromium, error) {
	if path == "" {
		options.Log.Info("no Chromium, Chrome or Edge here; fetching Playwright's")
		download := driverOptions()
		download.SkipInstallBrowsers, download.NoInstallShell, download.Browsers = false, true, []string{"chromium"}
		if err := playwright.Install(download); err != nil {
			return nil, fault.New(fault.Unavailable, "no browser on this machine, and its download failed: %v", err).WithHint(installHint)
		}
		path = driver.Chromium.ExecutablePath()
	}
	process, err := spawn(driver, path, options.Headed)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "Call log:")
		hint := installHint
		if strings.Contains(reason, "sandbox") {
			hint = "Chromium's sandbox needs user namespaces, or its helper (Debian: apt-get install chromium-sandbox)."
		}
		return nil, fault.New(fault.Unavailable, "%s does not start: %s", path, strings.TrimSpace(reason)).WithHint("%s", hint)
	}
	process.stop = func() {
		process.conn.close() // Chromium ends when its pipe does
		_ = driver.Stop()
	}
	return process, nil
}

func arguments() []string {
	return []string{
		"--disable-site-isolation-trials", // one process, and so one session, for all frames of a window
		"--disable-smooth-scrolling",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", // nothing gets round the gateway
		"--ignore-certificate-errors-spki-list=" + gatewayIdentity().fingerprint,
		"--disable-features=" + strings.Join(disabledFeatures, ","),
	}
}
