package connect

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/volley-hpc/volley/internal/spark/row"
)

// numbers has each kind's field in Expression.Literal and in DataType.
var numbers = map[row.Kind]struct{ literal, dataType protowire.Number }{
	row.Void: {1, 1}, row.Binary: {2, 2}, row.Bool: {3, 3}, row.Byte: {4, 4}, row.Short: {5, 5}, row.Int: {6, 6}, row.Long: {7, 7},
	row.Float: {10, 8}, row.Double: {11, 9}, row.Decimal: {12, 10}, row.String: {13, 11},
	row.Date: {16, 14}, row.Timestamp: {17, 15}, row.LocalTimestamp: {18, 16}, row.Months: {20, 18}, row.Micros: {21, 19}, row.Array: {22, 20},
}

// literal encodes an Expression.Literal.
func literal(v reflect.Value) (message, error) {
	if !v.IsValid() {
		return typedLiteral(v, &row.Type{Kind: row.Void})
	}
	t, err := row.TypeOf(v.Type())
	if err != nil {
		return nil, err
	}
	// A small int is an INT, as in SQL's own text, so that it can be a LIMIT.
	if v.Kind() == reflect.Int && v.Int() == int64(int32(v.Int())) {
		t.Kind = row.Int
	}
	for inner := t; inner != nil; inner = inner.Elem {
		if _, ok := numbers[inner.Kind]; !ok {
			return nil, fmt.Errorf("%s cannot be a parameter", v.Type())
		}
	}
	return typedLiteral(v, t)
}

func dataType(t *row.Type) message {
	var details message
	switch t.Kind {
	case row.Decimal:
		details = details.number(1, int64(t.Scale)).number(2, int64(t.Precision))
	case row.Array:
		details = details.bytes(1, dataType(t.Elem)).number(2, 1) // element_type, contains_null
	}
	return nest(details, numbers[t.Kind].dataType)
}

func typedLiteral(v reflect.Value, t *row.Type) (message, error) {
	for v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	if !v.IsValid() {
		return nest(dataType(t), numbers[row.Void].literal), nil
	}
	var m message
	switch field := numbers[t.Kind].literal; t.Kind {
	case row.Bool:
		return m.number(field, int64(protowire.EncodeBool(v.Bool()))), nil
	case row.Float:
		return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(float32(v.Float()))), nil
	case row.Double:
		return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), math.Float64bits(v.Float())), nil
	case row.Decimal:
		return nest(m.text(1, fmt.Sprint(v.Uint())).number(2, int64(t.Precision)).number(3, int64(t.Scale)), field), nil
	case row.Binary:
		return m.bytes(field, v.Bytes()), nil
	case row.String:
		if !utf8.ValidString(v.String()) {
			return nil, errors.New("the string is not UTF-8; pass a []byte")
		}
		return m.text(field, v.String()), nil
	case row.Array:
		m = m.bytes(1, dataType(t.Elem))
		for i := range v.Len() {
			element, err := typedLiteral(v.Index(i), t.Elem)
			if err != nil {
				return nil, err
			}
			m = m.bytes(2, element)
		}
		return nest(m, field), nil
	default:
		return m.number(field, integer(v)), nil
	}
}

func integer(v reflect.Value) int64 {
	switch value := v.Interface().(type) {
	case time.Time:
		return value.UnixMicro()
	case time.Duration:
		return value.Microseconds()
	}
	if v.CanUint() {
		return int64(v.Uint())
	}
	return v.Int()
}
