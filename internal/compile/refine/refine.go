// Package refine makes a kernel's fast function into those of its wide body on a CPU.
//
// Its guesses are of what only the running item can tell: that slices lie apart, that a
// table is long enough, that a loaded or computed index is in bounds or small. Each is
// tested by a Check at the site [ir.Retry], before the item writes anything. The fast
// function takes over where one fails, and finds the fault if there is one.
package refine

import (
	"cmp"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// Wide holds the functions for gangs of one lane and of several.
type Wide struct {
	Scalar, Vector *ir.Func
	// Unskipping, unless nil, is Scalar with every trip of its loops, which is faster where few can be skipped.
	Unskipping *ir.Func
	// Alone is for a gang of one item. Unless it is Scalar, it must not run items abreast.
	Alone *ir.Func
	// Stepwise is Vector with its loops along rows left as written. It is nil if there are none.
	Stepwise *ir.Func
	// Lengthwise, unless nil, is the kernel with its lanes along a row of one item.
	Lengthwise *ir.Kernel
	// Staged, unless nil, is Vector with copies of the rows that items keep going over.
	Staged *Staged
}

// Of refines the fast function of k.
func Of(k *ir.Kernel, fast *ir.Func) Wide {
	if k.OfGroups { // its items have written to Local buffers before the next begins
		return Wide{Scalar: fast, Alone: fast, Vector: fast}
	}
	shared := apply(k, fast, (*round).joinCopies, (*round).dropRareWrites, (*round).ownElements, (*round).joinArms, (*round).hoistReads, (*round).countTrips, (*round).followCounters, (*round).holdElements, (*round).sinkStores, (*round).delayStores, (*round).reuseLoads, (*round).dropTableChecks, (*round).hoistLoopChecks, (*round).widenCounters, (*round).countFromZero, (*round).spareReads, (*round).markRows)
	narrow := apply(k, shared, (*round).boundByTrial, (*round).narrowOffsets, (*round).boundByChecks, (*round).dropTestedChecks, (*round).carryBest, (*round).hoistLoopChecks, (*round).narrowScalars, (*round).narrowDividends, (*round).narrowCarried, (*round).narrowTables, (*round).boundTrips, (*round).shrinkSentinels, (*round).narrowLimits, (*round).multiplyForQuotients)
	forVectors := func(k *ir.Kernel, f *ir.Func) *ir.Func {
		return apply(k, f, (*round).delayStores, (*round).delayAccumulations, (*round).loadAlternatives, (*round).mergeChecks, (*round).narrowIndexes, (*round).narrowConversions, (*round).gatherPremises)
	}
	fused := fuseRows(k, narrow)
	stretched := stretchRows(k, fused)
	versioned := apply(k, shared, (*round).versionLoops)
	skipping := apply(k, versioned, (*round).skipAhead, (*round).skipQuietTrips)
	w := Wide{Scalar: apply(k, skipping, (*round).gatherPremises), Vector: forVectors(k, stretched), Lengthwise: lengthwise(k, narrow)}
	if w.Alone = w.Scalar; skipping == versioned {
		split := apply(k, shared, (*round).splitBorders)
		if alone := cmp.Or(jamFolds(k, split), split); alone != shared {
			w.Alone = apply(k, alone, (*round).versionLoops, (*round).gatherPremises)
		}
	} else {
		w.Unskipping = apply(k, versioned, (*round).gatherPremises)
	}
	if stretched != narrow {
		w.Stepwise = forVectors(k, narrow)
	}
	w.Staged = staged(k, fused, func(k *ir.Kernel, f *ir.Func) *ir.Func { return forVectors(k, stretchRows(k, f)) })
	return w
}

// Verify checks the IR of the functions.
func (w Wide) Verify(k *ir.Kernel) error {
	for _, f := range []*ir.Func{w.Scalar, w.Alone, w.Vector, cmp.Or(w.Stepwise, w.Vector), cmp.Or(w.Unskipping, w.Scalar)} {
		refined := *k
		refined.Func = f
		if err := refined.Verify(); err != nil {
			return err
		}
	}
	if w.Staged != nil {
		if err := w.Staged.Verify(); err != nil {
			return err
		}
	}
	if w.Lengthwise != nil {
		return w.Lengthwise.Verify()
	}
	return nil
}

// A round is one pass, which changes a private copy of a function in place.
type round struct {
	ir.Builder
	*ir.Func
	kernel  *ir.Kernel
	polys   poly.Reader
	inputs  ir.InputsOf
	ranges  opt.Ranges
	same    map[*ir.Node]*ir.Node // the values that take the place of others
	changed bool
}

func apply(k *ir.Kernel, f *ir.Func, passes ...func(*round)) *ir.Func {
	for _, pass := range passes {
		rewriter := opt.NewRewriter()
		r := &round{Func: rewriter.Rewrite(f), kernel: k, polys: poly.Reader{}, inputs: ir.InputsOf{}, same: map[*ir.Node]*ir.Node{}}
		r.Builder, r.ranges = rewriter.Builder, opt.RangesOf(r.Func)
		if pass(r); r.changed {
			ir.Walk(r.Func.Body, r.substitute)
			f = opt.Simplify(r.Func)
		}
	}
	return f
}

func (r *round) substitute(n *ir.Node) {
	for i := range n.Args {
		for r.same[n.Args[i]] != nil {
			n.Args[i] = r.same[n.Args[i]]
		}
	}
}

// rebuild replaces each node, innermost first, by what visit appends, and then by itself if visit
// returns true. Early is set until the item may have written to a slice.
func (r *round) rebuild(visit func(n *ir.Node, early bool) (keep bool)) {
	early := true
	var rebuilt func(body []*ir.Node) []*ir.Node
	rebuilt = func(body []*ir.Node) []*ir.Node {
		return r.Builder.Body(func() {
			for _, n := range body {
				atStart := early
				early = early && (n.Op != ir.Loop || !ir.Contains(n.Body, r.writesSlice))
				r.substitute(n)
				n.Body, n.Else, r.Pos = rebuilt(n.Body), rebuilt(n.Else), n.Pos
				if visit(n, atStart) {
					r.Append(n)
				}
				early = early && !r.writesSlice(n)
			}
		})
	}
	r.Func.Body = rebuilt(r.Func.Body)
}

// earlyNodes returns the nodes that are early, as [round.rebuild] has it.
func (r *round) earlyNodes() map[*ir.Node]bool {
	early := map[*ir.Node]bool{}
	r.rebuild(func(n *ir.Node, isEarly bool) bool {
		early[n] = isEarly
		return true
	})
	return early
}

func (r *round) writesSlice(n *ir.Node) bool {
	return n.Op.IsWrite() && r.kernel.Buffers[n.Imm].Space == ir.Global
}

// guess appends the test of a guess.
func (r *round) guess(cond *ir.Node) {
	r.Check(ir.Retry, cond)
	r.changed = true
}

// guessInBounds lets an item load what the kernel as written might not.
func (r *round) guessInBounds(buffer uint64, t ir.Type, index *ir.Node) {
	r.guess(r.Op(ir.LtU, index, r.with(ir.DivU, r.kernel.Extent(&r.Builder, buffer), int64(t.Size()))))
}

// guessAtStart puts a guess, which depends on nothing but the launch, first in the function.
func (r *round) guessAtStart(build func() *ir.Node) {
	r.Pos = r.kernel.Pos
	r.Func.Body = slices.Concat(r.Builder.Body(func() { r.guess(build()) }), r.Func.Body)
}

// gatherPremises makes one guess at the start of all that depend on nothing but the launch.
func (r *round) gatherPremises() {
	var premises []*ir.Node
	r.rebuild(func(n *ir.Node, _ bool) bool {
		isPremise := n.IsRetry() && r.inputs.Of(n.Args[0]) == 0 && n.Args[0].Op != ir.Const
		if isPremise {
			premises = append(premises, n.Args[0])
		}
		return !isPremise
	})
	if len(premises) == 0 {
		return
	}
	r.guessAtStart(func() *ir.Node {
		all := r.Bool(true)
		for _, premise := range premises {
			all = r.Op(ir.And, all, r.afresh(premise))
		}
		return all
	})
}

// again appends a copy of a pure value, with all that it is computed from, down to leaves and to what is kept.
func (r *round) again(n *ir.Node, kept func(*ir.Node) bool, copies map[*ir.Node]*ir.Node) *ir.Node {
	if !n.Op.IsPure() || kept(n) {
		return n
	}
	if copies[n] == nil {
		args := make([]*ir.Node, len(n.Args))
		for i, arg := range n.Args {
			args[i] = r.again(arg, kept, copies)
		}
		copies[n] = r.Append(r.New(n.Op, n.Type, args...))
	}
	return copies[n]
}

// afresh appends a copy of a value that only the launch decides.
func (r *round) afresh(n *ir.Node) *ir.Node {
	return r.again(n, never, map[*ir.Node]*ir.Node{})
}

func itself(n *ir.Node) *ir.Node { return n }

func (r *round) with(op ir.Op, x *ir.Node, c int64) *ir.Node { return r.Op(op, x, r.Int(x.Type, c)) }

// isBoundsCheck reports whether n checks an index against a length.
func isBoundsCheck(n *ir.Node) bool {
	return n.Op == ir.Check && !n.IsRetry() && n.Args[0].Op == ir.LtU && n.Args[0].Args[0].Type == ir.I64
}
