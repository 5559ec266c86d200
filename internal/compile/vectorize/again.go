package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A kernel that reads nothing that it writes may run an item twice. So instead
// of a slow tail, a row can end in a wide gang that overlaps the one before.

// maxBufferPairs bounds the test that no input is also an output.
const maxBufferPairs = 24

// A traffic is the Global buffers that a function reads and stores to.
type traffic struct {
	read, stored []uint64
	capped       map[uint64]bool // it may reach past their lengths
	repeatable   bool
}

func trafficOf(l *layout) traffic {
	t := traffic{capped: map[uint64]bool{}, repeatable: l.of.Reduction == nil && !l.of.OfGroups}
	seen := map[uint64]ir.Op{}
	ir.Walk(l.of.Func.Body, func(n *ir.Node) {
		for _, arg := range n.Args {
			if arg.Op == ir.Cap {
				t.capped[arg.Imm] = true
			}
		}
		if !n.Op.IsAccess() || l.of.Buffers[n.Imm].Space != ir.Global || seen[n.Imm] == n.Op {
			return
		}
		t.repeatable = t.repeatable && seen[n.Imm] == ir.Invalid && n.Op <= ir.Store
		if seen[n.Imm] = n.Op; n.Op == ir.Load {
			t.read = append(t.read, n.Imm)
		} else {
			t.stored = append(t.stored, n.Imm)
		}
	})
	t.repeatable = t.repeatable && len(t.read)*len(t.stored) <= maxBufferPairs
	return t
}

// stepBack moves at to the last gang before end and branches, if enough items
// are left and the slices really are apart. A whole gang must have run already.
func (n *entry) stepBack(b *body, at machine.Var, end reg, again machine.Label) {
	slack := 0 // with masks, the tail body does a few items sooner
	if n.target.Supports(machine.Masked, ir.I8, true) {
		slack = b.step() / 4
	}
	t, skip := trafficOf(b.layout), n.b.NewLabel()
	n.b.Apart(1, func() {
		n.branchIf(ir.Le, end, n.offsetBy(n.b.Get(at), slack), skip)
		endOf := func(buffer uint64) reg {
			header := n.kernel.Buffers[buffer]
			length := machine.Input{Param: machine.Args, Offset: header.Offset + 8}
			if t.capped[buffer] {
				length.Offset += 8
			}
			return n.compute(ir.I64, inReg(n.e.Input(ir.I64, length)).scaled(int64(header.ElemSize)).add(inReg(n.pointer(buffer))))
		}
		for _, out := range t.stored {
			for _, in := range t.read {
				n.when(ir.LtU, n.pointer(in), endOf(out), func() { n.branchIf(ir.LtU, n.pointer(out), endOf(in), skip) })
			}
		}
		n.b.Set(at, n.offsetBy(end, -b.step()))
		n.b.Jump(again)
	})
	n.b.Mark(skip)
}
