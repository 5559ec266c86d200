package opencl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/ocl"
	"github.com/volley-hpc/volley/launch"
)

// A Kernel is a __kernel function of a [Program].
//
// Volley cannot see into it. It is not checked for bounds or races, cannot be cancelled
// once it has started, and takes each of its arrays whole.
type Kernel struct {
	program *Program
	name    string
	group   []int
}

// Kernel finds a function by its name.
func (p *Program) Kernel(name string) (*Kernel, error) {
	if _, found := p.signatures[name]; !found {
		return nil, fmt.Errorf("opencl: no kernel %q; the program has: %s", name, strings.Join(slices.Sorted(maps.Keys(p.signatures)), ", "))
	}
	return &Kernel{program: p, name: name}, nil
}

// Group returns the kernel with a shape for its work-groups: one to three sizes, X first,
// which must divide those of the range. Without one the shape is the kernel's
// reqd_work_group_size, or else the driver's choice.
func (k *Kernel) Group(size ...int) *Kernel {
	return &Kernel{k.program, k.name, append([]int{}, size...)}
}

// Enqueue gives a launch to a queue of the program's device. The range is the global size, and its
// origin the global offset. The launch is ordered with the queue's other commands by its arrays.
func (k *Kernel) Enqueue(q *volley.Queue, r volley.Range, args ...Arg) volley.Event {
	c := &call{Kernel: k, args: slices.Clone(args), parameters: k.program.signatures[k.name].Parameters}
	if err := cmp.Or(r.Err(), c.setRange(r), c.checkArguments()); err != nil {
		return launch.Refuse(q, fmt.Errorf("opencl: kernel %s: %w", k.name, err))
	}
	var uses []launch.ArrayUse
	for i, arg := range args {
		if arg.space == ocl.Global {
			uses = append(uses, arg.use(c.parameters[i]))
		}
	}
	return launch.Custom(q, k.name, uses, func(ctx context.Context, e driver.Engine, bindings []driver.Binding) error {
		if e != k.program.device {
			return fmt.Errorf("opencl: kernel %s was built for %s, and the queue is on %s", k.name, k.program.device.Name(), e.Name())
		}
		if slices.Contains(c.size[:], 0) {
			return nil
		}
		if err := k.program.device.Use(ctx, func(s driver.Session) error { return c.run(s, bindings) }); err != nil {
			return fmt.Errorf("opencl: kernel %s: %w", k.name, err)
		}
		return nil
	})
}

// A call is one launch of a kernel.
type call struct {
	*Kernel
	origin, size, shape [3]int // the shape is zero if the driver chooses
	parameters          []ocl.Parameter
	args                []Arg
}

func (c *call) setRange(r volley.Range) error {
	origin, size := r.Origin(), r.Size()
	c.origin, c.size = [3]int{origin.X, origin.Y, origin.Z}, [3]int{size.X, size.Y, size.Z}
	if slices.Min(c.origin[:]) < 0 {
		return errors.New("OpenCL has no negative origins")
	}
	required := c.program.signatures[c.name].Group
	if c.shape = required; c.group != nil {
		if len(c.group) < 1 || len(c.group) > 3 || slices.Min(c.group) < 1 {
			return fmt.Errorf("a work-group needs one to three positive sizes, not %v", c.group)
		}
		c.shape = [3]int{1, 1, 1}
		copy(c.shape[:], c.group)
	}
	if required != [3]int{} && c.shape != required {
		return fmt.Errorf("it requires work-groups of %v, not %v", required, c.shape)
	}
	for axis, items := range c.shape {
		if items > 0 && c.size[axis]%items != 0 {
			return fmt.Errorf("the range, %v, is not a multiple of the work-group, %v", c.size, c.shape)
		}
	}
	return nil
}

func (c *call) checkArguments() error {
	if len(c.args) != len(c.parameters) {
		return fmt.Errorf("it takes %d arguments, not %d", len(c.parameters), len(c.args))
	}
	local, room := c.program.signatures[c.name].LocalMemory, c.program.device.Info().LocalMemory
	for i, arg := range c.args {
		p := c.parameters[i]
		if err := arg.suits(p); err != nil {
			return fmt.Errorf("argument %d, %s %s: %w", i+1, p.Type, p.Name, err)
		}
		if local += min(arg.local, room+1); local > room {
			return fmt.Errorf("it needs more than the device's %d bytes of local memory", room)
		}
	}
	return nil
}

func (c *call) run(s driver.Session, bindings []driver.Binding) error {
	built, err := c.program.in(s)
	if err != nil {
		return err
	}
	f, err := built.Function(c.name)
	if err != nil {
		return err
	}
	w, err := c.windows(bindings)
	if err != nil {
		return err
	}
	defer w.free()
	return c.program.withStream(s, func(stream driver.Stream) error {
		err := w.open(s, stream)
		if err == nil {
			err = ocl.LaunchRange(stream, f, c.origin, c.size, c.shape, c.arguments(w))
		}
		if err == nil {
			err = w.writeBack(stream)
		}
		return errors.Join(err, stream.Wait())
	})
}

func (c *call) arguments(w windows) []driver.Arg {
	args := make([]driver.Arg, len(c.args))
	for i, arg := range c.args {
		args[i] = driver.Arg{Value: arg.value, Local: arg.local}
		if arg.space == ocl.Global {
			args[i].Memory = w.of[i].memory
		}
	}
	return args
}
