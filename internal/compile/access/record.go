package access

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/driver/footprint"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A record is an Access whose index and guard are still terms.
type record struct {
	footprint.Access
	index, guard *term
	pos          ir.Pos // of one of the accesses that it stands for
}

// anywhere returns the record without its position.
func (r record) anywhere() record {
	r.pos = ir.Pos{}
	return r
}

// maxGuardSize bounds the work of evaluating an access's guard.
const maxGuardSize = 4 * maxTreeSize

var kinds = map[ir.Op]footprint.Kind{
	ir.Load: footprint.Read, ir.Store: footprint.Write, ir.Accumulate: footprint.Accumulate, ir.Atomic: footprint.Atomic,
}

func (t *translator) record(p path) record {
	n, size := p.node, p.node.Accessed().Size()
	r := record{Access: footprint.Access{Buffer: int(n.Imm), Kind: kinds[n.Op], Stride: size, Size: size, ToCap: true}, pos: n.Pos}
	if n.Op == ir.Atomic && n.Combine == ir.Load {
		r.Kind = footprint.AtomicRead
	}
	branches, checks := links(nil, p.branches), links(nil, p.checks)
	if e, ok := t.findElement(n, slices.Concat(branches, checks)); ok {
		r.index = t.value(e.index)
		r.Stride, r.Offset, r.ToCap = t.kernel.Buffers[n.Imm].ElemSize, e.field*size, false
		if e.start == nil {
			checks = nil // they say no more than that the index is below the length
		} else {
			r.index = t.add(t.value(e.start), r.index)
		}
	} else {
		r.index = t.value(n.Args[0])
	}

	seen := map[*term]bool{nil: true}
	require := func(cond *term) {
		if !seen[cond] && (r.guard == nil || r.guard.size+cond.size <= maxGuardSize) {
			seen[cond], r.guard = true, t.join(footprint.And, r.guard, cond)
		}
	}
	if r.Certain = n.Op == ir.Store && t.inevitable[t.target(n)] && !p.looping; r.Certain {
		branches = nil
	}
	for _, f := range branches {
		require(t.bearingOn(r.index, t.fact(f)))
	}
	for _, f := range checks {
		require(t.weaken(t.fact(f), func(c *term) bool {
			checked, _ := c.a.split()
			return checked.has((*term).varies) && r.index.contains(checked)
		}))
	}
	r.Certain = r.Certain || (n.Op == ir.Store || n.Op == ir.Accumulate) && t.suffices(r.guard, p)
	return r
}

// An element is number start+index of a buffer, and is below its length.
type element struct {
	start, index *ir.Node // start may be nil
	field        int      // the place accessed within it, in values of the accessed type
}

// findElement looks among facts for the bounds check of an access, against the
// length of its buffer x or of x[start:].
func (t *translator) findElement(access *ir.Node, facts []*fact) (e element, found bool) {
	elemSize, size := t.kernel.Buffers[access.Imm].ElemSize, access.Accessed().Size()
	if elemSize%size != 0 {
		return e, false
	}
	fields := int64(elemSize / size)
	matches := func(number poly.Poly) bool {
		field, ok := t.polys.Of(access.Args[0]).Sub(number.Mul(poly.Const(fields))).Constant()
		e.field = int(field)
		return ok && field >= 0 && field < fields
	}
	isLen := func(n *ir.Node) bool { return n.Op == ir.Len && n.Imm == access.Imm }
	known := comparisons(facts)
	for i, c := range slices.Backward(known) {
		switch {
		case (c.op == ir.LtU || c.op == ir.Lt && fields == 1) && isLen(c.b):
			if matches(t.polys.Of(c.a)) {
				e.index = c.a
				return e, true
			}
		case c.op == ir.LtU && c.a.Type == ir.I64:
			for _, slicing := range known[:i] {
				if slicing.op != ir.LeU || !isLen(slicing.b) {
					continue
				}
				skipped := t.polys.Of(slicing.a)
				if len(t.polys.Of(slicing.b).Sub(skipped).Sub(t.polys.Of(c.b))) == 0 && matches(skipped.Add(t.polys.Of(c.a))) {
					e.start, e.index = slicing.a, c.a
					return e, true
				}
			}
		}
	}
	return e, false
}

// comparisons returns the comparisons of integers that facts make true.
func comparisons(facts []*fact) (all []comparison) {
	for _, f := range facts {
		if f.node == nil {
			continue
		}
		ir.Conjuncts(f.node, f.holds, func(cond *ir.Node, holds bool) {
			if c, ok := asComparison(cond, holds); ok {
				all = append(all, c)
			}
		})
	}
	return all
}

// merge drops duplicates, and joins adjacent fields and evenly spaced indexes.
// The bytes that the records cover stay the same.
func (t *translator) merge(records []record) []record {
	records = mergeGroups(records, func(r record) record { r.Offset, r.Size = 0, 0; return r }, mergeFields)
	return mergeGroups(records, func(r record) record { r.index, _ = r.index.split(); return r }, t.mergeIndexes)
}

// mergeGroups applies merge to each group of records with one key, in order of first appearance.
func mergeGroups(records []record, key func(record) record, merge func([]record) []record) (merged []record) {
	groups := map[record][]record{}
	keyOf := func(r record) record { return key(r.anywhere()) }
	for _, r := range records {
		groups[keyOf(r)] = append(groups[keyOf(r)], r)
	}
	for _, r := range records {
		if group, ok := groups[keyOf(r)]; ok {
			merged = append(merged, merge(group)...)
			delete(groups, keyOf(r))
		}
	}
	return merged
}

func mergeFields(group []record) []record {
	slices.SortFunc(group, func(a, b record) int { return cmp.Compare(a.Offset, b.Offset) })
	merged := group[:1]
	for _, r := range group[1:] {
		if last := &merged[len(merged)-1]; r.Offset <= last.Offset+last.Size {
			last.Size = max(last.Size, r.Offset+r.Size-last.Offset)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (t *translator) mergeIndexes(group []record) (merged []record) {
	r := group[0]
	base, _ := r.index.split()
	offsets := make([]int64, len(group))
	for i := range group {
		_, offsets[i] = group[i].index.split()
	}
	slices.Sort(offsets)
	for len(offsets) > 0 {
		run := 1
		for run < len(offsets) && offsets[run]-offsets[run-1] == offsets[1]-offsets[0] {
			run++
		}
		r.index = t.plus(base, offsets[0])
		if run > 1 {
			r.index = t.add(r.index, t.mul(t.leaf(footprint.Choice, int64(run-1)), t.constant(offsets[1]-offsets[0])))
		}
		merged, offsets = append(merged, r), offsets[run:]
	}
	return merged
}
