// Package place runs launches on devices that have memories of their own.
package place

import (
	"context"
	"unsafe"

	"github.com/volley-hpc/volley/driver"
)

// Run is [driver.Device.Run] for an engine: it runs a launch whose buffers are in
// the host's memory.
func Run(ctx context.Context, e driver.Engine, l *driver.Launch) error {
	k := l.Kernel
	if err := e.Supports(k); err != nil {
		return err
	}
	j := &driver.Job{Kernel: k, Origin: l.Origin, Size: l.Size, Part: driver.Box{Max: l.Size}, Args: k.Blocks.Clone(l.Args)}
	defer k.Blocks.Release(j.Args)
	j.Bindings = make([]driver.Binding, len(k.Buffers))
	for i := range k.Buffers {
		host := k.Buffers[i].Bytes(j.Args)
		if len(host) == 0 {
			continue
		}
		m, err := e.Alloc(int64(len(host)))
		if err != nil {
			return err
		}
		defer m.Free()
		j.Bindings[i].Memory = m
		if err := m.Write(ctx, 0, host); err != nil {
			return err
		}
	}
	r := k.Reduction
	if r != nil {
		if j.Grain = (driver.Grain{Width: l.Size[0], Rows: l.Rows()}); r.AlongX {
			j.Grain.Rows = 1
		}
		j.Totals = make([]byte, j.Grain.Count(j.Part)*int(r.TotalSize))
	}
	wait, err := e.Start(ctx, j)
	if err == nil {
		err = wait()
	}
	for i, b := range j.Bindings {
		if err == nil && b.Memory != nil && k.Buffers[i].Use&driver.Written != 0 {
			err = b.Memory.Read(ctx, 0, k.Buffers[i].Bytes(j.Args))
		}
	}
	if err != nil || r == nil {
		return err
	}
	if r.Convert == nil {
		copy(unsafe.Slice((*byte)(l.Results), len(j.Totals)), j.Totals)
		return nil
	}
	for i := range uintptr(j.Grain.Count(j.Part)) {
		r.Convert(unsafe.Add(l.Results, i*r.ResultSize), unsafe.Pointer(&j.Totals[i*r.TotalSize]), l)
	}
	return nil
}
