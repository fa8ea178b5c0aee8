// Package e2e tests the built binary, through a real MCP client, in a real browser.
// With the tag erps it also tests against SQL-Ledger and Tryton.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// binary is built with the race detector, which ends it at the first race. plainBinary is for the long runs.
var binary, plainBinary string

// atExit holds what must be undone after all tests.
var atExit []func()

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "erpclerk-e2e-")
	if err != nil {
		panic(err)
	}
	binary, plainBinary = filepath.Join(folder, "erpclerk-race"), filepath.Join(folder, "erpclerk")
	for _, flags := range [][]string{{"-race", "-o", binary}, {"-o", plainBinary}} {
		if output, err := exec.Command("go", append(append([]string{"build"}, flags...), "../cmd/erpclerk")...).CombinedOutput(); err != nil {
			fmt.Printf("%s%v\n", output, err)
			os.Exit(1)
		}
	}
	// The key for secrets is made in the user's config folder, which must not be the real one. The locale is a service's.
	if err := errors.Join(os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0"), os.Setenv("XDG_CONFIG_HOME", folder), os.Setenv("LC_ALL", "C")); err != nil {
		panic(err)
	}
	status := m.Run()
	for _, undo := range atExit {
		undo()
	}
	_ = os.RemoveAll(folder)
	os.Exit(status)
}
