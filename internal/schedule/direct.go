package schedule

// In the direct algorithms every member talks to every other, so they take the fewest rounds and suit small groups.

// others calls visit for each other member, starting after this one so that the members do not all turn to the same peer.
func (g Group) others(visit func(member int)) {
	for i := 1; i < g.Size(); i++ {
		visit((g.Me + i) % g.Size())
	}
}

// DirectAllReduce sends the whole vector to every member, in one round. It is for groups of up to Window/4.
func DirectAllReduce(b *Builder, g Group, dst, src Span) {
	g.others(func(member int) { b.Contribute(g.Rank(member), src) })
	total := dst
	if dst == src {
		total = b.Scratch(dst.Len)
	}
	(&summer{b: b, g: g}).sumAll(total, src)
	b.Copy(dst, total)
}

// DirectReduceScatter sends each part straight to the member that sums it. It is for groups of up to Window/4.
func DirectReduceScatter(b *Builder, g Group, parts Parts, own Span) {
	(&summer{b: b, g: g}).scatter(parts, own)
}

func (s *summer) scatter(parts Parts, own Span) {
	s.g.others(func(member int) { s.b.Contribute(s.g.Rank(member), parts.Of(member)) })
	s.sumAll(own, parts.Of(s.g.Me))
}

// SplitAllReduce returns an allreduce in which each member sums one part and sends it to all. It takes the vector in
// segments of about the given bytes, so that a sum is still in the cache when it is sent. It is for groups of up to Window/4.
func SplitAllReduce(segment int) func(*Builder, Group, Span, Span) {
	return func(b *Builder, g Group, dst, src Span) {
		n, s := segments(b, src, segment), summer{b: b, g: g}
		for i := range n {
			totals := Cut(Cut(dst, n).Of(i), g.Size())
			s.scatter(Cut(Cut(src, n).Of(i), g.Size()), totals.Of(g.Me))
			DirectAllGather(b, g, totals, totals.Of(g.Me))
		}
	}
}

// SplitReduce has each member sum one part and send it to the root. It is for groups of up to Window/4.
// Within a host it takes the vector in segments, so that a sum is still in the cache when it is sent.
func SplitReduce(b *Builder, g Group, dst, src Span) {
	n, s := 1, summer{b: b, g: g}
	if g.Level < InSite {
		n = segments(b, src, g.Size()*cachedPart)
	}
	longest := Cut(Cut(src, n).Of(0), g.Size()).Of(0).Len
	relays := [...]Span{b.Scratch(longest), b.Scratch(longest)} // one is filled while the other travels
	for i := range n {
		terms, totals := Cut(Cut(src, n).Of(i), g.Size()), Cut(Cut(dst, n).Of(i), g.Size())
		if g.Me == g.Root {
			s.scatter(terms, totals.Of(g.Me))
			g.others(func(member int) { b.Recv(g.Rank(member), totals.Of(member)) })
			continue
		}
		total := relays[i%2].Slice(0, terms.Of(g.Me).Len)
		s.scatter(terms, total)
		b.Send(g.Rank(g.Root), total)
	}
}

// cachedPart is the size of a part of which several fit in a core's cache.
const cachedPart = 128 << 10

// segments returns into how many segments of about the given bytes a vector is cut.
func segments(b *Builder, vector Span, bytes int) int {
	const most = 256
	return min(max(1, b.Bytes(vector)/bytes), most)
}

// DirectAllGather sends this member's block to every other.
func DirectAllGather(b *Builder, g Group, parts Parts, own Span) {
	DirectAllToAll(b, g, parts, func(int, int) Span { return own })
}

// DirectAllToAll sends each block straight to its member.
func DirectAllToAll(b *Builder, g Group, dst, src Parts) {
	exchange(b, g, dst, src, 0)
}

// exchangeUneven is DirectAllToAll with no message for an empty block.
func exchangeUneven(b *Builder, g Group, dst, src Parts) {
	exchange(b, g, dst, src, 1)
}

// exchange sends to and receives from a batch of members at a time, and passes over blocks below a length.
func exchange(b *Builder, g Group, dst, src Parts, least int) {
	const batch = Window / 4
	n := g.Size()
	b.expect(2 * n)
	for from, to := 1, 0; to < n; from = to {
		to = min(from+batch, n)
		for i := from; i < to; i++ {
			if member := (g.Me + i) % n; src.Of(member).Len >= least {
				b.Send(g.Rank(member), src.Of(member))
			}
		}
		if to == n {
			b.Copy(dst.Of(g.Me), src.Of(g.Me)) // while the last messages travel
		}
		for i := from; i < to; i++ {
			if member := (g.Me - i + n) % n; dst.Of(member).Len >= least {
				b.Recv(g.Rank(member), dst.Of(member))
			}
		}
	}
}
