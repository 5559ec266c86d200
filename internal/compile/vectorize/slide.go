package vectorize

import (
	"cmp"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A stencil may compute for its neighbour's place what that item computes too, such as a flux or a gradient. The gang
// then has most of those lanes already, and slides them along.

// A likeness is what two values have in common if each is the other of an item nearby.
type likeness struct {
	op      ir.Op
	typ     ir.Type
	args    [3]*ir.Node // uniform ones themselves, and for others the first of their likeness
	offsets [3]int      // of the arguments' items, from the value's
	family              // of a load
	run     *ir.Node
}

// A shifted says that a value is what its model is for the item so much further along X.
type shifted struct {
	model  *ir.Node
	offset int
	steps  int // that it takes, up to a limit
}

// findSlides gives each costly value the nearest earlier one of its body that is the same but for its item.
func (l *layout) findSlides(target machine.Target) {
	fewestSteps := map[bool]int{true: 3, false: 4}[target.Supports(machine.LookupPair, ir.I32, true)]
	l.slides = map[*ir.Node]shifted{}
	var visit func(body []*ir.Node)
	visit = func(body []*ir.Node) {
		places, alike := map[*ir.Node]shifted{}, map[likeness][]*ir.Node{}
		for _, n := range body {
			visit(n.Body)
			visit(n.Else)
			like, place, ok := l.likenessOf(n, places)
			if !ok {
				continue
			}
			place.model = append(alike[like], n)[0]
			for _, other := range alike[like] {
				distance, lanes := place.offset-places[other].offset, target.VectorBytes()/l.widths[n]
				if best, found := l.slides[n]; place.steps >= fewestSteps && n.Type != ir.Bool && l.widths[other] == l.widths[n] && l.demanded[other] >= l.demanded[n] && l.size.Lanes > lanes &&
					distance != 0 && max(distance, -distance) < lanes && (!found || max(distance, -distance) <= max(best.offset, -best.offset)) {
					l.slides[n] = shifted{model: other, offset: distance}
				}
			}
			places[n], alike[like] = place, append(alike[like], n)
		}
	}
	visit(l.Body)
}

// likenessOf fails unless n is computed from uniform values and contiguous loads alone.
func (l *layout) likenessOf(n *ir.Node, places map[*ir.Node]shifted) (like likeness, place shifted, ok bool) {
	like = likeness{op: n.Op, typ: n.Type}
	if n.Op == ir.Load {
		k, index := l.kin[n], l.spread(n.Args[0])
		like.family, like.run = k.family, k.run
		return like, shifted{offset: k.offset, steps: 1}, !index.varying && index.stride == 1 && l.of.Buffers[n.Imm].Space != ir.Private
	}
	if !n.Op.IsPure() || !l.spread(n).varying {
		return like, place, false
	}
	args := slices.Clone(n.Args)
	if n.Op.Commutes() {
		slices.SortFunc(args, func(a, b *ir.Node) int {
			return cmp.Or(cmp.Or(places[a].model, a).ID-cmp.Or(places[b].model, b).ID, places[a].offset-places[b].offset)
		})
	}
	for i, arg := range args {
		from, known := places[arg]
		if like.args[i] = cmp.Or(from.model, arg); !known {
			if !l.spread(arg).uniform() {
				return like, place, false
			}
			continue
		}
		if place.steps == 0 {
			place.offset, place.steps = from.offset, 1
		}
		like.offsets[i], place.steps = from.offset-place.offset, min(place.steps+from.steps, math.MaxInt16)
	}
	return like, place, true
}

// slide replaces the registers of a value whose lanes its model has. All lanes must be active.
func (g *gang) slide(v bundle, from shifted, row int) bundle {
	model := g.value(from.model, row).lanes
	if model.each != v.each {
		return v
	}
	return v.like(func(i int) reg {
		switch {
		case from.offset > 0 && i+1 < len(v.regs):
			return g.e.Slide(v.each, model.regs[i], model.regs[i+1], from.offset)
		case from.offset < 0 && i > 0:
			return g.e.Slide(v.each, model.regs[i-1], model.regs[i], v.each.Lanes+from.offset)
		}
		return v.regs[i]
	})
}
