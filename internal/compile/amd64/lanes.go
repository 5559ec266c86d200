package amd64

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

func (e *emitter) Convert(op ir.Op, to, from shape, a reg) reg {
	if to.Lanes == 0 {
		return e.scalarConvert(op, to, from, a)
	}
	sizes := laneSuffix(from.Type) + laneSuffix(to.Type)
	var name string
	switch {
	case op == ir.Bitcast, to.Mask && e.evex:
		return a
	case op == ir.Trunc && !e.evex:
		return e.truncateByShuffle(to, from, a)
	case op == ir.Trunc:
		name = "VPMOV" + sizes
	case op == ir.SignExt, op == ir.ZeroExt:
		name = extendingName(op, to.Type, from.Type)
	default:
		formats := map[ir.Type]string{ir.I32: "DQ", ir.I64: "QQ", ir.F32: "PS", ir.F64: "PD"}
		if op == ir.UintToFloat || op == ir.FloatToUint {
			formats[ir.I32], formats[ir.I64] = "UDQ", "UQQ"
		}
		if op == ir.FloatToUint { // the instruction gives the greatest number for all that is out of range
			a = e.floatOp(machine.Greater, from, a, e.Const(from, 0))
		}
		name = map[bool]string{false: "VCVT", true: "VCVTT"}[to.Type.IsInt()] + formats[from.Type] + "2" + formats[to.Type]
		if from.Bytes() == 32 && to.Bytes() == 16 {
			name += "Y"
		}
	}
	return e.simple(to, fmt.Sprintf("%s %%%s1, %%v0", name, sizeLetter(from.Bytes())), a)
}

func extendingName(op ir.Op, to, from ir.Type) string {
	return map[ir.Op]string{ir.SignExt: "VPMOVSX", ir.ZeroExt: "VPMOVZX"}[op] + laneSuffix(from) + laneSuffix(to)
}

// shuffleBytes fills each byte of a 16-byte group from the given byte of that group.
func (e *emitter) shuffleBytes(s shape, a reg, source func(i int) int) reg {
	bytes := withType(s, ir.I8)
	table := make([]uint64, bytes.Lanes)
	for i := range table {
		table[i] = uint64(source(i%16) % 16)
	}
	return e.binary(s, "VPSHUFB", a, e.Table(bytes, table))
}

// truncateByShuffle packs each half of the register, then brings the halves together.
func (e *emitter) truncateByShuffle(to, from shape, a reg) reg {
	narrow, wide := to.Type.Size(), from.Type.Size()
	if wide/narrow == 8 {
		between := shape{Type: ir.I32, Lanes: from.Lanes}
		return e.truncateByShuffle(to, between, e.truncateByShuffle(between, from, a))
	}
	order := []uint64{0, 2, 4, 6, 0, 0, 0, 0}
	if to.Type != ir.I32 || from.Bytes() < 32 {
		a = e.shuffleBytes(from, a, func(i int) int { return i/narrow*wide + i%narrow })
		order = map[int][]uint64{2: {0, 1, 4, 5, 0, 0, 0, 0}, 4: {0, 4, 0, 0, 0, 0, 0, 0}}[wide/narrow]
	}
	if from.Bytes() < 32 {
		return a
	}
	return e.binary(from, "VPERMD", e.Table(withType(from, ir.I32), order), a)
}

func (e *emitter) Broadcast(s shape, scalar reg) reg {
	if c, ok := e.constants[scalar]; ok {
		return e.Const(s, c)
	}
	if s.Mask {
		scalar = e.simple(word, "MOVBLZX %1?, %0; NEGQ %0", scalar)
		if e.evex {
			return e.simple(s, "KMOVQ %1?, %0", scalar)
		}
	}
	name := "VPBROADCAST" + laneSuffix(s.Type)
	switch {
	case s.Type.IsFloat():
		return e.simple(s, name+" %x1?, %v0", scalar)
	case e.evex:
		return e.value(s, inst{text: name + " %1, %v0", cost: 4}, scalar)
	}
	return e.simple(s, "VMOVQ %1?, %x0; "+name+" %x0, %v0", scalar)
}

func (e *emitter) Part(s shape, a reg, first, lanes int) reg {
	part, offset := shape{Type: s.Type, Lanes: lanes, Mask: s.Mask}, first*s.Type.Size()
	if c, ok := e.constants[a]; ok {
		return e.Const(part, c)
	}
	switch {
	case first == 0:
		return a
	case s.Mask && e.evex:
		return e.simple(part, fmt.Sprintf("KSHIFTRQ $%d, %%1, %%0", first), a)
	case part.Bytes() == 32:
		return e.simple(part, "VEXTRACTI64X4 $1, %z1, %y0", a)
	case offset >= 16:
		text := fmt.Sprintf("%s $%d, %%v1, %%x0", e.pick("VEXTRACTI128", "VEXTRACTI32X4"), offset/16)
		a = e.value(part, inst{text: text, size: s}, a)
	}
	if offset%16 == 0 {
		return a
	}
	return e.simple(part, fmt.Sprintf("VPSRLDQ $%d, %%x1, %%x0", offset%16), a)
}

func (e *emitter) Join(half shape, low, high reg) reg {
	whole := half
	whole.Lanes *= 2
	if half.Mask && e.evex {
		return e.simple(whole, "KUNPCK"+maskSuffix(half)+maskSuffix(whole)+" %1, %2, %0", low, high)
	}
	return e.simple(whole, map[int]string{
		4:  "VPUNPCKLDQ %x2?",
		8:  "VPUNPCKLQDQ %x2?",
		16: e.pick("VINSERTI128", "VINSERTI32X4") + " $1, %x2?",
		32: "VINSERTI64X4 $1, %y2?",
	}[half.Bytes()]+", %v1, %v0", low, high)
}

func (e *emitter) Swap(s shape, a reg, distance int) reg {
	switch bytes := distance * s.Type.Size(); bytes {
	case 32:
		return e.simple(s, "VSHUFI64X2 $0x4e, %z1, %z1, %z0", a)
	case 16:
		return e.simple(s, "VPERMQ $0x4e, %v1?, %v0", a)
	case 8:
		return e.simple(s, "VPSHUFD $0x4e, %v1?, %v0", a)
	case 4:
		return e.simple(s, "VPSHUFD $0xb1, %v1?, %v0", a)
	default:
		return e.shuffleBytes(s, a, func(i int) int { return i ^ bytes })
	}
}

func (e *emitter) Slide(s shape, low, high reg, first int) reg {
	switch bytes := first * s.Type.Size(); {
	case bytes == 0:
		return low
	case bytes == s.Bytes():
		return high
	case e.evex && bytes%4 == 0:
		return e.binary(s, fmt.Sprintf("VALIGND $%d,", bytes/4), high, low)
	case bytes == machine.PieceBytes:
		return e.binary(s, "VPERM2I128 $0x21,", low, high)
	default:
		piece := func(i int) reg {
			return e.Slide(withType(s, ir.I8), low, high, (bytes/machine.PieceBytes+i)*machine.PieceBytes)
		}
		return e.binary(s, fmt.Sprintf("VPALIGNR $%d,", bytes%machine.PieceBytes), piece(1), piece(0))
	}
}

func (e *emitter) Permute(s shape, a reg, from []int, rest reg) reg {
	words, per := withType(s, ir.I32), s.Type.Size()/4
	table, taken := make([]uint64, words.Lanes), uint64(0)
	moves := false
	for i := range table {
		if lane := from[i/per]; lane >= 0 {
			table[i], taken = uint64(lane*per+i%per), taken|1<<i
			moves = moves || lane != i/per
		}
	}
	switch order := e.Table(words, table); {
	case rest == 0:
		return e.binary(s, "VPERMD", order, a)
	case !moves && e.evex:
		return e.Select(words, e.fixedMask(taken), a, rest)
	case !moves:
		return e.binary(s, fmt.Sprintf("VPBLENDD $%#x,", taken), rest, a)
	case e.evex:
		return e.value(s, inst{text: "VPERMD %v2?, %v1, %3, %v0", start: rest}, order, a, e.fixedMask(taken))
	default:
		return e.binary(s, fmt.Sprintf("VPBLENDD $%#x,", taken), rest, e.binary(s, "VPERMD", order, a))
	}
}

func (e *emitter) FirstLane(s shape, a reg) reg {
	if s.Type.IsFloat() {
		return a
	}
	return e.simple(word, "VMOVQ %x1, %0", a)
}
