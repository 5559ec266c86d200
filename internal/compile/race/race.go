// Package race finds the races between items that a kernel's text proves.
package race

import (
	"fmt"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// nearby is the greatest distance between two items that any real range holds.
// A kernel whose items meet only further apart may be meant for short ranges.
const nearby = 16

// An access is a Load or a Store whose index is a polynomial of the item.
type access struct {
	node   *ir.Node
	index  poly.Poly
	guards []ir.Guard
	usual  bool // nearly every item makes it
	byData bool // only data, and no item's place, decides whether it is made
}

// An element is a place in a buffer, as a function of the item.
type element struct {
	buffer uint64
	typ    ir.Type
	index  string
}

func (a access) element(index poly.Poly) element {
	return element{a.node.Imm, a.node.Accessed(), index.Key()}
}

type finder struct {
	loads     map[element][]access // the usual ones
	selective map[ir.Guard]bool
	placed    map[*ir.Node]bool
	polys     poly.Reader
	inputs    ir.InputsOf
	axes      [3]*ir.Node
	tests     map[*ir.Node]bool // the Ifs that end counted loops
}

// Find returns an *ir.Error for the first race that it can prove in a simplified kernel.
func Find(k *ir.Kernel) error {
	f := finder{
		loads: map[element][]access{}, selective: map[ir.Guard]bool{}, placed: map[*ir.Node]bool{},
		polys: poly.Reader{}, inputs: ir.InputsOf{}, tests: map[*ir.Node]bool{},
	}
	uses := ir.Uses(k.Func.Body)
	if ir.Contains(k.Func.Body, func(n *ir.Node) bool {
		return n.Op == ir.Barrier || n.Op == ir.Fence || n.Op == ir.Atomic && uses[n] > 0
	}) {
		return nil // its items may take turns
	}
	var stores []access
	ir.WalkGuarded(k.Func.Body, func(n *ir.Node, guards []ir.Guard) {
		f.note(n)
		if n.Op != ir.Load && n.Op != ir.Store || k.Buffers[n.Imm].Space != ir.Global || f.inputs.Of(n.Args[0])&ir.FromData != 0 {
			return
		}
		a := access{node: n, index: f.polys.Of(n.Args[0]), usual: !slices.ContainsFunc(guards, f.isSelective)}
		if a.usual {
			a.guards = slices.Clone(guards)
		}
		switch {
		case n.Op == ir.Store:
			a.byData = !slices.ContainsFunc(guards, f.picksByPlace)
			stores = append(stores, a)
		case a.usual:
			f.loads[a.element(a.index)] = append(f.loads[a.element(a.index)], a)
		}
	})
	if f.axes == [3]*ir.Node{} {
		return nil // it may be meant for one item
	}
	for _, store := range stores {
		problem := "any item may write this one element, which line %d reads; use reduce=, or only update it with +=, min or max"
		load := f.sameElement(store)
		if load == nil {
			problem = "each item writes a neighbour's element, which line %d reads; read from one slice and write to another"
			load = f.neighbour(store)
		}
		if load != nil {
			return &ir.Error{Pos: store.node.Pos, Message: "race on " + k.Buffers[store.node.Imm].Name + ": " + fmt.Sprintf(problem, load.Pos.Line)}
		}
	}
	return nil
}

// note records the axes and counted loops, and reads a clamped or wrapped
// neighbour's index as what it is away from the border.
func (f *finder) note(n *ir.Node) {
	for _, arg := range n.Args {
		if arg.Op == ir.Item {
			f.axes[arg.Imm] = arg
		}
	}
	switch {
	case n.Op == ir.Loop:
		for _, c := range ir.Counters(n) {
			f.tests[c.Test] = true
		}
	case n.Type == ir.I64 && (n.Op == ir.Min || n.Op == ir.Max || n.Op == ir.Rem):
		moving, bound := n.Args[0], n.Args[1]
		if f.inputs.Of(moving) == 0 && n.Op != ir.Rem {
			moving, bound = bound, moving
		}
		if f.inputs.Of(bound) == 0 && (bound.Op != ir.Const || n.Op == ir.Max) {
			f.polys[n] = f.polys.Of(moving)
		}
	}
}

// isSelective reports whether a guard may keep out more than a range's borders.
func (f *finder) isSelective(g ir.Guard) bool {
	selective, known := f.selective[g]
	if known || g.If == nil {
		return selective || !known
	}
	ir.Conjuncts(g.If.Args[0], g.Value, func(cond *ir.Node, value bool) {
		selective = selective || f.inputs.Of(cond) != 0 && !f.isBorder(cond, value)
	})
	f.selective[g] = selective && (!f.tests[g.If] || f.inputs.Of(g.If.Args[0])&^ir.FromLoop != 0)
	return f.selective[g]
}

func (f *finder) isBorder(cond *ir.Node, value bool) bool {
	if !cond.Op.IsCompare() || !cond.Args[0].Type.IsInt() {
		return false
	}
	room := f.polys.Of(cond.Args[1]).Sub(f.polys.Of(cond.Args[0]))
	if room.Find(f.isIrregular) != nil {
		return false
	}
	if cond.Op == ir.Eq || cond.Op == ir.Ne {
		return value == (cond.Op == ir.Ne)
	}
	if !value {
		room = room.Neg()
	}
	rest, offset := room.Offset()
	fewItems := len(rest) == 1 && rest[0].Coefficient < 0 && offset <= nearby
	return !fewItems
}

func (f *finder) isIrregular(atom *ir.Node) bool { return atom.Op != ir.Item && f.inputs.Of(atom) != 0 }

// sameElement returns a load of what a store writes, if that is one element for all items.
func (f *finder) sameElement(store access) *ir.Node {
	inputs, loads := f.inputs.Of(store.node.Args[0]), f.loads[store.element(store.index)]
	if inputs == 0 && store.byData {
		if updated := f.loadWithin(store.node.Args[1], store, map[*ir.Node]bool{}); updated != nil {
			return updated
		}
	}
	if len(loads) == 0 || inputs&ir.FromItem != 0 || inputs != 0 && !store.usual {
		return nil
	}
	return loads[0].node
}

// loadWithin returns a load of the store's element, from which a value is computed.
func (f *finder) loadWithin(value *ir.Node, store access, seen map[*ir.Node]bool) *ir.Node {
	if value.Op == ir.Load && (access{node: value}).element(f.polys.Of(value.Args[0])) == store.element(store.index) {
		return value
	}
	if seen[value] || !value.Op.IsPure() {
		return nil
	}
	seen[value] = true
	for _, arg := range value.Args {
		if load := f.loadWithin(arg, store, seen); load != nil {
			return load
		}
	}
	return nil
}

// picksByPlace reports whether a guard may single out an item by its coordinates.
func (f *finder) picksByPlace(g ir.Guard) (picks bool) {
	if g.If == nil {
		return true
	}
	ir.Conjuncts(g.If.Args[0], g.Value, func(cond *ir.Node, value bool) {
		picks = picks || !f.isBorder(cond, value) && f.showsPlace(cond)
	})
	return picks
}

// showsPlace reports whether a value may depend on coordinates other than through loads.
func (f *finder) showsPlace(n *ir.Node) bool {
	shows, known := f.placed[n]
	if !known {
		switch n.Op {
		case ir.Load:
		case ir.Item, ir.InGroup, ir.Group, ir.Param:
			shows = true
		case ir.Result: // as of a && b
			branch := n.Target
			shows = branch.Op != ir.If || f.picksByPlace(ir.Guard{If: branch, Value: true}) || ir.Contains([]*ir.Node{branch}, func(inner *ir.Node) bool {
				return inner.Op == ir.Break && slices.ContainsFunc(inner.Args, f.showsPlace)
			})
		default:
			shows = slices.ContainsFunc(n.Args, f.showsPlace)
		}
		f.placed[n] = shows
	}
	return shows
}

// neighbour returns a load of what a nearby item's store writes.
func (f *finder) neighbour(store access) *ir.Node {
	if !store.usual || store.index.Find(func(atom *ir.Node) bool { return atom.Op != ir.Param && f.isIrregular(atom) }) != nil {
		return nil
	}
	for _, axis := range f.axes {
		step, _ := store.index.Split(axis)
		for items := int64(-nearby); items <= nearby && len(step) > 0; items++ {
			for _, load := range f.loads[store.element(store.index.Add(step.Mul(poly.Const(items))))] {
				if shorter := min(len(store.guards), len(load.guards)); items != 0 && slices.Equal(store.guards[:shorter], load.guards[:shorter]) {
					return load.node
				}
			}
		}
	}
	return nil
}
