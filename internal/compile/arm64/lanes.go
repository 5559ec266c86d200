package arm64

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

const (
	halfBytes = vectorBytes / 2
	// upperHalf is the origin of a vector whose lower half is another's upper half.
	upperHalf ir.Op = 255
)

// conversionNames serve vectors, and in capitals scalars too. Those to integers
// saturate and make 0 of a NaN, as the IR does.
var conversionNames = map[ir.Op]string{
	ir.IntToFloat: "scvtf", ir.UintToFloat: "ucvtf", ir.FloatToInt: "fcvtzs", ir.FloatToIntInRange: "fcvtzs", ir.FloatToUint: "fcvtzu",
}

func (e *emitter) Convert(op ir.Op, to, from shape, a reg) reg {
	if to.Lanes == 0 {
		return e.scalarConvert(op, to.Type, from.Type, a)
	}
	switch op {
	case ir.Trunc:
		for t := from.Type - 1; t >= to.Type; t-- {
			a = e.narrow(t, a)
		}
	case ir.SignExt, ir.ZeroExt:
		for t := from.Type; t < to.Type; t++ {
			a = e.remember(e.long(pick(op == ir.SignExt, "sxtl", "uxtl"), t+1, a), origin{op: op, typ: t, a: a})
		}
	case ir.FloatToFloat:
		if to.Type == ir.F64 {
			return e.long("fcvtl", ir.F64, a)
		}
		return e.simple(to, "fcvtn %v0.2s, %v1.2d", a)
	case ir.IntToFloat, ir.UintToFloat:
		return e.toFloat(op, to, from, a)
	case ir.FloatToInt, ir.FloatToUint, ir.FloatToIntInRange:
		return e.toInteger(op, to, from, a)
	}
	return a
}

func (e *emitter) toFloat(op ir.Op, to, from shape, a reg) reg {
	switch {
	case to.Type == ir.F32 && from.Type == ir.I64: // by way of F64 it would round twice
		one := func(lane int) reg { return e.scalarConvert(op, ir.F32, ir.I64, e.lane(ir.I64, a, lane)) }
		return e.binary(to, "zip1", one(0), one(1))
	case to.Type == ir.F64 && op == ir.IntToFloat:
		a = e.Convert(ir.SignExt, full(ir.I64), from, a)
	case to.Type == ir.F64:
		a = e.Convert(ir.ZeroExt, full(ir.I64), from, a)
	}
	return e.unary(to, conversionNames[op], a)
}

func (e *emitter) toInteger(op ir.Op, to, from shape, a reg) reg {
	switch {
	case to.Type == ir.I32 && from.Type == ir.F64:
		return e.simple(to, pick(op == ir.FloatToUint, "uqxtn", "sqxtn")+" %v0.2s, %v1.2d", e.unary(from, conversionNames[op], a))
	case to.Type == ir.I64 && from.Type == ir.F32:
		a = e.long("fcvtl", ir.F64, a)
	}
	return e.unary(to, conversionNames[op], a)
}

// long emits an instruction that makes lanes of type to from lanes of half the
// size, in its arguments' lower halves. Its second form reads the upper halves.
func (e *emitter) long(name string, to ir.Type, args ...reg) reg {
	var wholes []reg
	for _, arg := range args {
		if whole, ok := e.madeBy(upperHalf, ir.Void, arg); ok {
			wholes = append(wholes, whole)
		} else if e.vectors[arg] != "" {
			wholes = append(wholes, e.rotate(arg, halfBytes))
		}
	}
	source := arrangement(ir.IntOfSize(to.Size()/2), halfBytes)
	if len(wholes) == len(args) {
		name, args, source = name+"2", wholes, arrangement(ir.IntOfSize(to.Size()/2), vectorBytes)
	}
	text := name + " %v0.T"
	for i := range args {
		text += fmt.Sprintf(", %%v%d.%s", 1+i, source)
	}
	return e.simple(full(to), text, args...)
}

// narrow truncates lanes to type to, which has half their size.
func (e *emitter) narrow(to ir.Type, a reg) reg {
	if c, ok := e.constant(to+1, a); ok {
		return e.Const(full(to), c)
	}
	if o := e.origins[a]; (o.op == ir.SignExt || o.op == ir.ZeroExt) && o.typ == to {
		return o.a
	}
	text := fmt.Sprintf("xtn %%v0.%s, %%v1.%s", arrangement(to, halfBytes), arrangement(to+1, vectorBytes))
	return e.remember(e.simple(full(to), text, a), origin{op: ir.Trunc, typ: to + 1, a: a})
}

func (e *emitter) Broadcast(s shape, scalar reg) reg {
	if c, ok := e.constant(s.Type, scalar); ok {
		return e.Const(s, c)
	}
	switch {
	case s.Type.IsFloat():
		return e.simple(s, "dup %v0.T, %v1."+element(s.Type)+"[0]", scalar)
	case s.Mask:
		scalar = e.simple(word, "SBFX $0, %1, $1, %0", scalar)
	}
	return e.value(s, inst{text: "dup %v0.T, %" + general(s.Type) + "1", uses: []reg{scalar}, cost: 4})
}

// rotate moves the given number of bytes from a register's low end to its high end.
func (e *emitter) rotate(a reg, by int) reg {
	switch data := e.vectors[a]; {
	case by == 0:
		return a
	case data != "":
		return e.vectorOf(data[by:] + data[:by])
	}
	r := e.simple(bytes, fmt.Sprintf("ext %%v0.T, %%v1.T, %%v1.T, #%d", by), a)
	if by == halfBytes {
		e.remember(r, origin{op: upperHalf, a: a})
	}
	return r
}

func (e *emitter) Part(s shape, a reg, first, _ int) reg { return e.rotate(a, first*s.Type.Size()) }

func (e *emitter) Join(half shape, low, high reg) reg {
	if x, y := e.origins[low], e.origins[high]; half.Bytes() == halfBytes && x.op == ir.Trunc && y.op == ir.Trunc && x.typ == y.typ {
		return e.binary(full(x.typ-1), "uzp1", x.a, y.a)
	}
	return e.binary(full(ir.IntOfSize(half.Bytes())), "zip1", low, high)
}

func (e *emitter) Swap(s shape, a reg, distance int) reg {
	apart := distance * s.Type.Size()
	if apart == halfBytes {
		return e.rotate(a, apart)
	}
	return e.unary(full(ir.IntOfSize(apart)), fmt.Sprint("rev", 2*8*apart), a)
}

func (e *emitter) Slide(s shape, low, high reg, first int) reg {
	return e.simple(bytes, fmt.Sprintf("ext %%v0.T, %%v1.T, %%v2.T, #%d", first*s.Type.Size()), low, high)
}

func (e *emitter) Compress(shape, reg, reg, bool) reg {
	panic("arm64: no instruction packs the lanes of a mask")
}

func (e *emitter) Permute(s shape, a reg, from []int, rest reg) reg {
	size, order := s.Type.Size(), make([]uint64, vectorBytes)
	for i := range order {
		order[i] = uint64(max(from[i/size], -1)*size + i%size) // a negative byte is out of the table's range
	}
	return e.value(bytes, inst{
		text: pick(rest == 0, "tbl", "tbx") + " %v0.T, {%v1.T}, %v2.T", uses: []reg{a, e.Table(bytes, order)}, start: rest,
	})
}

func (e *emitter) Unzip(s shape, a, b reg, odd bool, _ machine.Extent) reg {
	return e.binary(s, pick(odd, "uzp2", "uzp1"), a, b)
}

func (e *emitter) Zip(s shape, a, b reg, upper bool, _ machine.Extent) reg {
	return e.binary(s, pick(upper, "zip2", "zip1"), a, b)
}

func (e *emitter) Pack(s shape, a, b reg, unsigned bool) reg {
	name, wide := pick(unsigned, "sqxtun", "sqxtn"), arrangement(s.Type+1, vectorBytes)
	low := e.simple(s, fmt.Sprintf("%s %%v0.%s, %%v1.%s", name, arrangement(s.Type, halfBytes), wide), a)
	return e.value(s, inst{text: name + "2 %v0.T, %v1." + wide, uses: []reg{b}, start: low})
}

// Lookup takes only bytes and one table, since the target Supports no more.
func (e *emitter) Lookup(_ shape, low, _, index reg, _ machine.Extent) reg {
	return e.simple(bytes, "tbl %v0.T, {%v1.T}, %v2.T", low, index)
}

// lane returns one integer lane, extended with zeros.
func (e *emitter) lane(t ir.Type, a reg, index int) reg {
	return e.simple(word, fmt.Sprintf("umov %%%s0, %%v1.%s[%d]", general(t), element(t), index), a)
}

func (e *emitter) FirstLane(s shape, a reg) reg {
	if s.Type.IsFloat() {
		return a
	}
	return e.lane(s.Type, a, 0)
}
