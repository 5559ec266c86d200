package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// Accumulations returns a copy of k's function in which each field of a Global buffer
// that is only ever updated, as by h[i].n += v, is touched only by Accumulate. So is each
// update of a Local buffer, by an Atomic too if its result is unused. It comes
// before Simplify, whose algebra would hide the pattern.
func Accumulations(k *ir.Kernel) *ir.Func {
	f := simplify(k.Func, true)
	finder := &updateFinder{uses: ir.Uses(f.Body), updates: map[*ir.Node]*ir.Node{}, polys: poly.Reader{}}
	finder.search(f.Body)
	accesses := make([][]*ir.Node, len(k.Buffers))
	ir.Walk(f.Body, func(n *ir.Node) {
		if n.Op.IsAccess() {
			accesses[n.Imm] = append(accesses[n.Imm], n)
		}
	})
	accumulated, fields := map[*ir.Node]bool{}, newFieldFinder(k, f, finder)
	for i, b := range k.Buffers {
		if b.Space == ir.Global {
			for _, store := range fields.accumulated(accesses[i]) {
				accumulated[store] = true
			}
		}
	}
	isBlind := func(n *ir.Node) bool {
		return n.Op == ir.Atomic && finder.uses[n] == 0 && combination(n.Combine) != ir.Invalid
	}
	idle := map[*ir.Node]*ir.Node{} // stores to drop
	ir.Walk(f.Body, func(n *ir.Node) {
		switch {
		case !n.Op.IsWrite(), k.Buffers[n.Imm].Space != ir.Local && !accumulated[n]:
		case isBlind(n):
			n.Op, n.Type = ir.Accumulate, ir.Void
		case finder.updates[n] == nil:
		case finder.updates[n] == n.Args[1]:
			idle[n] = n
		default:
			makeAccumulation(n, finder.updates[n])
		}
	})
	r := NewRewriter()
	r.Replace = func(n *ir.Node) *ir.Node { return idle[n] }
	f = r.Rewrite(f)
	Prune(f)
	return f
}

type updateFinder struct {
	polys   poly.Reader
	uses    map[*ir.Node]int
	updates map[*ir.Node]*ir.Node // the Load that each Store updates
}

func (u *updateFinder) search(body []*ir.Node) {
	var fresh []*ir.Node // loads whose element has not been written since
	for _, n := range body {
		u.search(n.Body)
		u.search(n.Else)
		switch {
		case n.Op == ir.Load && u.uses[n] == 1:
			fresh = append(fresh, n)
		case n.Op == ir.Store:
			for _, load := range fresh {
				if apart, known := u.distance(load, n); known && apart == 0 && load.Type == n.Accessed() && u.isUpdate(n.Args[1], load) {
					u.updates[n] = load
				}
			}
			fresh = slices.DeleteFunc(fresh, func(load *ir.Node) bool { // keep those of other fields
				apart, known := u.distance(load, n)
				return !known || apart < load.Type.Size() && -apart < n.Accessed().Size()
			})
		case ir.Contains([]*ir.Node{n}, isWrite):
			fresh = nil
		}
	}
}

// distance returns how many bytes after access a access b starts, if that is constant.
func (u *updateFinder) distance(a, b *ir.Node) (bytes int, known bool) {
	if a.Imm != b.Imm {
		return 0, false
	}
	apart, known := u.polys.Bytes(b).Sub(u.polys.Bytes(a)).Constant()
	return int(apart), known
}

// isUpdate reports whether value is load combined with something else, and
// nothing else sees either.
func (u *updateFinder) isUpdate(value, load *ir.Node) bool {
	op := combination(value.Op)
	switch {
	case value == load: // a field that is put back as it was
		return true
	case op == ir.Invalid, u.uses[value] != 1:
		return false
	case op == ir.FMA:
		return value.Args[2] == load
	}
	operands := value.Args
	if value.Op == ir.Sub {
		operands = operands[:1]
	}
	return slices.ContainsFunc(operands, func(operand *ir.Node) bool {
		return operand == load || value.Type.IsInt() && combination(operand.Op) == op && u.isUpdate(operand, load)
	})
}

// combination returns the operation that could accumulate op's result, or Invalid.
func combination(op ir.Op) ir.Op {
	switch op {
	case ir.Sub:
		return ir.Add
	case ir.Add, ir.Mul, ir.Min, ir.Max, ir.MinU, ir.MaxU, ir.And, ir.Or, ir.Xor, ir.FMA:
		return op
	}
	return ir.Invalid
}

// makeAccumulation rewrites a Store in place. The Load becomes the operation's
// identity, which leaves the stored value as what the element takes in.
func makeAccumulation(store, load *ir.Node) {
	value := store.Args[1]
	store.Op, store.Combine = ir.Accumulate, combination(value.Op)
	switch at := slices.Index(value.Args, load); {
	case value.Op == ir.FMA:
		store.Args = []*ir.Node{store.Args[0], value.Args[0], value.Args[1]}
	case at >= 0 && value.Op == ir.Sub:
		value.Op, value.Args = ir.Neg, value.Args[1:]
	case at >= 0:
		store.Args[1] = value.Args[1-at]
	default:
		constant := &ir.Node{Op: ir.Const, Type: load.Type, Imm: uint64(Identity(store.Combine, load.Type))}
		load.Op, load.Args, load.Imm = ir.Or, []*ir.Node{constant, constant}, 0
	}
}

// Identity returns the integer that an associative operation ignores.
func Identity(op ir.Op, t ir.Type) int64 {
	return map[ir.Op]int64{ir.Mul: 1, ir.And: -1, ir.MinU: -1, ir.Min: Whole(t).Hi, ir.Max: Whole(t).Lo}[op]
}
