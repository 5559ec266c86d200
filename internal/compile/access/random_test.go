package access

import (
	"math"
	"math/rand/v2"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A generator makes a random kernel that is mostly index arithmetic.
type generator struct {
	ir.Builder
	random  *rand.Rand
	kernel  *ir.Kernel
	values  []*ir.Node // the I64 values in scope
	targets []*ir.Node // the constructs without results that a Break may leave
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// awkward returns a number that is usually small, and otherwise where some type wraps.
func awkward(random *rand.Rand) int64 {
	if random.IntN(8) > 0 {
		return random.Int64N(9) - 2
	}
	return pick[int64](random, math.MinInt64, 1<<62, 1<<32, 1<<31, -1<<31, 256, 128, 64) + random.Int64N(5) - 2
}

func randomKernel(random *rand.Rand) *ir.Kernel {
	g := generator{random: random, kernel: &ir.Kernel{
		Scalars: []ir.Scalar{{Type: ir.I64}, {Type: ir.I64}, {Type: ir.I32}, {Type: ir.Bool}},
		Sites:   []ir.Site{{}},
	}}
	for range 2 {
		g.kernel.Buffers = append(g.kernel.Buffers, ir.Buffer{ElemSize: pick(random, 1, 4, 4, 4, 8, 12)})
	}
	g.kernel.Func = &ir.Func{Body: g.Body(func() {
		outer := g.Construct(ir.Block)
		g.targets = append(g.targets, outer)
		outer.Body = g.body(2+random.IntN(4), 3, func() { g.Exit(ir.Break, outer) })
		g.Exit(ir.Return, nil)
	})}
	return g.kernel
}

func (g *generator) body(statements, depth int, end func()) []*ir.Node {
	defer func(scope int) { g.values = g.values[:scope] }(len(g.values))
	return g.Body(func() {
		for range statements {
			g.statement(depth)
		}
		end()
	})
}

func (g *generator) statement(depth int) {
	switch choice := g.random.IntN(10); {
	case choice < 4 || depth == 0:
		g.access()
	case choice < 6:
		g.values = append(g.values, g.number(2))
	case choice < 7:
		g.leaveUnless(g.condition(2), pick(g.random, g.targets...))
	case choice < 9:
		g.branch(depth)
	default:
		g.loop(depth)
	}
}

func (g *generator) leaveUnless(cond, target *ir.Node, results ...*ir.Node) {
	test := g.Construct(ir.If, cond)
	test.Body = g.Body(func() { g.Exit(ir.Break, test) })
	test.Else = g.Body(func() { g.Exit(ir.Break, target, results...) })
}

func (g *generator) branch(depth int) {
	n := g.Construct(ir.If, g.condition(2))
	number, flag := g.AddResult(n, ir.I64), g.AddResult(n, ir.Bool)
	end := func() { g.Exit(ir.Break, n, g.number(1), g.condition(1)) }
	n.Body, n.Else = g.body(g.random.IntN(3), depth-1, end), g.body(g.random.IntN(2), depth-1, end)
	g.values = append(g.values, number)
	if g.random.IntN(3) == 0 {
		g.leaveUnless(flag, pick(g.random, g.targets...))
	}
}

// loop makes a loop with a counter of any type, and a hidden one that ends it for certain.
func (g *generator) loop(depth int) {
	t := pick(g.random, ir.I64, ir.I64, ir.I32, ir.I8)
	step, limit := g.resize(g.number(0), t), g.resize(g.number(1), t)
	if g.random.IntN(2) == 0 {
		step = g.Int(t, pick[int64](g.random, 1, 1, 2, -1, 100))
	}
	n := g.Construct(ir.Loop, g.resize(g.number(1), t), g.Float(ir.F64, 0))
	counter, hidden, last := n.Params[0], n.Params[1], g.AddResult(n, ir.I64)
	n.Body = g.Body(func() {
		wide := g.resize(counter, ir.I64)
		g.values = append(g.values, wide)
		g.leaveUnless(g.Op(ir.Lt, hidden, g.Float(ir.F64, 9)), n, wide)
		test := func() {
			if g.random.IntN(4) == 0 {
				limit = g.resize(g.number(1), t)
			}
			a, b := counter, limit
			if g.random.IntN(4) == 0 {
				a, b = b, a
			}
			g.leaveUnless(g.Op(pick(g.random, ir.Lt, ir.Lt, ir.Le, ir.LtU, ir.Ne), a, b), n, wide)
		}
		first := g.random.IntN(3) > 0
		if first {
			test()
		}
		for _, inner := range g.body(1+g.random.IntN(2), depth-1, func() {
			if !first {
				test()
			}
		}) {
			g.Append(inner)
		}
		g.Exit(ir.Continue, n, g.Op(pick(g.random, ir.Add, ir.Add, ir.Sub), counter, step), g.Op(ir.Add, hidden, g.Float(ir.F64, 1)))
	})
	g.values[len(g.values)-1] = last
}

// access makes a load or a store, checked as x[i], x[a:][i] or x[a:b][i] would be.
func (g *generator) access() {
	buffer := g.random.IntN(len(g.kernel.Buffers))
	element, length := g.index(), g.Leaf(ir.Len, ir.I64, uint64(buffer))
	if form := g.random.IntN(6); form < 2 {
		start, end := g.number(1), length
		if form == 0 {
			end = g.Op(ir.Add, start, g.Int(ir.I64, 20))
			g.Check(0, g.Op(ir.LeU, end, g.Leaf(ir.Cap, ir.I64, uint64(buffer))))
		}
		g.Check(0, g.Op(ir.LeU, start, end))
		g.Check(0, g.Op(ir.LtU, element, g.Op(ir.Sub, end, start)))
		element = g.Op(ir.Add, start, element)
	} else {
		g.Check(0, g.Op(ir.LtU, element, length))
	}
	elemSize := g.kernel.Buffers[buffer].ElemSize
	t := ir.IntOfSize(min(elemSize, pick(g.random, 1, 4, 4, 4)))
	fields := int64(elemSize / t.Size())
	for range 1 + g.random.IntN(2) {
		index := g.Op(ir.Add, g.Op(ir.Mul, element, g.Int(ir.I64, fields)), g.Int(ir.I64, g.random.Int64N(fields)))
		if g.random.IntN(2) == 0 {
			g.Store(buffer, index, g.Int(t, 3))
		} else {
			g.values = append(g.values, g.resize(g.Load(t, buffer, index), ir.I64))
		}
	}
}

func (g *generator) index() *ir.Node {
	if g.random.IntN(2) == 0 {
		return g.number(2)
	}
	return g.Op(ir.Add, g.Op(ir.Mul, g.number(0), g.number(0)), g.number(1))
}

func (g *generator) resize(n *ir.Node, t ir.Type) *ir.Node {
	switch {
	case t < n.Type:
		return g.Convert(ir.Trunc, t, n)
	case t > n.Type:
		return g.Convert(pick(g.random, ir.SignExt, ir.ZeroExt), t, n)
	}
	return n
}

func (g *generator) leaf() *ir.Node {
	switch choice := g.random.IntN(14); {
	case choice < 5 && len(g.values) > 0:
		return g.values[max(g.random.IntN(len(g.values)), g.random.IntN(len(g.values)))]
	case choice < 8:
		return g.Leaf(ir.Item, ir.I64, pick[uint64](g.random, 0, 0, 0, 0, 1, 1, 2))
	case choice < 10:
		scalar := g.random.IntN(3)
		return g.resize(g.Leaf(ir.Arg, g.kernel.Scalars[scalar].Type, uint64(scalar)), ir.I64)
	case choice < 11:
		return g.Leaf(pick(g.random, ir.Len, ir.Size, ir.Origin), ir.I64, g.random.Uint64N(2))
	}
	return g.Int(ir.I64, awkward(g.random))
}

func (g *generator) number(depth int) *ir.Node {
	if depth == 0 || g.random.IntN(4) == 0 {
		return g.leaf()
	}
	t := pick(g.random, ir.I64, ir.I64, ir.I64, ir.I32, ir.I8)
	a, b := g.resize(g.number(depth-1), t), g.resize(g.number(depth-1), t)
	var n *ir.Node
	switch choice := g.random.IntN(12); {
	case choice < 5:
		n = g.Op(pick(g.random, ir.Add, ir.Add, ir.Sub, ir.Mul), a, b)
	case choice < 10:
		n = g.Op(ir.Div+ir.Op(g.random.IntN(int(ir.ShrU-ir.Div)+1)), a, b)
	case choice < 11:
		n = g.Op(ir.Select, g.condition(depth-1), a, b)
	default:
		n = g.Op(pick(g.random, ir.Neg, ir.Not), a)
	}
	return g.resize(n, ir.I64)
}

func (g *generator) condition(depth int) *ir.Node {
	switch choice := g.random.IntN(12); {
	case choice < 8 || depth == 0:
		t := pick(g.random, ir.I64, ir.I64, ir.I64, ir.I32, ir.I8)
		op := ir.Eq + ir.Op(g.random.IntN(int(ir.LeU-ir.Eq)+1))
		return g.Op(op, g.resize(g.number(min(depth, 1)), t), g.resize(g.leaf(), t))
	case choice < 10:
		return g.Op(pick(g.random, ir.And, ir.Or), g.condition(depth-1), g.condition(depth-1))
	case choice < 11:
		return g.Op(ir.Select, g.Leaf(ir.Arg, ir.Bool, 3), g.condition(depth-1), g.condition(depth-1))
	}
	return g.Op(ir.Not, g.condition(depth-1))
}
