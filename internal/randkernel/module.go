package randkernel

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/conformance/isa"
	"github.com/volley-hpc/volley/internal/testdevices"
)

const modulePath = "github.com/volley-hpc/volley"

// A module is a temporary user of the checkout. Its path lies within Volley's, so
// that it may import package runner.
type module struct {
	dir string
}

func newModule(ctx context.Context, dir string) (*module, error) {
	checkout, err := run(ctx, "", "go", "list", "-m", "-f", "{{.Dir}}", modulePath)
	if err != nil {
		return nil, err
	}
	checkout = strings.TrimSpace(checkout)
	for _, name := range []string{"go.mod", "go.sum"} {
		contents, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(dir, name), contents, 0o666); err != nil {
			return nil, err
		}
	}
	m := &module{dir: dir}
	if _, err := run(ctx, dir, "go", "mod", "edit", "-module", modulePath+"/samples",
		"-require", modulePath+"@v0.0.0", "-replace", modulePath+"="+checkout); err != nil {
		return nil, err
	}
	_, err = run(ctx, dir, "go", "build", "-o", m.program("volley"), modulePath+"/cmd/volley")
	return m, err
}

// program is the path of an executable. Windows needs the suffix and others allow it.
func (m *module) program(name string) string { return filepath.Join(m.dir, name+".exe") }

func (m *module) batchDir() string { return filepath.Join(m.dir, "batch") }

// write replaces the batch with a file for each sample and a main function.
func (m *module) write(samples []*sample) error {
	if err := os.RemoveAll(m.batchDir()); err != nil {
		return err
	}
	if err := os.Mkdir(m.batchDir(), 0o777); err != nil {
		return err
	}
	files, methods := map[string]string{}, ""
	for _, s := range samples {
		files[s.name+".go"] = strings.ReplaceAll(s.source, "sample", s.name)
		methods += fmt.Sprintf("%q: %[1]sKernel.Run,\n", s.name)
	}
	imports := fmt.Sprintf("import %q\n", modulePath+"/internal/randkernel/runner")
	for _, driver := range []string{"opencl", "cuda"} {
		if strings.Contains(os.Getenv(testdevices.Variable), driver) {
			imports += fmt.Sprintf("import _ %q\n", modulePath+"/"+driver)
		}
	}
	files["main.go"] = fmt.Sprintf("package main\n%sfunc main() { runner.Main(map[string]any{\n%s}) }\n", imports, methods)
	for name, contents := range files {
		if err := os.WriteFile(filepath.Join(m.batchDir(), name), []byte(contents), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// build runs gen on the batch, links it for each platform, and checks the instructions for this one.
func (m *module) build(ctx context.Context, platforms []Platform) (programs []*process, err error) {
	if _, err := run(ctx, m.batchDir(), m.program("volley"), "gen", "."); err != nil {
		return nil, err
	}
	for _, p := range platforms {
		path := m.program("batch-" + p.Arch)
		build := []string{"go", "build", "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w", "-o", path} // the quickest to compile
		if p.Emulator != nil {
			build = append([]string{"env", "GOARCH=" + p.Arch}, build...)
		}
		if _, err := run(ctx, m.batchDir(), build[0], build[1:]...); err != nil {
			return nil, err
		}
		if p.Emulator == nil && isa.Available() {
			err = isa.Check(ctx, path)
		}
		programs = append(programs, &process{line: append(slices.Clone(p.Emulator), path)})
	}
	return programs, err
}

func run(ctx context.Context, dir, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	var stderr strings.Builder
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%.3000s", filepath.Base(program), args[0], err, stderr.String())
	}
	return string(output), nil
}
