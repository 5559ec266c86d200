package arm64

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// TestEverythingIsInReach runs code whose offsets and branches do not fit in
// one instruction.
func TestEverythingIsInReach(t *testing.T) {
	check(t, slices.Concat(farOffsets(), []routine{farBranches(), crowdedPause()}))
}

func farOffsets() (all []routine) {
	const scratchBytes = 1<<24 + 1<<13
	for _, s := range []shape{{Type: ir.I8, Lanes: 2}, {Type: ir.I8, Lanes: 4}, {Type: ir.I8, Lanes: 8}, bytes} {
		for _, offset := range []int{255, 257, 4097, 1 << 16, 1<<16 + 1, 1<<24 + 4099} {
			all = append(all, shuffle(fmt.Sprint("scratch at ", offset), s, func(b bench, x, _ reg) reg {
				at := b.b.Scratch(scratchBytes).Plus(offset)
				b.Store(s, at, x, 0)
				at.Offset, at.Index, at.Scale = -offset, b.number(offset), 2
				return b.Load(s, at, 0)
			}, func(i int) int { return i }))
		}
	}
	return all
}

// farBranches is a loop of over a megabyte, most of which its first trip skips.
func farBranches() routine {
	const trips, instructions, steps = 3, 64, 4400
	return routine{
		name: "far branches", from: ir.I64,
		emit: func(b bench) {
			budget, sum := b.b.NewVar(b.number(trips-1)), b.b.NewVar(b.arg(word, 0))
			b.b.Loop(trips, func(top machine.Label) {
				skip := b.b.NewLabel()
				b.Branch(b.Compare(ir.Eq, word, b.b.Get(budget), b.number(trips-1)), true, skip)
				b.b.Scope(1, func() {
					v := b.b.Get(sum)
					for range steps {
						v = b.Emitter.(*emitter).simple(word, "ADD $1, %1, %0"+strings.Repeat("; NOOP", instructions-1), v)
					}
					b.b.Set(sum, v)
				})
				b.b.Mark(skip)
				b.Spend(budget, 1, top)
			})
			b.yield(word, b.b.Get(sum))
		},
		want: func(r *record) { r.set(ir.I64, result, 0, r.get(ir.I64, 0, 0)+(trips-1)*steps) },
	}
}

// crowdedPause keeps far more values than there are registers, pointers and
// scratch among them, while the stack moves.
func crowdedPause() routine {
	const values = 4500
	s := full(ir.I64)
	return routine{
		name: "crowded pause", from: ir.I64,
		emit: func(b bench) {
			var vectors, pointers []reg
			for i := range values {
				vectors = append(vectors, b.Op(ir.Xor, s, b.arg(s, 0), b.Const(s, uint64(i))))
				pointers = append(pointers, b.Advance(b.at(0).Base, b.number(i), 8))
			}
			scratch := b.b.Scratch(vectorBytes)
			b.Store(s, scratch, b.arg(s, 1), 0)
			b.b.Add(machine.Inst{Form: machine.Pause})
			sum := b.Load(s, scratch, 0)
			for i := range values {
				third := b.Load(s, machine.Address{Base: pointers[i], Offset: 2*vectorBytes - 8*i}, 0)
				sum = b.Op(ir.Add, s, sum, b.Op(ir.Add, s, vectors[i], third))
			}
			b.yield(s, sum)
		},
		want: func(r *record) {
			for lane := range s.Lanes {
				sum := r.get(ir.I64, 1, lane)
				for i := range uint64(values) {
					sum += (r.get(ir.I64, 0, lane) ^ i) + r.get(ir.I64, 2, lane)
				}
				r.set(ir.I64, result, lane, sum)
			}
		},
	}
}
