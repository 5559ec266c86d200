package split

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/frontend"
	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// Apply checks a kernel's directive, and compiles into its IR each word that claims less
// than the compiler can prove. Such a word costs a check at each access; others cost nothing.
func Apply(k *frontend.Kernel, files *token.FileSet) (err error) {
	if len(k.Splits) == 0 {
		return nil
	}
	if k.Inferred, err = infer(k.IR); err != nil {
		return err
	}
	for _, s := range k.Splits {
		if err := apply(k, s); err != nil {
			at := files.Position(s.Pos)
			return &ir.Error{Pos: ir.Pos{File: k.IR.Pos.File, Line: at.Line, Col: at.Column}, Message: err.Error()}
		}
	}
	return nil
}

func apply(k *frontend.Kernel, s frontend.Split) error {
	buffer := slices.IndexFunc(k.Inferred, func(t frontend.Split) bool { return t.Name == s.Name })
	if buffer < 0 && s.Way == frontend.All && slices.ContainsFunc(k.Args, func(a frontend.Arg) bool { return a.Variable != nil && a.Variable.Name() == s.Name }) {
		return nil // a small table goes to every rank among the scalars
	}
	if buffer < 0 {
		var names []string
		for _, t := range k.Inferred {
			names = append(names, t.Name)
		}
		return fmt.Errorf("%s has no slice %s; its slices are: %s", k.Func.Name(), s.Name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	width, err := widthOf(k.IR, s)
	switch known := k.Inferred[buffer]; {
	case err != nil:
		return err
	case s.Way == frontend.Accumulate && known.Way != frontend.Accumulate && !isAccumulated(k.IR, buffer):
		return fmt.Errorf("%s is not only accumulated into, as by %[1]s[i] += v; write %v", s.Name, known)
	case s.Way >= frontend.All, known.Way == frontend.Block, s.Way == known.Way && s.Width == "":
		return nil
	}
	if s.Way == frontend.Halo {
		s.Width = cmp.Or(s.Width, "1")
	}
	if k.Tightened == nil {
		k.Tightened = map[int]frontend.Split{}
	}
	k.Tightened[buffer] = s
	t := tightener{kernel: k.IR, buffer: buffer, split: s, width: width, polys: poly.Reader{}}
	t.rewrite(&k.IR.Func.Body)
	return nil
}

func isAccumulated(k *ir.Kernel, buffer int) bool {
	ops := map[ir.Op]bool{}
	ir.Walk(opt.Accumulations(k).Body, func(n *ir.Node) {
		if n.Op.IsAccess() && n.Imm == uint64(buffer) {
			ops[n.Op] = true
		}
	})
	return len(ops) == 1 && ops[ir.Accumulate]
}

// widthOf returns a function that makes a split's width as an I64.
func widthOf(k *ir.Kernel, s frontend.Split) (func(*ir.Builder) *ir.Node, error) {
	const widest = 1 << 40 // so that no sum wraps
	text := "0"
	if s.Way == frontend.Halo {
		text = cmp.Or(s.Width, "1")
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return func(b *ir.Builder) *ir.Node { return b.Int(ir.I64, n) }, nil
	}
	scalar := slices.IndexFunc(k.Scalars, func(x ir.Scalar) bool { return x.Name == text && x.Type.IsInt() })
	if scalar < 0 {
		return nil, fmt.Errorf("%s in %v is not an integer argument of the kernel; write one, or a number", text, s)
	}
	return func(b *ir.Builder) *ir.Node {
		width := b.Leaf(ir.Arg, k.Scalars[scalar].Type, uint64(scalar))
		if width.Type != ir.I64 {
			width = b.Convert(ir.ZeroExt, ir.I64, width)
		}
		return b.Op(ir.MinU, width, b.Int(ir.I64, widest))
	}, nil
}

// A tightener keeps the accesses of one buffer near the item's own element. Each gets a
// check. Its index is then clamped, which changes no index that passes but shows the
// bounds to the footprint.
type tightener struct {
	ir.Builder
	kernel *ir.Kernel
	buffer int
	split  frontend.Split
	width  func(*ir.Builder) *ir.Node
	polys  poly.Reader
}

// rewrite changes a body in place. Copying it with package opt would fold the updates
// that are later to be recognised as accumulations.
func (t *tightener) rewrite(body *[]*ir.Node) {
	*body = t.Body(func() {
		for _, n := range *body {
			if n.Op.IsConstruct() {
				t.rewrite(&n.Body)
				t.rewrite(&n.Else)
			} else if n.Op.IsAccess() && n.Imm == uint64(t.buffer) {
				t.confine(n)
			}
			t.Append(n)
		}
	})
}

func (t *tightener) confine(access *ir.Node) {
	t.Pos = access.Pos
	own := t.Int(ir.I64, 0)
	for _, axis := range []uint64{2, 1, 0} {
		own = t.Op(ir.Add, t.Op(ir.Mul, own, t.Leaf(ir.Size, ir.I64, axis)), t.Leaf(ir.Item, ir.I64, axis))
	}
	// An index counts values of the accessed type, of which an element has some number.
	values := t.Int(ir.I64, int64(max(t.kernel.Buffers[t.buffer].ElemSize/access.Accessed().Size(), 1)))
	index, width, one := access.Args[0], t.width(&t.Builder), t.Int(ir.I64, 1)
	first := t.Op(ir.Mul, t.Op(ir.Sub, own, width), values)
	last := t.Op(ir.Sub, t.Op(ir.Mul, t.Op(ir.Add, t.Op(ir.Add, own, width), one), values), one)

	t.kernel.Sites = append(t.kernel.Sites, ir.Site{Pos: access.Pos, Operands: 2, Format: fmt.Sprintf(
		"%s[%%d] is beyond what %s %v allows item number %%d", t.split.Name, frontend.SplitDirective, t.split)})
	t.Check(len(t.kernel.Sites)-1, t.Op(ir.And, t.Op(ir.Le, first, index), t.Op(ir.Le, index, last)), t.Op(ir.Div, index, values), own)
	if isIrregular(t.polys.Of(index)) {
		access.Args = append([]*ir.Node{t.Op(ir.Min, t.Op(ir.Max, index, first), last)}, access.Args[1:]...)
	}
}

// isIrregular reports whether an index is more than a polynomial in the item and the
// arguments. One that is has an exact footprint already, and is quicker as it stands.
func isIrregular(index poly.Poly) bool {
	return index.Find(func(atom *ir.Node) bool { return !atom.Op.IsLeaf() || atom.Op == ir.Param || atom.Op == ir.Result }) != nil
}
