package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// What no instruction does for a whole register is done lane by lane. Lanes get to scalar registers through memory,
// and reading them back from a vector just stored is slow. So they come from their slice if they can, and else several at a time.

// reader prepares to read n one lane at a time, using the given buffer if it
// must. An integer comes back in full only if its type is I64.
func (g *gang) reader(n *ir.Node, row, buffer int) func(lane linear) linear {
	v, s := g.value(n, row), g.spread(n)
	if !s.varying {
		return func(lane linear) linear { return v.scalar.add(lane.scaled(s.stride)) }
	}
	if read := g.rereader(n, row); read != nil {
		return read
	}
	read := g.spilled(v.lanes, g.extension(n), g.laneBuffer(buffer))
	return func(lane linear) linear { return inReg(read(lane)) }
}

// rereader returns a reader for an index that is a multiple of an element that memory still holds, or else nil.
func (g *gang) rereader(n *ir.Node, row int) func(lane linear) linear {
	times, extension := int64(1), ir.SignExt
	if n.Op == ir.Mul && n.Type == ir.I64 && n.Args[1].Op == ir.Const {
		n, times = n.Args[0], n.Args[1].Int()
	}
	if n.Type == ir.I64 && (n.Op == ir.SignExt || n.Op == ir.ZeroExt) {
		n, extension = n.Args[0], n.Op
	}
	if n.Op != ir.Load || !n.Type.IsInt() || g.values[n] == nil || !g.spread(n).varying || g.kernel.Buffers[n.Imm].Space != ir.Global {
		return nil
	}
	from := g.reloadable(g.value(n, row))
	if from == nil {
		return nil
	}
	first := g.based(from.at)
	return func(lane linear) linear { return inReg(g.loadLane(first, from.typ, extension, lane)).scaled(times) }
}

// spilled stores lanes in a buffer, to be read one at a time. Integers come back extended.
// Lanes that are known must be read on one path.
func (g *gang) spilled(v bundle, extension ir.Op, at machine.Address) func(lane linear) reg {
	g.storeRun(v, at, bundle{})
	t, pairs := v.each.Type, map[int64]reg{}
	return func(lane linear) reg {
		if t != ir.I32 || len(lane.terms) > 0 {
			return g.loadLane(at, t, extension, lane)
		}
		pair, read := pairs[lane.offset/2]
		if delete(pairs, lane.offset/2); !read {
			pair = g.e.Load(word, at.Plus(int(lane.offset/2)*word.Bytes()), 0)
			pairs[lane.offset/2] = pair
		}
		if lane.offset%2 == 0 {
			return g.e.Convert(extension, word, machine.Scalar(t), pair)
		}
		return g.wordOp(map[ir.Op]ir.Op{ir.SignExt: ir.Shr, ir.ZeroExt: ir.ShrU}[extension], pair, g.number(int64(t.Bits())))
	}
}

func (g *gang) loadLane(first machine.Address, t ir.Type, extension ir.Op, lane linear) reg {
	if t.IsInt() && t < ir.I64 {
		return g.e.LoadExtended(extension, word, t, g.laneAt(first, t, lane))
	}
	return g.e.Load(machine.Scalar(t), g.laneAt(first, t, lane), 0)
}

func (g *gang) laneAt(buffer machine.Address, t ir.Type, lane linear) machine.Address {
	return g.locate(buffer, lane, t.Size())
}

// laneBits has a bit for each lane of a mask, or for all if there is none.
func (g *gang) laneBits(mask bundle) reg {
	if mask.regs == nil {
		return g.number(int64(uint64(1)<<g.size.Lanes - 1))
	}
	return g.maskBits(mask)
}

// eachLane emits a loop over the lanes of a mask, in order. Some lane must be on.
func (g *gang) eachLane(mask bundle, do func(lane linear)) { g.overLanes(g.b.ShortLoop, mask, do) }

// eachLaneUnrolled is eachLane for a few instructions, which it repeats in a wide body. A lane is prepared, and then written.
// Reading a lane back waits for the addresses of all earlier writes, so a few are prepared together.
func (g *gang) eachLaneUnrolled(mask bundle, prepare func(lane linear) (write func())) {
	const together = 4
	inBatches := func(lanes []linear) {
		for batch := range slices.Chunk(lanes, together) {
			for _, write := range eachRow(len(batch), func(i int) func() { return prepare(batch[i]) }) {
				write()
			}
		}
	}
	switch {
	case g.flow == nil:
		g.eachLane(mask, func(lane linear) { prepare(lane)() })
	case mask.regs == nil:
		inBatches(eachRow(g.size.Lanes, func(lane int) linear { return linear{offset: int64(lane)} }))
	default:
		left, usualTrips := g.b.NewVar(g.laneBits(mask)), map[int]int{together: max(g.size.Lanes/together, 2), 1: 2}
		for _, count := range []int{together, 1} {
			hasSo := func() reg {
				return g.e.Compare(ir.Le, word, g.number(int64(count)), g.e.Op(ir.PopCount, word, g.b.Get(left)))
			}
			done := g.b.NewLabel()
			g.e.Branch(hasSo(), false, done)
			g.b.Scope(1, func() {
				g.b.ShortLoop(usualTrips[count], func(top machine.Label) {
					inBatches(eachRow(count, func(int) linear { return g.takeLane(left) }))
					g.e.Branch(hasSo(), true, top)
				})
			})
			g.b.Mark(done)
		}
	}
}

// takeLane clears the lowest of some bits, and returns its lane.
func (g *gang) takeLane(left machine.Var) linear {
	bits := g.b.Get(left)
	g.b.Set(left, g.e.Op(machine.ClearLowest, word, bits))
	return inReg(g.e.Op(machine.LowestBit, word, bits))
}

// eachLaneAtLength is eachLane for code with loops, which charge the budget themselves.
func (g *gang) eachLaneAtLength(mask bundle, do func(lane linear)) { g.overLanes(g.b.Loop, mask, do) }

func (g *gang) overLanes(loop func(trips int, fill func(top machine.Label)), mask bundle, do func(lane linear)) {
	if g.size.Lanes == 1 {
		do(linear{})
		return
	}
	left := g.b.NewVar(g.laneBits(mask))
	loop(g.size.Lanes, func(top machine.Label) {
		do(g.takeLane(left))
		g.branchIf(ir.Ne, g.b.Get(left), g.number(0), top)
	})
}

// fromLanes builds a bundle out of one scalar for each lane of a mask.
func (g *gang) fromLanes(t ir.Type, mask bundle, scalar func(lane linear) reg) bundle {
	buffer := g.laneBuffer(laneBuffers - 1)
	g.eachLane(mask, func(lane linear) {
		g.e.Store(machine.Scalar(t), g.laneAt(buffer, t, lane), scalar(lane), 0)
	})
	return g.loadRun(g.whole(t), buffer, bundle{})
}
