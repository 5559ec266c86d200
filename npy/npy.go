// Package npy reads and writes arrays in NumPy's .npy files.
//
// An element is a bool, an integer, a float or a complex number; NumPy's float16 is
// [vmath.Float16]. Elements lie in C order, so the last axis of a shape is the one that is
// contiguous, which kernels call X.
//
// Where [volley.Default] is a cluster, each rank reads and writes its own part of a file,
// and the array may be larger than any node.
package npy

import (
	"context"
	"fmt"
	"reflect"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/npyfile"
	"github.com/volley-hpc/volley/internal/place"
	"github.com/volley-hpc/volley/internal/queue"
	"github.com/volley-hpc/volley/internal/region"
	"github.com/volley-hpc/volley/vmath"
)

// Open reads a file whose elements are of type T, and returns its array and its shape.
// Big-endian files and those in Fortran order give what NumPy would show. The file is
// not used after Open returns.
func Open[T any](ctx context.Context, path string) (a *volley.Array[T], shape []int, err error) {
	defer explain(&err)
	t, err := typeOf(reflect.TypeFor[T]())
	if err != nil {
		return nil, nil, err
	}
	f, err := npyfile.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if f.Type != t {
		return nil, nil, fmt.Errorf("%s: its elements are of type %v, not %v", path, f.Type, t)
	}
	count, _ := npyfile.Count(f.Shape)
	a = volley.NewArray[T](count)
	if err := hold(ctx, a, place.Overwrites, func(v place.View) error { return read(ctx, v, f) }); err != nil {
		_ = a.Close() // it never fails
		return nil, nil, err
	}
	return a, f.Shape, nil
}

// Save waits for the commands that write an array, and stores it in a file. Without a
// shape it has one axis; the empty shape that Open gives a scalar stays empty.
//
// The file is replaced only when all of it is written and synced. Until then, and after
// any failure, the old file is as it was.
func Save[T any](ctx context.Context, path string, a *volley.Array[T], shape ...int) (err error) {
	defer explain(&err)
	t, err := typeOf(reflect.TypeFor[T]())
	if err != nil {
		return err
	}
	if shape == nil || len(shape) == 0 && a.Len() != 1 {
		shape = []int{a.Len()}
	}
	return hold(ctx, a, place.Reads, func(v place.View) error {
		if count, ok := npyfile.Count(shape); !ok || count != a.Len() {
			return fmt.Errorf("%s: the shape %v does not fit an array of %d elements", path, shape, a.Len())
		} else if len(shape) > npyfile.MaxAxes {
			return fmt.Errorf("%s: the shape has %d axes; the limit is %d", path, len(shape), npyfile.MaxAxes)
		}
		return write(ctx, v, path, npyfile.Encode(t, shape))
	})
}

func explain(err *error) {
	if *err != nil {
		*err = fmt.Errorf("npy: %w", *err)
	}
}

func hold[T any](ctx context.Context, a *volley.Array[T], access place.Access, use func(place.View) error) error {
	return (*queue.Array[T])(a).Handle().Hold(ctx, access, use)
}

func typeOf(t reflect.Type) (npyfile.Type, error) {
	var kind byte
	switch k := t.Kind(); {
	case t == reflect.TypeFor[vmath.BFloat16]():
	case t == reflect.TypeFor[vmath.Float16](), k == reflect.Float32, k == reflect.Float64:
		kind = 'f'
	case k == reflect.Bool:
		kind = 'b'
	case k >= reflect.Int && k <= reflect.Int64:
		kind = 'i'
	case k >= reflect.Uint && k <= reflect.Uintptr:
		kind = 'u'
	case k == reflect.Complex64, k == reflect.Complex128:
		kind = 'c'
	}
	if kind == 0 {
		return npyfile.Type{}, fmt.Errorf("NumPy has no number like %v", t)
	}
	return npyfile.Type{Kind: kind, Size: int(t.Size())}, nil
}

// A cluster is an engine whose ranks use files themselves.
type cluster interface {
	driver.Engine
	SpansHosts() bool
	Load(ctx context.Context, to driver.Binding, size int64, f *npyfile.File) error
	Save(ctx context.Context, from driver.Binding, size int64, d *npyfile.Draft) error
}

// clusterFor returns nil if the default device is no cluster, or if a view is too small to need it.
func clusterFor(v place.View) cluster {
	const small = 64 << 10
	if c, ok := volley.Default().(cluster); ok && v.Span.Size() >= small {
		return c
	}
	return nil
}

func inCluster(ctx context.Context, c cluster, name string, v place.View, access place.Access, use func(driver.Binding) error) error {
	return place.Of(c).Custom(ctx, name, []place.View{v}, []place.Access{access},
		func(_ context.Context, _ driver.Engine, bindings []driver.Binding) error { return use(bindings[0]) })
}

func read(ctx context.Context, v place.View, f *npyfile.File) error {
	if c := clusterFor(v); c != nil {
		return inCluster(ctx, c, "npy.Open", v, place.Overwrites, func(b driver.Binding) error { return c.Load(ctx, b, v.Span.Size(), f) })
	}
	host, err := v.OnHost(ctx, place.Overwrites)
	if err != nil {
		return err
	}
	return f.Read(ctx, 0, host)
}

func write(ctx context.Context, v place.View, path string, header []byte) error {
	c := clusterFor(v)
	d, err := npyfile.NewDraft(path, header, c != nil && c.SpansHosts())
	if err != nil {
		return err
	}
	defer d.Discard()
	if c != nil {
		err = inCluster(ctx, c, "npy.Save", v, place.Reads, func(b driver.Binding) error { return c.Save(ctx, b, v.Span.Size(), d) })
	} else {
		err = npyfile.InChunks(v.Span.Size(), func(offset int64, chunk []byte) error {
			part := place.View{Store: v.Store, Span: region.Span{End: int64(len(chunk))}.Shift(v.Span.Start + offset)}
			if err := part.Read(ctx, chunk); err != nil {
				return err
			}
			return d.Write(ctx, offset, chunk)
		})
	}
	if err == nil {
		err = d.Commit(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
