package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Event is one entry of the audit. Its hash covers its fields and the hash of the entry before it.
type Event struct {
	Number    int64     `json:"number"`
	At        time.Time `json:"time"`
	Caller    string    `json:"caller"`
	Tool      string    `json:"tool"`
	Arguments string    `json:"arguments"`
	Outcome   string    `json:"outcome"`
	Millis    int64     `json:"ms"`
	Run       string    `json:"run_id,omitempty"`
	Hash      string    `json:"hash"`
}

const selectEvents = `SELECT number, at, caller, tool, arguments, outcome, millis, run, hash FROM audit WHERE `

func eventFields(e *Event) []any {
	return []any{&e.Number, instant{&e.At}, &e.Caller, &e.Tool, &e.Arguments, &e.Outcome, &e.Millis, &e.Run, &e.Hash}
}

// Link is a place in the chain. The head is kept apart from the entries, so that cutting off the end shows;
// the base is the last entry that has expired.
type Link struct {
	Number int64  `json:"number"`
	Hash   string `json:"hash"`
}

const auditHead, auditBase = "audit/head", "audit/base"

func (l Link) String() string { return fmt.Sprintf("%d %s", l.Number, l.Hash) }

func (l Link) next(e Event) Link {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %+q %+q %+q %+q %d %+q", l, millis(e.At), e.Caller, e.Tool, e.Arguments, e.Outcome, e.Millis, e.Run))
	return Link{l.Number + 1, hex.EncodeToString(sum[:])}
}

func linkAt(in session, name string) (link Link, err error) {
	found, err := selectAll(in, itself[string], `SELECT content FROM entries WHERE name = $1`, name)
	if found != nil {
		_, err = fmt.Sscan(found[0], &link.Number, &link.Hash)
	}
	return link, err
}

// Audit appends events to the chain, all or none.
func (s *Store) Audit(ctx context.Context, events []Event) error {
	return s.write(ctx, light, "audit", func(in session) error {
		head, err := linkAt(in, auditHead)
		if err != nil {
			return err
		}
		for _, e := range events {
			for _, text := range []*string{&e.Caller, &e.Tool, &e.Arguments, &e.Run} { // PostgreSQL would refuse the whole batch
				*text = strings.ToValidUTF8(strings.ReplaceAll(*text, "\x00", "\uFFFD"), "\uFFFD")
			}
			head = head.next(e)
			if _, err := in.exec(`INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
				head.Number, millis(e.At), e.Caller, e.Tool, e.Arguments, e.Outcome, e.Millis, e.Run, head.Hash); err != nil {
				return err
			}
		}
		_, err = in.exec(putEntry, auditHead, head.String())
		return err
	})
}

// EventFilter picks entries of the audit. A zero field picks all.
type EventFilter struct {
	Caller, Tool, Run string
	Since, Until      time.Time
	Limit             int
}

// Events returns entries, the newest first.
func (s *Store) Events(ctx context.Context, filter EventFilter) ([]Event, error) {
	condition, args := where(map[string]any{"caller =": filter.Caller, "tool =": filter.Tool, "run =": filter.Run, "at >=": millis(filter.Since), "at <": millis(filter.Until)})
	if filter.Run != "" {
		condition += " AND run <> ''" // names the index
	}
	return read(ctx, s, eventFields, fmt.Sprintf("%s%s ORDER BY number DESC LIMIT %d", selectEvents, condition, max(1, filter.Limit)), args...)
}

// VerifyAudit follows the chain from its base to its head, and returns both. A break is a conflict error.
func (s *Store) VerifyAudit(ctx context.Context) (base, head Link, err error) {
	in := session{ctx, s.reader, s.postgres}
	if base, err = linkAt(in, auditBase); err == nil {
		head, err = linkAt(in, auditHead)
	}
	at := base
	for more := true; more && err == nil; {
		var events []Event
		events, err = selectAll(in, eventFields, selectEvents+`number > $1 ORDER BY number LIMIT 5000`, at.Number)
		for _, e := range events {
			if at = at.next(e); at != (Link{e.Number, e.Hash}) || at.Number == head.Number && at != head {
				return base, head, fault.New(fault.Conflict, "the audit's chain breaks at entry %d: it was changed or removed", at.Number)
			}
		}
		more = events != nil
	}
	if err == nil && at.Number < head.Number {
		err = fault.New(fault.Conflict, "the audit's chain breaks at entry %d: the entries from there on were removed", at.Number+1)
	}
	return base, at, unavailable(err)
}

// ExpireAudit removes the start of the chain, up to the first entry that is not older than the time.
func (s *Store) ExpireAudit(ctx context.Context, before time.Time) error {
	return s.write(ctx, light, "audit", func(in session) error {
		last, err := selectAll(in, eventFields, selectEvents+`at < $1 AND number < coalesce((SELECT number FROM audit WHERE at >= $1 ORDER BY number LIMIT 1), number + 1)
			ORDER BY number DESC LIMIT 1`, millis(before))
		if last == nil {
			return err
		}
		if _, err = in.exec(putEntry, auditBase, Link{last[0].Number, last[0].Hash}.String()); err == nil {
			_, err = in.exec(`DELETE FROM audit WHERE number <= $1`, last[0].Number)
		}
		return err
	})
}
