package row

import (
	"encoding/binary"
	"math/big"
	"slices"
)

var order = binary.NativeEndian

// A Frame locates the null bits and slots of a row or an array.
type Frame struct {
	start, nulls, slots, width int
}

func nullBytes(count int) int { return (count + 63) / 64 * 8 }

func padded(size int) int { return (size + 7) &^ 7 }

// FixedSize is the size of a row in which no value lies beyond its slot.
func FixedSize(fields int) int { return nullBytes(fields) + 8*fields }

// Values is a row or an array, for reading.
type Values struct {
	data []byte
	Frame
}

// Of reads a row.
func Of(data []byte, fields int) Values {
	return Values{data, Frame{slots: nullBytes(fields), width: 8}}
}

func arrayOf(data []byte, elem *Type) (v Values, count int) {
	count = int(order.Uint64(data))
	return Values{data, Frame{nulls: 8, slots: 8 + nullBytes(count), width: elem.slotWidth()}}, count
}

// IsNull reports whether value i is null.
func (v Values) IsNull(i int) bool { return order.Uint64(v.data[v.nulls+i/64*8:])>>(i%64)&1 != 0 }

// Slot returns the first width bytes of a slot.
func (v Values) Slot(i, width int) []byte { return v.data[v.slots+i*v.width:][:width] }

// Bytes returns a value that lies beyond its slot.
func (v Values) Bytes(i int) []byte {
	slot := order.Uint64(v.Slot(i, 8))
	return v.data[slot>>32:][:uint32(slot)]
}

// integer reads a signed number of the given width.
func (v Values) integer(i, width int) int64 {
	switch slot := v.Slot(i, width); width {
	case 1:
		return int64(int8(slot[0]))
	case 2:
		return int64(int16(order.Uint16(slot)))
	case 4:
		return int64(int32(order.Uint32(slot)))
	default:
		return int64(order.Uint64(slot))
	}
}

// unscaled reads a decimal. A large one is big-endian, in two's complement.
func (v Values) unscaled(i int, t *Type) *big.Int {
	if t.inSlot() {
		return big.NewInt(v.integer(i, 8))
	}
	digits := v.Bytes(i)
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return n
}

// A Writer appends rows to a buffer. A nested value is begun, filled, and then ended with End.
type Writer struct {
	Buffer []byte
}

func (w *Writer) grow(size int) (start int) {
	start = len(w.Buffer)
	w.Buffer = slices.Grow(w.Buffer, size)[:start+size]
	clear(w.Buffer[start:])
	return start
}

// BeginRow appends a row of zeros.
func (w *Writer) BeginRow(fields int) Frame {
	start := w.grow(FixedSize(fields))
	return Frame{start, start, start + nullBytes(fields), 8}
}

// BeginArray appends an array of zeros.
func (w *Writer) BeginArray(count int, elem *Type) Frame {
	start := w.grow(8 + nullBytes(count) + padded(count*elem.slotWidth()))
	order.PutUint64(w.Buffer[start:], uint64(count))
	return Frame{start, start + 8, start + 8 + nullBytes(count), elem.slotWidth()}
}

// End makes value i of the parent all that was appended since the child began.
func (w *Writer) End(parent Frame, i int, child Frame) {
	w.point(parent, i, child.start, len(w.Buffer)-child.start)
}

func (w *Writer) point(f Frame, i, start, size int) {
	order.PutUint64(w.Slot(f, i), uint64(start-f.start)<<32|uint64(size))
}

// Slot returns the slot of value i. It is valid until the buffer next grows.
func (w *Writer) Slot(f Frame, i int) []byte { return w.Buffer[f.slots+i*f.width:][:f.width] }

// SetNull makes value i null.
func (w *Writer) SetNull(f Frame, i int) {
	word := w.Buffer[f.nulls+i/64*8:]
	order.PutUint64(word, order.Uint64(word)|1<<(i%64))
}

// SetInteger stores a number of the given width.
func (w *Writer) SetInteger(f Frame, i, width int, n int64) {
	switch slot := w.Slot(f, i); width {
	case 1:
		slot[0] = byte(n)
	case 2:
		order.PutUint16(slot, uint16(n))
	case 4:
		order.PutUint32(slot, uint32(n))
	default:
		order.PutUint64(slot, uint64(n))
	}
}

// SetBytes stores a string or a binary.
func (w *Writer) SetBytes(f Frame, i int, value []byte) {
	start := w.grow(padded(len(value)))
	copy(w.Buffer[start:], value)
	w.point(f, i, start, len(value))
}

// SetDecimal stores a decimal's digits.
func (w *Writer) SetDecimal(f Frame, i int, t *Type, unscaled *big.Int) {
	const room = 16
	if t.inSlot() {
		w.SetInteger(f, i, 8, unscaled.Int64())
		return
	}
	// Spark compares rows by their bytes, so these must be as few as it would use.
	size := unscaled.BitLen()/8 + 1
	if unscaled.Sign() < 0 {
		size = new(big.Int).Not(unscaled).BitLen()/8 + 1
		unscaled = new(big.Int).Add(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	start := w.grow(room)
	unscaled.FillBytes(w.Buffer[start:][:size])
	w.point(f, i, start, size)
}

// SetMap stores a map. Each function fills the array that it is given.
func (w *Writer) SetMap(f Frame, i int, t *Type, count int, keys, values func(array Frame)) {
	start := w.grow(8)
	keys(w.BeginArray(count, t.Key))
	order.PutUint64(w.Buffer[start:], uint64(len(w.Buffer)-start-8))
	values(w.BeginArray(count, t.Elem))
	w.End(f, i, Frame{start: start})
}

// Copy stores value j of another row as value i.
func (w *Writer) Copy(f Frame, i int, from Values, j int, t *Type) {
	switch {
	case from.IsNull(j):
		w.SetNull(f, i)
	case t.inSlot():
		copy(w.Slot(f, i), from.Slot(j, 8))
	case t.Kind == Decimal:
		w.SetDecimal(f, i, t, from.unscaled(j, t))
	default:
		w.SetBytes(f, i, from.Bytes(j))
	}
}
