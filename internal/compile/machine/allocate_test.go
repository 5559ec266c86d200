package machine

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A toy is a random program for a made-up machine, whose instructions mix their
// operands into a hash.
type toy struct {
	*Builder
	random *rand.Rand
	values []Reg
	vars   []Var
}

func (p *toy) pick() Reg { return p.values[p.random.IntN(len(p.values))] }

func (p *toy) statements(depth int) {
	defer func(visible int) { p.values = p.values[:visible] }(len(p.values))
	for range 12 {
		v := p.vars[p.random.IntN(len(p.vars))]
		switch kind := p.random.IntN(10); {
		case kind == 0 && depth > 0:
			p.Loop(3, func(top Label) {
				p.statements(depth - 1)
				p.Add(Inst{Form: Branch, Label: top, Operands: []Operand{{Reg: p.pick()}}})
			})
		case kind == 1 && depth > 0:
			skip := p.NewLabel()
			p.Add(Inst{Form: Branch, Label: skip, Operands: []Operand{{Reg: p.pick()}}})
			p.Scope(0.5, func() { p.statements(depth - 1) })
			p.Mark(skip)
		case kind == 2:
			p.Set(v, p.pick())
		case kind == 3:
			p.values = append(p.values, p.Get(v))
		case kind == 4:
			p.Add(Inst{Form: Effect, Operands: []Operand{{Reg: p.pick(), InMemory: true}, {Reg: p.pick()}}})
		case kind == 5:
			p.values = append(p.values, p.Value(Word, Word, Inst{Text: "constant" + string(rune('a'+p.random.IntN(9))), Operands: []Operand{{Role: Def}}}))
		case kind == 6:
			p.values = append(p.values, p.Value(Word, Word, Inst{Text: "tied", Start: p.pick(), Operands: []Operand{{Role: Def}, {Reg: p.pick(), InMemory: true}}}))
		default:
			in := Inst{Text: "early", Clobbers: 1, Operands: []Operand{{Role: EarlyDef}, {Reg: p.pick()}, {Reg: p.pick()}}}
			p.values = append(p.values, p.Value(Word, Word, in))
		}
	}
}

func newToy(seed uint64) *Builder {
	p := toy{Builder: NewBuilder(), random: rand.New(rand.NewPCG(seed, 7))}
	p.values = []Reg{p.Value(Word, Word, Inst{Text: "first", Operands: []Operand{{Role: Def}}})}
	for range 6 {
		p.vars = append(p.vars, p.NewVar(p.pick()))
	}
	p.statements(3)
	for _, v := range p.vars {
		p.Add(Inst{Form: Effect, Operands: []Operand{{Reg: p.Get(v)}}})
	}
	p.Add(Inst{Form: Exit})
	return p.Builder
}

// execute returns the trace of a program's effects. place names where a register lives.
func execute(insts []*Inst, place func(Reg) int) (trace []uint64) {
	state, marks, branches := map[int]uint64{}, (&Func{Insts: insts}).marks(), 0
	for at := 0; insts[at].Form != Exit; at++ {
		in := insts[at]
		if in.Clobbers != 0 {
			state[0] = 0xdead
		}
		hash := uint64(len(in.Text))
		for _, c := range in.Text {
			hash = hash*31 + uint64(c)
		}
		if in.Start != 0 {
			hash = hash*0x9e3779b97f4a7c15 + state[place(in.Start)]
		}
		for _, o := range in.Operands {
			switch o.Role {
			case EarlyDef:
				state[place(o.Reg)] = 0xbad
			case Use, Update:
				hash = hash*0x9e3779b97f4a7c15 + state[place(o.Reg)]
			}
		}
		switch in.Form {
		case Move:
			state[place(in.Operands[0].Reg)] = state[place(in.Operands[1].Reg)]
		case Pure:
			state[place(in.Operands[0].Reg)] = hash
		case Effect:
			trace = append(trace, hash)
		case Branch:
			if branches++; branches < 200 && (hash>>20+uint64(branches))%3 == 0 {
				at = marks[in.Label]
			}
		}
	}
	return trace
}

func TestAllocationKeepsMeaningWithFewRegisters(t *testing.T) {
	spills := 0
	for seed := range uint64(300) {
		want := execute(newToy(seed).insts(), func(r Reg) int { return int(r) })
		for _, registers := range []int{4, 6, 12} {
			f := newToy(seed).Draft().Allocate([Classes]int{General: registers})
			spills += f.WordSlots
			if !slices.Equal(execute(f.Insts, f.place), want) {
				t.Fatalf("seed %d with %d registers: the effects differ", seed, registers)
			}
		}
	}
	if spills == 0 {
		t.Error("nothing was spilled")
	}
}

func TestEqualValuesAreSharedAndHoisted(t *testing.T) {
	b := NewBuilder()
	value := func(uses ...Reg) Reg {
		in := Inst{Text: "op", Operands: []Operand{{Role: Def}}}
		for _, r := range uses {
			in.Operands = append(in.Operands, Operand{Reg: r})
		}
		return b.Value(Word, Word, in)
	}
	outer := value()
	v := b.NewVar(outer)
	b.Loop(2, func(Label) {
		if invariant := value(outer); invariant != value(outer) || !b.Invariant(invariant) {
			t.Error("an invariant value was made twice, or stayed in the loop")
		}
		if b.Invariant(value(b.Get(v))) {
			t.Error("a value of a variable left the loop")
		}
	})
}

// newMaskedToy is a loop that compares vectors which it goes on to change, and uses the masks later.
func newMaskedToy(seed uint64) *Builder {
	b, random := NewBuilder(), rand.New(rand.NewPCG(seed, 9))
	vector, mask := Kind{Vector, 64}, Kind{Predicate, 8}
	var vectors, masks []Reg
	emit := func(text string, to Reg, role Role, uses ...Reg) Reg {
		in := Inst{Text: text, Operands: []Operand{{Reg: to, Role: role}}}
		for _, r := range uses {
			in.Operands = append(in.Operands, Operand{Reg: r})
		}
		b.Add(in)
		return to
	}
	pick := func() Reg { return vectors[random.IntN(len(vectors))] }
	for i := range 8 {
		vectors = append(vectors, emit(string(rune('a'+i)), b.NewReg(vector), Def))
	}
	b.Loop(3, func(top Label) {
		for range 100 {
			switch kind := random.IntN(3); {
			case kind == 0:
				masks = append(masks, emit("compare", b.NewReg(mask), Def, pick(), pick()))
			case kind == 1 && len(masks) > 2:
				emit("blend", pick(), Update, masks[0])
				masks = masks[min(random.IntN(3), 1):]
			default:
				emit("add", pick(), Update, pick())
			}
		}
		b.Add(Inst{Form: Branch, Label: top, Operands: []Operand{{Reg: pick()}}})
	})
	for _, r := range vectors {
		b.Add(Inst{Form: Effect, Operands: []Operand{{Reg: r}}})
	}
	b.Add(Inst{Form: Exit})
	return b
}

func TestPostponedComparisonsSeeTheOldValues(t *testing.T) {
	for seed := range uint64(300) {
		want := execute(newMaskedToy(seed).insts(), func(r Reg) int { return int(r) })
		f := newMaskedToy(seed).Draft().Allocate([Classes]int{Vector: 4, Predicate: 2})
		if !slices.Equal(execute(f.Insts, f.place), want) {
			t.Fatalf("seed %d: the effects differ", seed)
		}
	}
}

// place numbers the registers and slots of all classes apart.
func (f *Func) place(r Reg) int {
	h := f.Homes[r]
	if h.Spilled {
		return -1 - h.Slot
	}
	return int(h.Class)*100 + h.Physical
}

// newRejoiningToy has a comparison read w from its spill slot, and tempts the allocator to postpone it past a cluster of w, which then rejoins w.
func newRejoiningToy() *Builder {
	b := NewBuilder()
	vector, mask := Kind{Vector, 64}, Kind{Predicate, 8}
	emit := func(text string, to Reg, role Role, uses ...Reg) Reg {
		in := Inst{Text: text, Operands: []Operand{{Reg: to, Role: role}}}
		for i, r := range uses {
			in.Operands = append(in.Operands, Operand{Reg: r, InMemory: text == "compare" && i == 1})
		}
		b.Add(in)
		return to
	}
	u, v, w := emit("u", b.NewReg(vector), Def), emit("v", b.NewReg(vector), Def), emit("w", b.NewReg(vector), Def)
	never := b.NewLabel()
	pad := func(n int) {
		for i := range n {
			if emit("add", v, Update, u); i%8 == 7 { // short blocks are not reordered
				b.Add(Inst{Form: Branch, Label: never})
			}
		}
	}
	long := emit("compare", b.NewReg(mask), Def, u, v)
	pad(60)
	m := emit("compare", b.NewReg(mask), Def, u, w)
	pad(13)
	emit("add", w, Update, u)
	emit("blend", v, Update, long)
	emit("blend", v, Update, m)
	emit("add", w, Update, u)
	b.Add(Inst{Form: Branch, Label: never})
	pad(60)
	emit("blend", v, Update, long)
	for _, r := range []Reg{u, v, w} {
		b.Add(Inst{Form: Effect, Operands: []Operand{{Reg: r}}})
	}
	b.Add(Inst{Form: Exit})
	b.Mark(never)
	b.Add(Inst{Form: Exit})
	return b
}

func TestPostponedComparisonsSeeTheOldSlots(t *testing.T) {
	// The branches are never taken.
	straight := func(insts []*Inst) []*Inst {
		return slices.DeleteFunc(insts, func(in *Inst) bool { return in.Form == Branch })
	}
	want := execute(straight(newRejoiningToy().insts()), func(r Reg) int { return int(r) })
	f := newRejoiningToy().Draft().Allocate([Classes]int{Vector: 2, Predicate: 1})
	if !slices.Equal(execute(straight(f.Insts), f.place), want) {
		t.Error("the effects differ")
	}
}
