package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/erpclerk/erpclerk/internal/access"
)

const enterOrder = `Enter the order below in the ERP, exactly once.
1. Call list_flows, and take the flow that fits. If something that it needs is missing or unclear, ask me. Do not guess a code.
2. Run it with dry_run, and compare the preview with the order.
3. Run it with a request_id that you make up for this order. After an error or a timeout, repeat the call with that same id.
4. Tell me the order's number and total. If the status is unknown or awaiting_approval, say so and stop.

The order:
`

const explorePage = `Find out how a page of the ERP works, without saving anything.
1. Open it with navigate, and list its fields: which are required, and what they offer.
2. Read its main table with read_table.
3. Tell me what the page is for, and which of list_flows already covers it.

The page:
`

func (e *endpoint) offerPrompts() {
	offer := func(name, description, argument, text string) {
		prompt := mcp.NewPrompt(name, mcp.WithPromptDescription(description), mcp.WithArgument(argument, mcp.ArgumentDescription("In your own words")))
		e.mcp.AddPrompt(prompt, func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return mcp.NewGetPromptResult(description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text+request.Params.Arguments[argument]))}), nil
		})
	}
	if e.caller.Role.Has(access.Write) {
		offer("enter_order", "Enter one order, with a preview first", "order", enterOrder)
	}
	if e.gate.May(e.caller, "navigate") {
		offer("explore_page", "Describe a page of the ERP", "page", explorePage)
	}
}
