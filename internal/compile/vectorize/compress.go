package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// The active lanes of an access at a cursor touch consecutive elements, as when a filter appends what it keeps.

// runOf returns the values that the active lanes give an index, if it follows a cursor.
func (g *gang) runOf(index *ir.Node) (r run, ok bool) {
	switch index.Op {
	case ir.Atomic:
		r, ok = g.runs[index]
		return r, ok && slices.Equal(r.mask.regs, g.activeIn(0).regs)
	case ir.SignExt:
		if index.Args[0].Op == ir.Atomic {
			return g.runOf(index.Args[0])
		}
	case ir.Add:
		for i, fixed := range index.Args {
			if len(g.runs) > 0 && g.spread(fixed).uniform() {
				if r, ok = g.runOf(index.Args[1-i]); ok {
					r.first = r.first.add(g.value(fixed, 0).scalar)
				}
				return r, ok
			}
		}
	}
	return r, false
}

// checksRun emits a strip's Check of an index that follows a cursor, and reports whether n is one.
func (g *gang) checksRun(n *ir.Node) bool {
	ok := n.Args[0]
	if ok.Op != ir.LtU || ok.Args[0].Type != ir.I64 || !g.spread(ok.Args[1]).uniform() {
		return false
	}
	r, follows := g.runOf(ok.Args[0])
	if follows {
		first, limit := g.compute(ir.I64, r.first), g.scalar(ok.Args[1], 0)
		g.branchIf(ir.LeU, limit, first, g.retry)
		g.branchIf(ir.LtU, g.wordOp(ir.Sub, limit, first), r.count, g.retry)
	}
	return follows
}

// A packedPart is one register's worth of an access at a cursor.
type packedPart struct {
	wide     machine.Shape // in which they move
	active   reg
	inMemory machine.Shape
	at       machine.Address
	elements reg // the mask of those that it touches
}

// packedParts returns none unless the access is at a cursor.
func (a access) packedParts() (parts []packedPart) {
	r, ok := a.runOf(a.node.Args[0])
	if !ok || a.node.Safe || !a.target.Supports(machine.Compress, a.typ, true) {
		return nil
	}
	wide := a.full(max(a.typ, ir.I32))
	counts, mask := a.full(ir.IntOfSize(wide.Type.Size())), a.maskFor(a.gang.mask(0), wide.Type)
	for _, active := range mask.regs {
		count := a.e.Op(ir.PopCount, word, a.e.MaskBits(mask.each, active))
		elements := a.e.Compare(ir.Lt, counts, a.ramp(counts, 1).regs[0], a.e.Broadcast(counts, count))
		parts = append(parts, packedPart{wide, active, machine.Shape{Type: a.typ, Lanes: wide.Lanes}, a.at(r.first), elements})
		r.first = r.first.add(inReg(count))
	}
	return parts
}

func (a access) storePacked(parts []packedPart) {
	lanes := a.vector(a.node.Args[1], 0, parts[0].wide.Type)
	for i, p := range parts {
		packed := a.e.Compress(p.wide, lanes.regs[i], p.active, false)
		if p.wide != p.inMemory {
			packed = a.e.Convert(ir.Trunc, p.inMemory, p.wide, packed)
		}
		a.e.Store(p.inMemory, p.at, packed, p.elements)
	}
}

func (a access) loadPacked(parts []packedPart) bundle {
	lanes := bundle{each: parts[0].wide}
	for _, p := range parts {
		packed := a.e.Load(p.inMemory, p.at, p.elements)
		if p.wide != p.inMemory {
			packed = a.e.Convert(ir.ZeroExt, p.wide, p.inMemory, packed)
		}
		lanes.regs = append(lanes.regs, a.e.Compress(p.wide, packed, p.active, true))
	}
	return a.resize(ir.Trunc, a.typ, lanes)
}
