package refine

import (
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// An argument that sets how far apart items' elements lie is often tiny, as a count of channels or of dimensions, or a BLAS
// increment. As a constant it turns gathers into shuffles, and loops into straight code. So a small kernel is compiled for each such value.

const (
	maxSmallStride, maxStrideNodes = 4, 200
	maxWindowStride                = 2 // of a loop that stays, as in a convolution
)

// A Case is a wide function for the launches in which Given returns true. Any loops that are left only read.
type Case struct{ Given, Func *ir.Func }

// SmallStrides returns the cases of a fast function. If it has several strides, they must all be 1.
func SmallStrides(k *ir.Kernel, fast *ir.Func) (cases []Case) {
	strides := strideArguments(k, fast)
	if k.OfGroups || len(strides) == 0 || ir.Count(fast.Body) > maxStrideNodes {
		return nil
	}
	for stride := int64(1); stride <= maxSmallStride && (stride == 1 || len(strides) == 1); stride++ {
		r := opt.NewRewriter()
		r.Replace = func(n *ir.Node) *ir.Node {
			if slices.ContainsFunc(strides, func(arg *ir.Node) bool { return sameValue(arg, n) }) {
				return r.Int(n.Type, stride)
			}
			return nil
		}
		f := opt.Simplify(r.Rewrite(fast))
		if ir.Count(f.Body) > maxStrideNodes || stride > maxWindowStride && countLoops(f.Body) > max(countLoops(fast.Body)-1, 0) || ir.Contains(f.Body, func(n *ir.Node) bool {
			return n.Op.IsAccess() && k.Buffers[n.Imm].Space != ir.Global || n.Op == ir.Loop && ir.Contains(n.Body, changesMemory)
		}) {
			continue
		}
		var b ir.Builder
		given := b.Bool(true)
		for _, arg := range strides {
			given = b.Op(ir.And, given, b.Op(ir.Eq, arg, b.Int(arg.Type, stride)))
		}
		b.Exit(ir.Return, nil, given)
		cases = append(cases, Case{opt.Simplify(&ir.Func{Body: b.Open()}), Of(k, f).Vector})
	}
	return cases
}

// strideArguments returns those by which an index multiplies X, unless it then adds Y, as a transpose does.
func strideArguments(k *ir.Kernel, f *ir.Func) (strides []*ir.Node) {
	polys := poly.Reader{}
	along := func(axis uint64) func(*ir.Node) bool {
		return func(n *ir.Node) bool { return n.Op == ir.Item && n.Imm == axis }
	}
	ir.Walk(f.Body, func(n *ir.Node) {
		if !n.Op.IsAccess() || k.Buffers[n.Imm].Space != ir.Global {
			return
		}
		index := polys.Of(n.Args[0])
		if slices.ContainsFunc(index, func(t poly.Term) bool { return len(t.Factors) == 1 && along(1)(t.Factors[0]) }) {
			return
		}
		for _, t := range index {
			if at := slices.IndexFunc(t.Factors, along(0)); at >= 0 && len(t.Factors) == 2 {
				arg := t.Factors[1-at]
				if arg.Op == ir.SignExt {
					arg = arg.Args[0]
				}
				if arg.Op == ir.Arg && !slices.ContainsFunc(strides, func(known *ir.Node) bool { return sameValue(known, arg) }) {
					strides = append(strides, arg)
				}
			}
		}
	})
	return strides
}
