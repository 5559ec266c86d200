package row

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
)

// A Member is a part of a Go value that stands for one column or field.
type Member struct {
	Name   string
	Type   reflect.Type
	Offset uintptr
}

// IsRecord reports whether a Go type stands for several columns, and not for one.
func IsRecord(t reflect.Type) bool { return t.Kind() == reflect.Struct && t != timeType }

// Members lists the fields of a struct, named by their "spark" tags if they have
// them, or the parts of a complex number.
func Members(t reflect.Type) []Member {
	switch t.Kind() {
	case reflect.Complex64:
		return []Member{{"re", reflect.TypeFor[float32](), 0}, {"im", reflect.TypeFor[float32](), 4}}
	case reflect.Complex128:
		return []Member{{"re", reflect.TypeFor[float64](), 0}, {"im", reflect.TypeFor[float64](), 8}}
	}
	var members []Member
	for f := range t.Fields() {
		if f.Name != "_" {
			members = append(members, Member{cmp.Or(f.Tag.Get("spark"), f.Name), f.Type, f.Offset})
		}
	}
	return members
}

// Columns lists the members of a record, and gives any other value the name.
func Columns(t reflect.Type, name string) []Member {
	if IsRecord(t) {
		return Members(t)
	}
	return []Member{{Name: name, Type: t}}
}

// IsPlain reports whether a type holds only numbers and bools.
func IsPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		return !slices.ContainsFunc(Members(t), func(m Member) bool { return !IsPlain(m.Type) })
	case reflect.Array:
		return IsPlain(t.Elem())
	}
	return t.Kind() <= reflect.Complex128
}

func isSigned(t reflect.Type) bool   { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 }
func isUnsigned(t reflect.Type) bool { return t.Kind() >= reflect.Uint && t.Kind() <= reflect.Uintptr }
func isComplex(t reflect.Type) bool {
	return t.Kind() == reflect.Complex64 || t.Kind() == reflect.Complex128
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// Declared returns the kind of time that an integer type says it is, or Other.
func Declared(t reflect.Type) Kind {
	if !isSigned(t) {
		return Other
	}
	if declarer, ok := reflect.TypeAssert[interface{ SQLType() string }](reflect.Zero(t)); ok {
		for kind := Date; kind <= Micros; kind++ {
			if kinds[kind].sql == declarer.SQLType() && kinds[kind].width == int(t.Size()) {
				return kind
			}
		}
	}
	return Other
}

// SameBits reports whether a Go type's memory is that of a Spark type's slot.
func SameBits(goType reflect.Type, t *Type) bool {
	if int(goType.Size()) != t.Width() || goType == durationType {
		return false
	}
	switch t.Kind {
	case Bool:
		return goType.Kind() == reflect.Bool
	case Float, Double:
		return goType.Kind() == reflect.Float32 || goType.Kind() == reflect.Float64
	}
	return isSigned(goType) && (Declared(goType) == Other || Declared(goType) == t.Kind)
}

// Unsigned integers become the next larger type, as when Spark reads them from Parquet.
var simpleKinds = map[reflect.Kind]Kind{
	reflect.Bool: Bool, reflect.Float32: Float, reflect.Float64: Double, reflect.String: String,
	reflect.Int8: Byte, reflect.Int16: Short, reflect.Int32: Int, reflect.Int64: Long, reflect.Int: Long,
	reflect.Uint8: Short, reflect.Uint16: Int, reflect.Uint32: Long,
}

// TypeOf returns the Spark type that a Go type is written as.
func TypeOf(t reflect.Type) (*Type, error) { return typeOf(t, nil) }

func typeOf(t reflect.Type, outer []reflect.Type) (*Type, error) {
	if slices.Contains(outer, t) {
		return nil, fmt.Errorf("%s contains itself, as no Spark type can", t)
	}
	outer = append(outer, t)
	result := new(Type)
	var err error
	switch kind := t.Kind(); {
	case t == timeType:
		result.Kind = Timestamp
	case t == durationType:
		result.Kind = Micros
	case Declared(t) != Other:
		result.Kind = Declared(t)
	case simpleKinds[kind] != Other:
		result.Kind = simpleKinds[kind]
	case isUnsigned(t):
		*result = Type{Kind: Decimal, Precision: 20}
	case isBytes(t):
		result.Kind = Binary
	case kind == reflect.Pointer:
		return typeOf(t.Elem(), outer)
	case kind == reflect.Slice || kind == reflect.Array:
		result.Kind = Array
		result.Elem, err = typeOf(t.Elem(), outer)
	case kind == reflect.Map && t.Key().Kind() != reflect.Pointer:
		result.Kind = Map
		if result.Key, err = typeOf(t.Key(), outer); err == nil {
			result.Elem, err = typeOf(t.Elem(), outer)
		}
	case kind == reflect.Struct || isComplex(t):
		result.Kind = Struct
		for _, m := range Members(t) {
			member, err := typeOf(m.Type, outer)
			if err != nil {
				return nil, fmt.Errorf("field %s: %w", m.Name, err)
			}
			result.Fields = append(result.Fields, NewField(m.Name, member))
		}
	default:
		err = fmt.Errorf("Spark has no type for %s", t) //nolint:staticcheck // a proper noun
	}
	return result, err
}

// At returns the value at an address, even in a field that is not exported.
func At(t reflect.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t, p).Elem() }

func memory(p unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(p), size) }

// elements returns where the elements of a slice or an array lie.
func elements(t reflect.Type, p unsafe.Pointer) (first unsafe.Pointer, count int) {
	if t.Kind() == reflect.Array {
		return p, t.Len()
	}
	slice := At(t, p)
	return slice.UnsafePointer(), slice.Len()
}
