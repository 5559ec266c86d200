package spark

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"strings"
	"unsafe"

	"github.com/volley-hpc/volley/internal/spark/connect"
	"github.com/volley-hpc/volley/internal/spark/row"
)

// Options are those of a data source.
type Options map[string]string

// CreateView makes or replaces a temporary view of a data source, such as "volley"
// or "parquet". It is CREATE TEMP VIEW ... USING, with nothing to quote.
func (s *Session) CreateView(ctx context.Context, name, source string, options Options) error {
	return s.finish(ctx, connect.CreateView(name, source, options))
}

// Exec runs an SQL statement, and discards its result. Each argument is the value
// of the next ?, or if it is an [database/sql.NamedArg], of a :name. It may be nil, a
// number, a bool, a string, a []byte, a time, or a slice of those.
func (s *Session) Exec(ctx context.Context, statement string, args ...any) error {
	plan, err := connect.SQL(statement, args)
	if err != nil {
		return explain(err)
	}
	return s.finish(ctx, plan)
}

func (s *Session) finish(ctx context.Context, plan connect.Plan) error {
	for _, err := range s.execute(ctx, plan) {
		if err != nil {
			return explain(err)
		}
	}
	return nil
}

func (s *Session) execute(ctx context.Context, plan connect.Plan) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var last Progress
		report := func(p connect.Progress) {
			if s.progress != nil && Progress(p) != last {
				last = Progress(p)
				s.progress(last)
			}
		}
		s.client.Execute(ctx, plan, report)(yield)
		report(connect.Progress{Tasks: last.Tasks, Done: last.Tasks})
	}
}

// Query runs a statement, as [Session.Exec] does, each time that it is ranged over.
// It yields the rows as they arrive; an error is the last thing yielded. Leaving
// the loop stops the query. The package's documentation says what T may be.
func Query[T any](ctx context.Context, s *Session, query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var value, zero T
		err := s.eachRow(ctx, query, args, reflect.TypeFor[T](), unsafe.Pointer(&value), func() bool {
			decoded := value
			value = zero
			return yield(decoded, nil)
		})
		if err != nil {
			yield(zero, explain(err))
		}
	}
}

// eachRow stores each row of a result at dst, for as long as more says.
func (s *Session) eachRow(ctx context.Context, query string, args []any, t reflect.Type, dst unsafe.Pointer, more func() bool) error {
	plan, err := connect.SQL(query, args)
	if err != nil {
		return err
	}
	for stream, err := range s.execute(ctx, plan) {
		if err != nil {
			return err
		}
		batch, err := connect.ReadBatch(stream)
		if err != nil {
			return err
		}
		binding, err := row.Schema{Fields: batch.Fields}.Bind(t)
		if err != nil {
			return err
		}
		for data, err := range batch.Rows {
			if err == nil {
				err = binding.Decode(data, dst)
			}
			if err != nil || !more() {
				return err
			}
		}
	}
	return nil
}

// Collect returns all the rows of a [Query].
func Collect[T any](ctx context.Context, s *Session, query string, args ...any) ([]T, error) {
	var rows []T
	for value, err := range Query[T](ctx, s, query, args...) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, value)
	}
	return rows, nil
}

// One returns the row of a [Query] that must have exactly one.
func One[T any](ctx context.Context, s *Session, query string, args ...any) (T, error) {
	var only, zero T
	found := "none"
	for value, err := range Query[T](ctx, s, query, args...) {
		if err != nil {
			return zero, err
		}
		if found == "one" {
			found = "more"
			break
		}
		only, found = value, "one"
	}
	if found != "one" {
		return zero, fmt.Errorf("spark: the query should give one row, but gave %s", found)
	}
	return only, nil
}

// Quote returns an SQL string literal, for the places where Spark takes no parameter.
func Quote(text string) string { return "'" + escapes.Replace(text) + "'" }

// Spark expands ${variable} even between quotes.
var escapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, `$`, `\u0024`)
