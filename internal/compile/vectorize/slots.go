package vectorize

import (
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A scalar loop whose trips each wait for the last, as in a sparse row's sum, leaves the processor
// idle. So a few items take turns at a trip, each in a slot. One that ends makes way for the next
// item, so that the slots stay busy however much the items' lengths differ. Each slot has a run of
// items of its own, since the processor's prefetcher cannot follow three that leapfrog.

const (
	slotCount       = 3
	maxSlottedNodes = 60
	minSlotLatency  = 4 // cycles from one trip to the next
)

// A slotted is a function that is one loop, with no writes until after it.
type slotted struct {
	ir.Counter
	before, after []*ir.Node
	carried       []*ir.Node // what a slot holds: the loop's parameters, then values from before it
}

// slots returns the body's parts if it should run in slots, and otherwise nil.
func (b *body) slots() *slotted {
	at := slices.IndexFunc(b.Body, isLoop)
	if at < 0 || b.size != oneItem || b.of.OfGroups || ir.Count(b.Body) > maxSlottedNodes || b.strips[b.Body[at]] != nil {
		return nil
	}
	loop, s := b.Body[at], &slotted{before: b.Body[:at], after: b.Body[at+1:]}
	c, plain := ir.Stepping(loop)
	unfit := func(n *ir.Node) bool {
		return n != loop && isLoop(n) || n.Op.ChangesMemory() || n.Op == ir.Load && b.of.Buffers[n.Imm].Space != ir.Global
	}
	if !plain || b.inputs.Of(c.Limit)&ir.FromData == 0 || b.carriedLatency(loop) < minSlotLatency || ir.Contains(b.Body[:at+1], unfit) ||
		ir.Contains(b.Body[at:], func(n *ir.Node) bool { return n.IsRetry() || n != loop && isLoop(n) }) {
		return nil
	}
	written := false
	if ir.Contains(s.after, func(n *ir.Node) bool { written = written || n.Op.ChangesMemory(); return written && n.Op == ir.Check }) {
		return nil // an item that faults must be able to start again
	}
	s.Counter, s.carried = c, slices.Clone(loop.Params)
	var carry func(n *ir.Node) // with the operands that branches and rotations look through to
	carry = func(n *ir.Node) {
		args := n.Args
		if x, _ := rotation(n); x != nil {
			args = append(slices.Clip(args), x)
		}
		for _, arg := range args {
			if made := slices.Contains(s.before, arg) || slices.Contains(s.before, arg.Target); made && n != loop && !slices.Contains(s.carried, arg) {
				if s.carried = append(s.carried, arg); arg.Type == ir.Bool && (arg.Op == ir.And || arg.Op == ir.Or || arg.Op == ir.Not) {
					carry(arg)
				}
			}
		}
	}
	ir.Walk(b.Body[at:], carry)
	return s
}

// A slot holds an item's X, the end of its run, and then what is carried.
type slot []machine.Var

const slotX, slotEnd, slotCarried = 0, 1, 2

// A slotRunner emits the pieces of a slotted body.
type slotRunner struct {
	*entry
	*slotted
	body *body
	y    reg
	// A failed check goes to failed, if that is set. No item in a slot has written anything, so all can start again in order.
	failed machine.Label
}

// start starts a slot's item.
func (r slotRunner) start(s slot) {
	r.b.Scope(1, func() {
		g, loop := r.gangOf(s), r.Param.Target
		g.run(r.before)
		for i, n := range slices.Concat(loop.Args, r.carried[len(loop.Args):]) {
			r.b.Set(s[slotCarried+i], g.scalar(n, 0))
		}
	})
}

func (r slotRunner) gangOf(s slot) *gang {
	g := r.newGang(r.body.layout, inReg(r.b.Get(s[slotX])), inReg(r.y))
	g.retry, g.retriesFaults = r.failed, r.failed != 0
	return g
}

// resume returns a gang for a slot's item, at the loop's test.
func (r slotRunner) resume(from slot) *gang {
	g := r.gangOf(from)
	for i, n := range r.carried {
		g.values[n] = []value{{scalar: inReg(r.b.Get(from[slotCarried+i]))}}
	}
	head, _ := r.Parts()
	g.run(head)
	return g
}

// trip makes one trip in a slot, or goes to the label if its loop is over.
func (r slotRunner) trip(s slot, over machine.Label) {
	r.b.Scope(1, func() {
		g := r.resume(s)
		_, leaves, _ := ir.Exits(r.Test)
		g.branch(r.Test.Args[0], leaves, over)
		_, rest := r.Parts()
		g.run(rest)
		var next []reg
		for _, n := range ir.Last(r.Param.Target.Body).Args {
			next = append(next, g.scalar(n, 0))
		}
		for i, v := range next {
			r.b.Set(s[slotCarried+i], v)
		}
	})
}

// finish runs what follows the loop.
func (r slotRunner) finish(s slot) {
	r.b.Scope(1, func() {
		g := r.resume(s)
		exit, _, _ := ir.Exits(r.Test)
		for i, result := range exit.Target.Results {
			g.values[result] = []value{g.value(exit.Args[i], 0)}
		}
		if g.run(r.after); r.totals != nil {
			r.totals.take(g, 0)
		}
	})
}

// run moves at to end. If it cannot fill the slots, it goes to stop.
func (r slotRunner) run(at machine.Var, end reg, stop machine.Label) {
	first := r.b.Get(at)
	r.branchIf(ir.Lt, end, r.offsetBy(first, slotCount), stop)
	r.b.Set(at, end)
	share := r.e.Op(ir.MulHiU, word, r.wordOp(ir.Sub, end, first), r.number(math.MaxUint64/slotCount+1))
	slots := eachRow(slotCount, func(i int) slot {
		s := slot{r.b.NewVar(first), r.b.NewVar(end)}
		if first = r.wordOp(ir.Add, first, share); i < slotCount-1 {
			r.b.Set(s[slotEnd], first)
		}
		for _, n := range r.carried {
			s = append(s, r.b.EmptyVar(r.e.Kind(machine.Scalar(n.Type))))
		}
		return s
	})
	r.failed = r.b.NewLabel()
	r.b.Cold(r.failed, func() {
		r.b.Apart(1, func() { r.runPlainly(slots) })
		r.b.Jump(stop)
	})
	for _, s := range slots {
		r.start(s)
	}
	drain := r.b.NewLabel()
	r.repeat(assumedTrips*assumedTrips/slotCount, func() {
		again := r.b.NewLabel()
		for i, s := range slots {
			over := r.b.NewLabel()
			r.trip(s, over)
			r.b.Aside(over, func() { r.b.Scope(1.0/assumedTrips, func() { r.refill(slots, i, again, drain) }) })
		}
		r.b.Mark(again)
	})
	r.b.Mark(drain)
	r.failed = 0
	for _, s := range slots[:slotCount-1] {
		over := r.b.NewLabel()
		r.repeat(1, func() { r.trip(s, over) })
		r.b.Mark(over)
		r.finish(s)
	}
}

// refill finishes the item of slot i and starts the next. If there is none, the last slot's item moves in, to drain.
func (r slotRunner) refill(slots []slot, i int, again, drain machine.Label) {
	s, others := slots[i], slices.Delete(slices.Clone(slots), i, i+1)
	restore := r.setAside(others)
	r.finish(s)
	r.b.Set(s[slotX], r.offsetBy(r.b.Get(s[slotX]), 1))
	empty, ready, none := r.b.NewLabel(), r.b.NewLabel(), r.b.NewLabel()
	r.branchIf(ir.Eq, r.b.Get(s[slotX]), r.b.Get(s[slotEnd]), empty)
	r.b.Cold(empty, func() {
		for _, victim := range others {
			r.steal(s, victim, ready)
		}
		r.b.Jump(none)
	})
	r.b.Mark(ready)
	r.start(s)
	restore()
	r.b.Jump(again)
	r.b.Cold(none, func() {
		restore()
		for i, v := range slots[slotCount-1] {
			r.b.Set(s[i], r.b.Get(v))
		}
		r.b.Jump(drain)
	})
}

// setAside frees the registers that some slots' trips need, until restore.
func (r slotRunner) setAside(slots []slot) (restore func()) {
	var vars []machine.Var
	for _, s := range slots {
		for i, n := range r.carried {
			if n.Type.IsInt() && ir.Uses(r.Param.Target.Body)[n] > 0 {
				vars = append(vars, s[slotCarried+i])
			}
		}
	}
	copies := eachRow(len(vars), func(i int) reg { return r.b.Split(r.b.Get(vars[i])) })
	return func() {
		for i, v := range vars {
			r.b.Set(v, r.b.Split(copies[i]))
		}
	}
}

// steal gives a slot the later half of the items that wait in another and goes to the label, if there are any.
func (r slotRunner) steal(s, victim slot, to machine.Label) {
	end := r.b.Get(victim[slotEnd])
	half := r.wordOp(ir.ShrU, r.wordOp(ir.Sub, end, r.b.Get(victim[slotX])), r.number(1))
	r.when(ir.Ne, half, r.number(0), func() {
		r.b.Set(s[slotEnd], end)
		r.b.Set(s[slotX], r.wordOp(ir.Sub, end, half))
		r.b.Set(victim[slotEnd], r.wordOp(ir.Sub, end, half))
		r.b.Jump(to)
	})
}

// runPlainly runs all the slots' items with the kernel as written, the earliest run first.
func (r slotRunner) runPlainly(slots []slot) {
	plain := narrowBody(r.kernel, r.kernel.Func, oneItem, r.target)
	r.countOnce(1, r.b.NewVar(r.number(0)), 1, r.number(slotCount), func(reg) {
		first, end := r.number(math.MaxInt64), r.number(0)
		for _, s := range slots {
			earlier := r.e.Compare(ir.Lt, word, r.b.Get(s[slotX]), first)
			first, end = r.e.Select(word, earlier, r.b.Get(s[slotX]), first), r.e.Select(word, earlier, r.b.Get(s[slotEnd]), end)
		}
		for _, s := range slots {
			x := r.b.Get(s[slotX])
			r.b.Set(s[slotX], r.e.Select(word, r.e.Compare(ir.Eq, word, x, first), r.number(math.MaxInt64), x))
		}
		r.countOnce(1, r.b.NewVar(first), 1, end, func(x reg) { r.pass(plain, 0, x, end, r.y, 0) })
	})
}
