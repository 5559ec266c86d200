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
func (m *module) write(samples []*sample, platforms []Platform) error {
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
	files["main.go"] = mainFile(methods, platforms)
	for name, contents := range files {
		if err := os.WriteFile(filepath.Join(m.batchDir(), name), []byte(contents), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// mainFile links only the drivers that the platforms name.
func mainFile(methods string, platforms []Platform) string {
	imports := fmt.Sprintf("import %q\n", modulePath+"/internal/randkernel/runner")
	body := fmt.Sprintf("runner.Main(map[string]any{\n%s})", methods)
	var selectors string
	for _, p := range platforms {
		selectors += strings.Join(p.Devices, " ") + " "
	}
	for _, driver := range []string{"opencl", "cuda"} {
		if strings.Contains(selectors, driver) {
			imports += fmt.Sprintf("import _ %q\n", modulePath+"/"+driver)
		}
	}
	if strings.Contains(selectors, "cluster") {
		imports += fmt.Sprintf("import \"context\"\nimport %q\n", modulePath+"/cluster")
		body = fmt.Sprintf("cluster.Main(func(context.Context) error {\n%s\nreturn nil\n})", body)
	}
	return fmt.Sprintf("package main\n%sfunc main() { %s }\n", imports, body)
}

// build runs gen on the batch, links it for each platform, and checks the instructions for this one.
func (m *module) build(ctx context.Context, platforms []Platform) (programs []*process, err error) {
	if _, err := run(ctx, m.batchDir(), m.program("volley"), "gen", "."); err != nil {
		return nil, err
	}
	for _, p := range platforms {
		path := m.program("batch-" + p.Arch)
		if p.Ranks > 0 { // this CPU's program is built already
			programs = append(programs, &process{line: []string{m.program("volley"), "run", "-n", fmt.Sprint(p.Ranks), path}})
			continue
		}
		build := []string{"go", "build", "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w", "-o", path} // the quickest to compile
		// With cgo, a driver would bring in the system's linker, whose layout package isa cannot read.
		if _, err := runWith(ctx, []string{"GOARCH=" + p.Arch, "CGO_ENABLED=0"}, m.batchDir(), build[0], build[1:]...); err != nil {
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
	return runWith(ctx, nil, dir, program, args...)
}

func runWith(ctx context.Context, env []string, dir, program string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(), env...)
	var stderr strings.Builder
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%.3000s", filepath.Base(program), args[0], err, stderr.String())
	}
	return string(output), nil
}
