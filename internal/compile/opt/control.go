package opt

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

func (r *Rewriter) copyConstruct(old *ir.Node) {
	if old.Op == ir.If {
		if cond := r.Copy(old.Args[0]); cond.Op == ir.Const {
			r.copyAsBlock(old, func() { r.copyBody(old.Arm(cond.IsConst(1))) })
			return
		}
	}
	switch {
	case r.flattens(old):
		r.flatten(old)
	case old.Op == ir.If:
		r.copyIf(old)
	case old.Op == ir.Block:
		r.copyAsBlock(old, func() { r.copyBody(old.Body) })
	case old.Op == ir.Loop && (r.unrollings[old] || ir.Last(old.Body).Op != ir.Continue):
		r.copyAsBlock(old, func() { r.unroll(old) })
	case r.stretches[old] > 0:
		r.stretch(old, r.stretches[old])
	default:
		r.copyLoop(old, r.copyAll(old.Args))
	}
}

// open makes the copy of a construct, which is in no body yet.
func (r *Rewriter) open(op ir.Op, old *ir.Node, args ...*ir.Node) *ir.Node {
	n := r.Body(func() { r.Construct(op, args...) })[0]
	for _, result := range old.Results {
		r.copies[result] = r.AddResult(n, result.Type)
	}
	r.copies[old] = n
	return n
}

// place appends a finished construct.
func (r *Rewriter) place(n *ir.Node) {
	r.Append(n)
	if r.breaks[n] == 0 {
		r.Exit(ir.Unreachable, nil)
	}
}

// splice appends a body that was built for construct n, whose only Break to n,
// if it has one, is its last node.
func (r *Rewriter) splice(old, n *ir.Node, body []*ir.Node) {
	if last := ir.Last(body); last.Op == ir.Break && last.Target == n {
		r.setCopies(old.Results, last.Args)
		body = body[:len(body)-1]
	}
	for _, node := range body {
		r.Append(node)
	}
}

// onlyEndsIn reports whether the one Break to n is the last node of body.
func (r *Rewriter) onlyEndsIn(n *ir.Node, body []*ir.Node) bool {
	last := ir.Last(body)
	return r.breaks[n] == 1 && last.Op == ir.Break && last.Target == n
}

func (r *Rewriter) copyAsBlock(old *ir.Node, fill func()) {
	n := r.open(ir.Block, old)
	n.Body = r.scope(fill)
	if r.breaks[n] == 0 || r.onlyEndsIn(n, n.Body) {
		r.splice(old, n, n.Body)
		return
	}
	r.place(n)
}

func (r *Rewriter) copyLoop(old *ir.Node, args []*ir.Node) *ir.Node {
	n := r.open(old.Op, old, args...)
	n.Trips, n.MostTrips = old.Trips, old.MostTrips
	r.setCopies(old.Params, n.Params)
	for i, param := range old.Params {
		if bounds, known := r.oldRanges[param]; known {
			r.Ranges[n.Params[i]] = bounds
		}
	}
	if ir.Contains(old.Body, isWrite) {
		r.epoch++
	}
	n.Body = r.scope(func() { r.copyBody(old.Body) })
	r.place(n)
	return n
}

func isWrite(n *ir.Node) bool { return n.Op.ChangesMemory() }

func (r *Rewriter) copyIf(old *ir.Node) {
	cond, then := r.Copy(old.Args[0]), true
	if cond.Op == ir.Not && !old.Rare {
		cond, then = cond.Args[0], false
	}
	n := r.open(ir.If, old, cond)
	n.Rare = old.Rare
	copyArm := func(value bool) []*ir.Node {
		return r.scope(func() {
			r.learn(cond, value)
			r.copyBody(old.Arm(value == then))
		})
	}
	n.Body = copyArm(true)
	thenBreaks := r.breaks[n]
	n.Else = copyArm(false)

	// An arm that never rejoins becomes an early exit, and the other follows the If.
	stays := thenBreaks > 0
	if r.breaks[n] == 0 {
		stays = ir.Count(n.Body) > ir.Count(n.Else)
	} else if !r.onlyEndsIn(n, n.Arm(stays)) {
		r.place(n)
		return
	}
	rest := n.Arm(stays)
	r.placeExit(n, stays)
	r.learn(cond, stays)
	r.splice(old, n, rest)
}

// placeExit appends the If n with only the arm that leaves. An arm that does
// nothing but fault becomes a Check.
func (r *Rewriter) placeExit(n *ir.Node, stays bool) {
	leaves := n.Arm(!stays)
	if at := slices.IndexFunc(leaves, func(n *ir.Node) bool { return !n.Op.IsPure() }); leaves[at].Op == ir.Check && leaves[at].Args[0].IsConst(0) {
		for _, pure := range leaves[:at] {
			r.Append(pure)
		}
		r.Pos = leaves[at].Pos
		r.Check(int(leaves[at].Imm), r.is(n.Args[0], stays), leaves[at].Args[1:]...)
		return
	}
	empty := r.Body(func() { r.Exit(ir.Break, n) })
	n.Results, n.Body, n.Else = nil, leaves, empty
	if stays {
		n.Body, n.Else, n.Rare = empty, leaves, false
	}
	r.Append(n)
}

// is returns the condition that cond has the given value.
func (r *Rewriter) is(cond *ir.Node, value bool) *ir.Node {
	if value {
		return cond
	}
	return r.Op(ir.Not, cond)
}
