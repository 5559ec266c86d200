package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// pure emits one row of a pure operation.
func (g *gang) pure(n *ir.Node, row int) value {
	if n.Op == ir.Or {
		if v, ok := g.assemble(n, row); ok {
			return v
		}
	}
	if !g.spread(n).varying {
		return value{scalar: g.scalarOp(n, row)}
	}
	if table, chained := g.cases[n]; chained {
		if table.values == nil {
			return value{}
		}
		return value{lanes: g.lookUpCase(n, table, row)}
	}
	if table, found := g.byteTables[n]; found {
		return value{lanes: g.lookUpByte(n, table, row)}
	}
	switch n.Op {
	case ir.Add:
		if sum := g.addQuad(n, row); sum.lanes.regs != nil {
			return sum
		}
		if terms := g.chainTerms(n); terms != nil {
			return value{lanes: g.addInOrder(terms, row)}
		}
	case ir.Or:
		if v := g.zipHalves(n, row); v.regs != nil {
			return value{lanes: v}
		}
	}
	if x := n.Args[0]; n.Op == ir.SignExt || n.Op == ir.ZeroExt {
		if v := g.value(x, row); g.spread(x).varying && g.widths[n] == x.Type.Size() && g.widths[x] == g.widths[n] {
			return v // n's range says how to extend it
		}
	}
	return value{lanes: g.vectorOp(n, row)}
}

func (g *gang) scalarOp(n *ir.Node, row int) linear {
	if sum, ok := g.linearOp(n, row); ok {
		if !g.indexes[n] || len(sum.terms) > maxTerms {
			return g.settled(sum)
		}
		return sum
	}
	if from := g.reloadable(g.value(n.Args[0], row)); from != nil && (n.Op == ir.SignExt || n.Op == ir.ZeroExt) {
		return inReg(g.e.LoadExtended(n.Op, word, from.typ, from.at))
	}
	if x, count := rotation(n); x != nil && g.target.Supports(machine.Rotate, n.Type, false) {
		return inReg(g.e.Op(machine.Rotate, machine.Scalar(n.Type), g.scalar(x, row), g.number(int64(count))))
	}
	args := make([]reg, len(n.Args))
	for i, arg := range n.Args {
		args[i] = g.scalar(arg, row)
	}
	return inReg(g.onScalars(n, args))
}

// linearOp does the integer operations that need no instruction yet.
func (g *gang) linearOp(n *ir.Node, row int) (linear, bool) {
	arg := func(i int) linear { return g.value(n.Args[i], row).scalar }
	switch {
	case !n.Type.IsInt():
	case n.Op == ir.Add:
		return arg(0).add(arg(1)), true
	case n.Op == ir.Sub:
		return arg(0).add(arg(1).scaled(-1)), true
	case n.Op == ir.Neg:
		return arg(0).scaled(-1), true
	case n.Op == ir.Trunc, n.Op == ir.Within:
		return arg(0), true
	case n.Op == ir.Mul && n.Args[1].Op == ir.Const:
		return arg(0).scaled(n.Args[1].Int()), true
	case g.indexes[n]: // (y+1)*w as y*w + w, so that neighbouring rows find the addresses that they share
		at := g.coordinate(n)
		coordinate, stride := arg(at), inReg(g.compute(n.Type, arg(1-at)))
		return g.times(linear{terms: coordinate.terms}, stride).add(stride.scaled(coordinate.offset)), true
	}
	return linear{}, false
}

// onScalars applies n's operation to registers.
func (g *gang) onScalars(n *ir.Node, args []reg) reg {
	to, from := machine.Scalar(n.Type), machine.Scalar(ir.Last(n.Args).Type)
	switch op, a, b := extremum(n); {
	case op != ir.Invalid:
		return g.e.Op(op, to, args[a], args[b])
	case n.Op.IsCompare():
		return g.e.Compare(n.Op, from, args[0], args[1])
	case n.Op == ir.Select:
		return g.e.Select(to, args[0], args[1], args[2])
	case n.Op.IsConversion():
		return g.e.Convert(n.Op, to, from, args[0])
	}
	return g.e.Op(n.Op, to, args...)
}

// extremum recognises a float Select that is Lesser or Greater of its arguments a and b.
func extremum(n *ir.Node) (op ir.Op, a, b int) {
	if n.Op != ir.Select || !n.Type.IsFloat() || n.Args[0].Op != ir.Lt {
		return ir.Invalid, 0, 0
	}
	switch compared := [2]*ir.Node(n.Args[0].Args); compared {
	case [2]*ir.Node{n.Args[1], n.Args[2]}:
		op = machine.Lesser
	case [2]*ir.Node{n.Args[2], n.Args[1]}:
		op = machine.Greater
	}
	return op, 1, 2
}

func (g *gang) vectorOp(n *ir.Node, row int) bundle {
	t := g.laneType(n)
	arg := func(i int) bundle { return g.vector(n.Args[i], row, t) }
	switch op, a, b := extremum(n); {
	case op != ir.Invalid:
		return g.apply(op, arg(a), arg(b))
	case n.Op == ir.Select:
		return g.blend(arg(0), arg(1), arg(2))
	case n.Op.IsConversion():
		return g.conversion(n, row)
	case n.Op.IsCompare():
		if n.Args[0].Type.IsFloat() {
			t = n.Args[0].Type
		}
		return g.compare(g.ordering(n, t), arg(0), arg(1))
	case n.Op == ir.Within:
		return arg(0)
	case g.rotates(n):
		x, count := rotation(n)
		return g.with(machine.Rotate, g.vector(x, row, t), count)
	case g.logicInputs(n) != nil:
		return g.logic(n, row)
	case n.Op == ir.Mul && t == ir.I64:
		return g.multiply(n, row)
	case !g.target.Supports(n.Op, t, true):
		return g.laneByLane(n, row)
	}
	args := make([]bundle, len(n.Args))
	for i := range args {
		args[i] = arg(i)
	}
	return g.apply(g.ordering(n, t), args...)
}

// rotation recognises x rotated to the left by a constant. Otherwise x is nil.
func rotation(n *ir.Node) (x *ir.Node, count int) {
	if n.Op != ir.Or {
		return nil, 0
	}
	left, right := n.Args[0], n.Args[1]
	if left.Op == ir.ShrU {
		left, right = right, left
	}
	if left.Op != ir.Mul || right.Op != ir.ShrU || left.Args[0] != right.Args[0] || right.Args[1].Op != ir.Const {
		return nil, 0
	}
	count = n.Type.Bits() - int(right.Args[1].Int())
	if count <= 0 || count >= n.Type.Bits() || !left.Args[1].IsConst(int64(ir.Canonical(n.Type, 1<<count))) {
		return nil, 0
	}
	return left.Args[0], count
}

func (g *gang) rotates(n *ir.Node) bool {
	x, _ := rotation(n)
	return x != nil && g.laneType(n) == n.Type && g.widths[x] == g.widths[n] && g.target.Supports(machine.Rotate, n.Type, true)
}

// ordering returns n's operation, made unsigned if it orders numbers that fit
// lanes of type t only that way.
func (g *gang) ordering(n *ir.Node, t ir.Type) ir.Op {
	unsigned, orders := map[ir.Op]ir.Op{ir.Lt: ir.LtU, ir.Le: ir.LeU, ir.Min: ir.MinU, ir.Max: ir.MaxU}[n.Op]
	if orders && t.IsInt() && g.operandRange(n).SignedBits() > t.Bits() {
		return unsigned
	}
	return n.Op
}

func (g *gang) conversion(n *ir.Node, row int) bundle {
	x, t := n.Args[0], g.laneType(n)
	switch {
	case n.Op == ir.Trunc, n.Op <= ir.ZeroExt && t <= x.Type:
		return g.vector(x, row, t)
	case n.Op == ir.IntToFloat && !g.target.Supports(n.Op, x.Type, true):
		return g.laneByLane(n, row)
	}
	return g.convert(n.Op, t, g.vector(x, row, x.Type))
}

// multiply avoids the full 64-bit product, which is slow, where it can.
func (g *gang) multiply(n *ir.Node, row int) bundle {
	a, b := n.Args[0], n.Args[1]
	if g.spread(a).uniform() {
		a, b = b, a
	}
	whole, op := g.whole(ir.I64), ir.Mul
	switch operands := g.operandRange(n); {
	case b.Op == ir.Const && b.Imm&(b.Imm-1) == 0:
	case operands.Within(uint32Range):
		op = machine.MulWideU
	case operands.Within(int32Range):
		op = machine.MulWide
	case !g.spread(a).varying && g.spread(b).uniform(): // only the first lane changes from gang to gang
		steps := g.apply(ir.Mul, g.ramp(whole, g.spread(a).stride), g.vector(b, row, ir.I64))
		return g.apply(ir.Add, g.broadcast(whole, g.wordOp(ir.Mul, g.scalar(a, row), g.scalar(b, row))), steps)
	}
	return g.apply(op, g.vector(a, row, ir.I64), g.vector(b, row, ir.I64))
}

// laneByLane does an operation that the target has only for scalars.
func (g *gang) laneByLane(n *ir.Node, row int) bundle {
	readers := make([]func(linear) linear, len(n.Args))
	for i, arg := range n.Args {
		readers[i] = g.reader(arg, row, i)
	}
	return g.fromLanes(n.Type, g.present, func(lane linear) reg {
		args := make([]reg, len(readers))
		for i, read := range readers {
			args[i] = g.compute(n.Args[i].Type, read(lane))
		}
		return g.onScalars(n, args)
	})
}
