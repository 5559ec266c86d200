package auth

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"
	"testing/iotest"
)

var messageSizes = []int{1, 2, 100, 4074, 4075, maxContent - 1, maxContent, maxContent + 1, Batch, 3*Batch + 7}

// message ends in zeros, which a record's padding also does.
func message(size int) []byte {
	m := make([]byte, size)
	_, _ = mathrand.NewChaCha8([32]byte{byte(size)}).Read(m[:size-size/3])
	return m
}

func TestRecordsAreThoseOfTLS(t *testing.T) {
	k := key(t, rand.Text())
	l, address := listen(t)
	go Gate{Key: k, Name: "echo", Patience: patience, Admit: func(c *Conn) {
		defer c.Drop()
		c.sealer.perKey = 3
		if _, err := io.Copy(c, c); err == nil {
			_, _ = c.Write([]byte("end"))
		}
	}}.Serve(l)
	conn, err := tls.Dial("tcp", address.Name, k.named("echo"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	var want []byte
	for _, size := range messageSizes {
		want = append(want, message(size)...)
	}
	go func() {
		for _, size := range messageSizes {
			_, _ = conn.Write(message(size))
		}
		_ = conn.CloseWrite()
	}()
	if got, err := io.ReadAll(conn); err != nil || string(got) != string(want)+"end" {
		t.Errorf("%d of %d bytes came back: %v", len(got), len(want), err)
	}
	t.Log(tls.CipherSuiteName(conn.ConnectionState().CipherSuite))
}

func TestRecordsWithoutAESInstructions(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^TestRecordsAreThoseOfTLS$")
	child.Env = append(os.Environ(), "GODEBUG=cpu.aes=off")
	if out, err := child.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("CHACHA20")) {
		t.Errorf("%v: %s", err, out)
	}
}

// pair returns the two ends of one direction, which updates its keys often.
func pair(t testing.TB) (*sealer, *opener) {
	keys, err := newTrafficKeys(tls.TLS_AES_128_GCM_SHA256, message(32))
	if err != nil {
		t.Fatal(err)
	}
	return &sealer{keys, 2}, &opener{keys: keys}
}

// readAll reads in pieces of one size, until an error.
func readAll(o *opener, stream io.Reader, size int) (got []byte, err error) {
	piece := make([]byte, size)
	for err == nil {
		var n int
		n, err = o.read(stream, piece)
		got = append(got, piece[:n]...)
	}
	return got, err
}

// A halting stream has nothing to read at every other call.
type halting struct {
	io.Reader
	halts bool
}

func (h *halting) Read(p []byte) (int, error) {
	if h.halts = !h.halts; h.halts {
		return 0, nil
	}
	return h.Reader.Read(p)
}

func TestRecordsOpenHoweverTheyArrive(t *testing.T) {
	for _, piece := range messageSizes {
		for _, cut := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			s, o := pair(t)
			var sealed, want []byte
			for _, size := range messageSizes[:9] {
				m := message(size)
				sealed, _ = s.seal(sealed, m[:size/5], m[size/5:])
				want = append(want, m...)
			}
			if got, err := readAll(o, &halting{Reader: cut(bytes.NewReader(sealed))}, piece); !errors.Is(err, io.EOF) || !bytes.Equal(got, want) {
				t.Fatalf("in pieces of %d: %d of %d bytes, %v", piece, len(got), len(want), err)
			}
		}
	}
}

func TestAlteredRecordsAreRefused(t *testing.T) {
	s, _ := pair(t)
	first, _ := s.seal(nil, []byte("first"), nil)
	second, _ := s.seal(nil, []byte("second"), nil)
	streams := [][]byte{slices.Concat(first, first), slices.Concat(first, second[:len(second)-1]), slices.Concat(first, []byte{typeData, 3, 3, 0xff, 0xff})}
	for bit := range 8 * len(second) {
		altered := slices.Concat(first, second)
		altered[len(first)+bit/8] ^= 1 << (bit % 8)
		streams = append(streams, altered)
	}
	for i, stream := range streams {
		_, o := pair(t)
		if got, err := readAll(o, bytes.NewReader(stream), 100); string(got) != "first" || errors.Is(err, io.EOF) {
			t.Errorf("stream %d gave %q, %v", i, got, err)
		}
	}
}

func TestARecordWithTooMuchContentIsRefused(t *testing.T) {
	s, o := pair(t)
	if got, err := readAll(o, bytes.NewReader(s.record(nil, typeData, message(maxContent+1), nil)), Batch); len(got) > 0 || !errors.Is(err, errBadRecord) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}

func FuzzOpen(f *testing.F) {
	want := message(3 * maxContent)
	s, _ := pair(f)
	sealed, _ := s.seal(nil, want[:10], nil)
	f.Add(sealed, uint16(4))
	sealed, _ = s.seal(sealed, want[10:], nil)
	f.Add(sealed, uint16(maxContent))
	f.Fuzz(func(t *testing.T, stream []byte, piece uint16) {
		_, o := pair(t)
		if got, _ := readAll(o, bytes.NewReader(stream), int(piece)+1); !bytes.HasPrefix(want, got) {
			t.Errorf("opened %d bytes that were never sealed", len(got))
		}
	})
}
