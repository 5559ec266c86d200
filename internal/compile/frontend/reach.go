package frontend

import (
	"go/ast"
	"slices"
	"strconv"
)

// A reacher finds, by names alone, a superset of the declarations that kernels
// use. Only their packages are parsed, and only their bodies checked, so the
// time to load does not depend on what else a package imports.
type reacher struct {
	program  *program
	pending  []*declaration
	selected map[string]bool           // names seen after a dot or in an interface
	waiting  map[string][]*declaration // methods of reached types, until they are selected
}

func (p *program) reach(kernels []markedFunc) {
	if len(kernels) == 0 {
		return
	}
	r := reacher{program: p, selected: map[string]bool{}, waiting: map[string][]*declaration{}}
	for _, src := range []*source{p.prelude, p.elementary} {
		for name := range src.names {
			r.name(src, name)
		}
	}
	for _, kernel := range kernels {
		d := p.decls[kernel.decl.Name.Pos()]
		r.add(d)
		r.name(d.source, kernel.directive.reduce)
		for _, name := range kernel.directive.types {
			r.name(d.source, name)
		}
	}
	for len(r.pending) > 0 {
		d := r.pending[0]
		r.pending = r.pending[1:]
		r.scan(d)
	}
	p.check(p.prelude)
	p.check(p.elementary)
}

func (r *reacher) add(d *declaration) {
	if !d.reached {
		d.reached = true
		r.pending = append(r.pending, d)
	}
}

// name reaches a package-level name.
func (r *reacher) name(src *source, name string) {
	r.program.parse(src)
	for _, d := range src.names[name] {
		r.add(d)
	}
}

func (r *reacher) selector(name string) {
	r.selected[name] = true
	for _, method := range r.waiting[name] {
		r.add(method)
	}
	delete(r.waiting, name)
}

func (r *reacher) scan(d *declaration) {
	if spec, ok := d.node.(*ast.TypeSpec); ok {
		r.methodsOf(d.source, spec.Name.Name)
	}
	if fn, ok := d.node.(*ast.FuncDecl); ok && slices.Contains(printingPackages, d.source.listed.PkgPath) {
		fn.Body = nil // it is never inlined, and would reach much of the standard library
	}
	imports := r.program.importsOf(d)
	for n := range ast.Preorder(d.node) {
		switch n := n.(type) {
		case *ast.Ident:
			r.name(d.source, n.Name)
			for _, src := range imports["."] {
				r.name(src, n.Name)
			}
		case *ast.SelectorExpr:
			r.selector(n.Sel.Name)
			if qualifier, ok := n.X.(*ast.Ident); ok {
				for _, src := range imports[qualifier.Name] {
					r.name(src, n.Sel.Name)
				}
			}
		case *ast.InterfaceType:
			for _, method := range n.Methods.List {
				for _, name := range method.Names {
					r.selector(name.Name)
				}
			}
		}
	}
}

// methodsOf reaches the methods of a type, whichever alias they are declared on.
func (r *reacher) methodsOf(src *source, typeName string) {
	for receiver, methods := range src.methods {
		if receiver != typeName && !src.isAlias(receiver) {
			continue
		}
		for _, method := range methods {
			if name := method.node.(*ast.FuncDecl).Name.Name; r.selected[name] {
				r.add(method)
			} else {
				r.waiting[name] = append(r.waiting[name], method)
			}
		}
	}
}

func (src *source) isAlias(name string) bool {
	for _, d := range src.names[name] {
		if spec, ok := d.node.(*ast.TypeSpec); ok && spec.Assign.IsValid() {
			return true
		}
	}
	return false
}

// importsOf returns the packages that d's file imports, by their names there.
func (p *program) importsOf(d *declaration) map[string][]*source {
	imports := map[string][]*source{}
	for _, spec := range d.file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if src := p.imported(d.source, path); src != nil && path != "unsafe" {
			name := src.listed.Name
			if spec.Name != nil {
				name = spec.Name.Name
			}
			imports[name] = append(imports[name], src)
		}
	}
	return imports
}
