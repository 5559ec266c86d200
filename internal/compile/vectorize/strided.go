package vectorize

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Accesses a few elements apart, such as to one field of a struct or one channel
// of a pixel, move whole registers and shuffle them. The registers lie between
// the gang's first element and its last, and so within the slice.

const maxShuffledStride = 8

// shuffled is the shape of the registers that Permute works on for an access.
func (a access) shuffled() machine.Shape {
	t := a.typ
	if t.Size() < 4 {
		t = ir.I32
	}
	return machine.Shape{Type: t, Lanes: a.target.VectorBytes() / t.Size()}
}

// shuffles reports whether the access is strided closely enough.
func (a access) shuffles() bool {
	return a.scattered == nil && a.stride != 0 && a.stride != 1 && max(a.stride, -a.stride) <= maxShuffledStride &&
		a.size.Lanes >= a.shuffled().Lanes && a.shuffled().Lanes*a.typ.Size() >= 8
}

// packed returns the integer type that holds a stride's worth of small elements, if there is one.
func (a access) packed() (ir.Type, bool) {
	bytes := int(a.stride) * a.typ.Size()
	if a.typ.Size() > 2 || bytes != 2 && bytes != 4 && bytes != 8 {
		return ir.Void, false
	}
	return ir.IntOfSize(bytes), true
}

// windows returns the offsets of the registers that cover the elements from lo to hi.
func windows(lo, hi, lanes int) (starts []int) {
	for start := lo; start <= hi; start += lanes {
		starts = append(starts, min(start, hi+1-lanes))
	}
	return starts
}

// span returns the least and greatest offset among count lanes from first.
func (a access) span(first, count int) (lo, hi int) {
	x, y := first*int(a.stride), (first+count-1)*int(a.stride)
	return min(x, y), max(x, y)
}

func (a access) loadStrided() value {
	var v bundle
	if t, ok := a.packed(); ok && a.size.Lanes*t.Size() >= 32 {
		v = a.loadPacked(t)
	} else {
		v = a.loadPermuted()
	}
	if v.each.Type == a.typ {
		return value{lanes: v}
	}
	return value{lanes: a.convert(ir.Trunc, a.typ, v), roomy: v}
}

// loadPacked loads lanes of type t that end in the wanted elements. The first
// register's lanes start with them instead, so as not to reach before the slice.
func (a access) loadPacked(t ir.Type) bundle {
	at, spare := a.at(a.first), t.Size()-a.typ.Size()
	v := bundle{each: machine.Shape{Type: t, Lanes: min(a.size.Lanes/2, a.target.VectorBytes()/t.Size())}}
	v.regs = append(v.regs, a.e.Op(ir.And, v.each, a.e.Load(v.each, at, 0), a.e.Const(v.each, 1<<a.typ.Bits()-1)))
	for offset := v.each.Bytes(); v.lanes() < a.size.Lanes; offset += v.each.Bytes() {
		v.regs = append(v.regs, a.e.Op(ir.ShrU, v.each, a.e.Load(v.each, at.Plus(offset-spare), 0), a.e.Const(v.each, uint64(8*spare))))
	}
	return a.concat(v)
}

func (a access) loadPermuted() bundle {
	at := a.at(a.first)
	return a.build(a.whole(a.shuffled().Type), func(each machine.Shape, i int) (out reg) {
		lo, hi := a.span(i*each.Lanes, each.Lanes)
		for _, start := range windows(lo, hi, each.Lanes) {
			from := make([]int, each.Lanes)
			for lane := range from {
				if from[lane] = (i*each.Lanes+lane)*int(a.stride) - start; from[lane] >= each.Lanes {
					from[lane] = -1
				}
			}
			if window := at.Plus(start * a.typ.Size()); each.Type == a.typ {
				out = a.e.Permute(each, a.e.Load(each, window, 0), from, out)
			} else {
				out = a.e.Permute(each, a.e.LoadExtended(ir.ZeroExt, each, a.typ, window), from, out)
			}
		}
		return out
	})
}

// storeStrided stores value j of fields at each lane's index plus j. Unless
// they fill the stride, the target must have masked stores.
func (a access) storeStrided(fields []*ir.Node) {
	if t, ok := a.packed(); ok {
		a.storePacked(t, fields)
		return
	}
	at, each := a.at(a.first), a.shuffled()
	values := make([]bundle, len(fields))
	for j, field := range fields {
		values[j] = a.widened(field, each.Type)
	}
	for i := range values[0].regs {
		lo, hi := a.span(i*each.Lanes, each.Lanes)
		for _, start := range windows(lo, hi+len(fields)-1, each.Lanes) {
			var out reg
			filled := make([]uint64, each.Lanes)
			for j, v := range values {
				from := slices.Repeat([]int{-1}, each.Lanes)
				for lane := range from {
					if to := (i*each.Lanes+lane)*int(a.stride) + j - start; to >= 0 && to < each.Lanes {
						from[to], filled[to] = lane, 1
					}
				}
				out = a.e.Permute(each, v.regs[i], from, out)
			}
			window := bundle{each, []reg{out}}
			if each.Type != a.typ {
				window = a.convert(ir.Trunc, a.typ, window)
			}
			a.storeFilled(window, at.Plus(start*a.typ.Size()), filled)
		}
	}
}

// widened returns a stored value in lanes of type t, with any upper bits.
func (a access) widened(n *ir.Node, t ir.Type) bundle {
	if t == a.typ {
		return a.vector(n, a.row, t)
	}
	if n.Op == ir.Trunc && n.Args[0].Type >= t && a.spread(n.Args[0]).varying {
		return a.vector(n.Args[0], a.row, t)
	}
	return a.convert(ir.ZeroExt, t, a.vector(n, a.row, a.typ))
}

func (a access) storePacked(t ir.Type, fields []*ir.Node) {
	v := a.widened(fields[0], t)
	for j, field := range fields[1:] {
		bits := uint64((j + 1) * a.typ.Bits())
		kept := a.apply(ir.And, v, a.constant(a.whole(t), 1<<bits-1))
		v = a.apply(ir.Or, kept, a.apply(ir.Shl, a.widened(field, t), a.constant(a.whole(t), bits)))
	}
	v = retyped(v, a.typ)
	filled := make([]uint64, v.each.Lanes)
	for lane := range filled {
		if lane%int(a.stride) < len(fields) {
			filled[lane] = 1
		}
	}
	for i, r := range v.regs {
		a.storeFilled(bundle{v.each, []reg{r}}, a.at(a.first).Plus(i*v.each.Bytes()), filled)
	}
}

// storeFilled stores the lanes of one register for which filled is not zero.
func (a access) storeFilled(v bundle, at machine.Address, filled []uint64) {
	var mask bundle
	if s := v.each.AsMask(); slices.Contains(filled, 0) {
		flags := machine.Shape{Type: s.Type, Lanes: s.Lanes}
		mask = bundle{s, []reg{a.e.Compare(ir.Lt, flags, a.e.Const(flags, 0), a.e.Table(flags, filled))}}
	}
	a.storeRun(v, at, mask)
}

// interleave merges stores that together fill their stride, with only arithmetic
// between them. It reports whether it has taken care of the first node of rest.
func (g *gang) interleave(rest []*ir.Node) bool {
	n := rest[0]
	if _, planned := g.postponed[n]; !planned && g.active == nil && g.spread(n.Args[0]).stride > 1 {
		g.planInterleaving(rest)
	}
	stores, planned := g.postponed[n]
	for row := 0; row < g.size.Rows && stores != nil; row++ {
		var fields []*ir.Node
		for _, store := range stores {
			fields = append(fields, store.Args[1])
		}
		g.access(stores[0], row).storeStrided(fields)
	}
	delete(g.postponed, n)
	return planned
}

func (g *gang) planInterleaving(rest []*ir.Node) {
	first := g.access(rest[0], 0)
	if !first.shuffles() || first.space == ir.Private {
		return
	}
	offset := func(store *ir.Node) int {
		_, offset := ir.SplitOffset(store.Args[0])
		return int(offset)
	}
	base, _ := ir.SplitOffset(rest[0].Args[0])
	var stores []*ir.Node
	for _, n := range rest {
		if n.Op.IsPure() {
			continue
		}
		if n.Op != ir.Store || n.Imm != rest[0].Imm || n.Accessed() != first.typ {
			return
		}
		if other, _ := ir.SplitOffset(n.Args[0]); other != base {
			return
		}
		if stores = append(stores, n); len(stores) == int(first.stride) {
			break
		}
	}
	last := ir.Last(stores)
	slices.SortFunc(stores, func(a, b *ir.Node) int { return cmp.Compare(offset(a), offset(b)) })
	for j, store := range stores {
		if offset(store) != offset(stores[0])+j {
			return
		}
	}
	for _, store := range stores {
		g.postponed[store] = nil
	}
	g.postponed[last] = stores
}
