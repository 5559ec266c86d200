package npy_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/internal/crew"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/prereq"
	"github.com/volley-hpc/volley/npy"
	"github.com/volley-hpc/volley/pgas"
	"github.com/volley-hpc/volley/pgas/pgastest"
	"github.com/volley-hpc/volley/vmath"
)

// numpyFiles returns a folder that testdata/write.py has filled.
func numpyFiles(t *testing.T) string {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import numpy").Run() == nil {
			folder := t.TempDir()
			if output, err := exec.Command(python, "testdata/write.py", folder).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			return folder
		}
	}
	prereq.Missing(t, "no python3 has NumPy; install python3-numpy")
	return ""
}

func rewrite[T any](ctx context.Context, from, to string) error {
	a, shape, err := npy.Open[T](ctx, from)
	if err != nil {
		return err
	}
	return errors.Join(npy.Save(ctx, to, a, shape...), a.Close())
}

var rewriters = map[string]func(ctx context.Context, from, to string) error{
	"bool": rewrite[bool], "int8": rewrite[int8], "int16": rewrite[int16], "int32": rewrite[int32], "int64": rewrite[int64],
	"uint8": rewrite[uint8], "uint16": rewrite[uint16], "uint32": rewrite[uint32], "uint64": rewrite[uint64],
	"float16": rewrite[vmath.Float16], "float32": rewrite[float32], "float64": rewrite[float64],
	"complex64": rewrite[complex64], "complex128": rewrite[complex128],
}

// rewriteAll checks that each layout, opened and saved, is byte for byte what numpy.save wrote.
func rewriteAll(t *testing.T, folder string, layouts string) {
	out := filepath.Join(t.TempDir(), "out.npy")
	for name, rewrite := range rewriters {
		paths, _ := filepath.Glob(filepath.Join(folder, name+"-"+layouts+".npy"))
		if len(paths) == 0 {
			t.Errorf("no file of %s", name)
		}
		for _, path := range paths {
			want, _ := os.ReadFile(path[:strings.LastIndex(path, "-")] + "-plain.npy")
			err := rewrite(t.Context(), path, out)
			if got, _ := os.ReadFile(out); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s came back different: %v", filepath.Base(path), err)
			}
		}
	}
}

// inJob makes ranks the default device.
func inJob(t *testing.T, ranks int, test func(), options ...pgastest.Option) {
	own := place.Host(volley.Default())
	defer place.SetDefault(volley.Default())
	pgastest.Run(t, ranks, func(ctx context.Context, world *pgas.Team) error {
		if world.Rank() > 0 {
			return crew.Serve(ctx, world, own)
		}
		e, err := crew.New(own)
		if err == nil {
			err = e.Lead(ctx, world, false)
		}
		if err != nil {
			return err
		}
		place.SetDefault(e)
		test()
		return e.Close()
	}, options...)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestNumPysFilesComeBackAsNumPyWouldWriteThem(t *testing.T) {
	folder := numpyFiles(t)
	rewriteAll(t, folder, "*")
	inJob(t, 3, func() { rewriteAll(t, folder, "[45]-both") })
	inJob(t, 2, func() { rewriteAll(t, folder, "4-plain") }, pgastest.Hosts(0, 1))

	unwanted := filepath.Join(folder, "unwanted.npy")
	wantError(t, rewrite[float64](t.Context(), filepath.Join(folder, "text.npy"), unwanted), "not a number")
	wantError(t, rewrite[float64](t.Context(), filepath.Join(folder, "zip.npz"), unwanted), "zip archive")
	if runtime.GOOS == "linux" { // elsewhere a long double may be a double
		wantError(t, rewrite[float64](t.Context(), filepath.Join(folder, "long.npy"), unwanted), "long double")
	}
}

func TestBadFilesAreClearErrors(t *testing.T) {
	folder := t.TempDir()
	path, out := filepath.Join(folder, "a.npy"), filepath.Join(folder, "out.npy")
	if err := npy.Save(t.Context(), path, volley.NewArray[float32](100)); err != nil {
		t.Fatal(err)
	}
	wantError(t, rewrite[int32](t.Context(), path, out), "a.npy: its elements are of type float32, not int32")
	wantError(t, rewrite[string](t.Context(), path, out), "NumPy has no number like string")
	wantError(t, rewrite[float32](t.Context(), folder, out), "not a regular file")
	if err := rewrite[float32](t.Context(), out, out); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.Truncate(path, 300); err != nil {
		t.Fatal(err)
	}
	wantError(t, rewrite[float32](t.Context(), path, out), "truncated: its header claims 400 bytes")
}

func TestAFailedSaveLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "a.npy")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	fail := func() {
		a, closed := volley.NewArray[float32](100_000), volley.NewArray[float32](1)
		wantError(t, errors.Join(closed.Close(), npy.Save(t.Context(), path, closed)), "closed")
		wantError(t, npy.Save(t.Context(), path, a, 7, 7), "the shape [7 7] does not fit")
		wantError(t, npy.Save(t.Context(), path, a, -100, -1000), "does not fit")
		wantError(t, npy.Save(cancelled, path, a), "canceled")
		wantError(t, npy.Save(t.Context(), folder, a), "not a regular file")
		wantError(t, npy.Save(t.Context(), filepath.Join(folder, "no", "a.npy"), a), "a.npy")
	}
	fail()
	inJob(t, 2, fail, pgastest.Hosts(0, 1))
	entries, _ := os.ReadDir(folder)
	if old, _ := os.ReadFile(path); string(old) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q, among %v", old, entries)
	}
}

func TestSaveFollowsALinkAndKeepsPermissions(t *testing.T) {
	folder := t.TempDir()
	path, link := filepath.Join(folder, "a.npy"), filepath.Join(folder, "link.npy")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink("a.npy", link)); err != nil {
		t.Skip(err)
	}
	before, _ := os.Stat(path)
	if err := npy.Save(t.Context(), link, volley.ArrayOf([]int8{1})); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat(path); after.Size() == 0 || after.Mode() != before.Mode() {
		t.Errorf("the file has %d bytes and mode %v", after.Size(), after.Mode())
	}
}
