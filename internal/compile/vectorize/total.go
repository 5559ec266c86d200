package vectorize

import (
	"cmp"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A total is a parameter of a strip's loop that takes in a value in each trip.
type total struct {
	param *ir.Node
	op    ir.Op // or [machine.Lesser] and [machine.Greater], for an if that keeps the better float
}

// favoursFirst reports whether the order matters if the total is zero, of which there are two. The strip then leaves it to the loop.
func (t total) favoursFirst() bool { return t.op == machine.Lesser || t.op == machine.Greater }

func (t total) identity() uint64 {
	switch typ := t.param.Type; {
	case typ.IsFloat() && (t.op == ir.Min || t.op == machine.Lesser):
		return ir.FloatBits(typ, math.Inf(1))
	case typ.IsFloat():
		return ir.FloatBits(typ, math.Inf(-1))
	default:
		return ir.Canonical(typ, uint64(opt.Identity(t.op, typ)))
	}
}

// taking returns the operation by which n brings a value into the total that argument i is part of, or Invalid.
func taking(n *ir.Node, i int) ir.Op {
	switch raw, _, _ := extremum(n); {
	case raw != ir.Invalid && i == 2:
		return raw
	case n.Op == ir.Min, n.Op == ir.Max:
		return n.Op
	case !n.Type.IsInt():
	case n.Op == ir.Add, n.Op == ir.Sub && i == 0:
		return ir.Add
	case n.Op >= ir.MinU && n.Op <= ir.Xor:
		return n.Op
	}
	return ir.Invalid
}

// findTotals reports whether the loop carries nothing but its counter, scans, and totals which nothing else in it sees.
func (s *strip) findTotals(ranges opt.Ranges) bool {
	loop, trip := s.Param.Target, slices.Concat(s.Parts())
	s.totals = make([]total, 0, len(loop.Params))
	carries, uses := map[*ir.Node]*total{}, ir.Uses(loop.Body) // the total that each value is part of
	for _, param := range loop.Params {
		if param != s.Param && !slices.ContainsFunc(s.scans, func(c *scan) bool { return c.param == param }) {
			s.totals = append(s.totals, total{param: param})
			carries[param] = &s.totals[len(s.totals)-1]
		}
	}
	inner := map[*ir.Node]bool{} // comparisons that are only part of a Lesser or a Greater
	ir.Walk(trip, func(n *ir.Node) {
		if raw, _, _ := extremum(n); raw != ir.Invalid && uses[n.Args[0]] == 1 {
			inner[n.Args[0]] = true
		}
	})
	left := map[*ir.Node]bool{} // the constructs that a Break has left so far
	misuses := ir.Contains(trip, func(n *ir.Node) bool {
		carried := func(arg *ir.Node) bool { return carries[arg] != nil }
		switch at := slices.IndexFunc(n.Args, carried); {
		case n.Op == ir.Break && n.Target.Op != ir.Loop:
			return !passesTotals(n, carries, left)
		case at < 0 || inner[n]:
			return n.Op.ChangesMemory() && n.Op != ir.Store && n.Op != ir.Accumulate
		case n.Op == ir.Select && carries[n.Args[1]] == carries[n.Args[2]] && !inner[n.Args[0]]:
			carries[n] = carries[n.Args[1]]
		case !slices.ContainsFunc(n.Args[at+1:], carried):
			t, op := carries[n.Args[at]], taking(n, at)
			if t.op = cmp.Or(t.op, op); op != ir.Invalid && t.op == op {
				carries[n] = t
			}
		}
		return carries[n] == nil
	})
	writes := ir.Contains(trip, func(n *ir.Node) bool { return n.Op.IsWrite() })
	misuses = misuses || slices.ContainsFunc(s.scans, func(c *scan) bool { return carries[ir.Last(loop.Body).Args[c.param.Imm]] != nil })
	if misuses || slices.ContainsFunc(s.totals, func(t total) bool {
		next := carries[ir.Last(loop.Body).Args[t.param.Imm]]
		return t.op == ir.Invalid || next == nil || next.param != t.param || (writes || len(s.scans) > 0) && t.favoursFirst()
	}) {
		return false
	}
	s.findBitmaps(carries, ranges)
	return true
}

// passesTotals notes the totals that a Break passes on, and reports whether earlier ones to its target passed the same.
func passesTotals(exit *ir.Node, carries map[*ir.Node]*total, left map[*ir.Node]bool) bool {
	for i, result := range exit.Target.Results {
		if left[exit.Target] && carries[result] != carries[exit.Args[i]] {
			return false
		}
		carries[result] = carries[exit.Args[i]]
	}
	left[exit.Target] = true
	return true
}

// reduction returns that of the strip's kernel.
func (s *strip) reduction() *ir.Reduction {
	r, b := &ir.Reduction{Sum: true, Combine: &ir.Func{}}, new(ir.Builder)
	for _, t := range slices.Concat(s.totals, s.totals) {
		b.AddParam(r.Combine, t.param.Type)
	}
	var results []*ir.Node
	for i, t := range s.totals {
		r.Fields, r.Sum = append(r.Fields, ir.Field{Type: t.param.Type, Identity: t.identity()}), r.Sum && t.op == ir.Add
		switch earlier, later := r.Combine.Params[i], r.Combine.Params[len(s.totals)+i]; t.op {
		case machine.Lesser:
			results = append(results, b.Op(ir.Select, b.Op(ir.Lt, later, earlier), later, earlier))
		case machine.Greater:
			results = append(results, b.Op(ir.Select, b.Op(ir.Lt, earlier, later), later, earlier))
		default:
			results = append(results, b.Op(t.op, earlier, later))
		}
	}
	b.Exit(ir.Return, nil, results...)
	r.Combine.Body = b.Open()
	return r
}
