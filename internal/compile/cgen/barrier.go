package cgen

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/group"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// groups is what a writer needs for a function with barriers.
//
// OpenCL lets no item return while others wait at a barrier. So an item that fails
// only skips ahead, to an AGREE: a barrier after which the whole group leaves if any
// item has failed. There is one before each barrier or choice of the group that such
// an item could otherwise miss. A function without checks or polls has none.
type groups struct {
	paths *group.Paths
	// beyond holds, for a construct at whose end items meet, where those that failed within it go.
	beyond map[*ir.Node]*label
}

func isBarrier(n *ir.Node) bool { return n.Op == ir.Barrier }

// topLevel writes a function's own body.
func (w *writer) topLevel(body []*ir.Node) {
	alone := len(body) // the first node after the last barrier
	for alone > 0 && !ir.Contains(body[alone-1:alone], isBarrier) {
		alone--
	}
	if w.failed, w.beyond = w.end, map[*ir.Node]*label{}; alone > 0 {
		w.failed = new(label)
	}
	if len(w.polled) > 0 {
		w.printf("START(%s)", w.jumpTo(w.failed))
	}
	if alone > 0 {
		w.together(body[:alone], nil)
		w.forward(w.end)
	}
	w.body(body[alone:], nil)
}

// together writes a body that the items of a group enter together.
func (w *writer) together(body []*ir.Node, next *ir.Node) {
	for i, n := range body {
		switch meeting := w.paths.Meeting(n); {
		case meeting != nil:
			if w.beyond[meeting] == nil {
				w.beyond[meeting] = new(label)
			}
			w.forward(w.beyond[meeting])
			w.body(body[i:], next)
			w.failed = new(label)
			return
		case n.Op == ir.Barrier:
			w.barrier(n, body)
		case w.paths.Steers(n):
			w.agree()
			w.moveTo(n.Pos)
			if w.construct(n, w.together); w.beyond[n] != nil {
				w.failed = w.beyond[n]
			}
		case w.paths.Once(n):
			w.agree()
			w.broadcast(n)
		case n.Op == ir.Unreachable:
			w.agree()
			w.printf("goto %s;", w.end.name)
		case n.Op.IsTerminator():
			if n.Op == ir.Continue {
				w.poll(n.Target)
			}
			w.agree()
			w.exit(n, next)
		default:
			w.node(n, next)
		}
	}
}

// barrier takes the poll of the loop whose own body it is in, which then needs no other AGREE.
func (w *writer) barrier(n *ir.Node, body []*ir.Node) {
	w.moveTo(n.Pos)
	if w.loop != nil && slices.Equal(w.loop.Body, body) {
		w.poll(w.loop)
	}
	if !w.agree() {
		w.printf("BARRIER;")
	}
}

// agree writes an AGREE if an item may have failed since the last, and reports whether it did.
func (w *writer) agree() bool {
	if !w.place(w.failed) {
		return false
	}
	w.printf("AGREE;")
	w.failed = new(label)
	return true
}

// forward sends the items that have failed so far, and those that will, to another label.
func (w *writer) forward(to *label) {
	if w.failed != to && w.place(w.failed) {
		w.printf("if(site)goto %s;", w.jumpTo(to))
	}
	w.failed = to
}

// broadcast has one item make an atomic load for the group.
func (w *writer) broadcast(n *ir.Node) {
	w.moveTo(n.Pos)
	w.printf("if(LEADER){")
	w.access(n)
	w.printf("}BROADCAST(%s,%s)", w.typeName(n.Type), w.variable(n))
}
