package frontend

import (
	"go/types"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A kind is a class of Go types that lower alike.
type kind uint8

const (
	opaqueKind kind = iota // outside the language; it has no cells, so a struct may hold it unused
	scalarKind             // a number or a bool
	complexKind
	structKind // or a tuple
	arrayKind
	sliceKind
	stringKind
	pointerKind
	funcKind
)

// The cells of a reference. A string has the first three, a pointer the first
// two and a function the first. The offset counts units of the alignment of
// what is referred to, so in a slice of numbers it counts elements.
const (
	selectorCell = iota
	offsetCell
	lenCell
	capCell
)

const selectorType = ir.I32

// A shape says how the values of a type split into cells and lie in memory.
type shape struct {
	typ         types.Type
	kind        kind
	size, align int
	count       int  // of cells, or anything above maxCells
	numbers     int  // what count would be if no array were boxed
	plain       bool // made only of numbers and bools
	boxed       bool // an array whose cells are a pointer to its elements
	hasBoxes    bool // it or some part of it is boxed

	scalar   ir.Type // of a scalar, or of each part of a complex number
	unsigned bool
	fields   []field
	length   int        // of an array
	elem     types.Type // of an array, slice, string or pointer
	element  *shape     // of an array

	cells []cell // made on demand
}

// A field is a part of a struct, a tuple or an array.
type field struct {
	name         string
	embedded     bool
	shape        *shape
	cell, offset int // where it starts
}

// A cell is one scalar of a value.
type cell struct {
	typ    ir.Type
	offset int // in bytes, for a plain shape
}

var (
	intType    = types.Typ[types.Int]
	boolType   = types.Typ[types.Bool]
	stringType = types.Typ[types.String]
)

// shapeOf returns the shape of a type that holds no type parameters.
func (l *lowerer) shapeOf(t types.Type) *shape {
	if s := l.shapes[t]; s != nil {
		return s
	}
	s := &shape{typ: t}
	l.shapes[t] = s
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok && !l.uses.object(named.Obj()) {
		panic(abandoned{})
	}
	switch u := types.Default(t).Underlying().(type) {
	case *types.Basic:
		s.setBasic(u)
	case *types.Struct:
		l.setFields(s, slices.Collect(u.Fields()))
	case *types.Tuple:
		l.setFields(s, slices.Collect(u.Variables()))
		return s
	case *types.Array:
		s.kind, s.length, s.elem, s.element = arrayKind, int(u.Len()), u.Elem(), l.shapeOf(u.Elem())
		s.count, s.plain = min(s.length, maxCells+1)*min(s.element.count, maxCells+1), s.element.plain
		s.numbers, s.hasBoxes = min(s.length, maxCells+1)*min(s.element.numbers, maxCells+1), s.element.hasBoxes && s.length > 0
	case *types.Slice:
		s.kind, s.count, s.elem = sliceKind, capCell+1, u.Elem()
	case *types.Pointer:
		s.kind, s.count, s.elem = pointerKind, offsetCell+1, u.Elem()
	case *types.Signature:
		s.kind, s.count = funcKind, selectorCell+1
	}
	if basic, ok := types.Default(t).(*types.Basic); !ok || basic.Kind() != types.UntypedNil {
		s.size, s.align = int(sizes.Sizeof(types.Default(t))), int(sizes.Alignof(types.Default(t)))
	}
	if s.kind == arrayKind {
		l.boxIfLarge(s)
	}
	return s
}

func (s *shape) setBasic(t *types.Basic) {
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		s.scalar = ir.Bool
	case info&types.IsInteger != 0:
		s.scalar, s.unsigned = ir.IntOfSize(int(sizes.Sizeof(t))), info&types.IsUnsigned != 0
	case t.Kind() == types.Float32 || t.Kind() == types.Complex64:
		s.scalar = ir.F32
	case t.Kind() == types.Float64 || t.Kind() == types.Complex128:
		s.scalar = ir.F64
	case info&types.IsString != 0:
		s.kind, s.count, s.elem = stringKind, lenCell+1, types.Typ[types.Byte]
		return
	default:
		return
	}
	s.kind, s.count, s.plain = scalarKind, 1, true
	if t.Info()&types.IsComplex != 0 {
		s.kind, s.count = complexKind, 2
	}
	s.numbers = s.count
}

func (l *lowerer) setFields(s *shape, variables []*types.Var) {
	s.kind, s.plain = structKind, true
	for _, v := range variables {
		f := field{name: v.Name(), embedded: v.Embedded(), shape: l.shapeOf(v.Type()), cell: s.count}
		s.fields = append(s.fields, f)
		s.count += min(f.shape.count, maxCells+1)
		s.numbers += min(f.shape.numbers, maxCells+1)
		s.plain, s.hasBoxes = s.plain && f.shape.plain, s.hasBoxes || f.shape.hasBoxes
	}
	if _, isStruct := s.typ.Underlying().(*types.Struct); isStruct {
		for i, offset := range sizes.Offsetsof(variables) {
			s.fields[i].offset = int(offset)
		}
	}
}

// cellsOf lists a shape's cells. It gives up on the kernel if they are too many.
func (l *lowerer) cellsOf(s *shape) []cell {
	if s.count > maxCells {
		l.abandon("%s is too large for a variable: the limit is %d numbers outside large arrays of numbers; keep the data in a slice", l.typeName(s.typ), maxCells)
	}
	if s.cells == nil {
		s.cells = s.appendCells(nil, 0)
	}
	return s.cells
}

func (s *shape) appendCells(cells []cell, offset int) []cell {
	switch {
	case s.count == 0:
	case s.kind == structKind:
		for _, f := range s.fields {
			cells = f.shape.appendCells(cells, offset+f.offset)
		}
	case s.kind == arrayKind && !s.boxed:
		for i := range s.length {
			cells = s.element.appendCells(cells, offset+i*s.element.size)
		}
	case s.plain && !s.boxed:
		for part := range s.count {
			cells = append(cells, cell{s.scalar, offset + part*s.scalar.Size()})
		}
	default:
		cells = append(cells, cell{typ: selectorType})
		for range s.count - 1 {
			cells = append(cells, cell{typ: ir.I64})
		}
	}
	return cells
}

// parts is the number of fields of a struct, or of elements of an array.
func (s *shape) parts() int { return len(s.fields) + s.length }

// part returns a field of a struct or an element of an array.
func (s *shape) part(number int) field {
	if s.kind == structKind {
		return s.fields[number]
	}
	return field{shape: s.element, cell: number * s.element.count, offset: number * s.element.size}
}

// of returns the field's cells within those of its struct.
func (f field) of(v value) value { return v[f.cell:][:f.shape.count] }

// inMemory is the type that holds a cell in a buffer or in a total.
func (c cell) inMemory() ir.Type {
	if c.typ == ir.Bool {
		return ir.I8
	}
	return c.typ
}
