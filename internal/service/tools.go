package service

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/access"
)

// Effect says what a tool can do to the ERP.
type Effect int

// From the mildest.
const (
	Reads    Effect = iota
	Changes         // the page, but it stores nothing by itself
	MayStore        // it can make the ERP store something
)

// Tool is one thing that a caller can call.
type Tool struct {
	Name, Description string
	Effect            Effect
	Input, Output     *jsonschema.Schema // built-in tools declare no output

	handle       func(ctx context.Context, caller Caller, arguments json.RawMessage) Reply
	allows       func(*access.Role) bool
	checksItself bool
}

func (s *Service) builtInTools() []*Tool {
	return []*Tool{
		pageTool[actions.Navigate](s, "navigate", Changes,
			"Open an ERP page and get its fields, buttons and tables. Start here. For a job that a flow covers, use the flow instead.", "site"),
		pageTool[actions.ReadPage](s, "read_page", Reads,
			"List the page's fields with their captions and values, its buttons, menus and messages. Not needed after other tools: they report what changed. For rows, use read_table."),
		pageTool[actions.Fill](s, "fill_erp_field", Changes,
			"Set one field by its visible caption: text, select, check box, date, lookup or upload. Waits for the ERP, reads the value back, and reports linked fields that changed. Does not save."),
		pageTool[actions.FillForm](s, "fill_form", Changes,
			`Set several fields in order, as fill_erp_field does; prefer it for two or more. Stops at the first failure. Every row "new" in one call is the same line.`),
		pageTool[actions.Click](s, "click", MayStore,
			"Click a button, link, tab or menu item by its visible caption, also in a dialog drawn in the page. Waits for the result. To tick a box or pick an option, use fill_erp_field.", "request_id"),
		pageTool[actions.PressKey](s, "press_key", MayStore,
			"Press one key or shortcut, for pages that need it. Not for typing text.", "request_id"),
		pageTool[actions.AnswerDialog](s, "answer_dialog", MayStore,
			"Answer the browser's own confirm or prompt, when a result says that one waits. A dialog drawn in the page is answered with click.", "request_id"),
		pageTool[actions.ReadTable](s, "read_table", Reads,
			"Read the rows of a list, report or grid on the page, with filters, paging and export. complete is true only if no row is missing."),
		pageTool[actions.WaitFor](s, "wait_for", Reads,
			"Wait for a text to show or go, for slow background jobs. Not needed after other tools: they wait by themselves."),
		pageTool[actions.Screenshot](s, "screenshot", Reads,
			"Take a picture of the page, to see its layout or show it to a person. To read values, use read_page."),
		newTool("close_tab", Changes, "Give a tab back when you are done with it. An unsaved form is lost.",
			func(ctx context.Context, caller Caller, in struct {
				Tab string `json:"tab,omitempty"`
			}) Reply {
				return s.closeTab(ctx, caller, in.Tab)
			}),
		newTool("list_flows", Reads, "List the ready-made jobs, such as entering an order, or get one's input schema. Check here before working a page by hand.", s.listFlows),
		newTool("run_flow", MayStore, "Run a flow from list_flows. It enters its record exactly once: after an error or a timeout, repeat the call with the same request_id.", s.runFlowTool),
		newTool("get_run", Changes, "Get the status and output of an earlier run, wait for one that is running, or cancel it. For an unknown one it looks in the ERP again. Never commits.", s.getRunTool),
		newTool("save_flow", Changes, "Turn what you have done on a tab into a draft flow, for a job that will be repeated. It saves nothing in the ERP, and a person publishes it.", s.saveFlowTool),
		newTool("health_check", Reads, "Tell whether each ERP is reachable and logged in, and how many browser contexts are busy. Use it when calls fail.", s.healthCheck),
	}
}

var sharedArguments = map[string]*jsonschema.Schema{
	"tab":        {Type: "string", Description: `From navigate. Over HTTP it is needed; on stdio the default is the last. "new" opens another`},
	"site":       {Type: "string", Description: "Needed only if there are several"},
	"request_id": {Type: "string", Description: "Give a unique one when this saves: a repeat with the same id is not sent again"},
}

// forWriters are the built-in tools that a role needs the right to write for. run_flow asks that of each flow.
var forWriters = []string{"fill_erp_field", "fill_form", "click", "press_key", "answer_dialog", "save_flow"}

func allowsBuiltIn(name string) func(*access.Role) bool {
	needs := access.Read
	if slices.Contains(forWriters, name) {
		needs = access.Write
	}
	return func(role *access.Role) bool {
		return role.AllowsTool(name, needs) && (name != "screenshot" || role.View.Whole())
	}
}

func addArguments(schema *jsonschema.Schema, names ...string) {
	for _, name := range names {
		schema.Properties[name], schema.PropertyOrder = sharedArguments[name].CloneSchemas(), append(schema.PropertyOrder, name)
	}
}

func newTool[In any](name string, effect Effect, description string, handle func(context.Context, Caller, In) Reply) *Tool {
	return &Tool{Name: name, Description: description, Effect: effect, Input: schemaOf[In](), allows: allowsBuiltIn(name),
		handle: func(ctx context.Context, caller Caller, arguments json.RawMessage) Reply {
			var in In
			if err := decode(arguments, &in); err != nil {
				return failed(err)
			}
			return handle(ctx, caller, in)
		}}
}

func pageTool[A actions.Action](s *Service, name string, effect Effect, description string, shared ...string) *Tool {
	tool := &Tool{Name: name, Description: description, Effect: effect, Input: schemaOf[A](), allows: allowsBuiltIn(name)}
	addArguments(tool.Input, append(shared, "tab")...)
	tool.handle = func(ctx context.Context, caller Caller, arguments json.RawMessage) Reply {
		var (
			action  A
			options pageOptions
		)
		if err := decode(arguments, &action, &options); err != nil {
			return failed(err)
		}
		return s.onTab(ctx, caller, name, options, action)
	}
	return tool
}

var rowSchema = &jsonschema.Schema{
	Description: `A grid's line: a number from 1, "new" for the empty line, or cells such as {"Number": "MAT-0002"}`,
	AnyOf:       []*jsonschema.Schema{{Type: "integer"}, {Type: "string"}, {Type: "object"}},
}

func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[actions.Row](): rowSchema}})
	if err != nil {
		panic(err) // the types are ours
	}
	simplify(schema)
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	return schema
}

// simplify drops what costs a model tokens and tells it nothing.
func simplify(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if schema.Types = slices.DeleteFunc(schema.Types, func(name string) bool { return name == "null" }); len(schema.Types) == 1 {
		schema.Type = schema.Types[0]
	}
	schema.Types, schema.AdditionalProperties = nil, nil
	simplify(schema.Items)
	for _, property := range schema.Properties {
		simplify(property)
	}
}
