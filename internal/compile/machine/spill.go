package machine

import "slices"

// spill takes registers out of the competition. One that a lone instruction
// makes from nothing is made again at each use, unless its users can read it from
// memory often enough to repay a slot. Any other gets a slot.
func (a *allocator) spill(losers []Reg, lives []lifetime) {
	remake, setters := map[Reg]*Inst{}, map[Reg]int{}
	fromMemory := map[Reg]float64{}
	for _, in := range a.Insts {
		for _, o := range in.Operands {
			if o.Role != Use {
				setters[o.Reg]++
				if in.Form == Pure && len(in.Operands) == 1 {
					remake[o.Reg] = in
				}
			} else if o.InMemory && a.Homes[o.Reg].Class == Vector {
				fromMemory[o.Reg] += in.frequency
			}
		}
	}
	lost := map[Reg]bool{}
	for _, r := range losers {
		if a.pinned[r] {
			panic("machine: an instruction needs more registers than there are")
		}
		if a.wholes[r] != 0 {
			continue
		}
		lost[r] = true
		if setters[r] == 1 && remake[r] != nil && fromMemory[r] <= 4*remake[r].frequency {
			continue
		}
		delete(remake, r)
		slots := &a.WideSlots
		if a.Homes[r].Class == General {
			slots = &a.WordSlots
		}
		a.Homes[r].Spilled, a.Homes[r].Slot = true, *slots
		*slots++
	}
	a.splitClusters(lost, remake, lives)
	for whole := range a.rejoin(losers) {
		lost[whole] = true
		delete(remake, whole)
	}
	var out []*Inst
	for _, in := range a.Insts {
		if len(in.Operands) == 1 && lost[in.Operands[0].Reg] && remake[in.Operands[0].Reg] == in {
			continue
		}
		before, after := a.fetch(in, lost, remake)
		out = append(append(append(out, before...), in), after...)
	}
	a.Insts = out
}

// fetch replaces an instruction's lost registers by temporaries, except for one
// that it can take from memory, and returns the code to put around it.
func (a *allocator) fetch(in *Inst, lost map[Reg]bool, remake map[Reg]*Inst) (before, after []*Inst) {
	inMemory := slices.ContainsFunc(in.Operands, func(o Operand) bool { return a.Homes[o.Reg].Spilled && !lost[o.Reg] })
	for i := range in.Operands {
		r := in.Operands[i].Reg
		if !lost[r] {
			continue
		}
		var read, written, twice bool
		for j, o := range in.Operands {
			if o.Reg == r {
				read, written = read || o.Role != Def && o.Role != EarlyDef, written || o.Role != Use
				twice = twice || j != i
			}
		}
		if in.Operands[i].InMemory && !inMemory && !twice && remake[r] == nil {
			inMemory = true
			in.Cost++
			continue
		}
		temporary := a.newReg(r)
		a.pinned[temporary] = true
		in.rename(r, temporary)
		if maker := remake[r]; maker != nil {
			before = append(before, remade(maker, in, temporary))
		} else if read {
			before = append(before, costing(2, beside(in, temporary, r)))
		}
		if written {
			after = append(after, costing(4, beside(in, r, temporary)))
		}
	}
	return before, after
}

// newReg returns a register like r, which lasts past no pause.
func (a *allocator) newReg(r Reg) Reg {
	a.Homes = append(a.Homes, Home{Kind: a.Homes[r].Kind})
	return Reg(len(a.Homes) - 1)
}

// remade returns a copy of maker that sets r for user.
func remade(maker, user *Inst, r Reg) *Inst {
	again := *maker
	again.Operands, again.frequency, again.Pos = []Operand{{Reg: r, Role: Def}}, user.frequency, user.Pos
	return &again
}

func costing(cost int, in *Inst) *Inst {
	in.Cost = cost
	return in
}

// postpone makes each losing mask just before its only use, if it is a comparison whose operands last until then.
// There are few mask registers, and spilling one is slow. It reports whether it moved any.
func (a *allocator) postpone(losers []Reg) bool {
	places := map[Reg][]int{}
	for _, r := range losers {
		if a.Homes[r].Class == Predicate && !a.postponed[r] {
			places[r] = nil
		}
	}
	for i, in := range a.Insts {
		for _, o := range in.Operands {
			if at, wanted := places[o.Reg]; wanted {
				places[o.Reg] = append(at, i)
			}
		}
	}
	before, moved := map[int][]*Inst{}, map[*Inst]bool{}
	for _, r := range losers {
		if at := places[r]; len(at) == 2 && at[0] < at[1] && a.canWait(a.Insts[at[0]], a.Insts[at[0]+1:at[1]]) {
			before[at[1]], moved[a.Insts[at[0]]], a.postponed[r] = append(before[at[1]], a.Insts[at[0]]), true, true
		}
	}
	var out []*Inst
	for i, in := range a.Insts {
		if out = append(out, before[i]...); !moved[in] {
			out = append(out, in)
		}
	}
	a.Insts = out
	return len(moved) > 0
}

// canWait reports whether in makes a mask from vectors alone, and would make the same after some straight code.
// A cluster's register may yet rejoin its whole, which that code might write.
func (a *allocator) canWait(in *Inst, past []*Inst) bool {
	reads := func(o Operand) bool {
		return slices.ContainsFunc(in.Operands, func(own Operand) bool { return own.Reg == o.Reg || own.Reg == a.wholes[o.Reg] })
	}
	return in.Form == Pure && in.Operands[0].Role == Def &&
		!slices.ContainsFunc(in.Operands[1:], func(o Operand) bool {
			return o.Role != Use || a.Homes[o.Reg].Class != Vector || a.pinned[o.Reg] || a.wholes[o.Reg] != 0
		}) &&
		!slices.ContainsFunc(past, func(other *Inst) bool {
			return other.Form > Branch || slices.ContainsFunc(other.Operands, func(o Operand) bool { return o.Role != Use && reads(o) })
		})
}
