// Package gen turns the kernels of Go packages into files beside their source.
//
// [Plan] compiles and compares, and writes nothing. [Apply] makes the changes.
package gen

import (
	"context"
	"fmt"
	"go/scanner"
	"go/token"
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
	"github.com/volley-hpc/volley/internal/progress"
	"github.com/volley-hpc/volley/internal/stale"
)

// A Result says how the generated files on disk differ from what they should be.
type Result struct {
	Kernels int
	Changes []Change
	Notes   scanner.ErrorList // of kernels that run as plain Go in some builds
}

// Plan compiles the kernels of the packages that patterns match, as the go
// command would read them in dir. Faults in the packages come together as a
// sorted scanner.ErrorList, with paths relative to dir.
func Plan(ctx context.Context, dir string, patterns []string) (Result, error) {
	packages, problems, err := load(ctx, frontend.Config{Dir: dir, Patterns: patterns})
	if err != nil {
		return Result{}, err
	}
	tree := stale.NewTree()
	folders := generate(ctx, packages, problems, func(source Source) (k launcher.Kernel, err error) {
		if k, err = compileKernel(source); err == nil {
			k.Declarations, err = declarations(tree, source.Package, source.Kernel)
		}
		return k, err
	})
	if err := problems.err(); err != nil {
		return Result{}, err
	}
	result := Result{Notes: notes(problems.dir, packages)}
	for _, pkg := range packages {
		result.Kernels += len(pkg.Kernels)
	}
	for _, f := range folders {
		result.Changes = append(result.Changes, compareFolder(f.dir, f.files, problems)...)
	}
	return result, problems.err()
}

// A Problem is a fault in a package. Its paths are absolute.
type Problem struct {
	Pos     token.Position
	Kernel  token.Position // that led to it, if that is known
	Message string
}

// Check returns what [Plan] would refuse in the source, in order. It does not look at generated files.
func Check(ctx context.Context, config frontend.Config) ([]Problem, error) {
	packages, problems, err := load(ctx, config)
	if err != nil {
		return nil, err
	}
	generate(ctx, packages, problems, compileKernel)
	return problems.sorted(), nil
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
	packages, problems, err := load(ctx, frontend.Config{Dir: dir, Patterns: patterns})
	if err != nil {
		return nil, err
	}
	return slices.Concat(forEachKernel(ctx, packages, problems, visit)...), problems.err()
}

// load returns the packages, and a report that holds their faults.
func load(ctx context.Context, config frontend.Config) (packages []*frontend.Package, problems *report, err error) {
	if config.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, nil, err
	}
	config.Patterns = wholePackages(config.Dir, config.Patterns)
	problems = &report{dir: config.Dir}
	err = catch("reading the source", func() (err error) {
		packages, err = frontend.Load(ctx, config)
		return err
	})
	if err != nil && !problems.addList(err) {
		return nil, nil, err
	}
	problems.blame(packages)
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
func forEachKernel[T any](ctx context.Context, packages []*frontend.Package, problems *report, build func(Source) (T, error)) [][]T {
	results, count := make([][]T, len(packages)), 0
	for _, pkg := range packages {
		count += len(pkg.Kernels)
	}
	counter := progress.Start(ctx, "compiling kernels", count)
	defer counter.End()
	slots := make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for i, pkg := range packages {
		results[i] = make([]T, len(pkg.Kernels))
		for j, kernel := range pkg.Kernels {
			slots <- struct{}{}
			running.Go(func() {
				defer func() { counter.Step(); <-slots }()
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
	if k.Code, err = compile.Generate(k.IR, launcher.SymbolPrefix(pkg, k.Source), pkg.Types.Path()); err != nil {
		return k, err
	}
	k.Text, err = compile.Text(k.IR)
	return k, err
}

// A folder has the generated files of a package and of its tests.
type folder struct {
	dir   string
	parts []launcher.Part
	files map[string][]byte
}

// generate returns what the files of each folder should be, unless a kernel has a fault.
func generate(ctx context.Context, packages []*frontend.Package, problems *report, build func(Source) (launcher.Kernel, error)) []*folder {
	kernels := forEachKernel(ctx, packages, problems, build)
	if len(problems.list) > 0 {
		return nil
	}
	var folders []*folder
	for i, pkg := range packages {
		if i == 0 || pkg.Dir != packages[i-1].Dir {
			folders = append(folders, &folder{dir: pkg.Dir})
		}
		last := folders[len(folders)-1]
		last.parts = append(last.parts, launcher.Part{Package: pkg, Compiled: kernels[i]})
	}
	counter := progress.Start(ctx, "writing packages", len(folders))
	defer counter.End()
	for _, f := range folders {
		err := catch("writing the launchers", func() (err error) {
			f.files, err = launcher.Files(f.parts)
			return err
		})
		if counter.Step(); err != nil && !problems.addList(err) {
			problems.addForFile(f.dir, err)
		}
	}
	return folders
}

// notes says of each kernel that is not compiled for some build why not.
func notes(dir string, packages []*frontend.Package) (list scanner.ErrorList) {
	for _, pkg := range packages {
		for _, k := range pkg.GoOnly {
			for _, reason := range k.Reasons[:min(1, len(k.Reasons))] {
				pos := reason.Pos
				pos.Filename = relative(dir, pos.Filename)
				list.Add(pos, fmt.Sprintf("note: in builds for %q, kernel %s runs as plain Go on one thread: %s", pkg.Constraint, k.Func.Name(), reason.Msg))
			}
		}
	}
	list.Sort()
	return slices.CompactFunc(list, func(a, b *scanner.Error) bool { return *a == *b })
}
