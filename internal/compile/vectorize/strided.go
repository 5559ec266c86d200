package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/refine"
)

// Accesses a few elements apart, such as to one field of a struct or one channel
// of a pixel, move whole registers and shuffle them. The registers lie between
// elements that the gang is known to touch, and so within the slice.

const (
	maxShuffledStride = refine.MaxStep // in elements, for one field at a time
	maxRecordWords    = 16             // from which pieces serve better, as they need fewer registers at once
	tripleBytes       = 3
)

// wordType is the integer type in which the access's elements are shuffled.
func (a access) wordType() ir.Type { return ir.IntOfSize(max(a.typ.Size(), 4)) }

// shuffles reports whether the access is strided closely enough.
func (a access) shuffles() bool {
	lanes := a.lanesIn(a.wordType())
	return a.scattered == nil && a.stride != 0 && a.stride != 1 && max(a.stride, -a.stride) <= maxShuffledStride &&
		a.size.Lanes >= lanes && lanes*a.typ.Size() >= 8
}

// record returns the type of the words that a stride is made of, and their number, if the gang's
// records fill whole registers. Three bytes count as a word.
func (a access) record() (word ir.Type, count int, ok bool) {
	bytes := int(a.stride) * a.typ.Size()
	if word = a.wordType(); bytes == 2 {
		word = ir.I16
	}
	count = bytes / word.Size()
	switch {
	case a.scattered != nil || a.stride < 2 || a.space == ir.Private:
		return word, 0, false
	case bytes == tripleBytes:
		return word, 1, a.size.Lanes >= 2*a.lanesIn(word)
	}
	return word, count, bytes%word.Size() == 0 && count < maxRecordWords && count/(count&-count) <= maxShuffledStride && a.size.Lanes >= a.lanesIn(word)
}

// inFirstRecords reports whether a masked access is to the records of all the present lanes, which masked registers can move.
func (a access) inFirstRecords() bool {
	_, _, inRecords := a.record()
	return inRecords && int(a.stride)*a.typ.Size() != tripleBytes && a.supports(machine.Masked) && slices.Equal(a.mask.regs, a.present.regs)
}

// presentElements returns the mask for register i of the present lanes' records, less some elements at their end.
func (a access) presentElements(i, spare int) reg {
	each := a.full(ir.IntOfSize(a.typ.Size()))
	left := a.compute(ir.I64, inReg(a.count).scaled(a.stride).plus(int64(-spare-i*each.Lanes)))
	if each.Type == ir.I8 {
		left = a.wordOp(ir.Min, a.wordOp(ir.Max, left, a.number(0)), a.number(int64(each.Lanes)))
	}
	return a.e.Compare(ir.Lt, each, a.ramp(each, 1).regs[0], a.e.Broadcast(each, left))
}

// loadField loads the gang's records and takes one field of each, if it can.
func (a access) loadField() (v value, ok bool) {
	word, count, ok := a.record()
	if !ok {
		return v, false
	}
	k, size, stride, each := a.kin[a.node], a.typ.Size(), int(a.stride), a.full(word)
	field := (k.offset - k.lo) % stride
	at, bytes := a.at(a.first.plus(int64(-field))), stride*size
	spare := max(stride-1-(k.hi-k.offset+field), 0) * size // the bytes of the last record that may be out of bounds
	shifts := spare%4 == 0 || bytes&(bytes-1) == 0 && bytes <= 8
	if a.mask.regs == nil && spare > 0 && (!shifts || spare >= each.Bytes() || a.size.Lanes*bytes == each.Bytes()) {
		return v, false
	}
	a.prefetch(at)
	words := a.build(a.whole(word), func(_ machine.Shape, i int) reg {
		if bytes == tripleBytes {
			return a.loadPadded(at, i, word)
		}
		records := make([]reg, count)
		for j := range records {
			switch next := at.Plus((i*count + j) * each.Bytes()); {
			case a.mask.regs != nil:
				records[j] = a.e.Load(a.full(a.typ), next, a.presentElements(i*count+j, spare/size))
			case spare == 0 || j < count-1 || (i+1)*each.Lanes < a.size.Lanes:
				records[j] = a.e.Load(each, next, 0)
			default:
				records[j] = a.loadShort(next, spare, bytes)
			}
		}
		return a.column(each, records, field*size/word.Size(), machine.Whole)
	})
	return a.field(a.inOrder(words), field*size%word.Size(), a.typ), true
}

// loadShort loads a register of records, except for some bytes at the end of the last.
func (a access) loadShort(at machine.Address, spare, recordBytes int) reg {
	words := a.full(ir.I32)
	r := a.e.Load(words, at.Plus(-spare), 0)
	if spare%4 != 0 || recordBytes == 8 {
		each := a.full(ir.IntOfSize(recordBytes))
		return a.with(ir.ShrU, bundle{each, []reg{r}}, 8*spare).regs[0]
	}
	return a.pick(words, []reg{r}, func(lane int) int { return min(lane+spare/4, words.Lanes-1) })
}

// loadOddField is loadField for records of five to seven bytes, all of which must be within the slice.
func (a access) loadOddField() (v value, ok bool) {
	k, size, stride := a.kin[a.node], a.typ.Size(), int(a.stride)
	if a.scattered != nil || a.space == ir.Private || stride*size <= 4 || stride*size >= 8 || a.size.Lanes < a.lanesIn(ir.I32) || a.size.Lanes*stride*size%4 != 0 {
		return v, false
	}
	field := (k.offset - k.lo) % stride
	if k.offset-field+stride-1 > k.hi {
		return v, false
	}
	at := a.at(a.first.plus(int64(-field)))
	a.prefetch(at)
	return a.field(a.build(a.whole(ir.I64), func(_ machine.Shape, i int) reg { return a.loadPadded(at, i, ir.I64) }), field*size, a.typ), true
}

// loadPadded returns register i of the gang's records, each in a word that is a little longer.
func (a access) loadPadded(at machine.Address, i int, word ir.Type) reg {
	each, bytes := a.full(ir.I32), int(a.stride)*a.typ.Size()
	wanted := i * a.lanesIn(word) * bytes
	start := min(wanted, a.size.Lanes*bytes-each.Bytes())
	ofPiece := func(piece int) int { return wanted - start + piece*machine.PieceBytes/word.Size()*bytes }
	r := a.pick(each, []reg{a.e.Load(each, at.Plus(start), 0)}, func(lane int) int { return min(ofPiece(lane/4)/4+lane%4, each.Lanes-1) })
	return a.e.Lookup(a.full(ir.I8), r, 0, a.table(a.full(ir.I8), func(i int) int {
		return (ofPiece(i/machine.PieceBytes)%4 + i%machine.PieceBytes/word.Size()*bytes + i%word.Size()) % machine.PieceBytes
	}), machine.Piece)
}

// storeRecords stores fields that fill their stride.
func (a access) storeRecords(fields []*ir.Node) {
	a = a.rising()
	word, _, _ := a.record()
	triples := len(fields)*a.typ.Size() == tripleBytes
	if triples {
		fields = append(fields, ir.Last(fields))
	}
	out := a.interleave(mapBundles(a.pack(fields, word), a.inOrder))
	if triples {
		out = a.squeeze(out)
	}
	if a.mask.regs == nil {
		a.storeWhole(out, a.at(a.first))
		return
	}
	for i, r := range out.regs {
		a.e.Store(a.full(a.typ), a.at(a.first).Plus(i*out.each.Bytes()), r, a.presentElements(i, 0))
	}
}

// interleave returns the first lane of each of some bundles of full registers, then the second of each, and so on.
func (c coder) interleave(columns []bundle) bundle {
	out := bundle{each: columns[0].each}
	for i := range columns[0].regs {
		out.regs = append(out.regs, c.records(out.each, nth(columns, i), machine.Whole)...)
	}
	return out
}

// nth returns register i of each bundle.
func nth(bundles []bundle, i int) (regs []reg) {
	for _, v := range bundles {
		regs = append(regs, v.regs[i])
	}
	return regs
}

// squeeze drops the last byte of each word.
func (c coder) squeeze(words bundle) bundle {
	each, count := words.each, words.lanes()/4*tripleBytes
	words = words.like(func(i int) reg {
		return c.shuffleBytes(words.regs[i], func(i int) int { return min(i/tripleBytes*4+i%tripleBytes, machine.PieceBytes-1) })
	})
	out := bundle{each: each}
	if count%each.Lanes != 0 {
		out.each.Lanes /= 2
	}
	for first := 0; first < count; first += out.each.Lanes {
		out.regs = append(out.regs, c.pick(each, words.regs, func(lane int) int {
			if at := first + lane; lane < out.each.Lanes {
				return at/tripleBytes*4 + at%tripleBytes
			}
			return -1
		}))
	}
	return out
}

// windows returns the offsets of the registers that cover the elements from lo to hi.
func windows(lo, hi, lanes int) (starts []int) {
	for start := lo; start <= hi; start += lanes {
		starts = append(starts, min(start, hi+1-lanes))
	}
	return starts
}

// span returns the least and greatest offset among count lanes from first.
func (a access) span(first, count int) (lo, hi int) {
	x, y := first*int(a.stride), (first+count-1)*int(a.stride)
	return min(x, y), max(x, y)
}

// loadPermuted loads one field with shuffles of its own.
func (a access) loadPermuted() value {
	at := a.at(a.first)
	words := a.build(a.whole(a.wordType()), func(each machine.Shape, i int) (out reg) {
		lo, hi := a.span(i*each.Lanes, each.Lanes)
		for _, start := range windows(lo, hi, each.Lanes) {
			from := make([]int, each.Lanes)
			for lane := range from {
				if from[lane] = (i*each.Lanes+lane)*int(a.stride) - start; from[lane] >= each.Lanes {
					from[lane] = -1
				}
			}
			if window := at.Plus(start * a.typ.Size()); a.typ.Size() >= 4 {
				out = a.e.Permute(each, a.e.Load(each, window, 0), from, out)
			} else {
				out = a.e.Permute(each, a.e.LoadExtended(ir.ZeroExt, each, a.typ, window), from, out)
			}
		}
		return out
	})
	return a.field(words, 0, a.typ)
}

// storePermuted stores each field that is not nil at each lane's index plus its place. Unless
// they fill the stride, the target must have masked stores.
func (a access) storePermuted(fields []*ir.Node) {
	at, each, stride := a.at(a.first), a.full(a.wordType()), int(a.stride)
	var values []bundle
	column := map[int]int{} // in values, by place
	for j, field := range fields {
		if field != nil {
			column[j], values = len(values), append(values, a.widened(field, each.Type))
		}
	}
	for i := range values[0].regs {
		lo, hi := a.span(i*each.Lanes, each.Lanes)
		sources := map[int]int{} // by offset
		for lane := range each.Lanes {
			for j, number := range column {
				sources[(i*each.Lanes+lane)*stride+j] = 1 + number*each.Lanes + lane
			}
		}
		for _, start := range windows(lo, hi+len(fields)-1, each.Lanes) {
			r := a.pick(each, nth(values, i), func(lane int) int { return sources[start+lane] - 1 })
			if r == 0 {
				continue
			}
			window, mask := a.resize(ir.Trunc, ir.IntOfSize(a.typ.Size()), bundle{each, []reg{r}}), reg(0)
			if len(values) < max(stride, -stride) {
				mask = a.fixedMask(window.each, func(lane int) bool { return sources[start+lane] > 0 })
			}
			a.e.Store(window.each, at.Plus(start*a.typ.Size()), window.regs[0], mask)
		}
	}
}
