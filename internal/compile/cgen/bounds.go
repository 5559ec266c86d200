package cgen

import (
	"math"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/formula"
)

// shortWork is the most operations in a loop that need never watch for cancellation.
const shortWork = 1 << 16

// A step is a place in a formula.
type step = int64

// bounds builds a formula for what the host works out before a launch.
type bounds struct {
	kernel   *ir.Kernel
	steps    formula.Formula
	always   []formula.Range // of the first steps, in any launch
	numbers  map[formula.Step]step
	values   map[*ir.Node]step
	inputs   ir.InputsOf
	counters map[*ir.Node]step // what each takes in its loop
}

func newBounds(k *ir.Kernel) *bounds {
	return &bounds{
		kernel: k, numbers: map[formula.Step]step{}, values: map[*ir.Node]step{},
		inputs: ir.InputsOf{}, counters: map[*ir.Node]step{},
	}
}

func (b *bounds) op(op formula.Op, args ...int64) step {
	s := formula.Step{Op: op}
	copy(s.Args[:], args)
	if _, known := b.numbers[s]; !known {
		b.numbers[s], b.steps = step(len(b.steps)), append(b.steps, s)
	}
	return b.numbers[s]
}

func (b *bounds) constant(v int64) step { return b.op(formula.Const, v) }

func (b *bounds) between(lo, hi int64) step {
	return b.op(formula.Either, b.constant(lo), b.constant(hi))
}

// most returns what a step cannot exceed in any launch.
func (b *bounds) most(s step) int64 {
	b.always = b.steps.Evaluate(b.always, nil)
	return b.always[s].Hi
}

// whole returns every value of a type.
func (b *bounds) whole(t ir.Type) step {
	switch {
	case t == ir.Bool:
		return b.between(0, 1)
	case t < ir.I64:
		return b.between(opt.Whole(t).Lo, opt.Whole(t).Hi)
	}
	return b.op(formula.Any)
}

// fit applies Wrap or Within to a number, for a type narrower than the formula's own.
func (b *bounds) fit(op formula.Op, s step, t ir.Type) step {
	if t == ir.Bool || t == ir.I64 {
		return s
	}
	return b.op(op, s, b.whole(t))
}

func (b *bounds) of(n *ir.Node) step {
	s, known := b.values[n]
	if !known {
		s = b.derive(n)
		b.values[n] = s
	}
	return s
}

var leaves = map[ir.Op]formula.Op{
	ir.Const: formula.Const, ir.Arg: formula.Scalar, ir.Len: formula.Len, ir.Cap: formula.Cap,
	ir.Item: formula.Item, ir.Size: formula.Size, ir.Origin: formula.Origin,
}

var arithmetic = map[ir.Op]formula.Op{
	ir.Add: formula.Add, ir.Sub: formula.Sub, ir.Mul: formula.Mul, ir.Min: formula.Min, ir.Max: formula.Max,
	ir.Div: formula.Div, ir.DivU: formula.DivU, ir.Rem: formula.Rem, ir.RemU: formula.RemU,
	ir.And: formula.And, ir.Shr: formula.Shr, ir.ShrU: formula.ShrU,
}

func (b *bounds) derive(n *ir.Node) step {
	if counter, counts := b.counters[n]; counts {
		return counter
	}
	switch op, isLeaf := leaves[n.Op]; {
	case n.Type.IsFloat():
	case n.Op == ir.Arg && n.Type != ir.I64:
		return b.op(formula.Wrap, b.op(op, n.Int()), b.whole(n.Type))
	case isLeaf:
		return b.op(op, n.Int())
	case n.Op == ir.InGroup:
		return b.between(0, int64(max(b.kernel.Group[n.Imm]-1, 0)))
	case n.Op == ir.Group && b.kernel.Group == [3]int{}:
		return b.op(formula.Sub, b.op(formula.Item, n.Int()), b.op(formula.Origin, n.Int()))
	case n.Op == ir.Group:
		return b.op(formula.Item, n.Int())
	case n.Op.IsPure() && !ir.Last(n.Args).Type.IsFloat():
		return b.operation(n)
	}
	return b.whole(n.Type)
}

func (b *bounds) operation(n *ir.Node) step {
	x, y := b.of(n.Args[0]), b.of(ir.Last(n.Args))
	not := func(cond step) step { return b.op(formula.Sub, b.constant(1), cond) }
	switch op, isArithmetic := arithmetic[n.Op]; {
	case n.Op == ir.Select:
		return b.op(formula.Select, x, b.of(n.Args[1]), y)
	case n.Op == ir.Eq:
		return b.op(formula.Eq, x, y)
	case n.Op == ir.Ne, n.Op == ir.Xor && n.Type == ir.Bool:
		return not(b.op(formula.Eq, x, y))
	case n.Op == ir.Lt:
		return b.op(formula.Lt, x, y)
	case n.Op == ir.LtU:
		return b.op(formula.LtU, x, y)
	case n.Op == ir.Le:
		return not(b.op(formula.Lt, y, x))
	case n.Op == ir.LeU:
		return not(b.op(formula.LtU, y, x))
	case n.Op == ir.Or && n.Type == ir.Bool:
		return b.op(formula.Max, x, y)
	case n.Op == ir.Not && n.Type == ir.Bool:
		return not(x)
	case n.Op == ir.Not:
		return b.op(formula.Sub, b.constant(-1), x)
	case n.Op == ir.Neg:
		return b.fit(formula.Wrap, b.op(formula.Sub, b.constant(0), x), n.Type)
	case n.Op == ir.SignExt, n.Op == ir.Trunc, n.Op == ir.Within:
		return b.fit(formula.Wrap, x, n.Type)
	case n.Op == ir.ZeroExt:
		return b.op(formula.Unsigned, x, b.constant(1<<n.Args[0].Type.Bits()))
	case n.Op == ir.Shl && n.Args[1].Op == ir.Const && n.Args[1].Imm < 63:
		return b.fit(formula.Wrap, b.op(formula.Mul, x, b.constant(1<<n.Args[1].Imm)), n.Type)
	case isArithmetic:
		return b.fit(formula.Wrap, b.op(op, x, y), n.Type)
	}
	return b.whole(n.Type)
}

// trips bounds how often a loop's body starts. It reports whether a launch can know that.
func (b *bounds) trips(loop *ir.Node) (trips step, known bool) {
	trips = b.constant(math.MaxInt64)
	for _, c := range ir.Counters(loop) {
		t, stride := c.Param.Type, max(c.Step, -c.Step)
		if stride < 0 {
			continue
		}
		// A counter that may wrap round, as it is or with its offset, may never stop.
		exact := func(op formula.Op, s step, v int64) step { return b.fit(formula.Within, b.op(op, s, b.constant(v)), t) }
		first, past := exact(formula.Add, b.of(c.Start), c.Offset), exact(formula.Add, b.of(c.Limit), c.Step)
		b.counters[c.Param] = b.fit(formula.Wrap, b.op(formula.Either, b.of(c.Start), exact(formula.Sub, past, c.Offset)), t)
		if c.Step < 0 {
			first, past = past, first
		}
		distance := b.op(formula.Max, b.op(formula.Sub, past, first), b.constant(0))
		own := b.op(formula.Add, b.op(formula.Div, distance, b.constant(stride)), b.constant(1))
		trips = b.op(formula.Min, trips, own)
		known = known || (b.inputs.Of(c.Start)|b.inputs.Of(c.Limit))&ir.FromData == 0 || b.most(own) <= shortWork
	}
	return trips, known
}

// work bounds the operations of a body. It reports whether a launch can know that.
func (b *bounds) work(body []*ir.Node) (work step, known bool) {
	work, known = b.constant(int64(len(body))), true
	for _, n := range body {
		if !n.Op.IsConstruct() {
			continue
		}
		inner, innerKnown := b.workOf(n)
		work, known = b.op(formula.Add, work, inner), known && innerKnown
	}
	if most := b.most(work); most <= shortWork {
		return b.constant(most), true
	}
	return work, known
}

func (b *bounds) workOf(construct *ir.Node) (work step, known bool) {
	if construct.Op == ir.Loop {
		trips, counted := b.trips(construct)
		each, known := b.work(construct.Body)
		return b.op(formula.Mul, trips, each), counted && known
	}
	if construct.Op == ir.Each {
		for _, c := range ir.Counters(construct) {
			b.counters[c.Param] = b.between(0, c.Limit.Int()-1)
		}
		each, known := b.work(construct.Body)
		return b.op(formula.Mul, b.constant(int64(itemsOf(construct))), each), known
	}
	then, thenKnown := b.work(construct.Body)
	otherwise, elseKnown := b.work(construct.Else)
	return b.op(formula.Max, then, otherwise), thenKnown && elseKnown
}

// longLoops returns the loops that may take more than shortWork, with the operations
// of one trip through each, less those of the long loops within it.
func (b *bounds) longLoops(f *ir.Func) map[*ir.Node]int {
	long := map[*ir.Node]int{}
	var cost func(body []*ir.Node) int
	cost = func(body []*ir.Node) int {
		sum := len(body)
		for _, n := range body {
			if n.Op == ir.Each {
				b.workOf(n) // which bounds its counters
				sum += itemsOf(n) * cost(n.Body)
			} else if n.Op != ir.Loop {
				sum += max(cost(n.Body), cost(n.Else))
			} else if work, _ := b.workOf(n); b.most(work) <= shortWork {
				sum += int(b.most(work))
			} else {
				long[n] = cost(n.Body)
			}
		}
		return min(sum, 4*shortWork)
	}
	cost(f.Body)
	return long
}

// finish returns the formula whose results are those of an interior function, which
// may be nil, and then work.
func (b *bounds) finish(interior *ir.Func, work step) string {
	lo, hi := b.op(formula.First), b.op(formula.End)
	if interior != nil {
		b.values[interior.Params[0]], b.values[interior.Params[1]] = lo, hi
		lo, hi = b.of(interior.Returned()[0]), b.of(interior.Returned()[1])
	}
	var needed formula.Formula
	places := map[step]step{}
	var keep func(old step) step
	keep = func(old step) step {
		if _, kept := places[old]; !kept {
			s := b.steps[old]
			for i := range s.Op.Operands() {
				s.Args[i] = keep(s.Args[i])
			}
			places[old], needed = step(len(needed)), append(needed, s)
		}
		return places[old]
	}
	keep(b.op(formula.Results, lo, hi, work))
	return needed.String()
}

func itemsOf(each *ir.Node) int { return int(each.Args[0].Imm * each.Args[1].Imm * each.Args[2].Imm) }

// estimate counts the operations of a body, if each loop runs 16 times.
func estimate(body []*ir.Node) int {
	const trips, most = 16, 1 << 24
	sum := len(body)
	for _, n := range body {
		inner := estimate(n.Else)
		if !n.Rare {
			inner = max(inner, estimate(n.Body))
		}
		switch n.Op {
		case ir.Loop:
			inner *= trips
		case ir.Each:
			inner = min(inner, most/itemsOf(n)) * itemsOf(n)
		}
		sum = min(sum+inner, most)
	}
	return sum
}
