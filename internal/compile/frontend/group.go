package frontend

import (
	"go/types"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// isLocal reports whether t is a volley.Local, or an alias of one.
func isLocal(t types.Type) bool {
	alias, ok := t.(*types.Alias)
	return ok && (isVolleyType(alias, "Local") || isLocal(alias.Rhs()))
}

// bindLocal returns the value of a volley.Local parameter.
func (l *lowerer) bindLocal(name string, pointer *shape) value {
	s := l.shapeOf(pointer.elem)
	if !l.hasGroups() {
		l.refuse("local memory needs a work-group; add group=64 or the like to the directive")
	} else if !s.plain {
		l.refuse("local memory holds only numbers and bools, and arrays and structs of them, not %s; keep indexes there instead", l.typeName(s.typ))
	}
	r := l.newMemory(name, ir.Local, s)
	r.buffer = l.addScratch(r)
	return l.whole(r, s).address()
}

func (l *lowerer) hasGroups() bool { return l.kernel.Group != [3]int{} }

// groupMethod lowers a call of one of Item's methods that concern the work-group.
func (l *lowerer) groupMethod(fn *types.Func, args []value) (_ value, ok bool) {
	if receiver := fn.Signature().Recv(); receiver == nil || !isVolleyType(receiver.Type(), "Item") {
		return nil, false
	}
	switch fn.Name() {
	case "Local":
		return l.groupIndex(ir.InGroup, func(uint64) *ir.Node { return l.int(0) }), true
	case "Group":
		return l.groupIndex(ir.Group, func(axis uint64) *ir.Node {
			return l.Op(ir.Sub, args[0][axis].node, l.Leaf(ir.Origin, ir.I64, axis))
		}), true
	case "Barrier":
		if !l.hasGroups() {
			l.refuse("a barrier needs a work-group; add group=64 or the like to the directive, or use one launch for each phase")
		}
		l.Append(l.New(ir.Barrier, ir.Void))
	case "Fence":
		l.Append(l.New(ir.Fence, ir.Void))
	default:
		return nil, false
	}
	return nil, true
}

// groupIndex returns a volley.Index of leaves, or of what they come to along an
// axis where each item is alone.
func (l *lowerer) groupIndex(leaf ir.Op, alone func(axis uint64) *ir.Node) value {
	index := make(value, 3)
	for axis := range uint64(len(index)) {
		if index[axis].node = l.Leaf(leaf, ir.I64, axis); l.kernel.Group[axis] <= 1 {
			index[axis].node = alone(axis)
		}
	}
	return index
}
