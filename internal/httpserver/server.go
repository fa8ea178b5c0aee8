// Package httpserver is the door of the shared server: TLS, Host and Origin, tokens and sizes. Behind it are MCP,
// the console and the metrics.
package httpserver

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/internal/console"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/mcpserver"
	"github.com/erpclerk/erpclerk/internal/service"
)

// Options say where and how to listen.
type Options struct {
	Address           string // with no host: loopback
	CertFile, KeyFile string
	// Plain allows an address other than loopback without TLS, for a proxy in front that ends it.
	Plain bool
	// Hosts are the names that clients may use, beside localhost and the machine's own.
	Hosts []string
	// GuestToken, if set, stands for Guest while this server runs.
	GuestToken string
	Guest      service.Caller
	Log        *zap.Logger
}

// Server is listening, though it may not be serving yet.
type Server struct {
	URL      string
	listener net.Listener
	options  Options
}

// Listen takes the address.
func Listen(options Options) (*Server, error) {
	host, port, err := net.SplitHostPort(options.Address)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "--http %s is not an address such as 127.0.0.1:8080", options.Address)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	var secure *tls.Config
	if options.CertFile+options.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(options.CertFile, options.KeyFile)
		if err != nil {
			return nil, fault.New(fault.InvalidInput, "--tls-cert and --tls-key: %v", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"}}
	} else if !isLoopback(host) && !options.Plain {
		return nil, fault.New(fault.InvalidInput, "on %s, tokens would cross the network in clear", host).WithHint("Give --tls-cert and --tls-key, or --plain-http behind a proxy that ends TLS.")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fault.New(fault.Unavailable, "%v", err)
	}
	options.Hosts = append(options.Hosts, host)
	if secure != nil {
		return &Server{"https://" + listener.Addr().String(), tls.NewListener(listener, secure), options}, nil
	}
	return &Server{"http://" + listener.Addr().String(), listener, options}, nil
}

// Serve answers until ctx ends, and then until the commits in flight have their answers. With no tools, it serves only the console.
func (s *Server) Serve(ctx context.Context, gate *service.Service, tools *mcpserver.Server) error {
	d := newDoor(gate, s.options)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		if gate.Ready(r.Context()) != nil {
			http.Error(w, "unavailable", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("ok\n"))
	})
	metrics := promhttp.HandlerFor(gate.Metrics(), promhttp.HandlerOpts{})
	mux.Handle("GET /metrics", d.admit(func(w http.ResponseWriter, r *http.Request, _ service.Caller) { metrics.ServeHTTP(w, r) }))
	mux.HandleFunc("GET "+metadataPath, d.metadata)
	mux.HandleFunc("GET "+metadataPath+"/", d.metadata)
	mux.Handle("/api/", d.admit(console.API(gate)))
	mux.Handle("/", console.Pages())
	for _, path := range []string{mcpserver.StreamablePath, mcpserver.SSEPath, mcpserver.MessagePath} {
		if tools != nil {
			mux.Handle(path, d.admit(tools.ServeHTTP))
		}
	}
	server := &http.Server{Handler: d.onlyOwnHosts(mux), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10, ErrorLog: zap.NewStdLog(s.options.Log)}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	if tools != nil {
		gate.Stop()
	}
	last, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond) // streams never end by themselves
	defer cancel()
	if err := server.Shutdown(last); errors.Is(err, context.DeadlineExceeded) {
		return server.Close()
	}
	return nil
}
