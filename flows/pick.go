package flows

import (
	"bytes"
	"fmt"

	"github.com/antchfx/xmlquery"
	"github.com/tidwall/gjson"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/value"
)

// reply is an answer, or a part of one. Paths are GJSON for JSON and XPath for XML.
type reply interface {
	find(path string) []reply
	// items is for a list, which is one value in JSON and several in XML. It is false if the path leads nowhere.
	items(path string) ([]reply, bool)
	text() string
	fields() map[string]reply
}

func parseReply(body []byte) reply {
	if !bytes.HasPrefix(body, []byte("<")) {
		return jsonReply(gjson.ParseBytes(body))
	}
	root, err := xmlquery.Parse(bytes.NewReader(body))
	if err != nil {
		return jsonReply{}
	}
	for _, element := range xmlquery.Find(root, "//*") {
		element.Prefix = "" // servers choose their prefixes freely
	}
	return xmlReply{root}
}

type jsonReply gjson.Result

func (j jsonReply) find(path string) []reply {
	if found := gjson.Result(j).Get(path); found.Exists() && found.Type != gjson.Null {
		return []reply{jsonReply(found)}
	}
	return nil
}

func (j jsonReply) items(path string) (items []reply, exists bool) {
	found := gjson.Result(j).Get(path)
	for _, item := range found.Array() {
		items = append(items, jsonReply(item))
	}
	return items, found.IsArray() || found.IsObject()
}

func (j jsonReply) text() string {
	if j.Type == gjson.Number {
		return j.Raw // money never passes through a float
	}
	return gjson.Result(j).String()
}

func (j jsonReply) fields() map[string]reply {
	all := map[string]reply{}
	for name, field := range gjson.Result(j).Map() {
		all[name] = jsonReply(field)
	}
	return all
}

type xmlReply struct{ *xmlquery.Node }

func (x xmlReply) find(path string) (found []reply) {
	nodes, _ := xmlquery.QueryAll(x.Node, path) // a bad path finds nothing, which is told
	for _, node := range nodes {
		found = append(found, xmlReply{node})
	}
	return found
}

// items cannot tell a list with no items from an answer of another kind, unless the list's own element is there.
func (x xmlReply) items(path string) ([]reply, bool) {
	found := x.find(path)
	if at := bytes.LastIndexByte([]byte(path), '/'); found == nil && at > 1 {
		return nil, x.find(path[:at]) != nil
	}
	return found, found != nil
}

func (x xmlReply) text() string { return x.InnerText() }

func (x xmlReply) fields() map[string]reply {
	all := map[string]reply{}
	for _, child := range xmlquery.Find(x.Node, "*") {
		all[child.Data] = xmlReply{child}
	}
	return all
}

// pick is one value to take from an answer: a single one, records of some columns, or records with their fields renamed.
type pick struct {
	reading
	columns []reading
	names   func(*evaluator) any
}

func (p *parser) pick(pair config.Pair) pick {
	one := pick{reading: reading{name: parseName(pair.Key)}}
	if !pair.Value.IsMap() {
		one.caption = pair.Value.Text()
		return one
	}
	pair.Value.Read(config.Keys{
		"path": config.Into(&one.caption, config.Node.Text), "type": config.Into(&one.kind, parseType), "names": config.Into(&one.names, p.jsonValue),
		"columns": func(n config.Node) {
			for _, column := range n.Pairs() {
				one.columns = append(one.columns, p.reading(column, "path"))
			}
		},
	})
	if one.caption == "" {
		pair.Value.Problem("path is missing")
	}
	return one
}

// machine is how APIs and databases write numbers and dates.
var machine = value.Spelling{Point: value.Dot}

func (p pick) take(r *run, answer reply) (any, error) {
	missing := fault.New(fault.NotFound, "the answer has nothing at %s", p.caption)
	if p.columns == nil && p.names == nil {
		found := answer.find(p.caption)
		if found == nil {
			return nil, missing
		}
		return p.typed(found[0].text(), machine)
	}
	items, exists := answer.items(p.caption)
	if !exists { // a lookup would take that for "no such record"
		return nil, missing
	}
	names, err := p.namesIn(r)
	records := []any{}
	for _, item := range items {
		record := Values{}
		for id, field := range item.fields() {
			if name := names[id]; name != "" {
				record[name] = field.text()
			}
		}
		for _, column := range p.columns {
			shown := ""
			if found := item.find(column.caption); found != nil {
				shown = found[0].text()
			}
			if err == nil {
				record[column.name], err = column.typed(shown, machine)
			}
		}
		records = append(records, record)
	}
	return records, err
}

// namesIn takes a table of ids and names, or records with an id and a name, as a flow that reads metadata gives them.
func (p pick) namesIn(r *run) (map[string]string, error) {
	names := map[string]string{}
	if p.names == nil {
		return names, nil
	}
	e := r.evaluator()
	switch given := p.names(e).(type) {
	case Values:
		for id, name := range given {
			names[id] = fmt.Sprint(name)
		}
	case []any:
		for _, item := range given {
			record, _ := item.(Values)
			names[fmt.Sprint(record["id"])] = text(record["name"])
		}
	default:
		return nil, fault.New(fault.InvalidInput, "names is neither a table nor records with an id and a name")
	}
	return names, e.err
}
