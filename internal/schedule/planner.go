package schedule

import (
	"math"
	"math/bits"
	"slices"
)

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

	Switches
}

// Switches turn techniques off, to show what they are worth.
type Switches struct {
	NoHierarchy  bool // treat all ranks as one group
	NoPipelining bool // pass a message on only when it is whole
	NoOverlap    bool // let a transfer end before the next starts, where that cannot deadlock
}

// Experiment holds the switches of the teams of this process. A benchmark sets it on all ranks before they join.
var Experiment Switches

// Row returns a rank's part of the table for a call. For trees it takes time in proportion to the steps that it returns.
func (p *Planner) Row(c Call, rank int) Row { return p.rowIn(nil, c, rank) }

// rowIn is Row, but reuses the memory of another's steps.
func (p *Planner) rowIn(room []Step, c Call, rank int) Row {
	b := &Builder{Call: &c, Rank: rank, steps: room[:0]}
	switch c.Op {
	case Barrier:
		p.barrier(b)
	case Broadcast:
		p.broadcastFromRoot(b)
	case Reduce:
		p.reduceToRoot(b)
	case AllReduce:
		p.allReduce(b)
	case Scan:
		scan(b, p.everyone(rank, 0), Span{Dst, 0, c.Count}, c.Input(c.Count))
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
	if p.NoOverlap {
		row.Steps = serialized(row.Steps, c.Op == Broadcast || c.Op == Scatter || c.Op == Gather)
	}
	return row
}

// pieces returns into how many pieces a vector is cut, so that a rank forwards one while it receives the next.
// A pipeline of m bytes in pieces of s pays for s at each hop while it fills, and m/s times for a message.
// That is least when s grows as the square root of m.
func (p *Planner) pieces(bytes int) int {
	const messageCost, most = 16 << 10, 1024 // a message costs as much as moving messageCost bytes
	hops := p.hops()
	if p.NoPipelining || hops < 2 {
		return 1
	}
	size := math.Sqrt(float64(bytes) * messageCost / float64(hops-1))
	return min(max(1, bytes/max(int(size), 2*messageCost)), most)
}

// hops estimates the depth of the team's trees.
func (p *Planner) hops() int {
	hops := 0
	for level := range levels {
		below, above := p.Layout.Members(level), p.Layout.Members(level+1)
		switch members := (below + above - 1) / above; {
		case members > Direct || members > 2 && level >= InSite:
			hops += bits.Len(uint(members - 1))
		case members > 1:
			hops++
		}
	}
	return hops
}

// serialized returns the steps with a fence after each, except among those up to the last receive of an exchange.
func serialized(steps []Step, oneWay bool) []Step {
	first := 0
	for i := range steps {
		if steps[i].Receives() && !oneWay {
			first = i
		}
	}
	out := slices.Clone(steps[:first])
	for _, step := range steps[first:] {
		out = append(out, step, Step{Kind: Fence})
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

// Groups returns, from the inside out, the groups of two or more in which the rank leads a member.
func (p *Planner) Groups(b *Builder, root int) []Group {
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
