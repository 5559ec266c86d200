package auth

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"
)

const patience = time.Hour

func key(t *testing.T, secret string) *Key {
	k, err := NewKey(secret)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func listen(t *testing.T) (net.Listener, Address) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return l, Address{"tcp", l.Addr().String()}
}

// gate answers each member with its name.
func gate(t *testing.T, k *Key, name string) Address {
	l, address := listen(t)
	go Gate{Key: k, Name: name, Patience: patience, Admit: func(c *Conn) {
		_, _ = c.Write([]byte(name))
		_ = c.Close()
	}}.Serve(l)
	return address
}

func TestDialPassesOverWrongAddresses(t *testing.T) {
	secret := rand.Text()
	_, mute := listen(t)
	addresses := []Address{mute, gate(t, key(t, rand.Text()), "wanted"), gate(t, key(t, secret), "other"), gate(t, key(t, secret), "wanted")}
	conn, err := key(t, secret).Dial(t.Context(), "wanted", addresses)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Drop()
	if name, err := io.ReadAll(conn); string(name) != "wanted" {
		t.Errorf("reached %q, %v", name, err)
	}
	if _, err := key(t, secret).Dial(t.Context(), "wanted", addresses[1:2]); !errors.Is(err, ErrStranger) {
		t.Errorf("another job's gate: %v", err)
	}
}

// These callers do not check the gate, so only its own check stands in their way.
func TestAGateAdmitsOnlyHoldersOfTheKey(t *testing.T) {
	k := key(t, rand.Text())
	right, wrong := k.config.Certificates[0], key(t, rand.Text()).config.Certificates[0]
	address := gate(t, k, "gate")
	for name, c := range map[string]struct {
		certificates []tls.Certificate
		want         string
	}{
		"the key":                         {[]tls.Certificate{right}, "gate"},
		"no certificate":                  {},
		"another key":                     {certificates: []tls.Certificate{wrong}},
		"the certificate without its key": {certificates: []tls.Certificate{{Certificate: right.Certificate, PrivateKey: wrong.PrivateKey}}},
	} {
		var got []byte
		if conn, err := tls.Dial("tcp", address.Name, &tls.Config{ServerName: "gate", InsecureSkipVerify: true, Certificates: c.certificates}); err == nil {
			got, _ = io.ReadAll(conn)
			_ = conn.Close()
		}
		if string(got) != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestIdleCallersMakeWayForMembers(t *testing.T) {
	k := key(t, rand.Text())
	address := gate(t, k, "gate")
	var idle []net.Conn
	for range spareCallers + 1 {
		conn, err := net.Dial("tcp", address.Name)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		idle = append(idle, conn)
	}
	conn, err := k.Dial(t.Context(), "gate", []Address{address})
	if err != nil {
		t.Fatal(err)
	}
	conn.Drop()
	if _, err := idle[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest idle caller: %v", err)
	}
}

func TestAShortSecretIsRefusedAndNotShown(t *testing.T) {
	if _, err := NewKey("hunter2"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}

func TestInterfacesAreChosenByNameOrNetwork(t *testing.T) {
	address := netip.MustParseAddr("192.0.2.3")
	for only, want := range map[string]bool{"": true, "ib0": true, "eth0, 192.0.2.0/24": true, "eth0": false, "198.51.100.0/24,": false} {
		if selected(only, "ib0", address) != want {
			t.Errorf("%q should give %v", only, want)
		}
	}
	if _, err := HostAddresses("no-such-interface"); err == nil {
		t.Error("a missing interface was accepted")
	}
}
