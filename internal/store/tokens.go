package store

import (
	"context"
	"time"

	"github.com/erpclerk/erpclerk/internal/fault"
)

// Token is a bearer token, of which only a hash is kept.
type Token struct {
	Name    string    `json:"name"`
	Role    string    `json:"role"`
	Revoked bool      `json:"revoked"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
}

const (
	selectTokens = `SELECT name, role, revoked, created_at, expires_at FROM tokens `
	tokenInForce = `NOT revoked AND (expires_at = 0 OR expires_at > {now})`
)

func tokenFields(t *Token) []any {
	return []any{&t.Name, &t.Role, &t.Revoked, instant{&t.Created}, instant{&t.Expires}}
}

// AddToken keeps a token. A name may have several, so that one can be replaced without a gap, but only one role.
func (s *Store) AddToken(ctx context.Context, hash string, token Token) error {
	return s.write(ctx, durable, "tokens", func(in session) error {
		others, err := selectAll(in, tokenFields, selectTokens+`WHERE name = $1 AND role <> $2 AND `+tokenInForce, token.Name, token.Role)
		if others != nil {
			return fault.New(fault.Conflict, "%s has a token with the role %s", token.Name, others[0].Role).WithHint("Revoke it first, or take another name.")
		}
		if err == nil {
			_, err = in.exec(`INSERT INTO tokens VALUES ($1, $2, $3, FALSE, {now}, $4)`, hash, token.Name, token.Role, millis(token.Expires))
		}
		return err
	})
}

// Token returns the token of that hash if it is in force, else nil.
func (s *Store) Token(ctx context.Context, hash string) (*Token, error) {
	found, err := read(ctx, s, tokenFields, selectTokens+`WHERE hash = $1 AND `+tokenInForce, hash)
	if found == nil {
		return nil, err
	}
	return &found[0], err
}

// Tokens lists all, the oldest first.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	return read(ctx, s, tokenFields, selectTokens+`ORDER BY created_at, name`)
}

// Revoke ends a caller's tokens, and its runs that have not begun to commit. It is false if there was no token.
func (s *Store) Revoke(ctx context.Context, name string) (revoked bool, err error) {
	err = s.write(ctx, durable, "tokens", func(in session) (err error) {
		if revoked, err = in.exec(`UPDATE tokens SET revoked = TRUE WHERE name = $1 AND NOT revoked`, name); revoked {
			_, err = in.exec(cancelRuns+`caller = $1`, name)
		}
		return err
	})
	return revoked, err
}
