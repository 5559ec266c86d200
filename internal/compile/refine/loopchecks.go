package refine

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// The checks of a plain loop can be made before it if they are the same in every trip, or move evenly with its counter.

const maxVersionedNodes = 200

// hoistLoopChecks guesses that they pass.
func (r *round) hoistLoopChecks() { r.hoistChecks(func(_ *ir.Node, early bool) bool { return early }) }

func (r *round) hoistChecks(from func(loop *ir.Node, early bool) bool) {
	apart := r.newSeparation()
	r.rebuild(func(loop *ir.Node, early bool) bool {
		if c, plain := ir.Stepping(loop); plain && from(loop, early) {
			if pass := apart.takeChecks(c); pass != nil {
				r.guess(pass)
			}
		}
		return true
	})
	apart.guessApart()
}

// versionLoops is for loops that come too late for a guess. If one can be rid of all its checks, a copy with them runs only where they would fail.
func (r *round) versionLoops() {
	apart := r.newSeparation()
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		if _, plain := ir.Stepping(loop); !plain || !checks(loop) || countLoops(loop.Body) > 0 || ir.Count(loop.Body) > maxVersionedNodes {
			return true
		}
		var pass *ir.Node
		bare, trial := r.Builder.Body(func() { r.clone(loop, map[*ir.Node]*ir.Node{}) })[0], apart.trial()
		c, _ := ir.Stepping(bare)
		tests := r.Builder.Body(func() { pass = trial.takeChecks(c) })
		if checks(bare) {
			return true
		}
		for _, n := range tests {
			r.Append(n)
		}
		choice := r.Construct(ir.If, r.Op(ir.Not, pass))
		arm := func(loop *ir.Node) []*ir.Node {
			return r.Builder.Body(func() { r.Exit(ir.Break, choice, slices.Clone(r.Append(loop).Results)...) })
		}
		checked := r.Builder.Body(func() { r.clone(loop, map[*ir.Node]*ir.Node{}) })[0]
		choice.Body, choice.Else, choice.Rare = arm(checked), arm(bare), true
		for _, result := range loop.Results {
			r.same[result] = r.AddResult(choice, result.Type)
		}
		apart, r.changed = trial, true
		return false
	})
	apart.guessApart()
}

// takeChecks removes checks from a loop, and appends whether they all pass. It returns nil if it can take none.
// The loads of fixed elements that they may need, as in a[b[i]+k], go with them.
func (p *separation) takeChecks(c ir.Counter) (pass *ir.Node) {
	loop := c.Param.Target
	inside := ir.RegionOf(loop)
	fixed := func(n *ir.Node) bool { return !inside.Defines(n) }
	head, rest := c.Parts()
	kept, holds, took := slices.Concat(head, []*ir.Node{c.Test}), p.Bool(true), false
	for i, n := range rest {
		ir.Walk(rest[i:i+1], p.substitute)
		isFixed := !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !fixed(arg) })
		switch {
		case n.Op.IsPure() && isFixed:
			delete(inside, p.Append(n))
		case n.Op == ir.Load && isFixed && !ir.Contains(kept, isCheck) && ir.Contains(rest[i:], isCheck) && p.apartFromAll(p.spotOf(n), loop.Body, isLoad):
			p.same[n], took = p.loadIf(p.Op(ir.And, p.Op(ir.Lt, c.Start, c.Limit), holds), []*ir.Node{n}, func(index *ir.Node) *ir.Node { return index })[0], true
			clear(p.polys)
		case n.IsRetry() && fixed(n.Args[0]) && n.Args[0].Op == ir.LtU && n.Args[0].Args[1].Op == ir.Const: // that a number is small, whatever the trips
			p.guess(n.Args[0])
			took = true
		case n.Op == ir.Check && fixed(n.Args[0]):
			holds, took = p.Op(ir.And, holds, n.Args[0]), true
		case isBoundsCheck(n) && fixed(n.Args[0].Args[1]) && followsCounter(n.Args[0].Args[0], c.Param, fixed):
			first, length := p.firstValue(n.Args[0].Args[0], c, fixed), n.Args[0].Args[1]
			trips := p.Op(ir.Sub, p.widened(c.Limit), p.widened(c.Start))
			holds, took = p.Op(ir.And, holds, p.Op(ir.And, p.Op(ir.LeU, first, length), p.Op(ir.LeU, trips, p.Op(ir.Sub, length, first)))), true
		case n.Op == ir.Check && p.movesEvenly(n.Args[0], c, fixed):
			holds, took = p.Op(ir.And, holds, p.holdsAtBothEnds(n.Args[0], c)), true
		default:
			kept = append(kept, n)
		}
	}
	if loop.Body = append(kept, ir.Last(loop.Body)); !took {
		return nil
	}
	return p.Op(ir.Or, p.Op(ir.Le, c.Limit, c.Start), holds)
}

// movesEvenly reports whether cond is an unsigned comparison of values that each move by a fixed step in each trip.
func (r *round) movesEvenly(cond *ir.Node, c ir.Counter, fixed func(*ir.Node) bool) bool {
	moves := func(atom *ir.Node) bool { return !fixed(atom) }
	return (cond.Op == ir.LtU || cond.Op == ir.LeU) && c.Param.Type == ir.I64 && !slices.ContainsFunc(cond.Args, func(side *ir.Node) bool {
		slope, rest := r.polys.Of(side).Split(c.Param)
		return side.Type != ir.I64 || slope.Find(moves) != nil || rest.Find(moves) != nil
	})
}

// holdsAtBothEnds appends a test that such a comparison holds in every trip: it does in the first and the last, and nothing wraps between them.
func (r *round) holdsAtBothEnds(cond *ir.Node, c ir.Counter) *ir.Node {
	most, last := r.Int(ir.I64, 1<<30), r.with(ir.Add, c.Limit, -1)
	holds := r.Op(ir.LtU, r.Op(ir.Sub, last, c.Start), most)
	for _, side := range cond.Args {
		slope, _ := r.polys.Of(side).Split(c.Param)
		holds = r.Op(ir.And, holds, r.isSmall(slope.Build(r, itself), most))
	}
	for _, count := range []*ir.Node{c.Start, last} {
		a, b := r.inTrip(cond.Args[0], c, count), r.inTrip(cond.Args[1], c, count)
		holds = r.Op(ir.And, holds, r.Op(ir.And, r.Op(cond.Op, a, b), r.Op(ir.Le, r.Int(ir.I64, 0), b)))
	}
	return holds
}

func (r *round) widened(n *ir.Node) *ir.Node {
	if n.Type == ir.I64 {
		return n
	}
	return r.Convert(ir.SignExt, ir.I64, n)
}

// followsCounter reports whether the I64 n is the counter plus what is fixed.
func followsCounter(n, counter *ir.Node, fixed func(*ir.Node) bool) bool {
	if n.Op != ir.Add {
		return n == counter || n.Op == ir.SignExt && n.Args[0] == counter
	}
	return fixed(n.Args[1]) && followsCounter(n.Args[0], counter, fixed) || fixed(n.Args[0]) && followsCounter(n.Args[1], counter, fixed)
}

// firstValue appends what a value that follows a counter is in the loop's first trip.
func (r *round) firstValue(n *ir.Node, c ir.Counter, fixed func(*ir.Node) bool) *ir.Node {
	switch {
	case fixed(n):
		return n
	case n == c.Param:
		return c.Start
	case n.Op == ir.SignExt:
		return r.widened(c.Start)
	}
	return r.Op(ir.Add, r.firstValue(n.Args[0], c, fixed), r.firstValue(n.Args[1], c, fixed))
}

// clone appends a copy of a node and of all within it.
func (r *round) clone(old *ir.Node, copies map[*ir.Node]*ir.Node) {
	var args []*ir.Node
	for _, arg := range old.Args {
		args = append(args, cmp.Or(copies[arg], arg))
	}
	n := r.Construct(old.Op, args...)
	id, params := n.ID, n.Params
	*n = *old
	n.ID, n.Args, n.Params, n.Results, n.Target, copies[old] = id, args, params, nil, cmp.Or(copies[old.Target], old.Target), n
	for i, param := range old.Params {
		copies[param] = params[i]
	}
	for _, result := range old.Results {
		copies[result] = r.AddResult(n, result.Type)
	}
	cloned := func(body []*ir.Node) []*ir.Node {
		return r.Builder.Body(func() {
			for _, inner := range body {
				r.clone(inner, copies)
			}
		})
	}
	n.Body, n.Else = cloned(old.Body), cloned(old.Else)
}
