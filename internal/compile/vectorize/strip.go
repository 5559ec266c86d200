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

// A strip is a loop of one item whose trips can run side by side: it only moves along slices,
// and carries scans, and totals whose order does not matter. It is compiled as a kernel whose X is the counter. That
// runs first, for each lane in turn, and the loop itself takes any trips that are left, from the gang in which a check fails.
type strip struct {
	ir.Counter
	kernel   *ir.Kernel
	captured []*ir.Node // the values from outside, which are Args after the kernel's own
	totals   []total
	bitmaps  []bitmap
	scans    []*scan
	bodies   []*body // widest first
	// Its trips are independent if the buffers of each pair lie apart, and the accesses of each pair
	// are at one address or far enough from each other.
	buffers  [][2]uint64
	accesses []nearPair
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
		s := &strip{Counter: c}
		if l.size == oneItem {
			s.findScans(l.of)
		}
		if s.findTotals(l.ranges) && (l.size == oneItem || s.suitsLanes(l)) && s.findConflicts(l, target) {
			s.extract(l.of, target)
			l.strips[n] = s
		}
	})
}

// findConflicts reports whether the accesses suit vectors, and lists what must be tested of them.
func (s *strip) findConflicts(l *layout, target machine.Target) bool {
	body := s.Param.Target.Body
	packs := func(n *ir.Node) bool {
		return n.Op.IsAccess() && s.cursorOf(n) != nil && target.Supports(machine.Compress, n.Accessed(), true)
	}
	mayGather := ir.Contains(body, packs) // which costs less than the branches that it saves
	accesses, steps, regular := refine.Steps(s.Counter, l.polys, l.ranges, func(n *ir.Node) bool { return packs(n) || mayGather && n.Op == ir.Load })
	// The loop repeats the writes that come before a check which fails, so they must change nothing that it reads.
	written := false
	repeats := ir.Contains(body, func(n *ir.Node) bool {
		written = written || n.Op.IsWrite()
		return written && isCheck(n)
	})
	// Other loops that check are those of borders and of failed guesses, which are seldom long.
	if !regular || repeats && ir.Contains(body, isAccumulation) || len(s.scans)+len(s.bitmaps) == 0 && ir.Contains(body, isCheck) {
		return false
	}
	reorders := repeats || slices.ContainsFunc(s.scans, (*scan).loadsBeforeWrites)
	for i, a := range accesses {
		for _, b := range accesses[:i] {
			global := l.of.Buffers[a.Imm].Space == ir.Global && l.of.Buffers[b.Imm].Space == ir.Global
			size := int64(a.Accessed().Size())
			step := steps[a].Elements
			alike, pace := steps[a] == steps[b] && !steps[a].Roams && !reorders && a.Accessed().Size() == b.Accessed().Size(), size*max(step, 1)
			distance, known := l.polys.Bytes(a).Sub(l.polys.Bytes(b)).Constant()
			switch pair := [2]uint64{a.Imm, b.Imm}; {
			case a.Op == ir.Load && b.Op == ir.Load, a.Imm != b.Imm && !global:
			case a.Imm == b.Imm && alike && known && distance%(step*size) != 0 && distance%size == 0: // two fields of records
			case a.Imm == b.Imm && known && distance != 0 && magnitude(distance) < uint64(pace)*uint64(min(cmp.Or(s.constantTrips(), maxStripLanes), maxStripLanes)):
				return false
			case alike && l.evenlyApart(a, b) && (a.Imm == b.Imm || step == 1):
				if a.Imm != b.Imm || a.Args[0] != b.Args[0] {
					s.accesses = append(s.accesses, nearPair{a, b, pace})
				}
			case a.Imm == b.Imm:
				return false
			case !slices.Contains(s.buffers, pair):
				s.buffers = append(s.buffers, pair)
			}
		}
	}
	if len(s.buffers)+len(s.accesses) > maxStripPairs { // as for a stencil, whose buffers had better be apart
		s.accesses = slices.DeleteFunc(s.accesses, func(p nearPair) bool {
			if pair := [2]uint64{p.a.Imm, p.b.Imm}; pair[0] != pair[1] && !slices.Contains(s.buffers, pair) {
				s.buffers = append(s.buffers, pair)
			}
			return p.a.Imm != p.b.Imm
		})
	}
	return len(s.buffers)+len(s.accesses) <= maxStripPairs
}

func isCheck(n *ir.Node) bool { return n.Op == ir.Check }

// mayStop reports whether the strip may leave a gang to the loop.
func (s *strip) mayStop() bool {
	return ir.Contains(s.Param.Target.Body, isCheck) || slices.ContainsFunc(s.scans, (*scan).isCursor)
}

// A nearPair is two accesses that one gang's trips may both make to an element, if they are within that many trips.
type nearPair struct {
	a, b *ir.Node
	pace int64 // bytes for each trip
}

// evenlyApart reports whether two accesses lie the same distance apart in every lane.
func (l *layout) evenlyApart(a, b *ir.Node) bool {
	return l.polys.Bytes(a).Sub(l.polys.Bytes(b)).Find(func(atom *ir.Node) bool { return !l.spread(atom).uniform() }) == nil
}

// suitsLanes reports whether the lanes of a gang had better take turns at the loop: each writes a row
// of its own or adds one to a shared row, all as long, and needs no mask from outside.
func (s *strip) suitsLanes(l *layout) bool {
	const maxCloseStride = 4
	body, inside := s.Param.Target.Body, ir.Region{}
	return len(s.totals)+len(s.bitmaps) == 0 && !s.mayStop() && !ir.Contains(body, isLoop) && l.spread(s.Param).uniform() && !l.divergent[s.Param.Target] &&
		ir.Contains(body, func(n *ir.Node) bool {
			return n.Op == ir.Accumulate && l.spread(n.Args[0]).uniform() && l.spread(ir.Last(n.Args)).varying && s.Param.Target.Trips > 0 ||
				n.Op.IsWrite() && (l.spread(n.Args[0]).varying || magnitude(l.spread(n.Args[0]).stride) > maxCloseStride)
		}) &&
		!ir.Contains(body, func(n *ir.Node) bool {
			inside[n] = true
			return n.Op.IsAccess() && l.of.Buffers[n.Imm].Space != ir.Global || slices.ContainsFunc(n.Args, func(arg *ir.Node) bool {
				return arg.Type == ir.Bool && l.spread(arg).varying && !inside.Defines(arg)
			})
		})
}

// extract makes the kernel and its bodies.
func (s *strip) extract(outer *ir.Kernel, target machine.Target) {
	k := *outer
	s.kernel, k.OfGroups, k.Lanes, k.Reduction, k.Buffers = &k, false, 0, nil, slices.Clone(k.Buffers)
	for i := range k.Buffers {
		k.Buffers[i].Space = min(k.Buffers[i].Space, ir.Local) // the lanes share the item's own
	}
	for _, c := range s.scans {
		k.Buffers = append(k.Buffers, ir.Buffer{Name: "a scan", Space: ir.Local, ElemSize: c.param.Type.Size(), Count: 1})
	}
	if len(s.totals) > 0 {
		k.Reduction = s.reduction()
	}
	f, narrowest, masks := s.function(), 8, true
	ir.Walk(f.Body, func(n *ir.Node) {
		if n.Op.IsAccess() && n.Op != ir.Atomic {
			narrowest, masks = min(narrowest, n.Accessed().Size()), masks && target.Supports(machine.Masked, n.Accessed(), true)
		}
	})
	narrow := max(target.VectorBytes()/4, minLanes)
	wide := min(2*target.VectorBytes()/narrowest, maxStripLanes)
	for trips := s.constantTrips(); trips > 0 && trips%wide != 0 && trips%narrow == 0; {
		wide /= 2
	}
	if wide > narrow || wide == narrow && masks {
		s.bodies = append(s.bodies, &body{layout: layOut(&k, byFlatRows(&k, f, Gang{wide, 1}), Gang{wide, 1}, target)})
	}
	s.bodies = append(s.bodies, &body{layout: layOut(&k, f, Gang{narrow, 1}, target), partial: masks})
}

// constantTrips returns how often the loop repeats, if that is fixed and modest, or else 0.
func (s *strip) constantTrips() int {
	const most = 1 << 20
	if s.Start.Op != ir.Const || s.Limit.Op != ir.Const || magnitude(s.Start.Int()) > most || magnitude(s.Limit.Int()) > most {
		return 0
	}
	return int(max(s.Limit.Int()-s.Start.Int(), 0))
}

// isStraight reports whether a few whole gangs take all the trips, so that they need no loop.
func (s *strip) isStraight() bool {
	trips, b := s.constantTrips(), s.bodies[0]
	return trips > 0 && !s.mayStop() && trips%b.size.Lanes == 0 && trips/b.size.Lanes*ir.Count(b.Body) <= maxStripNodes
}

// leavesNoTrips reports whether the loop itself is never needed.
func (s *strip) leavesNoTrips() bool {
	return s.isStraight() && len(s.buffers)+len(s.accesses) == 0 && !slices.ContainsFunc(s.totals, total.favoursFirst) &&
		!ir.Contains(s.Param.Target.Body, isAccumulation)
}

// function returns one trip, which gives what it brings to each total, and then whether it sets the bit of each bitmap.
func (s *strip) function() *ir.Func {
	r, trip := opt.NewRewriter(), slices.Concat(s.Parts())
	end := &ir.Node{Op: ir.Return}
	for _, t := range s.totals {
		r.Bind(t.param, r.Const(t.param.Type, t.identity()))
		end.Args = append(end.Args, ir.Last(s.Param.Target.Body).Args[t.param.Imm])
	}
	for _, b := range s.bitmaps {
		zero := r.Int(b.param.Type, 0)
		isSet := &ir.Node{Op: ir.Ne, Type: ir.Bool, Args: []*ir.Node{ir.Last(s.Param.Target.Body).Args[b.param.Imm], zero}}
		r.Bind(b.param, zero)
		trip, end.Args = append(trip, isSet), append(end.Args, isSet)
	}
	s.dropShifts(r)
	r.Bind(s.Param, r.Leaf(ir.Item, ir.I64, 0))
	trip = append(trip, end)
	inside := ir.Region{s.Param.Target: true}
	capture := func(arg *ir.Node) {
		if !inside.Defines(arg) && arg.Op != ir.Const {
			r.Bind(arg, r.Leaf(ir.Arg, arg.Type, uint64(len(s.kernel.Scalars)+len(s.captured))))
			inside[arg], s.captured = true, append(s.captured, arg)
		}
	}
	ir.Walk(trip, func(n *ir.Node) {
		inside[n] = true
		for _, arg := range n.Args {
			capture(arg)
		}
	})
	f := &ir.Func{Body: trip}
	if len(s.scans) > 0 {
		for _, c := range s.scans {
			capture(ir.Last(s.Param.Target.Body).Args[c.param.Imm])
		}
		s.placeScans(r)
		r.MaxFlatCost = -1
		f = r.Rewrite(f)
		opt.Prune(f)
		r = opt.NewRewriter()
	}
	r.MaxFlatCost = maxStripNodes / 3 // a mask costs less than a branch that some lane takes
	f = r.Rewrite(f)
	opt.Prune(f)
	ir.Walk(f.Body, func(n *ir.Node) {
		if isLoop(n) { // it may now end sooner for some lanes
			ir.Walk(n.Body, func(n *ir.Node) { n.Safe = false })
		}
	})
	return f
}

// runStrip runs what it can of a loop, and updates the loop's parameters.
func (g *gang) runStrip(s *strip, params [][]variable) {
	counter, skip := params[s.Param.Imm][0].vars[0], g.b.NewLabel()
	start, end, least := g.scalar(s.Start, 0), g.scalar(s.Limit, 0), int64(minStripTrips)
	if g.size.Lanes > 1 && s.bodies[len(s.bodies)-1].partial { // the loop itself would scatter
		least = 2
	}
	if ir.Contains(s.Param.Target.Body, func(n *ir.Node) bool { return g.strips[n] != nil }) { // whose lanes may be fuller
		least = int64(s.bodies[0].size.Lanes)
	}
	g.b.Scope(1, func() {
		if !s.isStraight() {
			g.branchIf(ir.Le, end, start, skip)
			g.branchIf(ir.LtU, g.wordOp(ir.Sub, end, start), g.number(least), skip)
		}
		g.unlessIndependent(s, g.wordOp(ir.Sub, end, start), skip)
		if g.mayShare && ir.Contains(s.Param.Target.Body, isAccumulation) {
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
	if len(s.totals) > 0 {
		n.totals = n.newTotals(s.bodies[0].size.Lanes, 0)
		n.totals.at = stretch{first: end, y: end} // its Combine cannot fault
		n.totals.start()
	}
	counter := params[s.Param.Imm][0].vars[0]
	start := n.b.Get(counter)
	stop := n.b.NewLabel()
	pass := func(g *gang) {
		g.retry, g.retriesFaults = stop, true
		g.startScans(s.scans, params)
		if g.run(g.Body); ir.Last(g.Body).Op != ir.Return {
			return
		}
		if n.totals != nil {
			n.totals.take(g, 0)
		}
		for _, c := range s.scans {
			n.b.Set(params[c.param.Imm][0].vars[0], n.b.Get(g.scans[c.buffer].held))
		}
		for i, b := range s.bitmaps {
			g.setBits(params[b.param.Imm][0], g.Returned()[len(s.totals)+i])
		}
	}
	if s.isStraight() {
		for first, b := s.Start.Int(), s.bodies[0]; first < s.Limit.Int(); first += int64(b.size.Lanes) {
			pass(n.newGang(b.layout, linear{offset: first}, linear{}))
		}
		n.b.Set(counter, end)
	} else {
		for i, b := range s.bodies {
			n.runTrips(b, counter, end, max(cmp.Or(s.Param.Target.Trips, assumedTrips)/b.size.Lanes*(1-i), 1), pass)
		}
	}
	if n.b.Mark(stop); n.totals == nil {
		return
	}
	var carried []variable
	found, again, done := n.totals.collapse(), n.b.NewLabel(), n.b.NewLabel()
	for i, t := range s.totals {
		if carried = append(carried, params[t.param.Imm][0]); t.favoursFirst() {
			n.e.Branch(n.e.Compare(ir.Eq, found[i].each, found[i].regs[0], n.e.Const(found[i].each, 0)), true, again)
		}
	}
	n.b.Scope(1, func() { n.totals.setAll(carried, n.totals.combine(n.totals.getAll(carried), found)) })
	n.b.Cold(again, func() {
		n.b.Set(counter, start)
		n.b.Jump(done)
	})
	n.b.Mark(done)
}

// runTrips moves a counter towards its end, a gang at a time.
func (n *entry) runTrips(b *body, counter machine.Var, end reg, expected int, pass func(*gang)) {
	tooFew := b.size.Lanes - 1
	if b.partial {
		tooFew = 0
	}
	limit := n.offsetBy(end, -tooFew)
	n.when(ir.LtU, n.number(int64(tooFew)), n.wordOp(ir.Sub, end, n.b.Get(counter)), func() {
		n.countOnce(expected, counter, 0, limit, func(first reg) {
			g, step := n.newGang(b.layout, inReg(first), linear{}), n.number(int64(b.size.Lanes))
			if b.partial {
				step = n.wordOp(ir.MinU, n.wordOp(ir.Sub, end, first), step)
				g.keepFirst(step)
			}
			pass(g)
			n.b.Set(counter, n.wordOp(ir.Add, first, step))
		})
	})
}

// unlessIndependent goes to the label if one trip may touch what another writes.
func (g *gang) unlessIndependent(s *strip, trips reg, to machine.Label) {
	if len(s.buffers) > 0 {
		g.e.Branch(g.allApart(s.buffers), false, to)
	}
	address := func(n *ir.Node) poly.Poly {
		if g.kernel.Buffers[n.Imm].Space != ir.Global {
			return g.polys.Bytes(n)
		}
		return g.polys.Bytes(n).Add(poly.Atom(&ir.Node{ID: -1 - int(n.Imm), Op: ir.Address, Type: ir.I64, Imm: n.Imm}))
	}
	test := func(pair nearPair) {
		distance, reach := g.evaluate(address(pair.a).Sub(address(pair.b))), inReg(g.wordOp(ir.MinU, trips, g.number(maxStripLanes))).scaled(pair.pace)
		g.when(ir.Ne, g.compute(ir.I64, distance), g.number(0), func() {
			g.branchIf(ir.LtU, g.compute(ir.I64, distance.add(reach).plus(-1)), g.compute(ir.I64, reach.scaled(2).plus(-1)), to)
		})
	}
	var across []nearPair // whose buffers are usually apart, which a launch need test only once
	var buffers [][2]uint64
	for _, pair := range s.accesses {
		if pair.a.Imm == pair.b.Imm {
			test(pair)
		} else {
			across, buffers = append(across, pair), append(buffers, [2]uint64{pair.a.Imm, pair.b.Imm})
		}
	}
	if across != nil {
		g.asideIf(g.allApart(buffers), false, func() {
			g.b.Apart(seldomShare, func() {
				for _, pair := range across {
					test(pair)
				}
			})
		})
	}
}
