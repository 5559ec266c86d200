// Package auth makes connections that only the holders of a job's secret can take part in.
//
// Every member derives the same Ed25519 key from the secret, and both ends of a TLS 1.3
// handshake prove that they hold it. A connection that needs no encryption goes on without TLS afterwards.
package auth

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math/big"
)

// MinSecret is the length of the shortest secret. Whoever can reach a port can try guesses offline.
const MinSecret = 16

// ErrStranger says that the other end does not hold the secret.
var ErrStranger = errors.New("the other end has a different secret")

// A Key proves membership of one job.
type Key struct{ config *tls.Config }

// NewKey derives the key of the job that has the secret.
func NewKey(secret string) (*Key, error) {
	if len(secret) < MinSecret {
		return nil, fmt.Errorf("the job's secret has %d characters; it needs at least %d random ones", len(secret), MinSecret)
	}
	seed, err := hkdf.Key(sha256.New, []byte(secret), nil, "volley job key", ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	private := ed25519.NewKeyFromSeed(seed)
	public := private.Public().(ed25519.PublicKey)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	return &Key{&tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:   tls.RequireAnyClientCert,
		// There is no chain to verify: VerifyConnection pins the one key.
		InsecureSkipVerify: true,
		VerifyConnection: func(s tls.ConnectionState) error {
			if len(s.PeerCertificates) == 0 || !public.Equal(s.PeerCertificates[0].PublicKey) {
				return ErrStranger
			}
			return nil
		},
		// A ticket would follow the handshake, and be taken for data where TLS ends there.
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
	}}, nil
}

// named returns the configuration for one listener of the job. The name keeps a
// caller from another member that it happens to reach at the same address.
func (k *Key) named(name string) *tls.Config {
	config := k.config.Clone()
	config.ServerName = name
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if hello.ServerName != name {
			return nil, errors.New("the caller wants another listener")
		}
		return nil, nil
	}
	return config
}
