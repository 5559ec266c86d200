package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// Most passes know only plain loops, whose indexes follow one counter; see [ir.Stepping]. These make other loops so.

// countTrips gives a counter of its trips to a loop that counts down, in longer steps or up to an inclusive limit.
func (r *round) countTrips() {
	var launchWide []*ir.Node
	r.rebuild(func(loop *ir.Node, early bool) bool {
		if _, plain := ir.Stepping(loop); plain || loop.Op != ir.Loop || !ir.Contains(loop.Body, func(n *ir.Node) bool { return n.Op.IsAccess() }) {
			return true
		}
		for _, c := range ir.Counters(loop) {
			if c.Param.Type != ir.I64 || !hasShortStep(c) || c.Offset != int64(int32(c.Offset)) || !c.IsOnlyWayOut() {
				continue
			}
			unsure := slices.DeleteFunc([]*ir.Node{c.Start, c.Limit}, func(end *ir.Node) bool {
				return r.ranges.Of(end).Within(opt.Interval{Lo: -farFromWrapping, Hi: farFromWrapping})
			})
			if !early && slices.ContainsFunc(unsure, func(end *ir.Node) bool { return r.inputs.Of(end) != 0 }) {
				continue
			}
			for _, end := range unsure {
				if early {
					r.guessSmall(end, r.Int(ir.I64, farFromWrapping))
				} else {
					launchWide = append(launchWide, end)
				}
			}
			r.recount(c)
			break
		}
		return true
	})
	for _, end := range launchWide {
		r.guessAtStart(func() *ir.Node {
			return r.isSmall(r.again(end, func(*ir.Node) bool { return false }, map[*ir.Node]*ir.Node{}), r.Int(ir.I64, farFromWrapping))
		})
	}
}

func hasShortStep(c ir.Counter) bool { return -maxPart <= c.Step && c.Step <= maxPart }

// recount appends the trips of a counter whose ends are far from wrapping, and has its loop test a new one against them.
func (r *round) recount(c ir.Counter) {
	loop, stride := c.Param.Target, max(c.Step, -c.Step)
	distance := r.polys.Of(c.Limit).Sub(r.polys.Of(c.Start)).Plus(-c.Offset).Mul(poly.Const(c.Step / stride))
	if c.Inclusive {
		distance = distance.Plus(1)
	}
	trips := distance.Plus(stride-1).Build(r, itself)
	if stride > 1 {
		trips = r.with(ir.DivU, r.Op(ir.Within, r.with(ir.Max, trips, 0), r.Int(ir.I64, 0), r.Int(ir.I64, 3*farFromWrapping)), stride)
	}
	count, next := r.AddLoopParam(loop, r.Int(ir.I64, 0)), ir.Last(loop.Body)
	_, leaves, _ := ir.Exits(c.Test)
	loop.Body = slices.Concat(r.Builder.Body(func() {
		if c.Test.Args[0] = r.Op(ir.Lt, count, trips); leaves {
			c.Test.Args[0] = r.Op(ir.Le, trips, count)
		}
		next.Args = append(next.Args, r.with(ir.Add, count, 1))
	}), loop.Body)
	r.changed = true
}

// followCounters computes from a plain loop's counter the other positions that it moves evenly, as by "at += 2".
func (r *round) followCounters() {
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		c, plain := ir.Stepping(loop)
		if !plain || c.Param.Type != ir.I64 {
			return true
		}
		inside, next := ir.RegionOf(loop), ir.Last(loop.Body)
		loop.Body = slices.Concat(r.Builder.Body(func() {
			for i, param := range loop.Params {
				if param == c.Param || param.Type != ir.I64 {
					continue
				}
				step := r.polys.Of(next.Args[i]).Sub(poly.Atom(param))
				_, constant := step.Constant()
				if step.Find(inside.Defines) == nil && (constant || r.isIndex(param)) {
					moved := r.Op(ir.Mul, r.Op(ir.Sub, c.Param, c.Start), step.Build(r, itself))
					r.same[param], r.changed = r.Op(ir.Add, loop.Args[i], moved), true
				}
			}
		}), loop.Body)
		return true
	})
}

// isIndex reports whether a parameter is part of an index in its loop.
func (r *round) isIndex(param *ir.Node) bool {
	return ir.Contains(param.Target.Body, func(n *ir.Node) bool {
		return n.Op.IsAccess() && r.polys.Of(n.Args[0]).Find(func(atom *ir.Node) bool { return atom == param }) != nil
	})
}

// widenCounters counts in 64 bits where a narrower counter would be extended in every trip.
func (r *round) widenCounters() {
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		c, plain := ir.Stepping(loop)
		if !plain || c.Param.Type == ir.I64 {
			return true
		}
		var wide *ir.Node
		ir.Walk(loop.Body, func(n *ir.Node) {
			if n.Op == ir.SignExt && n.Type == ir.I64 && n.Args[0] == c.Param {
				if wide == nil {
					wide = r.AddLoopParam(loop, r.Convert(ir.SignExt, ir.I64, c.Start))
				}
				r.same[n], r.changed = wide, true
			}
		})
		if wide == nil {
			return true
		}
		limit, next := r.Convert(ir.SignExt, ir.I64, c.Limit), ir.Last(loop.Body)
		_, leaves, _ := ir.Exits(c.Test)
		loop.Body = slices.Concat(r.Builder.Body(func() {
			if c.Test.Args[0] = r.Op(ir.Lt, wide, limit); leaves {
				c.Test.Args[0] = r.Op(ir.Le, limit, wide)
			}
			next.Args = append(next.Args, r.with(ir.Add, wide, 1))
		}), loop.Body)
		return true
	})
}

// countFromZero gives all items one counter in a loop over a window or a row, whose ends move alike from item to item.
func (r *round) countFromZero() {
	followsX := func(n *ir.Node) bool { return r.inputs.Of(n)&(ir.FromX|ir.FromData) != 0 }
	r.rebuild(func(loop *ir.Node, early bool) bool {
		if loop.Op != ir.Loop || !early {
			return true
		}
		for _, c := range ir.Counters(loop) {
			length := r.polys.Of(c.Limit).Sub(r.polys.Of(c.Start))
			if c.Param.Type != ir.I64 || c.Offset != 0 || !hasShortStep(c) || !followsX(c.Start) || length.Find(followsX) != nil {
				continue
			}
			limit := length.Build(r, itself)
			r.guessSmall(c.Start, r.Int(ir.I64, farFromWrapping))
			r.guessSmall(limit, r.Int(ir.I64, farFromWrapping))
			count, next := r.AddLoopParam(loop, r.Int(ir.I64, 0)), ir.Last(loop.Body)
			retest(c, count, limit)
			loop.Body = slices.Concat(r.Builder.Body(func() {
				r.same[c.Param] = r.Op(ir.Add, c.Start, count)
				next.Args = append(next.Args, r.with(ir.Add, count, c.Step))
			}), loop.Body)
			break
		}
		return true
	})
}

// retest has a loop compare another value with another limit, wherever it compares a counter with its own.
func retest(c ir.Counter, value, limit *ir.Node) {
	ir.Walk(c.Param.Target.Body, func(n *ir.Node) {
		if at := slices.Index(n.Args, c.Limit); at >= 0 && (n.Op == ir.Lt || n.Op == ir.Le) && n.Args[1-at] == c.Param {
			n.Args[at], n.Args[1-at] = limit, value
		}
	})
}
