package browser

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"
)

// The gateway must see each request to keep it from being sent twice, so it ends Chromium's TLS itself, with a
// key that lives only in this process's memory. It checks the site's certificate on its own side.

type identity struct {
	config      *tls.Config
	fingerprint string // Chromium is told to trust this key
}

var gatewayIdentity = sync.OnceValue(func() identity {
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{DNSNames: []string{"erpclerk.invalid"}, NotAfter: time.Now().AddDate(10, 0, 0)}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	public, publicErr := x509.MarshalPKIXPublicKey(key.Public())
	if err := errors.Join(keyErr, certificateErr, publicErr); err != nil {
		panic(err) // the inputs are constant
	}
	sum := sha256.Sum256(public)
	return identity{
		config:      &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}},
		fingerprint: base64.StdEncoding.EncodeToString(sum[:]),
	}
})

// tunnelListener feeds the inside of CONNECT tunnels back to the gateway's server.
type tunnelListener struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

func newTunnelListener(address net.Addr) *tunnelListener {
	return &tunnelListener{address: address, conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *tunnelListener) open(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = conn.Write([]byte("HTTP/1.1 200 OK\r\n\r\n"))
	reader := bufio.NewReader(conn)
	conn = peekedConn{conn, reader}
	const tlsHandshake = 0x16 // a plain WebSocket comes through a tunnel too
	if first, err := reader.Peek(1); err == nil && first[0] == tlsHandshake {
		conn = tls.Server(conn, gatewayIdentity().config)
	}
	select {
	case l.conns <- conn:
	case <-l.closed:
		_ = conn.Close()
	}
}

func (l *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *tunnelListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *tunnelListener) Addr() net.Addr { return l.address }

func isTunnelled(conn net.Conn) bool {
	_, direct := conn.(*net.TCPConn)
	return !direct
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
