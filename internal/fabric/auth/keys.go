package auth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strings"

	"golang.org/x/crypto/chacha20poly1305"
)

// trafficSecrets collects a handshake's result from its key log, whose format is that of RFC 9850.
type trafficSecrets struct{ client, server []byte }

func (s *trafficSecrets) Write(line []byte) (n int, err error) {
	switch words := strings.Fields(string(line)); {
	case len(words) != 3:
	case words[0] == "CLIENT_TRAFFIC_SECRET_0":
		s.client, err = hex.DecodeString(words[2])
	case words[0] == "SERVER_TRAFFIC_SECRET_0":
		s.server, err = hex.DecodeString(words[2])
	}
	return len(line), err
}

type suite struct {
	hash    func() hash.Hash
	keySize int
	aead    func(key []byte) (cipher.AEAD, error)
}

var suites = map[uint16]suite{
	tls.TLS_AES_128_GCM_SHA256:       {sha256.New, 16, newGCM},
	tls.TLS_AES_256_GCM_SHA384:       {sha512.New384, 32, newGCM},
	tls.TLS_CHACHA20_POLY1305_SHA256: {sha256.New, 32, chacha20poly1305.New},
}

func newGCM(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

// expand is HKDF-Expand-Label of RFC 8446, 7.1, with no context.
func (s suite) expand(secret []byte, label string, size int) ([]byte, error) {
	label = "tls13 " + label
	return hkdf.Expand(s.hash, secret, string([]byte{0, byte(size), byte(len(label))})+label+"\x00", size)
}

const nonceSize = 12

// trafficKeys protect the records that go one way.
type trafficKeys struct {
	suite     suite
	secret    []byte
	aead      cipher.AEAD
	iv, nonce [nonceSize]byte
	records   uint64 // under this secret so far
}

func newTrafficKeys(suiteID uint16, secret []byte) (trafficKeys, error) {
	s, known := suites[suiteID]
	if !known || len(secret) != s.hash().Size() {
		return trafficKeys{}, fmt.Errorf("the handshake gave no usable keys for %s", tls.CipherSuiteName(suiteID))
	}
	return s.derive(secret)
}

func (s suite) derive(secret []byte) (trafficKeys, error) {
	key, keyErr := s.expand(secret, "key", s.keySize)
	iv, ivErr := s.expand(secret, "iv", nonceSize)
	if err := errors.Join(keyErr, ivErr); err != nil {
		return trafficKeys{}, err
	}
	aead, err := s.aead(key)
	return trafficKeys{suite: s, secret: secret, aead: aead, iv: [nonceSize]byte(iv)}, err
}

// update moves on to the next secret.
func (k *trafficKeys) update() error {
	secret, err := k.suite.expand(k.secret, "traffic upd", len(k.secret))
	if err == nil {
		*k, err = k.suite.derive(secret)
	}
	return err
}

// nextNonce returns the nonce of one more record. It is valid until the next call.
func (k *trafficKeys) nextNonce() []byte {
	k.nonce = k.iv
	binary.BigEndian.PutUint64(k.nonce[4:], binary.BigEndian.Uint64(k.iv[4:])^k.records)
	k.records++
	return k.nonce[:]
}
