package setup

import (
	"encoding/json"
	"fmt"

	"github.com/kballard/go-shellquote"
)

// Snippets says how to give the server to the usual MCP clients.
func Snippets(name, program string, arguments []string) string {
	entry := func(key string, server map[string]any) []byte {
		server["command"], server["args"] = program, arguments
		text, _ := json.Marshal(map[string]any{key: map[string]any{name: server}}) // they are texts
		return text
	}
	return fmt.Sprintf("Claude Desktop (claude_desktop_config.json) and Cursor (.cursor/mcp.json):\n  %s\nVS Code (.vscode/mcp.json):\n  %s\nClaude Code:\n  %s",
		entry("mcpServers", map[string]any{}), entry("servers", map[string]any{"type": "stdio"}), shellquote.Join(append([]string{"claude", "mcp", "add", name, "--", program}, arguments...)...))
}
