package connect

import (
	"database/sql"
	"errors"
	"fmt"
	"reflect"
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
		value, err := literal(reflect.ValueOf(arg))
		if err != nil {
			return Plan{}, fmt.Errorf("argument %d: %w", i+1, err)
		}
		if isNamed {
			encoded = encoded.bytes(4, message{}.text(1, named.Name).bytes(2, nest(value, 1))) // named_arguments
		} else {
			// pos_args. Spark 4.1 scrambles five or more of the newer pos_arguments (SPARK-58341).
			encoded = encoded.bytes(3, value)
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
