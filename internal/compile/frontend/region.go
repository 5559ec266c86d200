package frontend

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A value is the cells of a Go value. It is never changed once it is made.
type value []scalar

// A scalar is one cell of a value. A selector also has the targets that it may name.
type scalar struct {
	node    *ir.Node
	targets targets
}

func valueOf(nodes ...*ir.Node) value {
	v := make(value, len(nodes))
	for i, n := range nodes {
		v[i].node = n
	}
	return v
}

// node returns a number or a bool.
func (v value) node() *ir.Node { return v[0].node }

func (v value) nodes() []*ir.Node {
	nodes := make([]*ir.Node, len(v))
	for i, x := range v {
		nodes[i] = x.node
	}
	return nodes
}

// regionKind says what holds a region's contents.
type regionKind uint8

const (
	nilRegion      regionKind = iota
	variableRegion            // slots
	fixedRegion               // a value that cannot change
	bufferRegion              // a buffer of the kernel
	functionRegion
	foreignRegion // something that the argument block does not bring along
)

// A region is something that a reference may refer to.
type region struct {
	kind regionKind
	id   int    // what a selector holds; 0 is nil
	name string // for messages
	// frozen, unless it is empty, is the reason why the region cannot be written.
	frozen string

	// depth counts the loops around the declaration of a variable or closure,
	// which lasts for one iteration of the innermost. keeps is the greatest depth
	// that a variable may refer to.
	depth, keeps int

	slots    []*slot
	contents value
	boxes    map[int]*region // of a variable, by cell
	function *function

	buffer int // or -1 until it is first accessed
	space  ir.Space
	text   string // a buffer's constant contents
	holds  *shape // what a box, or local memory, is the memory of
	table  *shape // of a package-level array that is passed by reference
	// A Global box lies start bytes into a field of the argument block.
	field, start int
	lender       *region // what a box stands for, while it is not written
	beyond       *region // whatever the references in its elements refer to
	written      bool
	address      *ir.Node // of a slice's first element, once that is asked
	origin       *Arg     // the slice argument that a buffer is, if it is all of one
	isArray      bool     // a buffer is an array, and so never nil
	isNil        *ir.Node // says whether origin is nil, once that is asked
}

// A target is where, in a region, a reference may point. For a slice or a string
// it is any one element. Places within a buffer are not told apart.
type target struct {
	region       *region
	cell, offset int // of the first cell, and of the first byte
}

// targets is a sorted set. It is never changed once it is made.
type targets []target

func compareTargets(a, b target) int {
	return cmp.Or(a.region.id-b.region.id, a.cell-b.cell, a.offset-b.offset)
}

func (ts targets) contains(t target) bool {
	_, found := slices.BinarySearchFunc(ts, t, compareTargets)
	return found
}

func (ts targets) union(others targets) targets {
	switch {
	case len(ts) == 0:
		return others
	case len(others) == 0 || slices.Equal(ts, others):
		return ts
	}
	return sortedTargets(slices.Concat(ts, others))
}

func sortedTargets(ts targets) targets {
	slices.SortFunc(ts, compareTargets)
	return slices.Compact(ts)
}

// moved returns the target of a part of what lies at t.
func (t target) moved(part field) target {
	if t.region.kind == variableRegion || t.region.kind == fixedRegion {
		t.cell += part.cell
		t.offset += part.offset
	}
	return t
}

// elements returns the elements of the arrays of shape s that start at ts.
func (ts targets) elements(s *shape) targets {
	var all targets
	for _, t := range ts {
		count := s.length
		if t.region.kind == bufferRegion || s.element.count == 0 {
			count = min(count, 1)
		}
		for i := range count {
			all = append(all, t.moved(s.part(i)))
		}
	}
	return sortedTargets(all)
}

// byRegion splits the set into the targets of each region.
func (ts targets) byRegion() []targets {
	var groups []targets
	for len(ts) > 0 {
		n := 1
		for n < len(ts) && ts[n].region == ts[0].region {
			n++
		}
		groups, ts = append(groups, ts[:n]), ts[n:]
	}
	return groups
}

// include reports whether some target's region passes a test.
func (ts targets) include(test func(*region) bool) bool {
	return slices.ContainsFunc(ts, func(t target) bool { return test(t.region) })
}

func (l *lowerer) newRegion(kind regionKind, name string) *region {
	l.regions++
	return &region{kind: kind, id: l.regions, name: name}
}

// selectorOf returns a selector that names the start of r.
func (l *lowerer) selectorOf(r *region) scalar {
	return scalar{l.Int(selectorType, int64(r.id)), targets{{region: r}}}
}

// names tests whether a selector names r.
func (l *lowerer) names(selector *ir.Node, r *region) *ir.Node {
	return l.Op(ir.Eq, selector, l.selectorOf(r).node)
}

// zero returns the zero value of a shape. A nil slice needs no target, since
// nothing can be reached through it.
func (l *lowerer) zero(s *shape) value {
	cells := l.cellsOf(s)
	v := make(value, len(cells))
	for i, c := range cells {
		v[i].node = l.Const(c.typ, 0)
	}
	l.markZero(s, v)
	return v
}

// markZero gives targets to the references in a zero value.
func (l *lowerer) markZero(s *shape, v value) {
	switch {
	case s.boxed:
		v[selectorCell] = l.selectorOf(l.zeros)
	case s.plain && !s.hasBoxes || s.count == 0:
	case s.kind == pointerKind || s.kind == funcKind:
		v[selectorCell] = l.selectorOf(l.nilRegion)
	case s.kind == structKind:
		for _, f := range s.fields {
			l.markZero(f.shape, f.of(v))
		}
	case s.kind == arrayKind:
		for element := range slices.Chunk(v, s.element.count) {
			l.markZero(s.element, element)
		}
	}
}

// dispatch runs access on the targets of whichever region the selector names,
// and returns its result, of shape s. Without targets, control cannot get here.
func (l *lowerer) dispatch(selector scalar, s *shape, access func(targets) value) value {
	groups := selector.targets.byRegion()
	switch len(groups) {
	case 0:
		return l.zero(s)
	case 1:
		return access(groups[0])
	}
	result := l.newSlots(s)
	var from func(i int)
	from = func(i int) {
		take := func() { l.setAll(result, access(groups[i])) }
		if i == len(groups)-1 {
			take()
			return
		}
		l.branch(l.names(selector.node, groups[i][0].region), take, func() { from(i + 1) })
	}
	from(0)
	return l.getAll(result)
}
