package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// maxHeld bounds the elements that one loop holds in registers.
const maxHeld = 8

// holdElements has a loop that keeps storing to one element, as in c[i] += a[k]*b[k], carry the value and store it once.
func (r *round) holdElements() {
	h := holder{separation: r.newSeparation(), early: true}
	r.Func.Body = h.region(r.Func.Body)
	h.guessApart()
}

type holder struct {
	separation
	early bool // see [round.rebuild]
}

func (h *holder) region(body []*ir.Node) []*ir.Node {
	return h.Builder.Body(func() {
		for _, n := range body {
			var after []*ir.Node
			for held := 0; n.Op == ir.Loop && held < maxHeld; held++ {
				store := h.steadyStore(n)
				if store == nil {
					break
				}
				after = append(after, h.hold(n, store)...)
			}
			h.early = h.early && (n.Op != ir.Loop || !ir.Contains(n.Body, h.writesSlice))
			n.Body, n.Else = h.region(n.Body), h.region(n.Else)
			for _, node := range slices.Insert(after, 0, n) {
				h.Append(node)
			}
			h.early = h.early && !h.writesSlice(n) && after == nil
		}
	})
}

func (h *holder) touches(s spot) func(*ir.Node) bool {
	return func(n *ir.Node) bool { return (n.Op == ir.Load || n.Op == ir.Store) && h.spotOf(n) == s }
}

// wasStored reports whether the open body has stored to a spot.
func (h *holder) wasStored(s spot) bool {
	return slices.ContainsFunc(h.Open(), func(n *ir.Node) bool { return n.Op == ir.Store && h.spotOf(n) == s })
}

// steadyStore returns a store of a loop whose element it can hold, or nil.
func (h *holder) steadyStore(loop *ir.Node) (store *ir.Node) {
	if ir.Last(loop.Body).Op != ir.Continue || !ir.Contains(loop.Body, h.writesSlice) || ir.Escapes([]*ir.Node{loop}) {
		return nil
	}
	inside := ir.RegionOf(loop)
	ir.Contains(loop.Body, func(n *ir.Node) bool {
		if n.Op == ir.Store && h.writesSlice(n) && !inside.Defines(n.Args[0]) {
			if s := h.spotOf(n); (h.early || h.wasStored(s)) && h.apartFromAll(s, loop.Body, h.touches(s)) {
				store = n
			}
		}
		return store != nil
	})
	return store
}

// hold appends what goes before the loop, and returns what goes after it. An element that no trip stores to is left alone.
func (h *holder) hold(loop, store *ir.Node) []*ir.Node {
	s, index := h.spotOf(store), store.Args[0]
	h.Pos, h.changed = store.Pos, true
	stored := h.wasStored(s) || h.guessStored(loop, store)
	if !stored {
		h.guessInBounds(s.buffer, s.typ, index)
	}
	t := threader{h.round, h.touches(s), map[*ir.Node]bool{}}
	last := t.construct(loop, element{h.Load(s.typ, int(s.buffer), index), h.Bool(false)})
	ir.Walk(loop.Body, h.substitute) // a load that has gone may have been an index
	clear(h.polys)
	return h.Builder.Body(func() {
		if stored {
			h.Store(int(s.buffer), index, last.value)
			return
		}
		test := h.Construct(ir.If, last.stored)
		test.Body = h.Builder.Body(func() {
			h.Store(int(s.buffer), index, last.value)
			h.Exit(ir.Break, test)
		})
		test.Else = h.Builder.Body(func() { h.Exit(ir.Break, test) })
	})
}

// guessStored guesses that a loop makes a trip, if the launch decides that and every trip makes the store, unchecked.
func (h *holder) guessStored(loop, store *ir.Node) bool {
	c, plain := ir.Stepping(loop)
	if !plain || h.inputs.Of(c.Start)|h.inputs.Of(c.Limit) != 0 || !slices.Contains(loop.Body, store) || checks(loop) {
		return false
	}
	h.guess(h.Op(ir.Lt, c.Start, c.Limit))
	return true
}

// An element is the value that memory would have, and whether a trip has stored it.
type element struct{ value, stored *ir.Node }

// A threader replaces some accesses by an element that is passed along.
type threader struct {
	*round
	replaces func(*ir.Node) bool
	carries  map[*ir.Node]bool // the constructs that have it as results
}

// construct returns the element after n.
func (t threader) construct(n *ir.Node, e element) element {
	t.carries[n] = ir.Contains([]*ir.Node{n}, func(n *ir.Node) bool { return n.Op == ir.Store && t.replaces(n) })
	if t.carries[n] && n.Op == ir.Loop {
		e = element{t.AddLoopParam(n, e.value), t.AddLoopParam(n, e.stored)}
	}
	if n.Body, n.Else = t.body(n.Body, e), t.body(n.Else, e); !t.carries[n] {
		return e
	}
	return element{t.AddResult(n, e.value.Type), t.AddResult(n, ir.Bool)}
}

func (t threader) body(body []*ir.Node, e element) []*ir.Node {
	return slices.DeleteFunc(body, func(n *ir.Node) bool {
		switch {
		case t.replaces(n) && n.Op == ir.Load:
			t.same[n] = e.value
		case t.replaces(n):
			e = element{n.Args[1], t.Bool(true)}
		case n.Op.IsConstruct():
			e = t.construct(n, e)
		case (n.Op == ir.Break || n.Op == ir.Continue) && t.carries[n.Target]:
			n.Args = append(slices.Clip(n.Args), e.value, e.stored)
		}
		return t.replaces(n)
	})
}
