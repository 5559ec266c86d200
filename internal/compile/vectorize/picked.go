package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// Where a list picks rows of a large table, as of embeddings, each row would miss the cache in turn. So the row that a later entry picks is fetched early.
const (
	pickedAhead    = 32 // entries
	maxPickedBytes = 1024
)

// prefetchPicked precedes a strip along such a row.
func (g *gang) prefetchPicked(loop *ir.Node) {
	c, plain := ir.Stepping(loop)
	if !plain || g.size != oneItem || c.Param.Type != ir.I64 {
		return
	}
	inside, fetched := ir.RegionOf(loop), map[*ir.Node]bool{}
	for _, n := range loop.Body {
		if n.Op != ir.Load || g.kernel.Buffers[n.Imm].Space != ir.Global {
			continue
		}
		step, start := g.polys.Of(n.Args[0]).Split(c.Param)
		if pick := start.Find(g.isListed); pick != nil && !fetched[pick] && len(step.Plus(-1)) == 0 && start.Find(inside.Defines) == nil {
			if pitch, rest := start.Split(pick); len(pitch.Plus(-1)) > 0 && pitch.Find(g.isListed) == nil {
				g.fetchRow(n, c, unconverted(pick), pitch, rest)
				fetched[pick] = true
			}
		}
	}
}

// isListed reports whether a value is an entry of a list that the items or a loop go through in order.
func (g *gang) isListed(n *ir.Node) bool {
	load := unconverted(n)
	return load.Op == ir.Load && load.Type.IsInt() && g.kernel.Buffers[load.Imm].Space == ir.Global && slices.ContainsFunc(g.polys.Of(load.Args[0]), func(t poly.Term) bool {
		return len(t.Factors) == 1 && t.Coefficient == 1 && (t.Factors[0].Op == ir.Item || unconverted(t.Factors[0]).Op == ir.Param)
	})
}

// fetchRow fetches what a loop would load if a later entry of a list were the one in hand. The index is pitch times that, plus the rest and the counter.
func (g *gang) fetchRow(load *ir.Node, c ir.Counter, entry *ir.Node, pitch, rest poly.Poly) {
	size, skip := load.Type.Size(), g.b.NewLabel()
	g.branchIf(ir.Le, g.entriesOf(load.Imm, ir.I8), g.number(prefetchFrom), skip)
	g.b.Scope(seldomShare, func() {
		list := g.access(entry, 0)
		later := g.compute(ir.I64, list.first.plus(pickedAhead))
		g.branchIf(ir.LeU, list.length(), later, skip)
		picked := g.loadLane(list.at(inReg(later)), entry.Type, ir.ZeroExt, linear{})
		first := g.times(inReg(picked), g.evaluate(pitch)).add(g.evaluate(rest)).add(g.early(c.Start))
		row := g.e.Advance(g.pointer(load.Imm), g.compute(ir.I64, first), size)
		bytes := g.wordOp(ir.Min, g.compute(ir.I64, g.early(c.Limit).add(g.early(c.Start).scaled(-1)).scaled(int64(size))), g.number(maxPickedBytes))
		offset := g.b.NewVar(g.number(0))
		g.b.ShortLoop(maxPickedBytes/lineBytes/4, func(top machine.Label) {
			g.e.Prefetch(machine.Address{Base: row, Index: g.b.Get(offset), Scale: 1})
			g.b.Set(offset, g.offsetBy(g.b.Get(offset), lineBytes))
			g.branchIf(ir.Lt, g.b.Get(offset), bytes, top)
		})
	})
	g.b.Mark(skip)
}

// unconverted returns the number that n has only resized or bounded.
func unconverted(n *ir.Node) *ir.Node {
	for n.Op == ir.Within || n.Op >= ir.Trunc && n.Op <= ir.ZeroExt {
		n = n.Args[0]
	}
	return n
}
