package arm64

import (
	"fmt"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// shuffle is a routine that fills each lane of the result from the lane that
// source gives, counted through the whole record.
func shuffle(name string, s shape, emit func(b bench, x, y reg) reg, source func(lane int) int) routine {
	return routine{
		name: fmt.Sprint(name, s), from: s.Type,
		emit: func(b bench) { b.yield(s, emit(b, b.arg(s, 0), b.arg(s, 1))) },
		want: func(r *record) {
			for i := range s.Lanes {
				r.set(s.Type, result, i, r.get(s.Type, 0, source(i)))
			}
		},
	}
}

func shuffles(t ir.Type) (all []routine) {
	whole := full(t)
	for lanes := 2; lanes <= whole.Lanes; lanes *= 2 {
		s, half := shape{Type: t, Lanes: lanes}, shape{Type: t, Lanes: lanes / 2}
		all = append(all,
			shuffle("swap", whole, func(b bench, x, _ reg) reg { return b.Swap(whole, x, half.Lanes) }, func(i int) int { return i ^ half.Lanes }),
			shuffle("slide", whole, func(b bench, x, y reg) reg { return b.Slide(whole, x, y, half.Lanes) }, func(i int) int { return i + half.Lanes }),
			shuffle("part", half, func(b bench, x, _ reg) reg { return b.Part(s, x, half.Lanes, half.Lanes) }, func(i int) int { return i + half.Lanes }),
			shuffle("join", s, func(b bench, x, y reg) reg { return b.Join(half, x, y) }, func(i int) int { return i/half.Lanes*whole.Lanes + i%half.Lanes }),
			shuffle("load", s, func(b bench, _, _ reg) reg { return b.Load(s, b.at(0).Plus(t.Size()), 0) }, func(i int) int { return i + 1 }))
	}
	all = append(all,
		shuffle("broadcast", whole, func(b bench, x, _ reg) reg { return b.Broadcast(whole, b.FirstLane(whole, x)) }, func(int) int { return 0 }),
		shuffle("load broadcast", whole, func(b bench, _, _ reg) reg { return b.LoadBroadcast(whole, b.at(1)) }, func(int) int { return whole.Lanes }))
	for side := range 2 {
		all = append(all,
			shuffle(fmt.Sprint("zip", side), whole, func(b bench, x, y reg) reg { return b.Zip(whole, x, y, side == 1, machine.Whole) },
				func(i int) int { return (i+side*whole.Lanes)/2 + i%2*whole.Lanes }),
			shuffle(fmt.Sprint("unzip", side), whole, func(b bench, x, y reg) reg { return b.Unzip(whole, x, y, side == 1, machine.Whole) },
				func(i int) int { return 2*i + side }))
	}
	if t.Size() >= 4 {
		from := []int{1, -1, 3, -64}[:whole.Lanes]
		all = append(all, shuffle("permute", whole,
			func(b bench, x, y reg) reg {
				return b.Permute(whole, x, from, b.Permute(whole, y, []int{0, 0, 0, 0}, 0))
			},
			func(i int) int { return int(choose(from[i] < 0, uint64(whole.Lanes), uint64(from[i]))) }))
	}
	if t.IsInt() && t < ir.I64 {
		half, wide := shape{Type: t, Lanes: whole.Lanes / 2}, full(t+1)
		all = append(all, shuffle("join truncated", whole,
			func(b bench, x, y reg) reg {
				return b.Join(half, b.Convert(ir.Trunc, half, wide, x), b.Convert(ir.Trunc, half, wide, y))
			},
			func(i int) int { return 2 * i }))
	}
	if t == ir.I8 || t == ir.I16 {
		all = append(all, pack(t, false, -1<<(t.Bits()-1)), pack(t, true, 0))
	}
	return all
}

func pack(t ir.Type, unsigned bool, least int64) routine {
	wide := full(t + 1)
	return routine{
		name: fmt.Sprint("pack", t, unsigned), from: wide.Type,
		emit: func(b bench) { b.yield(full(t), b.Pack(full(t), b.arg(wide, 0), b.arg(wide, 1), unsigned)) },
		want: func(r *record) {
			for i := range full(t).Lanes {
				r.set(t, result, i, uint64(min(max(int64(r.get(wide.Type, 0, i)), least), least+1<<t.Bits()-1)))
			}
		},
	}
}

// masked routines use the lanes in which the first argument is less than the second.
func masked(s shape) []routine {
	t := s.Type
	mask := func(b bench) reg { return b.Compare(ir.Lt, s, b.arg(s, 0), b.arg(s, 1)) }
	bits := func(r *record) (bits uint64) {
		for i := range s.Lanes {
			bits |= ir.Eval(ir.Lt, ir.Bool, t, r.get(t, 0, i), r.get(t, 1, i), 0) << i
		}
		return bits
	}
	all := []routine{{
		name: fmt.Sprint("mask bits", s), from: t,
		emit: func(b bench) { b.yield(word, b.MaskBits(s.AsMask(), mask(b))) },
		want: func(r *record) { r.set(ir.I64, result, 0, bits(r)) },
	}, {
		name: fmt.Sprint("branch on any", s), from: t,
		emit: func(b bench) {
			none := b.b.NewLabel()
			b.BranchAny(s.AsMask(), mask(b), false, none)
			b.b.Scope(1, func() { b.yield(word, b.number(77)) })
			b.b.Mark(none)
		},
		want: func(r *record) { r.set(ir.I64, result, 0, choose(bits(r) != 0, 77, r.get(ir.I64, result, 0))) },
	}}
	for _, index := range []ir.Type{ir.I32, ir.I64} {
		indexes := shape{Type: index, Lanes: s.Lanes}
		if indexes.Bytes() > vectorBytes {
			continue
		}
		backwards := func(b bench, register int) machine.Address {
			at := b.at(register).Plus(s.Bytes() - t.Size())
			at.Index, at.Scale = b.Op(ir.Neg, indexes, b.Table(indexes, []uint64{0, 1, 2, 3}[:s.Lanes])), t.Size()
			return at
		}
		all = append(all, routine{
			name: fmt.Sprint("gather and scatter", s, index), from: t,
			emit: func(b bench) {
				b.Scatter(s, backwards(b, result), index, b.Gather(s, backwards(b, 2), index, mask(b)), mask(b))
			},
			want: func(r *record) {
				for i := range s.Lanes {
					if lane := s.Lanes - 1 - i; bits(r)>>i&1 != 0 {
						r.set(t, result, lane, r.get(t, 2, lane))
					}
				}
			},
		})
	}
	return all
}

func atomics(t ir.Type) []routine {
	s := machine.Scalar(t)
	return []routine{{
		name: fmt.Sprint("atomic add", t), from: t,
		emit: func(b bench) {
			b.Fence()
			b.yield(s, b.AddAtomically(t, b.at(2), b.LoadAtomically(t, b.at(1))))
		},
		want: func(r *record) {
			r.set(t, result, 0, r.get(t, 2, 0))
			r.set(t, 2, 0, r.get(t, 2, 0)+r.get(t, 1, 0))
		},
	}, {
		name: fmt.Sprint("compare and swap", t), from: t,
		emit: func(b bench) {
			failed := b.b.NewLabel()
			b.SwapOrBranch(t, b.at(1), b.arg(s, 0), b.arg(s, 2), failed)
			b.b.Scope(1, func() { b.yield(s, b.number(77)) })
			b.b.Mark(failed)
		},
		want: func(r *record) {
			if r.get(t, 0, 0) == r.get(t, 1, 0) {
				r.set(t, 1, 0, r.get(t, 2, 0))
				r.set(t, result, 0, 77)
			}
		},
	}}
}

func movements() (all []routine) {
	for _, t := range allTypes {
		all = append(all, shuffles(t)...)
		for lanes := 2; lanes <= full(t).Lanes; lanes *= 2 {
			all = append(all, masked(shape{Type: t, Lanes: lanes})...)
		}
	}
	for _, t := range intTypes {
		all = append(all, atomics(t)...)
	}
	return all
}

func TestLanesMasksAndAtomics(t *testing.T) { check(t, movements()) }
