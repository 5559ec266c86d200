package worker

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
)

// A Task tells a function where it runs. Package spark documents it.
type Task struct {
	Partition int
	Row       int64
	Attempt   int
	GPUs      []string
}

func newTask(conn *wire.Conn) *Task {
	return &Task{Partition: conn.Partition, Attempt: conn.Attempt, GPUs: conn.GPUs}
}

// A Function is the user's code for a row, a partition or a pair.
type Function struct {
	// Options is nil, or points to the struct whose fields options set.
	Options any

	in   reflect.Type
	bind func(*functionJob) error
}

var registry = struct {
	sync.Mutex
	functions map[string]*Function
}{functions: map[string]*Function{}}

func register[In any](name string, bind func(*functionJob) error) *Function {
	registry.Lock()
	defer registry.Unlock()
	if name == "" || registry.functions[name] != nil {
		panic(fmt.Sprintf("spark: the function name %q is empty or taken", name))
	}
	registry.functions[name] = &Function{in: reflect.TypeFor[In](), bind: bind}
	return registry.functions[name]
}

func findFunction(name string) (*Function, error) {
	registry.Lock()
	defer registry.Unlock()
	if f := registry.functions[name]; f != nil {
		return f, nil
	}
	return nil, fmt.Errorf("the binary registers no such function before spark.Main; it has [%s]",
		strings.Join(slices.Sorted(maps.Keys(registry.functions)), ", "))
}

// A functionJob gives rows to a function. They are the first section of each block.
type functionJob struct {
	*job
	binding *row.Binding
}

func (j *job) bindFunction() error {
	f, err := findFunction(j.name)
	if err != nil {
		return err
	}
	if f.Options != nil {
		options := reflect.ValueOf(f.Options)
		if _, err := j.options.parameter("", options.Type().Elem(), options.UnsafePointer()); err != nil {
			return err
		}
	}
	binding, err := j.input.Bind(f.in)
	if err != nil {
		return err
	}
	j.feedSection(binding.Narrow()...)
	return f.bind(&functionJob{j, binding})
}

// eachRow calls visit with the sections of each row of the partition, after setting the task's Row.
func (f *functionJob) eachRow(conn *wire.Conn, t *Task, visit func(sections [][]byte) error) error {
	sections := make([][]byte, len(f.plan.Feed.Sections))
	return eachBlock(conn, func(block wire.Block, first int64) error {
		return eachRow(block, f.plan.Feed.Start, sections, func(i int) error {
			t.Row = first + int64(i)
			if err := visit(sections); err != nil {
				return fmt.Errorf("function %s: partition %d, row %d: %w", f.name, conn.Partition, first+int64(i), err)
			}
			return nil
		})
	})
}

// RegisterMap registers a function that makes columns beside those of each row.
func RegisterMap[In, Out any](name string, function func(context.Context, *Task, In) (Out, error)) *Function {
	return register[In](name, func(f *functionJob) error {
		f.run = func(ctx context.Context, conn *wire.Conn) error {
			t, in, out := newTask(conn), new(In), new(Out)
			return f.eachRow(conn, t, func(sections [][]byte) (err error) {
				if f.binding.Missing(sections[0]) {
					return f.emit(conn, row.Values{}, nil)
				}
				*in = *new(In)
				if err := f.binding.Decode(sections[0], unsafe.Pointer(in)); err != nil {
					return err
				}
				if *out, err = function(ctx, t, *in); err != nil {
					return err
				}
				return f.emit(conn, row.Values{}, unsafe.Pointer(out))
			})
		}
		if err := f.addResults(row.Columns(reflect.TypeFor[Out](), name)); err != nil {
			return err
		}
		return f.passThrough(f.plan.Feed.Sections[0])
	})
}

// treeFanIn is how many partitions' totals one task merges, where they may be large.
const treeFanIn = 16

// RegisterReduce registers a function that combines two rows into one.
func RegisterReduce[T any](name string, function func(ctx context.Context, t *Task, a, b T) (T, error)) *Function {
	return register[T](name, func(f *functionJob) error {
		f.run = func(ctx context.Context, conn *wire.Conn) error { return reduceRows[T](ctx, conn, f) }
		total := reflect.TypeFor[T]()
		return f.reduce(total, row.Columns(total, name), treeFanIn, func(ctx context.Context, conn *wire.Conn) combiner {
			t := newTask(conn)
			return func(a, b reflect.Value) (reflect.Value, error) {
				into := (*T)(row.Address(a))
				var err error
				if *into, err = function(ctx, t, *into, *(*T)(row.Address(b))); err != nil {
					err = fmt.Errorf("combining with %s: %w", name, err)
				}
				return reflect.ValueOf(into).Elem(), err
			}
		})
	})
}

func reduceRows[T any](ctx context.Context, conn *wire.Conn, f *functionJob) error {
	g := f.reduction.newGroups(ctx, conn)
	err := f.eachRow(conn, new(Task), func(sections [][]byte) error {
		if f.binding.Missing(sections[0]) {
			return nil
		}
		value := new(T)
		if err := f.binding.Decode(sections[0], unsafe.Pointer(value)); err != nil {
			return err
		}
		if err := g.add(g.find(g.key(sections), len(sections[0])), reflect.ValueOf(value).Elem()); err != nil {
			return err
		}
		return g.trim()
	})
	if err != nil {
		return err
	}
	return g.send()
}
