package service

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"

	"github.com/erpclerk/erpclerk/flows"
	"github.com/erpclerk/erpclerk/internal/fault"
	"github.com/erpclerk/erpclerk/internal/secret"
	"github.com/erpclerk/erpclerk/internal/store"
)

const secretPrefix = "secret/"

// sealingKey is worked out at its first use, since a passphrase takes a tenth of a second.
func (s *Service) sealingKey(ctx context.Context) (*secret.Key, error) {
	s.keyMu.Lock()
	defer s.keyMu.Unlock()
	if s.key != nil {
		return s.key, nil
	}
	salt, err := s.store.EnsureEntry(ctx, "salt", rand.Text())
	if err != nil {
		return nil, err
	}
	if s.options.Passphrase != "" {
		s.key, err = secret.FromPassphrase(s.options.Passphrase, salt)
	} else if s.key, err = secret.FromFile(s.options.KeyFile, salt); err != nil {
		err = fault.New(fault.Unavailable, "there is no key to seal secrets and logins with: %v", err).WithHint("Set ERPCLERK_KEY to a passphrase.")
	}
	return s.key, err
}

func (s *Service) seal(ctx context.Context, name, text string) error {
	key, err := s.sealingKey(ctx)
	if err != nil {
		return err
	}
	return s.store.PutEntry(ctx, name, key.Seal(name, []byte(text)))
}

// unseal returns "" for an entry that is not there, and denied for one that another key has sealed.
func (s *Service) unseal(ctx context.Context, name string) (string, error) {
	key, err := s.sealingKey(ctx)
	if err != nil {
		return "", err
	}
	sealed, err := s.store.Entry(ctx, name)
	if sealed == "" {
		return "", err
	}
	text, err := key.Open(name, sealed)
	if err != nil {
		return "", fault.New(fault.Denied, "%s was stored with another key", name).WithHint("Give every process the same ERPCLERK_KEY, or set the secret again.")
	}
	return string(text), nil
}

func (s *Service) storedSecret(ctx context.Context, name string) (string, error) {
	text, err := s.unseal(ctx, secretPrefix+name)
	if s.secrets.Add(text); text == "" && err == nil {
		err = fault.New(fault.Unavailable, "the secret %s is not set", name).WithHint("Run: erpclerk secret set %s", name)
	}
	return text, err
}

// expand resolves a text's references to variables and secrets.
func (s *Service) expand(ctx context.Context, text string) (string, error) {
	return s.options.Env.Expand(text, func(name string) (string, error) { return s.storedSecret(ctx, name) })
}

// requestFor starts a flow's request with the secrets that it names.
func (st *station) requestFor(ctx context.Context, flow *flows.Flow) (request flows.Request, err error) {
	request.Secrets = flows.Values{}
	for _, name := range flow.Secrets {
		if request.Secrets[name], err = st.service.storedSecret(ctx, name); err != nil {
			break
		}
	}
	return request, err
}

// secretsOf masks the server's secrets, and those that the caller has typed.
func (s *Service) secretsOf(caller string) *secret.Masker {
	own, _ := s.typed.LoadOrStore(caller, &secret.Masker{Shared: &s.secrets})
	return own.(*secret.Masker)
}

// noteSecrets tells a masker the inputs whose names say that they are secrets.
func noteSecrets(masker *secret.Masker, name string, held any) {
	switch typed := held.(type) {
	case string:
		if secret.IsName(name) {
			masker.Add(typed)
		}
	case []any:
		for _, item := range typed {
			noteSecrets(masker, name, item)
		}
	case map[string]any:
		for inner, field := range typed {
			noteSecrets(masker, inner, field)
		}
	}
}

var secretName = regexp.MustCompile(`^\w{1,100}$`)

// SetSecret stores a secret. Running servers use it from their next need of it.
func (s *Service) SetSecret(ctx context.Context, caller Caller, name, text string) error {
	_, err := gated(ctx, s, caller, "secret_set", name, operate, func(ctx context.Context) (none struct{}, _ error) {
		if !secretName.MatchString(name) || text == "" {
			return none, fault.New(fault.InvalidInput, "a secret has a name of ASCII letters, digits and _, and is not empty")
		}
		return none, s.seal(ctx, secretPrefix+name, text)
	})
	return err
}

// RemoveSecret forgets a secret.
func (s *Service) RemoveSecret(ctx context.Context, caller Caller, name string) error {
	_, err := gated(ctx, s, caller, "secret_remove", name, operate, func(ctx context.Context) (bool, error) {
		removed, err := s.store.DeleteEntry(ctx, secretPrefix+name)
		if err == nil && !removed {
			err = fault.New(fault.NotFound, "there is no secret %s", name)
		}
		return removed, err
	})
	return err
}

// Secrets lists the names of the stored secrets.
func (s *Service) Secrets(ctx context.Context, caller Caller) ([]store.EntryName, error) {
	return gated(ctx, s, caller, "secret_list", nil, operate, func(ctx context.Context) ([]store.EntryName, error) { return s.store.Entries(ctx, secretPrefix) })
}

// CopyStore copies the SQLite store in a data folder into an empty PostgreSQL database.
func CopyStore(ctx context.Context, data, database string) (map[string]int, error) {
	if _, err := os.Stat(filepath.Join(data, store.FileName)); err != nil || database == "" {
		return nil, fault.New(fault.InvalidInput, "give --data with a store in it, and --database with the URL to copy it to")
	}
	from, err := store.Open(ctx, data, "")
	if err != nil {
		return nil, err
	}
	defer func() { _ = from.Close() }()
	to, err := store.Open(ctx, "", database)
	if err != nil {
		return nil, err
	}
	defer func() { _ = to.Close() }()
	return from.CopyTo(ctx, to)
}
