package refine

import (
	"maps"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// maxPassedWrites bounds the writes that a load is reused across.
const maxPassedWrites = 32

// reuseLoads keeps a loaded value for a later load of its element, past writes that may be guessed to miss it.
func (r *round) reuseLoads() {
	apart := r.newSeparation()
	apart.reuseIn(r.Func.Body, map[spot]reading{}, nil)
	apart.guessApart()
}

// A reading is a load, and how many writes came before it.
type reading struct {
	load  *ir.Node
	after int
}

// reuseIn is given the loads that have surely run, and the writes that may have. It returns those with the body's added.
func (p *separation) reuseIn(body []*ir.Node, known map[spot]reading, writes []*ir.Node) []*ir.Node {
	for _, n := range body {
		switch p.substitute(n); {
		case n.Op == ir.Load:
			s := p.spotOf(n)
			if earlier, ok := known[s]; ok && len(writes)-earlier.after <= maxPassedWrites && p.apartFromAll(s, writes[earlier.after:], isLoad) {
				p.same[n], p.changed = earlier.load, true
			} else {
				known[s] = reading{n, len(writes)}
			}
		case n.Op.IsConstruct():
			if n.Op == ir.Loop {
				ir.Walk(n.Body, func(n *ir.Node) {
					if n.Op.ChangesMemory() {
						writes = append(writes, n)
					}
				})
			}
			writes = p.reuseIn(n.Else, maps.Clone(known), p.reuseIn(n.Body, maps.Clone(known), writes))
		case n.Op.ChangesMemory():
			writes = append(writes, n)
		}
	}
	return writes
}
