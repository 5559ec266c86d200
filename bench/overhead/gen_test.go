package overhead

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// BenchmarkGen times the volley command on a package of ten of the workloads'
// kernels, in a module of its own, with no earlier output and a warm build cache.
func BenchmarkGen(b *testing.B) {
	must := func(err error) {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
	}
	dir := b.TempDir()
	run := func(program string, args ...string) {
		b.Helper()
		cmd := exec.CommandContext(b.Context(), program, args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", cmd, err, out)
		}
	}
	for _, name := range []string{"dot", "montecarlo", "linreg", "mandelbrot", "nbody", "matmul", "heat", "blur", "histogram", "spmv"} {
		source, err := os.ReadFile(filepath.Join("..", "kernels", name+".go"))
		must(err)
		must(os.WriteFile(filepath.Join(dir, name+".go"), source, 0o600))
	}
	checkout, err := filepath.Abs(filepath.Join("..", ".."))
	must(err)
	b.Setenv("GOWORK", filepath.Join(dir, "go.work"))
	run("go", "mod", "init", "example.com/ten")
	run("go", "work", "init", ".", checkout)
	volley := filepath.Join(b.TempDir(), "volley.exe")
	run("go", "build", "-buildvcs=false", "-o", volley, "github.com/volley-hpc/volley/cmd/volley")
	run(volley, "gen")

	for b.Loop() {
		generated, err := filepath.Glob(filepath.Join(dir, "volley_gen*"))
		must(err)
		if len(generated) == 0 {
			b.Fatal("gen wrote nothing")
		}
		for _, path := range generated {
			must(os.Remove(path))
		}
		run(volley, "gen")
	}
}
