package machine

import "slices"

// Code comes in the order of its source, with each step made for all of a gang's registers. Where that needs more
// registers than there are, a block is also tried in the order that makes each value as late as it can.

// schedule reorders the blocks that gain by it.
func (a *allocator) schedule() {
	const fewest = 16  // instructions
	const distrust = 3 // spills overlap with other work, and waiting does not
	blocks, _ := a.blocks()
	lives := a.lifetimes()
	crowded := a.crowding(lives)
	for _, b := range blocks {
		insts := a.Insts[b.from/2 : b.to/2]
		for len(insts) > 0 && insts[0].Form > Effect {
			insts, b.from = insts[1:], b.from+2
		}
		for len(insts) > 0 && insts[len(insts)-1].Form > Effect {
			insts, b.to = insts[:len(insts)-1], b.to-2
		}
		if len(insts) < fewest || !slices.Contains(crowded[b.from:b.to], true) || slices.ContainsFunc(insts, func(in *Inst) bool { return in.Form > Effect }) {
			continue
		}
		g := a.newGraph(insts, func(r Reg) bool { return lives[r].overlaps(lifetime{{b.to - 1, b.to}}) })
		if spills := g.spills(g.steps); spills > 0 {
			lazy := g.lazyOrder()
			if waits := max(g.time(lazy)-g.time(g.steps), 0) * distrust; waits+g.spills(lazy) < spills {
				for i, s := range lazy {
					insts[i] = s.Inst
				}
				insts[0].Cost += waits
			}
		}
	}
}

// crowding tells, for each position, whether more vectors or masks are needed there than there are registers.
func (a *allocator) crowding(lives []lifetime) []bool {
	changes, crowded := make([][Classes]int, 2*len(a.Insts)+1), make([]bool, 2*len(a.Insts))
	for r, life := range lives {
		for _, s := range life {
			changes[s.from][a.Homes[r].Class]++
			changes[s.to][a.Homes[r].Class]--
		}
	}
	var needed [Classes]int
	for at := range crowded {
		for class := Vector; class < Classes; class++ {
			needed[class] += changes[at][class]
			crowded[at] = crowded[at] || needed[class] > a.registers[class]
		}
	}
	return crowded
}

// A step is an instruction of a block, and those that it must follow.
type step struct {
	*Inst
	after, before []*step
	reads         []*content
	writes        []*content
	depth         int // in steps
	place         int // in the source's order
}

// A content is what a register holds between two writes.
type content struct {
	number  int
	class   Class
	maker   *step // nil if it comes from before the block
	readers []*step
	lasts   bool // past the block
}

type graph struct {
	steps     []*step
	contents  int
	registers [Classes]int
}

func (g *graph) newContent(class Class, maker *step) *content {
	g.contents++
	return &content{number: g.contents - 1, class: class, maker: maker}
}

func (a *allocator) newGraph(insts []*Inst, lasts func(Reg) bool) graph {
	g, contents := graph{registers: a.registers}, map[Reg]*content{}
	var fence []*step // the last effect, or the loads of an earlier epoch
	var loads []*step
	for i, in := range insts {
		s := &step{Inst: in, place: i}
		for _, r := range in.sources() {
			if contents[r] == nil {
				contents[r] = g.newContent(a.Homes[r].Class, nil)
			}
			if c := contents[r]; !slices.Contains(s.reads, c) {
				s.reads, c.readers = append(s.reads, c), append(c.readers, s)
				s.follow(c.maker)
			}
		}
		for _, o := range in.Operands {
			if o.Role == Use {
				continue
			}
			if old := contents[o.Reg]; old != nil {
				s.follow(old.maker)
				s.follow(old.readers...)
			}
			contents[o.Reg] = g.newContent(a.Homes[o.Reg].Class, s)
			s.writes = append(s.writes, contents[o.Reg])
		}
		if len(loads) > 0 && (in.Form == Effect || in.Form == Read && in.epoch != loads[0].epoch) {
			fence, loads = loads, nil
		}
		switch in.Form {
		case Read:
			s.follow(fence...)
			loads = append(loads, s)
		case Effect:
			s.follow(fence...)
			fence = []*step{s}
		}
		g.steps = append(g.steps, s)
	}
	for r, c := range contents {
		c.lasts = lasts(r)
	}
	return g
}

// sources returns the registers that an instruction reads.
func (in *Inst) sources() (regs []Reg) {
	if in.Start != 0 {
		regs = append(regs, in.Start)
	}
	for _, o := range in.Operands {
		if o.Role == Use || o.Role == Update {
			regs = append(regs, o.Reg)
		}
	}
	return regs
}

func (s *step) follow(others ...*step) {
	for _, other := range others {
		if other != nil && other != s {
			s.after, other.before, s.depth = append(s.after, other), append(other.before, s), max(s.depth, other.depth+1)
		}
	}
}

// lazyOrder takes each step when an effect or a result needs it, the longest chains first, or as soon as it frees as many registers as it fills.
func (g graph) lazyOrder() (order []*step) {
	waiting, done, unread := make([]int, len(g.steps)), make([]bool, len(g.steps)), make([]int, g.contents)
	for _, s := range g.steps {
		waiting[s.place] = len(s.after)
		for _, c := range s.reads {
			unread[c.number] = len(c.readers)
		}
	}
	frees := func(s *step) bool {
		var gain [Classes]int
		for _, c := range s.reads {
			if unread[c.number] == 1 && !c.lasts {
				gain[c.class]++
			}
		}
		for _, c := range s.writes {
			gain[c.class]--
		}
		return slices.Min(gain[:]) >= 0
	}
	var take func(s *step)
	take = func(s *step) {
		order, done[s.place] = append(order, s), true
		next := slices.Clone(s.before)
		for _, other := range s.before {
			waiting[other.place]--
		}
		for _, c := range s.reads {
			if unread[c.number]--; unread[c.number] == 1 {
				next = append(next, c.readers...)
			}
		}
		for _, other := range next {
			if !done[other.place] && waiting[other.place] == 0 && frees(other) {
				take(other)
			}
		}
	}
	var need func(s *step)
	need = func(s *step) {
		if done[s.place] {
			return
		}
		slices.SortStableFunc(s.after, func(a, b *step) int { return b.depth - a.depth })
		for _, other := range s.after {
			need(other)
		}
		if !done[s.place] {
			take(s)
		}
	}
	for _, s := range g.steps {
		if s.Form == Effect || len(s.before) == 0 {
			need(s)
		}
	}
	return order
}

// spills returns the cost of the loads and stores that an order needs, if the value that is read last always gives way.
func (g graph) spills(order []*step) (cost int) {
	const spare, load, store = 2, 2, 4
	reads, stored := make([][]int, g.contents), make([]bool, g.contents)
	for i, s := range order {
		for _, c := range s.reads {
			reads[c.number] = append(reads[c.number], i)
		}
	}
	nextRead := func(c *content) int {
		if len(reads[c.number]) == 0 {
			return len(order)
		}
		return reads[c.number][0]
	}
	var held [Classes][]*content
	hold := func(c *content) {
		if c.class == General { // whose spills hardly compete with vector code
			return
		}
		file := slices.DeleteFunc(held[c.class], func(c *content) bool { return len(reads[c.number]) == 0 && !c.lasts })
		if len(file) >= max(g.registers[c.class]-spare, 1) {
			victim := slices.MaxFunc(file, func(a, b *content) int { return nextRead(a) - nextRead(b) })
			if file = slices.DeleteFunc(file, func(c *content) bool { return c == victim }); !stored[victim.number] && victim.maker != nil {
				cost += store
			}
			stored[victim.number] = true
		}
		held[c.class] = append(file, c)
	}
	for _, s := range order {
		for _, c := range s.reads {
			if !slices.Contains(held[c.class], c) {
				if hold(c); stored[c.number] {
					cost += load
				}
			}
		}
		for _, c := range s.reads {
			reads[c.number] = reads[c.number][1:]
		}
		for _, c := range s.writes {
			hold(c)
		}
	}
	return cost
}

// time estimates that of an order, on a processor that starts instructions only so far ahead of one that still waits.
func (g graph) time(order []*step) int {
	const window, latency = 48, 5 // instructions, and times the cost
	started, issued := make([]int, len(order)), 0
	ready, end := make([]int, g.contents), 0
	for i, s := range order {
		if issued += s.Cost; i >= window {
			issued = max(issued, started[i-window])
		}
		started[i] = issued
		for _, c := range s.reads {
			started[i] = max(started[i], ready[c.number])
		}
		for _, c := range s.writes {
			ready[c.number] = started[i] + latency*min(s.Cost, 4)
		}
		end = max(end, started[i])
	}
	return end
}
