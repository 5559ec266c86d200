package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A launch that is too large for the caches fetches its inputs ahead, and writes past
// the caches what it does not read. A smaller one would only be slowed by either.
const (
	prefetchFrom = 4 << 20  // bytes that the launch touches
	streamFrom   = 16 << 20 // bytes that it writes
	// A row's ends take ordinary stores, which wait long for a line that was streamed to.
	minStreamedRow = 15 << 10

	lineBytes        = 64
	prefetchDistance = 2048
)

// A flow is how one pass through a wide body moves its data through the caches.
type flow struct {
	large reg // a Bool
	// An address with none of these bits set is streamed to. It is 0 if none can be.
	blocking reg
	fetched  map[stream]bool
	ahead    []machine.Address
}

// A stream is one row's part of a buffer.
type stream struct {
	buffer uint64
	row    int
}

// exceeds returns whether the items that a field of the task counts move so many bytes, at some for each.
func (n *entry) exceeds(field, bytes, each int) reg {
	return n.e.Compare(ir.Lt, word, n.number(int64(bytes/max(each, 1))), n.task(field))
}

func (n *entry) newFlow(l *layout) *flow {
	f := &flow{large: n.exceeds(abi.TaskItems, prefetchFrom, l.bytesMoved(func(*ir.Node) bool { return true })), fetched: map[stream]bool{}}
	if streaming := n.streaming(l); streaming != 0 {
		f.blocking = n.e.Select(word, streaming, n.number(int64(n.target.VectorBytes()-1)), n.number(-1))
	}
	return f
}

// streaming returns whether the launch streams its stores, or no register if it never does.
func (n *entry) streaming(l *layout) reg {
	bytes := l.bytesMoved(func(access *ir.Node) bool { return n.mayStream(access) })
	if bytes == 0 || l.size.Lanes == 1 {
		return 0
	}
	return n.e.Op(ir.And, machine.Scalar(ir.Bool), n.exceeds(abi.TaskItems, streamFrom, bytes), n.exceeds(abi.TaskWidth, minStreamedRow, bytes))
}

func (n *entry) mayStream(access *ir.Node) bool {
	return access.Op == ir.Store && !n.read[access.Imm] && !n.kernel.OfGroups && n.target.Supports(machine.Streaming, ir.Void, true)
}

// bytesMoved estimates the new bytes of slices that each item touches, by the accesses that match.
func (l *layout) bytesMoved(match func(*ir.Node) bool) (total int) {
	most := map[uint64]int{}
	var visit func(body []*ir.Node, trips int)
	visit = func(body []*ir.Node, trips int) {
		for _, n := range body {
			if n.Op.IsAccess() && l.of.Buffers[n.Imm].Space == ir.Global && match(n) {
				s := l.spread(n.Args[0])
				if s.varying && n.Op == ir.Load {
					s.stride = int64(trips) * machine.PieceBytes / int64(n.Accessed().Size())
				}
				most[n.Imm] = max(most[n.Imm], int(min(max(s.stride, -s.stride), 1<<12))*n.Accessed().Size())
			}
			visit(n.Body, max(trips, n.Trips))
			visit(n.Else, trips)
		}
	}
	visit(l.Body, 1)
	for _, bytes := range most {
		total += bytes
	}
	return total
}

// isSteady reports whether each pass makes the access once, just after where the last did.
func (a access) isSteady() bool {
	return a.flow != nil && a.space == ir.Global && a.stride > 0 && !a.mirrored && !a.inLoop()
}

// inLoop reports whether the node in hand may run several times for one gang.
func (g *gang) inLoop() bool {
	return slices.ContainsFunc(g.open, func(c *construct) bool { return c.node.Op == ir.Loop || c.node.Op == ir.Each })
}

// trails reports whether another access of the buffer runs ahead by a row or a plane, as
// in a stencil. That one meets the lines first. Sizes and strides are taken to be positive.
func (a access) trails() bool {
	return ir.Contains(a.Body, func(other *ir.Node) bool {
		if other.Op != a.node.Op || other.Imm != a.node.Imm || other.Accessed() != a.typ || a.spread(other.Args[0]) != a.spread(a.node.Args[0]) {
			return false
		}
		ahead, _ := a.polys.Of(other.Args[0]).Sub(a.polys.Of(a.node.Args[0])).Offset()
		return len(ahead) > 0 && slices.MaxFunc(ahead, func(s, t poly.Term) int { return len(s.Factors) - len(t.Factors) }).Coefficient > 0
	})
}

// prefetch notes the lines that later gangs will need, as the processor
// does not look far enough ahead to overlap their misses by itself.
func (a access) prefetch(at machine.Address) {
	stream := stream{a.node.Imm, a.row}
	if !a.isSteady() || a.flow.fetched[stream] || a.trails() {
		return
	}
	a.flow.fetched[stream] = true
	var lines []machine.Address
	for offset, bytes := 0, a.size.Lanes*int(a.stride)*a.typ.Size(); offset < bytes; offset += lineBytes {
		lines = append(lines, at.Plus(max(prefetchDistance, bytes)+offset))
	}
	if len(a.open) == 0 {
		a.flow.ahead = append(a.flow.ahead, lines...)
	} else {
		a.fetch(lines)
	}
}

func (g *gang) fetch(lines []machine.Address) {
	if len(lines) == 0 {
		return
	}
	skip := g.b.NewLabel()
	g.e.Branch(g.flow.large, false, skip)
	g.b.Scope(0.25, func() {
		for _, at := range lines {
			g.e.Prefetch(at)
		}
	})
	g.b.Mark(skip)
}

// prefetchRows fetches, in order, as much of the next gang's rows as this trip takes of its own.
func (a access) prefetchRows() {
	first, stride, even := a.progression(a.scattered)
	if a.scattered == nil {
		stride, even = linear{offset: a.stride}, true
	}
	stream := stream{a.node.Imm, a.row}
	if a.flow == nil || !even || a.flow.fetched[stream] || len(a.open) == 0 {
		return
	}
	a.flow.fetched[stream] = true
	lanes, index := int64(a.size.Lanes), a.first.add(first)
	for _, t := range index.terms {
		if !a.b.Invariant(t.reg) {
			index = index.add(linear{terms: []term{t}}.scaled(lanes - 1))
		}
	}
	at := a.at(index.add(stride.scaled(lanes)))
	a.fetch(eachRow(max(a.size.Lanes*machine.PieceBytes/lineBytes, 1), func(i int) machine.Address { return at.Plus(i * lineBytes) }))
}

// prefetchRecords is prefetchRows outside loops, for a piece that starts some way into the span that items take of their records.
// The processor drops long bursts of prefetches, and branches between the pieces would cost a small launch more than these do.
func (a access) prefetchRecords(start, span int) {
	bytes := int(a.stride) * a.typ.Size()
	piece := stream{a.node.Imm, a.row + start/machine.PieceBytes*a.size.Rows}
	if !a.isSteady() || a.scattered != nil || span != bytes || a.flow.fetched[piece] {
		return
	}
	a.flow.fetched[piece] = true
	at := a.at(a.first).Plus(max(prefetchDistance, a.size.Lanes*bytes) + start*(a.size.Lanes-1))
	for offset := 0; offset < a.size.Lanes*machine.PieceBytes; offset += lineBytes {
		a.e.Prefetch(at.Plus(offset))
	}
}

// prefetchRagged precedes a loop in which each item goes on from an offset of its own, as through a
// string of a column. It guesses that the next gang's follow this one's, and are about as long.
func (g *gang) prefetchRagged(loop *ir.Node) {
	ir.Walk(loop.Body, func(n *ir.Node) {
		if n.Op != ir.Load {
			return
		}
		if offsets, bytes := g.offsetsOf(n, loop); offsets != nil {
			g.fetchFollowing(n.Imm, offsets, bytes, 0)
		}
	})
}

// prefetchFramed is prefetchRagged for a gather, outside loops, from a record that ends where the next begins. Such a gang is soon done, so it looks further.
func (g *gang) prefetchFramed(load *ir.Node) {
	offsets, bytes := g.offsetsOf(load, nil)
	if offsets != nil && g.kin[offsets].hi > g.kin[offsets].lo && !g.inLoop() {
		g.fetchFollowing(load.Imm, offsets, bytes, prefetchDistance)
	}
}

// fetchFollowing fetches about as much of a buffer as the gang's offsets span, from some way past them.
func (g *gang) fetchFollowing(buffer uint64, offsets *ir.Node, bytes int64, distance int) {
	const mostBytes = 16 << 10
	stream := stream{buffer, 0}
	if g.flow == nil || g.kernel.Buffers[buffer].Space != ir.Global || g.flow.fetched[stream] {
		return
	}
	g.flow.fetched[stream] = true
	skip := g.b.NewLabel()
	g.e.Branch(g.flow.large, false, skip)
	g.b.Scope(0.25, func() {
		offset := g.reader(offsets, 0, 0)
		last := g.compute(ir.I64, offset(linear{offset: int64(g.size.Lanes - 1)}).scaled(bytes))
		length := g.wordOp(ir.Sub, last, g.compute(ir.I64, offset(linear{}).scaled(bytes)))
		g.branchIf(ir.LtU, g.number(mostBytes), length, skip)
		ahead, next := g.b.NewVar(g.number(0)), g.e.Advance(g.pointer(buffer), g.wordOp(ir.Add, last, g.wordOp(ir.ShrU, length, g.number(2))), 1)
		g.b.ShortLoop(assumedTrips, func(top machine.Label) {
			for _, line := range [...]int{0, lineBytes} {
				g.e.Prefetch(machine.Address{Base: next, Index: g.b.Get(ahead), Scale: 1, Offset: distance + line})
			}
			g.b.Set(ahead, g.offsetBy(g.b.Get(ahead), 2*lineBytes))
			g.branchIf(ir.Le, g.b.Get(ahead), g.wordOp(ir.Add, length, g.wordOp(ir.ShrU, length, g.number(2))), top)
		})
	})
	g.b.Mark(skip)
}

// offsetsOf returns the Load, of one element for each item, from which a loop's access starts, and the bytes that it counts in. Otherwise it returns nil.
func (g *gang) offsetsOf(access, loop *ir.Node) (offsets *ir.Node, bytes int64) {
	for _, t := range g.polys.Bytes(access) {
		if len(t.Factors) != 1 {
			continue
		}
		start := t.Factors[0]
		if start.Op == ir.Param && loop != nil && start.Target == loop {
			start = loop.Args[start.Imm]
		}
		if start = unconverted(start); start.Op == ir.Load && start.Type >= ir.I32 && g.values[start] != nil && g.spread(start.Args[0]).stride == 1 && t.Coefficient > 0 {
			return start, t.Coefficient
		}
	}
	return nil, 0
}

// storeWhole stores registers one after another, past the caches where that pays.
func (a access) storeWhole(v bundle, at machine.Address) {
	cached := func() { a.storeRun(v, at, bundle{}) }
	if !a.isSteady() || a.flow.blocking == 0 || !a.mayStream(a.node) || v.each.Bytes() < a.target.VectorBytes() || len(v.regs)*v.each.Bytes() < lineBytes {
		a.prefetch(at)
		cached()
		return
	}
	streamed, done := a.b.NewLabel(), a.b.NewLabel()
	address := a.offsetBy(a.based(at).Base, at.Offset)
	a.branchIf(ir.Eq, a.wordOp(ir.And, address, a.flow.blocking), a.number(0), streamed)
	a.b.Aside(streamed, func() {
		a.b.Scope(1.0/16, func() {
			for i, r := range v.regs {
				a.e.Stream(v.each, at.Plus(i*v.each.Bytes()), r)
			}
		})
		a.b.Jump(done)
	})
	cached()
	a.b.Mark(done)
}
