package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

// node is JSON with its keys in their order.
type node struct{ *yaml.Node }

func readJSON(t *testing.T, path string) node {
	text, err := os.ReadFile("../../" + path)
	require.NoError(t, err)
	var document yaml.Node
	require.NoError(t, yaml.Unmarshal(text, &document))
	return node{document.Content[0]}
}

func (n node) at(path ...string) node {
	for i := 0; len(path) > 0; i += 2 {
		if i >= len(n.Content) {
			return node{&yaml.Node{}}
		} else if n.Content[i].Value == path[0] {
			return node{n.Content[i+1]}.at(path[1:]...)
		}
	}
	return n
}

func cell(text string) string {
	return strings.NewReplacer("|", `\|`, "$", `\$`, "<", `\<`, "*", `\*`).Replace(text)
}

// keysOf writes a row for each property of a schema, and for those inside it.
func keysOf(schema node, prefix string) (rows string) {
	properties := schema.at("properties").Content
	for i := 0; i < len(properties); i += 2 {
		name, one := prefix+properties[i].Value, node{properties[i+1]}
		meaning := one.at("description").Value
		for _, option := range one.at("enum").Content {
			meaning += " · `" + option.Value + "`"
		}
		if meaning != "" {
			rows += fmt.Sprintf("| `%s` | %s |\n", name, cell(meaning))
		}
		rows += keysOf(one, name+".") + keysOf(one.at("items"), name+"[].") + keysOf(one.at("additionalProperties"), name+".NAME.")
	}
	return rows
}

func flagsOf(flags *pflag.FlagSet) (rows string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		if !slices.Contains([]string{"", "false", "[]", "0"}, flag.DefValue) && flag.Name != "data" {
			usage += ": " + flag.DefValue
		}
		rows += fmt.Sprintf("| `%s` | %s |\n", strings.TrimSpace("--"+flag.Name+" "+strings.ToUpper(value)), cell(usage))
	})
	return rows
}

func table(heading, rows string) string {
	if rows == "" {
		return ""
	}
	return "\n| " + heading + " | Meaning |\n|---|---|\n" + rows
}

func commandsOf(parent *cobra.Command) (text string) {
	for _, command := range parent.Commands() {
		if command.Runnable() {
			text += fmt.Sprintf("\n### %s\n\n%s.\n", strings.TrimSuffix(command.UseLine(), " [flags]"), command.Short)
			if command.Long != "" {
				text += "\n```text\n" + strings.TrimSpace(command.Long) + "\n```\n"
			}
			text += table("Flag", flagsOf(command.LocalFlags()))
		}
		text += commandsOf(command)
	}
	return text
}

func TestTheReferenceIsCurrent(t *testing.T) {
	text := "# Reference\n\n`make generate` writes this page from the code.\n\n" +
		"[Tools](#tools) · [Commands](#commands) · [site.yaml](#siteyaml) · [Flow files](#flow-files) · [Policy file](#policy-file)\n\n## Tools\n"
	for _, tool := range readJSON(t, "e2e/testdata/tools.json").Content {
		text += fmt.Sprintf("\n### %s\n\n%s\n", node{tool}.at("name").Value, cell(node{tool}.at("description").Value)) + table("Argument", keysOf(node{tool}.at("inputSchema"), ""))
	}
	root, flow := rootCommand(&settings{}), readJSON(t, "schemas/flow.json")
	text += "\n## Commands\n\nEvery command takes these. Each flag also has a variable, such as `ERPCLERK_BROWSER`.\n" + table("Flag", flagsOf(root.PersistentFlags())) + commandsOf(root)
	text += "\n## site.yaml\n" + table("Key", keysOf(readJSON(t, "schemas/site.json"), ""))
	text += "\n## Flow files\n" + table("Key", keysOf(flow, ""))
	for _, part := range []string{"Input", "Step", "Condition"} {
		text += "\n### " + part + "\n" + table("Key", keysOf(flow.at("definitions", strings.ToLower(part)), ""))
	}
	text += "\n## Policy file\n" + table("Key", keysOf(readJSON(t, "schemas/policy.json"), ""))

	const path = "../../docs/reference.md"
	if os.Getenv("UPDATE_GOLDEN") != "" {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, text, string(written), "run make generate")
}
