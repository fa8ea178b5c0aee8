//go:build unix

package browser

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/mxschmitt/playwright-go"
	"golang.org/x/sys/unix"
)

// A message through Playwright's driver costs more than the work that it asks for, and a debugging port
// would be open to every local user. So Playwright starts this same program as its browser. That stand-in
// sends Playwright's two pipes to us over a private socket, puts the socket in their place, and becomes
// Chromium. We pass Playwright's launch handshake through, and then keep the socket for ourselves.

const (
	relaySocket   = "ERPCLERK_RELAY_SOCKET"
	relayChromium = "ERPCLERK_RELAY_CHROMIUM"
	// Chromium's --remote-debugging-pipe reads the first and writes the second.
	commandsFD, repliesFD = 3, 4
)

// The stand-in must act before main, since any program that imports this package may be the one started.
func init() {
	if socket := os.Getenv(relaySocket); socket != "" {
		fmt.Fprintln(os.Stderr, becomeChromium(socket, os.Getenv(relayChromium)))
		os.Exit(1)
	}
}

func spawn(driver *playwright.Playwright, path string, headed bool) (*chromium, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	pipe, err := newRelay()
	if err != nil {
		return nil, err
	}
	_, err = driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
		ExecutablePath:  &self,
		Env:             pipe.environment(path),
		Args:            arguments(),
		Headless:        new(!headed),
		ChromiumSandbox: new(os.Geteuid() != 0), // Chromium has no sandbox for root
		// erpclerk ends the browser itself, after the commits in flight.
		HandleSIGINT: new(false), HandleSIGTERM: new(false), HandleSIGHUP: new(false),
	})
	conn := pipe.takeOver()
	return &chromium{conn: conn, pid: pipe.pid}, err
}

// becomeChromium returns only on failure.
func becomeChromium(socket, chromium string) error {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	if err := unix.Connect(fd, &unix.SockaddrUnix{Name: socket}); err != nil {
		return err
	}
	if err := unix.Sendmsg(fd, binary.BigEndian.AppendUint32(nil, uint32(os.Getpid())), unix.UnixRights(commandsFD, repliesFD), nil, 0); err != nil {
		return err
	}
	for _, pipe := range []int{commandsFD, repliesFD} {
		if err := unix.Dup2(fd, pipe); err != nil {
			return err
		}
	}
	return unix.Exec(chromium, append([]string{chromium}, mergeDisabledFeatures(os.Args[1:])...), os.Environ())
}

// mergeDisabledFeatures joins Playwright's list and ours: Chromium would heed only the last.
func mergeDisabledFeatures(args []string) []string {
	const flag = "--disable-features="
	var rest, features []string
	for _, arg := range args {
		if list, ok := strings.CutPrefix(arg, flag); ok {
			features = append(features, list)
		} else {
			rest = append(rest, arg)
		}
	}
	return append(rest, flag+strings.Join(features, ","))
}

type relay struct {
	listener *net.UnixListener
	folder   string
	accepted chan *connection
	pid      int // of the stand-in, and so of Chromium
}

func newRelay() (*relay, error) {
	folder, err := os.MkdirTemp("", "erpclerk-") // mode 0700
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(folder, "s"), Net: "unix"})
	if err != nil {
		return nil, err
	}
	r := &relay{listener: listener, folder: folder, accepted: make(chan *connection, 1)}
	go r.accept()
	return r, nil
}

// environment is what Chromium runs with: the desktop's and the locale's variables, and no secrets.
func (r *relay) environment(chromium string) map[string]string {
	env := map[string]string{relaySocket: r.listener.Addr().String(), relayChromium: chromium}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		for _, prefix := range []string{"PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_", "LD_", "XDG_", "XAUTHORITY", "DISPLAY", "WAYLAND_", "DBUS_", "FONTCONFIG_"} {
			if strings.HasPrefix(name, prefix) {
				env[name] = value
			}
		}
	}
	// Services run in the C locale, in which Chromium drops a download's Chinese name.
	delete(env, "LC_ALL")
	env["LC_CTYPE"] = "C.UTF-8"
	return env
}

func (r *relay) accept() {
	defer close(r.accepted)
	socket, err := r.listener.AcceptUnix()
	if err != nil {
		return
	}
	commands, replies, err := r.receivePipes(socket)
	if err != nil {
		_ = socket.Close()
		return
	}
	conn := newConnection(socket, replies)
	go func() {
		_, _ = io.Copy(socket, commands)
		conn.close() // the driver is gone, and nobody else would clean up after Chromium
	}()
	go func() {
		<-conn.root.ended
		_, _ = commands.Close(), replies.Close()
	}()
	r.accepted <- conn
}

func (r *relay) receivePipes(socket *net.UnixConn) (commands, replies *os.File, err error) {
	control := make([]byte, unix.CmsgSpace(2*4))
	pid := make([]byte, 4)
	_, size, _, _, err := socket.ReadMsgUnix(pid, control)
	if err != nil {
		return nil, nil, err
	}
	r.pid = int(binary.BigEndian.Uint32(pid))
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return nil, nil, fmt.Errorf("the stand-in sent no pipes: %w", err)
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, nil, err
	}
	for _, fd := range fds {
		if err := unix.SetNonblock(fd, true); err != nil { // so that Close ends a read
			return nil, nil, err
		}
	}
	return os.NewFile(uintptr(fds[0]), "commands"), os.NewFile(uintptr(fds[1]), "replies"), nil
}

// takeOver ends the handshake. It returns nil if the stand-in never called.
func (r *relay) takeOver() *connection {
	_ = r.listener.Close()
	_ = os.RemoveAll(r.folder)
	conn := <-r.accepted
	if conn != nil {
		conn.ours.Store(true)
	}
	return conn
}
