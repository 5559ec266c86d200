package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// An item that goes over its own row again and again, or works on it in place, would have its gang transpose the row each time.
// So the gang copies its rows to a Private buffer once, where each element of them all is one vector.

const (
	maxStagedBytes   = 4 << 10 // of a row
	elementsPerVisit = 2       // at most, or the copy would cost more than it saves
)

// Staged is a kernel whose function finds some rows in Private buffers. Those must be filled before it, and emptied after it.
type Staged struct {
	*ir.Kernel
	Rows []Row
}

// A Row is an item's part of a slice. That of the next item along X follows it.
type Row struct {
	Slice, Copy uint64
	Written     bool
	// Bounds returns the row's first index and its length, in elements of the copy, and whether it is used enough to be worth one.
	Bounds *ir.Func
}

// staged returns nil if no row is worth it. The last passes get the kernel as written, which alone shows how far it may reach into slices.
func staged(k *ir.Kernel, f *ir.Func, finish func(*ir.Kernel, *ir.Func) *ir.Func) *Staged {
	if k.Reduction != nil || ir.Contains(f.Body, func(n *ir.Node) bool { return n.Op == ir.Atomic || n.Op == ir.Fence }) {
		return nil
	}
	s := &Staged{Kernel: new(*k)}
	if f = apply(s.Kernel, f, func(r *round) { s.Rows = r.stageRows() }); s.Rows == nil {
		return nil
	}
	f = apply(s.Kernel, f, (*round).hoistGuesses)
	if early := (&round{Func: f, kernel: s.Kernel}).earlyNodes(); ir.Contains(f.Body, func(n *ir.Node) bool { return n.IsRetry() && !early[n] }) {
		return nil
	}
	s.Func = finish(s.Kernel, f)
	return s
}

// hoistGuesses is hoistLoopChecks, and also takes guesses out of loops that come too late for them, in case the loops around let them further.
func (r *round) hoistGuesses() {
	r.hoistChecks(func(loop *ir.Node, early bool) bool {
		return early || slices.ContainsFunc(loop.Body, (*ir.Node).IsRetry)
	})
}

// A visit is an access, and the loops around it, outermost first.
type visit struct {
	*ir.Node
	loops []*ir.Node
	// optional is set if the data decides whether an item comes to it, or to its outermost loop.
	optional bool
}

// visits lists those of each buffer.
func (r *round) visits() [][]visit {
	all := make([][]visit, len(r.kernel.Buffers))
	var walk func(body, loops []*ir.Node, optional bool)
	walk = func(body, loops []*ir.Node, optional bool) {
		for _, n := range body {
			inner := loops
			if n.Op == ir.Loop {
				inner = append(slices.Clip(loops), n)
			} else if n.Op.IsAccess() {
				all[n.Imm] = append(all[n.Imm], visit{n, loops, optional})
			}
			decides := n.Op == ir.If && len(loops) == 0 && r.inputs.Of(n.Args[0])&ir.FromData != 0
			walk(n.Body, inner, optional || decides)
			walk(n.Else, inner, optional || decides)
			optional = optional || decides && (ir.Last(n.Body).Target != n || ir.Last(n.Else).Target != n)
		}
	}
	walk(r.Func.Body, nil, false)
	return all
}

// An ownRow is some visits, and the row that they are guessed to stay in.
type ownRow struct {
	visits        []visit
	first, length poly.Poly
	written       bool
}

// stageRows redirects the accesses that gain, and the stores of their loops, so that those loops can test guesses.
func (r *round) stageRows() (rows []Row) {
	all, busy := r.visits(), map[*ir.Node]bool{}
	var chosen, others []ownRow
	for buffer, visits := range all {
		switch row, ok := r.ownRow(visits); {
		case !ok || r.kernel.Buffers[buffer].Space != ir.Global:
		case r.isRevisited(&row):
			chosen = append(chosen, row)
			for _, v := range row.visits {
				for _, loop := range v.loops {
					busy[loop] = true
				}
			}
		case row.written:
			others = append(others, row)
		}
	}
	for _, row := range others {
		if slices.ContainsFunc(row.visits, func(v visit) bool { return len(v.loops) > 0 && busy[v.loops[0]] }) {
			chosen = append(chosen, row)
		}
	}
	apart := r.newSeparation()
	for _, row := range chosen {
		slice := row.visits[0].Imm
		if !apart.apartFromAll(spot{family: family{slice, "any"}}, r.Func.Body, func(n *ir.Node) bool { return n.Imm == slice || !row.written && isLoad(n) }) {
			return nil
		}
	}
	for _, row := range chosen {
		rows = append(rows, r.stage(row))
	}
	apart.guessApart()
	return rows
}

// ownRow reports whether all of a buffer's accesses look as if they stay within a row.
func (r *round) ownRow(visits []visit) (row ownRow, ok bool) {
	isOfItem := func(t poly.Term) bool {
		var in ir.Inputs
		for _, atom := range t.Factors {
			in |= r.inputs.Of(atom)
		}
		return in != 0 && in&^ir.FromItem == 0
	}
	isX := func(atom *ir.Node) bool { return atom.Op == ir.Item && atom.Imm == 0 }
	for i, v := range visits {
		index := r.polys.Of(v.Args[0])
		first := slices.DeleteFunc(slices.Clone(index), func(t poly.Term) bool { return !isOfItem(t) })
		if v.Op > ir.Store || index.Sub(first).Find(isX) != nil || i > 0 && (len(first.Sub(row.first)) > 0 || v.Accessed().Size() != visits[0].Accessed().Size()) {
			return row, false
		}
		row.first, row.written = first, row.written || v.Op == ir.Store
	}
	x := row.first.Find(isX)
	if x == nil {
		return row, false
	}
	length, rest := row.first.Split(x)
	row.visits, row.length, row.first = visits, length, row.first.Add(r.commonOffset(visits))
	size, constant := length.Constant()
	size *= int64(visits[0].Accessed().Size())
	return row, (!constant || size >= pieceBytes && size <= maxStagedBytes) &&
		length.Find(func(atom *ir.Node) bool { return r.inputs.Of(atom) != 0 }) == nil &&
		rest.Find(func(atom *ir.Node) bool { return r.inputs.Of(atom)&ir.FromX != 0 }) == nil
}

// commonOffset returns the terms that the launch fixes and all visits have, unless one counts down from there.
func (r *round) commonOffset(visits []visit) (common poly.Poly) {
	moves := func(t poly.Term) bool {
		return (poly.Poly{t}).Find(func(atom *ir.Node) bool { return r.inputs.Of(atom) != 0 }) != nil
	}
	for i, v := range visits {
		index, _ := r.polys.Of(v.Args[0]).Offset()
		if slices.ContainsFunc(index, func(t poly.Term) bool { return t.Coefficient < 0 && moves(t) }) {
			return nil
		}
		if i == 0 {
			common = slices.DeleteFunc(slices.Clone(index), moves)
		}
		common = slices.DeleteFunc(common, func(t poly.Term) bool { return len(index.Sub(poly.Poly{t})) >= len(index) })
	}
	return common
}

// isRevisited reports whether a row is worth a copy. Of one that is only read, it keeps just the visits that gain.
func (r *round) isRevisited(row *ownRow) bool {
	if !slices.ContainsFunc(row.visits, func(v visit) bool { return !v.optional }) {
		return false
	}
	if row.written {
		return isWorkedInPlace(row) || slices.ContainsFunc(row.visits, r.repeats)
	}
	row.visits = slices.DeleteFunc(slices.Clone(row.visits), func(v visit) bool { return !r.repeats(v) })
	return len(row.visits) > 0
}

// isWorkedInPlace reports whether a written row is also read, and seems to be gone over more than once.
func isWorkedInPlace(row *ownRow) bool {
	length, constant := row.length.Constant()
	isLongRecord := constant && length*int64(row.visits[0].Accessed().Size()) > lineBytes && int64(len(row.visits)) > length/2
	nested := slices.ContainsFunc(row.visits, func(v visit) bool { return v.Op == ir.Store && len(v.loops) > 1 })
	return slices.ContainsFunc(row.visits, func(v visit) bool { return v.Op == ir.Load }) && (nested || isLongRecord)
}

// repeats reports whether a visit moves with some loop, and covers the same elements in each trip of another.
func (r *round) repeats(v visit) bool {
	moving, seen := map[*ir.Node]bool{}, map[*ir.Node]bool{}
	var follow func(n *ir.Node)
	follow = func(n *ir.Node) {
		if seen[n] {
			return
		}
		if seen[n] = true; n.Op == ir.Param {
			moving[n.Target] = true
			follow(n.Target.Args[n.Imm])
		}
		for _, arg := range n.Args {
			follow(arg)
		}
	}
	follow(v.Args[0])
	return slices.ContainsFunc(v.loops, func(loop *ir.Node) bool { return moving[loop] }) &&
		slices.ContainsFunc(v.loops, func(loop *ir.Node) bool { return !moving[loop] })
}

// countVisits returns about how many accesses an item makes to a row at most, if the launch decides that.
func (r *round) countVisits(row ownRow) (total poly.Poly, known bool) {
	varies := func(atom *ir.Node) bool { return r.inputs.Of(atom) != 0 }
	for _, v := range row.visits {
		times := poly.Const(1)
		for _, loop := range v.loops {
			counters := ir.Counters(loop)
			if len(counters) == 0 {
				return nil, false
			}
			c := counters[0]
			from, to := c.Start, c.Limit
			if c.Step < 0 {
				from, to = to, from
			}
			trips := r.polys.Of(to).Sub(r.polys.Of(from))
			if c.Param.Type != ir.I64 || trips.Find(varies) != nil {
				return nil, false
			}
			times = times.Mul(trips)
		}
		total = total.Add(times)
	}
	return total, true
}

// stage adds a row's Private buffer, and has the visits go there, each after the guess that it is within the row.
func (r *round) stage(row ownRow) Row {
	slice, size := row.visits[0].Imm, row.visits[0].Accessed().Size()
	count, constant := row.length.Constant()
	if !constant {
		count = int64(maxStagedBytes / size)
	}
	private := uint64(len(r.kernel.Buffers))
	r.kernel.Buffers = append(slices.Clip(r.kernel.Buffers), ir.Buffer{
		Name: "row of " + r.kernel.Buffers[slice].Name, ElemSize: size, Space: ir.Private, Count: max(int(count), lineBytes/size),
	})
	b := opt.NewRewriter()
	bounds := b.Body(func() {
		length := row.length.Build(b, b.Copy)
		worth := b.Op(ir.Le, b.Int(ir.I64, int64(max(pieceBytes/size, 1))), length)
		if visits, known := r.countVisits(row); known {
			worth = b.Op(ir.And, worth, b.Op(ir.Le, length, b.Op(ir.Mul, visits.Build(b, b.Copy), b.Int(ir.I64, elementsPerVisit))))
		}
		b.Exit(ir.Return, nil, row.first.Build(b, b.Copy), length, worth)
	})
	r.rebuild(func(n *ir.Node, _ bool) bool {
		if slices.ContainsFunc(row.visits, func(v visit) bool { return v.Node == n }) {
			n.Args[0], n.Imm, n.Safe = r.polys.Of(n.Args[0]).Sub(row.first).Build(r, itself), private, false
			length := row.length.Build(r, func(atom *ir.Node) *ir.Node {
				return r.again(atom, func(*ir.Node) bool { return false }, map[*ir.Node]*ir.Node{})
			})
			r.guess(r.Op(ir.LtU, n.Args[0], length))
		}
		return true
	})

	return Row{slice, private, row.written, &ir.Func{Body: bounds}}
}
