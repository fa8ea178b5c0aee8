package service

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
)

// Reply is the answer to a call: short text for a model, and the same facts as a JSON object.
type Reply struct {
	Text string
	Data json.RawMessage
	PNG  []byte
	Err  *fault.Error
	// Question, if set, is for the caller's user. The call is to be made again with the answer.
	Question string

	result actions.Result
	run    string
	status flows.Status
}

const overwritten = "overwritten: "

func failed(err error) Reply {
	failure := fault.From(err)
	return Reply{Text: failure.Error(), Err: failure}.with("error", failure)
}

// replyOf is the reply of a page: the error first, then what happened before it. For a model, the page's words are marked.
func replyOf(caller Caller, result actions.Result, err error) Reply {
	reply := Reply{Err: fault.From(err), result: result}
	if result != nil {
		reply.Text, reply.Data = result.Text(), json.RawMessage(encode(result))
		if image, ok := result.(*actions.Image); ok {
			reply.PNG = image.PNG
		} else if caller.Asks && string(reply.Data) != "{}" {
			reply.Text = marked(reply.Text, "\n")
			if rest, undone := strings.CutPrefix(reply.Text, markOpen+"\n"+overwritten); undone { // that is our word, and comes first
				reply.Text = overwritten + markOpen + rest
			}
		}
	}
	if reply.Err == nil {
		return reply
	}
	if string(reply.Data) == "{}" {
		reply.Text = ""
	}
	reply.Text = strings.TrimSpace(errorText(reply.Err, caller.Asks) + "\n" + reply.Text)
	return reply.with("error", reply.Err)
}

// errorText may mark the message and the candidates, which quote the page.
func errorText(failure *fault.Error, mark bool) string {
	if !mark {
		return failure.Error()
	}
	told := *failure
	told.Message, told.Candidates = marked(strings.Join(append([]string{told.Message}, told.Candidates...), "\n  "), ""), nil
	told.Hint = strings.Join(strings.Fields(ownMark.ReplaceAllString(told.Hint, "‹$1")), " ")
	return told.Error()
}

func (r Reply) outcome() string {
	if r.Err != nil && (r.status == "" || r.status == flows.Failed) {
		return string(r.Err.Code)
	}
	if r.Question != "" {
		return "asked"
	}
	return cmp.Or(string(r.status), "ok")
}

// plainValues reports whether all that the call typed went into fields that are no password's.
func (r Reply) plainValues() bool {
	effect, _ := r.result.(*actions.Effect)
	return r.Err == nil && (effect == nil || effect.Dialog == nil && !slices.ContainsFunc(effect.Filled, func(filled actions.Value) bool { return filled.Value == secret.Mask }))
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
