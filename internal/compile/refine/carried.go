package refine

import (
	"math"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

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
		switch n.Op {
		case ir.Load:
			w.follow(n.Args[0], breaks, passes)
		case ir.Div, ir.Rem:
			w.follow(n.Args[1], breaks, passes)
		}
	})
	small := map[*ir.Node]opt.Interval{}
	for param := range w.inner {
		if param.Op != ir.Param || ir.Contains(param.Target.Body, r.writesSlice) {
			continue
		}
		own := newWeb()
		if own.follow(param, breaks, passes); !has(own.inner, isLeap) || has(own.origin, isLongData) {
			continue
		}
		if small[param] = upTo(maxSum); has(own.inner, func(n *ir.Node) bool { return n.Op == ir.ShrU }) {
			small[param] = opt.Interval{Hi: maxSum}
		}
	}
	r.rebuild(func(n *ir.Node, early bool) bool {
		for i, arg := range n.Args {
			if in, ok := small[taker(n, i)]; ok && early && r.isWide(arg) && arg.Op != ir.Const {
				n.Args[i] = r.shortened(arg, in)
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
