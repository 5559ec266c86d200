package gen

import (
	"errors"
	"go/scanner"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/launcher"
	"github.com/volley-hpc/volley/internal/stale"
)

func loadSample(t *testing.T) *frontend.Package {
	packages, err := frontend.Load(t.Context(), frontend.Config{Patterns: []string{"./testdata/sample"}})
	if err != nil {
		t.Fatal(err)
	}
	return packages[0]
}

func TestAPanicBecomesAnErrorThatNamesTheKernel(t *testing.T) {
	pkg := loadSample(t)
	problems := &report{dir: pkg.Dir}
	forEachKernel(t.Context(), []*frontend.Package{pkg}, problems, func(Source) (launcher.Kernel, error) { panic("out of registers") })
	list, _ := errors.AsType[scanner.ErrorList](problems.err())
	if len(list) != 1 {
		t.Fatalf("got %v, want one error for both instances", list)
	}
	for _, want := range []string{"sample.go:19:6: kernel scale: internal error", "out of registers", "gen/gen_test.go:"} {
		if !strings.Contains(list[0].Error(), want) {
			t.Errorf("%q lacks %q", list[0], want)
		}
	}
}

func TestAFileErrorNamesItsPathOnce(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "missing")
	_, cause := os.ReadDir(missing)
	for _, place := range []string{missing, filepath.Join(dir, "other"), ""} {
		problems := &report{dir: dir}
		problems.addForFile(place, cause)
		if text := problems.err().Error(); strings.Count(text, "missing") != 1 {
			t.Errorf("at %q: got %q", place, text)
		}
	}
}

func TestPackagesThatTheCompilerCarriesCanBeMatched(t *testing.T) {
	if result, err := Plan(t.Context(), "../../elementary", []string{"."}); err != nil || len(result.Changes) > 0 {
		t.Errorf("got %v, %v", result.Changes, err)
	}
}

func TestDeclarationsAreThoseUsedInTheModule(t *testing.T) {
	pkg := loadSample(t)
	list, err := declarations(stale.NewTree(), pkg, pkg.Kernels[0])
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range list {
		if !strings.HasPrefix(d.File, "../") { // this module also holds volley.Item
			got = append(got, d.File+" "+d.Name)
		}
	}
	if want := []string{"lib/lib.go Gain", "lib/lib.go Gain.Times", "sample.go scale", "sample.go two"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInModule(t *testing.T) {
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(root, "nested"), 0o777), os.WriteFile(filepath.Join(root, "nested", "go.mod"), nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{
		"a.go": true, "lib/a.go": true, "lib/vendor/a.go": true,
		"../a.go": false, "nested/lib/a.go": false, "vendor/lib/a.go": false, "cache/lib@v1.0.0/a.go": false,
	} {
		if got := inModule(root, filepath.Join(root, file)); got != want {
			t.Errorf("got %v for %s", got, file)
		}
	}
}

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // a folder counts as empty
		files[entry.Name()] = string(text)
	}
	return files
}

func TestAFailedApplyChangesNothing(t *testing.T) {
	for when, obstacle := range map[string]string{"while writing": "absent/file", "while renaming": "folder"} {
		t.Run(when, func(t *testing.T) {
			dir := t.TempDir()
			change := func(name string, old, new []byte) Change {
				return Change{Path: filepath.Join(dir, name), Name: name, Old: old, New: new}
			}
			first, second := []byte("first"), []byte("second")
			if err := errors.Join(
				os.MkdirAll(filepath.Join(dir, "folder", "inner"), 0o777),
				Apply([]Change{change("replaced", nil, first), change("removed", nil, first)}),
			); err != nil {
				t.Fatal(err)
			}
			err := Apply([]Change{
				change("replaced", first, second), change("removed", first, nil), change("added", nil, second), change(obstacle, nil, second),
			})
			if err == nil || !strings.HasPrefix(err.Error(), "cannot update "+obstacle+": ") {
				t.Errorf("got the error %v", err)
			}
			if got := contents(t, dir); !maps.Equal(got, map[string]string{"folder": "", "replaced": "first", "removed": "first"}) {
				t.Errorf("the folder holds %q", got)
			}
		})
	}
}
