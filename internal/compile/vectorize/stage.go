package vectorize

import (
	"cmp"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/refine"
)

// The copies of a gang's rows that [refine.Staged] asks for are made in square tiles: a register of each of as many rows as it has words.

const (
	// maxStagedGangBytes bounds the frame that a gang's rows take.
	maxStagedGangBytes = 256 << 10
	// assumedRowBytes is how long a row is taken to be, if the launch decides that.
	assumedRowBytes = 512
)

// A staging is a row of each of a gang's items.
type staging struct {
	*gang
	refine.Row
	element       ir.Type
	first, length reg
	// originals holds a written row as it came, since only the elements that change may be stored to. Another thread may
	// own the others. So where tiles overlap, the later load replaces the earlier one here as it does in the copy.
	originals machine.Address
}

// stagedBytes is the frame that one item needs.
func stagedBytes(s *refine.Staged) (bytes int) {
	for _, row := range s.Rows {
		if row.Written {
			bytes += s.Buffers[row.Copy].Count * s.Buffers[row.Copy].ElemSize
		}
	}
	return bytes + privateBytes(s.Kernel)
}

// stage copies a row in, or retries if it is too long, too little used or not within its slice.
func (g *gang) stage(row refine.Row) staging {
	private := g.kernel.Buffers[row.Copy]
	bounds := g.call(layOut(g.kernel, row.Bounds, oneItem, g.target), g.x, g.y, nil)
	s := staging{gang: g, Row: row, element: ir.IntOfSize(private.ElemSize), first: bounds[0].regs[0], length: bounds[1].regs[0]}
	total := g.entriesOf(row.Slice, s.element)
	span := g.times(inReg(s.length), inReg(s.rowCount()).plus(-1)).add(inReg(g.wordOp(ir.Max, s.length, g.number(int64(g.lanesIn(s.element))))))
	g.branchIf(ir.LeU, g.number(int64(private.Count)), g.offsetBy(s.length, -1), g.retry)
	g.e.Branch(bounds[2].regs[0], false, g.retry)
	g.branchIf(ir.LtU, total, s.first, g.retry)
	g.branchIf(ir.LtU, g.wordOp(ir.Sub, total, s.first), g.compute(ir.I64, span), g.retry)
	if row.Written {
		s.originals = g.originalsOf(row, g.size.Lanes*s.originalsApart()*private.ElemSize)
	}
	s.eachTile(s.copyIn)
	return s
}

// originalsOf reserves memory at the first call, which is the widest gang's.
func (n *entry) originalsOf(row refine.Row, bytes int) machine.Address {
	if _, reserved := n.originals[row.Copy]; !reserved {
		n.originals[row.Copy] = n.b.Scratch(bytes)
	}
	return n.originals[row.Copy]
}

// wholeTiles is the most elements that a row's tiles cover.
func (s staging) wholeTiles() int {
	each := s.lanesIn(s.element)
	return (s.kernel.Buffers[s.Copy].Count + each - 1) / each * each
}

// originalsApart is the elements from one row's originals to the next. The extra register keeps them from colliding in the cache.
func (s staging) originalsApart() int { return s.wholeTiles() + s.lanesIn(s.element) }

func (s staging) rowCount() reg { return cmp.Or(s.count, s.number(int64(s.size.Lanes))) }

func (s staging) words() machine.Shape { return s.full(max(s.element, ir.I32)) }

// A tile says where its parts lie.
type tile struct {
	row, original func(i int) machine.Address
	column        func(i int) machine.Address // in the copy, for each element of a register
	ahead         machine.Address             // as far into the next gang's rows as the tiles have come in this one's
}

// eachTile covers the rows. The last tile overlaps the one before. A lane with no item takes the last item's row, and never changes it.
func (s staging) eachTile(do func(tile)) {
	size, side, each := s.element.Size(), s.words().Lanes, s.lanesIn(s.element)
	slice, rows := machine.Address{Base: s.pointer(s.Slice)}, s.rowCount()
	trips := assumedRowBytes / s.target.VectorBytes()
	if length := s.Bounds.Returned()[1]; length.Op == ir.Const {
		trips = s.wholeTiles() / each
	}
	last := s.wordOp(ir.Max, s.offsetBy(s.length, -each), s.number(0))
	s.countOnce(s.size.Lanes/side, s.b.NewVar(s.number(0)), side, rows, func(lane reg) {
		start := func(lane reg) linear { return inReg(s.first).add(s.times(inReg(lane), inReg(s.length))) }
		s.countOnce(trips, s.b.NewVar(s.number(0)), each, s.length, func(step reg) {
			at := inReg(s.wordOp(ir.Min, step, last))
			t := tile{row: s.evenlySpaced(s.locate(slice, start(lane).add(at), size), inReg(s.length).scaled(int64(size)))}
			if s.count != 0 {
				t.row = func(i int) machine.Address {
					return s.locate(slice, start(s.wordOp(ir.Min, s.offsetBy(lane, i), s.offsetBy(rows, -1))).add(at), size)
				}
			}
			t.column = func(i int) machine.Address {
				return s.locate(s.inFrame[s.Copy], at.plus(int64(i)).scaled(int64(s.size.Lanes)).add(inReg(lane)), size)
			}
			t.original = func(i int) machine.Address {
				return s.locate(s.originals, inReg(lane).plus(int64(i)).scaled(int64(s.originalsApart())).add(at), size)
			}
			t.ahead = s.locate(slice, start(s.wordOp(ir.Add, lane, rows)).add(inReg(step).scaled(int64(side))), size)
			do(t)
		})
	})
}

func (s staging) transposed(rows []reg) []reg {
	return eachRow(len(rows), func(j int) reg { return s.column(s.words(), rows, j, machine.Whole) })
}

func (s staging) copyIn(t tile) {
	words, size := s.words(), s.element.Size()
	if s.flow != nil {
		s.fetch(eachRow(words.Lanes*words.Bytes()/lineBytes, func(i int) machine.Address { return t.ahead.Plus(i * lineBytes) }))
	}
	rows := eachRow(words.Lanes, func(i int) reg {
		r := s.e.Load(words, t.row(i), 0)
		if s.Written {
			s.e.Store(words, t.original(i), r, 0)
		}
		return r
	})
	perWord := words.Type.Size() / size
	for j, r := range s.transposed(rows) {
		for i := range perWord {
			s.storeRun(s.field(bundle{words, []reg{r}}, i*size, s.element).lanes, t.column(j*perWord+i), bundle{})
		}
	}
}

func (s staging) copyOut(t tile) {
	words, elements := s.words(), s.full(s.element)
	perWord := words.Type.Size() / s.element.Size()
	columns := eachRow(words.Lanes, func(j int) reg {
		return s.fold(ir.Or, eachRow(perWord, func(i int) bundle {
			v := s.loadRun(machine.Shape{Type: s.element, Lanes: words.Lanes}, t.column(j*perWord+i), bundle{})
			return s.with(ir.Shl, s.resize(ir.ZeroExt, words.Type, v), i*s.element.Bits())
		})...).regs[0]
	})
	for i, r := range s.transposed(columns) {
		v := bundle{elements, []reg{r}}
		s.storeChanged(v, s.compare(ir.Ne, v, s.loadRun(elements, t.original(i), bundle{})), t.row(i))
	}
}

// storeChanged stores the lanes of a mask, which are likely to be all.
func (s staging) storeChanged(v, changed bundle, at machine.Address) {
	some, done := s.b.NewLabel(), s.b.NewLabel()
	if s.target.Supports(machine.Masked, s.element, true) {
		s.branchAny(false, done, changed) // an empty store to a page that was never written is very slow
		s.b.Scope(1, func() { s.storeRun(v, at, changed) })
		s.b.Mark(done)
		return
	}
	s.branchAny(true, some, s.apply(ir.Not, changed))
	s.b.Aside(some, func() {
		s.b.Scope(seldomShare, func() {
			s.branchAny(false, done, changed)
			first, read := s.based(at), s.spilled(v, ir.ZeroExt, s.laneBuffer(0))
			s.eachLane(changed, func(lane linear) {
				s.e.Store(machine.Scalar(s.element), s.laneAt(first, s.element, lane), read(lane), 0)
			})
		})
		s.b.Jump(done)
	})
	s.storeRun(v, at, bundle{})
	s.b.Mark(done)
}
