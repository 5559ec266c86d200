package schedule

import "slices"

// This file stacks the algorithms of single groups into collectives of the whole team: up through the levels,
// across the top, and down again.

func (p *Planner) barrier(b *Builder) {
	below, top, atTop := p.splitTop(p.Groups(b, 0))
	for _, g := range below {
		t := g.radixTree(p.radix(g))
		for _, child := range t.children {
			b.Recv(g.Rank(child.leader), Span{})
		}
		b.Fence()
		if t.parent >= 0 {
			b.Send(g.Rank(t.parent), Span{})
		}
	}
	if atTop {
		p.choose(b, top, 0).Barrier(b, top)
	}
	for _, g := range slices.Backward(below) {
		t := g.radixTree(p.radix(g))
		if t.parent >= 0 {
			b.Recv(g.Rank(t.parent), Span{})
		}
		b.Fence()
		for _, child := range t.children {
			b.Send(g.Rank(child.leader), Span{})
		}
	}
}

// Broadcast adds the steps that pass buf down through the groups, whole.
func (p *Planner) Broadcast(b *Builder, groups []Group, buf Span) {
	for _, g := range slices.Backward(groups) {
		p.choose(b, g, max(b.Bytes(buf), b.Call.Count*b.Call.Unit)).Broadcast(b, g, buf)
	}
}

// Reduce adds the steps that combine src up through the groups, whole. It returns where this rank's subtotal is.
func (p *Planner) Reduce(b *Builder, groups []Group, dst, src Span) Span {
	for _, g := range groups {
		p.choose(b, g, b.Bytes(src)).Reduce(b, g, dst, src)
		src = dst
	}
	return src
}

// pipeline calls stage for each of n pieces of two spans of one length.
func pipeline(n int, dst, src Span, stage func(dst, src Span)) {
	n = max(1, min(n, dst.Len))
	for i := range n {
		stage(Cut(dst, n).Of(i), Cut(src, n).Of(i))
	}
}

func (p *Planner) broadcastInPieces(b *Builder, groups []Group, buf Span) {
	pipeline(p.pieces(b.Bytes(buf)), buf, buf, func(piece, _ Span) { p.Broadcast(b, groups, piece) })
}

func (p *Planner) broadcastFromRoot(b *Builder) {
	p.broadcastInPieces(b, p.Groups(b, b.Call.Root), Span{Dst, 0, b.Call.Count})
}

func (p *Planner) reduceToRoot(b *Builder) {
	c, groups := b.Call, p.Groups(b, b.Call.Root)
	dst := Span{Dst, 0, c.Count}
	if b.Rank != c.Root {
		dst = b.Scratch(c.Count)
	}
	pipeline(p.pieces(b.Bytes(dst)), dst, c.Input(c.Count), func(dst, src Span) {
		if total := p.Reduce(b, groups, dst, src); b.Rank == c.Root {
			b.Copy(dst, total)
		}
	})
}

func (p *Planner) allReduce(b *Builder) {
	const piece, mostPieces = 1 << 20, 1024
	c, l := b.Call, p.Layout
	below, top, atTop := p.splitTop(p.Groups(b, 0))
	// With several levels in a site, one piece crosses the top while the next climbs and the last descends.
	pieces := 1
	if level := p.everyone(0, 0).Level; !p.NoPipelining && !p.flat(c) && level < BetweenSites && l.Members(level) < l.Size() {
		pieces = min(c.Count*c.Unit/piece, mostPieces)
	}
	pipeline(pieces, Span{Dst, 0, c.Count}, c.Input(c.Count), func(dst, src Span) {
		subtotal := p.Reduce(b, below, dst, src)
		if atTop {
			p.choose(b, top, b.Bytes(src)).AllReduce(b, top, dst, subtotal)
		} else if len(below) == 0 {
			b.Copy(dst, src)
		}
		p.Broadcast(b, below, dst)
	})
}

func (p *Planner) reduceScatter(b *Builder) {
	g, n := p.everyone(b.Rank, 0), b.Call.Count
	parts, own := Cut(Span{Src, 0, n * g.Size()}, g.Size()), Span{Dst, 0, n}
	if g.Size() == 1 {
		b.Copy(own, parts.Of(0))
		return
	}
	p.choose(b, g, b.Bytes(own)).ReduceScatter(b, g, parts, own)
}

func (p *Planner) allToAll(b *Builder) {
	c, g := b.Call, p.everyone(b.Rank, 0)
	if c.Counts != nil {
		exchangeUneven(b, g, unevenParts(Dst, c.Incoming), unevenParts(Src, c.Counts))
		return
	}
	n := c.Count * g.Size()
	p.choose(b, g, c.Count*c.Unit).AllToAll(b, g, Cut(Span{Dst, 0, n}, g.Size()), Cut(Span{Src, 0, n}, g.Size()))
}

func unevenParts(buffer Buffer, counts []int) Parts {
	starts := make([]int, len(counts)+1)
	for i, n := range counts {
		starts[i+1] = starts[i] + n
	}
	return func(i, j int) Span { return Span{buffer, starts[i], starts[j] - starts[i]} }
}

func permute(b *Builder) {
	c := b.Call
	dst, src := Span{Dst, 0, c.Count}, Span{Src, 0, c.Count}
	if c.Targets[b.Rank] == b.Rank {
		b.Copy(dst, src)
		return
	}
	b.Send(c.Targets[b.Rank], src)
	b.Recv(slices.Index(c.Targets, b.Rank), dst)
}

// blocks is every rank's block, arranged so that those of each member of each group lie together.
type blocks struct {
	arranged Parts // by position in order
	callers  Parts // by rank, in the caller's buffer; nil if that is arranged, or this rank has none
	order    []int
	bytes    int // in a mean block
}

// arrange lays out the blocks. They stay in the caller's buffer if this rank has one and the ranks are in order.
func (p *Planner) arrange(b *Builder, buffer Buffer, hasBuffer bool) blocks {
	c, l := b.Call, p.Layout
	inOrder := l.inOrder || p.flat(c)
	byRank := Cut(Span{buffer, 0, c.Count * l.Size()}, l.Size())
	if c.Counts != nil {
		byRank = unevenParts(buffer, c.Counts)
	}
	total := byRank(0, l.Size()).Len
	all := blocks{arranged: byRank, order: l.order, bytes: total / l.Size() * c.Unit}
	if hasBuffer && inOrder {
		return all
	}
	if hasBuffer {
		all.callers = byRank
	}
	scratch := b.Scratch(total)
	all.arranged = Cut(scratch, l.Size())
	if c.Counts != nil {
		counts := slices.Clone(c.Counts)
		if !inOrder {
			for at, rank := range l.order {
				counts[at] = c.Counts[rank]
			}
		}
		all.arranged = unevenParts(scratch.Buffer, counts)
	}
	return all
}

func (all blocks) of(g Group) Parts {
	return func(i, j int) Span { return all.arranged(g.first[i], g.first[j]) }
}

// runs calls move for each run of blocks that must be copied between the two arrangements.
func (all blocks) runs(move func(arranged, callers Span)) {
	if all.callers == nil {
		return
	}
	for from, to := 0, 1; from < len(all.order); from, to = to, to+1 {
		for to < len(all.order) && all.order[to] == all.order[to-1]+1 {
			to++
		}
		move(all.arranged(from, to), all.callers(all.order[from], all.order[to-1]+1))
	}
}

// collect gathers up through the groups, and returns where this rank's share of the blocks is.
func (p *Planner) collect(b *Builder, groups []Group, all blocks) Span {
	own := Span{Src, 0, b.Call.block(b.Rank)}
	for _, g := range groups {
		parts := all.of(g)
		p.choose(b, g, all.bytes).Gather(b, g, parts, own)
		own = parts(0, g.Size())
	}
	return own
}

func (p *Planner) gather(b *Builder) {
	isRoot := b.Rank == b.Call.Root
	all := p.arrange(b, Dst, isRoot)
	if held := p.collect(b, p.Groups(b, b.Call.Root), all); isRoot {
		b.Copy(all.arranged(0, p.Layout.Size()), held)
	}
	all.runs(func(arranged, callers Span) { b.Copy(callers, arranged) })
}

func (p *Planner) allGather(b *Builder) {
	all := p.arrange(b, Dst, true)
	whole := all.arranged(0, p.Layout.Size())
	below, top, atTop := p.splitTop(p.Groups(b, 0))
	own := p.collect(b, below, all)
	if atTop {
		p.choose(b, top, b.Bytes(whole)/top.Size()).AllGather(b, top, all.of(top), own)
	} else if len(below) == 0 {
		b.Copy(whole, own)
	}
	p.broadcastInPieces(b, below, whole)
	all.runs(func(arranged, callers Span) { b.Copy(callers, arranged) })
}

func (p *Planner) scatter(b *Builder) {
	all := p.arrange(b, Src, b.Rank == b.Call.Root)
	all.runs(b.Copy)
	own := Span{Dst, 0, b.Call.block(b.Rank)}
	groups := p.Groups(b, b.Call.Root)
	if len(groups) == 0 {
		b.Copy(own, all.arranged.Of(0))
	}
	for i, g := range slices.Backward(groups) {
		parts := all.of(g)
		target := parts.Of(g.Me)
		if i == 0 {
			target = own
		}
		p.choose(b, g, all.bytes).Scatter(b, g, parts, target)
	}
}
