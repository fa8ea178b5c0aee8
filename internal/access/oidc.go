package access

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/erpclerk/erpclerk/internal/config"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// Provider is the company's OIDC provider, whose signed tokens stand for callers.
type Provider struct {
	Issuer               string
	audience             string
	nameClaim, roleClaim string
	grants               []grant // the first that fits counts

	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
}

type grant struct {
	group string
	role  *Role
}

func (p *Policy) readProvider(n config.Node) {
	o := &Provider{nameClaim: "sub", roleClaim: "groups"}
	n.Read(config.Keys{
		"issuer": config.Into(&o.Issuer, config.Node.Text), "audience": config.Into(&o.audience, config.Node.Text),
		"name_claim": config.Into(&o.nameClaim, config.Node.Text), "role_claim": config.Into(&o.roleClaim, config.Node.Text),
		"roles": func(n config.Node) {
			for _, pair := range n.Pairs() {
				role, err := p.Role(pair.Value.Text())
				if err != nil {
					pair.Value.Problem("%s", fault.From(err).Message)
				}
				o.grants = append(o.grants, grant{pair.Key.Text(), role})
			}
		},
	})
	if p.OIDC = o; o.Issuer == "" || o.audience == "" || o.grants == nil {
		n.Problem("oidc needs issuer, audience and roles")
	}
}

// discover asks the provider for its keys at the first token, so that erpclerk starts while the provider is down.
func (o *Provider) discover(ctx context.Context) (*oidc.IDTokenVerifier, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.verifier == nil {
		found, err := oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second}), o.Issuer)
		if err != nil {
			return nil, fault.New(fault.Unavailable, "the OIDC provider does not answer: %v", err)
		}
		o.verifier = found.Verifier(&oidc.Config{ClientID: o.audience})
	}
	return o.verifier, nil
}

// Verify returns the caller that a token stands for. Its name starts with oidc:, which no other caller's can.
func (o *Provider) Verify(ctx context.Context, token string) (name string, _ *Role, _ error) {
	verifier, err := o.discover(ctx)
	if err != nil {
		return "", nil, err
	}
	var claims map[string]any
	verified, err := verifier.Verify(ctx, token)
	if err == nil {
		err = verified.Claims(&claims)
	}
	if err != nil {
		return "", nil, fault.New(fault.Denied, "the token is not valid: %v", err)
	}
	groups, isList := claims[o.roleClaim].([]any)
	if !isList {
		groups = []any{claims[o.roleClaim]}
	}
	name, _ = claims[o.nameClaim].(string)
	for _, g := range o.grants {
		if name != "" && slices.ContainsFunc(groups, func(group any) bool { return fmt.Sprint(group) == g.group }) {
			return "oidc:" + name, g.role, nil
		}
	}
	return "", nil, fault.New(fault.Denied, "the token has no %s, or its %s give it no role", o.nameClaim, o.roleClaim)
}
