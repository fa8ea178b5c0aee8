package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Key seals texts with AES-256-GCM.
type Key struct{ cipher cipher.AEAD }

// FromPassphrase stretches what a person chose. The salt is the store's.
func FromPassphrase(passphrase, salt string) (*Key, error) { return derive(passphrase, salt, 600_000) }

// FromFile uses the random key in a file, and makes the file if there is none.
func FromFile(path, salt string) (*Key, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeKeyFile(path); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, err
	}
	return derive(strings.TrimSpace(string(text)), salt, 1)
}

// makeKeyFile links a whole file into place, so that of two processes that start at once, both get the first one's.
func makeKeyFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + rand.Text()
	if err := os.WriteFile(draft, []byte(rand.Text()+rand.Text()+"\n"), 0o600); err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft) }()
	if err := os.Link(draft, path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func derive(text, salt string, rounds int) (*Key, error) {
	raw, err := pbkdf2.Key(sha256.New, text, []byte(salt), rounds, 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(raw)
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return &Key{sealer}, err
}

// Seal encrypts a text, and binds it to the name that it is kept under.
func (k *Key) Seal(name string, plain []byte) string {
	return base64.StdEncoding.EncodeToString(k.cipher.Seal(nil, nil, plain, []byte(name)))
}

// Open fails for a text that another key sealed, or that was changed or moved.
func (k *Key) Open(name, sealed string) ([]byte, error) {
	raw, err := base64.StdEncoding.DecodeString(sealed)
	if err != nil {
		return nil, err
	}
	return k.cipher.Open(nil, nil, raw, []byte(name))
}
