// Package vectorize turns a kernel into machine code that runs a box of items,
// for any instruction set.
//
// An entry holds several copies of the kernel. The wide body runs full gangs in
// each row's interior, where packages speculate and refine have removed checks and
// border tests. Tail bodies finish the interior with a narrow, masked gang. The
// general and edge bodies are the kernel as written, for all else.
package vectorize

import (
	"cmp"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/refine"
	"github.com/volley-hpc/volley/internal/compile/speculate"
)

// A Plan holds the functions that a kernel's bodies are made of.
type Plan struct {
	speculate.Plan
	Wide      refine.Wide
	Cases     []refine.Case
	Tabulated refine.Tabulated // from which the wide functions come
}

// wide returns the function for a wide gang of some size.
func (p Plan) wide(size Gang) *ir.Func {
	switch {
	case size == oneItem:
		return p.Wide.Alone
	case size.Lanes == 1:
		return p.Wide.Scalar
	}
	return p.Wide.Vector
}

// Entry compiles the kernel's entry.
func (c Choice) Entry() *machine.Func {
	contenders := c.contenders()
	k, plan, target, wide, largest := c.wide.of, c.plan, c.target, contenders[0], slices.MaxFunc(contenders, byLanes)
	size := largest.size
	all, narrow := bodies{wide: wide, afterWide: contenders[1:]}, c.narrowGang()
	if plan.Interior != nil {
		all.interior = layOut(k, plan.Interior, oneItem, target)
	}
	shares := ir.Contains(k.Func.Body, func(n *ir.Node) bool { return n.Op == ir.Accumulate && k.Buffers[n.Imm].Space == ir.Global })
	if plan.Interior != nil || shares {
		all.general = generalBody(k, narrow, target)
		all.general.mayShare = shares
	}
	inRectangles := ir.UsesY(k.Func) && size.Lanes > 1 && k.Reduction == nil && !k.OfGroups
	if plan.Borders && inRectangles && all.general != nil && all.general.size != oneItem && ir.Count(k.Func.Body) <= maxEdgeNodes {
		all.edge = narrowBody(k, k.Func, oneItem, target)
		all.edge.mayShare = shares
	}
	all.cases = c.caseBodies(narrow)
	leaves := wide.step() > 1 || wide.slotted != nil || wide.mayStop() || len(c.rivals) > 0
	if leaves && (narrow != oneItem || all.general == nil) { // one item at a time, the general body is nearly as fast
		all.tail = narrowBody(k, plan.Fast, narrow, target)
	}
	if wide.height() > 1 && ir.ContainsUsually(wide.Body, isLoop) {
		all.afterWide = c.bandBodies(Gang{narrow.Lanes, size.Rows})
		all.lastRows = c.lastRowBodies(narrow)
	}
	if wide.staged != nil {
		masked, spare := narrowBody(k, plan.Wide.Staged.Func, narrow, target), *c.spare
		masked.staged, spare.share = wide.staged, masked.share
		first := *wide
		first.number, masked.number = new(0), new(0)
		all.wide, all.afterWide, contenders = &first, []*body{masked, &spare}, append(contenders, &spare)
	}
	switch lone := c.few.lone; {
	case lone == nil, inRectangles && wide.staged != nil:
	case inRectangles:
		all.lone = lone
	case len(c.rivals) > 0 && c.rivals[0].size == oneItem:
		contenders[1].most = lone.most
	case wide.staged != nil: // for rows that cannot be staged
		all.afterWide = slices.Insert(all.afterWide, 1, lone)
	default:
		all.afterWide = slices.Insert(slices.Clone(all.afterWide), 0, lone)
	}
	n := newEntry(k, target, size)
	n.fillTables(plan.Tabulated)
	if size.Lanes > 1 && !k.OfGroups {
		n.copySmallTables(largest.layout)
	}
	if pairs, _ := repeatable(k); wide.overlaps && ir.UsesY(k.Func) {
		n.apart = n.allApart(pairs)
	}
	if all.interior != nil && plan.Convex && ir.UsesY(k.Func) {
		all.known = n.newKnownRows()
	}
	if k.Reduction != nil {
		n.totals = n.newTotals(size.Lanes, narrow.Lanes)
		n.totals.itemwise = c.few.itemwise
	}
	if inRectangles {
		n.runRectangles(all)
	} else {
		n.runRows(all)
	}
	for _, b := range slices.Concat(contenders, all.cases) {
		n.fenceStreams(b)
	}
	return n.finish()
}

// narrowGang is that of the entry's tail.
func (c Choice) narrowGang() Gang {
	contenders := c.contenders()
	narrow := narrowGang(c.wide.of, slices.MaxFunc(contenders, byLanes).size, c.target)
	for _, b := range contenders {
		if !b.isScalar() {
			narrow.Lanes = min(narrow.Lanes, b.size.Lanes)
		}
	}
	return narrow
}

// fenceStreams waits for the stores that a wide body has streamed.
func (n *entry) fenceStreams(b *body) {
	n.b.Apart(1, func() {
		if streaming, done := n.streaming(b.layout), n.b.NewLabel(); streaming != 0 {
			n.e.Branch(streaming, false, done)
			n.e.Fence()
			n.b.Mark(done)
		}
	})
}

// caseBodies returns one for each of the plan's cases, with a full register of its narrowest elements. A scalar reduction has no lanes for them.
func (c Choice) caseBodies(narrow Gang) (all []*body) {
	const caseShare = 0.25
	k := c.wide.of
	if k.Reduction != nil && narrow == oneItem {
		return nil
	}
	for _, each := range c.plan.Cases {
		lanes := max(narrowGang(k, Gang{Lanes: math.MaxInt}, c.target).Lanes, TreeLanes(k.Reduction))
		ir.Walk(each.Func.Body, func(n *ir.Node) {
			if n.Op.IsAccess() {
				lanes = max(lanes, c.target.VectorBytes()/n.Accessed().Size())
			}
		})
		if ir.Contains(each.Func.Body, isLoop) { // to hide its latency
			lanes = min(2*lanes, widest(k, c.target))
		}
		b := fullBody(k, each.Func, Gang{lanes, 1}, c.target)
		b.given, b.share, all = each.Given, caseShare, append(all, b)
	}
	return all
}

// lastRowBodies returns those for rows that are in no band, tallest first. The tail would gather in a loop, or fetch a few lanes of each column for every row.
func (c Choice) lastRowBodies(narrow Gang) []*body {
	k, size := c.wide.of, c.wide.size
	switch {
	case c.wide.gathers():
		return []*body{inPlaceBody(k, c.plan, narrow, c.target)}
	case !c.wide.readsColumns() || size.Lanes == narrow.Lanes:
		return nil
	}
	var all []*body
	for rows := min(size.Rows/2, 2); rows > 0; rows-- {
		b := inPlaceBody(k, c.plan, Gang{size.Lanes, rows}, c.target)
		if b.column != nil && (c.wide.column == nil || c.wide.transposes() || c.wide.column.load.Imm != b.column.load.Imm) {
			b.column = nil // the panel has no room for a second load's columns
		}
		b.overlaps, all = false, append(all, b)
	}
	return all
}

// bandBodies returns those that finish a band. Any that needs a panel has one after it that does not.
func (c Choice) bandBodies(band Gang) []*body {
	masked := func() *body {
		return narrowBody(c.wide.of, cmp.Or(c.plan.Wide.Stepwise, c.plan.Wide.Vector), band, c.target)
	}
	if !c.wide.transposes() {
		return []*body{masked()}
	}
	whole, packed := inPlaceBody(c.wide.of, c.plan, band, c.target), masked()
	whole.column, packed.column = nil, packed.findColumn() // the panel has no room for a second load's columns
	if !packed.transposes() {
		return []*body{whole, masked()}
	}
	return []*body{whole, packed, masked()}
}

// Fold compiles a reducing kernel's fold entry.
func Fold(k *ir.Kernel, target machine.Target) *machine.Func {
	n := newEntry(k, target, oneItem)
	n.newTotals(1, 1).foldTotals()
	return n.finish()
}
