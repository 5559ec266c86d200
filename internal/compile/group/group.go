// Package group turns a kernel with work-groups into one that describes a whole
// group, for devices that have no barriers of their own.
//
// An analysis finds the values that differ between a group's items, and where the
// items part and meet again (uniform.go). Control flow that they take together,
// and that holds a barrier, stays as it is, and each stretch between becomes an
// Each (split.go). A value that a later stretch needs is computed again, or kept
// in local memory (carry.go), as are private arrays (memory.go).
package group

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// maxBytes bounds a group's local memory, with all that its items keep across barriers.
const maxBytes = 16 << 20

// Split returns the OfGroups form of an optimised kernel that has work-groups and
// no reduction. The tables only grow. A refusal is an *ir.Error.
func Split(k *ir.Kernel) (*ir.Kernel, error) {
	flow, err := analyze(k)
	if err != nil {
		return nil, err
	}
	s := newSplitter(k, flow)
	out := s.kernel
	body := s.Body(func() { s.body(k.Func.Body) })
	body = s.keepPrivate(body)
	out.Func = &ir.Func{Body: append(s.Body(func() { s.zeroLocal(k, body) }), body...)}

	bytes := 0
	for _, b := range out.Buffers {
		if b.Space == ir.Local {
			bytes += b.Count * b.ElemSize
		}
	}
	if bytes > maxBytes {
		return nil, &ir.Error{Pos: k.Pos, Message: fmt.Sprintf(
			"a work-group keeps too much across its barriers: the limit is %d MiB; use smaller groups or smaller private arrays", maxBytes>>20)}
	}
	return out, nil
}
