package vectorize

import (
	"math/bits"

	"github.com/volley-hpc/volley/internal/abi"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// Where a loop walks down columns that every row of the range needs, as in a matrix product, the
// gang first copies them to the task's panel. There they lie side by side, whatever their stride
// was, and so stay in the cache for all the bands below. Where each X has a row of its own, as in a
// product with a transpose, the copy turns those rows into columns.

// A plain copy pays from so many trips, and from a range of so many bands.
const minPanelTrips, minPanelBands = 32, 4

// A column is a Load whose index is start + stride times the loop's counter. Start grows by one with X.
// If the column is transposed, then start grows by stride with X, and the index by one with the counter.
type column struct {
	ir.Counter
	load          *ir.Node
	start, stride poly.Poly
	transposed    bool
}

// A packing is where a pass finds a column: in its buffer, or in the panel by an index that reaches there.
type packing struct {
	counter       *ir.Node
	start, stride reg
}

func (p packing) index(g *gang) linear {
	return inReg(p.start).add(g.times(inReg(p.stride), g.value(p.counter, 0).scalar))
}

// readsColumns reports whether a loop reads data that depends on X but not on Y.
func (b *body) readsColumns() bool {
	return b.height() > 1 && ir.Contains(b.Body, func(loop *ir.Node) bool {
		return isLoop(loop) && ir.Contains(loop.Body, func(n *ir.Node) bool {
			return n.Op == ir.Load && b.spread(n).varying && !b.spread(n).perRow
		})
	})
}

// findColumn returns the load that is worth a panel, or else nil.
func (b *body) findColumn() *column {
	if b.height() == 1 || b.size.Lanes == 1 || ir.Contains(b.Body, func(n *ir.Node) bool { return n.Op == ir.Check && n != b.premise }) {
		return nil
	}
	for _, loop := range b.Body {
		counter, plain := ir.Stepping(loop)
		if !plain || counter.Param.Type != ir.I64 || b.inputs.Of(counter.Start)|b.inputs.Of(counter.Limit) != 0 {
			continue
		}
		_, rest := counter.Parts()
		for _, n := range rest {
			if c := b.columnOf(n, counter); c != nil {
				return c
			}
		}
	}
	return nil
}

func (b *body) columnOf(n *ir.Node, counter ir.Counter) *column {
	if n.Op != ir.Load || b.of.Buffers[n.Imm].Space != ir.Global || b.spread(n).perRow ||
		ir.Contains(b.of.Func.Body, func(other *ir.Node) bool { return other.Op.IsWrite() && other.Imm == n.Imm }) {
		return nil
	}
	moves := func(atom *ir.Node) bool { return b.inputs.Of(atom) != 0 && atom.Op != ir.Item }
	followsX := func(atom *ir.Node) bool { return !b.spread(atom).uniform() }
	stride, start := b.polys.Of(n.Args[0]).Split(counter.Param)
	x := start.Find(followsX)
	if x == nil || stride.Find(moves) != nil || start.Find(moves) != nil {
		return nil
	}
	pitch, origin := start.Split(x)
	step, constant := stride.Constant()
	switch {
	case b.spread(n.Args[0]) == spread{stride: 1} && (!constant || step > int64(b.size.Lanes)):
		return &column{counter, n, start, stride, false}
	case constant && step == 1 && n.Type.Size() >= 4 && b.spread(n.Args[0]) != spread{stride: 1} && pitch.Find(followsX) == nil && origin.Find(followsX) == nil:
		return &column{counter, n, start, pitch, true}
	}
	return nil
}

// transposes reports whether the body runs only with a panel.
func (b *body) transposes() bool { return b.column != nil && b.column.transposed }

// fillPanel fills the panel with the gang's columns, unless it holds them already. Without a
// panel or room in it, the gang reads the columns where they are, or retries if they are transposed.
func (g *gang) fillPanel(c *column) packing {
	size, lanes := c.load.Type.Size(), int64(g.size.Lanes)
	first, end := g.compute(ir.I64, g.early(c.Start)), g.compute(ir.I64, g.early(c.Limit))
	from := packing{c.Param, g.compute(ir.I64, g.evaluate(c.start)), g.compute(ir.I64, g.evaluate(c.stride))}
	start, stride, done := g.b.NewVar(from.start), g.b.NewVar(from.stride), g.b.NewLabel()
	g.b.Apart(1.0/16, func() {
		unpacked, fewestTrips, firstStep := g.retry, 1, first
		if !c.transposed {
			unpacked, fewestTrips, firstStep = done, minPanelTrips, g.wordOp(ir.Mul, from.stride, first)
			g.branchIf(ir.Lt, g.task(abi.TaskSize+8), g.number(int64(minPanelBands*g.size.Rows)), unpacked)
		}
		task := machine.Address{Base: g.e.InputPointer(machine.Input{Param: machine.Task, Offset: machine.Itself})}
		distance := g.wordOp(ir.Sub, g.task(abi.TaskPanel), g.compute(ir.I64, g.leaf(&ir.Node{Op: ir.Address, Type: ir.I64, Imm: c.load.Imm}, 0)))
		g.branchIf(ir.Eq, g.task(abi.TaskPanel), g.number(0), unpacked)
		g.branchIf(ir.Ne, g.wordOp(ir.And, distance, g.number(int64(size-1))), g.number(0), unpacked)
		g.branchIf(ir.Le, end, first, unpacked)
		g.branchIf(ir.LtU, g.number(abi.PanelBytes/(lanes*int64(size))-int64(fewestTrips)), g.offsetBy(g.wordOp(ir.Sub, end, first), -fewestTrips), unpacked)
		to := packing{c.Param, g.compute(ir.I64, inReg(g.wordOp(ir.Shr, distance, g.number(int64(bits.TrailingZeros(uint(size)))))).add(inReg(first).scaled(-lanes))), g.number(lanes)}
		g.b.Set(start, to.start)
		g.b.Set(stride, to.stride)

		// The index of its first element, and the lanes of a masked gang, tell one panel from another.
		name := inReg(from.start).add(inReg(firstStep)).plus(1).scaled(2 * wideLanes)
		if g.count != 0 {
			name = name.add(inReg(g.count))
		}
		label := g.compute(ir.I64, name)
		g.when(ir.Eq, g.e.Load(word, task.Plus(abi.TaskPanelStride), 0), from.stride, func() {
			g.branchIf(ir.Eq, g.e.Load(word, task.Plus(abi.TaskPanelStart), 0), label, done)
		})
		g.e.Store(word, task.Plus(abi.TaskPanelStart), g.number(0), 0) // the copy may be stopped
		if c.transposed {
			g.transposeRows(c, from, to, first, end)
		} else {
			g.copyColumns(c, from, to, first, end)
		}
		g.e.Store(word, task.Plus(abi.TaskPanelStart), label, 0)
		g.e.Store(word, task.Plus(abi.TaskPanelStride), from.stride, 0)
	})
	g.b.Mark(done)
	if c.transposed {
		return packing{c.Param, g.b.Get(start), g.number(lanes)}
	}
	return packing{c.Param, g.b.Get(start), g.b.Get(stride)}
}

// transposeRows moves single elements, unless all lanes have a row of a piece at least.
func (g *gang) transposeRows(c *column, from, to packing, first, end reg) {
	size, buffer := c.load.Type.Size(), machine.Address{Base: g.pointer(c.load.Imm)}
	lanes, done := g.count, g.b.NewLabel()
	if lanes == 0 {
		lanes = g.number(int64(g.size.Lanes))
		g.when(ir.Le, g.number(int64(machine.PieceBytes/size)), g.wordOp(ir.Sub, end, first), func() {
			g.transposePieces(c, from, to, first, end)
			g.b.Jump(done)
		})
	}
	g.b.Scope(1.0/8, func() {
		g.countOnce(1, g.b.NewVar(g.number(0)), 1, lanes, func(lane reg) {
			row, element := g.wordOp(ir.Add, from.start, g.wordOp(ir.Mul, from.stride, lane)), machine.Scalar(ir.IntOfSize(size))
			g.countOnce(1, g.b.NewVar(first), 1, end, func(k reg) {
				v := g.e.Load(element, g.locate(buffer, inReg(row).add(inReg(k)), size), 0)
				g.e.Store(element, g.locate(buffer, inReg(to.start).add(inReg(lane)).add(inReg(k).scaled(int64(g.size.Lanes))), size), v, 0)
			})
		})
	})
	g.b.Mark(done)
}

// transposePieces takes a register's worth of rows at a time, a piece of each. The last piece overlaps the one before.
func (g *gang) transposePieces(c *column, from, to packing, first, end reg) {
	size, buffer := c.load.Type.Size(), machine.Address{Base: g.pointer(c.load.Imm)}
	each, count := g.full(ir.IntOfSize(size)), machine.PieceBytes/size
	last := g.offsetBy(end, -count)
	g.countOnce(1, g.b.NewVar(g.number(0)), each.Lanes, g.number(int64(g.size.Lanes)), func(lane reg) {
		row := g.wordOp(ir.Add, from.start, g.wordOp(ir.Mul, from.stride, lane))
		g.countOnce(1, g.b.NewVar(first), count, end, func(k reg) {
			k = g.wordOp(ir.Min, k, last)
			address := g.evenlySpaced(g.locate(buffer, inReg(row).add(inReg(k)), size), inReg(from.stride).scaled(int64(size)))
			records := eachRow(count, func(j int) reg { return g.e.LoadPieces(each, pieceAddresses(address, each, 0, j)) })
			for j := range count {
				index := inReg(to.start).add(inReg(lane)).add(inReg(k).plus(int64(j)).scaled(int64(g.size.Lanes)))
				g.e.Store(each, g.locate(buffer, index, size), g.column(each, records, j, machine.Piece), 0)
			}
		})
	})
}

func (g *gang) copyColumns(c *column, from, to packing, first, end reg) {
	const rowsAhead = 8
	t, buffer := c.load.Type, machine.Address{Base: g.pointer(c.load.Imm)}
	g.countOnce(1, g.b.NewVar(first), 1, end, func(k reg) {
		at := func(p packing, k linear) machine.Address {
			return g.locate(buffer, inReg(p.start).add(g.times(inReg(p.stride), k)), t.Size())
		}
		for offset := 0; offset < g.size.Lanes*t.Size(); offset += lineBytes {
			g.e.Prefetch(at(from, inReg(k).plus(rowsAhead)).Plus(offset))
		}
		g.storeRun(g.loadRun(g.whole(t), at(from, inReg(k)), bundle{}), at(to, inReg(k)), bundle{})
	})
}
