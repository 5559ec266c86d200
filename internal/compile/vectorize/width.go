package vectorize

import (
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A varying integer's lanes may be narrower than its type. They hold its low
// bits, and either no user needs more, or its range shows what the rest are:
// zeros if it is never negative, and copies of the sign otherwise.

// layOut legalises f for a gang, and decides how the gang holds each value.
func layOut(k *ir.Kernel, f *ir.Func, size Gang, target machine.Target) *layout {
	if size.Lanes > 1 {
		f = tryShortQuotients(k, multiplyByReciprocals(k, packInPairs(k, f, size, target), size, target), size)
	}
	l := legalize(k, f, size, target)
	l.depths, l.sums = map[*ir.Node]int{}, opt.NewSums(l.Func, l.ranges)
	l.widths, l.indexes, l.uses = map[*ir.Node]int{}, map[*ir.Node]bool{}, ir.Uses(l.Body)
	l.demanded = map[*ir.Node]int{}
	w := widthFinder{l, target}
	ir.Walk(l.Body, func(n *ir.Node) {
		if n.Op.IsAccess() {
			l.markIndex(n.Args[0])
		}
		if n.Op == ir.If || n.Op == ir.Check || n.Op == ir.Return || n.Op.IsWrite() {
			for _, arg := range n.Args {
				w.demand(arg, arg.Type.Bits())
			}
		}
	})
	w.settle()
	l.maskWidth = w.commonestMask()
	w.settle()
	if size.Lanes > 1 {
		l.findKin()
		l.findCases(target)
		l.findByteTables(target)
		l.findSlides(target)
	}
	if size.Rows == 1 {
		l.findStrips(target)
	}
	if first := l.Body[slices.IndexFunc(l.Body, func(n *ir.Node) bool { return !n.Op.IsPure() })]; first.IsRetry() && l.inputs.Of(first.Args[0]) == 0 {
		l.premise = first
	}
	return l
}

// markIndex notes the sums that make up an index, which are best left in pieces.
func (l *layout) markIndex(n *ir.Node) {
	if !l.indexes[n] && (n.Op == ir.Add || n.Op == ir.Sub || n.Op == ir.Neg || n.Op == ir.Mul && (n.Args[1].Op == ir.Const || l.coordinate(n) >= 0)) {
		l.indexes[n] = true
		for _, arg := range n.Args {
			l.markIndex(arg)
		}
	}
}

// coordinate returns which factor of a product follows Y, if the other is the same for the whole launch, or else -1.
func (l *layout) coordinate(product *ir.Node) int {
	for i, factor := range product.Args {
		if l.inputs.Of(factor)&ir.FromY != 0 && l.inputs.Of(product.Args[1-i]) == 0 {
			return i
		}
	}
	return -1
}

// laneType is the type of a varying value's lanes, or of those that its mask suits.
func (l *layout) laneType(n *ir.Node) ir.Type {
	if n.Type.IsFloat() {
		return n.Type
	}
	return ir.IntOfSize(l.widths[n])
}

type widthFinder struct {
	*layout
	target machine.Target
}

func (w *widthFinder) demand(n *ir.Node, needed int) {
	if needed = min(needed, n.Type.Bits()); needed <= w.demanded[n] {
		return
	}
	w.demanded[n] = needed
	for i, source := range opt.Sources(n, w.breaks) {
		w.demand(source, max(demandOn(n, i, needed), 1))
	}
}

// demandOn returns how many low bits of source i make the needed low bits of n.
func demandOn(n *ir.Node, i, needed int) int {
	switch n.Op {
	case ir.And:
		if mask := n.Args[1]; mask.Op == ir.Const {
			return min(needed, bits.Len64(mask.Imm))
		}
		return needed
	case ir.Add, ir.Sub, ir.Mul, ir.Or, ir.Xor, ir.Not, ir.Neg, ir.Select, ir.Trunc, ir.SignExt, ir.ZeroExt, ir.Within, ir.Param, ir.Result:
		return needed
	case ir.Shl:
		if i == 0 {
			return needed
		}
	case ir.Shr, ir.ShrU:
		if count := n.Args[1]; i == 0 && count.Op == ir.Const {
			return needed + int(min(count.Imm, 64))
		}
	}
	return 64
}

// settle widens values until each is as wide as it and its sources need.
func (w *widthFinder) settle() {
	update := func(nodes ...*ir.Node) {
		for _, n := range nodes {
			if n.Type != ir.Void && w.spread(n).varying {
				if width := w.choose(n); width > w.widths[n] {
					w.widths[n], w.changed = width, true
				}
			}
		}
	}
	var visit func(body []*ir.Node)
	visit = func(body []*ir.Node) {
		for _, n := range body {
			update(n)
			update(n.Params...)
			visit(n.Body)
			visit(n.Else)
			update(n.Results...)
		}
	}
	for w.changed = true; w.changed; {
		w.changed = false
		update(w.Params...)
		visit(w.Body)
	}
}

func bytesFor(bitCount int) int { return 1 << bits.Len(uint(max(bitCount-1, 0)/8)) }

// choose returns a width for n. It never goes below its sources', since
// narrowing costs more than it saves unless the program asks for it.
func (w *widthFinder) choose(n *ir.Node) int {
	sources := opt.Sources(n, w.breaks)
	width := 0
	for i, source := range sources {
		if n.Op != ir.Select || i > 0 {
			width = max(width, w.widths[source])
		}
	}
	switch {
	case n.Op == ir.Select && width == 0:
		width = w.widths[n.Args[0]]
	case n.Op == ir.Result && w.divergent[n.Target]:
		width = max(width, w.maskWidth)
	case n.Op.IsCompare() && width == 0:
		width = min(w.maskWidth, n.Args[0].Type.Size())
	}
	switch {
	case n.Op.IsCompare() && n.Args[0].Type.IsFloat():
		return n.Args[0].Type.Size()
	case n.Op.IsCompare():
		return max(width, bytesFor(w.operandRange(n).Bits()))
	case n.Type == ir.Bool:
		return max(width, 1)
	case n.Type.IsFloat(), len(sources) == 0:
		return n.Type.Size()
	}
	width = max(width, bytesFor(w.neededBits(n)))
	for width < n.Type.Size() && !w.target.Supports(n.Op, ir.IntOfSize(width), true) {
		width *= 2
	}
	return min(width, n.Type.Size())
}

// operandRange holds both arguments of a comparison, Min or Max.
func (l *layout) operandRange(n *ir.Node) opt.Interval {
	return l.ranges.Of(n.Args[0]).Union(l.ranges.Of(n.Args[1]))
}

// neededBits is the least width in which an integer operation comes out right. A negative count shifts all bits out in any.
func (w *widthFinder) neededBits(n *ir.Node) int {
	unsignedBits := func(arg *ir.Node) int {
		if r := w.ranges.Of(arg); r.Lo >= 0 {
			return r.Bits()
		}
		return 64
	}
	low := min(w.demanded[n], w.ranges.Of(n).Bits())
	switch n.Op {
	case ir.Min, ir.Max, ir.MinU, ir.MaxU:
		return w.operandRange(n).Bits()
	case ir.PopCount:
		return unsignedBits(n.Args[0])
	case ir.Shl:
		return max(low, w.ranges.Of(n.Args[1]).Bits())
	case ir.Shr:
		return max(min(w.ranges.Of(n.Args[0]).SignedBits(), demandOn(n, 0, w.demanded[n])), w.ranges.Of(n.Args[1]).Bits())
	case ir.ShrU:
		return max(min(unsignedBits(n.Args[0]), demandOn(n, 0, w.demanded[n])), w.ranges.Of(n.Args[1]).Bits())
	case ir.Load, ir.Atomic, ir.LeadingZeros, ir.Div, ir.DivU, ir.MulHi, ir.MulHiU, ir.Bitcast, ir.FloatToInt, ir.FloatToUint, ir.FloatToIntInRange:
		return 64
	}
	return low
}

// commonestMask returns the lane width that masks most often have to suit.
func (w *widthFinder) commonestMask() int {
	var votes [9]int
	ir.Walk(w.Body, func(n *ir.Node) {
		switch {
		case n.Op == ir.If:
			votes[w.widths[n.Args[0]]] += 2
		case n.Op.IsAccess() && !w.spread(n.Args[0]).uniform():
			votes[n.Accessed().Size()]++
		}
	})
	best := 4
	for _, width := range []int{1, 2, 8} {
		if votes[width] > votes[best] {
			best = width
		}
	}
	return best
}
