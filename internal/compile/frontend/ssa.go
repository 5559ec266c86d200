package frontend

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A slot holds one cell of a variable until the function is put in SSA form.
type slot struct {
	number  int
	typ     ir.Type
	targets targets // all that the slot was given, in any pass
	readIn  int     // the latest pass that read it
}

// slotOp marks a node that reads the slot numbered Imm, or that writes its
// argument there. None is left after renaming.
const slotOp = ir.Invalid

func (l *lowerer) newSlot(t ir.Type) *slot {
	l.slots++
	return &slot{number: l.slots - 1, typ: t}
}

func (l *lowerer) newSlots(s *shape) []*slot {
	cells := l.cellsOf(s)
	slots := make([]*slot, len(cells))
	for i, c := range cells {
		slots[i] = l.newSlot(c.typ)
	}
	return slots
}

func (l *lowerer) get(s *slot) scalar {
	s.readIn = l.pass
	n := l.Append(l.New(slotOp, s.typ))
	n.Imm = uint64(s.number)
	return scalar{n, s.targets}
}

func (l *lowerer) set(s *slot, x scalar) {
	if all := s.targets.union(x.targets); len(all) > len(s.targets) {
		s.targets = all
		l.unsettled = l.unsettled || s.readIn == l.pass
	}
	n := l.Append(l.New(slotOp, ir.Void, x.node))
	n.Imm = uint64(s.number)
	l.checkSize(n.ID)
}

func (l *lowerer) setInt(s *slot, v int) { l.set(s, scalar{node: l.Int(s.typ, int64(v))}) }

// holds tests whether a slot holds the number v.
func (l *lowerer) holds(s *slot, v int) *ir.Node {
	return l.Op(ir.Eq, l.get(s).node, l.Int(s.typ, int64(v)))
}

// isConstant yields whether x proves to be a constant once slots are renamed.
func (l *lowerer) isConstant(x *ir.Node) *ir.Node { return l.Append(l.New(slotOp, ir.Bool, x)) }

func asksIfConstant(n *ir.Node) bool { return n.Op == slotOp && n.Type == ir.Bool && len(n.Args) > 0 }

func (l *lowerer) getAll(slots []*slot) value {
	v := make(value, len(slots))
	for i, s := range slots {
		v[i] = l.get(s)
	}
	return v
}

func (l *lowerer) setAll(slots []*slot, v value) {
	for i, s := range slots {
		l.set(s, v[i])
	}
}

// A renamer replaces slots with values. Node IDs give the order of the program.
// A construct carries a slot that it writes if the slot is mentioned after it,
// or before a loop that may bring control back. Since a declaration writes its
// variable, nothing survives from one iteration that began inside the loop.
type renamer struct {
	*lowerer
	uses     []slotUse // by slot number
	carried  map[*ir.Node]*carriage
	replaced map[*ir.Node]*ir.Node
	undo     []binding
	moves    int
}

type slotUse struct {
	typ         ir.Type
	first, last int
	current     *ir.Node
}

type binding struct {
	slot  int
	value *ir.Node
}

// A carriage lists the slots that become a construct's Params and Results.
type carriage struct {
	params, results []int
	left            bool // some Break reaches the end of the construct
}

// rename puts a function's body in SSA form, and drops what follows a construct
// that nothing leaves.
func (l *lowerer) rename(body []*ir.Node) []*ir.Node {
	r := renamer{lowerer: l, uses: make([]slotUse, l.slots), carried: map[*ir.Node]*carriage{}, replaced: map[*ir.Node]*ir.Node{}}
	ir.Walk(body, func(n *ir.Node) {
		if n.Op != slotOp || asksIfConstant(n) {
			return
		}
		use := &r.uses[n.Imm]
		if use.last = n.ID; use.first == 0 {
			use.first, use.typ = n.ID, n.Type
			if n.Type == ir.Void {
				use.typ = n.Args[0].Type
			}
		}
	})
	r.findCarried(body, 0)
	return r.body(body)
}

// findCarried returns the slots that body writes and that outlive a construct
// around them. loop is the ID of the innermost enclosing Loop.
func (r *renamer) findCarried(body []*ir.Node, loop int) []int {
	var written []int
	for _, n := range body {
		if n.Op == slotOp && n.Type == ir.Void {
			written = append(written, int(n.Imm))
		}
		if !n.Op.IsConstruct() {
			continue
		}
		innermost, end := loop, n.Body[len(n.Body)-1].ID
		switch n.Op {
		case ir.Loop:
			innermost = n.ID
		case ir.If:
			end = n.Else[len(n.Else)-1].ID
		}
		inside := append(r.findCarried(n.Body, innermost), r.findCarried(n.Else, innermost)...)
		slices.Sort(inside)
		c := &carriage{}
		for _, s := range slices.Compact(inside) {
			if n.Op == ir.Loop && r.uses[s].first < n.ID {
				c.params = append(c.params, s)
			}
			if r.uses[s].last > end || r.uses[s].first < loop {
				c.results = append(c.results, s)
			}
		}
		r.carried[n] = c
		r.countMoves(len(inside))
		written = append(written, c.results...)
	}
	return written
}

// countMoves bounds the values that exits pass, which can far outnumber the nodes.
func (r *renamer) countMoves(count int) {
	const movesPerNode = 8
	if r.moves += count; r.moves > movesPerNode*maxNodes {
		r.tooLarge()
	}
}

func (r *renamer) bind(slot int, v *ir.Node) {
	r.undo = append(r.undo, binding{slot, r.uses[slot].current})
	r.uses[slot].current = v
}

// value is what a slot holds here. One that is unwritten is not read afterwards either.
func (r *renamer) value(slot int) *ir.Node {
	if v := r.uses[slot].current; v != nil {
		return v
	}
	return r.Const(r.uses[slot].typ, 0)
}

func (r *renamer) values(slots []int) []*ir.Node {
	r.countMoves(len(slots))
	nodes := make([]*ir.Node, len(slots))
	for i, s := range slots {
		nodes[i] = r.value(s)
	}
	return nodes
}

// body renames a body, and leaves the slots as it found them.
func (r *renamer) body(body []*ir.Node) []*ir.Node {
	mark := len(r.undo)
	renamed := r.Body(func() {
		for _, n := range body {
			if !r.Terminated() {
				r.node(n)
			}
		}
	})
	for _, b := range slices.Backward(r.undo[mark:]) {
		r.uses[b.slot].current = b.value
	}
	r.undo = r.undo[:mark]
	return renamed
}

func (r *renamer) node(n *ir.Node) {
	for i, arg := range n.Args {
		if arg.Op == slotOp {
			n.Args[i] = r.replaced[arg]
		}
	}
	switch {
	case asksIfConstant(n):
		r.replaced[n] = r.Bool(n.Args[0].Op == ir.Const)
		return
	case n.Op == slotOp && n.Type == ir.Void:
		r.bind(int(n.Imm), n.Args[0])
		return
	case n.Op == slotOp:
		r.replaced[n] = r.value(int(n.Imm))
		return
	case n.Op == ir.Break:
		r.carried[n.Target].left = true
		n.Args = r.values(r.carried[n.Target].results)
	case n.Op == ir.Continue:
		n.Args = r.values(r.carried[n.Target].params)
	case n.Op.IsConstruct():
		r.construct(n)
		return
	}
	r.Append(n)
}

func (r *renamer) construct(n *ir.Node) {
	c := r.carried[n]
	r.Append(n)
	r.Pos = n.Pos
	for i, start := range r.values(c.params) {
		param := r.New(ir.Param, start.Type)
		param.Target, param.Imm = n, uint64(i)
		n.Args, n.Params = append(n.Args, start), append(n.Params, param)
	}
	for i, s := range c.params {
		r.bind(s, n.Params[i])
	}
	n.Body = r.body(n.Body)
	if n.Op == ir.If {
		n.Else = r.body(n.Else)
	}
	r.Pos = n.Pos
	for i, s := range c.params {
		r.bind(s, n.Args[i])
	}
	if !c.left {
		r.Exit(ir.Unreachable, nil)
		return
	}
	for _, s := range c.results {
		r.bind(s, r.AddResult(n, r.uses[s].typ))
	}
}
