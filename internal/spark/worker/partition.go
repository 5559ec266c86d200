package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
)

// RegisterPartition registers a function that makes any number of rows from those of a partition.
func RegisterPartition[In, Out any](name string, function func(context.Context, *Task, iter.Seq[In], func(Out)) error) *Function {
	return register[In](name, func(f *functionJob) error {
		f.run = func(ctx context.Context, conn *wire.Conn) error { return runPartition(ctx, conn, f, function) }
		return f.addResults(row.Columns(reflect.TypeFor[Out](), name))
	})
}

func runPartition[In, Out any](ctx context.Context, conn *wire.Conn, f *functionJob, function func(context.Context, *Task, iter.Seq[In], func(Out)) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &partition[In, Out]{functionJob: f, conn: conn, task: newTask(conn), cancel: cancel}
	err := function(ctx, p.task, p.rows, p.emit)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if err = cmp.Or(p.err, err); err != nil {
		return fmt.Errorf("function %s: partition %d: %w", f.name, conn.Partition, err)
	}
	p.err = errors.New("the function has returned")
	return nil
}

// A partition streams rows to and from a function, which may use many goroutines.
// The first error ends the input, cancels the function's context, and fails the task.
type partition[In, Out any] struct {
	*functionJob
	conn   *wire.Conn
	task   *Task
	cancel func()

	mutex   sync.Mutex
	err     error
	started bool
	left    int    // of the block's rows
	rest    []byte // and their data
	in      In
	out     Out
}

func (p *partition[In, Out]) fail(err error) {
	if err != nil && p.err == nil {
		p.err = err
		p.cancel()
	}
}

func (p *partition[In, Out]) rows(yield func(In) bool) {
	p.mutex.Lock()
	if p.started {
		p.fail(errors.New("the rows can be read only once; keep them with slices.Collect"))
	}
	p.started = true
	p.mutex.Unlock()
	for number := int64(0); ; number++ {
		if value, ok := p.next(number); !ok || !yield(value) {
			return
		}
	}
}

func (p *partition[In, Out]) next(number int64) (value In, ok bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.left == 0 && p.err == nil {
		block, err := p.conn.Next()
		if p.fail(err); block.Rows > 0 && err == nil {
			p.left, p.rest = block.Rows, block.Data[p.plan.Feed.Start:]
		}
	}
	if p.left == 0 || p.err != nil {
		return value, false
	}
	var data []byte
	data, p.rest = wire.Cut(p.rest)
	p.left, p.in, p.task.Row = p.left-1, value, number
	if err := p.binding.Decode(data, unsafe.Pointer(&p.in)); err != nil {
		p.fail(fmt.Errorf("row %d: %w", number, err))
	}
	return p.in, p.err == nil
}

func (p *partition[In, Out]) emit(value Out) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.err == nil {
		p.out = value
		p.fail(p.job.emit(p.conn, row.Values{}, unsafe.Pointer(&p.out)))
	}
}
