package cgen

import (
	"fmt"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// controlBytes is the start of a group's local memory, which AGREE and BROADCAST use.
const controlBytes = 16

// A layout says how a kernel's buffers lie in a device's memory.
type layout struct {
	// accessed holds the types as which each buffer is touched.
	accessed []map[ir.Type]bool
	offsets  map[int]int // of the Local buffers
	// unshared holds the buffers in which no update can meet another item's.
	unshared map[int]bool
	// ordered is set if items may pass data to each other, and signal so with atomics.
	ordered bool
}

func (u *unit) layOut(general, fast *ir.Func) {
	k := u.kernel
	bodies := slices.Concat(general.Body, fast.Body)
	if k.Reduction != nil {
		bodies = append(bodies, k.Reduction.Combine.Body...)
	}
	u.accessed, u.offsets = make([]map[ir.Type]bool, len(k.Buffers)), map[int]int{}
	u.unshared = map[int]bool{}
	for i := range u.accessed {
		u.accessed[i] = map[ir.Type]bool{}
	}
	ir.Walk(bodies, func(n *ir.Node) {
		if n.Op.IsAccess() {
			u.accessed[n.Imm][n.Accessed()] = true
		}
	})
	if k.Group != [3]int{} {
		u.text.LocalMemory = controlBytes
	}
	for i, b := range k.Buffers {
		switch size := (b.Count*b.ElemSize + 15) &^ 15; {
		case i == u.totals:
		case b.Space == ir.Global:
			u.text.Buffers++
		case len(u.accessed[i]) == 0:
		case b.Space == ir.Local:
			u.offsets[i], u.unshared[i] = u.text.LocalMemory, k.OfGroups || u.ownsElements(bodies, i)
			u.text.LocalMemory += size
		default:
			u.unshared[i] = true
			u.text.PrivateMemory += size
		}
	}
	u.ordered = u.mayCommunicate(general.Body)
	if k.Group == [3]int{} {
		u.chooseCopies(general.Body)
	}
}

// mayCommunicate reports whether the order of an item's atomics, among its other
// accesses, could show. It cannot where one atomic only hands out places to store to.
func (u *unit) mayCommunicate(body []*ir.Node) bool {
	atomics, fences := 0, false
	loaded, stored := map[uint64]bool{}, map[uint64]bool{}
	ir.Walk(body, func(n *ir.Node) {
		switch {
		case n.Op == ir.Fence:
			fences = true
		case !u.isShared(n):
		case n.Op == ir.Atomic:
			atomics++
		case n.Op == ir.Load:
			loaded[n.Imm] = true
		default:
			stored[n.Imm] = true
		}
	})
	for buffer := range loaded {
		if stored[buffer] && atomics > 0 {
			return true
		}
	}
	return fences || atomics > 1
}

// isShared reports whether n touches memory that other items can.
func (u *unit) isShared(n *ir.Node) bool {
	return n.Op.IsAccess() && int(n.Imm) != u.totals && u.kernel.Buffers[n.Imm].Space != ir.Private &&
		(u.kernel.Buffers[n.Imm].Space == ir.Global || !u.kernel.OfGroups)
}

// chooseCopies finds the buffers that items may share, and that all accumulate in one way.
func (u *unit) chooseCopies(body []*ir.Node) {
	merges, scattered := map[int][]update{}, map[int]bool{}
	ir.Walk(body, func(n *ir.Node) {
		if b := int(n.Imm); n.Op == ir.Accumulate {
			merges[b] = slices.Compact(append(merges[b], updateOf(n).merge()))
			scattered[b] = scattered[b] || !u.isByX(n)
		}
	})
	list := "#define COPIES(X)"
	for b := range u.text.Buffers {
		if scattered[b] && len(merges[b]) == 1 {
			list += fmt.Sprintf(" X(%d,%d,%s,%s)", len(u.text.Copies), b, u.define(merges[b][0]), u.typeName(merges[b][0].typ))
			u.text.Copies, u.definitions["COPIES"] = append(u.text.Copies, b), list
			u.text.CopiedSizes = append(u.text.CopiedSizes, merges[b][0].typ.Size())
		}
	}
}

// isByX reports whether an access is to the element that has the item's X for its index.
func (u *unit) isByX(n *ir.Node) bool {
	index := n.Args[0]
	return index.Op == ir.Item && index.Imm == 0 && n.Accessed().Size() == u.kernel.Buffers[n.Imm].ElemSize
}

// storedAs returns the type in memory. A float goes as an integer where the same bytes
// may also be touched as one, since C assumes that they are not.
func (u *unit) storedAs(buffer int, t ir.Type) ir.Type {
	if bits := ir.IntOfSize(t.Size()); u.accessed[buffer][bits] {
		return bits
	}
	return t
}

func (u *unit) declarePrivate(buffers []int) (text string) {
	for _, i := range buffers {
		widest := ir.I8
		for t := range u.accessed[i] {
			if t = u.storedAs(i, t); t.Size() > widest.Size() {
				widest = t
			}
		}
		b := u.kernel.Buffers[i]
		text += fmt.Sprintf("%s p%d[%d];", u.typeName(widest), i, max((b.Count*b.ElemSize+widest.Size()-1)/widest.Size(), 1))
	}
	return text
}

// pointer returns a buffer as an array of type t.
func (w *writer) pointer(buffer int, t ir.Type) string {
	switch name := w.typeName(t); w.kernel.Buffers[buffer].Space {
	case ir.Global:
		return fmt.Sprintf("G(%s,%d)", name, buffer)
	case ir.Local:
		return fmt.Sprintf("L(%s,%d)", name, w.offsets[buffer])
	default:
		if !slices.Contains(w.private, buffer) {
			w.private = append(w.private, buffer)
		}
		return fmt.Sprintf("P(%s,%d)", name, buffer)
	}
}

func (w *writer) access(n *ir.Node) {
	buffer, t := int(n.Imm), n.Accessed()
	switch {
	case buffer == w.totals:
		w.storeTotal(n)
		return
	case n.Op == ir.Accumulate, n.Op == ir.Atomic:
		w.update(n)
		return
	}
	if n.Op == ir.Store && n.Args[1].IsConst(0) && w.kernel.OfGroups && w.kernel.Buffers[buffer].Space == ir.Local {
		// A group clears its memory in units that need not be the fields.
		w.printf("L(any_%s,%d)[%s]=0;", w.typeName(t), w.offsets[buffer], w.bare(n.Args[0]))
		return
	}
	stored := w.storedAs(buffer, t)
	element := w.pointer(buffer, stored) + "[" + w.bare(n.Args[0]) + "]"
	if w.ordered && w.kernel.Buffers[buffer].Space == ir.Global { // past any cache that other groups do not see
		element = fmt.Sprintf("*(volatile GLOBAL %s*)&%s", w.typeName(stored), element)
	}
	switch {
	case n.Op == ir.Load && stored != t:
		w.assign(n, "to_"+w.typeName(t)+"("+element+")")
	case n.Op == ir.Load:
		w.assign(n, element)
	case stored != t:
		w.printf("%s=bits_%s(%s);", element, w.typeName(t), w.bare(n.Args[1]))
	default:
		w.printf("%s=%s;", element, w.bare(n.Args[1]))
	}
}
