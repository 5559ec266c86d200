// Package access describes the memory accesses of a kernel as a footprint.
//
// A first pass notes what is known on the way to each access (path.go). Indexes
// and that knowledge are then translated into shared terms (value.go,
// condition.go), one record for each access (record.go). Records that differ
// only by a constant are merged, and the rest laid out as a table (table.go).
// Stores that are sure to happen are marked (certain.go).
package access

import (
	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A translator makes the terms of one kernel.
type translator struct {
	terms
	paths
	kernel     *ir.Kernel
	polys      poly.Reader
	values     map[*ir.Node]*term
	conditions map[claim]*term
	facts      map[*fact]*term
	loops      map[*ir.Node]*loop
	unbounded  []*loop // whose trips have no condition yet
	inevitable map[target]bool
}

// Footprint returns the footprint of an optimised kernel in its Global buffers,
// which must come first.
func Footprint(k *ir.Kernel) *footprint.Footprint {
	t := translator{
		terms:      terms{},
		paths:      findPaths(k),
		kernel:     k,
		polys:      poly.Reader{},
		values:     map[*ir.Node]*term{},
		conditions: map[claim]*term{},
		facts:      map[*fact]*term{},
		loops:      map[*ir.Node]*loop{},
	}
	t.findInevitable()
	byBuffer := make([][]record, len(k.Buffers))
	for _, a := range t.accesses {
		if k.Buffers[a.node.Imm].Space == ir.Global {
			byBuffer[a.node.Imm] = append(byBuffer[a.node.Imm], t.record(a))
		}
	}
	t.boundLoops()
	table := newTable()
	for i, records := range byBuffer {
		if k.Buffers[i].Space == ir.Global {
			table.add(t.merge(records), k.Buffers[i].ElemSize)
		}
	}
	return &table.Footprint
}
