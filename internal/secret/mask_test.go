package secret

import (
	"encoding/json"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEverySpellingIsMasked(t *testing.T) {
	const password = `a"b&c d<e`
	var m Masker
	m.Add(password)
	m.Add("status")
	m.Add("123456")
	assert.Equal(t, Mask+" ?p="+Mask+" 123456", m.Hide(password+" ?p="+url.QueryEscape(password)+" 123456"))

	escaped, err := json.Marshal(map[string]string{"status": password})
	require.NoError(t, err)
	for _, text := range []string{string(escaped), `{"status":"a\"b&c d<e"}`} {
		assert.JSONEq(t, `{"status": "`+Mask+`"}`, string(m.HideJSON([]byte(text))))
	}
	assert.Equal(t, "/a?id=7&Password="+Mask+"&x=1", HideInURL("/a?id=7&Password=123&x=1"))
}
