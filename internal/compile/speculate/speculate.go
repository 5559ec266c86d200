// Package speculate splits each row of a range into an interior and borders.
//
// It guesses what is true of a typical item: that its indexes are in bounds, that
// clamps and wraps leave them alone, that it is not at a border, and that its
// coordinates fit 32 bits. It returns the kernel simplified by those assumptions,
// and a function that finds the items for which they all hold. A wrong guess
// costs time, never correctness: the other items run the kernel as written.
package speculate

import (
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A Plan is a kernel's function for the interior, and where that is.
type Plan struct {
	Fast *ir.Func
	// Interior takes bounds lo and hi on X, and narrows them to those of items in
	// row Y of plane Z for which Fast is right. None are, if then lo >= hi.
	// It is nil if Fast is right for all.
	Interior *ir.Func
	// Convex is set if items that are in the interior of two rows are in that of all between.
	Convex bool
	// Borders is set if the kernel treats some items apart, so that not all are in the interior.
	Borders bool
}

// Verify checks the IR of a plan for k.
func (p Plan) Verify(k *ir.Kernel) error {
	fast := *k
	fast.Func = p.Fast
	if err := fast.Verify(); err != nil || p.Interior == nil {
		return err
	}
	return k.VerifyFunc(p.Interior, ir.I64, ir.I64)
}

// maxRounds bounds the rounds of guessing, of which each may uncover more to guess.
const maxRounds = 4

// On plans a simplified kernel.
func On(k *ir.Kernel) Plan { return plan(k, k.Func, newInterior()) }

// WithUsualScalars is On, but also guesses that package variables have their usual values, which are then constants.
func WithUsualScalars(k *ir.Kernel) Plan {
	in, r := newInterior(), opt.NewRewriter()
	r.Replace = func(n *ir.Node) *ir.Node {
		if n.Op != ir.Arg || k.Scalars[n.Imm].Usual == nil {
			return nil
		}
		in.requireBits(n, *k.Scalars[n.Imm].Usual)
		return r.Const(n.Type, *k.Scalars[n.Imm].Usual)
	}
	f := r.Rewrite(k.Func)
	if !in.used {
		return On(k)
	}
	opt.Prune(f)
	return plan(k, opt.Simplify(f), in)
}

func plan(k *ir.Kernel, whole *ir.Func, in *interior) Plan {
	f := whole
	for range maxRounds {
		next, changed := apply(k, f, in, (*round).straighten)
		if f = next; !changed {
			break
		}
	}
	borders := f != whole
	in.endBorders()
	f, _ = apply(k, f, in, (*round).prove)
	return Plan{Fast: opt.Regroup(f), Interior: in.finish(), Convex: !in.bent, Borders: borders}
}

// A round is one pass of guesses over a function.
type round struct {
	kernel   *ir.Kernel
	interior *interior
	polys    poly.Reader
	inputs   ir.InputsOf
	ranges   opt.Ranges
	x, y     *ir.Node                // y only where rows are of groups, within which a test of Y varies
	counters map[*ir.Node]ir.Counter // by parameter
	tests    map[*ir.Node]bool       // the Ifs that end counted loops
	escapes  map[*ir.Node]bool       // those of the tests whose loops may end sooner
	indexes  map[*ir.Node]bool       // the values that indexes are made of
	bounds   map[*ir.Node]bool       // likewise for the ends of loops
	after    map[*ir.Node]int        // the nodes that follow each in its body

	guards   []ir.Guard              // of the node in hand
	guardsOf map[*ir.Node][]ir.Guard // of each comparison
	rewriter *opt.Rewriter
	changes  map[*ir.Node]func() *ir.Node
}

func apply(k *ir.Kernel, f *ir.Func, in *interior, guess func(*round, *ir.Node)) (*ir.Func, bool) {
	r := &round{
		kernel: k, interior: in, polys: poly.Reader{}, inputs: ir.InputsOf{}, ranges: opt.RangesOf(f),
		counters: map[*ir.Node]ir.Counter{}, tests: map[*ir.Node]bool{}, escapes: map[*ir.Node]bool{}, indexes: map[*ir.Node]bool{},
		bounds: map[*ir.Node]bool{}, after: map[*ir.Node]int{},
		guardsOf: map[*ir.Node][]ir.Guard{}, rewriter: opt.NewRewriter(), changes: map[*ir.Node]func() *ir.Node{},
	}
	r.survey(f.Body)
	ir.WalkGuarded(f.Body, func(n *ir.Node, guards []ir.Guard) {
		r.guards = guards
		r.lookThrough(n)
		guess(r, n)
	})
	if len(r.changes) == 0 {
		return f, false
	}
	r.rewriter.Replace = func(n *ir.Node) *ir.Node {
		if change := r.changes[n]; change != nil {
			return change()
		}
		return nil
	}
	f = r.rewriter.Rewrite(f)
	opt.Prune(f)
	return opt.Simplify(f), true
}

// survey fills the round's tables, and returns the size of body.
func (r *round) survey(body []*ir.Node) (size int) {
	for i := len(body) - 1; i >= 0; i-- {
		n := body[i]
		r.after[n] = size
		size += 1 + r.survey(n.Body) + r.survey(n.Else)
		for _, arg := range n.Args {
			if arg.Op == ir.Item && arg.Imm == 0 {
				r.x = arg
			} else if arg.Op == ir.Item && arg.Imm == 1 && r.kernel.OfGroups {
				r.y = arg
			}
		}
		switch {
		case n.Op.IsAccess():
			r.indexes[n.Args[0]] = true
		case n.Op == ir.Loop, n.Op == ir.Each:
			for _, c := range ir.Counters(n) {
				r.counters[c.Param], r.tests[c.Test] = c, c.Test != nil
				if c.Test != nil {
					_, rest := c.Parts()
					r.escapes[c.Test], r.bounds[c.Start], r.bounds[c.Limit] = ir.Escapes(rest), true, true
				}
			}
		case (r.indexes[n] || r.bounds[n]) && n.Op.IsPure():
			for _, arg := range n.Args {
				r.indexes[arg], r.bounds[arg] = r.indexes[arg] || r.indexes[n], r.bounds[arg] || r.bounds[n]
			}
		}
	}
	return size
}

// replace makes n the same as another value of the old function.
func (r *round) replace(n, by *ir.Node) {
	r.polys[n] = r.polys.Of(by)
	r.changes[n] = func() *ir.Node { return r.rewriter.Copy(by) }
}

// replaceByPoly makes n the I64 value of p, wrapped to n's type.
func (r *round) replaceByPoly(n *ir.Node, p poly.Poly) {
	r.polys[n] = p
	r.changes[n] = func() *ir.Node {
		return r.rewriter.Convert(ir.Trunc, n.Type, build(r.rewriter, p))
	}
}

// build computes a polynomial of old values in a new function, as an I64.
func build(b *opt.Rewriter, p poly.Poly) *ir.Node { return p.Build(b, b.Copy) }
