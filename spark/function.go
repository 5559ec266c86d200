package spark

import (
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/volley-hpc/volley/internal/spark/worker"
	"github.com/volley-hpc/volley/pgas"
)

// A Task tells a registered function where it runs.
type Task struct {
	// Partition and Row number the latest row that a map, partition or team function
	// was given. They are the same in each attempt if the input's order is, so they
	// can name a random stream.
	Partition int
	Row       int64
	// Attempt is 0, unless Spark is trying the task again.
	Attempt int
	// GPUs are the addresses that Spark gave the task. Drivers see no others.
	GPUs []string
}

// A Function is Go code that SQL can name in the option function. It must be
// registered before [Main], under a name that is not taken.
//
// A function has three phases: it prepares slices and a range, on which it may
// choose a device; it runs kernels; and it makes its result from what they wrote.
// Each task has a process of its own, so variables can hold buffers between calls.
type Function struct{ registered *worker.Function }

// WithOptions has options set the fields of a struct before the function is called.
// What the fields hold now are their defaults.
func (f Function) WithOptions(pointer any) Function {
	if v := reflect.ValueOf(pointer); v.Kind() != reflect.Pointer || v.Elem().Kind() != reflect.Struct {
		panic(fmt.Sprintf("spark: WithOptions needs a pointer to a struct, not %T", pointer))
	}
	f.registered.Options = pointer
	return f
}

// Map registers a function of one row. What it returns goes beside the row's
// columns, or replaces those that it read and that have the same names. A null in a
// field of In that is not a pointer gives nulls, and no call.
func Map[In, Out any](name string, f func(ctx context.Context, t *Task, in In) (Out, error)) Function {
	return Function{worker.RegisterMap(name, func(ctx context.Context, t *worker.Task, in In) (Out, error) {
		return f(ctx, (*Task)(t), in)
	})}
}

// MapPartition registers a function that reads a partition's rows, once, and emits
// any number of others. Only the rows that it keeps take memory. Emit copies its
// argument, and any goroutine may call it until f returns.
func MapPartition[In, Out any](name string, f func(ctx context.Context, t *Task, rows iter.Seq[In], emit func(Out)) error) Function {
	return Function{worker.RegisterPartition(name, func(ctx context.Context, t *worker.Task, rows iter.Seq[In], emit func(Out)) error {
		return f(ctx, (*Task)(t), rows, emit)
	})}
}

// Reduce registers an associative and commutative function that combines two rows,
// and may change and return either. The executors apply it in a tree, to give one row,
// or one for each key of the option group_by. A row is skipped if it has a null in a
// field that is not a pointer. With no rows and no key, the result is T's zero value.
func Reduce[T any](name string, f func(ctx context.Context, t *Task, a, b T) (T, error)) Function {
	return Function{worker.RegisterReduce(name, func(ctx context.Context, t *worker.Task, a, b T) (T, error) {
		return f(ctx, (*Task)(t), a, b)
	})}
}

// MapTeam is [MapPartition] in Spark's barrier mode: all the tasks run at once, and
// each is the rank of its partition in one team. The option tasks repartitions the
// input. If any task fails, Spark starts them all again, as a new team.
func MapTeam[In, Out any](name string, f func(ctx context.Context, t *Task, team *pgas.Team, rows iter.Seq[In], emit func(Out)) error) Function {
	return Function{worker.RegisterTeam(name, func(ctx context.Context, t *worker.Task, team *pgas.Team, rows iter.Seq[In], emit func(Out)) error {
		return f(ctx, (*Task)(t), team, rows, emit)
	})}
}
