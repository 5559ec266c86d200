package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A switch on a small number, and an index into a short array, come to a chain of Selects. Where
// those choose among uniform values, the gang makes a table of them and looks its lanes up.

const (
	minCases, maxCases = 4, 63
	maxCaseRegisters   = 4
)

// A caseTable gives the value for each index, the last for all that have none of their own.
type caseTable struct {
	test   *ir.Node // compares the index with a constant
	values []*ir.Node
	lanes  ir.Type // wider than the values, if they are integers too few to fill a register
}

// findCases fills cases. The inner Selects of a chain get an empty table, since nothing else needs them.
func (l *layout) findCases(target machine.Target) {
	l.cases = map[*ir.Node]caseTable{}
	var selects []*ir.Node
	ir.Walk(l.Body, func(n *ir.Node) {
		if n.Op == ir.Select && n.Type != ir.Bool && l.spread(n).varying {
			selects = append(selects, n)
		}
	})
	for _, n := range slices.Backward(selects) {
		if _, inner := l.cases[n]; inner {
			continue
		}
		c, t := coder{target: target}, ir.IntOfSize(l.laneType(n).Size())
		for n.Type.IsInt() && t < ir.I32 && c.lanesIn(t) > l.size.Lanes {
			t++
		}
		table, chain := l.caseTable(n)
		if len(chain) < minCases || !target.Supports(machine.Lookup, t, true) || c.lanesIn(t) > l.size.Lanes || len(table.values) > maxCaseRegisters*c.tableLanes(t) {
			continue
		}
		for _, link := range chain {
			l.cases[link] = caseTable{}
		}
		table.lanes = t
		l.cases[n] = table
	}
}

// caseTable returns the table of the chain that ends in n, and its Selects. There are none if it is no such chain.
func (l *layout) caseTable(n *ir.Node) (table caseTable, chain []*ir.Node) {
	for table.test = n.Args[0]; !l.spread(n).uniform(); n = n.Args[2] {
		if n.Op != ir.Select || len(chain) > 0 && l.uses[n] > 1 {
			return table, nil
		}
		test := n.Args[0]
		if test.Op != ir.Eq || !test.Args[0].Type.IsInt() || test.Args[0] != table.test.Args[0] || test.Args[1].Op != ir.Const ||
			test.Args[1].Imm >= maxCases || !l.spread(n.Args[1]).uniform() {
			return table, nil
		}
		chain = append(chain, n)
	}
	for _, link := range slices.Backward(chain) {
		index := int(link.Args[0].Args[1].Imm)
		for len(table.values) < index+2 {
			table.values = append(table.values, n)
		}
		table.values[index] = link.Args[1]
	}
	return table, chain
}

// lookUpCase returns one row of a chain of Selects.
func (g *gang) lookUpCase(n *ir.Node, table caseTable, row int) bundle {
	each, t := g.full(table.lanes), table.lanes
	if n.Type.IsFloat() {
		t = n.Type
	}
	var registers []reg
	for values := range slices.Chunk(table.values, g.tableLanes(each.Type)) {
		r := g.table(each, func(lane int) int { return int(values[lane%g.tableLanes(each.Type)%len(values)].Imm) }) // right for the constants
		for i, v := range values {
			if v.Op != ir.Const {
				r = g.e.Select(each, g.fixedMask(each, func(lane int) bool { return lane%g.tableLanes(each.Type) == i }), g.vector(v, row, t).regs[0], r)
			}
		}
		registers = append(registers, r)
	}
	index := g.with(ir.MinU, g.vector(table.test.Args[0], row, g.laneType(table.test)), len(table.values)-1)
	index = g.resize(ir.ZeroExt, each.Type, index)
	return g.resize(ir.ZeroExt, g.laneType(n), retyped(index.like(func(i int) reg { return g.choose(each, registers, index.regs[i]) }), t))
}
