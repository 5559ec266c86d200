package launch

import (
	"fmt"
	"math/bits"
	"reflect"
	"strings"
)

const is64Bit = bits.UintSize == 64

// find follows the field's path in a block. It fails unless it arrives at what was compiled.
func (f Field) find(block reflect.Type) (t reflect.Type, offset uintptr, ok bool) {
	t = block
	var names strings.Builder
	for _, i := range f.Path {
		switch kind := t.Kind(); {
		case kind == reflect.Struct && i < t.NumField():
			field := t.Field(i)
			names.WriteString("." + field.Name)
			t, offset = field.Type, offset+field.Offset
			continue
		case kind == reflect.Array && i < t.Len():
			t = t.Elem()
		case kind == reflect.Complex64:
			t = reflect.TypeFor[float32]()
		case kind == reflect.Complex128:
			t = reflect.TypeFor[float64]()
		default:
			return nil, 0, false
		}
		offset += uintptr(i) * t.Size()
	}
	return t, offset, names.String()+" "+shape(t, true) == f.Shape && (!is64Bit || offset == uintptr(f.Offset))
}

// shape describes a type's memory in the same words on every machine. It looks
// into a slice only at the top, so that it ends. The launcher generator has its twin.
func shape(t reflect.Type, top bool) string {
	switch t.Kind() {
	case reflect.Struct:
		var fields []string
		for field := range t.Fields() {
			fields = append(fields, field.Name+" "+shape(field.Type, false))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), shape(t.Elem(), false))
	case reflect.Slice:
		if top {
			return "[]" + shape(t.Elem(), false)
		}
		return "slice"
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func:
		return "pointer"
	}
	return t.Kind().String()
}

// isPlain reports whether a type holds only numbers and bools.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	case reflect.Array:
		return isPlain(t.Elem())
	}
	return t.Kind() <= reflect.Complex128
}

// signExtends reports whether the compiler widens a scalar by its top bit, as it
// does every integer. A uint is 64 bits to the compiler, whatever it is here.
func signExtends(kind reflect.Kind) bool {
	return kind >= reflect.Int && kind <= reflect.Uint64 && kind != reflect.Uint
}
