package amd64

import (
	"fmt"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Most shuffles work within each 16-byte piece. Where no one instruction works on
// the whole register, a second puts the pieces or their halves in order.

// order returns a register whose lane i holds source(i).
func (e *emitter) order(s shape, source func(i int) int) reg {
	s.Type = ir.IntOfSize(s.Type.Size())
	lanes := make([]uint64, s.Lanes)
	for i := range lanes {
		lanes[i] = uint64(source(i))
	}
	return e.Table(s, lanes)
}

func (e *emitter) Lookup(s shape, low, high, index reg, over machine.Extent) reg {
	switch suffix := laneSuffix(s.Type); {
	case over == machine.Piece:
		return e.binary(s, "VPSHUFB", low, index)
	case high == 0:
		return e.binary(s, "VPERM"+suffix, index, low)
	default:
		return e.value(s, inst{text: "VPERMT2" + suffix + " %v2?, %v1, %v0", start: low, cost: 3}, index, high)
	}
}

func (e *emitter) Compress(s shape, a, mask reg, back bool) reg {
	if words := withType(s, ir.I32); !e.evex {
		lookUp := inst{text: "LEAQ %D, %2; VPMOVZXBD (%2)(%1*8), %v0", data: compressions(back), temporary: word}
		return e.Lookup(words, a, 0, e.value(words, lookUp, e.MaskBits(words.AsMask(), mask)), machine.Whole)
	}
	name := map[bool]string{false: "VPCOMPRESS", true: "VPEXPAND"}[back] + laneSuffix(s.Type)
	// Some CPUs make the form that zeroes wait for the register's old value.
	return e.value(s, inst{text: name + " %v1, %2, %v0", start: a, cost: 6}, a, mask)
}

// compressions returns, for each mask of eight lanes, the lane that each takes.
func compressions(back bool) string {
	var table [256 * 8]byte
	for mask := range 256 {
		for lane, packed := 0, 0; lane < 8; lane++ {
			if back {
				table[8*mask+lane] = byte(packed)
			} else {
				table[8*mask+packed] = byte(lane)
			}
			packed += mask >> lane & 1
		}
	}
	return string(table[:])
}

func (e *emitter) Unzip(s shape, a, b reg, odd bool, over machine.Extent) reg {
	side := map[bool]int{true: 1}[odd]
	if over == machine.Whole && e.Supports(machine.LookupPair, s.Type, true) {
		return e.Lookup(s, a, b, e.order(s, func(i int) int { return 2*i + side }), over)
	}
	var r reg
	switch s.Type.Size() {
	case 8:
		r = e.Zip(s, a, b, odd, machine.Piece)
	case 4:
		r = e.binary(s, fmt.Sprintf("VSHUFPS $%#x,", 0x88+0x55*side), a, b)
	default:
		pairs := withType(s, s.Type+1)
		half := func(r reg) reg {
			if odd {
				return e.shiftBy(ir.ShrU, pairs, r, s.Type.Bits())
			}
			return e.bitwise(ir.And, pairs, r, e.Const(pairs, 1<<s.Type.Bits()-1))
		}
		r = e.binary(s, "VPACKUS"+laneSuffix(pairs.Type)+laneSuffix(s.Type), half(a), half(b))
	}
	if over == machine.Piece {
		return r
	}
	return e.sortHalves(s, r)
}

// sortHalves puts the lower halves of all the pieces before the upper.
func (e *emitter) sortHalves(s shape, r reg) reg {
	if halves := withType(s, ir.I64); e.evex {
		return e.Lookup(halves, r, 0, e.order(halves, func(i int) int { return 2*i%8 + i/4 }), machine.Whole)
	}
	return e.simple(s, "VPERMQ $0xd8, %v1?, %v0", r)
}

func (e *emitter) Pack(s shape, a, b reg, unsigned bool) reg {
	name := map[bool]string{false: "VPACKSS", true: "VPACKUS"}[unsigned]
	return e.sortHalves(s, e.binary(s, name+laneSuffix(s.Type+1)+laneSuffix(s.Type), a, b))
}

func (e *emitter) Zip(s shape, a, b reg, upper bool, over machine.Extent) reg {
	side := map[bool]int{true: 1}[upper]
	switch halves := withType(s, ir.I64); {
	case over == machine.Piece:
		sizes := [...]string{1: "BW", 2: "WD", 4: "DQ", 8: "QDQ"}[s.Type.Size()]
		return e.binary(s, "VPUNPCK"+string("LH"[side])+sizes, a, b)
	case e.Supports(machine.LookupPair, s.Type, true):
		return e.Lookup(s, a, b, e.order(s, func(i int) int { return (i+side*s.Lanes)/2 + i%2*s.Lanes }), over)
	case e.evex:
		order := e.order(halves, func(i int) int { return 4*side + i/4*2 + i%2 + i/2%2*halves.Lanes })
		return e.Lookup(halves, e.Zip(s, a, b, false, machine.Piece), e.Zip(s, a, b, true, machine.Piece), order, over)
	}
	return e.binary(s, fmt.Sprintf("VPERM2I128 $%#x,", 0x20+0x11*side), e.Zip(s, a, b, false, machine.Piece), e.Zip(s, a, b, true, machine.Piece))
}

func (e *emitter) LoadPieces(s shape, at []machine.Address) reg {
	half := shape{Type: s.Type, Lanes: s.Lanes / 2}
	switch {
	case !slices.ContainsFunc(at, func(other machine.Address) bool { return other != at[0] }):
		return e.value(s, inst{text: e.pick("VBROADCASTI128", "VBROADCASTI32X4") + " @, %v0", at: &at[0]})
	case len(at) > 2:
		return e.Join(half, e.LoadPieces(half, at[:2]), e.LoadPieces(half, at[2:]))
	}
	low := e.value(half, inst{text: loadText(half), at: &at[0], cost: 1})
	return e.value(s, inst{text: e.pick("VINSERTF128", "VINSERTF32X4") + " $1, @, %v1, %v0", at: &at[1]}, low)
}

func (e *emitter) StorePieces(s shape, at []machine.Address, value reg) {
	e.Store(shape{Type: s.Type, Lanes: s.Lanes / len(at)}, at[0], value, 0)
	for i := 1; i < len(at); i++ {
		text := fmt.Sprintf("%s $%d, %%v0, @", e.pick("VEXTRACTF128", "VEXTRACTF32X4"), i)
		e.effect(machine.Effect, 0, inst{text: text, size: s, at: &at[i], cost: 4}, value)
	}
}

func (e *emitter) LoadLanes(s shape, at func(lane int) machine.Address) (r reg) {
	if half := (shape{Type: s.Type, Lanes: s.Lanes / 2}); s.Bytes() > machine.PieceBytes {
		low := e.LoadLanes(half, at)
		return e.Join(half, low, e.LoadLanes(half, func(lane int) machine.Address { return at(half.Lanes + lane) }))
	}
	r = e.value(s, inst{text: vectorMove(machine.Scalar(s.Type)) + " @, %x0", at: new(at(0)), cost: 1})
	for lane := 1; lane < s.Lanes; lane++ {
		name := map[int]string{4: fmt.Sprintf("VINSERTPS $%#x,", lane<<4), 8: "VMOVHPS"}[s.Type.Size()]
		r = e.value(s, inst{text: name + " @, %x1, %x0", at: new(at(lane))}, r)
	}
	return r
}

func (e *emitter) StoreLanes(s shape, at func(lane int) machine.Address, value reg) {
	piece := shape{Type: s.Type, Lanes: machine.PieceBytes / s.Type.Size()}
	for lane := range s.Lanes {
		name := vectorMove(machine.Scalar(s.Type))
		if place := lane % piece.Lanes; place > 0 {
			name = map[int]string{4: fmt.Sprintf("VEXTRACTPS $%d,", place), 8: "VMOVHPS"}[s.Type.Size()]
		}
		e.effect(machine.Effect, 0, inst{text: name + " %x0, @", at: new(at(lane)), cost: 4}, e.Part(s, value, lane-lane%piece.Lanes, piece.Lanes))
	}
}

// popCount looks up each half of each byte, and adds the bytes of each lane.
func (e *emitter) popCount(s shape, a reg) reg {
	if e.vnni && s.Type >= ir.I32 {
		return e.simple(s, "VPOPCNT"+laneSuffix(s.Type)+" %v1?, %v0", a)
	}
	bytes, words := withType(s, ir.I8), withType(s, ir.I16)
	counts := e.order(bytes, func(i int) int { return int(ir.Eval(ir.PopCount, ir.I8, ir.I8, uint64(i%16), 0, 0)) })
	count := func(r reg) reg {
		return e.Lookup(bytes, counts, 0, e.bitwise(ir.And, bytes, r, e.Const(bytes, 15)), machine.Piece)
	}
	sums := e.vectorOp(ir.Add, bytes, count(a), count(e.shiftBy(ir.ShrU, words, a, 4)))
	switch s.Type {
	case ir.I8:
		return sums
	case ir.I64:
		return e.vectorOp(machine.SumBytes, bytes, sums, 0)
	}
	if sums = e.binary(s, "VPMADDUBSW", sums, e.Const(bytes, 1)); s.Type == ir.I16 {
		return sums
	}
	return e.vectorOp(machine.MulAddPairs, words, sums, e.Const(words, 1))
}
