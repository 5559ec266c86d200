package opt

import "github.com/volley-hpc/volley/internal/compile/ir"

// Past a check, and within a branch, its condition is a fact. One that compares a value with a constant also bounds
// the value, and that settles other such comparisons: where len(b) >= 8, the indexes up to 7 need no check.

// decided returns the constant that a condition is known to be here, or else n.
func (r *Rewriter) decided(n *ir.Node) *ir.Node {
	if n.Type == ir.Bool {
		if fact := r.known[keyOf(ir.Invalid, ir.Bool, n)]; fact != nil {
			return fact
		}
	}
	return n
}

// knownEqual reports whether a fact makes an integer equal to a constant here.
func (r *Rewriter) knownEqual(x, constant *ir.Node) bool {
	same := r.known[keyOf(ir.Eq, ir.Bool, x, constant)]
	return same != nil && x.Type.IsInt() && constant.Op == ir.Const && r.decided(same).IsConst(1)
}

// learn records that cond has the given value for the rest of the open body.
func (r *Rewriter) learn(cond *ir.Node, value bool) {
	if r.noFacts || cond.Op == ir.Const {
		return
	}
	r.bind(keyOf(ir.Invalid, ir.Bool, cond), r.Bool(value))
	ir.Conjuncts(cond, value, func(cond *ir.Node, value bool) {
		r.bind(keyOf(ir.Invalid, ir.Bool, cond), r.Bool(value))
		if !cond.Op.IsCompare() || !cond.Args[0].Type.IsInt() {
			return
		}
		op, a, b := opposite(cond)
		if r.bind(keyOf(op, ir.Bool, a, b), r.Bool(!value)); value {
			op, a, b = cond.Op, cond.Args[0], cond.Args[1]
		}
		if op == ir.Eq {
			op, a, b = ir.Le, b, a
		}
		if least, ok := floorOf(op, a); ok && least > r.floor(op, b) {
			r.bind(floorKey(op, b), r.Int(ir.I64, least))
		}
	})
}

// floorOf returns the least x for which "c op x" holds, if op orders and c is a constant that is neither negative nor huge.
func floorOf(op ir.Op, c *ir.Node) (least int64, ok bool) {
	if op < ir.Lt || c.Op != ir.Const || c.Int() < 0 || c.Int() >= min(maxLength, Whole(c.Type).Hi) {
		return 0, false
	}
	if op == ir.Lt || op == ir.LtU {
		return c.Int() + 1, true
	}
	return c.Int(), true
}

// floorKey is that of what x is known to be at least, in the order of a comparison.
func floorKey(op ir.Op, x *ir.Node) valueKey {
	if op >= ir.LtU {
		return keyOf(ir.MaxU, x.Type, x)
	}
	return keyOf(ir.Max, x.Type, x)
}

// floor returns what facts show x to be at least, in the order of a comparison, or a negative number.
func (r *Rewriter) floor(op ir.Op, x *ir.Node) int64 {
	least := int64(-1)
	for _, order := range [...]ir.Op{ir.Lt, op} { // a signed floor is not negative, and so holds in both
		if known := r.known[floorKey(order, x)]; known != nil {
			least = max(least, known.Int())
		}
	}
	if base, offset := ir.SplitOffset(x); offset < 0 && offset > -maxLength {
		least = max(least, r.floor(op, base)+offset)
	}
	return least
}

// settled returns the value of a comparison of integers that a floor decides, or else nil.
func (r *Rewriter) settled(op ir.Op, a, b *ir.Node) *ir.Node {
	for _, holds := range [...]bool{true, false} {
		if least, ok := floorOf(op, a); ok && least <= r.floor(op, b) {
			return r.Bool(holds)
		}
		op, a, b = opposite(&ir.Node{Op: op, Args: []*ir.Node{a, b}})
	}
	return nil
}
