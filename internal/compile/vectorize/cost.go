package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// The cost model counts quarter cycles, and never times anything, so that the
// output is the same on every machine.
const (
	mispredictCost = 20  // of a scalar branch on data, on average
	forwardingCost = 3   // of a scalar that is read back from a vector just stored
	collapseCost   = 24  // of a total's lanes, after a strip
	gatherLatency  = 40  // in cycles
	maskedStalls   = 1.5 // in a divergent loop, since masks lengthen its chains
	assumedRow     = 100 // items
	// Lanes idle in a divergent loop: least in a search, which is about as long for each, and most if they take different ways through it.
	searchPenalty, raggedPenalty, wanderingPenalty = 1.25, 2.5, 7.5
	scatteringPenalty                              = 5 // if they also store to places of their own
	// Items that each walk along a row of their own hinder the processor's prefetching. More than so many crowd each other out of the cache.
	rowsPenalty                    = 1.25
	maxRowsAtOnce, crowdingPenalty = 16, 1.5
	// Rows a multiple of this many bytes apart share a few sets of the cache, and stores along them keep missing.
	collidingBytes, collisionPenalty = 2048, 8
	// windowNodes is about how much of a long body the processor looks ahead over.
	windowNodes = 50
)

// estimate returns the cost of one item, or of one work-group. One that is sure to reach the ceiling leaves out the spills.
func (b *body) estimate(target machine.Target, ceiling float64) float64 {
	n := newEntry(b.of, target, b.size)
	s := stretch{y: n.task(abi.TaskY0), first: n.task(abi.TaskX0), end: n.task(abi.TaskX1)}
	if b.of.Reduction != nil {
		n.totals = n.newTotals(b.size.Lanes, narrowGang(b.of, b.size, target).Lanes)
		n.totals.at = s
		n.totals.start()
	}
	const rowWeight = 64 // so that what is outside the sweep counts for little
	n.b.Scope(rowWeight/b.share, func() { n.sweep(b, n.b.NewVar(s.first), s.end, s.y) })
	if n.totals != nil {
		n.totals.write(n.totals.output(), n.totals.collapse())
	}
	f := n.draft()
	if least := b.itemCost(f.LeastCost() / (rowWeight * assumedTrips)); least >= ceiling {
		return least
	}
	return b.itemCost(f.Allocate(target.Registers()).Cost() / (rowWeight * assumedTrips))
}

// itemCost adds the stalls and penalties to the work of one step.
func (b *body) itemCost(work float64) float64 {
	stalls := float64(float64(b.copies) * b.stalls(nil, b.Body))
	if b.slotted != nil {
		stalls /= slotCount
	}
	if !b.of.OfGroups && !ir.ContainsUsually(b.Body, isLoop) { // more rows must save work, as they misalign stores and break up streams
		stalls = float64(stalls * float64(b.height()))
	}
	perStep := work + stalls
	if idling := b.idling(); idling > 1 {
		perStep = (work + float64(stalls*maskedStalls)) * idling
	}
	if b.size.Lanes > 1 && !b.transposes() {
		penalty := rowsPenalty
		if b.size.Lanes*b.size.Rows > maxRowsAtOnce {
			penalty *= crowdingPenalty
		}
		perStep *= 1 + float64((penalty-1)*b.rowShare())
	}
	if b.size.Lanes > 1 && ir.Contains(b.Body, b.storesCollide) {
		perStep *= collisionPenalty
	}
	if ir.UsesY(b.Func) && !b.of.OfGroups { // half of a row's last gang is wasted
		waste := float64(b.step()) / (2 * assumedRow)
		if b.gathers() && !b.transposes() { // or worse, left to masks, which rule out shuffles
			waste *= 3
		}
		perStep *= 1 + waste
	}
	return perStep / float64(b.step()*b.height())
}

// rowShare guesses how much of its time the most affected long loop spends on moving along the lanes' own rows.
func (l *layout) rowShare() (share float64) {
	const nodesPerByte = 3
	ir.Walk(l.Body, func(loop *ir.Node) {
		if !isLoop(loop) || l.trips(loop) <= assumedTrips {
			return
		}
		bytes := 0
		ir.Walk(loop.Body, func(n *ir.Node) {
			if n.Op.IsAccess() && l.of.Buffers[n.Imm].Space == ir.Global && !l.spread(n.Args[0]).uniform() {
				bytes += max(n.Accessed().Size(), 2)
			}
		})
		share = max(share, min(float64(nodesPerByte*bytes)/float64(usualSize(loop.Body)), 1))
	})
	return share
}

// idling returns the penalty of the worst divergent loop, or 1.
func (l *layout) idling() float64 {
	const maxSearchBranches = 2
	worst := 1.0
	ir.ContainsUsually(l.Body, func(n *ir.Node) bool {
		switch {
		case !isLoop(n) || !l.divergent[n]:
		case len(ir.Counters(n)) == 0 && l.branchesToGathers(n.Body) > maxSearchBranches: // as a decoder does
			worst = max(worst, wanderingPenalty)
		case ir.ContainsUsually(n.Body, l.storesApart):
			worst = max(worst, scatteringPenalty)
		case len(ir.Counters(n)) > 0:
			worst = max(worst, raggedPenalty)
		default:
			worst = max(worst, searchPenalty)
		}
		return false
	})
	return worst
}

func (l *layout) storesApart(n *ir.Node) bool {
	return n.Op == ir.Store && l.spread(n.Args[0]).varying
}

// branchesToGathers counts the constructs within which lanes load from places of their own.
func (l *layout) branchesToGathers(body []*ir.Node) (count int) {
	ir.ContainsUsually(body, func(n *ir.Node) bool {
		if !n.Rare && ir.Contains(slices.Concat(n.Body, n.Else), func(n *ir.Node) bool { return n.Op == ir.Load && l.spread(n.Args[0]).varying }) {
			count++
		}
		return false
	})
	return count
}

// storesCollide reports whether n is a loop in which lanes store along rows that collide.
func (l *layout) storesCollide(n *ir.Node) bool {
	return isLoop(n) && l.strips[n] == nil && slices.ContainsFunc(n.Body, func(store *ir.Node) bool {
		return store.Op == ir.Store && slices.ContainsFunc(l.polys.Bytes(store), func(t poly.Term) bool {
			return len(t.Factors) == 1 && l.inputs.Of(t.Factors[0]) == ir.FromX && t.Coefficient%collidingBytes == 0
		})
	})
}

// stalls estimates the time that one pass through a body waits on latency and
// on mispredicted branches, which does not grow with the gang. Passes overlap as
// far as the processor sees ahead, but for what a loop carries from one to the next.
func (l *layout) stalls(loop *ir.Node, body []*ir.Node) float64 {
	w := l.wait(loop, body)
	return w.total + float64(2*w.fromTripToTrip(body)) + float64(float64(w.longest)*min(float64(usualSize(body))/windowNodes, 3))
}

// carriedLatency is the cycles for which each trip of a loop waits on the last.
func (l *layout) carriedLatency(loop *ir.Node) int {
	return l.wait(loop, loop.Body).fromTripToTrip(loop.Body) - 1
}

func (l *layout) wait(loop *ir.Node, body []*ir.Node) *waiter {
	w := &waiter{layout: l, ready: map[*ir.Node]int{}, carried: map[*ir.Node]int{}}
	if loop != nil {
		for _, param := range loop.Params {
			w.carried[param] = 1
		}
	}
	w.visit(body)
	return w
}

func (w *waiter) fromTripToTrip(body []*ir.Node) (cycles int) {
	if next := ir.Last(body); next.Op == ir.Continue {
		for _, arg := range next.Args {
			cycles = max(cycles, w.carried[arg])
		}
	}
	return cycles
}

// usualSize counts the nodes of body that do not run rarely.
func usualSize(body []*ir.Node) (size int) {
	ir.ContainsUsually(body, func(*ir.Node) bool { size++; return false })
	return size
}

type waiter struct {
	*layout
	// The cycle in which each value is ready, counted from the body's start, and
	// from the loop's parameters if it depends on them.
	ready, carried map[*ir.Node]int
	longest        int
	total          float64
}

func (w *waiter) follow(n *ir.Node) {
	for _, source := range opt.Sources(n, w.breaks) {
		w.ready[n] = max(w.ready[n], w.ready[source]+latency(n))
		if from := w.carried[source]; from > 0 && (n.Op != ir.Load || w.inputs.Of(source)&ir.FromLoop == 0) { // a counter runs ahead of its loads
			w.carried[n] = max(w.carried[n], from+w.chainLatency(n))
		}
	}
	w.longest = max(w.longest, w.ready[n])
}

func (w *waiter) visit(body []*ir.Node) {
	for _, n := range body {
		switch n.Op {
		case ir.Loop:
			if s := w.strips[n]; s != nil {
				if w.total += float64(collapseCost * len(s.totals)); s.leavesNoTrips() {
					continue
				}
			}
			w.total += float64(float64(w.trips(n)) * w.stalls(n, n.Body))
			if c, plain := ir.Stepping(n); plain && w.size.Lanes == 1 && (w.inputs.Of(c.Start)|w.inputs.Of(c.Limit))&ir.FromData != 0 {
				w.total += 3 * mispredictCost // its end is always a surprise
			}
			continue
		case ir.Each:
			gangs := (int(n.Args[0].Int()) + w.size.Lanes - 1) / w.size.Lanes * int(n.Args[1].Int()*n.Args[2].Int()) / w.size.Rows
			w.total += float64(float64(gangs) * w.stalls(nil, n.Body))
			continue
		case ir.Accumulate, ir.Store:
			if w.spread(n.Args[0]).varying && (n.Op == ir.Accumulate || w.of.Buffers[n.Imm].Space == ir.Private) {
				w.total += float64(forwardingCost * w.size.Lanes * w.size.Rows)
			}
		case ir.If:
			if n.Rare {
				w.visit(n.Else)
				continue
			}
			if w.size == oneItem && isLopsided(n) && !endsLoop(n) {
				w.total += mispredictCost / 4
				w.visit(n.Arm(seldomIs(n.Args[0], false)))
				continue
			}
			if w.size == oneItem && w.inputs.Of(n.Args[0])&ir.FromData != 0 && !endsLoop(n) {
				w.total += mispredictCost
			}
		}
		w.follow(n)
		w.visit(n.Body)
		w.visit(n.Else)
		for _, result := range n.Results {
			w.follow(result)
		}
	}
}

func endsLoop(n *ir.Node) bool {
	exit, _, ok := ir.Exits(n)
	return ok && isLoop(exit.Target)
}

// chainLatency is latency for a node that the next trip waits for, which shows that of a gather in full.
func (l *layout) chainLatency(n *ir.Node) int {
	if n.Op == ir.Load && l.spread(n.Args[0]).varying {
		return gatherLatency
	}
	return latency(n)
}

// latency is about how many cycles a node takes.
func latency(n *ir.Node) int {
	switch {
	case n.Op >= ir.Div && n.Op <= ir.RemU, n.Op == ir.Sqrt:
		return 14
	case n.Op == ir.MulHiU:
		return 7
	case n.Op == ir.Load, n.Op == ir.Mul, n.Type.IsFloat():
		return 4
	}
	return 1
}
