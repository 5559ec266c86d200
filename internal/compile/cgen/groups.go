package cgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/group"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/speculate"
)

// storeTotals returns a kernel with work-groups that stores each field of an item's total,
// by its number, to a buffer after the last, and returns nothing. It keeps its Reduction.
func storeTotals(k *ir.Kernel) *ir.Kernel {
	out, r := *k, opt.NewRewriter()
	out.Buffers = append(slices.Clone(k.Buffers), ir.Buffer{Name: "the item's total", ElemSize: 1})
	out.Func = r.Rewrite(k.Func)
	if body := out.Func.Body; ir.Last(body).Op == ir.Return {
		out.Func.Body = slices.Concat(body[:len(body)-1], r.Body(func() {
			for i, field := range ir.Last(body).Args {
				r.Store(len(k.Buffers), r.Int(ir.I64, int64(i)), field)
			}
			r.Exit(ir.Return, nil)
		}))
	}
	return &out
}

// planGroups returns the functions of a whole group.
func planGroups(k *ir.Kernel) (*ir.Kernel, speculate.Plan, error) {
	whole, err := group.Split(k)
	if err != nil {
		return nil, speculate.Plan{}, err
	}
	whole.Func = opt.Simplify(whole.Func)
	return whole, speculate.On(whole), nil
}

// planItems returns the functions of one item of a group, which know it only by Group and
// InGroup. The interior is of whole groups.
func planItems(k *ir.Kernel) (*ir.Kernel, speculate.Plan) {
	out := *k
	out.OfGroups, out.Func = true, opt.Simplify(wrap(k))
	plan := speculate.On(&out)
	out.OfGroups, out.Func, plan.Fast = false, unwrap(out.Func), unwrap(plan.Fast)
	return &out, plan
}

// wrap puts the whole kernel, barriers and all, in one Each. That shows the optimiser
// the bounds of an item's place in its group.
func wrap(k *ir.Kernel) *ir.Func {
	r := opt.NewRewriter()
	size := func(axis uint64) *ir.Node { return r.Int(ir.I64, int64(k.Group[axis])) }
	each := r.Body(func() { r.Construct(ir.Each, size(0), size(1), size(2)) })[0]
	place := func(axis uint64) *ir.Node {
		if k.Group[axis] == 1 {
			return r.Int(ir.I64, 0)
		}
		return each.Params[axis]
	}
	r.Replace = func(n *ir.Node) *ir.Node {
		switch n.Op {
		case ir.InGroup:
			return place(n.Imm)
		case ir.Group:
			return r.Leaf(ir.Item, ir.I64, n.Imm)
		case ir.Item:
			start := r.Op(ir.Add, r.Leaf(ir.Origin, ir.I64, n.Imm), r.Op(ir.Mul, r.Leaf(ir.Item, ir.I64, n.Imm), size(n.Imm)))
			return r.Op(ir.Add, start, place(n.Imm))
		}
		return nil
	}
	each.Body = r.Rewrite(k.Func).Body
	last := ir.Last(each.Body)
	if last.Op == ir.Return {
		each.Body[len(each.Body)-1] = r.Body(func() { r.Exit(ir.Break, each) })[0]
	}
	return &ir.Func{Body: r.Body(func() {
		r.Append(each)
		r.Exit(last.Op, nil)
	})}
}

// unwrap returns a copy of a wrapped function that is of one item again.
func unwrap(f *ir.Func) *ir.Func {
	f = opt.NewRewriter().Rewrite(f)
	ir.Walk(f.Body, func(n *ir.Node) {
		for _, arg := range n.Args {
			if arg.Op == ir.Item {
				arg.Op = ir.Group
			}
		}
		if n.Op == ir.Each {
			for _, param := range n.Params {
				param.Op, param.Target = ir.InGroup, nil
			}
			n.Op, n.Args, n.Params = ir.Block, nil, nil
		}
	})
	return opt.Simplify(f)
}

// each writes loops over the items of a group. A fault within them is of the item in hand.
func (w *writer) each(n *ir.Node) {
	var place [3]string
	var loops string
	for axis, param := range n.Params {
		if place[axis] = w.variable(param); n.Args[axis].IsConst(1) {
			w.assign(param, "0")
		} else {
			loops = fmt.Sprintf("EACH(%s,%d)", place[axis], n.Args[axis].Imm) + loops
		}
	}
	outer, loop := w.failed, w.loop
	w.failed, w.loop, w.member = new(label), nil, fmt.Sprintf("MEMBER(%s)", strings.Join(place[:], ","))
	w.printf("%s{", loops)
	w.body(n.Body, n)
	if w.failed.name != "" {
		w.printf("if(0){%s:rank=%s;goto %s;}", w.failed.name, w.member, w.jumpTo(outer))
	}
	w.place(w.ends[n])
	w.printf("}")
	w.ends[n].name, w.failed, w.loop = "", outer, loop
}

// storeTotal writes a Store to the buffer that stands for the item's total.
func (w *writer) storeTotal(n *ir.Node) {
	number, value := n.Args[0].Imm, w.bare(n.Args[1])
	if field := w.kernel.Reduction.Fields[number]; w.kernel.OfGroups {
		w.printf("*(GLOBAL %s*)(TO(%s)+%d)=%s;", w.typeName(field.Type), w.member, field.Offset, value)
	} else {
		w.printf("t->f%d=%s;", number, value)
	}
}

// ownsElements reports whether no two items of a group update one element of a local
// buffer, as in s[i] += s[i+half]. The updates then need not be atomic.
func (u *unit) ownsElements(body []*ir.Node, buffer int) bool {
	owners, shape := map[uint64]int{}, u.kernel.Group
	return !ir.Contains(body, func(n *ir.Node) bool {
		if n.Op != ir.Accumulate && n.Op != ir.Atomic || int(n.Imm) != buffer {
			return false
		}
		for rank := range shape[0] * shape[1] * shape[2] {
			index, known := evaluate(n.Args[0], [3]int{rank % shape[0], rank / shape[0] % shape[1], rank / shape[0] / shape[1]}, 0)
			index *= uint64(n.Accessed().Size())
			if owner, owned := owners[index]; n.Op == ir.Atomic || !known || owned && owner != rank {
				return true
			}
			owners[index] = rank
		}
		return false
	})
}

// evaluate returns the bits of a short expression of constants and an item's place in its group.
func evaluate(n *ir.Node, place [3]int, depth int) (bits uint64, known bool) {
	switch {
	case n.Op == ir.Const:
		return n.Imm, true
	case n.Op == ir.InGroup:
		return uint64(place[n.Imm]), true
	case !n.Op.IsPure() || depth > mostDepth:
		return 0, false
	}
	var args [3]uint64
	for i, arg := range n.Args {
		if args[i], known = evaluate(arg, place, depth+1); !known {
			return 0, false
		}
	}
	return ir.Eval(n.Op, n.Type, ir.Last(n.Args).Type, args[0], args[1], args[2]), true
}
