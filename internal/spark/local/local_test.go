//go:build unix

package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFailedStartShowsSparksWords(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "a home", "bin")
	if err := os.MkdirAll(bin, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(bin, "spark-submit"), []byte("#!/bin/sh\necho \"no Java for $2\" >&2\nexit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SPARK_HOME", filepath.Dir(bin))
	if _, err := Start(t.Context(), "local[*]", nil); err == nil || !strings.HasSuffix(err.Error(), "no Java for local[*]") {
		t.Errorf("got %v", err)
	}
}
