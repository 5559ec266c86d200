package opt

import (
	"encoding/binary"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A Rewriter builds a function, usually as a copy of another. As it goes it
// folds operations, reuses equal values and removes needless control flow.
type Rewriter struct {
	ir.Builder
	// Replace, if set, may give the copy of a leaf or an instruction in place of
	// the usual one, which for an instruction with no value is then dropped. It
	// returns nil to decline.
	Replace func(old *ir.Node) *ir.Node
	// Before, if set, is called before each node of a body that is not flattened.
	Before func(old *ir.Node)
	Ranges Ranges
	// MaxFlatCost is the most work worth doing on both sides to avoid a branch.
	MaxFlatCost int

	kept       map[*ir.Node]bool // if not nil, the arithmetic on loaded values, which is not to be folded
	noFacts    bool
	oldRanges  Ranges
	polys      poly.Reader // of new values
	stretches  map[*ir.Node]int
	unrollings map[*ir.Node]bool
	unrolled   ir.InputsOf // of old values; nil outside a loop that is being unrolled
	copies     map[*ir.Node]*ir.Node
	breaks     map[*ir.Node]int // to each new construct
	summaries  map[*ir.Node]summary

	known map[valueKey]*ir.Node // values in scope, and facts
	undo  []binding
	epoch int // changes with memory
}

// A valueKey identifies a computation. With op Invalid, it stands for what is
// known of the condition args[0]; see also [floorKey].
type valueKey struct {
	op    ir.Op
	typ   ir.Type
	imm   uint64
	epoch int
	args  [3]*ir.Node
}

type binding struct {
	key      valueKey
	previous *ir.Node
}

// NewRewriter returns a Rewriter for one function.
func NewRewriter() *Rewriter {
	return &Rewriter{
		MaxFlatCost: usualFlatCost, Ranges: Ranges{}, polys: poly.Reader{}, copies: map[*ir.Node]*ir.Node{}, breaks: map[*ir.Node]int{},
		summaries: map[*ir.Node]summary{}, known: map[valueKey]*ir.Node{},
	}
}

// Rewrite returns the copy of f.
func (r *Rewriter) Rewrite(f *ir.Func) *ir.Func {
	// A Safe load's index was proved as it stands. A fact could change it to
	// one that is in bounds only where the fact holds.
	r.noFacts = ir.Contains(f.Body, func(n *ir.Node) bool { return n.Safe })
	r.oldRanges = RangesOf(f)
	out := &ir.Func{}
	for _, param := range f.Params {
		r.copies[param] = r.AddParam(out, param.Type)
	}
	out.Body = r.Body(func() { r.copyBody(f.Body) })
	return out
}

// Copy returns the new function's value for an old one. A pure node that has
// not been met is copied on demand.
func (r *Rewriter) Copy(old *ir.Node) *ir.Node {
	n := r.copies[old]
	switch {
	case n != nil:
	case old.Op.IsLeaf():
		if r.Replace != nil {
			n = r.Replace(old)
		}
		if n == nil {
			n = r.Leaf(old.Op, old.Type, old.Imm)
		}
	case !old.Op.IsPure():
		panic("opt: a " + old.Op.String() + " is used where it has not run")
	default:
		n = r.Make(old.Op, old.Type, r.copyAll(old.Args)...)
		r.copies[old] = n
	}
	return r.decided(n)
}

// Bind makes n the copy of an old value that the function being rewritten does not compute.
func (r *Rewriter) Bind(old, n *ir.Node) { r.copies[old] = n }

func (r *Rewriter) copyAll(old []*ir.Node) []*ir.Node {
	copies := make([]*ir.Node, len(old))
	for i, n := range old {
		copies[i] = r.Copy(n)
	}
	return copies
}

func (r *Rewriter) setCopies(old, copies []*ir.Node) {
	for i, n := range old {
		r.copies[n] = copies[i]
	}
}

// Op returns the value of an arithmetic operation, a comparison or a Select.
func (r *Rewriter) Op(op ir.Op, args ...*ir.Node) *ir.Node {
	return r.Make(op, ir.ResultType(op, args), args...)
}

// Convert returns the value of a conversion, or x if it has type t.
func (r *Rewriter) Convert(op ir.Op, t ir.Type, x *ir.Node) *ir.Node {
	if x.Type == t {
		return x
	}
	return r.Make(op, t, x)
}

// Resize truncates the integer x to type t, or widens it with the given extension.
func (r *Rewriter) Resize(extend ir.Op, t ir.Type, x *ir.Node) *ir.Node {
	if t < x.Type {
		extend = ir.Trunc
	}
	return r.Convert(extend, t, x)
}

// Make returns the value of any pure operation.
func (r *Rewriter) Make(op ir.Op, t ir.Type, args ...*ir.Node) *ir.Node {
	if op.Commutes() && before(args[1], args[0]) {
		args = []*ir.Node{args[1], args[0]}
	}
	keep := r.kept != nil && combination(op) != ir.Invalid && slices.ContainsFunc(args, func(n *ir.Node) bool { return n.Op == ir.Load || r.kept[n] })
	if !keep {
		if simpler := r.fold(op, t, args); simpler != nil {
			return simpler
		}
	}
	key := keyOf(op, t, args...)
	n := r.known[key]
	if n == nil {
		n = r.New(op, t, args...)
		if !keep && t.IsInt() && r.Ranges.Of(n).Lo == r.Ranges.Of(n).Hi {
			return r.Int(t, r.Ranges.Of(n).Lo)
		}
		r.Append(n)
		if r.bind(key, n); keep {
			r.kept[n] = true
		}
	}
	return r.decided(n)
}

// before orders the arguments of a commuting operation, constants last.
func before(a, b *ir.Node) bool {
	if (a.Op == ir.Const) != (b.Op == ir.Const) {
		return b.Op == ir.Const
	}
	return a.ID < b.ID
}

func keyOf(op ir.Op, t ir.Type, args ...*ir.Node) valueKey {
	key := valueKey{op: op, typ: t}
	copy(key.args[:], args)
	return key
}

func (r *Rewriter) bind(key valueKey, n *ir.Node) {
	r.undo = append(r.undo, binding{key, r.known[key]})
	r.known[key] = n
}

// scope is Body for a nested body, whose values and facts end with it.
func (r *Rewriter) scope(fill func()) []*ir.Node {
	mark := len(r.undo)
	body := r.Body(fill)
	for _, b := range slices.Backward(r.undo[mark:]) {
		r.known[b.key] = b.previous
	}
	r.undo = r.undo[:mark]
	return body
}

// copyBody copies nodes until the open body is terminated.
func (r *Rewriter) copyBody(body []*ir.Node) {
	for _, n := range body {
		if r.Terminated() {
			return
		}
		if r.Pos = n.Pos; r.Before != nil {
			r.Before(n)
		}
		switch {
		case n.Op.IsConstruct():
			r.copyConstruct(n)
		case n.Op.IsTerminator():
			r.exit(n.Op, r.copies[n.Target], r.copyAll(n.Args)...)
		default:
			r.copyInstruction(n)
		}
	}
}

func (r *Rewriter) exit(op ir.Op, target *ir.Node, args ...*ir.Node) {
	if op == ir.Break {
		r.breaks[target]++
	}
	for i, arg := range args {
		if op == ir.Continue && r.knownEqual(arg, target.Args[i]) { // as is the state of a range over a function
			args[i] = target.Args[i]
		}
	}
	r.Exit(op, target, args...)
}

func (r *Rewriter) copyInstruction(n *ir.Node) {
	if r.Replace != nil {
		if replacement := r.Replace(n); replacement != nil {
			r.copies[n] = replacement
			return
		}
	}
	args := r.copyAll(n.Args)
	switch n.Op {
	case ir.Load:
		if r.copies[n] = r.constantElement(n, args[0]); r.copies[n] != nil {
			return
		}
		key := keyOf(ir.Load, n.Type, args...)
		key.imm, key.epoch = n.Imm, r.epoch
		if r.known[key] == nil {
			load := r.Load(n.Type, int(n.Imm), args[0])
			// One that follows a counter is safe only past the loop's test, which nothing ties it to once the loop is gone.
			load.Safe = n.Safe && (r.unrolled == nil || r.unrolled.Of(n.Args[0])&ir.FromLoop == 0)
			load.Contents = n.Contents
			r.bind(key, load)
		}
		r.copies[n] = r.known[key]
	case ir.Store, ir.Accumulate, ir.Atomic, ir.Fence, ir.Barrier:
		write := r.Append(r.New(n.Op, n.Type, args...))
		write.Imm, write.Combine, r.copies[n] = n.Imm, n.Combine, write
		r.epoch++
	case ir.Check:
		r.check(n.Imm, args[0], args[1:])
	default:
		r.copies[n] = r.Make(n.Op, n.Type, args...)
	}
}

// constantElement returns what a load gives at an index, if both that and its buffer are constant, or else nil.
func (r *Rewriter) constantElement(load, index *ir.Node) *ir.Node {
	size := load.Type.Size()
	if load.Contents == nil || index.Op != ir.Const || index.Imm >= uint64(len(*load.Contents)/size) {
		return nil
	}
	var word [8]byte
	copy(word[:size], (*load.Contents)[int(index.Imm)*size:])
	return r.Const(load.Type, ir.Canonical(load.Type, binary.LittleEndian.Uint64(word[:])))
}

func (r *Rewriter) check(site uint64, ok *ir.Node, operands []*ir.Node) {
	if ok.IsConst(1) {
		return
	}
	r.Check(int(site), ok, operands...)
	r.learn(ok, true)
	if ok.IsConst(0) {
		r.Exit(ir.Unreachable, nil)
	}
}
