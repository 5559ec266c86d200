package row

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// A Decoder stores value i of a row or an array at an address that holds a zero.
type Decoder func(v Values, i int, dst unsafe.Pointer) error

// Decoder returns the decoder from a Spark type to a Go type. The Go type must have
// room for every value, except that unsigned integers are checked one by one and
// decimals are rounded to floats. A null is nil, or else an error.
func (s Schema) Decoder(goType reflect.Type, t *Type) (Decoder, error) {
	decode, err := s.decoder(goType, t)
	if err != nil {
		return nil, err
	}
	nillable := slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface}, goType.Kind())
	return func(v Values, i int, dst unsafe.Pointer) error {
		switch {
		case !v.IsNull(i):
			return decode(v, i, dst)
		case nillable:
			return nil
		}
		return fmt.Errorf("a null does not fit %s; use *%s", goType, goType)
	}, nil
}

// decoder is Decoder for values that are not null.
func (s Schema) decoder(goType reflect.Type, t *Type) (Decoder, error) {
	switch kind := goType.Kind(); {
	case t.Kind == Void:
		return nil, nil
	case SameBits(goType, t):
		width := t.Width()
		return func(v Values, i int, dst unsafe.Pointer) error {
			copy(memory(dst, width), v.Slot(i, width))
			return nil
		}, nil
	case kind == reflect.Pointer && goType.Elem() != goType:
		return s.indirect(goType, goType.Elem(), t, func(target reflect.Value) reflect.Value { return target })
	case kind == reflect.Interface && goType.NumMethod() == 0 && t.Kind != Other:
		return s.indirect(goType, natural(t), t, reflect.Value.Elem)
	case t.Kind == Array && (kind == reflect.Slice || kind == reflect.Array):
		return s.arrayDecoder(goType, t)
	case t.Kind == Map && kind == reflect.Map:
		return s.mapDecoder(goType, t)
	case t.Kind == Struct && (IsRecord(goType) || isComplex(goType) || goType == namedValues):
		binding, err := Schema{t.Fields, s.CaseSensitive}.bindFields(goType)
		return func(v Values, i int, dst unsafe.Pointer) error { return binding.Decode(v.Bytes(i), dst) }, err
	}
	if decode := scalarDecoder(goType, t); decode != nil {
		return decode, nil
	}
	return nil, fmt.Errorf("%s does not fit %s", t, goType)
}

// indirect decodes into a new target, and stores what wrap makes of its address.
func (s Schema) indirect(goType, targetType reflect.Type, t *Type, wrap func(reflect.Value) reflect.Value) (Decoder, error) {
	decode, err := s.decoder(targetType, t)
	return func(v Values, i int, dst unsafe.Pointer) error {
		target := reflect.New(targetType)
		err := decode(v, i, target.UnsafePointer())
		At(goType, dst).Set(wrap(target))
		return err
	}, err
}

var namedValues = reflect.TypeFor[map[string]any]()

// natural is the Go type that a value takes in an interface.
func natural(t *Type) reflect.Type {
	if t.Kind == Map && (t.Key.Width() > 0 || t.Key.Kind == String || t.Key.Kind == Decimal) {
		return reflect.MapOf(natural(t.Key), reflect.TypeFor[any]())
	}
	return reflect.TypeOf([...]any{
		Other: "", Void: "", Bool: false, Byte: int8(0), Short: int16(0), Int: int32(0), Long: int64(0), Float: float32(0), Double: 0.0,
		Date: time.Time{}, Timestamp: time.Time{}, LocalTimestamp: time.Time{}, Months: int32(0), Micros: time.Duration(0),
		Decimal: "", String: "", Binary: []byte{}, Array: []any{}, Map: map[string]any{}, Struct: map[string]any{},
	}[t.Kind])
}

// scalarDecoder returns nil if the types do not go together.
func scalarDecoder(goType reflect.Type, t *Type) Decoder {
	isInteger, isText := t.Kind >= Byte && t.Kind <= Long, t.Kind == String || t.Kind == Binary
	switch kind := goType.Kind(); {
	case goType == timeType && t.Kind == Date:
		return assign(func(v Values, i int) time.Time { return time.Unix(v.integer(i, 4)*24*60*60, 0).UTC() })
	case goType == timeType && (t.Kind == Timestamp || t.Kind == LocalTimestamp):
		return assign(func(v Values, i int) time.Time { return time.UnixMicro(v.integer(i, 8)).UTC() })
	case goType == durationType && t.Kind == Micros:
		return decodeDuration
	case goType == durationType || Declared(goType) != Other:
		return nil
	case kind == reflect.Float64 && t.Kind == Float:
		return assign(func(v Values, i int) float64 { return float64(math.Float32frombits(uint32(v.integer(i, 4)))) })
	case kind == reflect.Float64 && t.Kind == Decimal:
		return assign(func(v Values, i int) float64 {
			nearest, _ := decimal(v, i, t).Float64()
			return nearest
		})
	case kind == reflect.String && t.Kind == Decimal:
		return assign(func(v Values, i int) string { return decimal(v, i, t).FloatString(t.Scale) })
	case kind == reflect.String && isText:
		return assign(func(v Values, i int) string { return string(v.Bytes(i)) })
	case isBytes(goType) && isText:
		return assign(func(v Values, i int) []byte { return bytes.Clone(v.Bytes(i)) })
	case isInteger && (isUnsigned(goType) || kind == reflect.Int || isSigned(goType) && int(goType.Size()) > t.Width()):
		return func(v Values, i int, dst unsafe.Pointer) error {
			return setInteger(At(goType, dst), v.integer(i, t.Width()))
		}
	case t.Kind == Decimal && t.Scale == 0 && (isSigned(goType) || isUnsigned(goType)):
		return func(v Values, i int, dst unsafe.Pointer) error { return setLarge(At(goType, dst), v.unscaled(i, t)) }
	}
	return nil
}

func assign[T any](read func(v Values, i int) T) Decoder {
	return func(v Values, i int, dst unsafe.Pointer) error {
		*(*T)(dst) = read(v, i)
		return nil
	}
}

func decimal(v Values, i int, t *Type) *big.Rat {
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(t.Scale, -t.Scale))), nil))
	if t.Scale > 0 {
		power.Inv(power)
	}
	return power.Mul(power, new(big.Rat).SetInt(v.unscaled(i, t)))
}

func decodeDuration(v Values, i int, dst unsafe.Pointer) error {
	micros := v.integer(i, 8)
	d := time.Duration(micros) * time.Microsecond
	if d.Microseconds() != micros {
		return errors.New("an interval is too long for time.Duration")
	}
	*(*time.Duration)(dst) = d
	return nil
}

func setInteger(dst reflect.Value, n int64) error {
	switch {
	case dst.CanInt() && !dst.OverflowInt(n):
		dst.SetInt(n)
	case dst.CanUint() && n >= 0 && !dst.OverflowUint(uint64(n)):
		dst.SetUint(uint64(n))
	default:
		return fmt.Errorf("%d does not fit %s", n, dst.Type())
	}
	return nil
}

func setLarge(dst reflect.Value, n *big.Int) error {
	switch {
	case n.IsInt64():
		return setInteger(dst, n.Int64())
	case n.IsUint64() && dst.CanUint() && !dst.OverflowUint(n.Uint64()):
		dst.SetUint(n.Uint64())
		return nil
	}
	return fmt.Errorf("%d does not fit %s", n, dst.Type())
}

func (s Schema) arrayDecoder(goType reflect.Type, t *Type) (Decoder, error) {
	decode, err := s.Decoder(goType.Elem(), t.Elem)
	size, whole := int(goType.Elem().Size()), SameBits(goType.Elem(), t.Elem)
	return func(v Values, i int, dst unsafe.Pointer) error {
		array, count := arrayOf(v.Bytes(i), t.Elem)
		if goType.Kind() == reflect.Slice {
			At(goType, dst).Set(reflect.MakeSlice(goType, count, count))
		}
		first, room := elements(goType, dst)
		if room != count {
			return fmt.Errorf("an array of %d does not fit %s", count, goType)
		}
		if nulls := array.data[array.nulls:array.slots]; whole && len(bytes.TrimLeft(nulls, "\x00")) == 0 {
			copy(memory(first, count*size), array.data[array.slots:])
			return nil
		}
		for j := range count {
			if err := decode(array, j, unsafe.Add(first, j*size)); err != nil {
				return fmt.Errorf("element %d: %w", j, err)
			}
		}
		return nil
	}, err
}

func (s Schema) mapDecoder(goType reflect.Type, t *Type) (Decoder, error) {
	if goType.Key().Kind() == reflect.Interface && !natural(t.Key).Comparable() {
		return nil, fmt.Errorf("%s cannot be the key of a Go map", t.Key)
	}
	decodeKey, keyErr := s.Decoder(goType.Key(), t.Key)
	decodeValue, valueErr := s.Decoder(goType.Elem(), t.Elem)
	return func(v Values, i int, dst unsafe.Pointer) error {
		data := v.Bytes(i)
		keys, count := arrayOf(data[8:], t.Key)
		values, _ := arrayOf(data[8+order.Uint64(data):], t.Elem)
		m := reflect.MakeMapWithSize(goType, count)
		for j := range count {
			key, value := reflect.New(goType.Key()), reflect.New(goType.Elem())
			if err := errors.Join(decodeKey(keys, j, key.UnsafePointer()), decodeValue(values, j, value.UnsafePointer())); err != nil {
				return err
			}
			m.SetMapIndex(key.Elem(), value.Elem())
		}
		At(goType, dst).Set(m)
		return nil
	}, errors.Join(keyErr, valueErr)
}
