package vectorize

import (
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// maxBriefNodes bounds a kernel whose short rows take little longer than an entry's own preparations.
const maxBriefNodes = 24

// Brief compiles the kernel's brief entry, or returns nil if it would gain little.
func (c Choice) Brief() *machine.Func {
	k, plan, target := c.wide.of, c.plan, c.target
	unfit := func(n *ir.Node) bool { return n.Op == ir.Check || isLoop(n) || n.Op == ir.Atomic }
	if k.OfGroups || c.wide.size.Lanes == 1 || plan.Borders || ir.UsesY(k.Func) || ir.Count(plan.Fast.Body) > maxBriefNodes || ir.Contains(plan.Fast.Body, unfit) ||
		k.Reduction != nil && ir.Contains(k.Reduction.Combine.Body, unfit) {
		return nil
	}
	narrowest := 8
	ir.Walk(plan.Fast.Body, func(n *ir.Node) {
		if n.Op.IsAccess() {
			narrowest = min(narrowest, n.Accessed().Size())
		}
	})
	size := Gang{min(max(2*target.VectorBytes()/narrowest, TreeLanes(k.Reduction), minLanes), widest(k, target)), 1}
	wide, narrow := &body{layout: layOut(k, plan.Fast, size, target), copies: 1, share: 1}, narrowGang(k, size, target)
	if wide.gathers() {
		return nil
	}

	n := newEntry(k, target, size)
	n.brief = true
	zero, count, declined := n.number(0), n.task(abi.TaskX1), n.b.NewLabel()
	if plan.Interior != nil {
		g := n.newGang(layOut(k, coversRow(plan.Interior), oneItem, target), linear{}, linear{})
		g.run(g.Body)
		g.branch(g.Returned()[0], false, declined)
	}
	n.b.Cold(declined, func() { n.e.Return(n.number(int64(abi.Stopped))) })
	if k.Reduction != nil {
		n.totals = n.newTotals(size.Lanes, narrow.Lanes)
		n.totals.at = stretch{y: zero, first: zero}
		n.totals.start()
	}
	x := n.b.NewVar(zero)
	n.sweep(wide, x, count, zero)
	n.seldom(ir.Lt, n.b.Get(x), count, func() { n.sweep(narrowBody(k, plan.Fast, narrow, target), x, count, zero) })
	if n.totals != nil {
		n.totals.turnBack(count)
		brief := machine.Address{Base: n.e.InputPointer(machine.Input{Param: machine.Task, Offset: machine.Itself})}
		n.totals.write(brief.Plus(abi.BriefTotal), n.totals.collapse())
	}
	return n.finish()
}

// coversRow returns the function that tells whether all of a range of one row is in the interior.
func coversRow(interior *ir.Func) *ir.Func {
	r := opt.NewRewriter()
	zero, count := r.Int(ir.I64, 0), r.Leaf(ir.Size, ir.I64, 0)
	r.Replace = func(n *ir.Node) *ir.Node {
		if n.Op == ir.Item || n.Op == ir.Origin {
			return zero
		}
		return nil
	}
	r.Bind(interior.Params[0], zero)
	r.Bind(interior.Params[1], count)
	return opt.Simplify(&ir.Func{Body: r.Body(func() {
		lo, hi := r.Copy(interior.Returned()[0]), r.Copy(interior.Returned()[1])
		r.Exit(ir.Return, nil, r.Op(ir.And, r.Op(ir.Eq, lo, zero), r.Op(ir.Eq, hi, count)))
	})})
}

// briefTask returns what stands for a field of the task in a brief entry.
func (n *entry) briefTask(offset int) reg {
	switch offset {
	case abi.TaskX1, abi.TaskSize:
		return n.e.Input(ir.I64, machine.Input{Param: machine.Task, Offset: abi.BriefItems})
	case abi.TaskY1, abi.TaskSize + 8, abi.TaskSize + 16:
		return n.number(1)
	}
	return n.number(0)
}
