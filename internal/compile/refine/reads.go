package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// hoistReads moves out of a loop that writes the loads that would leave one that does not: those of
// a fixed element that are Safe, or at its head. A limit such as ends[i] is then fixed too.
func (r *round) hoistReads() {
	apart := r.newSeparation()
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		if loop.Op != ir.Loop {
			return true
		}
		inside, atHead := ir.RegionOf(loop), true
		var kept []*ir.Node
		for _, n := range loop.Body {
			if isLoad(n) && (atHead || n.Safe) && !inside.Defines(n.Args[0]) && apart.apartFromAll(r.spotOf(n), loop.Body, isLoad) {
				r.Append(n)
				r.changed = true
				continue
			}
			kept, atHead = append(kept, n), atHead && (n.Op.IsPure() || isLoad(n))
		}
		loop.Body = kept
		return true
	})
	apart.guessApart()
}

// spareReads takes two kinds of load out of a plain loop: those of an element that it leaves alone, and those
// of what the trip before has stored, as in a[k] = f(a[k-1]). The first trip's are made before the loop, if there is one.
func (r *round) spareReads() {
	apart := r.newSeparation()
	r.rebuild(func(loop *ir.Node, _ bool) bool {
		c, plain := ir.Stepping(loop)
		if !plain || c.Param.Type != ir.I64 {
			return true
		}
		inside := ir.RegionOf(loop)
		fixed := func(n *ir.Node) bool { return !inside.Defines(n) }
		var loads []*ir.Node
		sources := map[*ir.Node]*ir.Node{}
		for _, n := range loop.Body {
			if ir.Contains([]*ir.Node{n}, isCheck) { // what follows might never be read
				break
			}
			if n.Op != ir.Load {
				continue
			}
			source, anywhere := r.storeAhead(n, c, fixed), spot{family: family{n.Imm, "any"}}
			harmless := func(other *ir.Node) bool { return other.Op == ir.Load || other == source }
			if (source != nil || fixed(n.Args[0]) && r.isSpread(n)) && apart.apartFromAll(anywhere, loop.Body, harmless) {
				loads, sources[n] = append(loads, n), source
			}
		}
		if len(loads) == 0 {
			return true
		}
		for i, first := range r.loadIf(r.Op(ir.Lt, c.Start, c.Limit), loads, func(index *ir.Node) *ir.Node { return r.inTrip(index, c, c.Start) }) {
			if source := sources[loads[i]]; source != nil {
				first = r.AddLoopParam(loop, first)
				ir.Last(loop.Body).Args = append(ir.Last(loop.Body).Args, source.Args[1])
			}
			r.same[loads[i]], r.changed = first, true
		}
		return true
	})
	apart.guessApart()
}

// isSpread reports whether neighbouring items' elements are far apart, so that a load costs more than a spilled register.
func (r *round) isSpread(load *ir.Node) bool {
	return slices.ContainsFunc(r.polys.Of(load.Args[0]), func(t poly.Term) bool { return leaps(t, r.inputs) })
}

// storeAhead returns the loop's only write to a load's buffer, if every trip makes it to the element that the next trip loads. Otherwise it returns nil.
func (r *round) storeAhead(load *ir.Node, c ir.Counter, fixed func(*ir.Node) bool) *ir.Node {
	body, index := c.Param.Target.Body, r.polys.Of(load.Args[0])
	writes := func(n *ir.Node) bool { return n.Op.IsWrite() && n.Imm == load.Imm }
	at := slices.IndexFunc(body, writes)
	if at < 0 || body[at].Op != ir.Store || body[at].Accessed() != load.Type || ir.Contains(slices.Concat(body[:at], body[at+1:]), writes) {
		return nil
	}
	slope, rest := index.Split(c.Param)
	moves := func(atom *ir.Node) bool { return !fixed(atom) }
	if len(slope) == 0 || slope.Find(moves) != nil || rest.Find(moves) != nil || len(r.polys.Of(body[at].Args[0]).Sub(index).Sub(slope)) > 0 {
		return nil
	}
	if _, constant := slope.Constant(); !constant && at < slices.Index(body, load) { // a step of zero would load this trip's
		return nil
	}
	return body[at]
}

// loadIf appends copies of some loads, at other indexes, that are made if a condition holds. Otherwise they give zeros.
func (r *round) loadIf(cond *ir.Node, loads []*ir.Node, at func(index *ir.Node) *ir.Node) []*ir.Node {
	test := r.Construct(ir.If, cond)
	var values, zeros []*ir.Node
	test.Body = r.Builder.Body(func() {
		for _, load := range loads {
			values, zeros = append(values, r.Load(load.Type, int(load.Imm), at(load.Args[0]))), append(zeros, r.Const(load.Type, 0))
			r.AddResult(test, load.Type)
		}
		r.Exit(ir.Break, test, values...)
	})
	test.Else = r.Builder.Body(func() { r.Exit(ir.Break, test, zeros...) })
	return test.Results
}

// inTrip appends what an index, which is fixed but for a loop's counter, is when that has some value.
func (r *round) inTrip(index *ir.Node, c ir.Counter, count *ir.Node) *ir.Node {
	return r.polys.Of(index).Build(r, func(atom *ir.Node) *ir.Node {
		if atom == c.Param {
			return count
		}
		return atom
	})
}

func isLoad(n *ir.Node) bool { return n.Op == ir.Load }
