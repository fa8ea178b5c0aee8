package service

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/store"
)

// Local is the caller of stdio and the command line.
const Local = "local"

// Caller is who asks. Nothing in it comes from a tool's arguments.
type Caller struct {
	Name string
	Role *access.Role
	// Remote says that it comes over HTTP: it has a rate limit, and names its tabs.
	Remote bool
	// Operator says that it runs a command with no token and no role, and so has the store's own files at hand.
	Operator bool
	// Asks says that a model calls, whose user can be asked to confirm a write. Confirmed is the answer, once there is one.
	Asks      bool
	Confirmed *bool

	// Until is when the call stops waiting for a run, and answers "running". Zero: when the run ends.
	Until time.Time
	// OnProgress hears of each step of a run. It may be nil.
	OnProgress func(step string)
}

func (c Caller) denied(what string) *fault.Error {
	return fault.New(fault.Denied, "the role %s may not %s", c.Role.Name, what).WithHint("Nothing was changed.")
}

func (c Caller) patience() <-chan time.Time {
	if c.Until.IsZero() {
		return nil
	}
	return time.After(time.Until(c.Until))
}

// oversees reports whether the caller may see a run that is another's.
func (c Caller) oversees(run *store.Run) bool {
	return (c.Operator || c.Role.Has(access.Approve)) && c.Role.AllowsSite(run.Site) && c.Role.AllowsFlow(run.Flow, true)
}

// Policy is the one in force.
func (s *Service) Policy() *access.Policy { return s.options.Policy }

const tokenPrefix = "erpclerk_"

func hashOf(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// Authenticate returns the caller that a bearer token stands for. The store is asked each time, so a revoked token ends at once.
func (s *Service) Authenticate(ctx context.Context, token string) (caller Caller, err error) {
	if provider := s.options.Policy.OIDC; provider != nil && !strings.HasPrefix(token, tokenPrefix) && token != "" {
		caller.Name, caller.Role, err = provider.Verify(ctx, token)
		return caller, err
	}
	known, err := s.store.Token(ctx, hashOf(token))
	if err != nil {
		return caller, err
	}
	if known == nil {
		return caller, fault.New(fault.Denied, "the token is missing, unknown, revoked or expired").WithHint("Make one with: erpclerk token create NAME --role ROLE")
	}
	s.secrets.Add(token)
	caller.Name = known.Name
	if caller.Role, err = s.options.Policy.Role(known.Role); err != nil {
		return caller, fault.New(fault.Denied, "the token's role %s is not in the policy", known.Role)
	}
	return caller, nil
}

var callerName = regexp.MustCompile(`^[\p{L}\p{N}][\p{L}\p{N}_.@-]{0,63}$`)

// CreateToken returns a new bearer token. It lasts for ever if no time is given.
func (s *Service) CreateToken(ctx context.Context, caller Caller, name, role string, lasts time.Duration) (string, error) {
	return gated(ctx, s, caller, "token_create", map[string]string{"name": name, "role": role}, operate, func(ctx context.Context) (string, error) {
		if !callerName.MatchString(name) || strings.EqualFold(name, Local) {
			return "", fault.New(fault.InvalidInput, "a caller's name is up to 64 letters, digits and _ . @ -, and is not %s", Local)
		}
		if _, err := s.options.Policy.Role(role); err != nil {
			return "", err
		}
		token, kept := tokenPrefix+strings.ToLower(rand.Text()+rand.Text()), store.Token{Name: name, Role: role}
		if lasts > 0 {
			kept.Expires = time.Now().Add(lasts)
		}
		return token, s.store.AddToken(ctx, hashOf(token), kept)
	})
}

// Tokens lists the tokens, without themselves.
func (s *Service) Tokens(ctx context.Context, caller Caller) ([]store.Token, error) {
	return gated(ctx, s, caller, "token_list", nil, operate, s.store.Tokens)
}

// RevokeTokens ends all tokens of a name.
func (s *Service) RevokeTokens(ctx context.Context, caller Caller, name string) error {
	_, err := gated(ctx, s, caller, "token_revoke", name, operate, func(ctx context.Context) (bool, error) {
		revoked, err := s.store.Revoke(ctx, name)
		if err == nil && !revoked {
			err = fault.New(fault.NotFound, "%s has no token", name)
		}
		return revoked, err
	})
	return err
}
