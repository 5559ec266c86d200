package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

type reg = machine.Reg

// A bundle is a row of lanes, in order, in as few registers as will hold them.
type bundle struct {
	each machine.Shape // of each register
	regs []reg
}

func (v bundle) lanes() int { return v.each.Lanes * len(v.regs) }

// part returns register i, or none if there is no bundle: a mask of all lanes.
func (v bundle) part(i int) reg {
	if v.regs == nil {
		return 0
	}
	return v.regs[i]
}

// A coder emits operations on whole bundles.
type coder struct {
	b      *machine.Builder
	e      machine.Emitter
	target machine.Target
}

// build makes a bundle of the given whole shape, one register at a time.
func (c coder) build(whole machine.Shape, piece func(each machine.Shape, i int) reg) bundle {
	v := bundle{each: whole}
	v.each.Lanes = min(whole.Lanes, c.target.VectorBytes()/whole.Type.Size())
	for i := range whole.Lanes / v.each.Lanes {
		v.regs = append(v.regs, piece(v.each, i))
	}
	return v
}

// like makes a bundle of the same shape as v.
func (v bundle) like(piece func(i int) reg) bundle {
	out := bundle{each: v.each}
	for i := range v.regs {
		out.regs = append(out.regs, piece(i))
	}
	return out
}

func (c coder) constant(whole machine.Shape, bits uint64) bundle {
	return c.build(whole, func(each machine.Shape, _ int) reg { return c.e.Const(each, bits) })
}

func (c coder) broadcast(whole machine.Shape, scalar reg) bundle {
	return c.build(whole, func(each machine.Shape, _ int) reg { return c.e.Broadcast(each, scalar) })
}

// ramp holds 0, stride, 2*stride and so on.
func (c coder) ramp(whole machine.Shape, stride int64) bundle {
	return c.build(whole, func(each machine.Shape, i int) reg {
		return c.table(each, func(j int) int { return (i*each.Lanes + j) * int(stride) })
	})
}

func (c coder) apply(op ir.Op, args ...bundle) bundle {
	return args[0].like(func(i int) reg {
		regs := make([]reg, len(args))
		for j, arg := range args {
			regs[j] = arg.regs[i]
		}
		return c.e.Op(op, args[0].each, regs...)
	})
}

func (c coder) compare(op ir.Op, a, b bundle) bundle {
	mask := a.like(func(i int) reg { return c.e.Compare(op, a.each, a.regs[i], b.regs[i]) })
	mask.each = a.each.AsMask()
	return mask
}

// blend takes a where the mask is on, and b elsewhere. No mask is all on.
func (c coder) blend(mask, a, b bundle) bundle {
	if mask.regs == nil {
		return a
	}
	mask = c.maskFor(mask, a.each.Type)
	return a.like(func(i int) reg { return c.e.Select(a.each, mask.regs[i], a.regs[i], b.regs[i]) })
}

// maskFor makes a mask suit lanes of type t.
func (c coder) maskFor(mask bundle, t ir.Type) bundle {
	if mask.regs == nil {
		return mask
	}
	return c.resize(ir.SignExt, ir.IntOfSize(t.Size()), mask)
}

// resize truncates integer lanes, or widens them with the given extension.
func (c coder) resize(extend ir.Op, t ir.Type, v bundle) bundle {
	switch {
	case t == v.each.Type:
		return v
	case t < v.each.Type:
		extend = ir.Trunc
	}
	return c.convert(extend, t, v)
}

func (c coder) convert(op ir.Op, t ir.Type, v bundle) bundle {
	for op == ir.Trunc && v.each.Type > t && len(v.regs) > 1 && c.e.Kind(v.each).Class == machine.Vector {
		if v = c.halves(v, false); v.each.Type == t {
			return v
		}
	}
	for op <= ir.ZeroExt && !c.target.Supports(machine.Widening, t, true) { // keep the registers full at each step
		next := min(max(t, v.each.Type-1), v.each.Type+1)
		if next == t {
			break
		}
		v = c.convert(op, next, v)
	}
	from := v.each
	from.Lanes = min(from.Lanes, c.target.VectorBytes()/t.Size())
	out := bundle{each: machine.Shape{Type: t, Lanes: from.Lanes, Mask: from.Mask}}
	for first := 0; first < v.lanes(); first += from.Lanes {
		out.regs = append(out.regs, c.e.Convert(op, out.each, from, c.slice(v, first, from.Lanes).regs[0]))
	}
	return c.concat(out)
}

// halves returns the lower or the upper half of each integer lane.
func (c coder) halves(v bundle, upper bool) bundle {
	half := v.each.Type - 1
	if len(v.regs) == 1 {
		if upper {
			v = c.with(ir.ShrU, v, half.Bits())
		}
		return c.convert(ir.Trunc, half, v)
	}
	each := retyped(v, half).each
	out := v.pairs(func(a, b reg) reg { return c.e.Unzip(each, a, b, upper, machine.Whole) })
	out.each, out.each.Mask = each, v.each.Mask
	return out
}

// with returns v op a constant.
func (c coder) with(op ir.Op, v bundle, constant int) bundle {
	if constant == 0 && slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.ShrU}, op) {
		return v
	}
	return c.apply(op, v, v.like(func(int) reg { return c.e.Const(v.each, uint64(constant)) }))
}

// lanesIn is how many values of type t fill a register.
func (c coder) lanesIn(t ir.Type) int { return c.target.VectorBytes() / t.Size() }

// full is the shape of a register that is full of type t.
func (c coder) full(t ir.Type) machine.Shape { return machine.Shape{Type: t, Lanes: c.lanesIn(t)} }

// table returns a register whose lane i holds entry(i).
func (c coder) table(each machine.Shape, entry func(i int) int) reg {
	lanes := make([]uint64, each.Lanes)
	for i := range lanes {
		lanes[i] = uint64(entry(i))
	}
	return c.e.Table(each, lanes)
}

// fixedMask has the lanes on for which on is true.
func (c coder) fixedMask(each machine.Shape, on func(i int) bool) reg {
	flags := machine.Shape{Type: ir.IntOfSize(each.Type.Size()), Lanes: each.Lanes}
	return c.e.Compare(ir.Lt, flags, c.e.Const(flags, 0), c.table(flags, func(i int) int { return map[bool]int{true: 1}[on(i)] }))
}

// slice returns the given number of lanes from first, which is a multiple of it.
func (c coder) slice(v bundle, first, lanes int) bundle {
	at := first / v.each.Lanes
	if lanes >= v.each.Lanes {
		return bundle{v.each, v.regs[at : at+lanes/v.each.Lanes]}
	}
	out := bundle{v.each, []reg{c.e.Part(v.each, v.regs[at], first%v.each.Lanes, lanes)}}
	out.each.Lanes = lanes
	return out
}

// concat joins bundles of one shape, and fills up the registers.
func (c coder) concat(pieces ...bundle) bundle {
	v := bundle{each: pieces[0].each}
	for _, piece := range pieces {
		v.regs = append(v.regs, piece.regs...)
	}
	for len(v.regs) > 1 && v.each.Bytes() < c.target.VectorBytes() {
		v = v.pairs(func(low, high reg) reg { return c.e.Join(v.each, low, high) })
		v.each.Lanes *= 2
	}
	return v
}

// swap exchanges each lane i with lane i^distance, a power of two.
func (c coder) swap(v bundle, distance int) bundle {
	return v.like(func(i int) reg {
		if distance >= v.each.Lanes {
			return v.regs[i^distance/v.each.Lanes]
		}
		return c.e.Swap(v.each, v.regs[i], distance)
	})
}

// pairs makes one register of each two.
func (v bundle) pairs(merge func(low, high reg) reg) bundle {
	out := bundle{each: v.each}
	for i := 0; i < len(v.regs); i += 2 {
		out.regs = append(out.regs, merge(v.regs[i], v.regs[i+1]))
	}
	return out
}

// fold combines all the registers of some bundles of one shape, as a tree.
func (c coder) fold(op ir.Op, bundles ...bundle) bundle {
	if len(bundles) > 1 {
		half := len(bundles) / 2
		return c.apply(op, c.fold(op, bundles[:half]...), c.fold(op, bundles[half:]...))
	}
	v := bundles[0]
	for len(v.regs) > 1 {
		v = v.pairs(func(low, high reg) reg { return c.e.Op(op, v.each, low, high) })
	}
	return v
}

// branchAny goes to the label if the truth of "some lane of some mask is on" is when.
func (c coder) branchAny(when bool, to machine.Label, masks ...bundle) {
	either := c.fold(ir.Or, masks...)
	c.e.BranchAny(either.each, either.regs[0], when, to)
}

// maskBits returns a scalar with one bit for each lane.
func (c coder) maskBits(mask bundle) reg {
	if len(mask.regs) > 1 || mask.each.Type == ir.I16 {
		mask = c.maskFor(mask, ir.I8)
	}
	bits := c.e.MaskBits(mask.each, mask.regs[0])
	for i, r := range mask.regs[1:] {
		bits = c.wordOp(ir.Or, bits, c.wordOp(ir.Shl, c.e.MaskBits(mask.each, r), c.number(int64((1+i)*mask.each.Lanes))))
	}
	return bits
}

// loadRun loads consecutive elements, under a mask if there is one.
func (c coder) loadRun(whole machine.Shape, at machine.Address, mask bundle) bundle {
	mask = c.maskFor(mask, whole.Type)
	return c.build(whole, func(each machine.Shape, i int) reg { return c.e.Load(each, at.Plus(i*each.Bytes()), mask.part(i)) })
}

func (c coder) storeRun(v bundle, at machine.Address, mask bundle) {
	mask = c.maskFor(mask, v.each.Type)
	for i, r := range v.regs {
		c.e.Store(v.each, at.Plus(i*v.each.Bytes()), r, mask.part(i))
	}
}

// A variable is a bundle, or a scalar, that changes.
type variable struct {
	each machine.Shape
	vars []machine.Var
}

// newVariable returns a variable that starts as v.
func (c coder) newVariable(v bundle) variable {
	out := c.emptyVariable(v.each, len(v.regs))
	c.set(out, v)
	return out
}

func (c coder) emptyVariable(each machine.Shape, count int) variable {
	out := variable{each: each}
	for range count {
		out.vars = append(out.vars, c.b.EmptyVar(c.e.Kind(each)))
	}
	return out
}

func (c coder) set(to variable, v bundle) {
	for i, r := range v.regs {
		c.b.Set(to.vars[i], r)
	}
}

func (c coder) get(from variable) bundle {
	v := bundle{each: from.each}
	for _, r := range from.vars {
		v.regs = append(v.regs, c.b.Get(r))
	}
	return v
}

// split is [machine.Builder.Split] for lanes.
func (c coder) split(v bundle) bundle {
	if v.each.Lanes == 0 {
		return v
	}
	return v.like(func(i int) reg { return c.b.Split(v.regs[i]) })
}
