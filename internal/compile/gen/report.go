package gen

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A report collects the errors of a run, from any goroutine.
type report struct {
	dir  string // what paths are relative to
	mu   sync.Mutex
	list scanner.ErrorList
}

func (r *report) add(pos token.Position, message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	pos.Filename, pos.Offset = relative(r.dir, pos.Filename), 0
	r.list.Add(pos, message)
}

// addList adds the errors of a scanner.ErrorList, and reports whether err is one.
func (r *report) addList(err error) bool {
	list, ok := errors.AsType[scanner.ErrorList](err)
	for _, e := range list {
		r.add(e.Pos, e.Msg)
	}
	return ok
}

// addForKernel reports an error at its own place if it has one, and otherwise at the kernel.
func (r *report) addForKernel(pkg *frontend.Package, k *frontend.Kernel, err error) {
	if refusal, ok := errors.AsType[*ir.Error](err); ok && refusal.Pos.Line > 0 {
		r.add(token.Position{Filename: sourcePath(pkg, refusal.Pos.File), Line: refusal.Pos.Line, Column: refusal.Pos.Col}, refusal.Message)
	} else {
		r.add(pkg.Fset.Position(k.Func.Pos()), fmt.Sprintf("kernel %s: %v", k.Func.Name(), err))
	}
}

func (r *report) addForFile(path string, err error) {
	r.add(token.Position{Filename: path}, withoutPath(err).Error())
}

// withoutPath returns the cause of an error from the file system.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*os.PathError](err); ok {
		return pathError.Err
	}
	if linkError, ok := errors.AsType[*os.LinkError](err); ok {
		return linkError.Err
	}
	return err
}

// err returns the errors in order. The instances of a generic kernel may have repeated one.
func (r *report) err() error {
	r.list.Sort()
	r.list = slices.CompactFunc(r.list, func(a, b *scanner.Error) bool { return *a == *b })
	return r.list.Err()
}

// relative returns the path to a file from dir, unless they have only the root in common.
func relative(dir, file string) string {
	rel, err := filepath.Rel(dir, file)
	if err != nil {
		return file
	}
	separator := string(filepath.Separator)
	if ups := strings.Count(rel, ".."+separator); ups > 0 && ups == strings.Count(dir, separator) {
		return file
	}
	return rel
}

// sourcePath returns the file on disk that an ir.Pos names, in pkg or in what it imports.
func sourcePath(pkg *frontend.Package, name string) string {
	importPath, base := path.Dir(name), path.Base(name)
	if importPath == pkg.Types.Path() {
		return filepath.Join(pkg.Dir, base)
	}
	seen := map[*types.Package]bool{}
	for queue := slices.Clone(pkg.Types.Imports()); len(queue) > 0; queue = queue[1:] {
		imported := queue[0]
		if scope := imported.Scope(); imported.Path() == importPath && scope.Len() > 0 {
			sibling := pkg.Fset.PositionFor(scope.Lookup(scope.Names()[0]).Pos(), false).Filename
			return filepath.Join(filepath.Dir(sibling), base)
		}
		if !seen[imported] {
			seen[imported], queue = true, append(queue, imported.Imports()...)
		}
	}
	return name
}

// catch turns a panic in the compiler into an error that says where it happened.
func catch(doing string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error while %s, which is a bug in Volley: %v (at %s)", doing, cause, panicSite())
		}
	}()
	return work()
}

// panicSite names the innermost few callers of a panic, from a function that catch deferred.
func panicSite() string {
	const callerOfDeferred, shown = 3, 4
	callers := make([]uintptr, 4*shown)
	frames := runtime.CallersFrames(callers[:runtime.Callers(callerOfDeferred, callers)])
	var sites []string
	for more := true; more && len(sites) < shown; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			sites = append(sites, fmt.Sprintf("%s/%s:%d", path.Base(path.Dir(frame.File)), path.Base(frame.File), frame.Line))
		}
	}
	return strings.Join(sites, ", ")
}
