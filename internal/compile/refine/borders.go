package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/speculate"
)

// An item may go along a whole row, with clamps or tests for its ends. A trip of that loop is then planned as a kernel whose X
// is the counter. The trips in its interior get a loop of their own, along which vectors can run.

const maxBorderedNodes = 300

// splitBorders does that for each loop that stores in its own body.
func (r *round) splitBorders() {
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		c, plain := ir.Stepping(loop)
		if !plain || c.Param.Type != ir.I64 || ir.Count(loop.Body) > maxBorderedNodes || !storesDirectly(loop.Body) {
			return true
		}
		t := r.tripOf(c)
		plan := speculate.On(t.Kernel)
		if !plan.Borders || plan.Interior == nil || !runsToItsEnd(t.Func) || !runsToItsEnd(plan.Fast) || ir.Contains(plan.Fast.Body, faults) {
			return true
		}
		ends := t.inline(plan.Interior, nil, c.Start, c.Limit)
		some := r.Op(ir.Lt, ends[0], ends[1])
		before := t.runUntil(t.Func, r.Op(ir.Select, some, ends[0], c.Start), loop.Args)
		within := t.runUntil(plan.Fast, r.Op(ir.Select, some, ends[1], c.Start), before.Results)
		before.Trips, within.Trips, loop.Trips = 1, loop.Trips, 1
		loop.Args, r.changed = slices.Clone(within.Results), true
		return true
	})
}

// storesDirectly reports whether a body stores other than in a loop.
func storesDirectly(body []*ir.Node) bool {
	return slices.ContainsFunc(body, func(n *ir.Node) bool {
		return n.Op == ir.Store || n.Op != ir.Loop && (storesDirectly(n.Body) || storesDirectly(n.Else))
	})
}

// runsToItsEnd reports whether a function returns in its last node, and nowhere else.
func runsToItsEnd(f *ir.Func) bool {
	isReturn := func(n *ir.Node) bool { return n.Op == ir.Return }
	return isReturn(ir.Last(f.Body)) && !ir.Contains(f.Body[:len(f.Body)-1], isReturn)
}

// A trip is a loop's body as a kernel. Its function takes the loop's parameters and returns their next values.
type trip struct {
	*ir.Kernel
	round    *round
	counter  ir.Counter
	captured []*ir.Node // from outside the loop; they are Args after the kernel's own
}

func (r *round) tripOf(c ir.Counter) *trip {
	t, loop, copier := &trip{Kernel: new(*r.kernel), round: r, counter: c}, c.Param.Target, opt.NewRewriter()
	body := append(slices.Concat(c.Parts()), &ir.Node{Op: ir.Return, Args: ir.Last(loop.Body).Args})
	inside, seen := ir.RegionOf(loop), map[*ir.Node]bool{}
	var capture func(values []*ir.Node)
	capture = func(values []*ir.Node) {
		for _, v := range values {
			switch {
			case seen[v] || inside.Defines(v) || v.Op.IsLeaf() && r.inputs.Of(v) == 0:
			case v.Op.IsPure():
				capture(v.Args)
			default:
				copier.Bind(v, copier.Leaf(ir.Arg, v.Type, uint64(len(t.Scalars)+len(t.captured))))
				t.captured = append(t.captured, v)
			}
			seen[v] = true
		}
	}
	ir.Walk(body, func(n *ir.Node) { capture(n.Args) })
	var f ir.Func
	for _, param := range loop.Params {
		copier.Bind(param, copier.AddParam(&f, param.Type))
	}
	copier.Bind(c.Param, copier.Leaf(ir.Item, ir.I64, 0))
	f.Body = copier.Rewrite(&ir.Func{Body: body}).Body
	t.Func = opt.Simplify(&f)
	return t
}

// runUntil appends a loop that runs one of the trip's functions while the counter is below a limit. It yields its parameters.
func (t *trip) runUntil(f *ir.Func, limit *ir.Node, args []*ir.Node) *ir.Node {
	r := t.round
	loop := r.Construct(ir.Loop, slices.Clone(args)...)
	for _, param := range loop.Params {
		r.AddResult(loop, param.Type)
	}
	loop.Body = r.Builder.Body(func() {
		x := loop.Params[t.counter.Param.Imm]
		r.leaveUnless(r.Op(ir.Lt, x, limit), loop, loop.Params)
		r.Exit(ir.Continue, loop, t.inline(f, x, loop.Params...)...)
	})
	return loop
}

// inline appends a copy of one of the trip's functions for the item x, and returns its results.
func (t *trip) inline(f *ir.Func, x *ir.Node, params ...*ir.Node) (results []*ir.Node) {
	r, copies := t.round, map[*ir.Node]*ir.Node{}
	for i, param := range f.Params {
		copies[param] = params[i]
	}
	ir.Walk(f.Body, func(n *ir.Node) {
		n.Safe = false // which it is only in the interior, where the load now runs anyway
		for _, v := range n.Args {
			switch extra := int(v.Imm) - len(t.Scalars); {
			case v.Op == ir.Item:
				copies[v] = x
			case v.Op == ir.Arg && extra >= 0:
				copies[v] = t.captured[extra]
			case v.Op.IsLeaf():
				copies[v] = r.Leaf(v.Op, v.Type, v.Imm)
			}
		}
	})
	for _, n := range f.Body[:len(f.Body)-1] {
		r.clone(n, copies)
	}
	for _, v := range f.Returned() {
		results = append(results, copies[v])
	}
	return results
}
