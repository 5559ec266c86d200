package frontend

import (
	"cmp"
	"go/types"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// The most bytes in each space.
const (
	maxLocalBytes   = 1 << 20
	maxPrivateBytes = 64 << 10
)

// firstScratch numbers the first Local or Private buffer until the Global ones are all known.
const firstScratch = 1 << 30

// newMemory returns the region of a Local or Private variable.
func (l *lowerer) newMemory(name string, space ir.Space, s *shape) *region {
	r := l.newRegion(bufferRegion, name)
	r.space, r.holds, r.buffer, r.isArray = space, s, -1, true
	return r
}

// source returns the region whose buffer r reads.
func (r *region) source() *region {
	if r.lender != nil {
		return r.lender
	}
	return r
}

// bufferOf returns the number of a buffer that is about to be accessed.
func (l *lowerer) bufferOf(accessed *region) int {
	r := accessed.source()
	switch byteType := types.Typ[types.Byte]; {
	case r.buffer >= 0:
	case r.space != ir.Global:
		r.buffer = l.addScratch(r)
	case r.holds != nil:
		r.buffer = l.addBuffer(l.addArg(r.name, Arg{Type: types.NewSlice(byteType), Param: r.field, Bytes: true}), byteType)
	default:
		r.buffer = l.addBuffer(l.addArg(r.name, Arg{Type: stringType, Param: -1, Text: r.text}), byteType)
	}
	if s := cmp.Or(accessed.holds, accessed.table); s != nil && accessed.space != ir.Local {
		if l.boxesIn[r.buffer] == nil {
			l.boxesIn[r.buffer] = map[arrayClass]bool{}
		}
		l.boxesIn[r.buffer][s.class()] = true
	}
	return r.buffer
}

func (l *lowerer) addScratch(r *region) int {
	s, left := r.holds, map[ir.Space]int{ir.Local: maxLocalBytes, ir.Private: maxPrivateBytes}[r.space]
	for _, b := range l.scratch {
		if b.Space == r.space {
			left -= b.Count * b.ElemSize
		}
	}
	switch {
	case s.size >= 0 && s.size <= left:
	case r.space == ir.Local:
		l.abandon("%s does not fit in local memory: the limit is %d KiB for a work-group; use smaller groups, or a slice", r.name, maxLocalBytes>>10)
	case !l.boxing.trial || s.numbers > maxMiddling:
		l.abandon("%s does not fit in private memory: the limit is %d KiB for an item, copies included; keep the data in a slice", r.name, maxPrivateBytes>>10)
	}
	l.scratch = append(l.scratch, ir.Buffer{Name: r.name, Space: r.space, ElemSize: s.align, Count: s.size / s.align})
	return firstScratch + len(l.scratch) - 1
}

// placeScratch puts the Local and Private buffers in the kernel's table, after the Global ones.
func (l *lowerer) placeScratch(bodies ...[]*ir.Node) {
	k := l.kernel.IR
	shift := uint64(firstScratch - len(k.Buffers))
	for _, body := range bodies {
		ir.Walk(body, func(n *ir.Node) {
			if n.Op.IsAccess() && n.Imm >= firstScratch {
				n.Imm -= shift
			}
		})
	}
	for buffer, classes := range l.boxesIn {
		if buffer >= firstScratch {
			l.boxesIn[buffer-int(shift)] = classes
		}
	}
	k.Buffers = append(k.Buffers, l.scratch...)
}

// isShared reports whether another region may be the same memory as r.
func (r *region) isShared() bool {
	return r.kind == bufferRegion && r.space == ir.Global && r.text == "" && r.holds == nil && r.buffer >= 0
}

// byteAddress returns a number for a place, such that places which overlap are
// their true distance apart. Unless exact, that holds only within one region.
func (l *lowerer) byteAddress(p place, exact bool) *ir.Node {
	const regionBits = 40
	start := l.dispatch(p.selector, l.shapeOf(intType), func(ts targets) value {
		r := ts[0].region.source()
		if !exact || !r.isShared() {
			return valueOf(l.Int(ir.I64, int64(r.id)<<regionBits))
		}
		if b := l.kernel.IR.Buffers[r.buffer]; r.address == nil {
			r.address = l.newScalar(argPart{"the address of " + b.Name, b.Offset, b.Path}, ir.I64).node()
		}
		return valueOf(r.address)
	})
	return l.plus(start.node(), l.times(p.offset, p.shape.align))
}
