package frontend

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// arm builds a body of a construct. If fill leaves it open, it ends with op.
func (l *lowerer) arm(construct *ir.Node, op ir.Op, fill func()) []*ir.Node {
	return l.Body(func() {
		if fill != nil {
			fill()
		}
		if l.Pos = construct.Pos; !l.Terminated() {
			l.checkSize(l.Exit(op, construct).ID)
		}
	})
}

// branch emits an If. Either arm may be nil.
func (l *lowerer) branch(cond *ir.Node, then, otherwise func()) {
	n := l.Construct(ir.If, cond)
	n.Rare = cond == l.rareCond
	n.Body = l.arm(n, ir.Break, then)
	n.Else = l.arm(n, ir.Break, otherwise)
}

// block emits a Block, and gives fill a way to leave it.
func (l *lowerer) block(fill func(leave func())) {
	n := l.Construct(ir.Block)
	n.Body = l.arm(n, ir.Break, func() { fill(func() { l.Exit(ir.Break, n) }) })
}

// loop emits a Loop that repeats until it is left.
func (l *lowerer) loop(fill func(leave func())) {
	n := l.Construct(ir.Loop)
	if l.depth++; l.depth > maxLoops {
		l.abandon("loops are nested too deeply, with calls inlined: the limit is %d; merge some of them", maxLoops)
	}
	n.Body = l.arm(n, ir.Continue, func() { fill(func() { l.Exit(ir.Break, n) }) })
	l.depth--
}

// count emits a loop over 0 to limit-1.
func (l *lowerer) count(limit *ir.Node, unsigned bool, body func(i *ir.Node, leave func())) {
	counter, pos := l.newSlot(limit.Type), l.Pos
	l.setInt(counter, 0)
	l.loop(func(leave func()) {
		i := l.get(counter).node
		l.branch(l.Op(signed(ir.Lt, unsigned), i, limit), nil, leave)
		body(i, leave)
		l.Pos = pos
		l.set(counter, scalar{node: l.Op(ir.Add, i, l.Int(i.Type, 1))})
	})
}

var unsignedOps = map[ir.Op]ir.Op{
	ir.Div: ir.DivU, ir.Rem: ir.RemU, ir.Min: ir.MinU, ir.Max: ir.MaxU, ir.Shr: ir.ShrU, ir.Lt: ir.LtU, ir.Le: ir.LeU,
	ir.SignExt: ir.ZeroExt, ir.IntToFloat: ir.UintToFloat, ir.FloatToInt: ir.FloatToUint,
}

// signed returns op, or its unsigned twin if it has one and that is wanted.
func signed(op ir.Op, unsigned bool) ir.Op {
	if twin, ok := unsignedOps[op]; ok && unsigned {
		return twin
	}
	return op
}

// check is panicUnless for one of Go's run-time errors.
func (l *lowerer) check(ok *ir.Node, format string, operands ...*ir.Node) *ir.Site {
	return l.panicUnless(ok, "runtime error: "+format, operands...)
}

// panicUnless emits a Check with a site of its own, which it returns.
func (l *lowerer) panicUnless(ok *ir.Node, format string, operands ...*ir.Node) *ir.Site {
	k := l.kernel.IR
	k.Sites = append(k.Sites, ir.Site{Pos: l.Pos, Format: format, Operands: len(operands)})
	l.Check(len(k.Sites)-1, ok, operands...)
	return &k.Sites[len(k.Sites)-1]
}

func (l *lowerer) int(v int) *ir.Node { return l.Int(ir.I64, int64(v)) }

// plus adds two parts of an address.
func (l *lowerer) plus(a, b *ir.Node) *ir.Node {
	switch {
	case a.IsConst(0):
		return b
	case b.IsConst(0):
		return a
	case a.Op == ir.Const && b.Op == ir.Const:
		return l.Int(ir.I64, a.Int()+b.Int())
	}
	return l.Op(ir.Add, a, b)
}

// times scales a part of an address.
func (l *lowerer) times(a *ir.Node, factor int) *ir.Node {
	switch {
	case factor == 1:
		return a
	case a.Op == ir.Const:
		return l.Int(ir.I64, a.Int()*int64(factor))
	}
	return l.Op(ir.Mul, a, l.int(factor))
}

// resize converts an integer to another width.
func (l *lowerer) resize(x *ir.Node, to ir.Type, unsigned bool) *ir.Node {
	op := signed(ir.SignExt, unsigned)
	switch {
	case to == x.Type:
		return x
	case to < x.Type:
		op = ir.Trunc
	}
	if x.Op == ir.Const {
		return l.Const(to, ir.Eval(op, to, x.Type, x.Imm, 0, 0))
	}
	return l.Convert(op, to, x)
}

// toMemory turns a bool into the byte that stands for it.
func (l *lowerer) toMemory(x *ir.Node) *ir.Node {
	if x.Type != ir.Bool {
		return x
	}
	if read := l.bytes[x]; read != nil {
		return read
	}
	return l.Op(ir.Select, x, l.Int(ir.I8, 1), l.Int(ir.I8, 0))
}

// fromMemory is the inverse of toMemory, for a cell of type t.
func (l *lowerer) fromMemory(x *ir.Node, t ir.Type) *ir.Node {
	if t != ir.Bool {
		return x
	}
	truth := l.Op(ir.Ne, x, l.Int(ir.I8, 0))
	l.bytes[truth] = x
	return truth
}

// choose returns a if cond holds, else b.
func (l *lowerer) choose(cond *ir.Node, a, b value) value {
	chosen := make(value, len(a))
	for i := range a {
		chosen[i] = scalar{l.Op(ir.Select, cond, a[i].node, b[i].node), a[i].targets.union(b[i].targets)}
		l.checkSize(chosen[i].node.ID)
	}
	return chosen
}
