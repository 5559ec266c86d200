package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// The shuffles between records, which lie one after another, and their fields, which each fill registers.

// A packed is a loaded value that still lies within wider lanes.
type packed struct {
	words  bundle
	offset int // in bytes
	typ    ir.Type
}

// field returns the value of type t that lies some bytes into each of the words.
func (c coder) field(words bundle, offset int, t ir.Type) value {
	p := &packed{words, offset, ir.IntOfSize(t.Size())}
	v := value{lanes: retyped(c.unpack(*p, ir.ZeroExt, p.typ), t)}
	if t.IsInt() && t < words.each.Type {
		v.packed = p
	}
	return v
}

// unpack returns a packed value in lanes of type t, without making them narrower on the way.
func (c coder) unpack(p packed, extension ir.Op, t ir.Type) bundle {
	v, offset := p.words, p.offset
	for v.each.Type > t {
		half := v.each.Type.Size() / 2
		v, offset = c.halves(v, offset >= half), offset%half
	}
	above := v.each.Type.Bits() - p.typ.Bits() - 8*offset
	if extension == ir.SignExt {
		v = c.with(ir.Shr, c.with(ir.Shl, v, above), above+8*offset)
	} else if v = c.with(ir.ShrU, v, 8*offset); above > 0 {
		v = c.with(ir.And, v, 1<<p.typ.Bits()-1)
	}
	return c.resize(extension, t, v)
}

// column returns lane j of each record, from as many full registers as a record has lanes.
func (c coder) column(each machine.Shape, records []reg, j int, over machine.Extent) (out reg) {
	for ; len(records)%2 == 0; j /= 2 {
		records = bundle{each, records}.pairs(func(a, b reg) reg { return c.e.Unzip(each, a, b, j%2 == 1, over) }).regs
	}
	if len(records) == 1 {
		return records[0]
	}
	source := func(lane int) int { return lane*len(records) + j }
	if !c.prefersBlends() {
		return c.pick(each, records, source)
	}
	owners := make([]int, each.Lanes) // an odd stride takes each lane from just one register
	for lane := range owners {
		owners[source(lane)%each.Lanes] = source(lane) / each.Lanes
	}
	mixed := c.mix(each, records, func(lane int) int { return owners[lane] })
	return c.pick(each, []reg{mixed}, func(lane int) int { return source(lane) % each.Lanes })
}

// prefersBlends reports whether lanes that stay in place cost less than those that move.
func (c coder) prefersBlends() bool { return c.target.VectorBytes() > machine.PieceBytes }

// mix takes each lane of a full register from the same lane of the one that owner names.
func (c coder) mix(each machine.Shape, regs []reg, owner func(lane int) int) reg {
	out := regs[0]
	for i := 1; i < len(regs); i++ {
		from := slices.Repeat([]int{-1}, each.Lanes)
		for lane := range from {
			if owner(lane) == i {
				from[lane] = lane
			}
		}
		if slices.Max(from) >= 0 {
			out = c.e.Permute(each, regs[i], from, out)
		}
	}
	return out
}

// records is the inverse of column, for all the columns.
func (c coder) records(each machine.Shape, columns []reg, over machine.Extent) (out []reg) {
	count := len(columns)
	switch {
	case count == 1:
		return columns
	case count%2 == 1 && c.prefersBlends(): // a column's elements all go to different lanes
		placed := eachRow(count, func(j int) reg {
			elements := make([]int, each.Lanes)
			for i := range elements {
				elements[(i*count+j)%each.Lanes] = i
			}
			return c.e.Permute(each, columns[j], elements, 0)
		})
		return eachRow(count, func(i int) reg {
			return c.mix(each, placed, func(lane int) int { return (i*each.Lanes + lane) % count })
		})
	case count%2 == 1:
		for i := range count {
			out = append(out, c.pick(each, columns, func(lane int) int {
				at := i*each.Lanes + lane
				return at%count*each.Lanes + at/count
			}))
		}
		return out
	}
	var sides [2][]reg
	for j, r := range columns {
		sides[j%2] = append(sides[j%2], r)
	}
	odd := c.records(each, sides[1], over)
	for i, even := range c.records(each, sides[0], over) {
		out = append(out, c.e.Zip(each, even, odd[i], false, over), c.e.Zip(each, even, odd[i], true, over))
	}
	return out
}

// pick fills each lane of a full register from the lane of some others that source names, unless that is negative.
func (c coder) pick(each machine.Shape, regs []reg, source func(lane int) int) (out reg) {
	for i, r := range regs {
		from := slices.Repeat([]int{-1}, each.Lanes)
		for lane := range from {
			if at := source(lane); at >= 0 && at/each.Lanes == i {
				from[lane] = at % each.Lanes
			}
		}
		if slices.Max(from) >= 0 {
			out = c.e.Permute(each, r, from, out)
		}
	}
	return out
}

// shuffleBytes fills each byte of a piece from the given byte of that piece.
func (c coder) shuffleBytes(r reg, source func(i int) int) reg {
	bytes := c.full(ir.I8)
	return c.e.Lookup(bytes, r, 0, c.table(bytes, func(i int) int { return source(i % machine.PieceBytes) }), machine.Piece)
}

// pack makes words of up to four bytes, each of consecutive fields of a store's type.
func (a access) pack(fields []*ir.Node, word ir.Type) (words []bundle) {
	size, unit := a.typ.Size(), word
	if size >= 4 {
		for _, field := range fields {
			words = append(words, retyped(a.vector(field, a.row, field.Type), word))
		}
		return words
	}
	if words = a.reshuffled(fields, word); words != nil {
		return words
	}
	if words = a.takenApart(fields, word); words != nil {
		return words
	}
	for _, field := range fields { // fields in narrow lanes are cheaper to zip than to widen
		if field = untruncated(field); a.spread(field).varying && a.size.Lanes >= a.lanesIn(a.laneType(field)) {
			unit = min(unit, max(a.laneType(field), a.typ))
		}
		if _, packs := a.saturation(field, a.typ); packs && a.size.Lanes >= a.lanesIn(a.typ) {
			unit = a.typ
		}
	}
	for some := range slices.Chunk(fields, unit.Size()/size) {
		v := a.widened(some[0], unit)
		for j, field := range some[1:] {
			bits := (j + 1) * a.typ.Bits()
			v = a.below(bits, v, a.with(ir.Shl, a.widened(field, unit), bits))
		}
		words = append(words, v)
	}
	for ; unit < word; unit++ {
		var zipped []bundle
		for pair := range slices.Chunk(words, 2) {
			zipped = append(zipped, retyped(a.interleave(pair), unit+1))
		}
		words = zipped
	}
	return words
}

// reshuffled is pack for bytes that were loaded as words, and only change places. It returns nil for any others.
func (a access) reshuffled(fields []*ir.Node, word ir.Type) (words []bundle) {
	if slices.ContainsFunc(fields, func(n *ir.Node) bool { return n.Op != ir.Load || n.Type != ir.I8 }) {
		return nil
	}
	for some := range slices.Chunk(fields, word.Size()) {
		v := a.shuffleTogether(some, a.row)
		if v.regs == nil || v.each.Type != word {
			return nil
		}
		words = append(words, v)
	}
	return words
}

// takenApart is pack for words that are each the bytes of one number, in any order. It returns nil for any others.
func (a access) takenApart(fields []*ir.Node, word ir.Type) (words []bundle) {
	if a.typ != ir.I8 || word != ir.I32 {
		return nil
	}
	for some := range slices.Chunk(fields, word.Size()) {
		number, first := byteOf(some[0])
		first -= first % word.Size()
		places := make([]int, len(some))
		for i, field := range some {
			of, place := byteOf(field)
			if places[i] = place - first; of != number || places[i] < 0 || places[i] >= word.Size() {
				return nil
			}
		}
		if number.Type < word || !a.spread(number).varying {
			return nil
		}
		v := a.vector(number, a.row, word)
		if first > 0 {
			v = a.halves(a.vector(number, a.row, ir.I64), true)
		}
		if !slices.Equal(places, []int{0, 1, 2, 3}) {
			v = v.like(func(j int) reg { return a.shuffleBytes(v.regs[j], func(i int) int { return i - i%4 + places[i%4] }) })
		}
		words = append(words, v)
	}
	return words
}

// byteOf returns the number that a byte was cut from, and its place there.
func byteOf(n *ir.Node) (number *ir.Node, place int) {
	if n = untruncated(n); (n.Op == ir.ShrU || n.Op == ir.Shr) && n.Args[1].Op == ir.Const && n.Args[1].Imm%8 == 0 && n.Args[1].Imm < uint64(n.Type.Bits()) {
		return n.Args[0], int(n.Args[1].Imm / 8)
	}
	return n, 0
}

func untruncated(n *ir.Node) *ir.Node {
	if n.Op == ir.Trunc {
		return n.Args[0]
	}
	return n
}

// below puts so many low bits of one bundle into another, in which they are zero.
func (c coder) below(bits int, low, high bundle) bundle {
	if !c.target.Supports(machine.Logic, low.each.Type, true) {
		return c.apply(ir.Or, c.with(ir.And, low, 1<<bits-1), high)
	}
	const firstOrBothOthers = 0xf8
	return low.like(func(i int) reg {
		return c.e.Logic(low.each, firstOrBothOthers, high.regs[i], low.regs[i], c.e.Const(low.each, 1<<bits-1))
	})
}

// widened returns a stored value in lanes of type t, with any upper bits.
func (a access) widened(n *ir.Node, t ir.Type) bundle {
	switch whole := untruncated(n); {
	case t.Size() == n.Type.Size():
		return retyped(a.vector(n, a.row, n.Type), t)
	case whole.Type >= t && a.spread(whole).varying:
		return a.vector(whole, a.row, t)
	}
	return a.vector(n, a.row, t)
}
