package launcher

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/frontend"
)

// typeName writes a type as the kernel's package must, or refuses the kernel.
func (w *kernelWriter) typeName(t types.Type) string {
	if obstacle := w.obstacle(t); obstacle != "" {
		w.refuse("its launcher cannot name the type %s, because %s; use a type that this package can name", t, obstacle)
	}
	return types.TypeString(t, w.qualifier)
}

// objectName writes a package-level function or variable, or refuses the kernel.
func (w *kernelWriter) objectName(object types.Object) string {
	if obstacle := w.hidden(object); obstacle != "" {
		w.refuse("its launcher cannot reach %s, because %s; pass the value as a parameter", object.Name(), obstacle)
	}
	if qualifier := w.qualifier(object.Pkg()); qualifier != "" {
		return qualifier + "." + object.Name()
	}
	return object.Name()
}

func (w *kernelWriter) qualifier(pkg *types.Package) string {
	if pkg.Path() == w.file.names.pkg.Path() {
		return ""
	}
	return w.file.use(pkg.Path(), pkg.Name())
}

// hidden says why the kernel's package cannot name an object, if it cannot.
func (w *kernelWriter) hidden(object types.Object) (obstacle string) {
	names, pkg := w.file.names, object.Pkg()
	switch {
	case pkg == nil:
		return w.shadowed(object.Name())
	case pkg.Path() == names.pkg.Path():
		return ""
	case !object.Exported():
		return fmt.Sprintf("package %s does not export %s", pkg.Path(), object.Name())
	case object.Parent() != nil && !frontend.CanImport(names.pkg, pkg):
		return fmt.Sprintf("package %s is internal", pkg.Path())
	}
	return ""
}

func (w *kernelWriter) shadowed(predeclared string) (obstacle string) {
	if w.file.names.users[predeclared] {
		return "this package redeclares " + predeclared
	}
	return ""
}

// obstacle says why the kernel's package cannot write a type, if it cannot.
func (w *kernelWriter) obstacle(t types.Type) string {
	var parts []types.Type
	switch t := t.(type) {
	case *types.Basic:
		return w.shadowed(t.Name())
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if obstacle := w.hidden(t.Obj()); obstacle != "" {
			return obstacle
		}
		for arg := range t.TypeArgs().Types() {
			parts = append(parts, arg)
		}
	case *types.Struct:
		for field := range t.Fields() {
			if obstacle := w.hidden(field); obstacle != "" {
				return obstacle
			}
			parts = append(parts, field.Type())
		}
	case interface{ Elem() types.Type }:
		parts = append(parts, t.Elem())
	}
	for _, part := range parts {
		if obstacle := w.obstacle(part); obstacle != "" {
			return obstacle
		}
	}
	return ""
}

// fieldShape is the Shape of the launch.Field at a path in a struct.
func fieldShape(t types.Type, path []int) string {
	var names strings.Builder
	for _, i := range path {
		switch u := t.Underlying().(type) {
		case *types.Struct:
			names.WriteString("." + u.Field(i).Name())
			t = u.Field(i).Type()
		case *types.Array:
			t = u.Elem()
		case *types.Basic: // a part of a complex number
			t = types.Typ[types.Float64]
			if u.Kind() == types.Complex64 {
				t = types.Typ[types.Float32]
			}
		}
	}
	return names.String() + " " + shape(t, true)
}

// shape describes a type's memory in the words that package launch finds by reflection.
func shape(t types.Type, top bool) string {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, field.Name()+" "+shape(field.Type(), false))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), shape(t.Elem(), false))
	case *types.Slice:
		if top {
			return "[]" + shape(t.Elem(), false)
		}
		return "slice"
	case *types.Interface:
		return "interface"
	case *types.Basic:
		if t.Kind() != types.UnsafePointer {
			return types.Typ[t.Kind()].Name()
		}
	}
	return "pointer"
}
