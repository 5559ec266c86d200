package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/refine"
)

// A slice that items index by their data often turns out to be a table of a few entries. An entry keeps a copy of such a
// table in its frame, where whole registers of it can be loaded, and looks lanes up there in place of gathering.

// maxSmallEntries bounds a table whose lookups take two registers at a time.
const maxSmallEntries = 64

// A smallTable is the copy of a slice, if that fits.
type smallTable struct {
	fits      reg // a Bool
	at        machine.Address
	size      int // of an entry
	registers int
}

// copySmallTables fills smallTables, for the slices that some function gathers from and the kernel leaves alone.
func (n *entry) copySmallTables(l *layout) {
	n.smallTables = map[uint64]smallTable{}
	ir.Walk(l.Body, func(load *ir.Node) {
		if load.Op != ir.Load || !l.picksByData(load) || n.written[load.Imm] || n.smallTables[load.Imm].fits != 0 {
			return
		}
		t := ir.IntOfSize(load.Type.Size())
		table := smallTable{size: t.Size(), registers: 2}
		if n.target.Supports(machine.LookupPair, t, true) {
			table.registers = max(maxSmallEntries/n.lanesIn(t), 2)
		}
		if n.target.Supports(machine.Lookup, t, true) {
			table.at = n.b.Scratch(table.registers * n.target.VectorBytes())
			table.fits = n.copyIfSmall(load.Imm, t, table.registers*n.tableLanes(t), table.at)
			n.smallTables[load.Imm] = table
		}
	})
}

// picksByData reports whether lanes load from places in a slice that do not move with their items.
func (l *layout) picksByData(load *ir.Node) bool {
	return l.of.Buffers[load.Imm].Space == ir.Global && l.spread(load.Args[0]).varying && l.inputs.Of(load.Args[0])&ir.FromData != 0 &&
		l.polys.Of(load.Args[0]).Find(func(atom *ir.Node) bool { return atom.Op == ir.Item || atom.Op == ir.Param && l.spread(atom).uniform() }) == nil
}

// copyIfSmall returns whether a slice has at most so many entries, and is apart from all that the kernel writes.
func (n *entry) copyIfSmall(buffer uint64, t ir.Type, most int, to machine.Address) reg {
	var pairs [][2]uint64
	for i, other := range n.kernel.Buffers {
		if n.written[uint64(i)] && other.Space == ir.Global {
			pairs = append(pairs, [2]uint64{buffer, uint64(i)})
		}
	}
	fits := n.b.NewVar(n.e.Const(machine.Scalar(ir.Bool), 0))
	n.b.Apart(1, func() {
		count := n.entriesOf(buffer, t)
		n.when(ir.LeU, count, n.number(int64(most)), func() {
			n.b.Set(fits, n.allApart(pairs))
			n.count(1, n.b.NewVar(n.number(0)), 1, count, func(i reg) {
				entry := n.e.Load(machine.Scalar(t), n.locate(machine.Address{Base: n.pointer(buffer)}, inReg(i), t.Size()), 0)
				n.e.Store(machine.Scalar(t), n.locate(to, inReg(i), t.Size()), entry, 0)
			})
		})
	})
	return n.b.Get(fits)
}

// unlessSmall returns what gather gives, or if the slice is a small table what join makes of so many entries from each lane's index.
func (a access) unlessSmall(entries int, gather func() bundle, join func(entries ...bundle) bundle) bundle {
	table, t := a.smallTables[a.node.Imm], ir.IntOfSize(a.typ.Size())
	if table.size != t.Size() || !a.picksByData(a.node) || a.scattered == nil || a.lanesIn(t) > a.size.Lanes && t != ir.I8 {
		return gather()
	}
	small, done := a.b.NewLabel(), a.b.NewLabel()
	var result variable
	a.e.Branch(table.fits, true, small)
	a.b.Scope(1, func() { result = a.newVariable(gather()) })
	a.b.Aside(small, func() {
		registers := eachRow(table.registers, func(i int) reg { return a.loadEntries(t, table.at.Plus(i*a.tableLanes(t)*t.Size()), a.tableLanes(t)) })
		found := eachRow(entries, func(i int) bundle {
			indexes := a.vector(a.scattered, a.row, t)
			if first := a.first.plus(int64(i)); len(first.terms) > 0 || first.offset != 0 {
				indexes = a.apply(ir.Add, indexes, a.broadcast(a.whole(t), a.compute(t, first)))
			}
			return indexes.like(func(j int) reg { return a.choose(a.full(t), registers, indexes.regs[j]) })
		})
		a.set(result, a.resize(ir.ZeroExt, result.each.Type, join(found...)))
		a.b.Jump(done)
	})
	a.b.Mark(done)
	return a.get(result)
}

// fillTables computes the tables of the wide functions, if the launch needs them.
func (n *entry) fillTables(t refine.Tabulated) {
	if len(t.Tables) == 0 {
		return
	}
	skip, size := n.b.NewLabel(), Gang{max(n.lanesIn(ir.I32), minLanes), 1}
	n.b.Apart(1, func() {
		n.e.Branch(n.test(t.Needed), false, skip)
		for _, table := range t.Tables {
			fill := layOut(n.kernel, table.Fill, size, n.target)
			n.countOnce(1, n.b.NewVar(n.number(0)), size.Lanes, n.number(refine.MaxTableEntries), func(first reg) { n.call(fill, inReg(first), linear{}, nil) })
		}
	})
	n.b.Mark(skip)
}
