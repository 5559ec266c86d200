package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// Scalar code cannot predict whether the data makes it store, as in a filter or a running maximum
// for each key. So it always stores: to the element, or else to the task's sink.

const maxBranchlessNodes = 12

// storesByData reports whether n is a short If on loaded data, whose arms only compute and check, and one of them stores.
func (l *layout) storesByData(n *ir.Node) bool {
	if l.size != oneItem || n.Op != ir.If || n.Rare || isLopsided(n) || len(n.Body)+len(n.Else) > maxBranchlessNodes ||
		ir.Last(n.Body).Target != n || ir.Last(n.Else).Target != n || !isFromLoad(n.Args[0], maxBranchlessNodes) {
		return false
	}
	isStore := func(n *ir.Node) bool { return n.Op == ir.Store }
	if slices.ContainsFunc(n.Body, isStore) == slices.ContainsFunc(n.Else, isStore) {
		return false
	}
	stores := 0
	for _, node := range slices.Concat(n.Body, n.Else) {
		switch {
		case node.Op == ir.Store:
			stores++
		case node.Op >= ir.Div && node.Op <= ir.RemU, node.Op == ir.Sqrt:
			return false
		case !node.Op.IsPure() && node.Op != ir.Check && node.Op != ir.Break:
			return false
		}
	}
	return stores <= 2
}

// isFromLoad reports whether a value follows from a load within so many steps.
func isFromLoad(n *ir.Node, steps int) bool {
	return n.Op == ir.Load || steps > 0 && n.Op.IsPure() &&
		slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return isFromLoad(arg, steps-len(n.Args)) })
}

// runBothArms emits an If that storesByData.
func (g *gang) runBothArms(n *ir.Node) {
	cond := g.scalar(n.Args[0], 0)
	task := g.e.InputPointer(machine.Input{Param: machine.Task, Offset: machine.Itself})
	sink := g.e.Advance(task, g.number(abi.TaskSink), 1)
	for _, when := range []bool{true, false} {
		for _, node := range n.Arm(when) {
			switch g.b.Pos = node.Pos; node.Op {
			case ir.Break:
			case ir.Store:
				a := g.access(node, 0)
				g.e.StoreIf(a.typ, a.at(a.first), g.scalar(node.Args[1], 0), cond, when, sink)
			case ir.Check:
				g.checkIf(node, cond, when)
			default:
				g.run([]*ir.Node{node})
			}
		}
	}
	for i, result := range n.Results {
		either := g.e.Select(machine.Scalar(result.Type), cond, g.scalar(ir.Last(n.Body).Args[i], 0), g.scalar(ir.Last(n.Else).Args[i], 0))
		g.values[result] = []value{{scalar: inReg(either)}}
	}
}

// checkIf emits a Check that counts only if cond has the value when.
func (g *gang) checkIf(n *ir.Node, cond reg, when bool) {
	doubtful, fine := g.b.NewLabel(), g.b.NewLabel()
	g.branch(n.Args[0], false, doubtful)
	g.b.Cold(doubtful, func() {
		g.e.Branch(cond, !when, fine)
		g.fault(n, 0, linear{})
	})
	g.b.Mark(fine)
}
