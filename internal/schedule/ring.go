package schedule

// In the ring algorithms each member talks only to its two neighbours, and sends the least that is possible.

// RingAllGather passes each block round the ring.
func RingAllGather(b *Builder, g Group, parts Parts, own Span) {
	n := g.Size()
	right, left := g.Rank((g.Me+1)%n), g.Rank((g.Me-1+n)%n)
	next := own
	for i := 1; i < n; i++ {
		b.Send(right, next)
		next = parts.Of((g.Me - i + n) % n)
		b.Recv(left, next)
	}
	b.Copy(parts.Of(g.Me), own)
}

// RingAllReduce sums each part on its way round the ring, then passes the sums round. The operation must commute.
func RingAllReduce(b *Builder, g Group, dst, src Span) {
	n := g.Size()
	right, left := g.Rank((g.Me+1)%n), g.Rank((g.Me-1+n)%n)
	sums, terms := Cut(dst, n), Cut(src, n)
	next := terms.Of((g.Me - 1 + n) % n)
	for i := 2; i <= n; i++ {
		part := (g.Me - i + n) % n
		b.Contribute(right, next)
		next = sums.Of(part)
		b.Merge(left, next, terms.Of(part), true)
	}
	RingAllGather(b, g, sums, next)
}
