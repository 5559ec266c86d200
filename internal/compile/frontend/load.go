package frontend

import (
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Config says which packages to load.
type Config struct {
	Dir      string            // where the patterns are resolved
	Patterns []string          // as for the go command
	Overlay  map[string][]byte // contents that replace or add files, by absolute path
}

// IsGenerated reports whether a file is Volley's output.
func IsGenerated(filename string) bool {
	return strings.HasPrefix(filepath.Base(filename), "volley_gen")
}

// Load returns every matched package, with or without kernels, in order of
// import path. Refusals come together as a sorted [scanner.ErrorList], at most
// one for each line.
func Load(ctx context.Context, config Config) ([]*Package, error) {
	roots, err := list(ctx, config)
	if err != nil {
		return nil, err
	}
	p := newProgram(roots, config.Overlay)
	marked := make([][]markedFunc, len(roots))
	for i, root := range roots {
		marked[i] = p.findKernels(p.sources[root.PkgPath])
	}
	p.reach(slices.Concat(marked...))

	loaded := make([]*Package, len(roots))
	for i, root := range roots {
		src := p.sources[root.PkgPath]
		loaded[i] = &Package{Types: p.check(src), Fset: p.fset, Dir: root.Dir}
		if root.Module != nil {
			loaded[i].ModulePath, loaded[i].ModuleDir = root.Module.Path, root.Module.Dir
		}
		loaded[i].Kernels = p.declareKernels(src, marked[i])
		for _, kernel := range loaded[i].Kernels {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			p.lower(kernel)
		}
	}
	if len(p.refusals) > 0 {
		p.refusals.RemoveMultiples()
		return nil, p.refusals
	}
	return loaded, nil
}

// list asks the go command for the matched packages and their dependencies, as
// they are on one fixed platform. It compiles nothing.
func list(ctx context.Context, config Config) ([]*packages.Package, error) {
	roots, err := packages.Load(&packages.Config{
		Context:    ctx,
		Mode:       packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Dir:        config.Dir,
		Env:        append(os.Environ(), "GOOS=linux", "GOARCH=amd64", "GOAMD64=v1", "CGO_ENABLED=1"),
		BuildFlags: []string{"-tags="},
		Overlay:    config.Overlay,
	}, config.Patterns...)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("listing packages: %w", err)
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("no packages match %q", config.Patterns)
	}
	var missing []error
	for _, root := range roots {
		if len(root.GoFiles)+len(root.IgnoredFiles) == 0 && len(root.Errors) > 0 {
			missing = append(missing, errors.New(root.Errors[0].Msg))
		}
	}
	slices.SortFunc(roots, func(a, b *packages.Package) int { return strings.Compare(a.PkgPath, b.PkgPath) })
	return roots, errors.Join(missing...)
}

// syntaxErrors returns the errors of a failed parse.
func syntaxErrors(err error) scanner.ErrorList {
	var list scanner.ErrorList
	errors.As(err, &list)
	return list
}
