package devtest

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/volley-hpc/volley/internal/prereq"
)

//go:embed standin
var standInSources embed.FS

// NVRTC is a Setup for NVIDIA's own compiler.
func NVRTC(t *testing.T) []string {
	return []string{"VOLLEY_NVRTC_LIBRARY=" + tool(t, "cuda", "lib/libnvrtc.so.13")}
}

// CUDAStandIn is a Setup for a library that takes the place of both libcuda and NVRTC, and runs
// the CUDA text on the host. The head of standin/cuda.cpp lists its settings.
func CUDAStandIn(t *testing.T) []string {
	dir := buildStandIn(t)
	library := filepath.Join(dir, "libstandin.so")
	return append(Drivers(t), "VOLLEY_CUDA_LIBRARY="+library, "VOLLEY_NVRTC_LIBRARY="+library,
		"STANDIN_PRELUDE="+filepath.Join(dir, "prelude.h"), "STANDIN_SCRATCH="+t.TempDir())
}

// buildStandIn returns a directory with the sources and the library, which other runs reuse.
func buildStandIn(t *testing.T) string {
	compiler := prereq.Program(t, "g++", "g++")
	headers := filepath.Dir(tool(t, "cuda", "targets/x86_64-linux/include/cuda.h"))
	sources, hash := Must(fs.Sub(standInSources, "standin")), sha256.New()
	for _, name := range Must(fs.Glob(sources, "*")) {
		hash.Write(Must(fs.ReadFile(sources, name)))
	}
	dir := filepath.Join(headers, "..", fmt.Sprintf("standin-%x", hash.Sum(nil)[:8]))
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	partial := fmt.Sprint(dir, ".", os.Getpid())
	defer func() { Check(os.RemoveAll(partial)) }()
	Check(os.CopyFS(partial, sources))
	build := exec.CommandContext(t.Context(), compiler, "-std=c++20", "-O1", "-fPIC", "-shared", "-pthread",
		"-I", headers, "cuda.cpp", "nvrtc.cpp", "-o", "libstandin.so", "-ldl")
	build.Dir = partial
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the stand-in: %v\n%s", err, out)
	}
	_ = os.Rename(partial, dir) // fails if another test was quicker
	return dir
}
