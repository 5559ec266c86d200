package launch

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
)

// Registered is a *Kernel of any types.
type Registered interface {
	id() string
	handle() *Handle
	run(ctx context.Context, r *volley.Range, args []reflect.Value) (reflect.Value, error)
	combine(a, b reflect.Value) reflect.Value
	prepared() *prepared
}

var registry struct {
	sync.Mutex
	kernels []Registered
}

// Register lets a package's kernels be found by name. Generated code calls it from init.
func Register(kernels ...Registered) {
	registry.Lock()
	defer registry.Unlock()
	registry.kernels = append(registry.kernels, kernels...)
}

func registered() []Registered {
	registry.Lock()
	defer registry.Unlock()
	return slices.Clip(registry.kernels)
}

// A Handle is a kernel that was found while the program runs.
type Handle struct {
	// ID is the package's import path, a dot and Name, which is the launcher's less "Kernel".
	ID, Name string
	Params   []Param      // those that a caller passes
	Result   reflect.Type // nil if there is none
	AlongX   bool
	// Obstacle says why the kernel cannot run on a table that is cut between any rows, or is empty.
	Obstacle string

	kernel Registered
}

// A Param is a parameter of a kernel.
type Param struct {
	Name string
	Type reflect.Type
	// Use is that of a slice or a string. Input is set for a slice that may be read before it is written.
	Use   driver.Use
	Input bool

	field int
}

// Kernels returns all the kernels that the program links, in order of ID.
func Kernels() []*Handle {
	var handles []*Handle
	for _, k := range registered() {
		handles = append(handles, k.handle())
	}
	slices.SortFunc(handles, func(a, b *Handle) int { return strings.Compare(a.ID, b.ID) })
	return handles
}

// Find returns the kernel with an ID, or the only one whose ID ends in a name, as "dot" or "blas.dot".
func Find(name string) (*Handle, error) {
	var matches []Registered
	for _, k := range registered() {
		if id := k.id(); id == name {
			return k.handle(), nil
		} else if strings.HasSuffix(id, "."+name) || strings.HasSuffix(id, "/"+name) {
			matches = append(matches, k)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0].handle(), nil
	case len(matches) > 1:
		return nil, fmt.Errorf("kernel name %q is ambiguous; it may be %s", name, listIDs(matches))
	}
	return nil, fmt.Errorf("no kernel %q; this program has %s", name, listIDs(registered()))
}

func listIDs(kernels []Registered) string {
	if len(kernels) == 0 {
		return "none"
	}
	var ids []string
	for _, k := range kernels {
		ids = append(ids, k.id())
	}
	slices.Sort(ids)
	return strings.Join(ids, ", ")
}

// Kernel returns what devices know of the kernel. It fails if the generated code is stale.
func (h *Handle) Kernel() (*driver.Kernel, error) {
	p := h.kernel.prepared()
	if p.stale != nil {
		return nil, p.explain(p.stale)
	}
	return &p.kernel, nil
}

// Run launches the kernel with a value for each of its Params, and if it is AlongX a last one for dst.
// The result is the zero Value unless the launch has one.
func (h *Handle) Run(ctx context.Context, r volley.Range, args []reflect.Value) (reflect.Value, error) {
	count := len(h.Params)
	if h.AlongX {
		count++
	}
	if len(args) != count {
		return reflect.Value{}, fmt.Errorf("volley: kernel %s takes %d arguments, not %d", h.Name, count, len(args))
	}
	for i, arg := range args {
		p := Param{Name: "dst"}
		if i < len(h.Params) {
			p = h.Params[i]
		} else {
			p.Type = reflect.SliceOf(h.Result)
		}
		if !arg.IsValid() || !arg.Type().AssignableTo(p.Type) {
			return reflect.Value{}, fmt.Errorf("volley: kernel %s: %s must be a %v", h.Name, p.Name, p.Type)
		}
	}
	return h.kernel.run(ctx, &r, args)
}

// Combine merges the results of two launches that had items, as the kernel's reduce= directive does.
func (h *Handle) Combine(a, b reflect.Value) reflect.Value { return h.kernel.combine(a, b) }

func (k *Kernel[A, R]) id() string { return k.Compiled.Package + "." + k.Compiled.Launcher }

func (k *Kernel[A, R]) handle() *Handle {
	k.handleOnce.Do(func() {
		c := &k.Compiled
		h := &Handle{ID: k.id(), Name: c.Launcher, AlongX: c.AlongX, Obstacle: c.Obstacle, kernel: k}
		if k.Body.merge != nil {
			h.Result = reflect.TypeFor[R]()
		}
		for i, name := range c.Params {
			p := Param{Name: name, Type: reflect.TypeFor[A]().Field(i).Type, Input: slices.Contains(c.Inputs, i), field: i}
			for _, b := range c.Buffers {
				if slices.Equal(b.Field.Path, []int{i}) {
					p.Use = b.Use
				}
			}
			if name != "" {
				h.Params = append(h.Params, p)
			}
		}
		k.found = h
	})
	return k.found
}

func (k *Kernel[A, R]) run(ctx context.Context, r *volley.Range, values []reflect.Value) (reflect.Value, error) {
	h, args := k.handle(), new(A)
	for i, p := range h.Params {
		field := reflect.ValueOf(args).Elem().Field(p.field)
		reflect.NewAt(p.Type, unsafe.Pointer(field.UnsafeAddr())).Elem().Set(values[i])
	}
	if k.Hidden != nil && !k.Hidden(args) {
		k = k.AsGo()
	}
	if h.AlongX {
		var dst []R
		reflect.ValueOf(&dst).Elem().Set(values[len(h.Params)])
		return reflect.Value{}, k.RunRows(ctx, r, args, dst)
	}
	result, err := k.Run(ctx, r, args)
	if err != nil || h.Result == nil {
		return reflect.Value{}, err
	}
	return reflect.ValueOf(&result).Elem(), nil
}

func (k *Kernel[A, R]) combine(a, b reflect.Value) reflect.Value {
	result := k.Body.merge(a.Interface().(R), b.Interface().(R))
	return reflect.ValueOf(&result).Elem()
}
