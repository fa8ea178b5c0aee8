package service

import (
	"encoding/json"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Reply is the answer to a call: short text for a model, and the same facts as a JSON object.
type Reply struct {
	Text string
	Data json.RawMessage
	PNG  []byte
	Err  *fault.Error

	result actions.Result
}

func failed(err error) Reply { return replyOf(nil, err) }

// replyOf puts the error first, then what happened before it.
func replyOf(result actions.Result, err error) Reply {
	reply := Reply{Err: fault.From(err), result: result}
	if result != nil {
		reply.Text, reply.Data = result.Text(), json.RawMessage(encode(result))
		if image, ok := result.(*actions.Image); ok {
			reply.PNG = image.PNG
		}
	}
	if reply.Err == nil {
		return reply
	}
	if string(reply.Data) == "{}" {
		reply.Text = ""
	}
	reply.Text = strings.TrimSpace(reply.Err.Error() + "\n" + reply.Text)
	return reply.with("error", reply.Err)
}

// with adds a field at the start of the data.
func (r Reply) with(name string, field any) Reply {
	rest := "}"
	if len(r.Data) > len("{}") {
		rest = "," + string(r.Data[1:])
	}
	r.Data = json.RawMessage("{" + encode(name) + ":" + encode(field) + rest)
	return r
}

// encode writes JSON of our own types, which cannot fail.
func encode(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // a model should read O'Brien & Sons as that
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
