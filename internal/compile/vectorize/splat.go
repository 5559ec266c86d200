package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Scattered accumulations run lane by lane. Those of neighbouring elements, such as the fields of one struct,
// are first transposed, so that each lane updates them with one load and one store.

// splat makes a scattered Accumulate together with those of its neighbours that follow, with only
// arithmetic between them. It reports whether it has taken care of the first node of rest.
func (g *gang) splat(rest []*ir.Node) bool {
	n := rest[0]
	if _, planned := g.postponed[n]; !planned {
		g.planSplat(rest)
	}
	updates, planned := g.postponed[n]
	if updates != nil {
		g.access(updates[0], 0).accumulateRecords(updates)
	}
	delete(g.postponed, n)
	return planned
}

// planSplat postpones the updates of up to a piece until their last.
func (g *gang) planSplat(rest []*ir.Node) {
	first, t := rest[0], rest[0].Accessed()
	if g.mayShare || g.size.Rows > 1 || t.Size() < 4 || g.size.Lanes < g.lanesIn(t) || !g.spread(first.Args[0]).varying ||
		g.kernel.Buffers[first.Imm].Space == ir.Private || first.Combine != ir.Add && first.Combine != ir.FMA {
		return
	}
	kind, start := g.familyOf(first)
	var run []*ir.Node
	for _, n := range rest {
		if n.Op.IsPure() {
			continue
		}
		if n.Op != ir.Accumulate || n.Accessed() != t || n.Combine != ir.Add && n.Combine != ir.FMA {
			break
		}
		if other, offset := g.familyOf(n); other != kind || offset != start+len(run) || len(run)*t.Size() == machine.PieceBytes {
			break
		}
		run = append(run, n)
	}
	if run = run[:len(run)&^1]; len(run) == 0 {
		return
	}
	for _, n := range run {
		g.postponed[n] = nil
	}
	g.postponed[ir.Last(run)] = run
}

// accumulateRecords makes updates of consecutive elements, of which the access is the first.
func (a access) accumulateRecords(updates []*ir.Node) {
	op, record := ir.Add, machine.Shape{Type: a.typ, Lanes: len(updates)}
	if slices.ContainsFunc(updates, func(n *ir.Node) bool { return n.Combine == ir.FMA }) {
		op = ir.FMA
	}
	var operands []machine.Address
	for i := range map[ir.Op]int{ir.Add: 1, ir.FMA: 2}[op] {
		columns := eachRow(len(updates), func(j int) bundle {
			if 1+i == len(updates[j].Args) { // an addition is a product with 1
				return retyped(a.constant(a.whole(a.typ), ir.FloatBits(a.typ, 1)), a.wordType())
			}
			return retyped(a.vector(updates[j].Args[1+i], a.row, a.typ), a.wordType())
		})
		operands = append(operands, a.b.Scratch(a.size.Lanes*record.Bytes()))
		a.storeRun(a.interleave(columns), operands[i], bundle{})
	}
	address := a.addresses()
	a.eachLaneUnrolled(a.mask, func(lane linear) func() {
		at := address(lane)
		taken := eachRow(len(operands), func(i int) reg {
			return a.e.Load(record, a.laneAt(operands[i], a.typ, lane.scaled(int64(record.Lanes))), 0)
		})
		return func() {
			a.e.Store(record, at, a.e.Op(op, record, ir.WithElement(op, a.e.Load(record, at, 0), taken)...), 0)
		}
	})
}
