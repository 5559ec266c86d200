package machine

import (
	"cmp"
	"math"
	"slices"
)

// An allocator gives registers to the lifetimes that are used most densely. The
// rest live in the frame and are fetched, or made again, at each use.
type allocator struct {
	*Func
	registers [Classes]int
	pinned    map[Reg]bool // spill temporaries, which cannot be spilled again
	postponed map[Reg]bool
	wholes    map[Reg]Reg // the spilled register that each cluster stands for
}

// Allocate gives a draft registers, from the given number in each class, and returns it.
func (f *Func) Allocate(registers [Classes]int) *Func {
	a := allocator{f, registers, map[Reg]bool{}, map[Reg]bool{}, map[Reg]Reg{}}
	a.forwardCopies()
	a.removeDead()
	a.schedule()
	a.expandStarts()
	a.coalesce()
	pointers := a.liveAtPauses(a.lifetimes(), func(h Home) bool { return h.Anchor != Input{} })
	var lives []lifetime
	for {
		lives = a.lifetimes()
		losers := a.assign(lives)
		if len(losers) == 0 {
			break
		}
		if !a.postpone(losers) {
			a.spill(losers, lives)
		}
	}
	for pause, live := range a.liveAtPauses(lives, func(h Home) bool { return !h.Spilled }) {
		pause.Live = append(live, slices.DeleteFunc(pointers[pause], func(r Reg) bool { return !f.Homes[r].Spilled })...)
	}
	f.Insts = slices.DeleteFunc(f.Insts, func(in *Inst) bool {
		if in.Form != Move {
			return false
		}
		to, from := f.Homes[in.Operands[0].Reg], f.Homes[in.Operands[1].Reg]
		return !to.Spilled && !from.Spilled && to.Physical == from.Physical
	})
	f.tidyJumps()
	return f
}

func (a *allocator) liveAtPauses(lives []lifetime, wanted func(Home) bool) map[*Inst][]Reg {
	live := map[*Inst][]Reg{}
	var positions []int32
	for i, in := range a.Insts {
		if in.Form == Pause {
			live[in], positions = nil, append(positions, int32(2*i))
		}
	}
	for r, life := range lives {
		if !wanted(a.Homes[r]) {
			continue
		}
		for _, s := range life {
			for i, _ := slices.BinarySearch(positions, s.from); i < len(positions) && positions[i] < s.to; i++ {
				pause := a.Insts[positions[i]/2]
				live[pause] = append(live[pause], Reg(r))
			}
		}
	}
	return live
}

// beside returns a Move that runs as often as in.
func beside(in *Inst, to, from Reg) *Inst {
	m := move(to, from)
	m.Pos, m.frequency = in.Pos, in.frequency
	return &m
}

// forwardCopies reads a variable in place of its copy, where the variable does
// not change while the copy is needed. It also drops copies that nothing reads.
func (a *allocator) forwardCopies() {
	lives, writes := a.lifetimes(), make([]lifetime, len(a.Homes))
	for i, in := range a.Insts {
		for _, o := range in.Operands {
			if o.Role != Use {
				writes[o.Reg] = append(writes[o.Reg], span{int32(2*i + 1), int32(2*i + 2)})
			}
		}
	}
	original, standsIn := make([]Reg, len(a.Homes)), make([]bool, len(a.Homes))
	var after span
	a.Insts = slices.DeleteFunc(a.Insts, func(in *Inst) bool {
		if after = (span{after.from + 2, after.from + 3}); in.Form != Move || in.keepApart {
			return false
		}
		to, from := in.Operands[0].Reg, in.Operands[1].Reg
		if !lives[to].overlaps(lifetime{after}) {
			return true
		}
		from = cmp.Or(original[from], from)
		if standsIn[to] || len(writes[to]) > 1 || lives[to].overlaps(writes[from]) || a.Homes[to].Anchor != a.Homes[from].Anchor {
			return false
		}
		original[to], standsIn[from] = from, true
		return true
	})
	for _, in := range a.Insts {
		in.Start = cmp.Or(original[in.Start], in.Start)
		for i, o := range in.Operands {
			in.Operands[i].Reg = cmp.Or(original[o.Reg], o.Reg)
		}
	}
}

// expandStarts puts a Move before each instruction that overwrites an input.
func (a *allocator) expandStarts() {
	var out []*Inst
	for _, in := range a.Insts {
		if in.Start != 0 {
			out = append(out, beside(in, in.Operands[0].Reg, in.Start))
			in.Operands[0].Role, in.Start = Update, 0
		}
		out = append(out, in)
	}
	a.Insts = out
}

// coalesce makes the two sides of a Move one register where their lifetimes
// allow, the most frequent moves first.
func (a *allocator) coalesce() {
	lives := a.lifetimes()
	leader := make([]Reg, len(a.Homes))
	var find func(Reg) Reg
	find = func(r Reg) Reg {
		if leader[r] == 0 {
			return r
		}
		leader[r] = find(leader[r])
		return leader[r]
	}
	moves := slices.DeleteFunc(slices.Clone(a.Insts), func(in *Inst) bool { return in.Form != Move || in.keepApart })
	slices.SortStableFunc(moves, func(x, y *Inst) int { return cmp.Compare(y.frequency, x.frequency) })
	for _, in := range moves {
		to, from := find(in.Operands[0].Reg), find(in.Operands[1].Reg)
		if to != from && a.Homes[to].Anchor == a.Homes[from].Anchor && !lives[to].overlaps(lives[from]) {
			leader[from], lives[to] = to, merged(append(lives[to], lives[from]...))
			a.Homes[to].Bytes = max(a.Homes[to].Bytes, a.Homes[from].Bytes)
		}
	}
	a.Insts = slices.DeleteFunc(a.Insts, func(in *Inst) bool {
		for i := range in.Operands {
			in.Operands[i].Reg = find(in.Operands[i].Reg)
		}
		return in.Form == Move && in.Operands[0].Reg == in.Operands[1].Reg
	})
}

// An occupancy has a bit for each position at which a physical register is taken.
type occupancy []uint64

// each calls visit with the bits that life covers in each word, until it returns true.
func (o occupancy) each(life lifetime, visit func(word *uint64, bits uint64) bool) bool {
	for _, s := range life {
		for at := s.from; at < s.to; at = at&^63 + 64 {
			bits := uint64(math.MaxUint64) << (at & 63)
			if left := s.to - at&^63; left < 64 {
				bits &= 1<<left - 1
			}
			if visit(&o[at/64], bits) {
				return true
			}
		}
	}
	return false
}

func (o occupancy) taken(life lifetime) bool {
	return o.each(life, func(word *uint64, bits uint64) bool { return *word&bits != 0 })
}

func (o occupancy) take(life lifetime) {
	o.each(life, func(word *uint64, bits uint64) bool { *word |= bits; return false })
}

// assign chooses physical registers, and returns the registers that got none.
func (a *allocator) assign(lives []lifetime) (losers []Reg) {
	var files [Classes][]occupancy
	for class, count := range a.registers {
		for range count {
			files[class] = append(files[class], make(occupancy, len(a.Insts)/32+1))
		}
	}
	weights, partners := make([]float64, len(lives)), make([][]Reg, len(lives))
	for i, in := range a.Insts {
		for physical, file := range files[General] {
			if in.Clobbers>>physical&1 != 0 {
				file.take(lifetime{{int32(2 * i), int32(2*i + 2)}})
			}
		}
		for j, o := range in.Operands {
			weights[o.Reg] += in.frequency
			if in.Form == Move {
				partners[o.Reg] = append(partners[o.Reg], in.Operands[1-j].Reg)
			}
		}
	}
	var order []Reg
	for r, life := range lives {
		if len(life) == 0 || a.Homes[r].Spilled {
			continue
		}
		order = append(order, Reg(r))
		weights[r] /= float64(life.length() + 16)
		if a.pinned[Reg(r)] {
			weights[r] = math.Inf(1)
		}
	}
	slices.SortStableFunc(order, func(x, y Reg) int { return cmp.Compare(weights[y], weights[x]) })
	placed := make([]bool, len(lives))
	for _, r := range order {
		file := files[a.Homes[r].Class]
		physical := slices.IndexFunc(file, func(o occupancy) bool { return !o.taken(lives[r]) })
		if physical < 0 {
			losers = append(losers, r)
			continue
		}
		if at := slices.IndexFunc(partners[r], func(p Reg) bool { return placed[p] && !file[a.Homes[p].Physical].taken(lives[r]) }); at >= 0 {
			physical = a.Homes[partners[r][at]].Physical
		}
		file[physical].take(lives[r])
		a.Homes[r].Physical, placed[r] = physical, true
	}
	return losers
}
