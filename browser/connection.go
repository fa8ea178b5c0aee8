package browser

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// firstID keeps our message ids clear of those in Playwright's handshake.
const firstID = 1000

// connection speaks the DevTools protocol: JSON messages, each ended by a zero byte.
type connection struct {
	socket io.ReadWriteCloser
	ours   atomic.Bool // false while Playwright's handshake passes through
	root   *session

	mu       sync.Mutex
	lastID   int64
	waiting  map[int64]*request
	sessions map[target.SessionID]*session
}

// session is the browser itself, or one window.
type session struct {
	conn     *connection
	id       target.SessionID
	ended    chan struct{}
	handlers sync.Map // method → func(jsonv2.Value)
}

type incoming struct {
	ID        int64            `json:"id"`
	SessionID target.SessionID `json:"sessionId"`
	Method    string           `json:"method"`
	Params    jsonv2.Value     `json:"params"`
	Result    jsonv2.Value     `json:"result"`
	Error     *protocolError   `json:"error"`
}

type outgoing struct {
	ID        int64            `json:"id"`
	SessionID target.SessionID `json:"sessionId,omitempty"`
	Method    string           `json:"method"`
	Params    any              `json:"params"`
}

// protocolError is Chromium's refusal of one command.
type protocolError struct {
	Message string `json:"message"`
}

func (e *protocolError) Error() string { return "browser: " + e.Message }

// Page text can hold half of a surrogate pair.
var lenient = jsonv2.AllowInvalidUTF8(true)

func newConnection(socket io.ReadWriteCloser, handshake io.Writer) *connection {
	c := &connection{socket: socket, lastID: firstID, waiting: map[int64]*request{}, sessions: map[target.SessionID]*session{}}
	c.root = c.open("")
	go c.read(handshake)
	return c
}

// read runs every event handler in order, so a handler must never wait for a reply.
func (c *connection) read(handshake io.Writer) {
	defer c.endAll()
	reader := bufio.NewReaderSize(c.socket, 1<<16)
	for {
		raw, err := reader.ReadBytes(0)
		if err != nil {
			return
		}
		if !c.ours.Load() {
			_, _ = handshake.Write(raw)
			continue
		}
		var message incoming
		if jsonv2.Unmarshal(raw[:len(raw)-1], &message, lenient) == nil {
			c.deliver(&message)
		}
	}
}

func (c *connection) deliver(message *incoming) {
	c.mu.Lock()
	waiter, receiver := c.waiting[message.ID], c.sessions[message.SessionID]
	delete(c.waiting, message.ID)
	c.mu.Unlock()
	if waiter != nil {
		waiter.reply <- message
	} else if receiver != nil {
		if handle, ok := receiver.handlers.Load(message.Method); ok {
			handle.(func(jsonv2.Value))(message.Params)
		}
	}
}

func (c *connection) open(id target.SessionID) *session {
	s := &session{conn: c, id: id, ended: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions[id] = s
	return s
}

func (c *connection) end(id target.SessionID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.sessions[id]; s != nil {
		delete(c.sessions, id)
		close(s.ended)
	}
	for number, waiter := range c.waiting {
		if waiter.session.id == id {
			delete(c.waiting, number)
		}
	}
}

func (c *connection) endAll() {
	c.close()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.sessions {
		close(s.ended)
	}
	clear(c.sessions)
}

func (c *connection) close() { _ = c.socket.Close() }

func (c *connection) alive() bool { return c.root.alive() }

func (s *session) alive() bool {
	select {
	case <-s.ended:
		return false
	default:
		return true
	}
}

// request is a command that was sent. Commands of one session run in the order sent, so several can be in flight.
type request struct {
	session *session
	reply   chan *incoming
}

func send[P, R any](s *session, command cdp.Command[P, R], params P) *request {
	r := &request{session: s, reply: make(chan *incoming, 1)}
	c := s.conn
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = r
	c.mu.Unlock()
	raw, err := jsonv2.Marshal(outgoing{ID: id, SessionID: s.id, Method: command.Method, Params: params}, lenient)
	if err != nil {
		c.deliver(&incoming{ID: id, Error: &protocolError{Message: err.Error()}})
	} else if _, err := c.socket.Write(append(raw, 0)); err != nil {
		c.close() // ends every session, and with them this request
	}
	return r
}

// wait decodes the reply into result, if given. A closed interrupt ends the wait, not the command.
func (r *request) wait(ctx context.Context, interrupt <-chan struct{}, result any) error {
	select {
	case reply := <-r.reply:
		if reply.Error != nil {
			return reply.Error
		}
		if result == nil {
			return nil
		}
		if err := jsonv2.Unmarshal(reply.Result, result, lenient); err != nil {
			return fmt.Errorf("decode the browser's reply: %w", err)
		}
		return nil
	case <-interrupt:
		return ErrInterrupted
	case <-r.session.ended:
		if !r.session.conn.alive() {
			return errGone()
		}
		return ErrInterrupted
	case <-ctx.Done():
		return ctx.Err()
	}
}

func call[P, R any](ctx context.Context, s *session, command cdp.Command[P, R], params P) (R, error) {
	var result R
	err := send(s, command, params).wait(ctx, nil, &result)
	return result, err
}

func on[E any](s *session, event cdp.Event[E], handle func(E)) {
	s.handlers.Store(event.Method, func(raw jsonv2.Value) {
		var decoded E
		if jsonv2.Unmarshal(raw, &decoded, lenient) == nil {
			handle(decoded)
		}
	})
}

// resume starts a target: each new one is held until its scripts and settings are in place.
func (s *session) resume() *request { return send(s, runtime.RunIfWaitingForDebugger, none) }
