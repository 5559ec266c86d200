package frontend

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/volley-hpc/volley/internal/compile/frontend/prelude"
	"github.com/volley-hpc/volley/internal/elementary"
)

const volleyPath = "github.com/volley-hpc/volley"

var sizes = types.SizesFor("gc", "amd64")

// A program is the packages of one view, each parsed and checked on demand.
type program struct {
	fset       *token.FileSet
	config     Config
	roots      []*packages.Package
	sources    map[string]*source // by ID
	info       *types.Info
	decls      map[token.Pos]*declaration // by the position of the name
	refusals   scanner.ErrorList
	typeErrors int // how many of the refusals, repeats included, are Go's own

	prelude, elementary *source // which the compiler carries
}

// A source is one package of a program.
type source struct {
	listed    *packages.Package
	embedded  bool // in the compiler
	parsed    bool
	files     []*ast.File
	names     map[string][]*declaration // at package level
	methods   map[string][]*declaration // by the name of the receiver's type
	ignored   []*ast.File               // for other builds; nil until they are needed
	launchers map[string]bool           // declared so far
	changed   map[string]bool           // see mayChange; nil until it is needed

	types     *types.Package
	checking  bool
	unchecked []ast.Node // the functions whose bodies were taken out of files
	syntax    scanner.ErrorList
	errors    []types.Error
}

// A declaration is a function, a method, a type, a line of variables or a group
// of constants.
type declaration struct {
	source  *source
	file    *ast.File
	node    ast.Node
	names   []*ast.Ident
	reached bool
}

func newProgram(fset *token.FileSet, config Config, roots []*packages.Package) *program {
	p := &program{
		fset:    fset,
		config:  config,
		roots:   roots,
		sources: map[string]*source{},
		decls:   map[token.Pos]*declaration{},
		info: &types.Info{
			Types:      map[ast.Expr]types.TypeAndValue{},
			Defs:       map[*ast.Ident]types.Object{},
			Uses:       map[*ast.Ident]types.Object{},
			Instances:  map[*ast.Ident]types.Instance{},
			Selections: map[*ast.SelectorExpr]*types.Selection{},
		},
	}
	for listed := range packages.Postorder(roots) {
		p.sources[listed.ID] = &source{listed: listed, launchers: map[string]bool{}}
	}
	p.prelude = p.embed(preludePath, "prelude", prelude.Source)
	p.elementary = p.embed(elementaryPath, "elementary", elementary.Source)
	return p
}

func (p *program) refuse(pos token.Pos, format string, args ...any) {
	p.refusals.Add(p.position(pos), fmt.Sprintf(format, args...))
}

// position ignores line directives, so that it names a file that exists.
func (p *program) position(pos token.Pos) token.Position { return p.fset.PositionFor(pos, false) }

// comparePos orders positions by file name and offset. Files are parsed in
// parallel, so the positions themselves have no fixed order.
func (p *program) comparePos(a, b token.Pos) int {
	x, y := p.position(a), p.position(b)
	return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Offset, y.Offset))
}

// root returns the package that was listed for a folder and a scope, or nil.
func (p *program) root(dir string, scope Scope) *source {
	for _, listed := range p.roots {
		if inScope(listed, dir, scope) {
			return p.sources[listed.ID]
		}
	}
	return nil
}

// fileOf returns the file of src that has a path, or nil.
func (p *program) fileOf(src *source, path string) *ast.File {
	if src == nil {
		return nil
	}
	p.parse(src)
	for _, file := range src.files {
		if p.fset.File(file.FileStart).Name() == path {
			return file
		}
	}
	return nil
}

// ignoredFiles returns the files of src that are for other builds.
func (p *program) ignoredFiles(src *source) []*ast.File {
	if src.ignored == nil {
		src.ignored = []*ast.File{}
		for _, path := range slices.Sorted(slices.Values(src.listed.IgnoredFiles)) {
			if !isGoFile(path) {
				continue
			}
			if file, _ := p.parseFile(path); file != nil { // its errors show in its own build
				src.ignored = append(src.ignored, file)
			}
		}
	}
	return src.ignored
}

// parseFile returns as much of a file as it can make out, or nil. It leaves out
// Volley's output, which may be stale.
func (p *program) parseFile(filename string) (*ast.File, scanner.ErrorList) {
	text, err := p.config.read(filename)
	if err != nil {
		return nil, scanner.ErrorList{{Pos: token.Position{Filename: filename}, Msg: err.Error()}}
	}
	if IsOutput(filename, text) {
		return nil, nil
	}
	file, err := parser.ParseFile(p.fset, filename, text, parser.ParseComments|parser.SkipObjectResolution)
	return file, syntaxErrors(err)
}

// parse reads a package's files, unless it has already.
func (p *program) parse(src *source) {
	if src.parsed {
		return
	}
	src.parsed = true
	names := slices.Sorted(slices.Values(src.listed.GoFiles))
	files, problems := make([]*ast.File, len(names)), make([]scanner.ErrorList, len(names))
	var parsers sync.WaitGroup
	for i, name := range names {
		parsers.Go(func() { files[i], problems[i] = p.parseFile(name) })
	}
	parsers.Wait()
	src.syntax = slices.Concat(problems...)
	for _, file := range files {
		if file != nil {
			p.index(src, file)
		}
	}
}

// index adds a file and its declarations to src.
func (p *program) index(src *source, file *ast.File) {
	if src.files == nil {
		src.names, src.methods = map[string][]*declaration{}, map[string][]*declaration{}
	}
	src.files, src.changed = append(src.files, file), nil
	for _, d := range declarationsOf(file) {
		d.source = src
		for _, name := range d.names {
			p.decls[name.Pos()] = d
			if fn, ok := d.node.(*ast.FuncDecl); ok && fn.Recv != nil {
				src.methods[receiverName(fn)] = append(src.methods[receiverName(fn)], d)
			} else if name.Name != "_" {
				src.names[name.Name] = append(src.names[name.Name], d)
			}
		}
	}
}

func declarationsOf(file *ast.File) (all []*declaration) {
	add := func(node ast.Node, names ...*ast.Ident) {
		all = append(all, &declaration{file: file, node: node, names: names})
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			add(decl, decl.Name)
		case *ast.GenDecl:
			var constants []*ast.Ident // one may repeat the expression of another
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					add(spec, spec.Name)
				case *ast.ValueSpec:
					if decl.Tok == token.CONST {
						constants = append(constants, spec.Names...)
					} else {
						add(spec, spec.Names...)
					}
				}
			}
			add(decl, constants...)
		}
	}
	return all
}

func receiverName(method *ast.FuncDecl) string {
	for _, field := range method.Recv.List {
		for n := range ast.Preorder(field.Type) {
			if name, ok := n.(*ast.Ident); ok {
				return name.Name
			}
		}
	}
	return ""
}

// imported returns the package that src knows by the given path, or nil.
func (p *program) imported(src *source, path string) *source {
	if listed := src.listed.Imports[path]; listed != nil {
		return p.sources[listed.ID]
	}
	return nil
}

// check type-checks src, less the bodies of functions that no kernel reaches.
// It keeps the errors, which matter only in declarations that a kernel uses.
func (p *program) check(src *source) *types.Package {
	if src.types != nil {
		return src.types
	}
	for _, file := range src.files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil && !p.decls[fn.Name.Pos()].reached {
				src.unchecked, fn.Body = append(src.unchecked, new(*fn)), nil
			}
		}
	}
	config := types.Config{
		Importer:    importer{p, src},
		FakeImportC: true,
		Sizes:       sizes,
		Error: func(err error) {
			if typeError, ok := errors.AsType[types.Error](err); ok {
				src.errors = append(src.errors, typeError)
			}
		},
	}
	src.checking = true
	src.types, _ = config.Check(src.listed.PkgPath, p.fset, src.files, p.info)
	src.checking = false
	return src.types
}

// An importer gives an empty package for each that no kernel reaches.
type importer struct {
	program *program
	from    *source
}

func (i importer) Import(path string) (*types.Package, error) {
	src := i.program.imported(i.from, path)
	switch {
	case path == "unsafe":
		return types.Unsafe, nil
	case src != nil && len(src.listed.GoFiles) == 0 && len(src.listed.Errors) > 0:
		return nil, errors.New(src.listed.Errors[0].Msg)
	case src == nil || src.checking:
		return nil, errors.New("it is missing, or part of an import cycle")
	case src.parsed:
		return i.program.check(src), nil
	}
	empty := types.NewPackage(src.listed.PkgPath, src.listed.Name)
	empty.MarkComplete()
	return empty, nil
}

// isLibrary reports whether src is code that the user cannot edit: the standard
// library, what the compiler carries, or a module from the module cache.
func (src *source) isLibrary() bool {
	module := src.listed.Module
	if module == nil {
		return src.listed.PkgPath != "command-line-arguments"
	}
	return !module.Main && module.Replace == nil
}
