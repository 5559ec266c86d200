// Package kerneltest runs the tests of packages whose generated code is too large
// to commit.
package kerneltest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/gen"
	_ "github.com/volley-hpc/volley/launch" // so that a change to the runtime voids cached results
)

// Run compiles the kernels of the package in dir and runs "go test" there, with any
// further flags. The generated files go to an overlay, so dir stays as it is.
func Run(t *testing.T, dir string, flags ...string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	result, err := gen.Plan(t.Context(), dir, []string{"."})
	must(err)
	_, err = os.ReadDir(dir) // so that an edit to the tests there voids cached results
	must(err)

	temporary, replace := t.TempDir(), map[string]string{}
	for _, change := range result.Changes {
		replace[change.Path] = filepath.Join(temporary, filepath.Base(change.Path))
		must(os.WriteFile(replace[change.Path], change.New, 0o666))
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	must(err)
	overlayPath := filepath.Join(temporary, "overlay.json")
	must(os.WriteFile(overlayPath, overlay, 0o666))

	command := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-overlay", overlayPath, fmt.Sprint("-short=", testing.Short()))
	command.Args, command.Dir = append(command.Args, flags...), dir
	command.Stdout, command.Stderr = t.Output(), t.Output()
	if err := command.Run(); err != nil {
		t.Fatalf("go test in %s: %v", dir, err)
	}
}
