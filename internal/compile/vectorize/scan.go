package vectorize

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/machine"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A scan is a parameter of a strip's loop that trips both see and change, in a way that needs no
// order among them: a running total, the last trip's element, or a cursor that counts some trips.
// In the strip's kernel it is an Atomic on a buffer of its own, which lanes do in turn.
type scan struct {
	param  *ir.Node
	buffer uint64
	// The trips that reach the first of some nodes run them all, and combine a term with the parameter by op, or Store it there.
	nodes []*ir.Node
	op    ir.Op
	term  *ir.Node
	early []*ir.Node // the loads among the nodes that the term needs
}

func (c *scan) isCursor() bool {
	return c.op == ir.Add && c.term.IsConst(1) && c.param.Type >= ir.I32
}

// loadsBeforeWrites reports whether the strip makes a load before a write that the trip makes first.
func (c *scan) loadsBeforeWrites() bool {
	return slices.ContainsFunc(c.early, func(load *ir.Node) bool {
		return ir.Contains(c.nodes[:slices.Index(c.nodes, load)], func(n *ir.Node) bool { return n.Op.IsWrite() })
	})
}

// findScans finds those that are not mere totals.
func (s *strip) findScans(k *ir.Kernel) {
	loop := s.Param.Target
	body, breaks := slices.Concat(s.Parts()), ir.Breaks(loop.Body)
	for _, param := range loop.Params {
		if param == s.Param {
			continue
		}
		f := scanFinder{param: param, breaks: breaks, chain: map[*ir.Node]bool{param: true}}
		if c := f.follow(ir.Last(loop.Body).Args[param.Imm], append(slices.Clip(body), tripEnd)); c != nil && f.suits(c, body) {
			c.buffer = uint64(len(k.Buffers) + len(s.scans))
			s.scans = append(s.scans, c)
		}
	}
}

// tripEnd stands for the end of a trip's own body.
var tripEnd = &ir.Node{Op: ir.Return}

type scanFinder struct {
	param  *ir.Node
	breaks map[*ir.Node][]*ir.Node
	chain  map[*ir.Node]bool // the values that the parameter passes through
}

// follow finds the one place where the value that a body ends with comes to differ from the parameter.
func (f *scanFinder) follow(next *ir.Node, body []*ir.Node) *scan {
	if at := slices.Index(body, next.Target); next.Op == ir.Result && at >= 0 && next.Target.Op != ir.Loop {
		changing := slices.DeleteFunc(slices.Clone(f.breaks[next.Target]), func(b *ir.Node) bool { return b.Args[next.Imm] == f.param })
		for _, arm := range [][]*ir.Node{next.Target.Body, next.Target.Else} {
			if len(changing) == 1 && slices.Contains(arm, changing[0]) && !ir.Escapes(body[at+1:len(body)-1]) {
				f.chain[next] = true
				return f.follow(changing[0].Args[next.Imm], arm)
			}
		}
	}
	c := &scan{param: f.param, op: ir.Store, term: next}
	if op, term := f.step(next); op != ir.Invalid {
		c.op, c.term = op, term
	} else if ir.Last(body) != tripEnd {
		return nil
	}
	first := slices.IndexFunc(body, func(n *ir.Node) bool { return n == ir.Last(body) || ir.Contains([]*ir.Node{n}, f.sees) })
	if c.nodes = body[first:]; ir.Escapes(c.nodes[:len(c.nodes)-1]) || !f.isReady(c.term, c, map[*ir.Node]bool{}) {
		return nil
	}
	return c
}

// termOf returns what a value has combined with the parameter by op, or nil if it is no such value.
func (f *scanFinder) termOf(n *ir.Node, op ir.Op, terms map[*ir.Node]*ir.Node) (term *ir.Node) {
	if known, met := terms[n]; met {
		return known
	}
	made := func(op ir.Op, args ...*ir.Node) *ir.Node { return &ir.Node{Op: op, Type: n.Type, Args: args} }
	switch {
	case n == f.param:
		term = &ir.Node{Op: ir.Const, Type: n.Type, Imm: total{n, op}.identity()}
	case n.Op == ir.Select:
		if a, b := f.termOf(n.Args[1], op, terms), f.termOf(n.Args[2], op, terms); a != nil && b != nil {
			term = made(ir.Select, n.Args[0], a, b)
		}
	case n.Op == op, n.Op == ir.Sub && op == ir.Add:
		for i, arg := range n.Args {
			switch earlier := f.termOf(arg, op, terms); {
			case earlier == nil || term != nil || taking(n, i) != op:
			case arg == f.param && n.Op == op:
				term = n.Args[1-i]
			default:
				term = made(n.Op, earlier, n.Args[1-i])
			}
		}
	}
	terms[n] = term
	return term
}

// step returns how a value combines the parameter with a term, or Invalid.
func (f *scanFinder) step(n *ir.Node) (op ir.Op, term *ir.Node) {
	for _, op := range []ir.Op{ir.Add, ir.Min, ir.Max, ir.And, ir.Or, ir.Xor} {
		if terms := map[*ir.Node]*ir.Node{}; n.Type.IsInt() && f.termOf(n, op, terms) != nil {
			for value, term := range terms {
				f.chain[value] = f.chain[value] || term != nil
			}
			return op, terms[n]
		}
	}
	return ir.Invalid, nil
}

// passesOn reports whether n is a Break that takes a value of the chain only to another.
func (f *scanFinder) passesOn(n *ir.Node) bool {
	for i, arg := range n.Args {
		if n.Op != ir.Break || f.chain[arg] && !f.chain[n.Target.Results[i]] {
			return false
		}
	}
	return true
}

// sees reports whether n does more with the chain than pass it on.
func (f *scanFinder) sees(n *ir.Node) bool {
	return slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return f.chain[arg] }) && !f.passesOn(n)
}

// isReady reports whether a value can be computed before a scan's nodes, without the parameter.
func (f *scanFinder) isReady(n *ir.Node, c *scan, ready map[*ir.Node]bool) bool {
	switch at := slices.Index(c.nodes, n); {
	case f.chain[n]:
		return false
	case ready[n]:
		return true
	case n.Op == ir.Param:
		return f.isSteady(n)
	case n.Op.IsPure(), n.Op == ir.Load && at >= 0 && !ir.Contains(c.nodes[:at], isCheck):
		if ready[n] = !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool { return !f.isReady(arg, c, ready) }); n.Op == ir.Load {
			c.early = append(c.early, n)
		}
		return ready[n]
	default:
		return at < 0 && !slices.Contains(c.nodes, n.Target)
	}
}

// isSteady reports whether a parameter is a counter, or belongs to a loop further out.
func (f *scanFinder) isSteady(param *ir.Node) bool {
	c, _ := ir.Stepping(f.param.Target)
	return param.Target != f.param.Target || param == c.Param
}

// suits reports whether only the scan's own nodes see the chain, and whether it needs to be a scan.
func (f *scanFinder) suits(c *scan, trip []*ir.Node) bool {
	own, seen := ir.Region{}, c.op == ir.Store
	ir.Walk(c.nodes, func(n *ir.Node) { own[n] = true })
	return !ir.Contains(trip, func(n *ir.Node) bool {
		seen = seen || f.sees(n) && !f.chain[n]
		return f.sees(n) && !own[n]
	}) && seen
}

// cursorOf returns the scan at whose cursor an access is made, by just the trips that it counts, or nil.
func (s *strip) cursorOf(n *ir.Node) *scan {
	inside := ir.RegionOf(s.Param.Target)
	index := n.Args[0]
	for index.Op == ir.Add && inside.Defines(index.Args[0]) != inside.Defines(index.Args[1]) {
		index = index.Args[slices.IndexFunc(index.Args, inside.Defines)]
	}
	if index.Op == ir.SignExt {
		index = index.Args[0]
	}
	for _, c := range s.scans {
		if c.isCursor() && index == c.param && slices.Contains(c.nodes, n) && (n.Op == ir.Load && !n.Safe || n.Op == ir.Store) {
			return c
		}
	}
	return nil
}

// placeScans has a rewriter make each scan's Atomic, where its nodes start.
func (s *strip) placeScans(r *opt.Rewriter) {
	for _, c := range s.scans {
		r.Bind(c.param, r.Const(c.param.Type, 0)) // for the Breaks of the chain, which nothing needs
	}
	r.Before = func(old *ir.Node) {
		for _, c := range s.scans {
			if old != c.nodes[0] && (old.Op != ir.Return || c.nodes[0] != tripEnd) {
				continue
			}
			for _, load := range c.early {
				r.Bind(load, r.Load(load.Type, int(load.Imm), r.Copy(load.Args[0])))
			}
			term := r.Copy(c.term)
			if term.Type == ir.Bool {
				term = r.Op(ir.Select, term, r.Int(ir.I8, 1), r.Int(ir.I8, 0))
			}
			before := r.Append(r.New(ir.Atomic, term.Type, r.Int(ir.I64, 0), term))
			if before.Imm, before.Combine = c.buffer, c.op; c.param.Type == ir.Bool {
				before = r.Op(ir.Ne, before, r.Int(ir.I8, 0))
			}
			r.Bind(c.param, before)
		}
	}
}

// A run is the values that a cursor takes in a gang: count of them, from first.
type run struct {
	first linear
	count reg
	mask  bundle
}

// A heldScan is a scan, and its value so far in a gang.
type heldScan struct {
	*scan
	held machine.Var
}

// scan emits the Atomic of a scan.
func (g *gang) scan(n *ir.Node) value {
	c, t, term := g.scans[n.Imm], n.Type, n.Args[1]
	held := c.held
	whole, start := g.whole(max(t, ir.I32)), g.b.Get(held)
	widened := start
	if t < ir.I32 {
		widened = g.e.Convert(ir.SignExt, machine.Scalar(ir.I32), machine.Scalar(t), start)
	}
	if c.isCursor() {
		g.noteRun(n, start)
	}
	terms := g.resize(ir.SignExt, whole.Type, g.vector(term, 0, t))
	var before bundle
	var after reg
	if n.Combine == ir.Store {
		before, after = g.shifted(terms, g.broadcast(whole, widened).regs[0]), g.lastLane(terms)
	} else {
		identity := g.constant(whole, total{n, n.Combine}.identity())
		sums := g.runningTotals(n.Combine, g.blend(g.activeIn(0), terms, identity), identity.regs[0])
		before = g.apply(n.Combine, g.broadcast(whole, widened), g.shifted(sums, identity.regs[0]))
		gain := g.e.FirstLane(sums.each, g.lastEverywhere(sums.each, sums.regs[len(sums.regs)-1]))
		if r, counts := g.runs[n]; counts {
			gain = r.count
		}
		after = g.e.Op(n.Combine, machine.Scalar(whole.Type), widened, gain)
	}
	g.b.Set(held, after)
	if t < ir.I32 {
		before = g.resize(ir.Trunc, t, before)
	}
	return value{lanes: before}
}

// startScans gives a gang its own copy of each scan's variable. It leaves to the loop a cursor that might wrap round.
func (g *gang) startScans(scans []*scan, params [][]variable) {
	g.scans, g.runs = map[uint64]heldScan{}, map[*ir.Node]run{}
	for _, c := range scans {
		start, small := g.b.Get(params[c.param.Imm][0].vars[0]), machine.Scalar(ir.I32)
		if g.scans[c.buffer] = (heldScan{c, g.b.NewVar(start)}); c.isCursor() && c.param.Type == ir.I32 {
			g.e.Branch(g.e.Compare(ir.Lt, small, g.e.Const(small, uint64(int32Range.Hi-maxStripLanes)), start), true, g.retry)
		}
	}
}

func (g *gang) noteRun(n *ir.Node, first reg) {
	if n.Type == ir.I32 {
		first = g.e.Convert(ir.SignExt, word, machine.Scalar(ir.I32), first)
	}
	g.runs[n] = run{inReg(first), g.e.Op(ir.PopCount, word, g.laneBits(g.activeIn(0))), g.activeIn(0)}
}

// runningTotals gives each lane the total of itself and those before it. The registers are full.
func (c coder) runningTotals(op ir.Op, v bundle, identity reg) bundle {
	var last reg
	return v.like(func(i int) reg {
		r := v.regs[i]
		for by := 1; by < v.each.Lanes; by *= 2 {
			r = c.e.Op(op, v.each, r, c.e.Slide(v.each, identity, r, v.each.Lanes-by))
		}
		if i > 0 {
			r = c.e.Op(op, v.each, r, c.lastEverywhere(v.each, last))
		}
		last = r
		return r
	})
}

// shifted gives each lane the one before, and the first the last of another register.
func (c coder) shifted(v bundle, before reg) bundle {
	return v.like(func(i int) reg {
		if i > 0 {
			before = v.regs[i-1]
		}
		return c.e.Slide(v.each, before, v.regs[i], v.each.Lanes-1)
	})
}

func (c coder) lastEverywhere(each machine.Shape, r reg) reg {
	return c.e.Permute(each, r, slices.Repeat([]int{each.Lanes - 1}, each.Lanes), 0)
}

// lastLane returns the last that holds an item.
func (g *gang) lastLane(v bundle) reg {
	if g.present.regs == nil {
		return g.e.FirstLane(v.each, g.lastEverywhere(v.each, v.regs[len(v.regs)-1]))
	}
	return g.spilled(v, ir.SignExt, g.laneBuffer(0))(inReg(g.count).plus(-1))
}
