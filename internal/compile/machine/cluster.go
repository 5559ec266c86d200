package machine

import "slices"

// A register that loses may still be named several times in a short stretch of straight code. Each such
// cluster gets a register of its own, which is fetched once and stored once, and which competes in its turn.

// maxClusterGap is the most instructions from one mention to the next.
const maxClusterGap = 12

// A cluster is the places of the instructions that name a register.
type cluster struct {
	of      Reg
	at      []int
	written int // the last place that writes it, or -1
}

// clusters returns those of some registers that have several places.
func (a *allocator) clusters(of map[Reg]bool) []*cluster {
	var all []*cluster
	open, entered, left := map[Reg]*cluster{}, 0, 0 // the latest places where control may come, and go
	for i, in := range a.Insts {
		for _, o := range in.Operands {
			if !of[o.Reg] {
				continue
			}
			c := open[o.Reg]
			if c == nil || c.last() < max(entered, i-maxClusterGap) || c.written >= 0 && c.written < left || in.Form == Branch && o.Role != Use {
				c = &cluster{of: o.Reg, written: -1}
				open[o.Reg], all = c, append(all, c)
			}
			if len(c.at) == 0 || c.last() != i {
				c.at = append(c.at, i)
			}
			if o.Role != Use {
				c.written = i
			}
		}
		if in.Form == Branch {
			left = i + 1
		} else if in.Form > Branch {
			entered = i
		}
	}
	return slices.DeleteFunc(all, func(c *cluster) bool { return len(c.at) < 2 })
}

func (c *cluster) last() int { return c.at[len(c.at)-1] }

// splitClusters renames the lost registers within their clusters. It leaves alone the uses of those that will be made again.
func (a *allocator) splitClusters(lost map[Reg]bool, remake map[Reg]*Inst, lives []lifetime) {
	before, after := map[int][]*Inst{}, map[int][]*Inst{}
	for _, c := range a.clusters(lost) {
		if remake[c.of] != nil && c.written >= 0 {
			continue
		}
		part, first := a.newReg(c.of), a.Insts[c.at[0]]
		if maker := remake[c.of]; maker != nil {
			before[c.at[0]] = append(before[c.at[0]], remade(maker, first, part))
		} else if a.wholes[part] = c.of; first.reads(c.of) {
			before[c.at[0]] = append(before[c.at[0]], beside(first, part, c.of))
		}
		if end := int32(2*c.last() + 1); c.written >= 0 && (lives[c.of].overlaps(lifetime{{end + 1, end + 2}}) || a.Insts[c.last()].Form == Branch) {
			after[c.written] = append(after[c.written], costing(3, beside(a.Insts[c.written], c.of, part)))
		}
		for _, i := range c.at {
			a.Insts[i].rename(c.of, part)
		}
	}
	var out []*Inst
	for i, in := range a.Insts {
		out = append(append(append(out, before[i]...), in), after[i]...)
	}
	a.Insts = out
}

// rejoin gives up the clusters that have lost too.
func (a *allocator) rejoin(losers []Reg) (wholes map[Reg]bool) {
	parts, wholes := map[Reg]bool{}, map[Reg]bool{}
	for _, r := range losers {
		if whole := a.wholes[r]; whole != 0 {
			parts[r], wholes[whole] = true, true
		}
	}
	a.Insts = slices.DeleteFunc(a.Insts, func(in *Inst) bool {
		for _, o := range in.Operands {
			if parts[o.Reg] {
				in.rename(o.Reg, a.wholes[o.Reg])
			}
		}
		return in.Form == Move && in.Operands[0].Reg == in.Operands[1].Reg
	})
	return wholes
}

func (in *Inst) reads(r Reg) bool {
	return slices.ContainsFunc(in.Operands, func(o Operand) bool { return o.Reg == r && (o.Role == Use || o.Role == Update) })
}

func (in *Inst) rename(from, to Reg) {
	for i := range in.Operands {
		if in.Operands[i].Reg == from {
			in.Operands[i].Reg = to
		}
	}
}
