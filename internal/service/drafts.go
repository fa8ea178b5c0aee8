package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/erpclerk/erpclerk/actions"
	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/flows/draft"
	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/folder"
	"github.com/erpclerk/erpclerk/schemas"
)

// Draft is a flow that has been written from what was done.
type Draft struct {
	*draft.Flow
	Path string `json:"path"`
}

// Text says where the draft is, and what to see to.
func (d *Draft) Text() string {
	return strings.Join(append([]string{d.YAML + "\nSaved as " + d.Path}, d.Notes...), "\n")
}

// writeDraft never replaces a file. With live, the flow goes into the site folder, where it can be run; else among the drafts,
// which nothing runs until a person moves one.
func (s *Service) writeDraft(caller string, at *site, name string, trace []actions.Step, options draft.Options, live bool) (*Draft, error) {
	if err := flows.CheckName(name); err != nil {
		return nil, err
	}
	written, err := draft.Write(name, trace, options)
	if err != nil {
		return nil, err
	}
	written.YAML = s.secretsOf(caller).Hide(written.YAML)
	where := filepath.Join(s.folder("drafts"), at.Name)
	if _, taken := os.Stat(filepath.Join(at.Folder, name+".yaml")); live && at.Folder != "" && taken != nil && at.library.Flows[name] == nil {
		where = at.Folder
	} else {
		written.Notes = append(written.Notes, "It is a draft. To publish it, a person checks it, sets publish: true, and moves it into the site folder under a name that is free.")
	}
	path, err := folder.Write(where, name+".yaml", []byte(schemas.Line("flow")+written.YAML))
	if err != nil {
		return nil, fault.New(fault.Unavailable, "the flow cannot be written: %v", err)
	}
	return &Draft{written, path}, nil
}

type saveFlowArguments struct {
	Name   string `json:"name" jsonschema:"Such as add_customer"`
	Inputs any    `json:"inputs,omitempty" jsonschema:"Names, each with the caption or typed value that it stands for: {\"customer\": \"Acme\"}. Default: all that was typed"`
	Tab    string `json:"tab,omitempty"`
}

func (s *Service) saveFlowTool(ctx context.Context, caller Caller, in saveFlowArguments) Reply {
	var options draft.Options
	switch given := in.Inputs.(type) {
	case map[string]any:
		options.Inputs = map[string]string{}
		for name, meant := range given {
			options.Inputs[name] = fmt.Sprint(meant)
		}
	case []any:
		options.Inputs = map[string]string{}
		for _, caption := range given {
			options.Inputs[fmt.Sprint(caption)] = fmt.Sprint(caption)
		}
	case nil:
	default:
		return failed(fault.New(fault.InvalidInput, "inputs is an object of names, or a list of captions"))
	}
	saved, err := s.saveFlow(ctx, caller, in.Tab, in.Name, options, false)
	if err != nil {
		return failed(err)
	}
	return replyOf(caller, saved, nil)
}

// SaveFlow writes what a person has done on a tab into the site folder. AsIs makes it run with no input.
func (s *Service) SaveFlow(ctx context.Context, caller Caller, name string, asIs bool) (*Draft, error) {
	return gated(ctx, s, caller, "save_flow", name, func(c Caller) bool { return c.Role.AllowsTool("save_flow", access.Write) }, func(ctx context.Context) (*Draft, error) {
		return s.saveFlow(ctx, caller, "", name, draft.Options{AsIs: asIs}, true)
	})
}

func (s *Service) saveFlow(ctx context.Context, caller Caller, handle, name string, options draft.Options, live bool) (*Draft, error) {
	t, err := s.takeTab(ctx, caller, pageOptions{Tab: handle}, false)
	if err != nil {
		return nil, err
	}
	defer t.lock.Release(1)
	return s.writeDraft(t.caller, t.site, name, t.trace, options, live)
}
