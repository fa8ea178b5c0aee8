package flows

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes the inputs to a client.
func (inputs Inputs) Schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, in := range inputs {
		schema.Properties[in.Name] = in.schema()
		schema.PropertyOrder = append(schema.PropertyOrder, in.Name)
		if in.Needed() {
			schema.Required = append(schema.Required, in.Name)
		}
	}
	return schema
}

func (in *Input) schema() *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	notes := []string{in.Description}
	switch in.Type {
	case TypeDecimal:
		schema.Type, schema.Types = "", []string{"string", "number"}
	case TypeInteger:
		schema.Type = "integer"
	case TypeBool:
		schema.Type = "boolean"
	case TypeDate:
		notes = append(notes, "yyyy-mm-dd")
	case TypeFile:
		notes = append(notes, "A file in the upload folder")
	case TypeEnum:
		for _, option := range in.Options {
			schema.Enum = append(schema.Enum, option)
		}
	case TypeList:
		schema.Type, schema.Items = "array", &jsonschema.Schema{Type: "string"}
		if in.Of != nil {
			schema.Items = in.Of.Schema()
		}
	default:
	}
	if in.Example != "" {
		notes = append(notes, "e.g. "+in.Example)
	}
	if in.fallback.isSet() {
		notes = append(notes, "default "+in.fallback.source)
	}
	schema.Description = strings.TrimPrefix(strings.Join(notes, "; "), "; ")
	return schema
}
