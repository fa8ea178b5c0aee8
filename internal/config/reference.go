package config

import (
	"regexp"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Env looks up environment variables.
type Env func(name string) (string, bool)

// Secrets looks up stored secrets.
type Secrets func(name string) (string, error)

var reference = regexp.MustCompile(`\$\{\s*(env|secret)\.(\w+)\s*\}`)

// Expand resolves each ${env.NAME} and ${secret.NAME} in a text. Without secrets, the latter is an error.
func (env Env) Expand(text string, secrets Secrets) (string, error) {
	var failure error
	expanded := reference.ReplaceAllStringFunc(text, func(found string) string {
		parts := reference.FindStringSubmatch(found)
		resolved, set := env(parts[2])
		var err error
		switch {
		case parts[1] == "secret" && secrets == nil:
			err = fault.New(fault.InvalidInput, "%s can stand only for a password, a totp, a token, or under api and databases", found)
		case parts[1] == "secret":
			resolved, err = secrets(parts[2])
		case !set:
			err = fault.New(fault.InvalidInput, "the environment variable %s is not set", parts[2])
		}
		if failure == nil {
			failure = err
		}
		return resolved
	})
	return expanded, failure
}

// secret reads a text whose references are resolved each time that it is needed. A missing variable is told now.
func (r siteReader) secret(n Node) string {
	if _, err := r.env.Expand(n.Text(), func(string) (string, error) { return "", nil }); err != nil {
		n.Problem("%s", fault.From(err).Message)
	}
	return n.Text()
}

func (r siteReader) secretMap(n Node) map[string]string {
	texts := map[string]string{}
	for _, pair := range n.Pairs() {
		texts[pair.Key.Text()] = r.secret(pair.Value)
	}
	return texts
}
