// Package gen turns the kernels of Go packages into files beside their source.
//
// [Plan] compiles and compares, and writes nothing. [Apply] makes the changes.
package gen

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/volley-hpc/volley/internal/compile"
	"github.com/volley-hpc/volley/internal/compile/access"
	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/launcher"
)

// A Result says how the generated files on disk differ from what they should be.
type Result struct {
	Kernels int
	Changes []Change
}

// Plan compiles the kernels of the packages that patterns match, as the go
// command would read them in dir. Faults in the packages come together as a
// sorted scanner.ErrorList, with paths relative to dir.
func Plan(ctx context.Context, dir string, patterns []string) (Result, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Result{}, err
	}
	problems := &report{dir: dir}
	var packages []*frontend.Package
	err = catch("reading the source", func() (err error) {
		packages, err = frontend.Load(ctx, frontend.Config{Dir: dir, Patterns: wholePackages(dir, patterns)})
		return err
	})
	if err != nil && !problems.addList(err) {
		return Result{}, err
	}

	kernels := compileAll(packages, problems, compileKernel)
	if err := problems.err(); err != nil {
		return Result{}, err
	}
	var result Result
	for i, pkg := range packages {
		result.Kernels += len(kernels[i])
		result.Changes = append(result.Changes, planPackage(pkg, kernels[i], problems)...)
	}
	return result, problems.err()
}

// wholePackages replaces each Go file among patterns with its folder, since a
// package's kernels share their output.
func wholePackages(dir string, patterns []string) []string {
	patterns = slices.Clone(patterns)
	for i, path := range patterns {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Ext(path) == ".go" {
			patterns[i] = filepath.Dir(path)
		}
	}
	return patterns
}

// compileAll runs build on every kernel, in parallel, and returns the kernels of each package.
func compileAll(packages []*frontend.Package, problems *report, build func(*frontend.Package, *launcher.Kernel) error) [][]launcher.Kernel {
	kernels := make([][]launcher.Kernel, len(packages))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, pkg := range packages {
		kernels[i] = make([]launcher.Kernel, len(pkg.Kernels))
		for j, source := range pkg.Kernels {
			k := &kernels[i][j]
			k.Source = source
			slots <- struct{}{}
			running.Go(func() {
				defer func() { <-slots }()
				if err := catch("compiling it", func() error { return build(pkg, k) }); err != nil {
					problems.addForKernel(pkg, source, err)
				}
			})
		}
	}
	running.Wait()
	return kernels
}

// compileKernel fills in the rest of k from its Source.
func compileKernel(pkg *frontend.Package, k *launcher.Kernel) (err error) {
	if k.IR, err = compile.Optimize(k.Source.IR); err != nil {
		return err
	}
	k.Footprint = access.Footprint(k.IR)
	if k.Code, err = compile.Generate(k.IR, launcher.SymbolPrefix(k.Source), pkg.Types.Path()); err != nil {
		return err
	}
	k.Declarations, err = declarations(pkg, k.Source.Uses)
	return err
}

func planPackage(pkg *frontend.Package, kernels []launcher.Kernel, problems *report) []Change {
	var files map[string][]byte
	err := catch("writing the launchers", func() (err error) {
		files, err = launcher.Files(pkg, kernels)
		return err
	})
	if err == nil {
		return compareFolder(pkg.Dir, files, problems)
	}
	if !problems.addList(err) {
		problems.addForFile(pkg.Dir, err)
	}
	return nil
}
