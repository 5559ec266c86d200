package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

const usualFlatCost, divisionCost = 24, 12

// A summary describes a construct for flattening.
type summary struct {
	cost    int        // above MaxFlatCost if anything in it has an effect
	escapes []*ir.Node // the constructs outside it that it may leave
}

func (r *Rewriter) summarize(n *ir.Node) summary {
	s, done := r.summaries[n]
	if done {
		return s
	}
	if n.Rare {
		s.cost = r.MaxFlatCost + 1
	}
	for _, node := range slices.Concat(n.Body, n.Else) {
		switch {
		case node.Op == ir.If, node.Op == ir.Block:
			inner := r.summarize(node)
			s.cost += inner.cost
			s.escapes = append(s.escapes, inner.escapes...)
		case node.Op == ir.Break:
			s.escapes = append(s.escapes, node.Target)
		case slices.Contains([]ir.Op{ir.Div, ir.DivU, ir.Rem, ir.RemU, ir.Sqrt}, node.Op):
			s.cost += divisionCost
		case node.Op.IsPure(), node.Safe:
			s.cost++
		case node.Op != ir.Unreachable:
			s.cost += r.MaxFlatCost + 1
		}
	}
	s.escapes = slices.DeleteFunc(s.escapes, func(target *ir.Node) bool { return target == n })
	r.summaries[n] = s
	return s
}

// flattens reports whether a construct is better computed with Selects.
func (r *Rewriter) flattens(n *ir.Node) bool {
	if n.Op == ir.Loop || n.Op == ir.Each {
		return false
	}
	s := r.summarize(n)
	return s.cost <= r.MaxFlatCost && len(s.escapes) == 0
}

// An arrival is a Break that is taken when cond holds and no earlier one is.
type arrival struct {
	cond   *ir.Node
	values []*ir.Node
}

type flattener struct {
	*Rewriter
	root     *ir.Node
	arrivals map[*ir.Node][]arrival
}

func (r *Rewriter) flatten(n *ir.Node) {
	f := flattener{r, n, map[*ir.Node][]arrival{}}
	f.construct(n, r.Bool(true))
}

// construct computes n's results, given that cond leads to it, and returns the
// condition that leads past it.
func (f *flattener) construct(n, cond *ir.Node) *ir.Node {
	if n.Op == ir.If {
		test := f.Copy(n.Args[0])
		for _, value := range []bool{true, false} {
			if taken := f.is(test, value); !taken.IsConst(0) {
				if !value && f.endsAtRoot(n.Body) {
					taken = f.Bool(true)
				}
				f.body(n.Arm(value), f.Op(ir.And, cond, taken))
			}
		}
	} else {
		f.body(n.Body, cond)
	}
	past := f.Bool(false)
	for i, a := range slices.Backward(f.arrivals[n]) {
		past = f.Op(ir.Or, past, a.cond)
		for j, result := range n.Results {
			if i < len(f.arrivals[n])-1 {
				a.values[j] = f.Op(ir.Select, a.cond, a.values[j], f.copies[result])
			}
			f.copies[result] = a.values[j]
		}
	}
	if slices.ContainsFunc(f.summarize(n).escapes, func(target *ir.Node) bool { return target != f.root }) {
		return past
	}
	return cond // those who left for the root came earlier, and so win
}

// endsAtRoot reports whether all who enter a body leave it for the root, and so win over whatever follows.
func (f *flattener) endsAtRoot(body []*ir.Node) bool {
	return ir.Last(body).Target == f.root && !slices.ContainsFunc(body, func(n *ir.Node) bool {
		return n.Op.IsConstruct() && len(f.summarize(n).escapes) > 0
	})
}

func (f *flattener) body(body []*ir.Node, cond *ir.Node) {
	for _, n := range body {
		f.Pos = n.Pos
		switch {
		case n.Op == ir.Break:
			f.arrivals[n.Target] = append(f.arrivals[n.Target], arrival{cond, f.copyAll(n.Args)})
		case n.Op.IsConstruct() && f.flattens(n):
			f.flatten(n)
		case n.Op.IsConstruct():
			if cond = f.construct(n, cond); len(f.arrivals[n]) == 0 {
				return
			}
		case n.Op != ir.Unreachable:
			f.copyInstruction(n)
		}
	}
}
