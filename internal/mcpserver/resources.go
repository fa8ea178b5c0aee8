package mcpserver

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/erpclerk/erpclerk/internal/service"
)

func (e *endpoint) offerResources() {
	var all []server.ServerResource
	for _, one := range e.gate.Resources(e.caller) {
		all = append(all, server.ServerResource{Resource: mcp.NewResource(one.URI, one.Name, mcp.WithResourceDescription(one.Description), mcp.WithMIMEType(one.Type)), Handler: e.read})
	}
	e.mcp.SetResources(all...)
}

func (e *endpoint) offerTemplates() {
	for path, about := range map[string][2]string{
		"flows/{site}/{flow}":      {"flow", "A flow with its input schema"},
		"runs/{run_id}/screenshot": {"screenshot", "The page at which a run failed, or its preview"},
		"tables/{file}":            {"table", "A file that read_table has saved for you"},
	} {
		e.mcp.AddResourceTemplate(mcp.NewResourceTemplate(service.ResourceScheme+path, about[0], mcp.WithTemplateDescription(about[1])), e.read)
	}
}

func (e *endpoint) read(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	if e.recheck != nil {
		if err := e.recheck(ctx); err != nil {
			return nil, err
		}
	}
	found, err := e.gate.ReadResource(ctx, e.caller, request.Params.URI)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", server.ErrResourceNotFound, err)
	case strings.HasPrefix(found.Type, "text/") || found.Type == "application/json":
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: found.URI, MIMEType: found.Type, Text: string(found.Content)}}, nil
	}
	return []mcp.ResourceContents{mcp.BlobResourceContents{URI: found.URI, MIMEType: found.Type, Blob: base64.StdEncoding.EncodeToString(found.Content)}}, nil
}
