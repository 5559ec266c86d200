package vectorize

import (
	"maps"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A byte or a condition that follows from one byte, by many steps, is looked up in a table of what those steps give.

// A byteTable has the entry for each key from first. Its last serves all other keys too.
type byteTable struct {
	key     *ir.Node
	first   int
	entries []uint64
}

// findByteTables fills byteTables.
func (l *layout) findByteTables(target machine.Target) {
	l.byteTables = map[*ir.Node]byteTable{}
	var nodes []*ir.Node
	ir.Walk(l.Body, func(n *ir.Node) { nodes = append(nodes, n) })
	bytes, needed, c := opt.NewBytewise(), map[*ir.Node]bool{}, coder{target: target}
	for _, n := range slices.Backward(nodes) {
		if n.Op.IsPure() && !needed[n] {
			continue
		}
		if key := bytes.Key(n); key != nil && key != n && l.widths[n] == 1 && endsByteSteps(n) && target.Supports(machine.Lookup, ir.I8, true) {
			if table := c.byteTable(key, bytes.Table(n)); c.lookupCost(table) < l.stepsCost(n, key, maps.Clone(needed)) {
				l.byteTables[n], needed[key] = table, true
				continue
			}
		}
		for _, arg := range n.Args {
			needed[arg] = true
		}
	}
}

// endsByteSteps reports whether n is of a kind worth a table of its own. What merely shifts or tests such a value can share its table.
func endsByteSteps(n *ir.Node) bool {
	return n.Op == ir.Select || n.Op == ir.FloatToInt || n.Op == ir.FloatToUint || n.Op == ir.Trunc && n.Args[0].Op != ir.Select || n.Type == ir.Bool && n.Op == ir.Or
}

// stepsCost counts the instructions between a key and n, for each register of keys, but for those that are had anyway.
func (l *layout) stepsCost(n, key *ir.Node, had map[*ir.Node]bool) int {
	cost := l.widths[n]
	if n.Op == ir.Within || n.Op >= ir.Trunc && n.Op <= ir.ZeroExt && cost == l.widths[n.Args[0]] {
		cost = 0
	}
	for _, arg := range n.Args {
		if arg != key && !had[arg] {
			had[arg] = true
			cost += l.stepsCost(arg, key, had)
		}
	}
	return cost
}

func (c coder) byteTable(key *ir.Node, all *opt.ByteTable) byteTable {
	usual := uint8(all[len(all)-1])
	differs := func(bits uint64) bool { return uint8(bits) != usual }
	end := len(all) - 1
	for end > 0 && !differs(all[end-1]) {
		end--
	}
	first := max(slices.IndexFunc(all[:], differs), 0)
	whole, part := byteTable{key, 0, all[:end+1]}, byteTable{key, first, all[first : end+1]}
	if c.lookupCost(part) < c.lookupCost(whole) {
		return part
	}
	return whole
}

// lookupCost counts the instructions of a lookup, and one for the registers that it keeps busy.
func (c coder) lookupCost(t byteTable) int {
	const clamp, busy, choice = 1, 1, 3
	registers := (len(t.entries)-1)/c.tableLanes(ir.I8) + 1
	lookups := registers
	if c.target.Supports(machine.LookupPair, ir.I8, true) {
		lookups = (registers + 1) / 2
	}
	return min(t.first, 1) + clamp + registers + choice*(lookups-1) + busy
}

// lookUpByte returns one row of a value that has a table.
func (g *gang) lookUpByte(n *ir.Node, t byteTable, row int) bundle {
	each, lanes := g.full(ir.I8), g.tableLanes(ir.I8)
	var registers []reg
	for entries := range slices.Chunk(t.entries, lanes) {
		registers = append(registers, g.table(each, func(lane int) int { return int(entries[lane%lanes%len(entries)]) }))
	}
	index := g.with(ir.Sub, g.vector(t.key, row, ir.I8), t.first)
	if len(t.entries) < len(opt.ByteTable{}) {
		index = g.with(ir.MinU, index, len(t.entries)-1)
	}
	v := index.like(func(i int) reg { return g.choose(each, registers, index.regs[i]) })
	if n.Type == ir.Bool {
		return g.compare(ir.Ne, v, g.constant(g.whole(ir.I8), 0))
	}
	return v
}
