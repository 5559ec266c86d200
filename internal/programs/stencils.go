package programs

import (
	"context"

	"github.com/volley-hpc/volley"
)

// Jacobi2D relaxes the interior of a into b and then that of b into a, steps times.
func Jacobi2D(ctx context.Context, d volley.Device, steps int, a, b Matrix[float64]) error {
	interior := volley.Over(max(a.Cols-2, 0), max(a.Rows-2, 0)).From(1, 1).On(d)
	for range 2 * steps {
		if err := relaxKernel.Run(ctx, interior, a, b); err != nil {
			return err
		}
		a, b = b, a
	}
	return nil
}

//volley:kernel
func relax(it volley.Item, src, dst Matrix[float64]) {
	above, row, below := src.Row(it.Y-1), src.Row(it.Y), src.Row(it.Y+1)
	j := it.X
	dst.Row(it.Y)[j] = 0.2 * (row[j] + row[j-1] + row[j+1] + above[j] + below[j])
}

// Fields is an electromagnetic wave in a plane, on a staggered grid.
type Fields struct{ Ex, Ey, Hz Matrix[float64] }

// Fdtd2D advances the fields one step for each value of source, which drives the first row.
func Fdtd2D(ctx context.Context, d volley.Device, f *Fields, source []float64) error {
	w, h := f.Hz.Cols, f.Hz.Rows
	for _, drive := range source {
		if err := electricKernel.Run(ctx, volley.Over(w, h).On(d), f, drive); err != nil {
			return err
		}
		if err := magneticKernel.Run(ctx, volley.Over(w-1, h-1).On(d), f); err != nil {
			return err
		}
	}
	return nil
}

//volley:kernel
func electric(it volley.Item, f *Fields, drive float64) {
	i, j := it.Y, it.X
	if i == 0 {
		f.Ey.Set(i, j, drive)
	} else {
		f.Ey.Set(i, j, f.Ey.At(i, j)-0.5*(f.Hz.At(i, j)-f.Hz.At(i-1, j)))
	}
	if j > 0 {
		f.Ex.Set(i, j, f.Ex.At(i, j)-0.5*(f.Hz.At(i, j)-f.Hz.At(i, j-1)))
	}
}

//volley:kernel
func magnetic(it volley.Item, f *Fields) {
	i, j := it.Y, it.X
	f.Hz.Row(i)[j] -= 0.7 * (f.Ex.At(i, j+1) - f.Ex.At(i, j) + f.Ey.At(i+1, j) - f.Ey.At(i, j))
}

// A Chip says how heat moves through a die: the conductances between cells along
// each axis and to the air, and the rise in temperature for a unit of power in one step.
type Chip struct{ AlongX, AlongY, ToAir, Ambient, Rise float32 }

// Hotspot advances the temperature of each cell of a chip, whose edges are insulated.
func Hotspot(ctx context.Context, d volley.Device, chip Chip, steps int, power, temperature Matrix[float32]) error {
	now, next := temperature, NewMatrix[float32](power.Rows, power.Cols)
	for range steps {
		if err := hotspotKernel.Run(ctx, volley.Over(now.Cols, now.Rows).On(d), chip, power, now, next); err != nil {
			return err
		}
		now, next = next, now
	}
	copy(temperature.Data, now.Data)
	return nil
}

//volley:kernel
func hotspot(it volley.Item, chip Chip, power, now, next Matrix[float32]) {
	at := func(dx, dy int) float32 {
		return now.At(min(max(it.Y+dy, 0), now.Rows-1), min(max(it.X+dx, 0), now.Cols-1))
	}
	t := at(0, 0)
	flow := power.At(it.Y, it.X)
	flow += chip.AlongX * (at(-1, 0) + at(1, 0) - 2*t)
	flow += chip.AlongY * (at(0, -1) + at(0, 1) - 2*t)
	flow += chip.ToAir * (chip.Ambient - t)
	next.Set(it.Y, it.X, t+chip.Rise*flow)
}
