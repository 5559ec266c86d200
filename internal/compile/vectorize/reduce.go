package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// totals emits a reduction, in the tree that package abi describes.
//
// The running lanes are kept turned so that the next item's lane comes first. A
// gang of any width then combines with their front, which moves to the back.
type totals struct {
	*entry
	*ir.Reduction
	lanes    int
	least    int  // the lanes of the narrowest gang
	itemwise bool // see [abi.Traits]
	running  []variable
	layouts  map[gangFunc]*layout
	at       stretch // names an item if Combine faults
}

// A gangFunc names a function that is laid out for so many lanes.
type gangFunc struct {
	*ir.Func
	lanes int
}

// TreeLanes is the number of lanes in the tree of an ordered reduction, and otherwise 0.
func TreeLanes(r *ir.Reduction) int {
	if r == nil || !r.Ordered {
		return 0
	}
	narrowest := slices.MinFunc(r.Fields, func(a, b ir.Field) int { return a.Type.Size() - b.Type.Size() })
	return abi.Lanes(r.Size, narrowest.Type.Size())
}

func (n *entry) newTotals(wide, least int) *totals {
	t := &totals{entry: n, Reduction: n.kernel.Reduction, lanes: wide, least: least, layouts: map[gangFunc]*layout{}}
	if t.Ordered {
		t.lanes = TreeLanes(t.Reduction)
	}
	return t
}

// unordered reports whether a field is an integer sum, which any lane may take
// from any item. It has one register.
func (t *totals) unordered(field ir.Field) bool { return t.Sum && field.Type.IsInt() && t.lanes > 1 }

// start makes every running lane the identity.
func (t *totals) start() {
	t.running = nil
	for _, field := range t.runningFields() {
		whole := machine.Shape{Type: field.Type, Lanes: t.lanes}
		identity := bundle{machine.Scalar(field.Type), []reg{t.e.Const(machine.Scalar(field.Type), field.Identity)}}
		if t.unordered(field) {
			whole.Lanes = t.target.VectorBytes() / field.Type.Size()
		}
		if t.lanes > 1 {
			identity = t.constant(whole, field.Identity)
		}
		t.running = append(t.running, t.newVariable(identity))
	}
}

// combine applies Combine to two totals, which are scalars or bundles alike.
func (t *totals) combine(a, b []bundle) (both []bundle) {
	if t.Sum {
		for i := range a {
			both = append(both, t.apply(ir.Add, a[i], b[i]))
		}
		return both
	}
	return t.callOn(t.Combine, max(a[0].lanes(), 1), slices.Concat(a, b))
}

func (t *totals) callOn(f *ir.Func, lanes int, params []bundle) []bundle {
	key := gangFunc{f, lanes}
	if t.layouts[key] == nil {
		t.layouts[key] = layOut(t.kernel, f, Gang{lanes, 1}, t.target)
	}
	return t.call(t.layouts[key], inReg(t.at.first), inReg(t.at.y), params)
}

func mapBundles(total []bundle, change func(bundle) bundle) (out []bundle) {
	for _, v := range total {
		out = append(out, change(v))
	}
	return out
}

// take adds a gang's results to the running lanes. Only a scalar gang has several rows.
func (t *totals) take(g *gang, row int) {
	var running []variable
	var results []bundle
	for i, n := range g.Returned()[:len(t.Fields)] {
		switch field := t.Fields[i]; {
		case t.unordered(field):
			t.set(t.running[i], t.apply(ir.Add, t.get(t.running[i]), g.partialSums(n)))
			continue
		case t.lanes == 1:
			results = append(results, g.held(n, n, row))
		case t.ranks() && i > 0:
			results = append(results, t.places(g))
		default:
			results = append(results, g.blend(g.present, g.vector(n, 0, n.Type), g.constant(g.whole(n.Type), field.Identity)))
		}
		running = append(running, t.running[i])
	}
	if len(running) == 0 {
		return
	}
	total := t.getAll(running)
	if width := min(g.size.Lanes, t.lanes); t.lanes == 1 {
		total = t.combine(total, results)
	} else {
		for first := 0; first < g.size.Lanes; first += width {
			total = t.turn(total, width, t.follow(t.sliceAll(total, 0, width), t.sliceAll(results, first, width)))
		}
	}
	t.setAll(running, total)
}

func (t *totals) getAll(from []variable) (total []bundle) {
	for _, v := range from {
		total = append(total, t.get(v))
	}
	return total
}

func (t *totals) setAll(to []variable, total []bundle) {
	for i, v := range total {
		t.set(to[i], v)
	}
}

func (t *totals) sliceAll(total []bundle, first, lanes int) []bundle {
	return mapBundles(total, func(v bundle) bundle { return t.slice(v, first, lanes) })
}

// turn drops the first lanes of each field, and puts those of back at the end.
func (t *totals) turn(total []bundle, lanes int, back []bundle) (turned []bundle) {
	for i, v := range total {
		var pieces []bundle
		for first := lanes; first < v.lanes(); first += lanes {
			pieces = append(pieces, t.slice(v, first, lanes))
		}
		turned = append(turned, t.concat(append(pieces, back[i])...))
	}
	return turned
}

// turnBack completes the last turn after the given number of items, so that lane
// 0 is first. A sum has no need: halving pairs the same lanes however they are
// turned, and addition commutes to the last bit.
func (t *totals) turnBack(items reg) {
	if t.Sum || !t.Ordered || t.least == t.lanes {
		return
	}
	taken := t.wordOp(ir.And, t.offsetBy(items, t.least-1), t.number(int64(t.lanes-t.least)))
	t.when(ir.Ne, taken, t.number(0), func() {
		t.count(1, t.b.NewVar(taken), t.least, t.number(int64(t.lanes)), func(reg) {
			total := t.getAll(t.running)
			t.setAll(t.running, t.turn(total, t.least, t.sliceAll(total, 0, t.least)))
		})
	})
}

// collapse returns the running lanes' total, as scalars.
func (t *totals) collapse() (scalars []bundle) {
	total := t.getAll(t.running)
	switch {
	case t.lanes == 1:
		return total
	case t.ranks():
		return t.firstBest(total)
	case !t.Sum:
		return t.halve(total, t.combine)
	}
	for i := range total { // the fields may differ in their lanes
		scalars = append(scalars, t.halve(total[i:i+1], t.combine)...)
	}
	return scalars
}

// halve combines lanes by halves. Once no field takes more than a register, lanes
// are swapped instead of dropped, so that Combine never sees an undefined one.
func (t *totals) halve(total []bundle, combine func(a, b []bundle) []bundle) []bundle {
	lanes := total[0].lanes()
	for lanes > minLanes && slices.ContainsFunc(total, func(v bundle) bool { return len(v.regs) > 1 }) {
		lanes /= 2
		total = combine(t.sliceAll(total, 0, lanes), t.sliceAll(total, lanes, lanes))
	}
	for distance := lanes / 2; distance > 0; distance /= 2 {
		total = combine(total, mapBundles(total, func(v bundle) bundle { return t.swap(v, distance) }))
	}
	return mapBundles(total, func(v bundle) bundle {
		return bundle{machine.Scalar(v.each.Type), []reg{t.e.FirstLane(v.each, v.regs[0])}}
	})
}

// element returns the address of total number index in an array of them.
func (t *totals) element(array machine.Address, index reg) machine.Address {
	array.Index, array.Scale = t.compute(ir.I64, inReg(index).scaled(int64(t.Size))), 1
	return array
}

func (t *totals) output() machine.Address {
	return machine.Address{Base: t.e.InputPointer(machine.Input{Param: machine.Task, Offset: abi.TaskTotals})}
}

func (t *totals) read(at machine.Address) (total []bundle) {
	for _, field := range t.Fields {
		s := machine.Scalar(field.Type)
		total = append(total, bundle{s, []reg{t.e.Load(s, at.Plus(field.Offset), 0)}})
	}
	return total
}

func (t *totals) write(at machine.Address, total []bundle) {
	for i, field := range t.Fields {
		t.e.Store(machine.Scalar(field.Type), at.Plus(field.Offset), total[i].regs[0], 0)
	}
}

// ofRow runs a row and stores its total.
func (t *totals) ofRow(row stretch, run func(stretch)) {
	t.at = row
	if t.Ordered || t.ranks() {
		t.store(row.y, t.ofBlocks(row, run))
		return
	}
	t.start()
	run(row)
	t.store(row.y, t.collapse())
}

// store writes the total of row y.
func (t *totals) store(y reg, total []bundle) {
	t.write(t.element(t.output(), t.wordOp(ir.Sub, y, t.task(abi.TaskY0))), total)
}

// ofBlocks runs a row block by block. A stack holds one total for each set bit in
// the count of blocks, which pairs them as the tree does.
func (t *totals) ofBlocks(row stretch, run func(stretch)) []bundle {
	const maxDepth = 64
	aligned := func(x reg, round int) reg { // a lane belongs to its place in the row
		offset := t.offsetBy(t.wordOp(ir.Sub, x, row.first), round)
		return t.wordOp(ir.Add, row.first, t.wordOp(ir.And, offset, t.number(int64(-t.least))))
	}
	lo := aligned(row.lo, t.least-1)
	hi := t.e.Select(word, t.e.Compare(ir.Eq, word, row.hi, row.end), row.end, aligned(row.hi, 0))

	stack, finished := t.b.Scratch(maxDepth*t.Size), t.b.NewLabel()
	first, count, depth := t.b.NewVar(row.first), t.b.NewVar(t.number(0)), t.b.NewVar(t.number(0))
	var total []variable
	t.repeat(outerTrips, func() {
		block := stretch{y: row.y, first: t.b.Get(first)}
		size := t.task(abi.TaskBlock)
		if t.ranks() {
			t.at, size = block, t.wordOp(ir.Min, t.wordOp(ir.Sub, row.end, block.first), t.number(maxPlaces))
		}
		block.end = t.wordOp(ir.Min, t.wordOp(ir.Add, block.first, size), row.end)
		clip := func(x, least reg) reg { return t.wordOp(ir.Min, t.wordOp(ir.Max, x, least), block.end) }
		block.lo = clip(lo, block.first)
		block.hi = clip(hi, block.lo)
		t.start()
		run(block)
		t.turnBack(t.wordOp(ir.Sub, block.end, block.first))
		for _, v := range t.collapse() {
			total = append(total, t.newVariable(v))
		}

		last, blocks := t.e.Compare(ir.Eq, word, block.end, row.end), t.offsetBy(t.b.Get(count), 1)
		keep := t.e.Select(word, last, t.number(0), t.wordOp(ir.Sub, t.b.Get(depth), t.e.Op(machine.LowestBit, word, blocks)))
		t.when(ir.Lt, keep, t.b.Get(depth), func() {
			t.b.ShortLoop(outerTrips, func(top machine.Label) {
				below := t.offsetBy(t.b.Get(depth), -1)
				t.setAll(total, t.combine(t.read(t.element(stack, below)), t.getAll(total)))
				t.b.Set(depth, below)
				t.branchIf(ir.Lt, keep, t.b.Get(depth), top)
			})
		})
		t.e.Branch(last, true, finished)
		t.write(t.element(stack, keep), t.getAll(total))
		t.b.Set(depth, t.offsetBy(keep, 1))
		t.b.Set(count, blocks)
		t.b.Set(first, block.end)
	})
	t.b.Mark(finished)
	return t.getAll(total)
}

// foldTotals emits the fold entry.
func (t *totals) foldTotals() {
	t.at = stretch{first: t.task(abi.TaskOrigin), y: t.task(abi.TaskOrigin + 8)}
	count, distance := t.task(abi.TaskX1), t.b.NewVar(t.number(1))
	t.count(outerTrips, distance, 0, count, func(apart reg) {
		twice, right := t.wordOp(ir.Add, apart, apart), t.b.NewVar(apart)
		t.count(assumedTrips, right, 0, count, func(at reg) {
			left := t.element(t.output(), t.wordOp(ir.Sub, at, apart))
			t.write(left, t.combine(t.read(left), t.read(t.element(t.output(), at))))
			t.b.Set(right, t.wordOp(ir.Add, at, twice))
		})
		t.b.Set(distance, twice)
	})
}
