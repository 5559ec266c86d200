package connect

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/volley-hpc/volley/internal/spark/row"
)

// A Plan is a query or a command.
type Plan struct{ encoded message }

// SQL returns the plan of a statement. An argument fills the next ?, or if it is
// an sql.NamedArg, each :name.
func SQL(statement string, args []any) (Plan, error) {
	encoded := message{}.text(1, statement)
	names := 0
	for i, arg := range args {
		named, isNamed := arg.(sql.NamedArg)
		if isNamed {
			arg = named.Value
			names++
		}
		value, err := expression(reflect.ValueOf(arg))
		if err != nil {
			return Plan{}, fmt.Errorf("argument %d: %w", i+1, err)
		}
		if isNamed {
			encoded = encoded.bytes(4, message{}.text(1, named.Name).bytes(2, value)) // named_arguments
		} else {
			encoded = encoded.bytes(5, value) // pos_arguments
		}
	}
	if names != 0 && names != len(args) {
		return Plan{}, errors.New("either every argument has a name, or none does")
	}
	return Plan{nest(encoded, 1, 10)}, nil // root.sql
}

// CreateView returns the plan that names, or renames, what a data source reads.
func CreateView(name, format string, options map[string]string) Plan {
	source := message{}.text(1, format)
	for option, value := range options {
		source = source.bytes(3, message{}.text(1, option).text(2, value))
	}
	command := message{}.bytes(1, nest(source, 2, 2)).text(2, name).number(4, 1) // input.read.data_source, name, replace
	return Plan{nest(command, 2, 3)}                                             // command.create_dataframe_view
}

func expression(v reflect.Value) (message, error) {
	switch {
	case !v.IsValid():
		return nest(nil, 1, 1, 1), nil // literal.null.null
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return expression(v.Elem())
	case v.Kind() == reflect.Array || v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		call := message{}.text(1, "array")
		for i := range v.Len() {
			element, err := expression(v.Index(i))
			if err != nil {
				return nil, err
			}
			call = call.bytes(2, element)
		}
		return nest(call, 3), nil // unresolved_function
	}
	encoded, err := literal(v)
	return nest(encoded, 1), err
}

// integerLiterals are the fields of Expression.Literal that hold integers.
var integerLiterals = map[row.Kind]protowire.Number{
	row.Byte: 4, row.Short: 5, row.Int: 6, row.Long: 7, row.Date: 16, row.Timestamp: 17, row.LocalTimestamp: 18, row.Months: 20, row.Micros: 21,
}

func literal(v reflect.Value) (message, error) {
	var m message
	t, err := row.TypeOf(v.Type())
	if err != nil {
		return nil, err
	}
	switch value := v.Interface().(type) {
	case time.Time:
		v = reflect.ValueOf(value.UnixMicro())
	case time.Duration:
		v = reflect.ValueOf(value.Microseconds())
	case int: // as in SQL's own text, so that it can be a LIMIT
		if value >= math.MinInt32 && value <= math.MaxInt32 {
			t.Kind = row.Int
		}
	}
	switch t.Kind {
	case row.Bool:
		return m.number(3, int64(protowire.EncodeBool(v.Bool()))), nil
	case row.Float:
		return protowire.AppendFixed32(protowire.AppendTag(m, 10, protowire.Fixed32Type), math.Float32bits(float32(v.Float()))), nil
	case row.Double:
		return protowire.AppendFixed64(protowire.AppendTag(m, 11, protowire.Fixed64Type), math.Float64bits(v.Float())), nil
	case row.Decimal:
		return m.bytes(12, message{}.text(1, fmt.Sprint(v.Uint())).number(2, int64(t.Precision)).number(3, 0)), nil
	case row.Binary:
		return m.bytes(2, v.Bytes()), nil
	case row.String:
		if !utf8.ValidString(v.String()) {
			return nil, errors.New("the string is not UTF-8; pass a []byte")
		}
		return m.text(13, v.String()), nil
	case row.Map, row.Struct:
		return nil, fmt.Errorf("%s cannot be a parameter", v.Type())
	}
	if v.CanUint() {
		return m.number(integerLiterals[t.Kind], int64(v.Uint())), nil
	}
	return m.number(integerLiterals[t.Kind], v.Int()), nil
}
