package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// An access is one row of a Load, Store, Accumulate or Atomic.
type access struct {
	*gang
	node  *ir.Node
	row   int
	typ   ir.Type
	mask  bundle
	space ir.Space
	// Lane i's index is first + i*stride, plus apart times lane i of scattered if there is one.
	first         linear
	stride, apart int64
	scattered     *ir.Node
	mirrored      bool // its lanes are those of the gang in reverse
}

func (g *gang) access(n *ir.Node, row int) access {
	a := access{gang: g, node: n, row: row, typ: n.Accessed(), mask: g.activeIn(row), space: g.kernel.Buffers[n.Imm].Space, apart: 1}
	if n.Safe {
		a.mask = g.present
	}
	if p, packs := g.packs[n]; packs {
		a.first, a.stride = p.index(g), 1
		return a
	}
	index := n.Args[0]
	for index.Op == ir.Add && g.spread(index).varying {
		fixed, rest := index.Args[1], index.Args[0]
		if !g.spread(fixed).uniform() {
			fixed, rest = rest, fixed
		}
		if !g.spread(fixed).uniform() {
			break
		}
		a.first, index = a.first.add(g.value(fixed, row).scalar), rest
	}
	if s := g.spread(index); s.varying {
		a.scattered = index
	} else {
		a.first, a.stride = a.first.add(g.value(index, row).scalar), s.stride
	}
	if a.space == ir.Private { // by row, then element, then lane
		buffer := g.kernel.Buffers[n.Imm]
		a.apart = int64(g.size.Lanes)
		a.first = a.first.plus(int64(row * buffer.Count * buffer.ElemSize / a.typ.Size())).scaled(a.apart)
		a.stride = a.stride*a.apart + g.alongAxis(0).stride
	}
	return a
}

func (a access) uniform() bool    { return a.scattered == nil && a.stride == 0 }
func (a access) contiguous() bool { return a.scattered == nil && a.stride == 1 }

// rising returns the access with its lanes in the order of their addresses, if whole registers can be reversed.
func (a access) rising() access {
	if a.scattered == nil && a.stride < 0 && a.mask.regs == nil && a.size.Lanes*int(-a.stride)*a.typ.Size() >= a.target.VectorBytes() {
		a.first, a.stride, a.mirrored = a.first.plus(a.stride*int64(a.size.Lanes-1)), -a.stride, true
	}
	return a
}

// inOrder turns lanes from the gang's order to the access's, or back.
func (a access) inOrder(v bundle) bundle {
	if !a.mirrored {
		return v
	}
	size, words := v.each.Type.Size(), a.full(max(ir.IntOfSize(v.each.Type.Size()), ir.I32))
	return v.like(func(i int) reg {
		r := v.regs[len(v.regs)-1-i]
		if size < 4 {
			r = a.shuffleBytes(r, func(i int) int { return i ^ (4 - size) })
		}
		return a.pick(words, []reg{r}, func(lane int) int { return words.Lanes - 1 - lane })
	})
}

func (a access) supports(op ir.Op) bool { return a.target.Supports(op, a.typ, true) }

func (a access) at(index linear) machine.Address {
	array, inFrame := a.inFrame[a.node.Imm]
	if !inFrame {
		array.Base = a.pointer(a.node.Imm)
	}
	return a.locate(array, index, a.typ.Size())
}

func (n *entry) pointer(buffer uint64) reg {
	return n.e.InputPointer(machine.Input{Param: machine.Args, Offset: n.kernel.Buffers[buffer].Offset})
}

// indexReader prepares to find each lane's index in turn.
func (a access) indexReader() func(lane linear) linear {
	scattered := func(linear) linear { return linear{} }
	if a.scattered != nil {
		scattered = a.reader(a.scattered, a.row, 0)
	}
	return func(lane linear) linear {
		return a.first.add(lane.scaled(a.stride)).add(scattered(lane).scaled(a.apart))
	}
}

// addresses is indexReader for addresses.
func (a access) addresses() func(lane linear) machine.Address {
	index := a.indexReader()
	return func(lane linear) machine.Address { return a.at(index(lane)) }
}

// vectorAddress returns a scalar address, and a vector of indexes from there.
func (a access) vectorAddress() (machine.Address, bundle) {
	whole := a.whole(ir.I32)
	if a.space == ir.Global {
		switch at := a.based(a.at(a.first)); {
		case a.scattered == nil:
			return at, a.ramp(whole, a.stride)
		case a.ranges.Of(a.scattered).Within(int32Range):
			return at, a.vector(a.scattered, a.row, ir.I32)
		default:
			return at, a.vector(a.scattered, a.row, ir.I64)
		}
	}
	// Within the frame, the whole index is small however its parts wrap.
	indexes := a.apply(ir.Add, a.broadcast(whole, a.compute(ir.I32, a.first)), a.ramp(whole, a.stride))
	if a.scattered != nil {
		indexes = a.apply(ir.Add, indexes, a.apply(ir.Mul, a.vector(a.scattered, a.row, ir.I32), a.constant(whole, uint64(a.apart))))
	}
	return a.at(linear{}), indexes
}

// eachIndexed calls do for each register's worth of a gather or a scatter of values of type t.
func (a access) eachIndexed(t ir.Type, at machine.Address, indexes bundle, do func(each machine.Shape, first int, at machine.Address, mask reg)) {
	each, mask := a.whole(t), a.maskFor(a.mask, t)
	each.Lanes = min(indexes.each.Lanes, a.lanesIn(t))
	for first := 0; first < a.size.Lanes; first += each.Lanes {
		var part bundle
		if mask.regs != nil {
			part = a.slice(mask, first, each.Lanes)
		}
		at.Index, at.Scale = a.slice(indexes, first, each.Lanes).regs[0], a.typ.Size()
		do(each, first, at, part.part(0))
	}
}

// ifAllLanes emits both ways to do an access that the target cannot mask.
func (a access) ifAllLanes(all func(access), some func()) {
	partial, done := a.b.NewLabel(), a.b.NewLabel()
	a.branchAny(true, partial, a.apply(ir.Not, a.mask))
	a.b.Scope(0.5, func() {
		a.mask = bundle{}
		all(a)
	})
	a.b.Jump(done)
	a.b.Mark(partial)
	a.b.Scope(0.5, some)
	a.b.Mark(done)
}
