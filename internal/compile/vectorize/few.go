package vectorize

import (
	"math"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A launch may have a few long items, such as one for each core. They would leave most of a gang's lanes idle, and
// most threads. So an entry has a scalar body for them, and tells the launcher how finely it pays to cut a row.

const maxLoneNodes, maxItemwiseFields = 1500, 16

// few is what [abi.Traits] says of such launches, and the body for Lone items.
type few struct {
	lone     *body
	narrow   int
	itemwise bool
}

func (c Choice) planFew(k *ir.Kernel) (f few) {
	narrow := c.narrowGang()
	if k.OfGroups || c.wide.step() == 1 || narrow == oneItem || c.wide.height() > 1 || !ir.ContainsUsually(c.wide.Body, isLoop) ||
		k.Reduction != nil && len(k.Reduction.Fields) > maxItemwiseFields {
		return f
	}
	tail := narrowBody(k, c.plan.Fast, narrow, c.target)
	if f.itemwise = k.Reduction != nil; tail.step() < c.wide.step() && !tail.movesLanesInLoop() {
		f.narrow = tail.step()
	}
	if ir.Count(c.plan.Wide.Alone.Body) > maxLoneNodes {
		return f
	}
	free := *k
	if k.Reduction != nil { // a scalar body gives its totals one by one, and so has no tree
		free.Reduction = new(*k.Reduction)
		free.Reduction.Ordered = false
	}
	ofTail := float64(tail.estimate(c.target, math.Inf(1)) * float64(tail.step()))
	ofOne := narrowBody(&free, c.plan.Fast, oneItem, c.target).estimate(c.target, ofTail) // the same function, so that its loops are taken to be as long
	if most := int(min(ofTail/ofOne, float64(tail.step()-1))); most > 0 {
		f.lone = fullBody(&free, c.plan.Wide.Alone, oneItem, c.target)
		f.lone.most, f.lone.share, f.lone.slotted = most, tail.share, nil
	}
	return f
}

// movesLanesInLoop reports whether a loop that is no strip touches memory for each lane. A tail does that far worse than a wide body.
func (l *layout) movesLanesInLoop() bool {
	return ir.ContainsUsually(l.Body, func(loop *ir.Node) bool {
		return isLoop(loop) && l.strips[loop] == nil && ir.Contains(loop.Body, func(n *ir.Node) bool {
			return l.isApart(n) || n.Op.IsAccess() && l.of.Buffers[n.Imm].Space == ir.Private
		})
	})
}

// unlessFew goes to the label if a body may not take the items from x to end for their being few.
func (n *entry) unlessFew(b *body, x, end reg, to machine.Label) {
	n.branchIf(ir.Lt, n.number(int64(b.most)), n.wordOp(ir.Sub, end, x), to)
	if n.totals != nil {
		n.branchIf(ir.Eq, n.task(abi.TaskEach), n.number(0), to)
	}
}

// deliver has the running lanes take a gang's results, unless the task wants each item's.
func (t *totals) deliver(g *gang, row int) {
	switch apart, done := t.b.NewLabel(), t.b.NewLabel(); {
	case !t.itemwise:
		t.take(g, row)
	case g.size.Lanes == 1: // the lone body, which runs only if it does
		t.writeEach(g)
	default:
		t.branchIf(ir.Ne, t.task(abi.TaskEach), t.number(0), apart)
		t.b.Aside(apart, func() {
			t.b.Apart(seldomShare, func() { t.writeEach(g) })
			t.b.Jump(done)
		})
		t.b.Scope(1, func() { t.take(g, row) })
		t.b.Mark(done)
	}
}

// writeEach stores the total of each of a gang's items alone.
func (t *totals) writeEach(g *gang) {
	var rank linear
	for axis, at := range []linear{inReg(t.task(abi.TaskZ)), g.y, g.x} {
		offset := 8 * (2 - axis)
		rank = t.times(rank, inReg(t.task(abi.TaskSize+offset))).add(at).add(inReg(t.task(abi.TaskOrigin + offset)).scaled(-1))
	}
	first := inReg(t.compute(ir.I64, rank))
	readers := eachRow(len(t.Fields), func(i int) func(linear) linear { return g.reader(g.Returned()[i], 0, laneBuffers+i) })
	each := machine.Address{Base: t.e.InputPointer(machine.Input{Param: machine.Task, Offset: abi.TaskEach})}
	g.eachLane(g.present, func(lane linear) {
		t.write(t.element(each, t.compute(ir.I64, first.add(lane))), eachRow(len(t.Fields), func(i int) bundle {
			s := machine.Scalar(t.Fields[i].Type)
			v := t.compute(s.Type, readers[i](lane))
			if t.Sum { // a lane starts as zero, and so never holds a negative one
				v = t.e.Op(ir.Add, s, t.e.Const(s, 0), v)
			}
			return bundle{s, []reg{v}}
		}))
	})
}
