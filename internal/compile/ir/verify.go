package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify reports the first way in which k breaks the rules of the IR.
func (k *Kernel) Verify() error {
	r := k.Reduction
	if r == nil {
		return k.VerifyFunc(k.Func)
	}
	total := make([]Type, len(r.Fields))
	for i, field := range r.Fields {
		total[i] = field.Type
	}
	if !slices.Equal(typesOf(r.Combine.Params), slices.Concat(total, total)) {
		return errors.New("combine does not take two totals")
	}
	return errors.Join(k.VerifyFunc(k.Func, total...), k.VerifyFunc(r.Combine, total...))
}

// VerifyFunc checks one function that uses k's tables and has the given results.
func (k *Kernel) VerifyFunc(f *Func, results ...Type) error {
	v := verifier{kernel: k, results: results, visible: map[*Node]bool{}, ids: map[int]bool{}}
	v.show(f.Params, nil)
	v.body(f.Body, nil)
	if v.err != nil {
		return fmt.Errorf("%w, in\n%v", v.err, f)
	}
	return nil
}

type verifier struct {
	kernel  *Kernel
	results []Type
	visible map[*Node]bool // values in scope, and open constructs
	ids     map[int]bool
	err     error
}

func typesOf(nodes []*Node) []Type {
	types := make([]Type, len(nodes))
	for i, n := range nodes {
		types[i] = n.Type
	}
	return types
}

func (v *verifier) require(ok bool, n *Node, problem string) bool {
	if !ok && v.err == nil {
		v.err = fmt.Errorf("%v from line %d: %s", n.Op, n.Pos.Line, problem)
	}
	return ok
}

func (v *verifier) define(n *Node) {
	v.require(!v.ids[n.ID], n, "its ID is used twice")
	v.ids[n.ID], v.visible[n] = true, true
}

func (v *verifier) show(members []*Node, owner *Node) {
	for i, n := range members {
		v.require(n.Target == owner && n.Imm == uint64(i), n, "wrong owner or number")
		v.define(n)
	}
}

func (v *verifier) hide(nodes []*Node) {
	for _, n := range nodes {
		delete(v.visible, n)
		v.hide(n.Results)
	}
}

func (v *verifier) body(body []*Node, owner *Node) {
	if len(body) == 0 && v.err == nil {
		v.err = errors.New("empty body")
	}
	for i, n := range body {
		v.require(n.Op.IsTerminator() == (i == len(body)-1), n, "a body ends in its only terminator")
		for _, arg := range n.Args {
			v.require(arg.Type != Void && (v.visible[arg] || v.validLeaf(arg)), n, "an argument is out of scope")
		}
		v.require(v.wellFormed(n, owner), n, "wrong arguments, type or target")
		v.define(n)
		if n.Op.IsConstruct() {
			v.show(n.Params, n)
			v.body(n.Body, n)
			if n.Op == If {
				v.body(n.Else, n)
			}
			v.hide(n.Params)
			delete(v.visible, n)
			v.show(n.Results, n)
		}
	}
	v.hide(body)
}

func (v *verifier) validLeaf(n *Node) bool {
	switch n.Op {
	case Const:
		return n.Imm == Canonical(n.Type, n.Imm)
	case Arg:
		return n.Imm < uint64(len(v.kernel.Scalars)) && n.Type == v.kernel.Scalars[n.Imm].Type
	case Len, Cap, Address:
		return n.Imm < uint64(len(v.kernel.Buffers)) && n.Type == I64 && v.kernel.Buffers[n.Imm].Space == Global
	case Item, Size, Origin, InGroup, Group:
		return (n.Imm < 3 || n.Op == Item && n.Imm == LaneAxis && v.kernel.Lanes > 0) && n.Type == I64
	}
	return false
}

func (v *verifier) wellFormed(n, owner *Node) bool {
	args := typesOf(n.Args)
	takes := func(want ...Type) bool { return slices.Equal(args, want) }
	if n.Op.IsAccess() && (n.Imm >= uint64(len(v.kernel.Buffers)) || len(args) == 0) {
		return false
	}
	switch n.Op {
	case Load:
		return takes(I64) && numbers.has(n.Type)
	case Store, Accumulate:
		t := args[len(args)-1]
		if n.Combine == FMA {
			return takes(I64, t, t) && t.IsFloat()
		}
		return takes(I64, t) && numbers.has(t) && (n.Op == Store || ops[n.Combine].from.has(t))
	case Atomic:
		switch n.Combine {
		case Load:
			return takes(I64) && numbers.has(n.Type)
		case Eq:
			return takes(I64, n.Type, n.Type) && numbers.has(n.Type)
		}
		return takes(I64, n.Type) && numbers.has(n.Type) && (n.Combine == Store || ops[n.Combine].from.has(n.Type))
	case Each:
		return takes(I64, I64, I64) && len(n.Params) == 3 && len(n.Results) == 0 && v.kernel.OfGroups
	case Check:
		if n.IsRetry() {
			return takes(Bool)
		}
		return n.Imm < uint64(len(v.kernel.Sites)) && takes([]Type{Bool, I64, I64}[:1+v.kernel.Sites[n.Imm].Operands]...)
	case Block, Unreachable, Fence, Barrier:
		return takes()
	case If:
		return takes(Bool)
	case Loop:
		return takes(typesOf(n.Params)...)
	case Break:
		return v.visible[n.Target] && n.Target.Op.IsConstruct() && takes(typesOf(n.Target.Results)...)
	case Continue:
		return owner != nil && n.Target == owner && owner.Op == Loop && takes(typesOf(owner.Params)...)
	case Return:
		return owner == nil && takes(v.results...)
	}
	return n.Op.IsPure() && pureTypesAgree(n, args)
}

func pureTypesAgree(n *Node, args []Type) bool {
	info := ops[n.Op]
	if len(args) != info.arity || !info.from.has(args[len(args)-1]) {
		return false
	}
	from := args[len(args)-1]
	switch n.Op {
	case Trunc:
		return n.Type.IsInt() && n.Type < from
	case SignExt, ZeroExt:
		return n.Type.IsInt() && n.Type > from
	case FloatToFloat:
		return n.Type.IsFloat() && n.Type != from
	case Bitcast:
		return numbers.has(n.Type) && n.Type != from && n.Type.Size() == from.Size()
	case Select:
		return args[0] == Bool && args[1] == from && n.Type == from
	}
	if n.Op.IsConversion() {
		return info.to.has(n.Type)
	}
	return n.Type == ResultType(n.Op, n.Args) && !slices.ContainsFunc(args, func(t Type) bool { return t != from })
}
