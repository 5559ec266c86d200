package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A trip holds the integers and conditions that follow from constants in one pass through a loop.
type trip struct {
	outer  *trip
	values map[*ir.Node]constant
}

type constant struct {
	bits  uint64
	known bool
}

// run returns the whole trips of a loop inside t, if constants end it after few. Data may end it sooner.
func (t *trip) run(loop *ir.Node) (trips []*trip, ok bool) {
	for previous, args := t, loop.Args; len(trips) <= maxTrips; args = ir.Last(loop.Body).Args {
		next := &trip{t, map[*ir.Node]constant{}}
		for i, param := range loop.Params {
			next.values[param] = previous.of(args[i])
		}
		tested, ends := next.test(loop)
		if ends {
			return trips, true
		}
		if !tested || ir.Last(loop.Body).Op != ir.Continue {
			break
		}
		trips, previous = append(trips, next), next
	}
	return nil, false
}

// test reports whether the constants bear on any exit in a loop's own body, and whether they take one.
func (t *trip) test(loop *ir.Node) (tested, ends bool) {
	for _, n := range loop.Body {
		if _, when, ok := ir.Exits(n); ok {
			ir.Conjuncts(n.Args[0], !when, func(cond *ir.Node, stays bool) {
				v := t.of(cond)
				tested, ends = tested || v.known, ends || v.known && (v.bits != 0) != stays
			})
		}
	}
	return tested, ends
}

func (t *trip) of(n *ir.Node) constant {
	v, seen := t.values[n]
	switch {
	case seen || n.Type.IsFloat():
		return v
	case n.Op == ir.Const:
		return constant{n.Imm, true}
	case t.outer == nil:
		return v
	case n.Op == ir.Param:
		return t.outer.of(n)
	case n.Op.IsPure() && len(n.Args) > 0 && !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !t.of(arg).known }):
		var bits [3]uint64
		for i, arg := range n.Args {
			bits[i] = t.of(arg).bits
		}
		v = constant{ir.Eval(n.Op, n.Type, ir.Last(n.Args).Type, bits[0], bits[1], bits[2]), true}
	}
	t.values[n] = v
	return v
}
