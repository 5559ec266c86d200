package worker

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/spark/row"
	"github.com/volley-hpc/volley/internal/spark/wire"
	"github.com/volley-hpc/volley/launch"
)

const useAFunction = "launch it from a registered function instead"

// A kernelJob runs a kernel whose slices are columns.
type kernelJob struct {
	*job
	handle  *launch.Handle
	args    []reflect.Value
	columns []*column
	written []*column // one for each result, unless the kernel reduces
	read    []int     // the input's columns
	ranked  bool      // the result is a volley.Best

	// framed is how many rows of the output still have the right size and null bits.
	framed int

	// Of the present block:
	first    int64
	nulls    []byte
	selected []int32 // the row of each item, or nil if they are the same
}

func (j *job) bindKernel() error {
	handle, err := launch.Find(j.name)
	_, notFunction := findFunction(j.name)
	switch {
	case err != nil && notFunction == nil:
		return fmt.Errorf("it is a registered function; write function '%s'", j.name)
	case err != nil:
		return err
	case handle.Obstacle != "":
		return fmt.Errorf("it cannot run on columns: %s; %s", handle.Obstacle, useAFunction)
	case handle.AlongX:
		return errors.New("it cannot run on columns, because of along=X; " + useAFunction)
	}
	// What the compiler said of its rows may not hold for a kernel that was edited since.
	if _, err := handle.Kernel(); err != nil {
		return err
	}
	k := &kernelJob{job: j, handle: handle}
	for _, p := range handle.Params {
		arg := reflect.New(p.Type)
		k.args = append(k.args, arg.Elem())
		var more []string
		switch {
		case p.Type.Kind() == reflect.Slice && row.IsPlain(p.Type.Elem()):
			err = k.bindColumn(p, arg.Elem())
		case row.IsPlain(p.Type):
			more, err = j.options.parameter(p.Name, p.Type, arg.UnsafePointer())
		default:
			err = fmt.Errorf("%s is a %s, which is neither a column nor an option; %s", p.Name, p.Type, useAFunction)
		}
		if j.options.missing = append(j.options.missing, more...); err != nil {
			return err
		}
	}
	if handle.Result != nil {
		return k.bindReduction()
	}
	j.run = k.runMap
	return j.passThrough(k.read)
}

func (k *kernelJob) bindColumn(p launch.Param, arg reflect.Value) error {
	c := &column{name: p.Name, elem: p.Type.Elem(), size: int(p.Type.Elem().Size()), arg: arg}
	k.columns, k.rowBytes = append(k.columns, c), k.rowBytes+c.size
	t, err := row.TypeOf(c.elem)
	if err != nil {
		return err
	}
	if p.Input || p.Use&driver.Written == 0 {
		found, err := k.bindInput(c, t)
		if err != nil {
			return err
		}
		if c.source == packed {
			t = found
		}
	}
	if p.Use&driver.Written != 0 && k.handle.Result == nil {
		k.written = append(k.written, c)
		k.results = append(k.results, result{field: row.NewField(p.Name, t), encode: row.NewEncoder(c.elem, t)})
	}
	return nil
}

// bindInput feeds a slice from its column, whose type it returns. Nothing is converted
// quietly: a type that Spark has must be the column's.
func (k *kernelJob) bindInput(c *column, natural *row.Type) (*row.Type, error) {
	number, err := k.input.Find(c.name)
	if err != nil {
		return nil, err
	}
	field := k.input.Fields[number]
	k.read = append(k.read, number)
	if row.SameBits(c.elem, field.Type) {
		c.source, c.number = packed, k.feedColumn(number)
		return field.Type, nil
	}
	c.source, c.number = section, k.feedSection(number)
	if c.decode, err = k.input.Decoder(c.elem, field.Type); err != nil || row.SameBits(c.elem, natural) {
		return nil, fmt.Errorf("column %s is %s, but the slice %s holds %s; cast the column to %s", field.Name, field.Type, c.name, c.elem, natural)
	}
	return field.Type, nil
}

func (k *kernelJob) bindReduction() error {
	total := k.handle.Result
	members := row.Columns(total, k.handle.Name)
	if k.ranked = total.PkgPath() == reflect.TypeFor[volley.Index]().PkgPath() && strings.HasPrefix(total.Name(), "Best["); k.ranked {
		members[0].Name, members[1].Name, members[1].Type = "value", "at", reflect.TypeFor[int]() // At.X
	}
	k.run = k.runReduction
	// Totals are small, so one task can merge those of every partition.
	return k.reduce(total, members, math.MaxInt32, func(context.Context, *wire.Conn) combiner {
		return func(a, b reflect.Value) (reflect.Value, error) { return k.handle.Combine(a, b), nil }
	})
}

// rowOf returns the number within its partition of an item's row.
func (k *kernelJob) rowOf(item int) int64 {
	if k.selected != nil {
		item = int(k.selected[item])
	}
	return k.first + int64(item)
}

// launch runs some items, as a range from 0 over slices that hold only them: a kernel
// may test it.X against either size. The default device chooses where, by how many they are.
func (k *kernelJob) launch(ctx context.Context, conn *wire.Conn, first, count int) (reflect.Value, error) {
	for _, c := range k.columns {
		c.arg.Set(reflect.SliceAt(c.elem, c.at(first), count))
	}
	total, err := k.handle.Run(ctx, volley.Over(count), k.args)
	if fault, ok := errors.AsType[*volley.Fault](err); ok {
		fault.Item.X = int(k.rowOf(first + fault.Item.X))
		err = fmt.Errorf("%w (in partition %d)", fault, conn.Partition)
	}
	return total, err
}
