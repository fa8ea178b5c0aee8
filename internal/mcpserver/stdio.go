package mcpserver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/server"
	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/service"
)

const (
	// workers is how many calls run at once. A call that waits for a context must not hold up one that has its own.
	workers = 100
	// maxLine is the longest message that is read at all. Up to it, the gate itself refuses what is too large.
	maxLine = 2 * service.MaxArguments
	// lastCalls is how long calls may go on after the input has ended. Commits finish in any case.
	lastCalls = 3 * time.Second
)

// ServeStdio serves one client until its input ends or ctx does. Recheck, if set, is asked before each call.
func (s *Server) ServeStdio(ctx context.Context, caller service.Caller, recheck func(context.Context) error, in io.Reader, out io.Writer, log *zap.Logger) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdio := server.NewStdioServer(s.endpointOf(caller, recheck).mcp)
	for _, option := range []server.StdioOption{server.WithWorkerPoolSize(workers), server.WithQueueSize(100 * workers), server.WithErrorLogger(zap.NewStdLog(log))} {
		option(stdio)
	}
	replies := &sharedWriter{to: out}
	lines := &boundedLines{from: bufio.NewReaderSize(in, 1<<16), onEnd: func() { time.AfterFunc(lastCalls, cancel) }, onTooLong: func(id []byte) {
		s.gate.Refuse(caller.Name, "message", nil, fault.InvalidInput)
		_, _ = fmt.Fprintf(replies, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32600,"message":"the message is larger than %d bytes"}}`+"\n", id, service.MaxArguments)
	}}
	if err := stdio.Listen(ctx, lines, replies); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

type sharedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *sharedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}

// boundedLines passes on only the lines that are short enough.
type boundedLines struct {
	from      *bufio.Reader
	onTooLong func(id []byte)
	onEnd     func()
	line      []byte
}

// A client writes a message's id before its parameters, or after them.
var messageID = regexp.MustCompile(`^[^{]*\{[^{]*?"id"\s*:\s*(\d+|"[\w-]*")|"id"\s*:\s*(\d+|"[\w-]*")[^{}]*\}\s*$`)

func (b *boundedLines) Read(p []byte) (int, error) {
	for len(b.line) == 0 {
		size, err := 0, bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			part, err = b.from.ReadSlice('\n')
			if size += len(part); size > maxLine {
				b.line = b.line[:200]
			}
			b.line = append(b.line, part...)
		}
		if size > maxLine {
			id := []byte("null")
			if found := messageID.FindSubmatch(b.line); found != nil {
				id = slices.Concat(found[1], found[2])
			}
			b.onTooLong(id)
			b.line = nil
		}
		if err != nil && len(b.line) == 0 {
			b.onEnd()
			return 0, err
		}
	}
	count := copy(p, b.line)
	b.line = b.line[count:]
	return count, nil
}
