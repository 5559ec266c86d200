package refine

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// delayAccumulations has scattered accumulations wait for those that follow, past checks and loads of other
// slices. They then stand together for the vectoriser to merge, and guesses can still be made of their indexes.
func (r *round) delayAccumulations() {
	apart := r.newSeparation()
	var delayed func(body []*ir.Node) []*ir.Node
	delayed = func(body []*ir.Node) []*ir.Node {
		return r.Builder.Body(func() {
			var waiting []*ir.Node
			for i, n := range body {
				n.Body, n.Else = delayed(n.Body), delayed(n.Else)
				if len(waiting) < maxWaiting && r.isScattered(n) {
					waiting = append(waiting, n)
					continue
				}
				if len(waiting) > 0 && (!r.scattersSoon(body[i:]) || !apart.passes(n, waiting)) {
					for _, update := range waiting {
						r.Append(update)
					}
					waiting = nil
				}
				r.changed = r.changed || len(waiting) > 0
				r.Append(n)
			}
		})
	}
	r.Func.Body = delayed(r.Func.Body)
	apart.guessApart()
}

func (r *round) isScattered(n *ir.Node) bool {
	return n.Op == ir.Accumulate && r.writesSlice(n) && r.isComputed(n.Args[0])
}

// scattersSoon reports whether the first of some nodes that does more than compute, check or load is a scattered accumulation.
func (r *round) scattersSoon(nodes []*ir.Node) bool {
	for _, n := range nodes {
		if !n.Op.IsPure() && n.Op != ir.Check && n.Op != ir.Load {
			return r.isScattered(n)
		}
	}
	return false
}

// passes reports whether n may come before some writes that it follows.
func (p *separation) passes(n *ir.Node, writes []*ir.Node) bool {
	for _, write := range writes {
		if n.Op == ir.Load && !p.apart(p.spotOf(write), p.spotOf(n)) {
			return false
		}
	}
	return !n.Op.ChangesMemory()
}
