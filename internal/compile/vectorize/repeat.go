package vectorize

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
)

// A repetition is an access by an index such as X/2, where runs of lanes share a record. The
// gang loads each record once, and shuffles it to its lanes.
type repetition struct {
	access
	quotient *ir.Node // a shift of a value that grows by one from lane to lane
	copies   int      // the lanes in a run
	fields   int      // the elements in a record
	place    int      // of the access's own among them
}

const maxRepetitionShift = 30

// repetition returns the access as one, if its records are words that lie wholly within the slice.
func (a access) repetition() (r repetition, ok bool) {
	q, fields := a.scattered, int64(1)
	if q == nil || a.space == ir.Private {
		return r, false
	}
	if q.Op == ir.Mul && q.Args[1].Op == ir.Const {
		q, fields = q.Args[0], q.Args[1].Int()
	}
	if q.Op != ir.Shr && q.Op != ir.ShrU || q.Args[1].Op != ir.Const || q.Args[1].Imm > maxRepetitionShift || a.spread(q.Args[0]).stride != 1 ||
		fields < 1 || fields > int64(word.Bytes()/a.typ.Size()) || fields&(fields-1) != 0 {
		return r, false
	}
	k := a.kin[a.node]
	r = repetition{a, q, 1 << q.Args[1].Imm, int(fields), (k.offset - k.lo) % int(fields)}
	return r, k.offset-r.place+r.fields-1 <= k.hi
}

func (r repetition) load() value {
	whole := r.whole(ir.IntOfSize(r.fields * r.typ.Size()))
	dividend, run := r.value(r.quotient.Args[0], r.row).scalar, min(r.copies, whole.Lanes, r.lanesIn(whole.Type))
	past := func(lane, period int) reg {
		return r.wordOp(ir.And, r.compute(ir.I64, dividend.plus(int64(lane))), r.number(int64(period-1)))
	}
	records := r.either(func(fail machine.Label) bundle {
		r.branchIf(ir.Ne, past(0, run), r.number(0), fail)
		return r.records(whole, dividend)
	}, func() bundle { // each run of lanes ends in the next record
		later := r.build(whole.AsMask(), func(each machine.Shape, i int) reg {
			each.Mask = false
			early := r.wordOp(ir.Min, r.wordOp(ir.Sub, r.number(int64(r.copies)), past(i*each.Lanes, r.copies)), r.number(int64(run)))
			return r.e.Compare(ir.Le, each, r.e.Broadcast(each, early), r.table(each, func(lane int) int { return lane % run }))
		})
		return r.blend(later, r.records(whole, dividend.plus(int64(run-1))), r.records(whole, dividend))
	})
	return r.field(records, r.place*r.typ.Size(), r.typ)
}

// records gives each run of lanes the record of its first, given the first lane's dividend.
func (r repetition) records(whole machine.Shape, dividend linear) bundle {
	return r.build(whole, func(each machine.Shape, i int) reg {
		lane := i * each.Lanes
		number := inReg(r.wordOp(r.quotient.Op, r.compute(ir.I64, dividend.plus(int64(lane%r.copies))), r.number(r.quotient.Args[1].Int())))
		return r.loadCopies(each, r.at(r.first.add(number.plus(int64(lane/r.copies)).scaled(int64(r.fields))).plus(int64(-r.place))), r.copies)
	})
}

// loadCopies fills a register with so many copies of each element in turn, and reads no others.
func (c coder) loadCopies(each machine.Shape, at machine.Address, copies int) reg {
	if copies >= each.Lanes {
		return c.e.LoadBroadcast(each, at)
	}
	size, bytes := each.Type.Size(), c.full(ir.I8)
	var elements reg // in each piece, those that it needs
	if loaded := each.Bytes() / copies; loaded < machine.PieceBytes {
		elements = c.e.LoadBroadcast(c.full(ir.IntOfSize(loaded)), at)
	} else {
		elements = c.e.LoadPieces(bytes, eachRow(bytes.Lanes/machine.PieceBytes, func(piece int) machine.Address {
			return at.Plus(min(piece/copies*machine.PieceBytes, loaded-machine.PieceBytes))
		}))
	}
	return c.e.Lookup(bytes, elements, 0, c.table(bytes, func(i int) int { return (i/size/copies*size + i%size) % machine.PieceBytes }), machine.Piece)
}
