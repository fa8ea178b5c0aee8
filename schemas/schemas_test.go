package schemas

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"
)

func textOf(t *testing.T, patterns ...string) (all []byte) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			if text, err := os.ReadFile(path); assert.NoError(t, err) && !strings.HasSuffix(path, "_test.go") {
				all = append(all, text...)
			}
		}
	}
	return all
}

func TestTheSchemasHaveTheKeysOfTheParsers(t *testing.T) {
	parsed := regexp.MustCompile(`"([a-z_]+)": +(?:config\.Into|Into|func\(n (?:config\.)?Node|[rp]\.\w+[(,}]|parse[A-Z])|options\["([a-z_]+)"\]`)
	described := regexp.MustCompile(`"([a-z_]+)": \{\s*"description": "`)
	for kind, folder := range map[string]string{"site": "../internal/config", "flow": "../flows", "policy": "../internal/access"} {
		source, schema := textOf(t, folder+"/*.go"), textOf(t, kind+".json")
		for _, key := range parsed.FindAllSubmatch(source, -1) {
			assert.True(t, bytes.Contains(schema, []byte(`"`+string(key[1])+string(key[2])+`": {`)), "%s.json lacks %s", kind, key[0])
		}
		for _, key := range described.FindAllSubmatch(schema, -1) {
			assert.True(t, bytes.Contains(source, []byte(`"`+string(key[1])+`"`)), "nothing reads %s of %s.json", key[1], kind)
		}
	}
}

func TestTheExamplesFitAndAMistakeDoesNot(t *testing.T) {
	check := func(kind string, text []byte) error {
		var document any
		require.NoError(t, yaml.Unmarshal(text, &document))
		return jsonschema.NewCompiler().MustCompile(kind + ".json").Validate(document)
	}
	paths, _ := filepath.Glob("../examples/*/*.yaml")
	require.NotEmpty(t, paths)
	for _, path := range paths {
		kind := map[bool]string{true: "site", false: "flow"}[filepath.Base(path) == "site.yaml"]
		assert.NoError(t, check(kind, textOf(t, path)), path)
	}
	require.Error(t, check("flow", []byte("steps: [clik: Save]")))
	require.NoError(t, check("policy", []byte("roles: {sales: {like: clerk, hide: [Price]}}")))
}
