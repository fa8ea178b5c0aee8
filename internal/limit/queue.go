// Package limit bounds the load that callers put on something. It imports only fault.
package limit

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Queue lets so many in at once. Callers that wait take turns, so one with a flood of calls does not hold up another's one.
type Queue struct {
	what         string
	places, room int

	mu      sync.Mutex
	inside  int
	waiting int
	lines   []*line       // the next to be served first
	stay    time.Duration // a running mean
}

type line struct {
	caller string
	turns  []chan struct{}
}

// NewQueue makes a queue with so many places inside, and room for so many to wait. What names its work in errors.
func NewQueue(what string, places, room int) *Queue {
	return &Queue{what: what, places: places, room: room}
}

// Enter blocks until there is a place, which leave gives back. A full queue answers busy at once.
func (q *Queue) Enter(ctx context.Context, caller string) (leave func(), err error) {
	turn, err := q.join(caller)
	if err != nil {
		return nil, err
	}
	if turn != nil {
		select {
		case <-turn:
		case <-ctx.Done():
			if !q.quit(turn) {
				q.pass(0) // the turn came at the same moment
			}
			return nil, ctx.Err()
		}
	}
	entered := time.Now()
	return func() { q.pass(time.Since(entered)) }, nil
}

// join returns nil for a place that is free now.
func (q *Queue) join(caller string) (chan struct{}, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.inside < q.places {
		q.inside++
		return nil, nil
	}
	at := slices.IndexFunc(q.lines, func(l *line) bool { return l.caller == caller })
	// A caller with nothing waiting finds room in a queue that others have filled.
	if q.waiting >= q.room && at >= 0 || q.waiting >= 2*q.room {
		return nil, fault.New(fault.Busy, "%d %s are waiting already", q.waiting, q.what).WithRetry(q.stay * time.Duration(q.waiting) / time.Duration(2*q.places))
	}
	if at < 0 {
		at, q.lines = len(q.lines), append(q.lines, &line{caller: caller})
	}
	turn := make(chan struct{})
	q.lines[at].turns, q.waiting = append(q.lines[at].turns, turn), q.waiting+1
	return turn, nil
}

func (q *Queue) quit(turn chan struct{}) (wasWaiting bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i, l := range q.lines {
		if at := slices.Index(l.turns, turn); at >= 0 {
			if l.turns = slices.Delete(l.turns, at, at+1); len(l.turns) == 0 {
				q.lines = slices.Delete(q.lines, i, i+1)
			}
			q.waiting--
			return true
		}
	}
	return false
}

// pass hands a place to the next in line.
func (q *Queue) pass(stayed time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stay += (stayed - q.stay) / 4
	if len(q.lines) == 0 {
		q.inside--
		return
	}
	next := q.lines[0]
	close(next.turns[0])
	q.lines, q.waiting = q.lines[1:], q.waiting-1
	if next.turns = next.turns[1:]; len(next.turns) > 0 {
		q.lines = append(q.lines, next)
	}
}

// Waiting counts those in line.
func (q *Queue) Waiting() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting
}
