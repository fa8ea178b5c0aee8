package mcpserver

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/erpclerk/erpclerk/internal/service"
)

// patience ends a call well before the 60 s after which clients usually give up.
const patience = 45 * time.Second

func declare(tools []*service.Tool) []mcp.Tool {
	declared := make([]mcp.Tool, len(tools))
	for i, tool := range tools {
		input, _ := json.Marshal(tool.Input) // the schemas are ours
		declared[i] = mcp.NewToolWithRawSchema(tool.Name, tool.Description, input)
		declared[i].Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(tool.Effect == service.Reads), DestructiveHint: new(tool.Effect == service.MayStore)}
		if tool.Output != nil {
			declared[i].RawOutputSchema, _ = json.Marshal(tool.Output)
		}
	}
	return declared
}

const confirmID = "confirm"

func (e *endpoint) call(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	arguments, err := json.Marshal(request.GetRawArguments())
	if err == nil && e.recheck != nil {
		err = e.recheck(ctx)
	}
	if err != nil {
		return nil, err
	}
	caller := e.caller
	caller.Until = time.Now().Add(patience)
	if answer := server.ElicitationResponse(request.Params.InputResponses, confirmID); answer != nil {
		caller.Confirmed = new(answer.Action == mcp.ElicitationResponseActionAccept)
	} else if !canAsk(ctx) {
		caller.Confirmed = new(false)
	}
	var stop func()
	caller.OnProgress, stop = progress(ctx, e.mcp, request)
	defer stop()
	reply := e.gate.Call(ownRequest(ctx), caller, request.Params.Name, arguments)
	if reply.Question != "" {
		question := mcp.ElicitationParams{Message: reply.Question, RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{}}}
		return server.NewInputRequestBuilder("").Elicit(confirmID, question).ToolResult(), nil
	}
	content := []mcp.Content{mcp.NewTextContent(reply.Text)}
	if reply.PNG != nil {
		content = append(content, mcp.NewImageContent(base64.StdEncoding.EncodeToString(reply.PNG), "image/png"))
	}
	return &mcp.CallToolResult{Content: content, StructuredContent: reply.Data, IsError: reply.Err != nil}, nil
}

func canAsk(ctx context.Context) bool {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientCapabilities != nil {
		return info.ClientCapabilities.Elicitation != nil
	}
	session, knows := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	return knows && session.GetClientCapabilities().Elicitation != nil
}

// progress tells the client of each step, if it asked, until stop is called: a run may outlive its call.
func progress(ctx context.Context, s *server.MCPServer, request mcp.CallToolRequest) (tell func(string), stop func()) {
	meta := request.Params.Meta
	if meta == nil || meta.ProgressToken == nil {
		return nil, func() {}
	}
	var steps atomic.Int64
	ctx, stop = context.WithCancel(ctx)
	return func(step string) {
		if ctx.Err() == nil { // a notification that is lost does no harm
			_ = s.SendNotificationToClient(ctx, "notifications/progress", map[string]any{"progressToken": meta.ProgressToken, "progress": steps.Add(1), "message": step})
		}
	}, stop
}
