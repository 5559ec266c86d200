package cgen

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/opt"
)

// mostDepth bounds the nesting of an expression.
const mostDepth = 6

// chooseInlined finds the pure values to write within their only use, unless that is a
// Continue, which changes what they may depend on. Only an offset from another value
// moves into a nested body: it costs an address nothing, and would take a register.
func (w *writer) chooseInlined(body []*ir.Node) {
	depths := map[*ir.Node]int{}
	for _, n := range body {
		w.chooseInlined(n.Body)
		w.chooseInlined(n.Else)
		depth := 1
		for _, arg := range n.Args {
			d := depths[arg]
			if base, offset := ir.SplitOffset(arg); d == 0 && offset != 0 && n.Op.IsAccess() && !w.inlined[base] {
				d = 1
			}
			if d > 0 && d < mostDepth && w.uses[arg] == 1 && n.Op != ir.Continue {
				w.inlined[arg], depth = true, max(depth, d+1)
			}
		}
		if n.Op.IsPure() {
			depths[n] = depth
		}
	}
}

// value returns n as an operand that has exactly its type.
func (w *writer) value(n *ir.Node) string {
	switch {
	case n.Op == ir.Const:
		w.typeName(n.Type)
		return literal(n)
	case n.Op.IsLeaf():
		return w.leaf(n)
	case w.inlined[n]:
		return "(" + w.expression(n) + ")"
	}
	return w.variable(n)
}

// bare returns n for a place that converts it to its type, and needs no parentheses.
func (w *writer) bare(n *ir.Node) string {
	switch {
	case w.inlined[n]:
		return w.expression(n)
	case isSmall(n):
		return fmt.Sprint(n.Int())
	}
	return w.value(n)
}

// isSmall reports whether n is a constant that C can take as an int.
func isSmall(n *ir.Node) bool {
	return n.Op == ir.Const && n.Type.IsInt() && n.Int() > math.MinInt32 && n.Int() <= math.MaxInt32
}

// right returns n as the second operand of an operator, whose first gives it its type.
func (w *writer) right(n, left *ir.Node) string {
	if isSmall(n) && n.Int() >= 0 && left.Op != ir.Const {
		return fmt.Sprint(n.Int())
	}
	return w.value(n)
}

func (w *writer) signed(n *ir.Node) string {
	if isSmall(n) && n.Int() >= 0 {
		return fmt.Sprint(n.Int())
	}
	return "(" + signedName(n.Type) + ")" + w.value(n)
}

func signedName(t ir.Type) string { return fmt.Sprint("i", t.Bits()) }

func literal(n *ir.Node) string {
	name := typeNames[n.Type]
	switch {
	case n.Type == ir.Bool:
		return fmt.Sprint(n.Imm != 0)
	case isSmall(n):
		return fmt.Sprintf("(%s)%d", name, n.Int())
	case n.Type.IsInt():
		return fmt.Sprintf("(%s)%#xu", name, ir.Unsigned(n.Type, n.Imm))
	}
	v := ir.FloatValue(n.Type, n.Imm)
	if math.IsInf(v, 0) || math.IsNaN(v) {
		return fmt.Sprintf("to_%s(%#xu)", name, n.Imm)
	}
	text := strconv.FormatFloat(v, 'g', -1, n.Type.Bits())
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	if n.Type == ir.F32 {
		text += "f"
	}
	if math.Signbit(v) {
		return "(" + text + ")"
	}
	return text
}

// leaf returns any leaf but a constant. With work-groups, x, y and z are the group's place.
func (w *writer) leaf(n *ir.Node) string {
	grouped := w.kernel.Group != [3]int{}
	switch {
	case n.Op == ir.Arg && n.Type.IsFloat():
		return fmt.Sprintf("to_%s(a->scalar[%d])", w.typeName(n.Type), n.Imm)
	case n.Op == ir.Arg && n.Type != ir.I64:
		return fmt.Sprintf("(%s)a->scalar[%d]", w.typeName(n.Type), n.Imm)
	case n.Op == ir.Arg:
		return fmt.Sprintf("a->scalar[%d]", n.Imm)
	case n.Op == ir.Item, n.Op == ir.Group && grouped:
		return "xyz"[n.Imm:][:1]
	case n.Op == ir.Group:
		return fmt.Sprintf("(%c-a->origin[%d])", "xyz"[n.Imm], n.Imm)
	case n.Op == ir.InGroup && grouped:
		return fmt.Sprintf("IN_GROUP(%d)", n.Imm)
	case n.Op == ir.InGroup:
		return "(u64)0"
	}
	return fmt.Sprintf("a->%v[%d]", n.Op, n.Imm)
}

var operators = map[ir.Op]string{
	ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.Div: "/", ir.DivU: "/", ir.Rem: "%", ir.RemU: "%",
	ir.And: "&", ir.Or: "|", ir.Xor: "^", ir.Shl: "<<", ir.Shr: ">>", ir.ShrU: ">>",
	ir.Eq: "==", ir.Ne: "!=", ir.Lt: "<", ir.Le: "<=", ir.LtU: "<", ir.LeU: "<=",
}

// findWraps finds the parts of indexes that wrap round at a small number. LLVM 15 may
// vectorise a[3*i%64] as if it did not, so on a CPU the C hides them from the compiler.
func findWraps(body []*ir.Node) map[*ir.Node]bool {
	wraps := map[*ir.Node]bool{}
	var visit func(n *ir.Node)
	visit = func(n *ir.Node) {
		if _, seen := wraps[n]; seen || !n.Op.IsPure() || !n.Type.IsInt() {
			return
		}
		last := ir.Last(n.Args)
		switch n.Op {
		case ir.And, ir.Rem, ir.RemU:
			wraps[n] = last.Op == ir.Const && n.Args[0].Op != ir.Load
		case ir.SignExt, ir.ZeroExt:
			wraps[n] = isNarrow(last.Type) && last.Op != ir.Load
		default:
			wraps[n] = false
		}
		for _, arg := range n.Args {
			visit(arg)
		}
	}
	ir.Walk(body, func(n *ir.Node) {
		if n.Op.IsAccess() {
			visit(n.Args[0])
		}
	})
	return wraps
}

// expression returns a pure operation, without outer parentheses.
func (w *writer) expression(n *ir.Node) string {
	if w.wraps[n] {
		return "OPAQUE(" + w.typeName(n.Type) + "," + w.operation(n) + ")"
	}
	return w.operation(n)
}

func (w *writer) operation(n *ir.Node) string {
	x, y := n.Args[0], ir.Last(n.Args)
	operator, t := operators[n.Op], w.typeName(n.Type)
	switch {
	case n.Op.IsConversion():
		return w.conversion(n)
	case n.Op == ir.Within:
		return w.within(n)
	case n.Op == ir.Select:
		return w.narrow(n.Type, w.value(x)+"?"+w.value(n.Args[1])+":"+w.value(y))
	case n.Op == ir.Not && n.Type == ir.Bool:
		return "!" + w.value(x)
	case n.Op == ir.Not:
		return w.narrow(n.Type, "~"+w.value(x))
	case n.Op == ir.Neg:
		return w.narrow(n.Type, "-"+w.value(x))
	case operator == "" || needsGuard(n):
		return w.call(n)
	case y.Type.IsInt() && (n.Op == ir.Lt || n.Op == ir.Le):
		return w.signed(x) + operator + w.signed(y)
	case y.Type.IsInt() && (n.Op == ir.Div || n.Op == ir.Rem || n.Op == ir.Shr):
		return fmt.Sprintf("(%s)((%s)%s%s%s)", t, signedName(n.Type), w.value(x), operator, w.signed(y))
	case isNarrow(n.Type): // C would work in int, which may overflow
		return w.narrow(n.Type, "(u32)"+w.value(x)+operator+w.right(y, x))
	case n.Op == ir.Add && isSmall(y) && y.Int() < 0:
		return fmt.Sprint(w.value(x), y.Int())
	}
	return w.value(x) + operator + w.right(y, x)
}

// within lets C's compiler see that a number has 32 bits, in which devices divide and convert far faster.
func (w *writer) within(n *ir.Node) string {
	x, promised := w.value(n.Args[0]), opt.Interval{Lo: n.Args[1].Int(), Hi: n.Args[2].Int()}
	switch {
	case n.Type != ir.I64 || !promised.Within(opt.Whole(ir.I32)):
		return x
	case promised.Lo >= 0:
		return "(u64)(u32)" + x
	}
	return "(u64)(" + signedName(ir.I32) + ")" + x
}

// needsGuard reports whether C's operator may be undefined, or differ, for n's operands.
func needsGuard(n *ir.Node) bool {
	y := ir.Last(n.Args)
	switch {
	case n.Type.IsFloat():
	case n.Op >= ir.Div && n.Op <= ir.RemU:
		return y.Op != ir.Const || y.IsConst(0) || y.IsConst(-1)
	case n.Op >= ir.Shl && n.Op <= ir.ShrU:
		return y.Op != ir.Const || y.Imm >= uint64(n.Type.Bits())
	}
	return false
}

func isNarrow(t ir.Type) bool { return t == ir.I8 || t == ir.I16 }

// narrow undoes C's promotion to int.
func (w *writer) narrow(t ir.Type, expression string) string {
	if isNarrow(t) {
		return "(" + w.typeName(t) + ")(" + expression + ")"
	}
	return expression
}

// call uses the helper that is named after n's operation and type.
func (w *writer) call(n *ir.Node) string {
	args := make([]string, len(n.Args))
	for i, arg := range n.Args {
		args[i] = w.bare(arg)
	}
	return fmt.Sprintf("%v_%s(%s)", n.Op, w.typeName(n.Type), strings.Join(args, ","))
}

func (w *writer) conversion(n *ir.Node) string {
	x, t := n.Args[0], w.typeName(n.Type)
	switch n.Op {
	case ir.SignExt, ir.IntToFloat:
		return "(" + t + ")" + w.signed(x)
	case ir.FloatToInt, ir.FloatToUint:
		return fmt.Sprintf("%v_%s_%s(%s)", n.Op, t, w.typeName(x.Type), w.bare(x))
	case ir.FloatToIntInRange:
		return "(" + t + ")(" + signedName(n.Type) + ")" + w.value(x)
	case ir.Bitcast:
		if n.Type.IsFloat() {
			return "to_" + t + "(" + w.bare(x) + ")"
		}
		return "bits_" + w.typeName(x.Type) + "(" + w.bare(x) + ")"
	}
	return "(" + t + ")" + w.value(x)
}
