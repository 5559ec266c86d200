package row

import (
	"math/big"
	"reflect"
	"time"
	"unsafe"
)

// An Encoder stores the Go value at an address as value i of a row or an array.
type Encoder func(w *Writer, f Frame, i int, src unsafe.Pointer)

// NewEncoder returns the encoder from a Go type to its [TypeOf], or to a type with the [SameBits].
func NewEncoder(goType reflect.Type, t *Type) Encoder {
	switch {
	case SameBits(goType, t):
		width := t.Width()
		return func(w *Writer, f Frame, i int, src unsafe.Pointer) { copy(w.Slot(f, i), memory(src, width)) }
	case goType.Kind() == reflect.Pointer:
		return pointerEncoder(NewEncoder(goType.Elem(), t))
	case goType == timeType:
		return func(w *Writer, f Frame, i int, src unsafe.Pointer) {
			w.SetInteger(f, i, 8, (*time.Time)(src).UnixMicro())
		}
	case goType == durationType:
		return func(w *Writer, f Frame, i int, src unsafe.Pointer) {
			w.SetInteger(f, i, 8, (*time.Duration)(src).Microseconds())
		}
	}
	switch t.Kind {
	case Decimal:
		return func(w *Writer, f Frame, i int, src unsafe.Pointer) {
			w.SetDecimal(f, i, t, new(big.Int).SetUint64(At(goType, src).Uint()))
		}
	case String:
		return func(w *Writer, f Frame, i int, src unsafe.Pointer) { w.SetBytes(f, i, []byte(*(*string)(src))) }
	case Binary:
		return func(w *Writer, f Frame, i int, src unsafe.Pointer) { w.SetBytes(f, i, *(*[]byte)(src)) }
	case Array:
		return arrayEncoder(goType, t)
	case Map:
		return mapEncoder(goType, t)
	case Struct:
		return structEncoder(Members(goType), t)
	}
	return func(w *Writer, f Frame, i int, src unsafe.Pointer) {
		if n := At(goType, src); n.CanInt() {
			w.SetInteger(f, i, t.Width(), n.Int())
		} else {
			w.SetInteger(f, i, t.Width(), int64(n.Uint()))
		}
	}
}

func pointerEncoder(encode Encoder) Encoder {
	return func(w *Writer, f Frame, i int, src unsafe.Pointer) {
		if target := *(*unsafe.Pointer)(src); target != nil {
			encode(w, f, i, target)
		} else {
			w.SetNull(f, i)
		}
	}
}

func arrayEncoder(goType reflect.Type, t *Type) Encoder {
	encode, size, whole := NewEncoder(goType.Elem(), t.Elem), int(goType.Elem().Size()), SameBits(goType.Elem(), t.Elem)
	return func(w *Writer, f Frame, i int, src unsafe.Pointer) {
		first, count := elements(goType, src)
		array := w.BeginArray(count, t.Elem)
		if whole {
			copy(w.Buffer[array.slots:], memory(first, count*size))
		} else {
			for j := range count {
				encode(w, array, j, unsafe.Add(first, j*size))
			}
		}
		w.End(f, i, array)
	}
}

func mapEncoder(goType reflect.Type, t *Type) Encoder {
	encodeKey, encodeValue := NewEncoder(goType.Key(), t.Key), NewEncoder(goType.Elem(), t.Elem)
	return func(w *Writer, f Frame, i int, src unsafe.Pointer) {
		var keys, values []reflect.Value
		for entry := At(goType, src).MapRange(); entry.Next(); {
			keys, values = append(keys, entry.Key()), append(values, entry.Value())
		}
		fill := func(encode Encoder, list []reflect.Value) func(Frame) {
			return func(array Frame) {
				for j, v := range list {
					encode(w, array, j, Address(v))
				}
			}
		}
		w.SetMap(f, i, t, len(keys), fill(encodeKey, keys), fill(encodeValue, values))
	}
}

func structEncoder(members []Member, t *Type) Encoder {
	encoders := make([]Encoder, len(members))
	for j, m := range members {
		encoders[j] = NewEncoder(m.Type, t.Fields[j].Type)
	}
	return func(w *Writer, f Frame, i int, src unsafe.Pointer) {
		fields := w.BeginRow(len(members))
		for j, encode := range encoders {
			encode(w, fields, j, unsafe.Add(src, members[j].Offset))
		}
		w.End(f, i, fields)
	}
}

// Address returns that of a value, or of a copy if it has none.
func Address(v reflect.Value) unsafe.Pointer {
	if v.CanAddr() {
		return v.Addr().UnsafePointer()
	}
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.UnsafePointer()
}
