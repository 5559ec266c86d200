package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const modulePath = "github.com/volley-hpc/volley"

// checkout is the root of this module.
var checkout, _ = filepath.Abs(filepath.Join("..", ".."))

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enterEmptyFolder moves to a new folder, where the go command stays off the network.
func enterEmptyFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, value := range map[string]string{"GOPROXY": "off", "GOSUMDB": "off", "GOWORK": "off", "GOFLAGS": "", "VOLLEY_DEVICE": ""} {
		t.Setenv(name, value)
	}
}

// enterModule moves to a new module that holds the files and requires this checkout.
func enterModule(t *testing.T, files map[string]string) {
	enterEmptyFolder(t)
	write(t, "go.mod", read(t, filepath.Join(checkout, "go.mod")))
	write(t, "go.sum", read(t, filepath.Join(checkout, "go.sum")))
	goCommand(t, "mod", "edit", "-module=example.com/m", "-require="+modulePath+"@v0.0.0", "-replace="+modulePath+"="+checkout)
	for name, text := range files {
		write(t, name, text)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	must(t, err)
	return string(text)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	must(t, os.WriteFile(name, []byte(text), 0o666))
}

// edit replaces text in a file, and returns a function that restores the file.
func edit(t *testing.T, name, old, new string) (undo func()) {
	t.Helper()
	text := read(t, name)
	wantText(t, text, old)
	write(t, name, strings.ReplaceAll(text, old, new))
	return func() { write(t, name, text) }
}

// snapshot returns every file below the working folder.
func snapshot(t *testing.T) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[filepath.ToSlash(path)] = read(t, path)
		}
		return err
	}))
	return files
}

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

// volley runs the command, requires an exit status, and returns its output with slashes in paths.
func volley(t *testing.T, status int, args ...string) string {
	t.Helper()
	var output bytes.Buffer
	if got := run(args, &output, &output); got != status {
		t.Fatalf("volley %s: exit status %d, want %d\n%s", strings.Join(args, " "), got, status, &output)
	}
	return filepath.ToSlash(output.String())
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%s", part, text)
		}
	}
}
