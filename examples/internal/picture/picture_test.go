package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSaveThenLoad(t *testing.T) {
	want := image.Rect(0, 0, 3, 2)
	for _, name := range []string{"a.png", "a.jpg", "A.JPEG"} {
		path := filepath.Join(t.TempDir(), name)
		if err := Save(path, image.NewGray(want)); err != nil {
			t.Fatal(err)
		}
		if img, err := Load(path); err != nil || img.Bounds() != want {
			t.Errorf("%s: got %v, %v; want a picture of %v", name, img, err, want)
		}
	}
}

func TestFailedSaveChangesNothing(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "old.jpg")
	if err := os.WriteFile(old, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(dir, "folder.png"), 0o700); err != nil {
		t.Fatal(err)
	}
	tooWideForJPEG := image.NewGray(image.Rect(0, 0, 1<<16, 1))
	for _, name := range []string{"old.jpg", "new.gif", "folder.png", "missing/new.png"} {
		if err := Save(filepath.Join(dir, name), tooWideForJPEG); err == nil {
			t.Errorf("saving %s succeeded", name)
		}
	}
	if data, err := os.ReadFile(old); string(data) != "old" {
		t.Errorf("the old file holds %q (error %v)", data, err)
	}
	if entries, err := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("the folder holds %v (error %v)", entries, err)
	}
}

func TestAbsurdHeaderIsRefusedBeforeDecoding(t *testing.T) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		t.Fatal(err)
	}
	chunk := file.Bytes()[12:] // "IHDR", width, height, five more bytes, CRC
	binary.BigEndian.PutUint32(chunk[4:], 1_000_000)
	binary.BigEndian.PutUint32(chunk[8:], 1_000_000)
	binary.BigEndian.PutUint32(chunk[17:], crc32.ChecksumIEEE(chunk[:17]))
	// With 32-bit ints, package png refuses it first.
	_, err := decode(&file)
	if err == nil || !strings.Contains(err.Error(), "1000000 by 1000000") && !strings.Contains(err.Error(), "dimension overflow") {
		t.Errorf("got %v, want an error about the size", err)
	}
}
