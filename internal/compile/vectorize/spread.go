package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// maxStride keeps a gang's span of an affine value far from overflow.
const maxStride = 1 << 20

// A spread says how a value differs between the items of a gang.
type spread struct {
	// Along X it is varying, or else it grows by stride from lane to lane: it is
	// affine, and uniform if stride is zero.
	varying bool
	stride  int64
	perRow  bool
}

func (s spread) uniform() bool { return !s.varying && s.stride == 0 }

// splits reports whether a condition can send a gang's items different ways.
func (s spread) splits() bool { return !s.uniform() || s.perRow }

func (s spread) join(t spread) spread {
	if s.varying || t.varying || s.stride != t.stride {
		return spread{varying: true, perRow: s.perRow || t.perRow}
	}
	return spread{stride: s.stride, perRow: s.perRow || t.perRow}
}

// A layout is a function, and how a gang of some size holds its values.
type layout struct {
	*ir.Func
	of      *ir.Kernel
	size    Gang
	breaks  map[*ir.Node][]*ir.Node
	ranges  opt.Ranges
	sums    *opt.Sums
	spreads map[*ir.Node]spread
	// A construct is divergent if items may reach its end at different times. It
	// leaks if some may leave it for a construct further out.
	divergent, leaks map[*ir.Node]bool
	changed          bool

	widths     map[*ir.Node]int // bytes in each lane of a varying value
	demanded   map[*ir.Node]int // low bits that some user needs
	maskWidth  int              // of the mask of active lanes
	indexes    map[*ir.Node]bool
	uses       map[*ir.Node]int
	polys      poly.Reader
	inputs     ir.InputsOf
	kin        map[*ir.Node]kin       // of each load, unless the gang is scalar
	cases      map[*ir.Node]caseTable // of each Select in a chain
	byteTables map[*ir.Node]byteTable
	slides     map[*ir.Node]shifted
	depths     map[*ir.Node]int
	strips     map[*ir.Node]*strip // the loops that one item runs in vectors
	premise    *ir.Node            // a guess at the start that is the same for all items, if there is one
}

// spreadOut finds the spread of each value. A function's parameters are varying.
func spreadOut(k *ir.Kernel, f *ir.Func, size Gang) *layout {
	l := &layout{
		Func: f, of: k, size: size, breaks: ir.Breaks(f.Body), ranges: opt.RangesOf(f),
		polys: poly.Reader{}, inputs: ir.InputsOf{},
		spreads: map[*ir.Node]spread{}, divergent: map[*ir.Node]bool{}, leaks: map[*ir.Node]bool{},
	}
	for _, param := range f.Params {
		l.spreads[param] = spread{varying: size.Lanes > 1}
	}
	for l.changed = true; l.changed; {
		l.changed = false
		l.visit(f.Body, nil)
	}
	return l
}

func (l *layout) spread(n *ir.Node) spread {
	if n.Op == ir.Item && !l.of.OfGroups {
		return l.alongAxis(int(n.Imm))
	}
	return l.spreads[n]
}

// alongAxis is the spread of an item's coordinate.
func (l *layout) alongAxis(axis int) spread {
	if (axis == 0 && l.of.Lanes == 0 || axis == ir.LaneAxis) && l.size.Lanes > 1 {
		return spread{stride: 1}
	}
	return spread{perRow: axis == l.size.rowAxis() && l.size.Rows > 1}
}

// ownByItem is the spread of a value that each item has for itself.
func (l *layout) ownByItem() spread {
	return spread{varying: l.size.Lanes > 1, perRow: l.size.Rows > 1}
}

// rows is how many copies of n a gang holds.
func (l *layout) rows(n *ir.Node) int {
	if l.spread(n).perRow {
		return l.size.Rows
	}
	return 1
}

func (l *layout) raise(n *ir.Node, s spread) {
	old, seen := l.spreads[n]
	if seen {
		s = s.join(old)
	}
	l.spreads[n], l.changed = s, l.changed || !seen || s != old
}

func (l *layout) diverge(construct *ir.Node) {
	l.changed = l.changed || !l.divergent[construct]
	l.divergent[construct] = true
}

func (l *layout) visit(body, open []*ir.Node) {
	for _, n := range body {
		switch {
		case n.Op.IsConstruct():
			l.visitConstruct(n, open)
		case n.Op == ir.Break:
			divergent := false
			for _, left := range slices.Backward(open[slices.Index(open, n.Target):]) {
				if divergent = divergent || l.divergent[left]; divergent {
					l.diverge(left)
				}
				l.leaks[left] = l.leaks[left] || left != n.Target
			}
		case n.Op == ir.Continue:
			for i, param := range n.Target.Params {
				l.raise(param, l.spread(n.Args[i]))
			}
		case n.Type != ir.Void:
			l.raise(n, l.derive(n, open))
		}
	}
}

func (l *layout) visitConstruct(n *ir.Node, open []*ir.Node) {
	if n.Op == ir.If && l.spread(n.Args[0]).splits() {
		l.diverge(n)
	}
	for i, param := range n.Params {
		if n.Op == ir.Each {
			l.raise(param, l.alongAxis(i))
		} else {
			l.raise(param, l.spread(n.Args[i]))
		}
	}
	l.visit(n.Body, append(open, n))
	l.visit(n.Else, append(open, n))
	for _, result := range n.Results {
		if l.divergent[n] {
			l.raise(result, l.ownByItem())
		}
		for _, source := range opt.Sources(result, l.breaks) {
			l.raise(result, l.spread(source))
		}
	}
}

// forItems reports whether code within these constructs runs for each item, and not once for a group.
func (l *layout) forItems(open []*ir.Node) bool {
	return !l.of.OfGroups || slices.ContainsFunc(open, func(n *ir.Node) bool { return n.Op == ir.Each })
}

func (l *layout) derive(n *ir.Node, open []*ir.Node) spread {
	if n.Op == ir.Atomic && l.forItems(open) || n.Op == ir.Load && l.of.Buffers[n.Imm].Space == ir.Private {
		return l.ownByItem()
	}
	var out spread
	var strides [3]int64
	for i, arg := range n.Args {
		s := l.spread(arg)
		out.varying, out.perRow, strides[i] = out.varying || s.varying, out.perRow || s.perRow, s.stride
	}
	switch {
	case out.varying, strides == [3]int64{}:
		return out
	case n.Op == ir.Add:
		out.stride = strides[0] + strides[1]
	case n.Op == ir.Sub:
		out.stride = strides[0] - strides[1]
	case n.Op == ir.Neg:
		out.stride = -strides[0]
	case n.Op == ir.Trunc, n.Op == ir.Within:
		out.stride = strides[0]
	case n.Op == ir.Mul && n.Args[1].Op == ir.Const && isStride(n.Args[1].Int()):
		out.stride = strides[0] * n.Args[1].Int()
	case n.Op == ir.Select && strides[1] == strides[2]:
		out.stride = strides[1]
	default:
		out.varying = true
	}
	if !isStride(out.stride) {
		out.varying, out.stride = true, 0
	}
	return out
}

func isStride(v int64) bool { return v >= -maxStride && v <= maxStride }

// masksEffects reports whether an access or a check can run for only some of
// the gang's items. A gang of several rows cannot do that, as a whole row may be off.
func (l *layout) masksEffects(body []*ir.Node) bool {
	isEffect := func(n *ir.Node) bool { return n.Op == ir.Check || n.Op.IsAccess() && !n.Safe }
	return slices.ContainsFunc(body, func(n *ir.Node) bool {
		if l.divergent[n] {
			return ir.Contains([]*ir.Node{n}, isEffect)
		}
		return l.masksEffects(n.Body) || l.masksEffects(n.Else)
	})
}
