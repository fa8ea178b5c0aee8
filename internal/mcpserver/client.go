package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/erpclerk/erpclerk/internal/service"
)

// Client is an MCP client of a server in this process. The demo talks through it.
type Client struct {
	client *client.Client
}

// Connect shakes hands with the server as the caller.
func (s *Server) Connect(ctx context.Context, caller service.Caller) (*Client, error) {
	c, err := client.NewInProcessClient(s.endpointOf(caller, nil).mcp)
	if err == nil {
		err = c.Start(ctx)
	}
	if err == nil {
		_, err = c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "erpclerk demo", Version: s.version}}})
	}
	return &Client{c}, err
}

// Call calls a tool and returns its text. A result that is an error is returned as one.
func (c *Client) Call(ctx context.Context, tool string, arguments json.RawMessage) (string, error) {
	result, err := c.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	if err != nil {
		return "", err
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	if result.IsError {
		return "", errors.New(strings.Join(texts, "\n"))
	}
	return strings.Join(texts, "\n"), nil
}

// Close ends the session.
func (c *Client) Close() error { return c.client.Close() }
