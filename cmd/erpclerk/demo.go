package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/erpclerk/erpclerk/examples"
	"github.com/erpclerk/erpclerk/fixtures/demoerp"
	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/mcpserver"
	"github.com/erpclerk/erpclerk/internal/service"
)

func demoCommand(s *settings) *cobra.Command {
	var listen string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Start the demo ERP, enter an order through MCP, and show what it stored",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if listen != "" {
				return serveDemo(ctx, listen)
			}
			s.demo, s.url, s.config = true, "", ""
			return s.withService(ctx, true, func(gate *service.Service) error { return s.showDemo(ctx, gate) })
		},
	}
	command.Flags().StringVar(&listen, "listen", "", "only serve the demo ERP, at this `address`, until interrupted")
	return command
}

// demoERP is the demo ERP, serving.
type demoERP struct {
	*demoerp.ERP
	url    string
	server *http.Server
}

func startDemoERP(address string) (*demoERP, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "%v", err)
	}
	erp := demoerp.New(demoerp.Options{})
	d := &demoERP{ERP: erp, url: "http://" + listener.Addr().String(), server: &http.Server{Handler: erp, ReadHeaderTimeout: time.Minute}}
	go func() { _ = d.server.Serve(listener) }() // it ends with Close
	return d, nil
}

func serveDemo(ctx context.Context, address string) error {
	erp, err := startDemoERP(address)
	if err != nil {
		return err
	}
	fmt.Printf("The demo ERP is at %s (user clerk, password clerk-pass). Its books are at /books.json.\n", erp.url)
	<-ctx.Done()
	return erp.server.Close()
}

// startDemo starts the demo ERP and points the options at it.
func (s *settings) startDemo(options *service.Options) (stop func(), err error) {
	if s.demoERP, err = startDemoERP("127.0.0.1:0"); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "erpclerk-demo-")
	stop = func() { _, _ = s.demoERP.server.Close(), os.RemoveAll(folder) }
	if err == nil {
		err = os.CopyFS(folder, examples.Demo)
	}
	var site *config.Site
	if err == nil {
		options.Env = func(string) (string, bool) { return s.demoERP.url, true }
		site, err = config.Load(filepath.Join(folder, "demo"), options.Env)
	}
	if err != nil {
		stop()
		return nil, err
	}
	// Its books start empty, so the runs of an earlier demo on the same port say nothing of them.
	site.Company, options.Sites = rand.Text(), []*config.Site{site}
	site.Folder, s.demoFolder = "", site.Folder // a flow that is saved must outlast it
	return stop, nil
}

const demoOrder = `{"request_id": "demo-1", "customer": "Acme Trading", "po_number": "PO-2", "lines": [{"part": "MAT-0007", "qty": 2.5, "price": "12.80"}]}`

var demoScript = []struct{ heading, tool, arguments string }{
	{"An order, field by field, by the captions on the screen", "navigate", `{"to": "销售管理 > 销售订单"}`},
	{"", "fill_form", `{"fields": [{"field_label": "客户", "value": "上海华东机械有限公司"}, {"field_label": "客户订单号", "value": "PO-1"}]}`},
	{"", "fill_erp_field", `{"field_label": "物料编码", "value": "MAT-0002", "row": "new"}`},
	{"", "fill_erp_field", `{"field_label": "数量", "value": "5", "row": 1}`},
	{"", "fill_form", `{"fields": [{"field_label": "物料编码", "value": "MAT-001", "row": "new"}, {"field_label": "数量", "value": "3", "row": "new"}]}`},
	{"", "fill_form", `{"fields": [{"field_label": "物料编码", "value": "MAT-0105", "row": "new"}, {"field_label": "数量", "value": "12", "row": "new"}]}`},
	{"", "click", `{"label": "保存"}`},
	{"", "answer_dialog", `{"accept": true}`},
	{"Another, in one call of a flow", "create_sales_order", demoOrder},
	{"The same call again, as after a timeout", "create_sales_order", demoOrder},
}

// plain indents a result, and leaves out the marks that are there for a model.
var plain = strings.NewReplacer("<erp-data>\n", "", "\n</erp-data>", "", "\n", "\n  ")

func (s *settings) showDemo(ctx context.Context, gate *service.Service) (err error) {
	client, err := mcpserver.New(gate, version()).Connect(ctx, s.caller)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, client.Close()) }()
	var out io.Writer = os.Stdout
	if s.json {
		out = io.Discard
	}
	for _, step := range demoScript {
		if step.heading != "" {
			_, _ = fmt.Fprintf(out, "\n== %s\n", step.heading)
		}
		start := time.Now()
		text, err := client.Call(ctx, step.tool, json.RawMessage(step.arguments))
		if err != nil {
			return fault.New(fault.Unavailable, "the demo stopped at %s: %v", step.tool, err)
		}
		_, _ = fmt.Fprintf(out, "\n> %s %s  (%d ms)\n  %s\n", step.tool, step.arguments, time.Since(start).Milliseconds(), plain.Replace(text))
	}
	orders := s.demoERP.Books().Sales
	books := "\n== In the ERP's own books\n"
	for _, order := range orders {
		books += fmt.Sprintf("\n%s  %s  %s  total %s", order.Number, order.Party, order.Reference, order.Total)
		for _, line := range order.Lines {
			books += fmt.Sprintf("\n  %-8s %s  %s × %s = %s", line.Part, line.Name, line.Qty, line.Price, line.Amount)
		}
	}
	return s.print(map[string]any{"orders": orders}, books)
}
