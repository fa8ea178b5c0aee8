package browser

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/chromedp/cdproto/target"
	"github.com/mxschmitt/playwright-go"
)

// spawn starts Chromium by itself: Windows cannot pass the driver's pipes on, as the relay does elsewhere.
func spawn(_ *playwright.Playwright, path string, headed bool) (*chromium, error) {
	commandsIn, commands, commandsErr := os.Pipe()
	replies, repliesOut, repliesErr := os.Pipe()
	profile, profileErr := os.MkdirTemp("", "erpclerk-")
	if err := errors.Join(commandsErr, repliesErr, profileErr); err != nil {
		return nil, err
	}
	defer func() { _, _ = commandsIn.Close(), repliesOut.Close() }()
	theirs := []syscall.Handle{syscall.Handle(commandsIn.Fd()), syscall.Handle(repliesOut.Fd())}
	for _, handle := range theirs {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return nil, err
		}
	}
	args := append(arguments(), "--remote-debugging-pipe", fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", theirs[0], theirs[1]),
		"--user-data-dir="+profile, "--no-first-run", "--no-startup-window", "--disable-popup-blocking", "--disable-back-forward-cache",
		"--disable-background-networking", "--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-ipc-flooding-protection")
	if !headed {
		args = append(args, "--headless")
	}
	command := exec.Command(path, args...)
	command.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: theirs}
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() { _, _ = command.Wait(), os.RemoveAll(profile) }()
	conn := newConnection(struct {
		io.Reader
		io.WriteCloser
	}{replies, commands}, io.Discard)
	conn.ours.Store(true)
	process := &chromium{conn: conn, pid: command.Process.Pid}
	_, err := insist(process, target.SetAutoAttach, target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)})
	return process, err
}
