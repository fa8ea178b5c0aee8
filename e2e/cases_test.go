package e2e

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestPageCases plays each case.json, and checks what its page posts.
func TestPageCases(t *testing.T) {
	for _, folder := range []string{"cases", "legacy", "kits"} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			output, err := exec.Command("node", "../fixtures/cases/run.mjs", plainBinary, "../fixtures/"+folder).CombinedOutput()
			require.NoError(t, err, "%s", output)
			require.Regexp(t, `^\d\d passed, 0 failed, 0 wrong\n$`, string(output))
		})
	}
}

// TestOfficialClient lists and calls every tool with the TypeScript SDK, which checks results against schemas.
func TestOfficialClient(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"stdio", "/mcp", "/sse"} {
		setup := newSetup(t, "--demo")
		args := []string{"../fixtures/client/call-every-tool.mjs", binary, setup.data}
		if setup.binary = plainBinary; path != "stdio" {
			args[1], args[2] = setup.share(t).url+path, setup.token(t, "ann", "clerk")
		}
		output, err := exec.Command("node", args...).CombinedOutput()
		require.NoError(t, err, "%s: %s", path, output)
	}
}
