package npyfile

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALongReadIsWholeOrSaysThatTheFileShrank(t *testing.T) {
	const size, skipped = 5<<20 + 3, 11
	data, path := make([]byte, size), filepath.Join(t.TempDir(), "long.npy")
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	if err := os.WriteFile(path, append(Encode(Type{Kind: 'u', Size: 1}, []int{size}), data...), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	got := make([]byte, size-skipped)
	if err := f.Read(t.Context(), skipped, got); err != nil || !bytes.Equal(got, data[skipped:]) {
		t.Errorf("the bytes differ from the file's: %v", err)
	}
	if err := os.Truncate(path, size/2); err != nil {
		t.Fatal(err)
	}
	if err := f.Read(t.Context(), skipped, got); err == nil || !strings.Contains(err.Error(), "truncated") {
		t.Errorf("from a file that has shrunk: %v", err)
	}
}
