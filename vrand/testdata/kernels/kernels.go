// Package kernels calls vrand from a kernel. Its launcher is generated when it is tested.
package kernels

import (
	"github.com/volley-hpc/volley"
	"github.com/volley-hpc/volley/vrand"
)

type draws struct {
	Uniform32, Walk     float32
	Uniform64, Normal64 float64
	Steps               int
	Last                uint32
}

// draw takes a different number of words in each item.
//
//volley:kernel
func draw(it volley.Item, seed uint64, out []draws) {
	r := vrand.New(seed, it.X)
	d := draws{Uniform32: r.Float32(), Uniform64: r.Float64(), Steps: r.IntN(9)}
	for range d.Steps {
		d.Walk += r.NormFloat32()
	}
	d.Normal64, d.Last = r.NormFloat64()-r.NormFloat64(), r.Uint32()
	out[it.X] = d
}
