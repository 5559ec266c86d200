package frontend

import (
	"encoding/binary"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/stale"
)

// maxTableBytes bounds a table that is copied into generated code.
const maxTableBytes = 1 << 20

// constantTable returns a copy of a variable that launchers cannot name, if it
// is unexported, starts as a constant and is never changed. Otherwise it returns nil.
func (l *lowerer) constantTable(v *types.Var) *region {
	d := l.program.decls[v.Pos()]
	initial, bytes := l.unchanged(v)
	if initial == nil || !l.uses.within(d.source, initial) {
		return nil
	}
	l.uses.survey(d.source, stale.Mentions(v.Name()))
	r := l.newRegion(bufferRegion, v.Pkg().Name()+"."+v.Name())
	r.text, r.buffer, r.isArray = string(bytes), -1, true
	return r
}

// unchanged returns the initial value of a variable, also as it lies in memory, if it is such as constantTable needs.
func (l *lowerer) unchanged(v *types.Var) (initial ast.Expr, bytes []byte) {
	d, s := l.program.decls[v.Pos()], l.shapeOf(v.Type())
	if v.Exported() || !s.plain || s.size > maxTableBytes {
		return nil, nil
	}
	// Package math takes the addresses of its tables only to read them.
	spec := d.node.(*ast.ValueSpec)
	if len(spec.Values) != len(spec.Names) || s.hasPointerMethods() || v.Pkg().Path() != "math" && d.source.mayChange(v.Name()) {
		return nil, nil
	}
	initial, bytes = spec.Values[slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return name.Pos() == v.Pos() })], make([]byte, s.size)
	if !l.encode(bytes, initial, s) {
		return nil, nil
	}
	return initial, bytes
}

// guessUnchanged notes the usual values of the scalars of a variable that lies at some offset in the argument block.
func (l *lowerer) guessUnchanged(v *types.Var, scalars []ir.Scalar, offset int) {
	if len(scalars) == 0 {
		return
	}
	initial, bytes := l.unchanged(v)
	for i := 0; initial != nil && i < len(scalars); i++ {
		var word [8]byte
		copy(word[:scalars[i].Type.Size()], bytes[scalars[i].Offset-offset:])
		scalars[i].Usual = new(ir.Canonical(scalars[i].Type, binary.LittleEndian.Uint64(word[:])))
	}
}

// encode writes a constant, or a literal of constants, as it lies in memory.
func (l *lowerer) encode(bytes []byte, e ast.Expr, s *shape) bool {
	if c := l.program.info.Types[e].Value; c != nil {
		for i, part := range l.constant(c, s) {
			size := s.scalar.Size()
			copy(bytes[i*size:][:size], binary.LittleEndian.AppendUint64(nil, part.node.Imm))
		}
		return true
	}
	literal, ok := ast.Unparen(e).(*ast.CompositeLit)
	return ok && l.encodeParts(bytes, literal, s)
}

func (l *lowerer) encodeParts(bytes []byte, literal *ast.CompositeLit, s *shape) bool {
	return !slices.ContainsFunc(l.literalParts(literal, s), func(part literalPart) bool {
		return !l.encode(bytes[part.offset:], part.expr, part.shape)
	})
}

// hasPointerMethods reports whether a method call could change any part of a value.
func (s *shape) hasPointerMethods() bool {
	return types.NewMethodSet(types.NewPointer(s.typ)).Len() > types.NewMethodSet(s.typ).Len() ||
		s.element != nil && s.element.hasPointerMethods() ||
		slices.ContainsFunc(s.fields, func(f field) bool { return f.shape.hasPointerMethods() })
}

// mayChange reports whether the package variable of a name may be assigned, sliced or
// addressed, in whole or in part, anywhere in src.
func (src *source) mayChange(name string) bool {
	if src.changed == nil {
		src.changed = map[string]bool{}
		trees := slices.Clone(src.unchecked)
		for _, file := range src.files {
			trees = append(trees, file)
		}
		for _, tree := range trees {
			src.noteChanges(tree, nil)
		}
	}
	return src.changed[name]
}

// noteChanges passes over the names that plainly are parameters or local variables. The code need not have types.
func (src *source) noteChanges(tree ast.Node, locals []string) {
	ast.Inspect(tree, func(n ast.Node) bool {
		for _, e := range changedBy(n) {
			if name := rootName(e); !slices.Contains(locals, name) {
				src.changed[name] = true
			}
		}
		switch n := n.(type) {
		case *ast.FuncDecl:
			src.noteChangesIn(n.Body, slices.Concat(locals, fieldNames(n.Recv, n.Type.Params, n.Type.Results)))
		case *ast.FuncLit:
			src.noteChangesIn(n.Body, slices.Concat(locals, fieldNames(n.Type.Params, n.Type.Results)))
		case *ast.BlockStmt:
			src.noteChangesIn(n, slices.Clip(locals))
		default:
			return true
		}
		return false
	})
}

func (src *source) noteChangesIn(block *ast.BlockStmt, locals []string) {
	if block == nil {
		return
	}
	for _, s := range block.List {
		src.noteChanges(s, locals)
		if define, ok := s.(*ast.AssignStmt); ok && define.Tok == token.DEFINE {
			for _, e := range define.Lhs {
				locals = append(locals, rootName(e))
			}
		}
	}
}

func fieldNames(lists ...*ast.FieldList) (names []string) {
	for _, list := range lists {
		for i := 0; list != nil && i < len(list.List); i++ {
			for _, name := range list.List[i].Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

// changedBy returns the operands that n writes, or makes a reference to.
func changedBy(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE {
			return n.Lhs
		}
	case *ast.RangeStmt:
		if n.Tok == token.ASSIGN {
			return []ast.Expr{n.Key, n.Value}
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return []ast.Expr{n.X}
		}
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.SliceExpr:
		return []ast.Expr{n.X}
	}
	return nil
}

// rootName returns the name of the variable that e is a part of, if there is one.
func rootName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.IndexExpr:
		return rootName(e.X)
	case *ast.SelectorExpr:
		return rootName(e.X)
	}
	return ""
}
