package speculate

import (
	"math/bits"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

// A condition is a Bool that is fixed for a row, and a value for it.
type condition struct {
	cond  *ir.Node
	value bool
}

// An inequality says that slope*X + byRow + rest + offset >= 0 in rows where given holds.
// Of its parts, rest does not depend on Y.
type inequality struct{ given, slope, byRow, rest *ir.Node }

// An interior collects assumptions, and builds the function that tests them.
//
// That function's arithmetic wraps like any other. So it first bounds each
// atom's magnitude, tightly enough that no polynomial can reach 2^63.
type interior struct {
	*opt.Rewriter
	function     ir.Func
	holds        *ir.Node
	inequalities []inequality
	offsets      map[inequality]int64
	atoms        []*ir.Node
	atomBits     map[*ir.Node]int
	xBits        int
	inputs       ir.InputsOf
	polys        poly.Reader
	extras       *opt.Rewriter     // makes atoms that the kernel lacks
	borders      map[*ir.Node]bool // the slopes of tests for borders, which some items of each row are expected to fail
	used         bool
	bent         bool // some assumption is not monotonic in Y
}

// magnitudeBits leaves room for the constant term and for rounding.
const magnitudeBits = 61

func newInterior() *interior {
	in := &interior{
		Rewriter: opt.NewRewriter(), extras: opt.NewRewriter(),
		offsets: map[inequality]int64{}, atomBits: map[*ir.Node]int{}, xBits: magnitudeBits, inputs: ir.InputsOf{}, polys: poly.Reader{},
	}
	in.holds = in.Bool(true)
	return in
}

func (in *interior) all(conditions []condition) *ir.Node {
	result := in.Bool(true)
	for _, c := range conditions {
		in.bent = in.bent || in.inputs.Of(c.cond)&ir.FromY != 0
		result = in.Op(ir.And, result, in.Op(ir.Eq, in.Copy(c.cond), in.Bool(c.value)))
	}
	return result
}

// requireThat assumes a condition in rows where the given ones hold.
func (in *interior) requireThat(given []condition, c condition) {
	in.used = true
	in.implies(in.all(given), in.all([]condition{c}))
}

// requireBits assumes the bits of a value that is the same for all items.
func (in *interior) requireBits(n *ir.Node, bits uint64) {
	v := in.Copy(n)
	if v.Type.IsFloat() {
		v = in.Convert(ir.Bitcast, ir.IntOfSize(v.Type.Size()), v)
	}
	in.holds, in.used = in.Op(ir.And, in.holds, in.Op(ir.Eq, v, in.Const(v.Type, bits))), true
}

// requireMask assumes that a value which is the same for all items is one less than a power of two.
func (in *interior) requireMask(mask *ir.Node) {
	m := in.Copy(mask)
	in.holds = in.Op(ir.And, in.holds, in.Op(ir.Eq, in.Op(ir.And, m, in.Op(ir.Add, m, in.Int(m.Type, 1))), in.Int(m.Type, 0)))
	in.used = in.used || mask.Op != ir.Const
}

func (in *interior) implies(given, then *ir.Node) {
	in.holds = in.Op(ir.And, in.holds, in.Op(ir.Or, in.Op(ir.Not, given), then))
}

// require assumes that some polynomials are not negative, and that none wraps.
func (in *interior) require(given []condition, x *ir.Node, natural, exact []poly.Poly) {
	for _, p := range slices.Concat(natural, exact) {
		in.boundAtoms(p, x)
	}
	for _, p := range natural {
		slope, rest := p.Split(x)
		rest, offset := rest.Offset()
		byRow := slices.DeleteFunc(slices.Clone(rest), func(t poly.Term) bool {
			return !slices.ContainsFunc(t.Factors, func(atom *ir.Node) bool { return in.inputs.Of(atom)&ir.FromY != 0 })
		})
		key := inequality{in.all(given), build(in.Rewriter, slope), build(in.Rewriter, byRow), build(in.Rewriter, rest.Sub(byRow))}
		if old, seen := in.offsets[key]; seen {
			offset = min(offset, old)
		} else {
			in.inequalities = append(in.inequalities, key)
		}
		in.offsets[key] = offset
	}
}

func (in *interior) boundAtoms(p poly.Poly, x *ir.Node) {
	p, _ = p.Offset()
	if row := p.Find(in.followsY); row != nil {
		slope, rest := p.Split(row)
		in.bent = in.bent || slope.Find(in.followsY) != nil || rest.Find(in.followsY) != nil || !in.isMonotonic(row, x)
	}
	var weight uint64
	for _, t := range p {
		weight += uint64(max(t.Coefficient, -t.Coefficient))
	}
	for _, t := range p {
		in.used = true
		allowed := (magnitudeBits - bits.Len64(weight)) / len(t.Factors)
		for _, atom := range t.Factors {
			if atom == x {
				in.xBits = min(in.xBits, allowed)
				continue
			}
			atom = in.Convert(ir.SignExt, ir.I64, in.Copy(atom))
			if old, seen := in.atomBits[atom]; !seen {
				in.atoms, in.atomBits[atom] = append(in.atoms, atom), allowed
			} else {
				in.atomBits[atom] = min(old, allowed)
			}
		}
	}
}

func (in *interior) followsY(n *ir.Node) bool { return in.inputs.Of(n)&ir.FromY != 0 }

// isMonotonic reports whether an atom that follows Y is Y, or a clamp or a quotient. For those it
// bounds the operand, which makes the interior bent unless that is monotonic too.
func (in *interior) isMonotonic(atom, x *ir.Node) bool {
	clamps := (atom.Op == ir.Min || atom.Op == ir.Max) && atom.Type == ir.I64 && in.followsY(atom.Args[0]) != in.followsY(atom.Args[1])
	if !clamps && (constantDivisor(atom) == 0 || atom.Op != ir.Div && atom.Op != ir.Shr) {
		return atom.Op == ir.Item
	}
	operand := in.polys.Of(atom.Args[slices.IndexFunc(atom.Args, in.followsY)])
	if operand.Find(func(factor *ir.Node) bool { return factor.Op == ir.Const }) != nil { // too large for a coordinate
		return false
	}
	in.boundAtoms(operand, x)
	return true
}

// remainder returns p mod divisor, for a p that is fixed for a row. If p is
// negative, it is any number below the divisor.
func (in *interior) remainder(p poly.Poly, divisor int64) poly.Poly {
	b := in.extras
	atom := b.Op(ir.RemU, build(b, p), b.Int(ir.I64, divisor))
	if atom.Op == ir.Const {
		return poly.Const(atom.Int())
	}
	return extraAtom(atom)
}

// length returns a buffer's length.
func (in *interior) length(buffer uint64) poly.Poly {
	return extraAtom(in.extras.Leaf(ir.Len, ir.I64, buffer))
}

func extraAtom(n *ir.Node) poly.Poly {
	n.ID |= 1 << 30 // polynomials tell atoms apart by ID, and this one is from another function
	return poly.Atom(n)
}

func (in *interior) with(op ir.Op, x *ir.Node, c int64) *ir.Node {
	return in.Op(op, x, in.Int(ir.I64, c))
}

// floorDivide divides by a positive number, rounding down.
func (in *interior) floorDivide(x, d *ir.Node) *ir.Node {
	if d.Op == ir.Const && d.Imm&(d.Imm-1) == 0 {
		return in.with(ir.Shr, x, int64(bits.TrailingZeros64(d.Imm)))
	}
	return in.Op(ir.Div, in.Op(ir.Sub, x, in.Op(ir.And, in.with(ir.Shr, x, 63), in.with(ir.Add, d, -1))), d)
}

// endBorders notes that what has been assumed so far is about borders.
func (in *interior) endBorders() {
	in.borders = map[*ir.Node]bool{}
	for _, q := range in.inequalities {
		in.borders[q.slope] = true
	}
}

// strictest merges the inequalities that differ only in what is the same for all rows, and so can be
// compared once for a task. Their offsets go into rest.
func (in *interior) strictest() (merged []inequality) {
	var offsets []int64
	for _, q := range in.inequalities {
		at := slices.IndexFunc(merged, func(m inequality) bool { return m.given == q.given && m.slope == q.slope && m.byRow == q.byRow })
		if at < 0 {
			merged, offsets = append(merged, q), append(offsets, in.offsets[q])
		} else {
			merged[at].rest = in.Op(ir.Min, merged[at].rest, in.with(ir.Add, q.rest, in.offsets[q]-offsets[at]))
		}
	}
	for i := range merged {
		merged[i].rest = in.with(ir.Add, merged[i].rest, offsets[i])
	}
	return merged
}

// finish returns the function, or nil if nothing was assumed.
func (in *interior) finish() *ir.Func {
	if !in.used {
		return nil
	}
	for _, atom := range in.atoms {
		limit := int64(1) << in.atomBits[atom]
		in.holds = in.Op(ir.And, in.holds, in.with(ir.LeU, in.with(ir.Add, atom, limit), 2*limit))
	}
	lo, hi := in.Int(ir.I64, -1<<in.xBits), in.Int(ir.I64, 1<<in.xBits)
	value := func(q inequality) *ir.Node { return in.Op(ir.Add, q.byRow, q.rest) }
	strictest := in.strictest()
	for _, q := range strictest {
		switch slope := q.slope.Int(); {
		case q.slope.Op != ir.Const && in.borders[q.slope]: // as of a padded window that moves by a stride
			steps := in.floorDivide(value(q), in.with(ir.Max, in.Op(ir.Max, q.slope, in.Op(ir.Neg, q.slope)), 1))
			lo = in.Op(ir.Select, in.Op(ir.And, q.given, in.Op(ir.Lt, in.Int(ir.I64, 0), q.slope)), in.Op(ir.Max, lo, in.Op(ir.Neg, steps)), lo)
			hi = in.Op(ir.Select, in.Op(ir.And, q.given, in.with(ir.Lt, q.slope, 0)), in.Op(ir.Min, hi, in.with(ir.Add, steps, 1)), hi)
		case q.slope.Op != ir.Const:
		case slope > 0:
			lo = in.Op(ir.Select, q.given, in.Op(ir.Max, lo, in.Op(ir.Neg, in.floorDivide(value(q), q.slope))), lo)
		case slope < 0:
			hi = in.Op(ir.Select, q.given, in.Op(ir.Min, hi, in.with(ir.Add, in.floorDivide(value(q), in.Int(ir.I64, -slope)), 1)), hi)
		default:
			in.implies(q.given, in.Op(ir.Le, in.Int(ir.I64, 0), value(q)))
		}
	}
	lo, hi = in.Op(ir.Max, lo, in.AddParam(&in.function, ir.I64)), in.Op(ir.Min, hi, in.AddParam(&in.function, ir.I64))
	for _, q := range strictest { // without a constant slope, it must hold at both ends
		for _, x := range []*ir.Node{lo, in.with(ir.Add, hi, -1)} {
			if q.slope.Op != ir.Const {
				in.implies(q.given, in.Op(ir.Le, in.Int(ir.I64, 0), in.Op(ir.Add, in.Op(ir.Mul, q.slope, x), value(q))))
			}
		}
	}
	in.Exit(ir.Return, nil, lo, in.Op(ir.Select, in.holds, hi, lo))
	in.function.Body = in.Open()
	return opt.Simplify(&in.function)
}
