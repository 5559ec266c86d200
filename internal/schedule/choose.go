package schedule

// Direct is the most members among which a direct algorithm is chosen.
const Direct = 8

// radix returns the radix of a group's trees for short messages.
func (p *Planner) radix(g Group) int {
	switch g.Level {
	case BetweenSites:
		return 16
	case InSite:
		return 4
	}
	return Direct
}

// choose returns the algorithms for a group, given the bytes in the vector or in one block.
func (p *Planner) choose(b *Builder, g Group, bytes int) Algorithms {
	radix := p.radix(g)
	a := Algorithms{
		Barrier:       Dissemination(radix),
		Broadcast:     p.chooseBroadcast(g, bytes),
		Reduce:        p.chooseReduce(g, bytes),
		AllReduce:     p.chooseAllReduce(g, bytes, b.Call.Ordered),
		Scatter:       TreeScatter(radix),
		Gather:        TreeGather(radix),
		AllGather:     BruckAllGather,
		ReduceScatter: HalvingReduceScatter,
		AllToAll:      DirectAllToAll,
	}
	switch {
	case g.Size() <= Direct:
		a.AllGather, a.ReduceScatter = DirectAllGather, DirectReduceScatter
	case bytes >= 32<<10:
		a.AllGather = RingAllGather
	}
	if g.Size() > 2*Direct && bytes <= 256 {
		a.AllToAll = BruckAllToAll
	}
	switch {
	case g.layout == nil:
		a.override(p.Use[InRegion])
	case g.Level != BetweenSites || !b.Call.Ordered:
		a.override(p.Use[g.Level])
	}
	return a
}

func (p *Planner) chooseBroadcast(g Group, bytes int) func(*Builder, Group, Span) {
	switch {
	case g.Level < InSite || bytes < 32<<10 || p.NoPipelining:
		return TreeBroadcast(p.radix(g))
	case bytes/g.Size() >= 128<<10:
		return PipelineBroadcast(1)
	}
	return PipelineBroadcast(2)
}

func (p *Planner) chooseReduce(g Group, bytes int) func(*Builder, Group, Span, Span) {
	switch {
	case bytes <= 4<<10 || p.Crowded && g.Level < InSite && bytes < 2<<20:
		return TreeReduce(p.radix(g))
	case bytes >= 64<<10 && g.Size() > 2 && g.Size() <= Direct:
		return SplitReduce
	}
	return TreeReduce(2)
}

func (p *Planner) chooseAllReduce(g Group, bytes int, ordered bool) func(*Builder, Group, Span, Span) {
	n, onHost := g.Size(), g.Level < InSite
	switch {
	case !onHost && n > Direct && bytes/n >= 64<<10 && !ordered:
		return RingAllReduce
	case onHost && n <= Direct && bytes*(n-1) <= 8<<10, onHost && n == 2 && bytes <= 64<<10:
		return DirectAllReduce
	case onHost && p.Crowded && n > 2 && bytes < 256<<10:
		return ReduceThenBroadcast(Direct)
	case bytes < 8<<10 || !onHost && bytes*n <= 256<<10 && n == 2:
		return RecursiveDoubling
	case n > Direct:
		return Rabenseifner
	case n == 2 && onHost:
		return SplitAllReduce(1 << 20)
	case onHost:
		return SplitAllReduce(n * cachedPart)
	}
	return SplitAllReduce(n * 1 << 20)
}

// ReduceThenBroadcast returns an allreduce up and down a tree of the given radix, which takes the fewest messages.
func ReduceThenBroadcast(radix int) func(*Builder, Group, Span, Span) {
	return func(b *Builder, g Group, dst, src Span) {
		TreeReduce(radix)(b, g, dst, src)
		TreeBroadcast(radix)(b, g, dst)
	}
}

func (a *Algorithms) override(with Algorithms) {
	if with.Barrier != nil {
		a.Barrier = with.Barrier
	}
	if with.Broadcast != nil {
		a.Broadcast = with.Broadcast
	}
	if with.Reduce != nil {
		a.Reduce = with.Reduce
	}
	if with.AllReduce != nil {
		a.AllReduce = with.AllReduce
	}
	if with.Scatter != nil {
		a.Scatter = with.Scatter
	}
	if with.Gather != nil {
		a.Gather = with.Gather
	}
	if with.AllGather != nil {
		a.AllGather = with.AllGather
	}
	if with.ReduceScatter != nil {
		a.ReduceScatter = with.ReduceScatter
	}
	if with.AllToAll != nil {
		a.AllToAll = with.AllToAll
	}
}
