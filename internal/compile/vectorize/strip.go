package vectorize

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
	"github.com/volley-hpc/volley/internal/compile/refine"
)

// A strip is a loop of one item whose trips can run side by side: it only moves along
// slices and adds up integers. It is compiled as a kernel whose X is the counter. That
// runs first, for each lane in turn, and the loop itself takes any trips that are left.
type strip struct {
	ir.Counter
	kernel   *ir.Kernel
	captured []*ir.Node // the values from outside, which are Args after the kernel's own
	sums     []*ir.Node // parameters of the loop
	bodies   []*body    // widest first
	// Its trips are independent if the buffers of each pair lie apart, and the accesses of each pair
	// are at one address or far enough from each other.
	buffers  [][2]uint64
	accesses [][2]*ir.Node
}

const (
	minStripTrips = 8
	maxStripNodes = 200
	maxStripPairs = 8
	maxStripLanes = 64
)

func (l *layout) findStrips(target machine.Target) {
	l.strips = map[*ir.Node]*strip{}
	ir.Walk(l.Body, func(n *ir.Node) {
		c, plain := ir.Stepping(n)
		if !plain || c.Param.Type != ir.I64 || ir.Count(n.Body) > maxStripNodes {
			return
		}
		if s := (&strip{Counter: c}); s.findSums() && (l.size == oneItem || s.suitsLanes(l)) && s.findConflicts(l) {
			s.extract(l.of, target)
			l.strips[n] = s
		}
	})
}

// findSums reports whether the loop carries nothing but its counter and integers that it only adds to.
func (s *strip) findSums() bool {
	loop, carries := s.Param.Target, map[*ir.Node]*ir.Node{} // the sum that each value is part of
	s.sums = slices.DeleteFunc(slices.Clone(loop.Params), func(param *ir.Node) bool { return param == s.Param })
	for _, param := range s.sums {
		carries[param] = param
	}
	misuses := ir.Contains(slices.Concat(s.Parts()), func(n *ir.Node) bool {
		of := func(i int) *ir.Node { return carries[n.Args[i]] }
		switch {
		case !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return carries[arg] != nil }):
			return n.Op == ir.Loop || n.Op == ir.Check || n.Op.ChangesMemory() && n.Op != ir.Store && n.Op != ir.Accumulate
		case n.Op == ir.Add && (of(0) == nil || of(1) == nil), n.Op == ir.Sub && of(1) == nil:
			carries[n] = cmp.Or(of(0), of(1))
		case n.Op == ir.Select && of(1) == of(2):
			carries[n] = of(1)
		}
		return carries[n] == nil
	})
	return !misuses && !slices.ContainsFunc(s.sums, func(param *ir.Node) bool {
		return !param.Type.IsInt() || carries[ir.Last(loop.Body).Args[param.Imm]] != param
	})
}

// findConflicts reports whether the accesses suit vectors, and lists what must be tested of them.
func (s *strip) findConflicts(l *layout) bool {
	accesses, steps, regular := refine.Steps(s.Counter, l.polys)
	if !regular {
		return false
	}
	for i, a := range accesses {
		for _, b := range accesses[:i] {
			global := l.of.Buffers[a.Imm].Space == ir.Global && l.of.Buffers[b.Imm].Space == ir.Global
			switch pair := [2]uint64{a.Imm, b.Imm}; {
			case a.Op == ir.Load && b.Op == ir.Load, a.Imm != b.Imm && !global:
			case a.Imm == b.Imm && l.areClose(a, b):
				return false
			case steps[a] == steps[b] && a.Accessed().Size() == b.Accessed().Size() && l.evenlyApart(a, b):
				if a.Imm != b.Imm || a.Args[0] != b.Args[0] {
					s.accesses = append(s.accesses, [2]*ir.Node{a, b})
				}
			case a.Imm == b.Imm:
				return false
			case !slices.Contains(s.buffers, pair):
				s.buffers = append(s.buffers, pair)
			}
		}
	}
	return len(s.buffers)+len(s.accesses) <= maxStripPairs
}

// areClose reports whether two accesses of a buffer are known to lie within a gang of each other, but not together.
func (l *layout) areClose(a, b *ir.Node) bool {
	bytes, known := l.polys.Bytes(a).Sub(l.polys.Bytes(b)).Constant()
	return known && bytes != 0 && magnitude(bytes) < uint64(maxStripLanes*a.Accessed().Size())
}

// evenlyApart reports whether two accesses lie the same distance apart in every lane.
func (l *layout) evenlyApart(a, b *ir.Node) bool {
	return l.polys.Bytes(a).Sub(l.polys.Bytes(b)).Find(func(atom *ir.Node) bool { return !l.spread(atom).uniform() }) == nil
}

// suitsLanes reports whether the lanes of a gang had better take turns at the loop: each writes a row
// of its own or adds one to a shared row, all as long, and needs no mask from outside.
func (s *strip) suitsLanes(l *layout) bool {
	const maxCloseStride = 4
	body, inside := s.Param.Target.Body, map[*ir.Node]bool{}
	return len(s.sums) == 0 && l.spread(s.Param).uniform() && !l.divergent[s.Param.Target] &&
		ir.Contains(body, func(n *ir.Node) bool {
			return n.Op == ir.Accumulate && l.spread(n.Args[0]).uniform() && l.spread(ir.Last(n.Args)).varying && s.Param.Target.Trips > 0 ||
				n.Op.IsWrite() && (l.spread(n.Args[0]).varying || magnitude(l.spread(n.Args[0]).stride) > maxCloseStride)
		}) &&
		!ir.Contains(body, func(n *ir.Node) bool {
			inside[n] = true
			return n.Op.IsAccess() && l.of.Buffers[n.Imm].Space != ir.Global || slices.ContainsFunc(n.Args, func(arg *ir.Node) bool {
				return arg.Type == ir.Bool && l.spread(arg).varying && !inside[arg] && !inside[arg.Target]
			})
		})
}

// extract makes the kernel and its bodies.
func (s *strip) extract(outer *ir.Kernel, target machine.Target) {
	k := *outer
	s.kernel, k.OfGroups, k.Reduction, k.Buffers = &k, false, nil, slices.Clone(k.Buffers)
	for i := range k.Buffers {
		k.Buffers[i].Space = min(k.Buffers[i].Space, ir.Local) // the lanes share the item's own
	}
	if len(s.sums) > 0 {
		k.Reduction = &ir.Reduction{Sum: true}
		for _, param := range s.sums {
			k.Reduction.Fields = append(k.Reduction.Fields, ir.Field{Type: param.Type})
		}
	}
	f, narrowest, masks := s.function(), 8, true
	ir.Walk(f.Body, func(n *ir.Node) {
		if n.Op.IsAccess() {
			narrowest, masks = min(narrowest, n.Accessed().Size()), masks && target.Supports(machine.Masked, n.Accessed(), true)
		}
	})
	narrow := max(target.VectorBytes()/4, minLanes)
	if wide := min(2*target.VectorBytes()/narrowest, maxStripLanes); wide > narrow || wide == narrow && masks {
		s.bodies = append(s.bodies, &body{layout: layOut(&k, f, Gang{wide, 1}, target)})
	}
	s.bodies = append(s.bodies, &body{layout: layOut(&k, f, Gang{narrow, 1}, target), partial: masks})
}

// function returns one trip, which gives what it adds to each sum.
func (s *strip) function() *ir.Func {
	r, trip := opt.NewRewriter(), slices.Concat(s.Parts())
	end := &ir.Node{Op: ir.Return}
	for _, param := range s.sums {
		r.Bind(param, r.Int(param.Type, 0))
		end.Args = append(end.Args, ir.Last(s.Param.Target.Body).Args[param.Imm])
	}
	r.Bind(s.Param, r.Leaf(ir.Item, ir.I64, 0))
	trip = append(trip, end)
	inside := map[*ir.Node]bool{s.Param.Target: true}
	ir.Walk(trip, func(n *ir.Node) {
		inside[n] = true
		for _, arg := range n.Args {
			if !inside[arg] && !inside[arg.Target] && arg.Op != ir.Const {
				r.Bind(arg, r.Leaf(ir.Arg, arg.Type, uint64(len(s.kernel.Scalars)+len(s.captured))))
				inside[arg], s.captured = true, append(s.captured, arg)
			}
		}
	})
	f := r.Rewrite(&ir.Func{Body: trip})
	opt.Prune(f)
	return f
}

// runStrip runs what it can of a loop, and updates the loop's parameters.
func (g *gang) runStrip(s *strip, params [][]variable) {
	counter, skip := params[s.Param.Imm][0].vars[0], g.b.NewLabel()
	start, end, least := g.scalar(s.Start, 0), g.scalar(s.Limit, 0), int64(minStripTrips)
	if g.size.Lanes > 1 && s.bodies[len(s.bodies)-1].partial { // the loop itself would scatter
		least = 2
	}
	g.b.Scope(1, func() {
		g.branchIf(ir.Le, end, start, skip)
		g.branchIf(ir.LtU, g.wordOp(ir.Sub, end, start), g.number(least), skip)
		g.unlessIndependent(s, skip)
		if g.mayShare && ir.Contains(s.Param.Target.Body, func(n *ir.Node) bool { return n.Op == ir.Accumulate }) {
			g.e.Branch(g.isAtomic(), true, skip)
		}
		var readers []func(linear) linear
		for i, n := range s.captured {
			readers = append(readers, g.reader(n, 0, laneBuffers+i))
		}
		g.eachLaneAtLength(g.activeIn(0), func(lane linear) {
			inner := *g.entry
			inner.kernel, inner.captured, inner.totals = s.kernel, nil, nil
			for _, read := range readers {
				inner.captured = append(inner.captured, read(lane))
			}
			g.b.Set(counter, start)
			inner.runItem(s, params, end)
		})
	})
	g.b.Mark(skip)
}

// runItem runs a strip for one item.
func (n *entry) runItem(s *strip, params [][]variable, end reg) {
	if len(s.sums) > 0 {
		n.totals = n.newTotals(s.bodies[0].size.Lanes, 0)
		n.totals.start()
	}
	for i, b := range s.bodies {
		n.runTrips(b, params[s.Param.Imm][0].vars[0], end, max(cmp.Or(s.Param.Target.Trips, assumedTrips)/b.size.Lanes*(1-i), 1))
	}
	if n.totals != nil {
		for i, total := range n.totals.collapse() {
			sum := params[s.sums[i].Imm][0]
			n.set(sum, n.apply(ir.Add, n.get(sum), total))
		}
	}
}

// runTrips moves a counter towards its end, a gang at a time.
func (n *entry) runTrips(b *body, counter machine.Var, end reg, expected int) {
	limit := n.offsetBy(end, 1-b.size.Lanes)
	if b.partial {
		limit = end
	}
	tooFew := int64(b.size.Lanes - 1)
	if b.partial {
		tooFew = 0
	}
	n.when(ir.LtU, n.number(tooFew), n.wordOp(ir.Sub, end, n.b.Get(counter)), func() {
		n.countOnce(expected, counter, 0, limit, func(first reg) {
			g, step := n.newGang(b.layout, inReg(first), linear{}), n.number(int64(b.size.Lanes))
			if b.partial {
				step = n.wordOp(ir.MinU, n.wordOp(ir.Sub, end, first), step)
				g.keepFirst(step)
			}
			if g.run(b.Body); n.totals != nil {
				n.totals.take(g, 0)
			}
			n.b.Set(counter, n.wordOp(ir.Add, first, step))
		})
	})
}

// unlessIndependent goes to the label if one trip may touch what another writes.
func (g *gang) unlessIndependent(s *strip, to machine.Label) {
	if len(s.buffers) > 0 {
		g.e.Branch(g.allApart(s.buffers), false, to)
	}
	address := func(n *ir.Node) poly.Poly {
		if g.kernel.Buffers[n.Imm].Space != ir.Global {
			return g.polys.Bytes(n)
		}
		return g.polys.Bytes(n).Add(poly.Atom(&ir.Node{ID: -1 - int(n.Imm), Op: ir.Address, Type: ir.I64, Imm: n.Imm}))
	}
	for _, pair := range s.accesses {
		distance, reach := g.evaluate(address(pair[0]).Sub(address(pair[1]))), int64(maxStripLanes*pair[0].Accessed().Size())
		g.when(ir.Ne, g.compute(ir.I64, distance), g.number(0), func() {
			g.branchIf(ir.LtU, g.compute(ir.I64, distance.plus(reach)), g.number(2*reach), to)
		})
	}
}
