package machine

import "github.com/volley-hpc/volley/internal/compile/ir"

// maxHoisted bounds what leaves one loop. More would only be spilled, and make
// allocation slow.
const maxHoisted = 128

// A Builder collects a function's instructions. It returns an earlier value
// where one is equal, and puts each Pure instruction outside as many loops as
// its operands allow.
type Builder struct {
	Pos ir.Pos // given to each new instruction

	sections []*[]*Inst // the main line first, then the code that lies aside
	homes    []Home
	scopes   []*scope // where each Reg was made
	scope    *scope
	labels   Label
	scratch  int
	epoch    int // changes with memory
	spent    int
}

// A scope is a stretch of code that is entered only at its top.
type scope struct {
	parent    *scope
	depth     int
	values    map[valueKey]Reg
	section   *[]*Inst
	preheader *Inst // of a loop
	frequency float64
	repeat    int // how often it runs for each charge to the budget
	cold      bool
	apart     bool // shares no values with its surroundings
}

type valueKey struct {
	text, data string
	kind       Kind
	regs       [5]Reg
	epoch      int
}

// NewBuilder returns an empty Builder.
func NewBuilder() *Builder {
	main := new([]*Inst)
	return &Builder{
		homes: make([]Home, 1), scopes: make([]*scope, 1), sections: []*[]*Inst{main},
		scope: &scope{values: map[valueKey]Reg{}, section: main, frequency: 1, repeat: 1},
	}
}

// NewReg returns a register for an instruction that the caller will Add.
func (b *Builder) NewReg(kind Kind) Reg {
	b.homes, b.scopes = append(b.homes, Home{Kind: kind}), append(b.scopes, b.scope)
	return Reg(len(b.homes) - 1)
}

// NewLabel returns a label that is yet to be marked.
func (b *Builder) NewLabel() Label {
	b.labels++
	return b.labels
}

// Scratch reserves memory, aligned to 64 bytes.
func (b *Builder) Scratch(bytes int) Address {
	at := Address{Offset: b.scratch}
	b.scratch += (bytes + 63) &^ 63
	return at
}

// NeedScratch makes sure that the function has some.
func (b *Builder) NeedScratch() {
	if b.scratch == 0 {
		b.Scratch(1)
	}
}

// Anchor returns the pointer that r moves with, if any.
func (b *Builder) Anchor(r Reg) Input { return b.homes[r].Anchor }

// SetAnchor records that r is a pointer that moves with the one at the given place.
func (b *Builder) SetAnchor(r Reg, at Input) Reg {
	b.homes[r].Anchor = at
	return r
}

// Depth orders registers: the deeper is set within more scopes.
func (b *Builder) Depth(r Reg) int { return b.scopes[r].depth }

// Here is the Depth of a register that is set now, and not hoisted.
func (b *Builder) Here() int { return b.scope.depth }

// Invariant reports whether r is set outside the innermost loop.
func (b *Builder) Invariant(r Reg) bool {
	for s := b.scope; s != b.scopes[r] && !s.apart; s = s.parent {
		if s.preheader != nil {
			return true
		}
	}
	return false
}

// Epoch is a number that changes whenever memory may have.
func (b *Builder) Epoch() int { return b.epoch }

// Wrote records that the latest instruction changed memory.
func (b *Builder) Wrote() { b.epoch++ }

// Spent is the cost of the hot instructions so far, each counted once.
func (b *Builder) Spent() int { return b.spent }

// Add appends an instruction as it is.
func (b *Builder) Add(in Inst) {
	in.Pos, in.frequency = b.Pos, b.scope.frequency
	b.append(&in)
}

func (b *Builder) append(in *Inst) {
	*b.scope.section = append(*b.scope.section, in)
	if !b.scope.cold {
		b.spent += in.Cost * b.scope.repeat
	}
}

// Value returns the result of a Pure or Read instruction. It fills in the
// register of Operands[0], and of any other EarlyDef, which is a temporary of
// the kind that temporary gives.
func (b *Builder) Value(kind, temporary Kind, in Inst) Reg {
	key := valueKey{text: in.Text, data: in.Data, kind: kind, regs: [5]Reg{in.Start}}
	deepest := 0
	for i, operand := range in.Operands[1:] {
		key.regs[i+1] = operand.Reg
	}
	for _, r := range key.regs {
		if r != 0 {
			deepest = max(deepest, b.Depth(r))
		}
	}
	if in.Form == Read {
		key.epoch, in.epoch, deepest = b.epoch, b.epoch, b.scope.depth
	}
	var outside *scope // the outermost loop that it can leave
	for s := b.scope; s != nil; s = s.parent {
		if r := s.values[key]; r != 0 {
			return r
		}
		if s.apart {
			break
		}
		if s.preheader != nil && s.depth > deepest && !b.scope.cold && len(s.preheader.hoisted) < maxHoisted {
			outside = s
		}
	}
	result, home := b.NewReg(kind), b.scope
	in.Operands[0].Reg = result
	for i := range in.Operands {
		if in.Operands[i].Reg == 0 {
			in.Operands[i].Reg = b.NewReg(temporary)
		}
	}
	if outside == nil {
		b.Add(in)
	} else {
		home = outside.parent
		in.Pos, in.frequency = b.Pos, home.frequency
		outside.preheader.hoisted = append(outside.preheader.hoisted, &in)
	}
	b.scopes[result], home.values[key] = home, result
	return result
}

// NewVar returns a variable that starts as r.
func (b *Builder) NewVar(r Reg) Var {
	v := Var(b.NewReg(b.homes[r].Kind))
	b.Set(v, r)
	return v
}

// EmptyVar returns a variable that must be Set on every path to a Get.
func (b *Builder) EmptyVar(kind Kind) Var { return Var(b.NewReg(kind)) }

// Set changes a variable.
func (b *Builder) Set(v Var, r Reg) { b.Add(move(Reg(v), r)) }

// Get returns a variable's present value.
func (b *Builder) Get(v Var) Reg {
	r := b.NewReg(b.homes[v].Kind)
	b.Add(move(r, Reg(v)))
	return r
}

// Split copies a value at the border of a hot loop, so that the original can be
// spilled while the copy stays in a register.
func (b *Builder) Split(original Reg) Reg {
	r := b.NewReg(b.homes[original].Kind)
	in := move(r, original)
	in.keepApart = true
	b.Add(in)
	return r
}

func move(to, from Reg) Inst {
	return Inst{Form: Move, Cost: 1, Operands: []Operand{{to, Def, true}, {from, Use, true}}}
}

// Mark places a label.
func (b *Builder) Mark(l Label) { b.Add(Inst{Form: Mark, Label: l}) }

// Jump goes to a label.
func (b *Builder) Jump(l Label) { b.Add(Inst{Form: Jump, Label: l, Cost: 1}) }

func (b *Builder) within(change func(*scope), fill func()) {
	outer := b.scope
	b.scope = &scope{
		parent: outer, depth: outer.depth + 1, values: map[valueKey]Reg{},
		section: outer.section, frequency: outer.frequency, repeat: outer.repeat, cold: outer.cold,
	}
	change(b.scope)
	fill()
	b.scope = outer
}

// Scope calls fill for code that may be skipped, or left early. It runs the
// given share of the times that its surroundings do.
func (b *Builder) Scope(share float64, fill func()) {
	b.within(func(s *scope) { s.frequency *= share }, fill)
}

// Apart is Scope for code that neither reuses values from outside nor hoists to there.
func (b *Builder) Apart(share float64, fill func()) {
	b.within(func(s *scope) { s.frequency, s.apart = s.frequency*share, true }, fill)
}

// Aside is Scope for code that lies after the rest, so that the usual path runs
// straight on. It starts at the label, and must not run off its end.
func (b *Builder) Aside(start Label, fill func()) {
	section := new([]*Inst)
	b.sections = append(b.sections, section)
	b.within(func(s *scope) { s.section = section }, func() {
		b.Mark(start)
		fill()
	})
}

// Cold is Aside for code that hardly ever runs. It writes no memory that the code
// it returns to reads.
func (b *Builder) Cold(start Label, fill func()) {
	defer func(epoch int) { b.epoch = epoch }(b.epoch)
	b.within(func(s *scope) { s.frequency, s.cold = s.frequency/1024, true }, func() { b.Aside(start, fill) })
}

// Loop calls fill for code that may jump back to top, about trips times.
func (b *Builder) Loop(trips int, fill func(top Label)) {
	preheader, top := &Inst{Form: group}, b.NewLabel()
	b.append(preheader)
	b.epoch++
	b.within(func(s *scope) { s.preheader, s.frequency = preheader, s.frequency*float64(trips) }, func() {
		b.Mark(top)
		fill(top)
	})
}

// ShortLoop is Loop for at most the given trips, which count towards Spent.
func (b *Builder) ShortLoop(trips int, fill func(top Label)) {
	b.Loop(trips, func(top Label) {
		b.scope.repeat *= trips
		fill(top)
	})
}

// insts returns the instructions in their final order.
func (b *Builder) insts() (all []*Inst) {
	for _, section := range b.sections {
		for _, in := range *section {
			if in.Form == group {
				all = append(all, in.hoisted...)
			} else {
				all = append(all, in)
			}
		}
	}
	return all
}

// Draft returns the function, which is yet to be allocated.
func (b *Builder) Draft() *Func {
	f := &Func{Insts: b.insts(), Homes: b.homes, Scratch: b.scratch}
	f.tidyJumps()
	f.removeDead()
	return f
}
