package vectorize

import (
	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// faults is the code that all of an entry's failed checks end in.
type faults struct {
	report, stop machine.Label
	status       machine.Var
	record       []machine.Var // for faultFields
}

// faultFields returns the task's fields that a fault fills: the operands and the item.
func (n *entry) faultFields() []int {
	fields := []int{abi.TaskFaultOperands, abi.TaskFaultOperands + 8, abi.TaskFaultX, abi.TaskFaultY}
	if n.kernel.OfGroups {
		return append(fields, abi.TaskFaultZ)
	}
	return fields
}

func (n *entry) prepareFaults() {
	f := &n.faults
	f.report, f.stop, f.status = n.b.NewLabel(), n.b.NewLabel(), n.b.EmptyVar(machine.Word)
	n.b.Cold(f.report, func() {
		task := machine.Address{Base: n.e.InputPointer(machine.Input{Param: machine.Task, Offset: machine.Itself})}
		for i, offset := range n.faultFields() {
			f.record = append(f.record, n.b.EmptyVar(machine.Word))
			n.e.Store(word, task.Plus(offset), n.b.Get(f.record[i]), 0)
		}
		n.e.Return(n.b.Get(f.status))
	})
	n.b.Cold(f.stop, func() { n.e.Return(n.number(int64(abi.Stopped))) })
}

// check emits one row of a Check. Only the test is on the hot path.
func (g *gang) check(n *ir.Node, row int) {
	ok, failed, mask := n.Args[0], g.b.NewLabel(), g.activeIn(row)
	if ok.Op == ir.LtU && ok.Args[0].Type == ir.I64 && g.spread(ok.Args[0]).stride != 0 && g.spread(ok.Args[1]).uniform() {
		g.checkRun(n, row)
		return
	}
	failing := func() bundle {
		lanes := g.apply(ir.Not, g.vector(ok, row, g.laneType(ok)))
		if g.active == nil {
			return lanes
		}
		return g.apply(ir.And, g.maskFor(g.active[row], lanes.each.Type), lanes)
	}
	report := func(mask bundle) {
		var lane linear
		if mask.regs != nil && !n.IsRetry() {
			lane = inReg(g.e.Op(machine.LowestBit, word, g.maskBits(mask)))
		}
		g.fault(n, row, lane)
	}
	switch {
	case g.branchOnExtreme(ok, false, []int{row}, failed):
		g.b.Cold(failed, func() { g.afresh(ok, func() { report(failing()) }) })
		return
	case g.spread(ok).varying:
		mask = failing()
		g.branchAny(true, failed, mask)
	default:
		ir.Conjuncts(ok, true, func(cond *ir.Node, value bool) { g.e.Branch(g.scalar(cond, row), !value, failed) })
	}
	g.b.Cold(failed, func() { report(mask) })
}

// checkRun checks an affine index with scalars: if every lane is below the
// limit, all is well. Otherwise the active lanes are tried one by one.
func (g *gang) checkRun(n *ir.Node, row int) {
	index, limit := n.Args[0].Args[0], g.scalar(n.Args[0].Args[1], row)
	first, span := g.value(index, row).scalar, g.spread(index).stride*int64(g.size.Lanes-1)
	reach := g.number(max(span, -span))
	room := g.wordOp(ir.Sub, g.wordOp(ir.MaxU, limit, reach), reach)
	doubtful, fine := g.b.NewLabel(), g.b.NewLabel()
	g.branchIf(ir.LeU, room, g.compute(ir.I64, first.plus(min(span, 0))), doubtful)
	g.b.Cold(doubtful, func() {
		read := g.reader(index, row, 0)
		g.eachLane(g.activeIn(row), func(lane linear) {
			below := g.b.NewLabel()
			g.branchIf(ir.LtU, g.compute(ir.I64, read(lane)), limit, below)
			g.b.Scope(1, func() { g.fault(n, row, lane) })
			g.b.Mark(below)
		})
		g.b.Jump(fine)
	})
	g.b.Mark(fine)
}

// fault ends the entry, or gives up a guess, for a Check that failed in the given lane.
func (g *gang) fault(n *ir.Node, row int, lane linear) {
	if n.IsRetry() || g.retriesFaults {
		g.b.Jump(g.retry)
		return
	}
	item := []linear{g.x, g.y}
	if g.kernel.OfGroups {
		item = append(item, inReg(g.task(abi.TaskZ)))
		for axis, group := range item {
			item[axis] = group.scaled(int64(g.kernel.Group[axis])).add(g.place[axis]).add(inReg(g.task(abi.TaskOrigin + 8*axis)))
		}
	}
	item[0] = item[0].add(lane)
	item[g.size.rowAxis()] = item[g.size.rowAxis()].plus(int64(row))
	record := append(make([]linear, 2), item...)
	for i, operand := range n.Args[1:] {
		record[i] = g.reader(operand, row, i)(lane)
	}
	for i, v := range record {
		g.b.Set(g.faults.record[i], g.compute(ir.I64, v))
	}
	g.b.Set(g.faults.status, g.number(int64(abi.FirstSite)+int64(n.Imm)))
	g.b.Jump(g.faults.report)
}
