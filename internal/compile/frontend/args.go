package frontend

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// An argPart is a field of the argument block, or a part of one.
type argPart struct {
	name   string
	offset int
	path   []int
}

func (a argPart) inner(suffix string, number, offset int) argPart {
	return argPart{a.name + suffix, a.offset + offset, append(slices.Clone(a.path), number)}
}

// addArg appends a field to the argument block.
func (l *lowerer) addArg(name string, arg Arg) argPart {
	s := l.shapeOf(arg.Type)
	offset := (l.blockSize + s.align - 1) / s.align * s.align
	l.blockSize = offset + s.size
	arg.Offset, arg.End = offset, l.blockSize
	l.kernel.Args = append(l.kernel.Args, arg)
	return argPart{name, offset, []int{len(l.kernel.Args) - 1}}
}

// bindParams lays out the parameters and returns their values, the Item's first.
func (l *lowerer) bindParams() []value {
	k := l.kernel
	parts := make([]argPart, len(k.Params))
	for i, param := range k.Params {
		name := param.Name()
		if name == "" || name == "_" {
			name = fmt.Sprintf("parameter %d", i+1)
		}
		parts[i] = l.addArg(name, Arg{Type: param.Type(), Param: i, Local: isLocal(param.Type())})
	}
	args := []value{l.item()}
	for i, param := range k.Params {
		l.moveTo(param.Pos())
		switch s := l.shapeOf(param.Type()); {
		case k.Args[i].Local:
			args = append(args, l.bindLocal(parts[i].name, s))
			continue
		case s.kind == funcKind:
			l.refuse("a kernel cannot take a function; call it by name, or choose among functions with a number")
		default:
			l.admits(s)
		}
		args = append(args, l.bindArg(parts[i], k.Args[i]))
	}
	l.moveTo(k.Func.Pos())
	return args
}

// item returns the kernel's volley.Item.
func (l *lowerer) item() value {
	s := l.shapeOf(l.kernel.Func.Signature().Params().At(0).Type())
	v := l.zero(s)
	for _, f := range s.fields {
		for axis, name := range []string{"X", "Y", "Z"} {
			switch f.name {
			case name:
				v[f.cell].node = l.Leaf(ir.Item, ir.I64, uint64(axis))
			case "size":
				v[f.cell+axis].node = l.Leaf(ir.Size, ir.I64, uint64(axis))
			}
		}
	}
	return v
}

// bindArg returns the value of a whole parameter or package variable. What a
// pointer refers to becomes one more field.
func (l *lowerer) bindArg(part argPart, arg Arg) value {
	s := l.shapeOf(arg.Type)
	if s.kind == pointerKind {
		arg.Type, arg.Deref = s.elem, true
		pointee := l.bindObject(part.name, arg)
		if pointee.kind == fixedRegion {
			pointee.freeze(fmt.Sprintf("a kernel cannot write through the pointer %s; write to an element of a slice, or return the value with reduce=", part.name))
		}
		return l.whole(pointee, l.shapeOf(s.elem)).address()
	}
	v := l.bindPart(part, s)
	if s.kind == sliceKind {
		v[selectorCell].targets[0].region.origin = &arg
	}
	return v
}

// maxScalarTable is the most numbers in a package-level array that is copied for each launch, if constants index it.
const maxScalarTable = 64

// bindObject passes a package variable, or what a pointer argument refers to.
func (l *lowerer) bindObject(name string, arg Arg) *region {
	s := l.shapeOf(arg.Type)
	if s.kind == arrayKind && s.plain && (arg.Deref || s.boxed || s.numbers > maxScalarTable) {
		arg.Type, arg.Slice = types.NewSlice(s.elem), true
		r := l.newBuffer(l.addArg(name, arg), s.elem)
		r.isArray = true
		if !arg.Deref {
			r.table = s
		}
		return r
	}
	r := l.newRegion(fixedRegion, name)
	if part := l.addArg(name, arg); arg.Deref {
		r.contents = l.bindPart(part, s)
	} else {
		r.contents = l.bindArg(part, arg)
	}
	return r
}

// bindPart enters the scalars and buffers of a part of the block in the
// kernel's tables, and returns its value.
func (l *lowerer) bindPart(part argPart, s *shape) value {
	var v value
	l.cellsOf(s)
	switch {
	case s.count == 0:
	case s.boxed:
		v = l.bindBox(part, s)
	case s.kind == scalarKind:
		v = l.newScalar(part, s.scalar)
	case s.kind == complexKind:
		v = append(l.newScalar(part.inner(".real", 0, 0), s.scalar), l.newScalar(part.inner(".imag", 1, s.size/2), s.scalar)...)
	case s.kind == structKind:
		for i, f := range s.fields {
			switch {
			case f.name == "_":
				v = append(v, l.zero(f.shape)...)
			case f.embedded && f.shape.kind == structKind:
				v = append(v, l.bindPart(part.inner("", i, f.offset), f.shape)...)
			default:
				v = append(v, l.bindPart(part.inner("."+f.name, i, f.offset), f.shape)...)
			}
		}
	case s.kind == arrayKind:
		for i := range s.length {
			v = append(v, l.bindPart(part.inner(fmt.Sprintf("[%d]", i), i, i*s.element.size), s.element)...)
		}
	case s.kind == sliceKind || s.kind == stringKind:
		r := l.newBuffer(part, s.elem)
		v = value{l.selectorOf(r), {node: l.int(0)}, {node: l.Leaf(ir.Len, ir.I64, uint64(r.buffer))}}
		if s.kind == sliceKind {
			v = append(v, scalar{node: l.Leaf(ir.Cap, ir.I64, uint64(r.buffer))})
		}
	default:
		v = l.zero(s)
		v[selectorCell] = l.selectorOf(l.newRegion(foreignRegion, part.name))
	}
	return v
}

// bindBox returns the value of a boxed array that lies in the block. Its last
// element is bound too, so that the launch checks where it is.
func (l *lowerer) bindBox(part argPart, s *shape) value {
	last := s.length - 1
	l.bindPart(part.inner(fmt.Sprintf("[%d]", last), last, last*s.element.size), s.element)
	r := l.newMemory(part.name, ir.Global, s)
	r.field, r.start, r.frozen = part.path[0], part.offset-l.kernel.Args[part.path[0]].Offset, "a kernel cannot write the argument "+part.name
	return l.whole(r, s).address()
}

// freeze makes a region read-only, with the arrays that lie in it.
func (r *region) freeze(reason string) {
	r.frozen = reason
	for _, x := range r.contents {
		for _, t := range x.targets {
			if t.region.holds != nil {
				t.region.frozen = reason
			}
		}
	}
}

func (l *lowerer) newScalar(part argPart, t ir.Type) value {
	k := l.kernel.IR
	k.Scalars = append(k.Scalars, ir.Scalar{Name: part.name, Type: t, Offset: part.offset, Path: part.path})
	return valueOf(l.Leaf(ir.Arg, t, uint64(len(k.Scalars)-1)))
}

func (l *lowerer) newBuffer(part argPart, elem types.Type) *region {
	r := l.newRegion(bufferRegion, part.name)
	r.buffer = l.addBuffer(part, elem)
	return r
}

func (l *lowerer) addBuffer(part argPart, elem types.Type) int {
	k := l.kernel.IR
	k.Buffers = append(k.Buffers, ir.Buffer{Name: part.name, ElemSize: int(sizes.Sizeof(elem)), Offset: part.offset, Path: part.path})
	return len(k.Buffers) - 1
}

// text returns the region that holds some constant bytes.
func (l *lowerer) text(text string) *region {
	r := l.texts[text]
	if r == nil {
		r = l.newRegion(bufferRegion, fmt.Sprintf("constant %d", len(l.texts)+1))
		r.text, r.buffer = text, -1
		l.texts[text] = r
	}
	return r
}

// isNilBuffer tests whether the slice that a buffer came from is nil.
func (l *lowerer) isNilBuffer(r *region) *ir.Node {
	if r.isNil == nil {
		arg := *r.origin
		arg.Type, arg.IsNil = boolType, true
		r.isNil = l.newScalar(l.addArg(r.name+" == nil", arg), ir.Bool).node()
	}
	return r.isNil
}

// packageVariable returns the region of a package-level variable.
func (l *lowerer) packageVariable(v *types.Var) *region {
	if r := l.variables[v]; r != nil {
		return r
	}
	name := v.Name()
	if v.Pkg() != l.kernel.Func.Pkg() {
		name = v.Pkg().Name() + "." + name
	}
	var r *region
	if v.Pkg() == l.kernel.Func.Pkg() || v.Exported() && CanImport(l.kernel.Func.Pkg(), v.Pkg()) {
		scalars, block := len(l.kernel.IR.Scalars), len(l.kernel.Args)
		r = l.bindObject(name, Arg{Type: v.Type(), Variable: v})
		l.guessUnchanged(v, l.kernel.IR.Scalars[scalars:], l.kernel.Args[block].Offset)
	} else if r = l.constantTable(v); r == nil {
		l.refuse("the launcher cannot read the variable %s from this package; pass its value as an argument, or export it from a package that this one may import", name)
		return l.newRegion(foreignRegion, name)
	}
	r.freeze(fmt.Sprintf("a kernel cannot write the package variable %s; write to an element of a slice, or return the value with reduce=", name))
	l.variables[v] = r
	return r
}

// CanImport reports whether Go's rule for internal packages lets one package import another.
func CanImport(from, to *types.Package) bool {
	folder := from.Path()
	if strings.HasSuffix(from.Name(), "_test") {
		folder = strings.TrimSuffix(folder, "_test")
	}
	end := strings.LastIndex("/"+to.Path()+"/", "/internal/")
	return end < 0 || end > 0 && strings.HasPrefix(folder+"/", to.Path()[:end])
}
