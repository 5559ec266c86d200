package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// carryBest has a loop like "if a[k] > a[best] { best = k }" keep a[best] beside best, which spares a gather in each trip.
func (r *round) carryBest() {
	r.rebuild(func(loop *ir.Node, early bool) bool {
		if !early || loop.Op != ir.Loop || ir.Last(loop.Body).Op != ir.Continue || ir.Contains(loop.Body, r.writesSlice) {
			return true
		}
		for _, place := range slices.Clone(loop.Params) {
			if choice := ir.Last(loop.Body).Args[place.Imm]; place.Type == ir.I64 && choice.Op == ir.Select && slices.Contains(choice.Args[1:], place) {
				r.checkRivals(place, choice)
				r.carryLoads(place, choice)
			}
		}
		return true
	})
}

// checkRivals checks an index that follows a loop's parameter at its start, and then at each other place that it may choose, which moves evenly.
func (r *round) checkRivals(place, choice *ir.Node) {
	loop, rival := place.Target, r.polys.Of(choice.Args[3-slices.Index(choice.Args, place)])
	inside := ir.RegionOf(loop)
	c, plain := ir.Stepping(loop)
	if !plain || rival.Find(func(atom *ir.Node) bool { return atom != c.Param && inside.Defines(atom) }) != nil {
		return
	}
	for _, check := range slices.Clone(loop.Body) {
		if !isBoundsCheck(check) {
			continue
		}
		index, length := check.Args[0].Args[0], check.Args[0].Args[1]
		slope, rest := r.polys.Of(index).Split(place)
		if len(slope) == 0 || inside.Defines(length) || slices.Concat(slope, rest).Find(inside.Defines) != nil {
			continue
		}
		holdsAt := func(place poly.Poly) *ir.Node {
			return r.Op(ir.LtU, slope.Mul(place).Add(rest).Build(r, itself), length)
		}
		r.guess(holdsAt(r.polys.Of(loop.Args[place.Imm])))
		at := slices.Index(loop.Body, check)
		loop.Body = slices.Replace(loop.Body, at, at+1, r.Builder.Body(func() { r.guess(holdsAt(rival)) })...)
	}
}

// carryLoads takes each load at a loop's parameter, if the trip also makes it at the other place that it may choose.
func (r *round) carryLoads(place, choice *ir.Node) {
	loop, kept := place.Target, slices.Index(choice.Args, place)
	inside, next := ir.RegionOf(loop), ir.Last(loop.Body)
	for _, load := range slices.Clone(loop.Body) {
		if load.Op != ir.Load || r.kernel.Buffers[load.Imm].Space != ir.Global || r.same[load] != nil {
			continue
		}
		slope, rest := r.polys.Of(load.Args[0]).Split(place)
		if len(slope) == 0 || slices.Concat(slope, rest).Find(inside.Defines) != nil {
			continue
		}
		at := func(place *ir.Node) poly.Poly { return slope.Mul(r.polys.Of(place)).Add(rest) }
		rival := slices.IndexFunc(loop.Body, func(n *ir.Node) bool {
			return n.Op == ir.Load && n.Imm == load.Imm && n.Type == load.Type && len(r.polys.Of(n.Args[0]).Sub(at(choice.Args[3-kept]))) == 0
		})
		if rival < 0 {
			continue
		}
		first := at(loop.Args[place.Imm]).Build(r, itself)
		r.guessInBounds(load.Imm, load.Type, first)
		r.same[load] = r.AddLoopParam(loop, r.Load(load.Type, int(load.Imm), first))
		args := slices.Clone(choice.Args)
		args[kept], args[3-kept] = r.same[load], loop.Body[rival]
		loop.Body = slices.Concat(loop.Body[:len(loop.Body)-1], r.Builder.Body(func() {
			next.Args = append(next.Args, r.Op(ir.Select, args...))
		}), []*ir.Node{next})
	}
}
