package refine

import (
	"maps"
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// A web is the I64s through which some values reach another, in branches and loops too.
type web struct {
	inner  map[*ir.Node]bool
	origin map[*ir.Node]bool
}

func newWeb() web { return web{map[*ir.Node]bool{}, map[*ir.Node]bool{}} }

// follow adds n and its sources, as far as passes allows.
func (w web) follow(n *ir.Node, breaks map[*ir.Node][]*ir.Node, passes func(*ir.Node) bool) {
	if n.Type != ir.I64 || w.inner[n] {
		return
	}
	if !passes(n) {
		w.origin[n] = true
		return
	}
	w.inner[n] = true
	for _, source := range opt.Sources(n, breaks) {
		w.follow(source, breaks, passes)
	}
}

// takes reports whether argument i of n goes into the web.
func (w web) takes(n *ir.Node, i int) bool {
	switch n.Op {
	case ir.Break:
		n = n.Target.Results[i]
	case ir.Continue:
		n = n.Target.Params[i]
	case ir.Loop:
		n = n.Params[i]
	}
	return w.inner[n]
}

func has(set map[*ir.Node]bool, is func(*ir.Node) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(set)), is)
}

// isChoice reports whether n is always one of its sources.
func isChoice(n *ir.Node) bool {
	return slices.Contains([]ir.Op{ir.Select, ir.Min, ir.Max, ir.Result}, n.Op) || n.Op == ir.Param && n.Target.Op == ir.Loop
}

const (
	maxDividend = math.MaxInt32 - 1<<20 // leaves room in 32 bits to add a constant
	longDivisor = 1_000_000             // suggests a long dividend, such as nanoseconds
)

// narrowDividends guesses that the ints which go into a division of data fit 32 bits, in which vectors divide several times as fast.
func (r *round) narrowDividends() {
	w, breaks := newWeb(), ir.Breaks(r.Func.Body)
	passes := func(n *ir.Node) bool {
		return r.inputs.Of(n)&ir.FromData != 0 && (n.Op == ir.Div || n.Op == ir.Rem || r.isWide(n) && (isChoice(n) || n.Op == ir.Add || n.Op == ir.Sub || n.Op == ir.Shr))
	}
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if n.Op != ir.Div && n.Op != ir.Rem {
			return
		}
		if by := n.Args[1]; by.Op != ir.Const || by.Imm&(by.Imm-1) != 0 && by.Imm < longDivisor {
			w.follow(n, breaks, passes)
		}
	})
	r.rebuild(func(n *ir.Node, early bool) bool {
		for i, arg := range n.Args {
			if early && n.Op != ir.Break && w.origin[arg] && w.takes(n, i) && r.isWide(arg) && arg.Op != ir.Const && (arg.Op == ir.Load || r.inputs.Of(arg)&ir.FromData == 0) {
				n.Args[i] = r.shortened(arg, upTo(maxDividend))
			}
		}
		return true
	})
}

// narrowCarried guesses, in each trip, that the ints which a loop makes into an index or a divisor stay small.
func (r *round) narrowCarried() {
	w, breaks := newWeb(), ir.Breaks(r.Func.Body)
	passes := func(n *ir.Node) bool {
		halves := (n.Op == ir.Shr || n.Op == ir.ShrU) && n.Args[1].IsConst(1)
		return r.isWide(n) && r.inputs.Of(n)&ir.FromData != 0 && (isChoice(n) || halves || n.Op == ir.Add || n.Op == ir.Sub || n.Op == ir.Div)
	}
	isLeap := func(n *ir.Node) bool { return n.Op != ir.Param && n.Op != ir.Add && n.Op != ir.Sub } // mere steps may keep lanes side by side
	isLongData := func(n *ir.Node) bool { return n.Op == ir.Load && r.isWide(n) }                   // which would cost more to narrow than it saves
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if n.Op == ir.Load {
			w.follow(n.Args[0], breaks, passes)
		} else if n.Op == ir.Div || n.Op == ir.Rem {
			w.follow(n.Args[1], breaks, passes)
		}
	})
	r.rebuild(func(n *ir.Node, early bool) bool {
		loop := n
		if n.Op == ir.Continue {
			loop = n.Target
		}
		if !early || loop.Op != ir.Loop || ir.Contains(loop.Body, r.writesSlice) {
			return true
		}
		for i, arg := range n.Args {
			if !w.takes(n, i) || !r.isWide(arg) || arg.Op == ir.Const {
				continue
			}
			own := newWeb()
			own.follow(loop.Params[i], breaks, passes)
			if has(own.inner, isLeap) && !has(own.origin, isLongData) {
				small := upTo(maxSum)
				if has(own.inner, func(n *ir.Node) bool { return n.Op == ir.ShrU }) {
					small.Lo = 0
				}
				n.Args[i] = r.shortened(arg, small)
			}
		}
		return true
	})
}

// narrowTables keeps a private array of ints in 32 bits, if nothing goes into it but sums of short numbers and of its own elements.
func (r *round) narrowTables() {
	breaks, suits := ir.Breaks(r.Func.Body), map[uint64]bool{}
	r.rebuild(func(n *ir.Node, early bool) bool {
		if !n.Op.IsAccess() || r.kernel.Buffers[n.Imm].Space != ir.Private {
			return true
		}
		ok, seen := suits[n.Imm]
		suits[n.Imm] = (ok || !seen) && n.Accessed() == ir.I64 && (n.Op == ir.Load || n.Op == ir.Store && early && r.isTally(n, breaks))
		return true
	})
	r.rebuild(func(n *ir.Node, _ bool) bool {
		switch {
		case n.Op == ir.Store && suits[n.Imm]:
			r.guessSmall(n.Args[1], r.Int(ir.I64, maxPart))
			n.Args[1] = r.Convert(ir.Trunc, ir.I32, n.Args[1])
		case n.Op == ir.Load && suits[n.Imm]:
			load := r.Load(ir.I32, int(n.Imm), n.Args[0])
			load.Safe, r.same[n], r.changed = n.Safe, r.within(load, maxPart), true
			return false
		}
		return true
	})
}

func (r *round) isTally(store *ir.Node, breaks map[*ir.Node][]*ir.Node) bool {
	w := newWeb()
	w.follow(store.Args[1], breaks, func(n *ir.Node) bool { return isChoice(n) || n.Op == ir.Add || n.Op == ir.Sub })
	return !has(w.origin, func(n *ir.Node) bool {
		return !r.ranges.Of(n).Within(upTo(math.MaxUint16)) && (n.Op != ir.Load || n.Imm != store.Imm)
	})
}

// chosenCounters finds the loop parameters of which one value may be kept, such as the place of the best or the number of trips.
func (r *round) chosenCounters() map[*ir.Node]bool {
	w, breaks := newWeb(), ir.Breaks(r.Func.Body)
	ir.Walk(r.Func.Body, func(n *ir.Node) {
		if n.Op == ir.Loop || (n.Op == ir.Select || n.Op == ir.If) && r.inputs.Of(n.Args[0])&ir.FromData != 0 {
			for _, chosen := range append(slices.Clip(n.Results), n) {
				w.follow(chosen, breaks, isChoice)
			}
		}
	})
	return w.inner
}

// shrinkSentinels has a loop that seeks the least or greatest of short numbers start from just
// beyond them, and not from a huge constant such as math.MaxInt. The order of all values is the same.
func (r *round) shrinkSentinels() {
	breaks, tried := ir.Breaks(r.Func.Body), map[*ir.Node]bool{}
	var webs []sentinelWeb
	ir.Walk(r.Func.Body, func(loop *ir.Node) {
		for i, param := range loop.Params {
			if start := loop.Args[i]; loop.Op == ir.Loop && start.Op == ir.Const && r.isWide(start) && !tried[param] {
				if w, ok := r.sentinelWebOf(param, start, breaks, tried); ok {
					webs = append(webs, w)
				}
			}
		}
	})
	if len(webs) > 0 {
		r.rebuild(func(n *ir.Node, _ bool) bool {
			for _, w := range webs {
				r.recode(w, n)
			}
			return true
		})
	}
}

// A sentinelWeb is made of choices among one huge constant and numbers in an interval.
type sentinelWeb struct {
	web
	huge, standIn int64
	others        opt.Interval
}

// sentinelWebOf fails if the web meets one that was tried.
func (r *round) sentinelWebOf(param, start *ir.Node, breaks map[*ir.Node][]*ir.Node, tried map[*ir.Node]bool) (w sentinelWeb, ok bool) {
	w, ok = sentinelWeb{web: newWeb(), huge: start.Int()}, true
	passes := func(n *ir.Node) bool {
		return isChoice(n) && !tried[n] && slices.ContainsFunc(opt.Sources(n, breaks), r.isWide)
	}
	w.follow(param, breaks, passes)
	for size := 0; size < len(w.inner); { // results join, since a loop is counted only if its exit is a bare Break
		size = len(w.inner)
		ir.Walk(r.Func.Body, func(n *ir.Node) {
			for i, arg := range n.Args {
				if n.Op == ir.Break && w.inner[arg] {
					w.follow(n.Target.Results[i], breaks, passes)
				}
			}
		})
	}
	for n := range w.inner {
		tried[n] = true
	}
	for n := range w.origin {
		if !n.IsConst(w.huge) {
			w.others, ok = w.others.Union(r.ranges.Of(n)), ok && !r.isWide(n)
		}
	}
	if w.standIn = w.others.Hi + 1; w.huge < 0 {
		w.standIn = w.others.Lo - 1
	}
	return w, ok
}

// recode gives n the stand-in where the web takes the constant, and the true value where n takes from the web.
func (r *round) recode(w sentinelWeb, n *ir.Node) {
	ordered := (n.Op == ir.Lt || n.Op == ir.Le || n.Op == ir.Eq || n.Op == ir.Ne) && n.Args[0].Type == ir.I64 && !slices.ContainsFunc(n.Args, func(arg *ir.Node) bool {
		return !w.inner[arg] && !r.ranges.Of(arg).Within(w.others)
	})
	for i, arg := range n.Args {
		switch {
		case w.takes(n, i) && arg.IsConst(w.huge):
			n.Args[i], r.changed = r.Int(ir.I64, w.standIn), true
		case w.inner[arg] && !w.takes(n, i) && !ordered:
			n.Args[i] = r.Op(ir.Select, r.with(ir.Eq, arg, w.standIn), r.Int(ir.I64, w.huge), arg)
		}
	}
}
