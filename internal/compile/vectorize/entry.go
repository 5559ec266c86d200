package vectorize

import (
	"math/bits"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

const (
	// pauseBudget is the cost, in quarter cycles, of the code that runs between
	// two pauses: some 10 µs, or a few milliseconds if every load misses the cache.
	pauseBudget = 1 << 17
	// outerTrips weighs the loops over rows and blocks.
	outerTrips = 2

	laneBuffers    = 4 // two operands and an index, and a result
	laneBufferSize = 64 * 8
)

// An entry is one assembly function under construction.
type entry struct {
	coder
	kernel *ir.Kernel
	// The buffers that it reads, and that it writes, and how far it may reach into each.
	read, written map[uint64]bool
	reaches       map[uint64]ir.Op
	apart         reg      // if set, whether its inputs lie apart from its outputs
	brief         bool     // it has a brief for a task, and never pauses
	captured      []linear // in a strip, the values from outside it
	budget        machine.Var
	faults        faults
	buffers       *[]machine.Address         // lane buffers, reserved as they are needed
	inFrame       map[uint64]machine.Address // Local and Private buffers
	smallTables   map[uint64]smallTable
	originals     map[uint64]machine.Address // by the buffer of a staged row
	totals        *totals                    // of a reducing kernel
}

// newEntry starts an entry whose largest gang is wide.
func newEntry(k *ir.Kernel, target machine.Target, wide Gang) *entry {
	b := machine.NewBuilder()
	b.Pos = k.Pos
	n := &entry{coder: coder{b, target.NewEmitter(b), target}, kernel: k, inFrame: map[uint64]machine.Address{}, originals: map[uint64]machine.Address{}}
	n.read, n.written, n.reaches = map[uint64]bool{}, map[uint64]bool{}, map[uint64]ir.Op{}
	ir.Walk(k.Func.Body, func(node *ir.Node) {
		if node.Op.IsWrite() {
			n.written[node.Imm] = true
		}
		if node.Op.IsAccess() && node.Op != ir.Store {
			n.read[node.Imm] = true
		}
	})
	n.budget, n.buffers = b.NewVar(n.number(pauseBudget)), new([]machine.Address)
	for i, buffer := range k.Buffers {
		if copies := map[ir.Space]int{ir.Local: 1, ir.Private: wide.Lanes * wide.Rows}[buffer.Space]; copies > 0 {
			n.inFrame[uint64(i)] = b.Scratch(copies * buffer.Count * buffer.ElemSize)
		}
	}
	n.prepareFaults()
	return n
}

func (n *entry) draft() *machine.Func {
	n.e.Return(n.number(int64(abi.Done)))
	return n.b.Draft()
}

func (n *entry) finish() *machine.Func { return n.draft().Allocate(n.target.Registers()) }

// reach is [ir.Kernel.Reach].
func (n *entry) reach(buffer uint64) ir.Op {
	if n.reaches[buffer] == ir.Invalid {
		n.reaches[buffer] = n.kernel.Reach(buffer)
	}
	return n.reaches[buffer]
}

// entriesOf is the number of values of type t in a slice that the kernel may touch.
func (n *entry) entriesOf(buffer uint64, t ir.Type) reg {
	count := (&gang{entry: n}).leaf(&ir.Node{Op: n.reach(buffer), Type: ir.I64, Imm: buffer}, 0)
	size := n.kernel.Buffers[buffer].ElemSize
	if size%t.Size() != 0 { // as of a package variable, which is counted in bytes
		return n.wordOp(ir.ShrU, n.compute(ir.I64, count.scaled(int64(size))), n.number(int64(bits.TrailingZeros(uint(t.Size())))))
	}
	return n.compute(ir.I64, count.scaled(int64(size/t.Size())))
}

// laneBuffer is scratch memory through which one operation reaches single lanes.
func (n *entry) laneBuffer(i int) machine.Address {
	for len(*n.buffers) <= i {
		*n.buffers = append(*n.buffers, n.b.Scratch(laneBufferSize))
	}
	return (*n.buffers)[i]
}

func (n *entry) task(offset int) reg {
	if n.brief {
		return n.briefTask(offset)
	}
	return n.e.Input(ir.I64, machine.Input{Param: machine.Task, Offset: offset})
}

// isAtomic returns the task's Atomic.
func (n *entry) isAtomic() reg {
	return n.e.Input(ir.Bool, machine.Input{Param: machine.Task, Offset: abi.TaskAtomic})
}

// repeat emits an endless loop, which body leaves by a branch. Each trip is
// charged to the budget, and the loop pauses when that runs out.
func (n *entry) repeat(trips int, body func()) {
	pos := n.b.Pos
	n.b.Loop(trips, func(top machine.Label) {
		before := n.b.Spent()
		body()
		n.b.Pos = pos
		n.e.Spend(n.budget, min(n.b.Spent()-before+1, pauseBudget), top)
		spent := n.b.NewLabel()
		n.b.Jump(spent)
		n.b.Cold(spent, func() {
			n.b.Add(machine.Inst{Form: machine.Pause})
			n.b.Set(n.budget, n.number(pauseBudget))
			n.b.Jump(top)
		})
	})
}

// count emits a loop that moves v by step while it is below limit. With a step
// of zero, the body moves it.
func (n *entry) count(trips int, v machine.Var, step int, limit reg, body func(at reg)) {
	n.when(ir.Lt, n.b.Get(v), limit, func() { n.countOnce(trips, v, step, limit, body) })
}

// countOnce is count for a v that starts below limit.
func (n *entry) countOnce(trips int, v machine.Var, step int, limit reg, body func(at reg)) {
	trip := func(more bool, to machine.Label) {
		at := n.b.Get(v)
		body(at)
		if step != 0 {
			n.b.Set(v, n.offsetBy(at, step))
		}
		n.e.Branch(n.e.Compare(ir.Lt, word, n.b.Get(v), limit), more, to)
	}
	if n.brief {
		n.b.Loop(trips, func(top machine.Label) { trip(true, top) })
		return
	}
	done := n.b.NewLabel()
	n.repeat(trips, func() { trip(false, done) })
	n.b.Mark(done)
}

// seldom is when for code that lies aside.
func (n *entry) seldom(op ir.Op, a, b reg, then func()) {
	n.asideIf(n.e.Compare(op, word, a, b), true, then)
}

// asideIf emits code that lies aside, and runs only if a Bool has the given value.
func (n *entry) asideIf(cond reg, value bool, then func()) {
	aside, back := n.b.NewLabel(), n.b.NewLabel()
	n.e.Branch(cond, value, aside)
	n.b.Aside(aside, func() {
		then()
		n.b.Jump(back)
	})
	n.b.Mark(back)
}

// when emits code that runs only if a op b.
func (n *entry) when(op ir.Op, a, b reg, then func()) {
	skip := n.b.NewLabel()
	n.e.Branch(n.e.Compare(op, word, a, b), false, skip)
	n.b.Scope(1, then)
	n.b.Mark(skip)
}

// call emits a function that has no effects but its faults, for a gang.
func (n *entry) call(l *layout, x, y linear, params []bundle) (results []bundle) {
	g, pos := n.newGang(l, x, y), n.b.Pos
	for i, param := range l.Params {
		g.values[param] = []value{fromHeld(params[i])}
	}
	g.run(l.Body)
	for _, result := range l.Returned() {
		if l.size.Lanes > 1 {
			results = append(results, g.vector(result, 0, result.Type))
		} else {
			results = append(results, g.held(result, result, 0))
		}
	}
	n.b.Pos = pos
	return results
}

// test returns a condition that the launch decides.
func (n *entry) test(f *ir.Func) reg {
	return n.call(layOut(n.kernel, f, oneItem, n.target), linear{}, linear{}, nil)[0].regs[0]
}
