package group

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// keepPrivate moves the Private buffers that several Eaches use to local memory,
// with the items' copies of each number side by side.
func (s *splitter) keepPrivate(body []*ir.Node) []*ir.Node {
	buffers := s.kernel.Buffers
	users, shared := map[uint64]*ir.Node{}, map[uint64]bool{}
	var each *ir.Node
	ir.Walk(body, func(n *ir.Node) {
		if n.Op == ir.Each {
			each = n
		} else if n.Op.IsAccess() && buffers[n.Imm].Space == ir.Private {
			shared[n.Imm] = shared[n.Imm] || users[n.Imm] != nil && users[n.Imm] != each
			users[n.Imm] = each
		}
	})
	for i := range buffers {
		if shared[uint64(i)] {
			buffers[i].Space, buffers[i].Count = ir.Local, buffers[i].Count*s.items
		}
	}
	var reindex func(body []*ir.Node, each *ir.Node) []*ir.Node
	reindex = func(body []*ir.Node, each *ir.Node) []*ir.Node {
		return s.Body(func() {
			for _, n := range body {
				if s.Pos = n.Pos; n.Op == ir.Each {
					each = n
				} else if n.Op.IsAccess() && shared[n.Imm] {
					n.Args[0] = s.Op(ir.Add, s.Op(ir.Mul, n.Args[0], s.int(s.items)), s.rank(each))
				}
				n.Body, n.Else = reindex(n.Body, each), reindex(n.Else, each)
				s.Append(n)
			}
		})
	}
	return reindex(body, nil)
}

// zeroLocal clears those of the old kernel's Local buffers that body may read unwritten.
func (s *splitter) zeroLocal(old *ir.Kernel, body []*ir.Node) {
	s.Pos = old.Pos
	for i, b := range old.Buffers {
		if b.Space == ir.Local && !s.overwrites(body, uint64(i)) {
			s.extend(func() { s.zero(i) })
		}
	}
	s.close()
}

// zero has the items clear a buffer in rounds, of one element each.
func (s *splitter) zero(buffer int) {
	b := s.kernel.Buffers[buffer]
	zero, rank, rounds := s.Int(ir.IntOfSize(b.ElemSize), 0), s.rank(s.open.each), b.Count/s.items
	when := func(cond *ir.Node, then func(test *ir.Node)) {
		test := s.Construct(ir.If, cond)
		test.Body = s.Body(func() { then(test) })
		test.Else = s.Body(func() { s.Exit(ir.Break, test) })
	}
	store := func(round *ir.Node) { s.Store(buffer, s.Op(ir.Add, s.Op(ir.Mul, round, s.int(s.items)), rank), zero) }

	loop := s.Construct(ir.Loop, s.int(0))
	loop.Body = s.Body(func() {
		round := loop.Params[0]
		when(s.Op(ir.Le, s.int(rounds), round), func(*ir.Node) { s.Exit(ir.Break, loop) })
		store(round)
		s.Exit(ir.Continue, loop, s.Op(ir.Add, round, s.int(1)))
	})
	if rest := b.Count % s.items; rest > 0 {
		when(s.Op(ir.Lt, rank, s.int(rest)), func(test *ir.Node) {
			store(s.int(rounds))
			s.Exit(ir.Break, test)
		})
	}
}

// overwrites reports whether a body, outside any Each, fills a buffer before it reads it.
func (s *splitter) overwrites(body []*ir.Node, buffer uint64) bool {
	uses := func(n *ir.Node) bool {
		return ir.Contains([]*ir.Node{n}, func(n *ir.Node) bool { return n.Op.IsAccess() && n.Imm == buffer })
	}
	at := slices.IndexFunc(body, uses)
	if at < 0 {
		return true
	}
	first := body[at]
	if first.Op != ir.Each {
		return first.Op.IsConstruct() && !slices.ContainsFunc(body[at+1:], uses) &&
			s.overwrites(first.Body, buffer) && s.overwrites(first.Else, buffer)
	}
	b := s.kernel.Buffers[buffer]
	filled := map[uint64]bool{}
	for _, n := range first.Body { // every item runs these, since Breaks to the Each are only last
		if !uses(n) {
			continue
		}
		if n.Op != ir.Store || n.Accessed().Size() != b.ElemSize {
			break
		}
		for rank := range s.items {
			if index, ok := s.evaluate(n.Args[0], first, rank, map[*ir.Node]uint64{}); ok && index < uint64(b.Count) {
				filled[index] = true
			}
		}
	}
	return len(filled) == b.Count
}

// evaluate returns the bits of a value for one item, if they depend only on its place in an Each.
func (s *splitter) evaluate(n, each *ir.Node, rank int, known map[*ir.Node]uint64) (bits uint64, ok bool) {
	if bits, ok := known[n]; ok {
		return bits, true
	}
	switch shape := s.kernel.Group; {
	case n.Op == ir.Const:
		return n.Imm, true
	case n.Op == ir.Param && n.Target == each:
		return uint64([3]int{rank % shape[0], rank / shape[0] % shape[1], rank / shape[0] / shape[1]}[n.Imm]), true
	case !n.Op.IsPure():
		return 0, false
	}
	var args [3]uint64
	for i, arg := range n.Args {
		if args[i], ok = s.evaluate(arg, each, rank, known); !ok {
			return 0, false
		}
	}
	known[n] = ir.Eval(n.Op, n.Type, ir.Last(n.Args).Type, args[0], args[1], args[2])
	return known[n], true
}
