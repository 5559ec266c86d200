package group

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// maxCost is the most operations that are repeated to avoid keeping a value.
const maxCost = 24

// isCheap reports whether a value is better computed wherever it is needed. That
// also leaves an index in a form that the back end can reason about.
func (s *splitter) isCheap(n *ir.Node) bool { return s.cost(n) <= maxCost }

// cost counts the operations that make a value from coordinates and uniform values.
func (s *splitter) cost(n *ir.Node) int {
	cost, known := s.costs[n]
	switch {
	case known, n.Op.IsLeaf(), !s.varies(n):
		return cost
	case s.stride(n) != nil:
		cost = s.cost(n.Target.Args[n.Imm]) // as it is cheap, so is n
	case !n.Op.IsPure(), n.Op >= ir.Div && n.Op <= ir.RemU && n.Args[1].Op != ir.Const:
		cost = maxCost + 1
	default:
		cost = 1
		for _, arg := range n.Args {
			cost = min(cost+s.cost(arg), maxCost+1)
		}
	}
	s.costs[n] = cost
	return cost
}

// stride returns the uniform step of an integer parameter that starts from a
// cheap value that varies, or nil. It needs no slot, only the sum of its steps.
func (s *splitter) stride(n *ir.Node) *ir.Node {
	if n.Op != ir.Param || !n.Type.IsInt() || !s.varies(n) || ir.Last(n.Target.Body).Op != ir.Continue {
		return nil
	}
	next := ir.Last(n.Target.Body).Args[n.Imm]
	at := slices.Index(next.Args, n)
	if next.Op != ir.Add || at < 0 || s.varies(next.Args[1-at]) || !s.isCheap(n.Target.Args[n.Imm]) {
		return nil
	}
	return next.Args[1-at]
}

func (s *splitter) stridedParams(loop *ir.Node) []*ir.Node {
	return slices.DeleteFunc(slices.Clone(loop.Params), func(n *ir.Node) bool { return s.stride(n) == nil })
}

// uniform returns the copy of a uniform value, outside any Each.
func (s *splitter) uniform(n *ir.Node) *ir.Node {
	copies := map[*ir.Node]*ir.Node{}
	var copyOf func(n *ir.Node) *ir.Node
	copyOf = func(n *ir.Node) *ir.Node {
		switch {
		case copies[n] != nil:
		case s.outside[n] != nil:
			return s.outside[n]
		case n.Op.IsLeaf():
			copies[n] = s.leaf(nil, n)
		case n.Op.IsPure():
			copies[n] = s.clone(n, copyOf)
		default:
			copies[n] = s.fetch(nil, n)
		}
		return copies[n]
	}
	return copyOf(n)
}

// value returns the copy of a value within the open stretch. What it has to make
// goes where all of the rest of the stretch can see it.
func (s *splitter) value(n *ir.Node) *ir.Node {
	open := s.open
	if open.copies[n] != nil {
		return open.copies[n]
	}
	var v *ir.Node
	if !s.varies(n) && !n.Op.IsPure() {
		open.before = append(open.before, s.Body(func() { v = s.uniform(n) })...)
	} else {
		made := s.Body(func() { v = s.remake(n) })
		open.each.Body = append(open.each.Body, made...)
	}
	open.copies[n] = v
	return v
}

func (s *splitter) remake(n *ir.Node) *ir.Node {
	switch {
	case n.Op.IsLeaf():
		return s.leaf(s.open.each, n)
	case n.Op.IsPure() && s.isCheap(n):
		return s.clone(n, s.value)
	case s.offsets[n] != nil:
		return s.Op(ir.Add, s.value(n.Target.Args[n.Imm]), s.offsets[n])
	}
	return s.fetch(s.open.each, n)
}

// leaf translates a leaf. each may be nil if it is uniform.
func (s *splitter) leaf(each, n *ir.Node) *ir.Node {
	switch n.Op {
	case ir.Group:
		return s.Leaf(ir.Item, ir.I64, n.Imm)
	case ir.InGroup:
		return s.inGroup(each, n.Imm)
	case ir.Item:
		first := s.Op(ir.Add, s.Leaf(ir.Origin, ir.I64, n.Imm), s.Op(ir.Mul, s.Leaf(ir.Item, ir.I64, n.Imm), s.size(n.Imm)))
		return s.Op(ir.Add, first, s.inGroup(each, n.Imm))
	}
	return s.Leaf(n.Op, n.Type, n.Imm)
}

func (s *splitter) inGroup(each *ir.Node, axis uint64) *ir.Node {
	if each == nil || s.kernel.Group[axis] == 1 {
		return s.int(0)
	}
	return each.Params[axis]
}

// rank numbers the items of an Each from 0, X fastest.
func (s *splitter) rank(each *ir.Node) *ir.Node {
	row := s.Op(ir.Add, s.Op(ir.Mul, s.inGroup(each, 2), s.size(1)), s.inGroup(each, 1))
	return s.Op(ir.Add, s.Op(ir.Mul, row, s.size(0)), s.inGroup(each, 0))
}

// holder returns the value in whose slot n is kept: itself, unless it is what a
// loop's parameter was when the loop ended.
func (s *splitter) holder(n *ir.Node) *ir.Node {
	if n.Op != ir.Result || s.outside[n.Target] == nil {
		return n
	}
	sources := slices.Compact(opt.Sources(n, s.breaks))
	if p := sources[0]; len(sources) == 1 && p.Op == ir.Param && p.Target == n.Target && s.varies(p) && s.stride(p) == nil {
		return p
	}
	return n
}

// slot returns the buffer that keeps a value, the index of an item's copy, and the type in memory.
func (s *splitter) slot(each, n *ir.Node) (buffer int, index *ir.Node, t ir.Type) {
	n = s.holder(n)
	t, count, index := max(n.Type, ir.I8), 1, s.int(0)
	if s.varies(n) {
		count, index = s.items, s.rank(each)
	}
	buffer, ok := s.slots[n]
	if !ok {
		buffer = len(s.kernel.Buffers)
		s.slots[n] = buffer
		s.kernel.Buffers = append(s.kernel.Buffers, ir.Buffer{Name: "keptAcrossBarrier", Space: ir.Local, ElemSize: t.Size(), Count: count})
	}
	return buffer, index, t
}

// keep stores v in the slot of the old value n.
func (s *splitter) keep(each, n, v *ir.Node) {
	buffer, index, t := s.slot(each, n)
	if v.Type == ir.Bool {
		v = s.Op(ir.Select, v, s.Int(t, 1), s.Int(t, 0))
	}
	s.Store(buffer, index, v)
}

// fetch loads a value from its slot, and has the closed stretch that computed it store it there.
func (s *splitter) fetch(each, n *ir.Node) *ir.Node {
	if home := s.homes[n]; home != nil && !home.kept[n] {
		home.kept[n] = true
		store := s.Body(func() { s.keep(home.each, n, home.copies[n]) })
		home.each.Body = slices.Insert(home.each.Body, len(home.each.Body)-1, store...)
	}
	buffer, index, t := s.slot(each, n)
	v := s.Load(t, buffer, index)
	if n.Type == ir.Bool {
		return s.Op(ir.Ne, v, s.Int(t, 0))
	}
	return v
}
