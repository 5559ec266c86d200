package main

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// The counts are those of GNU wc 9.1 in a UTF-8 locale.
func TestAgreesWithWcHoweverTheTextIsCut(t *testing.T) {
	for text, want := range map[string]counts{
		"":                            {0, 0, 0},
		"\n":                          {1, 0, 1},
		"no final newline":            {0, 3, 16},
		"  two\r\nlines \r\n":         {2, 2, 15},
		"a\vb\fc\rd\te":               {0, 5, 9},
		"\x00\x01\x7f":                {0, 0, 3},
		"a\x00\x1bb \x01 \x01\x01c\n": {1, 2, 11},
		"да нет\n":                    {1, 2, 12},
	} {
		for _, pieceSize := range []int{1, 2, 3, 1000} {
			got, err := newCounter(pieceSize).count(t.Context(), strings.NewReader(text))
			if got != want || err != nil {
				t.Errorf("%q in pieces of %d: got %+v, %v; want %+v", text, pieceSize, got, err, want)
			}
		}
	}
}

func TestRandomText(t *testing.T) {
	const alphabet = "ab~ \n\t\x00\x1f\x7f"
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 300_000)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	visible := strings.NewReplacer("\x00", "", "\x1f", "", "\x7f", "").Replace(string(text))
	want := counts{int64(strings.Count(visible, "\n")), int64(len(strings.Fields(visible))), int64(len(text))}
	for _, pieceSize := range []int{997, len(text)} {
		if got, err := newCounter(pieceSize).count(t.Context(), bytes.NewReader(text)); got != want || err != nil {
			t.Errorf("in pieces of %d: got %+v, %v; want %+v", pieceSize, got, err, want)
		}
	}
}

func writeTree(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	err := os.CopyFS(root, fstest.MapFS{
		"a":         {Data: []byte("ends in a word")},
		"b/empty":   {},
		"b/.hidden": {Data: []byte("two\nlines\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestTree(t *testing.T) {
	root := writeTree(t)
	if got, err := newCounter(5).countPath(t.Context(), root); got != (counts{2, 6, 24}) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := newCounter(5).countPath(t.Context(), filepath.Join(root, "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestOnlyANamedLinkIsFollowed(t *testing.T) {
	root := writeTree(t)
	link := filepath.Join(root, "loop")
	if err := os.Symlink(root, link); err != nil {
		t.Skip(err)
	}
	if got, err := newCounter(5).countPath(t.Context(), link); got != (counts{2, 6, 24}) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestUnreadableFileIsReportedAndTheRestCounted(t *testing.T) {
	root := writeTree(t)
	secret := filepath.Join(root, "a")
	if err := os.Chmod(secret, 0); err != nil {
		t.Fatal(err)
	}
	if _, err := os.ReadFile(secret); err == nil {
		t.Skip("this user can read any file")
	}
	if got, err := newCounter(5).countPath(t.Context(), root); got != (counts{2, 2, 10}) || !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %+v, %v", got, err)
	}
}
