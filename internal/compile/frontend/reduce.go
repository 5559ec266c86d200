package frontend

import (
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// totalShape returns the layout of a total, as ReduceKind describes it.
func (l *lowerer) totalShape() *shape {
	k := l.kernel
	pair := func(second types.BasicKind) *shape {
		return l.shapeOf(types.NewStruct([]*types.Var{
			types.NewField(token.NoPos, nil, "Value", k.Result, false),
			types.NewField(token.NoPos, nil, "Extra", types.Typ[second], false),
		}, nil))
	}
	switch k.Reduce {
	case ReduceArgMin, ReduceArgMax:
		return pair(types.Int64)
	case ReduceFunc:
		return pair(types.Bool)
	}
	return l.shapeOf(k.Result)
}

// checkResult gives up on a kernel whose results its reduction cannot combine.
func (l *lowerer) checkResult() {
	l.inResult = true
	s := l.shapeOf(l.kernel.Result)
	l.inResult = false
	name := l.typeName(s.typ)
	hasBool := slices.ContainsFunc(l.cellsOf(s), func(c cell) bool { return c.typ == ir.Bool })
	switch kind := l.kernel.Reduce; {
	case !s.plain || s.count == 0:
		l.abandon("a kernel cannot return %s; return numbers, or arrays or structs of them", name)
	case kind == ReduceSum && hasBool:
		l.abandon("reduce=sum cannot add the bools of %s; return 0 or 1 instead", name)
	case kind != ReduceSum && kind != ReduceFunc && (s.kind != scalarKind || hasBool):
		l.abandon("this reduction needs an integer or a float, not %s; name a function of your own in reduce=", name)
	}
}

// total turns an item's result into the fields of a total.
func (l *lowerer) total(result value) []*ir.Node {
	var fields []*ir.Node
	for _, x := range result {
		fields = append(fields, l.toMemory(x.node))
	}
	switch l.kernel.Reduce {
	case ReduceArgMin, ReduceArgMax:
		return append(fields, l.rank(0))
	case ReduceFunc:
		return append(fields, l.Int(ir.I8, 1))
	}
	return fields
}

// rank numbers the item among those that differ in the given axis and the later ones.
func (l *lowerer) rank(axis uint64) *ir.Node {
	place := l.Op(ir.Sub, l.Leaf(ir.Item, ir.I64, axis), l.Leaf(ir.Origin, ir.I64, axis))
	if axis == 2 {
		return place
	}
	return l.Op(ir.Add, place, l.Op(ir.Mul, l.Leaf(ir.Size, ir.I64, axis), l.rank(axis+1)))
}

func (l *lowerer) reduction() *ir.Reduction {
	kind, total, result := l.kernel.Reduce, l.totalShape(), l.shapeOf(l.kernel.Result)
	r := &ir.Reduction{Size: total.size, Combine: &ir.Func{}, Sum: kind == ReduceSum, Ordered: kind == ReduceFunc}
	for _, c := range total.appendCells(nil, 0) {
		r.Fields = append(r.Fields, ir.Field{Type: c.inMemory(), Offset: c.offset})
		r.Ordered = r.Ordered || r.Sum && c.typ.IsFloat()
	}
	var totals [2]value
	for i := range totals {
		for _, f := range r.Fields {
			totals[i] = append(totals[i], scalar{node: l.AddParam(r.Combine, f.Type)})
		}
	}
	a, b := totals[0], totals[1]
	r.Combine.Body = l.Body(func() {
		var combined value
		switch kind {
		case ReduceSum:
			for i := range a {
				combined = append(combined, scalar{node: l.Op(ir.Add, a[i].node, b[i].node)})
			}
		case ReduceMin:
			r.Fields[0].Identity, combined = worst(result, true), l.arithmetic(ir.Min, result, a, b)
		case ReduceMax:
			r.Fields[0].Identity, combined = worst(result, false), l.arithmetic(ir.Max, result, a, b)
		case ReduceArgMin, ReduceArgMax:
			r.Fields[0].Identity, r.Fields[1].Identity = worst(result, kind == ReduceArgMin), math.MaxInt64
			combined = l.choose(l.beats(b, a, result), b, a)
		case ReduceFunc:
			combined = l.combineValid(a, b, result)
		}
		l.Exit(ir.Return, nil, combined.nodes()...)
	})
	if kind == ReduceArgMin || kind == ReduceArgMax {
		r.Ranking = l.ranking(result)
	}
	return r
}

func (l *lowerer) ranking(s *shape) *ir.Ranking {
	follow := &ir.Func{}
	pair := func() value { return valueOf(l.AddParam(follow, s.scalar), l.AddParam(follow, ir.I32)) }
	holder, challenger := pair(), pair()
	follow.Body = l.Body(func() {
		low, high := challenger[0].node, holder[0].node
		if l.kernel.Reduce == ReduceArgMax {
			low, high = high, low
		}
		wins := l.Op(ir.Not, l.Op(signed(ir.Le, s.unsigned), high, low))
		if s.scalar.IsFloat() { // the first NaN stays
			wins = l.Op(ir.And, wins, l.Op(ir.Eq, holder[0].node, holder[0].node))
		}
		l.Exit(ir.Return, nil, l.choose(wins, challenger, holder).nodes()...)
	})
	return &ir.Ranking{Follow: follow, Rank: &ir.Func{Body: l.Body(func() { l.Exit(ir.Return, nil, l.rank(0)) })}}
}

// worst returns the greatest or the least value of a number's type.
func worst(s *shape, greatest bool) uint64 {
	t, least := s.scalar, uint64(0)
	switch {
	case t.IsFloat() && greatest:
		return ir.FloatBits(t, math.Inf(1))
	case t.IsFloat():
		return ir.FloatBits(t, math.Inf(-1))
	case !s.unsigned:
		least = 1 << (t.Bits() - 1)
	}
	if greatest {
		return ir.Canonical(t, ^least)
	}
	return ir.Canonical(t, least)
}

// beats tests whether one value and rank wins over another.
func (l *lowerer) beats(challenger, holder value, s *shape) *ir.Node {
	x, y := challenger[0].node, holder[0].node
	low, high := x, y
	if l.kernel.Reduce == ReduceArgMax {
		low, high = y, x
	}
	better, earlier := l.Op(signed(ir.Lt, s.unsigned), low, high), l.Op(ir.Lt, challenger[1].node, holder[1].node)
	wins := l.Op(ir.Or, better, l.Op(ir.And, l.Op(ir.Eq, x, y), earlier))
	if s.scalar.IsFloat() {
		winsAsNaN := l.Op(ir.And, l.Op(ir.Ne, x, x), l.Op(ir.Or, l.Op(ir.Eq, y, y), earlier))
		return l.Op(ir.Or, wins, winsAsNaN)
	}
	return wins
}

// combineValid calls the user's function if both totals are valid, and
// otherwise takes the one that may be.
func (l *lowerer) combineValid(a, b value, s *shape) value {
	valid := func(total value) *ir.Node { return l.fromMemory(total[s.count].node, ir.Bool) }
	unpack := func(total value) value {
		v := make(value, s.count)
		for i, c := range l.cellsOf(s) {
			v[i].node = l.fromMemory(total[i].node, c.typ)
		}
		return v
	}
	combined := make([]*slot, len(a))
	for i, x := range a {
		combined[i] = l.newSlot(x.node.Type)
	}
	typeArgs, _ := l.kernel.combineTypeArgs()
	l.branch(l.Op(ir.And, valid(a), valid(b)), func() {
		result := l.callNamed(l.kernel.Combine, typeArgs, []value{unpack(a), unpack(b)}, s)
		l.setAll(combined, valueOf(l.total(result)...))
	}, func() {
		l.setAll(combined, l.choose(valid(a), a, b))
	})
	return l.getAll(combined)
}

// checkCombine refuses a combining function that writes memory, or reads what the kernel writes.
func (l *lowerer) checkCombine() {
	k := l.kernel.IR
	written := map[uint64]bool{}
	ir.Walk(slices.Concat(k.Func.Body, k.Reduction.Combine.Body), func(n *ir.Node) {
		if n.Op.IsWrite() {
			written[n.Imm] = true
		}
	})
	ir.Walk(k.Reduction.Combine.Body, func(n *ir.Node) {
		if n.Op.IsAccess() && written[n.Imm] {
			l.at = l.kernel.Combine.Pos()
			l.refuse("%s combines results, so it cannot touch %s, which the launch writes; use only its parameters",
				l.kernel.Combine.Name(), k.Buffers[n.Imm].Name)
		}
	})
}
