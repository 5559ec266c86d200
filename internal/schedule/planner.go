package schedule

// Algorithms holds a way to do each operation within one group of two or more members. Each is called for
// the ranks that lead members, and adds that rank's steps. A nil field leaves the choice to the planner.
type Algorithms struct {
	Barrier   func(b *Builder, g Group)
	Broadcast func(b *Builder, g Group, buf Span)
	// Reduce leaves the total in the root's dst. Other members may use their dst as scratch. It may be src.
	Reduce    func(b *Builder, g Group, dst, src Span)
	AllReduce func(b *Builder, g Group, dst, src Span)
	// In the next three, own is where this member's block starts or ends, and may be its part.
	Scatter   func(b *Builder, g Group, parts Parts, own Span)
	Gather    func(b *Builder, g Group, parts Parts, own Span)
	AllGather func(b *Builder, g Group, parts Parts, own Span)

	// The rest run among all the ranks, whatever their places, and are taken from the level InRegion.
	ReduceScatter func(b *Builder, g Group, parts Parts, own Span)
	AllToAll      func(b *Builder, g Group, dst, src Parts)
}

// A Planner makes the tables of one team. All its ranks must hold equal planners.
type Planner struct {
	Layout *Layout
	// Use overrides the planner's choices at each level. Those for BetweenSites are not used for a Call that is Ordered.
	Use [levels]Algorithms
	// Crowded says that ranks outnumber cores, so that each round of messages costs a turn of the scheduler.
	// It never changes the order in which a reduction combines.
	Crowded bool

	NoHierarchy  bool // treat all ranks as one group
	NoPipelining bool // pass a message on only when it is whole
	NoOverlap    bool // send to one peer at a time, and leave all copying to the receiver
}

// Row returns a rank's part of the table for a call. For trees it takes time in proportion to the steps that it returns.
func (p *Planner) Row(c Call, rank int) Row {
	b := &Builder{Call: &c, Rank: rank}
	vector := Span{Dst, 0, c.Count}
	switch c.Op {
	case Barrier:
		p.barrier(b)
	case Broadcast:
		p.broadcast(b, p.groups(b, c.Root), vector)
	case Reduce:
		p.reduceToRoot(b)
	case AllReduce:
		p.allReduce(b)
	case Scan:
		scan(b, p.everyone(rank, 0), vector, c.Input(c.Count))
	case ReduceScatter:
		p.reduceScatter(b)
	case Scatter:
		p.scatter(b)
	case Gather:
		p.gather(b)
	case AllGather:
		p.allGather(b)
	case AllToAll:
		p.allToAll(b)
	case Permute:
		permute(b)
	}
	row := b.Row()
	if !p.NoPipelining {
		row.Piece = piece(row, c.Unit)
	}
	if p.NoOverlap {
		row.Steps = serialized(row.Steps)
	}
	return row
}

// piece returns the size of a row's pieces. A pipeline of m bytes in pieces of s pays once for filling, in proportion to s,
// and m/s times for a frame, which is least when s grows as the square root of m.
func piece(row Row, unit int) int {
	const smallest, largest, frameCost = 4 << 10, 256 << 10, 1 << 10 // a frame costs as much as copying frameCost bytes
	longest := 0
	for i := range row.Steps {
		longest = max(longest, row.Steps[i].Len()*unit)
	}
	size := smallest
	for size < largest && size/frameCost*size < longest {
		size *= 2
	}
	return size
}

// serialized returns the steps with the receiver as every mover, and a fence between any two receives in a row,
// and any two sends of a rank that has no more to receive.
func serialized(steps []Step) []Step {
	lastReceive := -1
	for i := range steps {
		if steps[i].Receives() {
			lastReceive = i
		}
	}
	var out []Step
	for i, step := range steps {
		step.Mover = Pull
		if i > lastReceive+1 && step.Kind == Send && steps[i-1].Kind == Send {
			out = append(out, Step{Kind: Fence})
		}
		out = append(out, step)
	}
	return out
}

// everyone returns the group of all ranks, in their own order.
func (p *Planner) everyone(rank, root int) Group {
	l := p.Layout
	level := InRegion
	for l.Members(level+1) > 1 {
		level++
	}
	return Group{Level: level, Me: rank, Root: root, rootRank: root, first: l.first[InRegion]}
}

// flat reports whether the call ignores the levels.
func (p *Planner) flat(c *Call) bool { return p.NoHierarchy || c.Ordered && !p.Layout.inOrder }

// groups returns, from the inside out, the groups of two or more in which the rank leads a member.
func (p *Planner) groups(b *Builder, root int) []Group {
	if p.Layout.Size() == 1 {
		return nil
	}
	if p.flat(b.Call) {
		return []Group{p.everyone(b.Rank, root)}
	}
	var groups []Group
	for level := range levels {
		if g := p.Layout.Group(level, b.Rank, root); g.Me >= 0 && g.Size() > 1 {
			groups = append(groups, g)
		}
	}
	return groups
}

// splitTop separates the group that spans the team, if the rank is in it, from those below.
func (p *Planner) splitTop(groups []Group) (below []Group, top Group, ok bool) {
	if len(groups) == 0 {
		return nil, Group{}, false
	}
	top = groups[len(groups)-1]
	if top.first[top.Size()]-top.first[0] < p.Layout.Size() {
		return groups, Group{}, false
	}
	return groups[:len(groups)-1], top, true
}
