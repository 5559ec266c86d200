package arm64

import (
	"fmt"
	"slices"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

var (
	intTypes   = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I64}
	floatTypes = []ir.Type{ir.F32, ir.F64}
	allTypes   = slices.Concat(intTypes, floatTypes)
)

// laneWise is a routine whose every lane is a function of the arguments' same lane.
func laneWise(name string, to, from shape, emit func(b bench, x, y, z reg) reg, want func(x, y, z uint64) uint64) routine {
	return routine{
		name: fmt.Sprint(name, from, to), from: from.Type, to: to.Type,
		emit: func(b bench) { b.yield(to, emit(b, b.arg(from, 0), b.arg(from, 1), b.arg(from, 2))) },
		want: func(r *record) {
			for i := range max(to.Lanes, 1) {
				r.set(to.Type, result, i, want(r.get(from.Type, 0, i), r.get(from.Type, 1, i), r.get(from.Type, 2, i)))
			}
		},
	}
}

// withConstants is laneWise for a function of two arguments, and again with
// each edge value in place of either one.
func withConstants(name string, s shape, emit func(b bench, x, y, z reg) reg, want func(x, y, z uint64) uint64) []routine {
	all := []routine{laneWise(name, s, s, emit, want)}
	for i, c := range edges(s.Type) {
		if s.Type.IsFloat() && i > 1 { // only zeros are special
			break
		}
		all = append(all,
			laneWise(fmt.Sprintf("x %s %#x", name, c), s, s,
				func(b bench, x, _, z reg) reg { return emit(b, x, b.Const(s, c), z) },
				func(x, _, z uint64) uint64 { return want(x, c, z) }),
			laneWise(fmt.Sprintf("%#x %s y", c, name), s, s,
				func(b bench, _, y, z reg) reg { return emit(b, b.Const(s, c), y, z) },
				func(_, y, z uint64) uint64 { return want(c, y, z) }))
	}
	return all
}

func operations(s shape) (all []routine) {
	t := s.Type
	unary, binary := []ir.Op{ir.Neg, ir.Not, ir.PopCount, ir.LeadingZeros}, []ir.Op{
		ir.Add, ir.Sub, ir.Mul, ir.Div, ir.DivU, ir.MulHi, ir.MulHiU, ir.Min, ir.Max, ir.MinU, ir.MaxU, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.ShrU,
	}
	if t.IsFloat() {
		unary = []ir.Op{ir.Neg, ir.Abs, ir.Sqrt, ir.Floor, ir.Ceil, ir.RoundToZero, ir.RoundToEven}
		binary = []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Min, ir.Max}
	}
	if t == ir.F32 {
		unary = append(unary, ir.RsqrtApprox)
	}
	for _, op := range unary {
		if !NEON.Supports(op, t, s.Lanes > 0) {
			continue
		}
		r := laneWise(op.String(), s, s,
			func(b bench, x, _, _ reg) reg { return b.Op(op, s, x) },
			func(x, _, _ uint64) uint64 { return ir.Eval(op, t, t, x, 0, 0) })
		if op == ir.RsqrtApprox {
			r.tolerance = 0x1p-11
		}
		all = append(all, r)
	}
	for _, op := range binary {
		if NEON.Supports(op, t, s.Lanes > 0) {
			all = append(all, withConstants(op.String(), s,
				func(b bench, x, y, _ reg) reg { return b.Op(op, s, x, y) },
				func(x, y, _ uint64) uint64 { return ir.Eval(op, t, t, x, y, 0) })...)
		}
	}
	return all
}

func choose(condition bool, yes, no uint64) uint64 {
	if condition {
		return yes
	}
	return no
}

func selections(s shape) (all []routine) {
	t, ops := s.Type, []ir.Op{ir.Eq, ir.Ne, ir.Lt, ir.Le}
	holds := func(op ir.Op, x, y uint64) bool { return ir.Eval(op, ir.Bool, t, x, y, 0) != 0 }
	if t.IsInt() {
		ops = append(ops, ir.LtU, ir.LeU)
	} else {
		all = append(all,
			laneWise("lesser", s, s,
				func(b bench, x, y, _ reg) reg { return b.Op(machine.Lesser, s, x, y) },
				func(x, y, _ uint64) uint64 { return choose(holds(ir.Lt, x, y), x, y) }),
			laneWise("greater", s, s,
				func(b bench, x, y, _ reg) reg { return b.Op(machine.Greater, s, x, y) },
				func(x, y, _ uint64) uint64 { return choose(holds(ir.Lt, y, x), x, y) }))
	}
	for _, op := range ops {
		all = append(all, withConstants(op.String(), s,
			func(b bench, x, y, z reg) reg { return b.Select(s, b.Compare(op, s, x, y), z, y) },
			func(x, y, z uint64) uint64 { return choose(holds(op, x, y), z, y) })...)
	}
	truth := machine.Scalar(ir.Bool)
	if s.Lanes > 0 {
		truth = s.AsMask()
	}
	return append(all, laneWise("x < y or not y < z", s, s,
		func(b bench, x, y, z reg) reg {
			either := b.Op(ir.Or, truth, b.Compare(ir.Lt, s, x, y), b.Op(ir.Not, truth, b.Compare(ir.Lt, s, y, z)))
			return b.Select(s, either, b.Const(s, 1), b.Const(s, 2))
		},
		func(x, y, z uint64) uint64 { return choose(holds(ir.Lt, x, y) || !holds(ir.Lt, y, z), 1, 2) }))
}

// multiplyAdds negates each subset of the arguments.
func multiplyAdds(s shape) (all []routine) {
	for negated := range 8 {
		all = append(all, laneWise(fmt.Sprint("fma", negated), s, s,
			func(b bench, x, y, z reg) reg {
				args := []reg{x, y, z}
				for i := range args {
					if negated>>i&1 != 0 {
						args[i] = b.Op(ir.Neg, s, args[i])
					}
				}
				return b.Op(ir.FMA, s, args...)
			},
			func(x, y, z uint64) uint64 {
				sign := func(i int) uint64 { return uint64(negated>>i&1) << (s.Type.Bits() - 1) }
				return ir.Eval(ir.FMA, s.Type, s.Type, x^sign(0), y^sign(1), z^sign(2))
			}))
	}
	return all
}

func conversionsBetween(to, from ir.Type) (ops []ir.Op) {
	if to != from && to.Size() == from.Size() {
		ops = append(ops, ir.Bitcast)
	}
	switch {
	case to == from:
	case to.IsInt() && from.IsInt() && to < from:
		ops = append(ops, ir.Trunc)
	case to.IsInt() && from.IsInt():
		ops = append(ops, ir.SignExt, ir.ZeroExt)
	case to.IsFloat() && from.IsFloat():
		ops = append(ops, ir.FloatToFloat)
	case to.IsFloat() && NEON.Supports(ir.IntToFloat, from, true):
		ops = append(ops, ir.IntToFloat, ir.UintToFloat)
	case from.IsFloat() && NEON.Supports(ir.FloatToInt, to, true):
		ops = append(ops, ir.FloatToInt, ir.FloatToUint)
	}
	return ops
}

func conversions(to, from ir.Type) (all []routine) {
	for _, op := range conversionsBetween(to, from) {
		for _, lanes := range []int{0, min(full(to).Lanes, full(from).Lanes)} {
			wide, narrow := shape{Type: to, Lanes: lanes}, shape{Type: from, Lanes: lanes}
			all = append(all, laneWise(op.String(), wide, narrow,
				func(b bench, x, _, _ reg) reg { return b.Convert(op, wide, narrow, x) },
				func(x, _, _ uint64) uint64 { return ir.Eval(op, to, from, x, 0, 0) }))
		}
		if to.Size() == 2*from.Size() {
			all = append(all, routine{
				name: fmt.Sprint(op, " of the upper ", from), from: from, to: to,
				emit: func(b bench) {
					half := shape{Type: from, Lanes: full(to).Lanes}
					b.yield(full(to), b.Convert(op, full(to), half, b.Part(full(from), b.arg(half, 0), half.Lanes, half.Lanes)))
				},
				want: func(r *record) {
					for i := range full(to).Lanes {
						r.set(to, result, i, ir.Eval(op, to, from, r.get(from, 0, full(to).Lanes+i), 0, 0))
					}
				},
			})
		}
	}
	return all
}

// widened applies operations to extended lanes: the lower ones, or the upper.
func widened(extension ir.Op, from ir.Type, upper int) (all []routine) {
	to, half := full(from+1), shape{Type: from, Lanes: full(from).Lanes / 2}
	first := upper * half.Lanes
	emit := func(b bench, register int) reg {
		return b.Convert(extension, to, half, b.Part(full(from), b.arg(half, register), first, half.Lanes))
	}
	for _, op := range []ir.Op{ir.Add, ir.Sub, ir.Mul} {
		for _, c := range []int64{0, 3, -3, 1<<from.Bits() - 3} { // zero stands for the second argument
			all = append(all, routine{
				name: fmt.Sprint(op, extension, from, upper, c), from: from,
				emit: func(b bench) {
					y := b.Const(to, uint64(c))
					if c == 0 {
						y = emit(b, 1)
					}
					b.yield(to, b.Op(op, to, emit(b, 0), y))
				},
				want: func(r *record) {
					for i := range to.Lanes {
						arg := func(register int) uint64 {
							return ir.Eval(extension, to.Type, from, r.get(from, register, first+i), 0, 0)
						}
						r.set(to.Type, result, i, ir.Eval(op, to.Type, to.Type, arg(0), choose(c == 0, arg(1), uint64(c)), 0))
					}
				},
			})
		}
	}
	return all
}

// sums makes each lane of the result from several of the arguments.
func sums() (all []routine) {
	sum := func(name string, to, from ir.Type, emit func(b bench, x, y reg) reg, term func(x, y uint64) uint64) {
		all = append(all, routine{
			name: name, from: from,
			emit: func(b bench) { b.yield(full(to), emit(b, b.arg(full(from), 0), b.arg(full(from), 1))) },
			want: func(r *record) {
				clear(r[result*vectorBytes:])
				for i := range full(from).Lanes {
					lane := i * from.Size() / to.Size()
					r.set(to, result, lane, r.get(to, result, lane)+term(r.get(from, 0, i), r.get(from, 1, i)))
				}
			},
		})
	}
	halves := full(ir.I16)
	sum("sum of bytes", ir.I64, ir.I8,
		func(b bench, x, _ reg) reg { return b.Op(machine.SumBytes, bytes, x) }, func(x, _ uint64) uint64 { return x & 0xff })
	sum("sum of products", ir.I32, ir.I16,
		func(b bench, x, y reg) reg { return b.Op(machine.MulAddPairs, halves, x, y) }, func(x, y uint64) uint64 { return x * y })
	sum("sum of pairs", ir.I32, ir.I16,
		func(b bench, x, _ reg) reg { return b.Op(machine.MulAddPairs, halves, x, b.Const(halves, 1)) }, func(x, _ uint64) uint64 { return x })
	return all
}

func arithmetic() (all []routine) {
	for _, t := range allTypes {
		for _, s := range []shape{machine.Scalar(t), full(t)} {
			all = slices.Concat(all, operations(s), selections(s))
			if t.IsFloat() {
				all = append(all, multiplyAdds(s)...)
			}
		}
		for _, to := range allTypes {
			all = append(all, conversions(to, t)...)
		}
	}
	for _, t := range intTypes[:3] {
		for upper := range 2 {
			all = slices.Concat(all, widened(ir.SignExt, t, upper), widened(ir.ZeroExt, t, upper))
		}
	}
	return append(all, sums()...)
}

func TestArithmeticMeansWhatTheIRSays(t *testing.T) { check(t, arithmetic()) }
