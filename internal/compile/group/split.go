package group

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A splitter builds the function of a whole group. Its own body is the one outside any Each.
type splitter struct {
	ir.Builder
	*flow
	kernel *ir.Kernel // the new one
	items  int        // in a group

	outside map[*ir.Node]*ir.Node // the copies of values and constructs that are in no Each
	left    map[*ir.Node]bool     // the old constructs whose copies outside have a Break
	homes   map[*ir.Node]*stretch // where each other value was last computed
	slots   map[*ir.Node]int      // the buffer that keeps a value
	offsets map[*ir.Node]*ir.Node // how far a strided parameter has moved
	costs   map[*ir.Node]int

	open   *stretch   // nil if nothing has been put in an Each since the last node outside
	sealed bool       // a barrier follows the open stretch
	pure   []*ir.Node // that are waiting for a stretch
}

// A stretch is an Each that is being filled. Its body gets its Break when it is closed.
type stretch struct {
	each   *ir.Node
	before []*ir.Node // uniform values that it uses
	copies map[*ir.Node]*ir.Node
	kept   map[*ir.Node]bool // the values that it stores in their slots
}

func newSplitter(k *ir.Kernel, f *flow) *splitter {
	out := *k
	out.OfGroups, out.Buffers = true, slices.Clone(k.Buffers)
	return &splitter{
		flow: f, kernel: &out, items: k.Group[0] * k.Group[1] * k.Group[2],
		outside: map[*ir.Node]*ir.Node{}, left: map[*ir.Node]bool{}, homes: map[*ir.Node]*stretch{},
		slots: map[*ir.Node]int{}, offsets: map[*ir.Node]*ir.Node{}, costs: map[*ir.Node]int{},
	}
}

// body splits a body that the items enter together.
func (s *splitter) body(body []*ir.Node) {
	for _, n := range body {
		s.Pos = n.Pos
		switch {
		case s.Terminated():
			return
		case n.Op.IsPure():
			if s.varies(n) && !s.isCheap(n) {
				s.pure = append(s.pure, n)
			}
		case n.Op == ir.Barrier:
			s.placePure()
			s.sealed = s.open != nil
		case n.Op.IsTerminator():
			s.exit(n)
		case s.forks[n] && s.escapes(n):
			s.leaveApart(n)
		case n.Op.IsConstruct() && (s.barrierIn(n) != nil || s.escapes(n)):
			s.construct(n)
		case s.isForGroup(n):
			s.close()
			s.outside[n] = s.clone(n, s.uniform)
		default:
			s.perItem(func() { s.place(n) })
		}
	}
}

// isForGroup reports whether to do an instruction once. That ends the open
// stretch, so it is only worth it where nothing could join that one anyway.
func (s *splitter) isForGroup(n *ir.Node) bool {
	if s.varies(n) || slices.ContainsFunc(n.Args, s.varies) {
		return false
	}
	return n.Op == ir.Atomic || (n.Op == ir.Load || n.Op == ir.Check) && (s.open == nil || s.sealed)
}

// perItem adds work that follows any barrier so far.
func (s *splitter) perItem(fill func()) {
	if s.sealed {
		s.close()
	}
	s.placePure()
	s.extend(fill)
}

// extend adds to the open stretch, even if a barrier follows it.
func (s *splitter) extend(fill func()) {
	if s.open == nil {
		s.open = &stretch{each: s.newEach(), copies: map[*ir.Node]*ir.Node{}, kept: map[*ir.Node]bool{}}
	}
	added := s.Body(fill) // which may put values that it needs first
	s.open.each.Body = append(s.open.each.Body, added...)
}

// newEach returns an empty Each that is in no body yet.
func (s *splitter) newEach() *ir.Node {
	return s.Body(func() { s.Construct(ir.Each, s.size(0), s.size(1), s.size(2)) })[0]
}

func (s *splitter) size(axis uint64) *ir.Node { return s.int(s.kernel.Group[axis]) }

func (s *splitter) int(v int) *ir.Node { return s.Int(ir.I64, int64(v)) }

func (s *splitter) placePure() {
	for _, n := range s.pure {
		s.extend(func() { s.place(n) })
	}
	s.pure = nil
}

// close ends the open stretch.
func (s *splitter) close() {
	if s.open != nil {
		each := s.open.each
		s.extend(func() { s.Exit(ir.Break, each) })
		for _, n := range append(s.open.before, each) {
			s.Append(n)
		}
	}
	s.open, s.sealed = nil, false
}

// place copies a node into the open stretch, from which later ones may take its values.
func (s *splitter) place(n *ir.Node) {
	s.copy(n)
	s.homes[n] = s.open
	for _, result := range n.Results {
		s.homes[result] = s.open
	}
}

// clone appends a copy of an instruction.
func (s *splitter) clone(n *ir.Node, value func(*ir.Node) *ir.Node) *ir.Node {
	c := s.New(n.Op, n.Type, mapped(n.Args, value)...)
	c.Imm, c.Combine, c.Pos = n.Imm, n.Combine, n.Pos
	return s.Append(c)
}

func mapped(nodes []*ir.Node, f func(*ir.Node) *ir.Node) []*ir.Node {
	out := make([]*ir.Node, len(nodes))
	for i, n := range nodes {
		out[i] = f(n)
	}
	return out
}

// copy copies nodes, whole, within the open stretch.
func (s *splitter) copy(nodes ...*ir.Node) {
	copies := s.open.copies
	for _, n := range nodes {
		s.Pos = n.Pos
		switch {
		case n.Op.IsTerminator():
			s.Exit(n.Op, copies[n.Target], mapped(n.Args, s.value)...)
		case n.Op.IsConstruct():
			c := s.Construct(n.Op, mapped(n.Args, s.value)...)
			s.standFor(n, c)
			for i, param := range n.Params {
				copies[param] = c.Params[i]
			}
			c.Body, c.Else = s.Body(func() { s.copy(n.Body...) }), s.Body(func() { s.copy(n.Else...) })
		default:
			copies[n] = s.clone(n, s.value)
		}
	}
}

// standFor makes c the target of the open stretch's Breaks to n.
func (s *splitter) standFor(n, c *ir.Node) {
	s.open.copies[n] = c
	for _, result := range n.Results {
		s.open.copies[result] = s.AddResult(c, result.Type)
	}
}

// leaveApart ends a body at a fork. What lies between it and the place where the
// items meet again goes into the open stretch, though it may be outside as well.
func (s *splitter) leaveApart(fork *ir.Node) {
	stops, _ := s.detour(fork)
	meeting := ir.Last(stops)
	var reach func(stops []*ir.Node)
	reach = func(stops []*ir.Node) {
		stop, earlier := ir.Last(stops), stops[:len(stops)-1]
		if stop == fork {
			s.copy(fork)
			return
		}
		block := s.Construct(ir.Block)
		s.standFor(stop, block)
		block.Body = s.Body(func() {
			if len(earlier) == 0 {
				s.copy(fork)
				s.Exit(ir.Unreachable, nil)
				return
			}
			reach(earlier)
			s.copy(s.constructs[ir.Last(earlier)].rest...)
		})
	}
	s.perItem(func() {
		reach(stops)
		for _, result := range meeting.Results {
			s.keep(s.open.each, result, s.open.copies[result])
		}
	})
	s.close()
	s.Exit(ir.Break, s.outside[meeting])
	s.left[meeting] = true
}

// construct splits one that stays outside. Its members that vary are in slots.
func (s *splitter) construct(n *ir.Node) {
	args := n.Args
	if n.Op == ir.Loop {
		args = s.pass(n.Params, n.Args)
	}
	s.placePure()
	s.close()
	s.Pos = n.Pos
	args = mapped(args, s.uniform)
	strided := s.stridedParams(n)
	for _, param := range strided {
		args = append(args, s.Int(param.Type, 0))
	}
	c := s.Construct(n.Op, args...)
	s.outside[n] = c
	params := c.Params
	for _, param := range n.Params {
		if !s.varies(param) {
			s.outside[param], params = params[0], params[1:]
		}
	}
	for i, param := range strided {
		s.offsets[param] = params[i]
	}
	for _, result := range n.Results {
		if !s.varies(result) {
			s.outside[result] = s.AddResult(c, result.Type)
		}
	}
	c.Body, c.Else = s.Body(func() { s.body(n.Body) }), s.Body(func() { s.body(n.Else) })
	if !s.left[n] {
		s.Exit(ir.Unreachable, nil)
	}
}

func (s *splitter) exit(n *ir.Node) {
	var args []*ir.Node
	switch n.Op {
	case ir.Break:
		args, s.left[n.Target] = s.pass(n.Target.Results, n.Args), true
	case ir.Continue:
		args = s.pass(n.Target.Params, n.Args)
	}
	s.pure = nil
	s.close()
	args = mapped(args, s.uniform)
	if n.Op == ir.Continue {
		for _, param := range s.stridedParams(n.Target) {
			args = append(args, s.Op(ir.Add, s.offsets[param], s.uniform(s.stride(param))))
		}
	}
	s.Exit(n.Op, s.outside[n.Target], args...)
}

// pass stores the values that go to varying members of a construct, and returns the rest.
func (s *splitter) pass(members, values []*ir.Node) (uniform []*ir.Node) {
	var to, from []*ir.Node
	for i, member := range members {
		switch {
		case !s.varies(member):
			uniform = append(uniform, values[i])
		case s.holder(member) != values[i] && s.stride(member) == nil:
			to, from = append(to, member), append(from, values[i])
		}
	}
	if len(to) > 0 {
		s.placePure()
		s.extend(func() {
			for i, v := range mapped(from, s.value) {
				s.keep(s.open.each, to[i], v)
			}
		})
	}
	return uniform
}
