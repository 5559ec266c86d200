package frontend

import (
	"go/types"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// atomicOps gives the Combine of each atomic function, by its name less the type.
var atomicOps = map[string]ir.Op{
	"Load": ir.Load, "Store": ir.Store, "Swap": ir.Store, "CompareAndSwap": ir.Eq,
	"Add": ir.Add, "And": ir.And, "Or": ir.Or, "Min": ir.Min, "Max": ir.Max,
}

// atomicCall lowers a function of sync/atomic or vatomic. Methods of the typed
// values are inlined, and end in those.
func (l *lowerer) atomicCall(fn *types.Func, typeArgs []types.Type, args []value, result *shape) (_ value, ok bool) {
	if path := fn.Pkg().Path(); path != "sync/atomic" && path != volleyPath+"/vatomic" || fn.Signature().Recv() != nil || !fn.Exported() {
		return nil, false
	}
	pointer := l.shapeOf(newSubstitution(fn, typeArgs).apply(fn.Signature().Params().At(0).Type()))
	p := l.deref(args[0], pointer)
	if !l.admits(p.shape) {
		return l.zero(result), true
	}
	name, _, _ := strings.Cut(strings.Replace(fn.Name(), "Uint", "Int", 1), "Int")
	op, operands := signed(atomicOps[name], p.shape.unsigned), args[1:]
	old := l.writeTargets(p, p.shape, func(ts targets) value { return valueOf(l.atomic(op, ts, p, operands)) }).node()
	switch {
	case result.count == 0:
		return nil, true
	case op == ir.Add:
		return valueOf(l.Op(ir.Add, old, operands[0].node())), true
	case op == ir.Eq:
		return valueOf(l.Op(ir.Eq, old, operands[0].node())), true
	}
	return valueOf(old), true
}

// atomic makes one step on p, which is one of some targets in one region, and
// returns the value from before it.
func (l *lowerer) atomic(op ir.Op, ts targets, p place, operands []value) *ir.Node {
	if r := ts[0].region; r.kind == bufferRegion && r.space != ir.Private {
		c := l.cellsOf(p.shape)[0]
		n := l.New(ir.Atomic, c.typ, l.cellIndex(r, p, c))
		for _, operand := range operands {
			n.Args = append(n.Args, operand.node())
		}
		n.Imm, n.Combine = uint64(l.bufferOf(r)), op
		return l.Append(n)
	}
	old := l.loadFrom(ts, p) // no other item sees it
	switch op {
	case ir.Load:
	case ir.Store:
		l.storeTo(ts, p, operands[0])
	case ir.Eq:
		l.storeTo(ts, p, l.choose(l.Op(ir.Eq, old.node(), operands[0].node()), operands[1], old))
	default:
		l.storeTo(ts, p, valueOf(l.Op(op, old.node(), operands[0].node())))
	}
	return old.node()
}
