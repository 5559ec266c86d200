package vectorize

import (
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A kernel that reads nothing that it writes may run an item twice. So its gangs may overlap: the
// second of a row, to align the stores of all that follow, and the last, in place of a slow tail.

const (
	// maxBufferPairs bounds the test that no input is also an output.
	maxBufferPairs = 24
	// A row is worth aligning from so many steps. That costs one more, so a body needs a step for every few of its nodes.
	minAlignedSteps, maxAlignedSteps, nodesPerAlignedStep = 3, 16, 10
)

// repeatable reports whether items may run twice, if the buffers of each pair lie apart.
func repeatable(k *ir.Kernel) (pairs [][2]uint64, ok bool) {
	var read, stored []uint64
	ok = k.Reduction == nil && !k.OfGroups
	seen := map[uint64]ir.Op{}
	ir.Walk(k.Func.Body, func(n *ir.Node) {
		if !n.Op.IsAccess() || k.Buffers[n.Imm].Space != ir.Global || seen[n.Imm] == n.Op {
			return
		}
		ok = ok && seen[n.Imm] == ir.Invalid && n.Op <= ir.Store
		if seen[n.Imm] = n.Op; n.Op == ir.Load {
			read = append(read, n.Imm)
		} else {
			stored = append(stored, n.Imm)
		}
	})
	for _, out := range stored {
		for _, in := range read {
			pairs = append(pairs, [2]uint64{out, in})
		}
	}
	return pairs, ok && len(pairs) <= maxBufferPairs
}

// allApart returns whether the buffers of each pair have no byte in common.
func (n *entry) allApart(pairs [][2]uint64) reg {
	var b ir.Builder
	all := b.Bool(true)
	for _, pair := range pairs {
		all = b.Op(ir.And, all, n.kernel.Apart(&b, pair[0], pair[1]))
	}
	b.Exit(ir.Return, nil, all)
	return n.test(&ir.Func{Body: b.Open()})
}

// unlessRepeatable goes to the label if an input is also an output.
func (n *entry) unlessRepeatable(to machine.Label) {
	apart := n.apart
	if apart == 0 {
		pairs, _ := repeatable(n.kernel)
		apart = n.allApart(pairs)
	}
	n.e.Branch(apart, false, to)
}

// leadingStore returns the store that a body should align, and its bytes for each item, or else nil.
func (b *body) leadingStore() (store *ir.Node, bytes int) {
	ir.Walk(b.Body, func(n *ir.Node) {
		if n.Op != ir.Store || b.of.Buffers[n.Imm].Space != ir.Global || b.inputs.Of(n.Args[0])&^ir.FromItem != 0 {
			return
		}
		each := int(b.spread(n.Args[0]).stride) * n.Accessed().Size()
		if each > bytes && each&(each-1) == 0 && each < lineBytes {
			store, bytes = n, each
		}
	})
	if bytes*b.size.Lanes < lineBytes || slices.ContainsFunc(b.Body, isLoop) {
		return nil, 0
	}
	return store, bytes
}

// skew returns how many items before x the leading store was last at the start of a line.
func (n *entry) skew(b *body, x, y reg) reg {
	store, bytes := b.leadingStore()
	g := n.newGang(b.layout, inReg(x), inReg(y))
	address := g.early(store.Args[0]).scaled(int64(store.Accessed().Size())).add(g.leaf(&ir.Node{Op: ir.Address, Type: ir.I64, Imm: store.Imm}, 0))
	return n.wordOp(ir.ShrU, n.wordOp(ir.And, n.compute(ir.I64, address), n.number(lineBytes-1)), n.number(int64(bits.TrailingZeros(uint(bytes)))))
}

// overlap moves at from below limit to end, or nearly, in whole gangs.
func (n *entry) overlap(b *body, at machine.Var, limit, end, y reg, pass func(first reg)) {
	store, _ := b.leadingStore()
	stop, back := n.b.NewVar(limit), n.b.NewVar(n.number(0))
	if store != nil {
		n.b.Apart(1, func() {
			straight, skew := n.b.NewLabel(), n.skew(b, n.b.Get(at), y)
			n.branchIf(ir.Eq, skew, n.number(0), straight)
			steps := min(max(ir.Count(b.Body)/nodesPerAlignedStep, minAlignedSteps), maxAlignedSteps)
			n.branchIf(ir.Lt, end, n.offsetBy(n.b.Get(at), steps*b.step()), straight)
			n.unlessRepeatable(straight)
			n.b.Set(stop, n.b.Get(at))
			n.b.Set(back, skew)
			n.b.Mark(straight)
		})
	}
	n.b.ShortLoop(1, func(again machine.Label) {
		n.countOnce(assumedTrips, at, b.step(), n.b.Get(stop), pass)
		if store != nil {
			n.when(ir.Ne, n.b.Get(stop), limit, func() {
				n.b.Set(at, n.wordOp(ir.Sub, n.b.Get(at), n.b.Get(back)))
				n.b.Set(stop, limit)
				n.b.Jump(again)
			})
		}
		n.stepBack(b, at, end, again)
	})
}

// stepBack moves at to the last gang before end and branches, if enough items
// are left and the slices really are apart. A whole gang must have run already.
func (n *entry) stepBack(b *body, at machine.Var, end reg, again machine.Label) {
	slack := 0 // with masks, the tail body does a few items sooner
	if n.target.Supports(machine.Masked, ir.I8, true) && !b.gathers() {
		slack = b.step() / 8
	}
	skip := n.b.NewLabel()
	n.b.Apart(1, func() {
		n.branchIf(ir.Le, end, n.offsetBy(n.b.Get(at), slack), skip)
		n.unlessRepeatable(skip)
		n.b.Set(at, n.offsetBy(end, -b.step()))
		n.b.Jump(again)
	})
	n.b.Mark(skip)
}
