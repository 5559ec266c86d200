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
	"github.com/volley-hpc/volley/internal/compile/split"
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
	packages, problems, err := load(ctx, dir, patterns)
	if err != nil {
		return Result{}, err
	}
	kernels := forEachKernel(packages, problems, compileKernel)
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

// A Source is a lowered kernel and where it was found.
type Source struct {
	Package *frontend.Package
	Kernel  *frontend.Kernel
	dir     string
}

// Path returns the path that errors would show for the file of an ir.Pos.
func (s Source) Path(file string) string { return relative(s.dir, sourcePath(s.Package, file)) }

// Visit finds kernels as [Plan] does, and returns what visit makes of each, in
// order. The calls run in parallel. Their errors and panics are reported as Plan's are.
func Visit[T any](ctx context.Context, dir string, patterns []string, visit func(Source) (T, error)) ([]T, error) {
	packages, problems, err := load(ctx, dir, patterns)
	if err != nil {
		return nil, err
	}
	return slices.Concat(forEachKernel(packages, problems, visit)...), problems.err()
}

// load returns the packages, and a report that holds their faults.
func load(ctx context.Context, dir string, patterns []string) (packages []*frontend.Package, problems *report, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, nil, err
	}
	problems = &report{dir: dir}
	err = catch("reading the source", func() (err error) {
		packages, err = frontend.Load(ctx, frontend.Config{Dir: dir, Patterns: wholePackages(dir, patterns)})
		return err
	})
	if err != nil && !problems.addList(err) {
		return nil, nil, err
	}
	return packages, problems, nil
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

// forEachKernel runs build on every kernel, in parallel, and returns the results for each package.
func forEachKernel[T any](packages []*frontend.Package, problems *report, build func(Source) (T, error)) [][]T {
	results := make([][]T, len(packages))
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, pkg := range packages {
		results[i] = make([]T, len(pkg.Kernels))
		for j, kernel := range pkg.Kernels {
			slots <- struct{}{}
			running.Go(func() {
				defer func() { <-slots }()
				if err := catch("compiling it", func() (err error) {
					if err = split.Apply(kernel, pkg.Fset); err == nil {
						results[i][j], err = build(Source{pkg, kernel, problems.dir})
					}
					return err
				}); err != nil {
					problems.addForKernel(pkg, kernel, err)
				}
			})
		}
	}
	running.Wait()
	return results
}

func compileKernel(source Source) (k launcher.Kernel, err error) {
	pkg := source.Package
	k.Source = source.Kernel
	if k.IR, err = compile.Optimize(k.Source.IR); err != nil {
		return k, err
	}
	k.Footprint = access.Footprint(k.IR)
	if k.Code, err = compile.Generate(k.IR, launcher.SymbolPrefix(k.Source), pkg.Types.Path()); err != nil {
		return k, err
	}
	if k.Text, err = compile.Text(k.IR); err != nil {
		return k, err
	}
	k.Declarations, err = declarations(pkg, k.Source)
	return k, err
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
