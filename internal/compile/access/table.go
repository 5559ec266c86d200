package access

import (
	"fmt"
	gopath "path"
	"slices"

	"github.com/volley-hpc/volley/driver/footprint"
)

// Limits that keep generated code small. A buffer that exceeds one loses its
// guards and, if that is not enough, counts as touched all over.
const (
	maxBufferAccesses = 96
	maxBufferExprs    = 512
	maxExprs          = 8192
)

// A table is a footprint being laid out.
type table struct {
	footprint.Footprint
	refs map[*term]footprint.Ref
}

func newTable() *table {
	return &table{footprint.Footprint{Exprs: make([]footprint.Expr, 1)}, map[*term]footprint.Ref{nil: 0}}
}

// add appends the records of one buffer.
func (t *table) add(records []record, elemSize int) {
	t.ElemSizes = append(t.ElemSizes, elemSize)
	if !t.fits(records) {
		for i := range records {
			records[i].Certain = records[i].Certain && records[i].guard == nil
			records[i].guard = nil
		}
		records = distinct(records)
	}
	if !t.fits(records) {
		for i, r := range records {
			records[i] = record{Access: r.Access, pos: r.pos}
			records[i].Certain = false
			records[i].Stride, records[i].Offset, records[i].Size = elemSize, 0, elemSize
		}
		records = distinct(records)
	}
	for _, r := range records {
		r.Guard, r.Index = t.ref(r.guard), t.ref(r.index)
		t.Accesses = append(t.Accesses, r.Access)
		t.Lines = append(t.Lines, fmt.Sprintf("%s:%d", gopath.Base(r.pos.File), r.pos.Line))
	}
}

func distinct(records []record) []record {
	seen := map[record]bool{}
	return slices.DeleteFunc(records, func(r record) bool {
		duplicate := seen[r.anywhere()]
		seen[r.anywhere()] = true
		return duplicate
	})
}

func (t *table) fits(records []record) bool {
	added := map[*term]bool{}
	var visit func(x *term)
	visit = func(x *term) {
		if _, placed := t.refs[x]; !placed && !added[x] {
			added[x] = true
			visit(x.a)
			visit(x.b)
		}
	}
	for _, r := range records {
		visit(r.index)
		visit(r.guard)
	}
	return len(records) <= maxBufferAccesses && len(added) <= min(maxBufferExprs, maxExprs-len(t.Exprs))
}

// ref returns the place of a term, which it takes before its operands do,
// because the condition of a loop refers back to its Trips.
func (t *table) ref(x *term) footprint.Ref {
	ref, ok := t.refs[x]
	if !ok {
		ref = footprint.Ref(len(t.Exprs))
		t.refs[x], t.Exprs = ref, append(t.Exprs, footprint.Expr{})
		expr := footprint.Expr{Op: x.op, A: t.ref(x.a), B: t.ref(x.b), Imm: x.imm}
		t.Exprs[ref] = expr
	}
	return ref
}
