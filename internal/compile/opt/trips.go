package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A trip holds the integers and conditions that follow from constants in one pass through a loop.
type trip struct {
	outer  *trip
	values map[*ir.Node]constant
	exits  map[*ir.Node]*ir.Node // by construct
}

type constant struct {
	bits  uint64
	known bool
}

// run returns the whole trips of a loop inside t, if constants end it after few. Data may end it sooner.
func (t *trip) run(loop *ir.Node) (trips []*trip, ok bool) {
	for previous, args := t, loop.Args; len(trips) <= maxTrips; args = ir.Last(loop.Body).Args {
		next := &trip{t, map[*ir.Node]constant{}, map[*ir.Node]*ir.Node{}}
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
	case n.Op == ir.Result:
		if exit := t.exitOf(n.Target); exit != nil && exit.Target == n.Target {
			v = t.of(exit.Args[n.Imm])
		}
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

// exitOf returns the Break by which an If or a Block is left, if constants decide that, or else nil.
func (t *trip) exitOf(construct *ir.Node) *ir.Node {
	exit, seen := t.exits[construct]
	if seen {
		return exit
	}
	for _, n := range t.taken(construct) {
		if exit = n; n.Op.IsConstruct() {
			exit = t.exitOf(n)
		}
		if exit == nil && ir.Escapes([]*ir.Node{n}) || exit != nil && exit.Op == ir.Break && exit.Target != n {
			break
		}
		exit = nil
	}
	t.exits[construct] = exit
	return exit
}

// taken returns the body of a Block, or the arm of an If that constants choose. Otherwise it returns nil.
func (t *trip) taken(n *ir.Node) []*ir.Node {
	switch {
	case n.Op == ir.Block:
		return n.Body
	case n.Op == ir.If && t.of(n.Args[0]).known:
		return n.Arm(t.of(n.Args[0]).bits != 0)
	}
	return nil
}
