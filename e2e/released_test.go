package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/erpclerk/erpclerk/fixtures/demoerp"
)

func TestTheReleasedStoreAndSiteOpen(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	require.NoError(t, os.CopyFS(d.data, os.DirFS("../fixtures/released/1")))
	d.args = []string{"--config", filepath.Join(d.data, "site"), "--keep-days", "36500"}
	var statuses []string
	for _, run := range decoded[[]reply](t, d.must(t, "runs", "--json")) {
		if statuses = append(statuses, run.Status); run.Status == "succeeded" {
			require.Equal(t, object{"order_number": "SO-00001", "total": "60.50"}, run.Output)
		}
	}
	require.Equal(t, []string{"unknown", "failed", "succeeded"}, statuses)
	d.serve(t).ok("create_sales_order", order("Acme", "PO-9", threeLines...))
}

func TestTheSecondReleasedStoreAndSiteOpen(t *testing.T) {
	t.Parallel()
	d := newDemo(t, demoerp.Options{}, "")
	require.NoError(t, os.CopyFS(d.data, os.DirFS("../fixtures/released/2")))
	replaceIn(t, d.data+"/site/site.yaml", "http://127.0.0.1:8100", d.proxy.URL)
	d.args, d.env = []string{"--config", d.data + "/site", "--policy", d.data + "/policy.yaml", "--keep-days", "36500", "--audit-days", "36500"}, []string{"ERPCLERK_KEY=fixture"}
	runs := decoded[[]reply](t, d.must(t, "runs", "--json"))
	require.Len(t, runs, 2)
	require.Equal(t, "succeeded", runs[1].Status)
	require.Regexp(t, `ann +sales`, d.must(t, "token", "list"))
	require.Contains(t, d.must(t, "audit", "verify"), "whole")
	require.Contains(t, d.must(t, "audit", "--tool", "commit"), runs[1].RunID)
	require.Contains(t, d.must(t, "test", "--junit", d.data+"/j.xml", "--report", d.data+"/r.html"), "1 passed", "the stored password logs in")
}
