package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
	"github.com/volley-hpc/volley/internal/compile/poly"
)

const (
	// unspelled stands for a value that has no short form in Go.
	unspelled = "…"
	// maxDepth bounds the nesting of an expression, which may otherwise grow exponentially.
	maxDepth = 4
	// counterNames name loop counters, from the outermost in.
	counterNames = "ijklmn"
)

// A speller writes values as Go expressions of the kernel's parameters.
type speller struct {
	kernel   *ir.Kernel
	polys    poly.Reader
	counters map[*ir.Node]string
}

func newSpeller(k *ir.Kernel, functions ...*ir.Func) *speller {
	s := &speller{kernel: k, polys: poly.Reader{}, counters: map[*ir.Node]string{}}
	for _, f := range functions {
		s.nameCounters(f.Body, counterNames)
	}
	return s
}

func (s *speller) nameCounters(body []*ir.Node, names string) {
	for _, n := range body {
		left := names
		switch n.Op {
		case ir.Each:
			for axis, param := range n.Params {
				s.counters[param] = onAxis("it.Local()", uint64(axis))
			}
		case ir.Loop:
			for _, counter := range ir.Counters(n) {
				if left != "" {
					s.counters[counter.Param], left = left[:1], left[1:]
				}
			}
		}
		s.nameCounters(n.Body, left)
		s.nameCounters(n.Else, left)
	}
}

func onAxis(of string, axis uint64) string { return fmt.Sprintf("%s.%c", of, "XYZ"[axis]) }

// element spells what an access touches.
func (s *speller) element(n *ir.Node) string { return s.elementAt(n, maxDepth) }

// elementAt shows a part of a struct or an array by its offset in bytes, as in points[i]+4.
func (s *speller) elementAt(n *ir.Node, depth int) string {
	buffer, size := s.kernel.Buffers[n.Imm], int64(n.Accessed().Size())
	parts := int64(buffer.ElemSize) / size
	if parts == 0 { // a table of constants, held as a string
		return buffer.Name + "[" + s.value(n.Args[0], depth) + "]"
	}
	variable, constant := s.polys.Of(n.Args[0]).Offset()
	part := (constant%parts + parts) % parts
	index, offset := poly.Const((constant-part)/parts), poly.Const(part)
	for _, term := range variable {
		if term.Coefficient%parts == 0 {
			index = index.Add(poly.Poly{{Coefficient: term.Coefficient / parts, Factors: term.Factors}})
		} else {
			offset = offset.Add(poly.Poly{term})
		}
	}
	text := buffer.Name + "[" + s.sum(index, depth) + "]"
	if parts > 1 {
		text += "+" + s.sum(offset.Mul(poly.Const(size)), depth)
	}
	return text
}

// requirement spells the condition of a check.
func (s *speller) requirement(cond *ir.Node) string {
	switch {
	case cond.IsConst(0):
		return "fails if reached"
	case cond.Op == ir.LtU || cond.Op == ir.LeU:
		return "0 <= " + s.value(cond, maxDepth)
	}
	return s.value(cond, maxDepth)
}

var operators = map[ir.Op]string{
	ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.Div: "/", ir.DivU: "/", ir.Rem: "%", ir.RemU: "%",
	ir.And: "&", ir.Or: "|", ir.Xor: "^", ir.Shl: "<<", ir.Shr: ">>", ir.ShrU: ">>",
	ir.Eq: "==", ir.Ne: "!=", ir.Lt: "<", ir.LtU: "<", ir.Le: "<=", ir.LeU: "<=",
}

var functions = map[ir.Op]string{ir.Min: "min", ir.MinU: "min", ir.Max: "max", ir.MaxU: "max", ir.FloatToInt: "int", ir.FloatToUint: "uint"}

func (s *speller) value(n *ir.Node, depth int) string {
	if n.Type.IsInt() {
		return s.sum(s.polys.Of(n), depth)
	}
	return s.atom(n, depth)
}

// sum spells a polynomial, with its products first and its constant last.
func (s *speller) sum(p poly.Poly, depth int) string {
	variable, constant := p.Offset()
	if len(variable) == 1 && constant == 0 && variable[0].Coefficient == 1 && len(variable[0].Factors) == 1 {
		return s.atom(variable[0].Factors[0], depth)
	}
	terms := slices.Concat(variable, poly.Const(constant))
	slices.SortStableFunc(terms, func(a, b poly.Term) int { return len(b.Factors) - len(a.Factors) })
	var added, subtracted []string
	for _, term := range terms {
		var factors []string
		if size := strings.TrimPrefix(fmt.Sprint(term.Coefficient), "-"); size != "1" || len(term.Factors) == 0 {
			factors = append(factors, size)
		}
		for _, factor := range slices.SortedStableFunc(slices.Values(term.Factors), fixedLast) {
			factors = append(factors, bracketed(s.atom(factor, depth)))
		}
		if term.Coefficient < 0 {
			subtracted = append(subtracted, "-"+strings.Join(factors, "*"))
		} else {
			added = append(added, strings.Join(factors, "*"))
		}
	}
	return cmp.Or(strings.Join(added, "+")+strings.Join(subtracted, ""), "0")
}

// fixedLast orders factors as in y*width.
func fixedLast(a, b *ir.Node) int {
	rank := func(n *ir.Node) int { return slices.Index([]ir.Op{ir.Arg, ir.Size, ir.Len}, n.Op) }
	return rank(a) - rank(b)
}

// atom spells a value without reading it as a polynomial. It leaves out most conversions.
func (s *speller) atom(n *ir.Node, depth int) string {
	switch {
	case n.Op.IsLeaf():
		return s.leaf(n)
	case n.Op == ir.Param || depth == 0:
		return cmp.Or(s.counters[n], unspelled)
	case n.Op == ir.Load:
		return s.elementAt(n, depth-1)
	case functions[n.Op] != "":
		var args []string
		for _, arg := range n.Args {
			args = append(args, s.value(arg, depth-1))
		}
		return functions[n.Op] + "(" + strings.Join(args, ", ") + ")"
	case n.Op.IsConversion() && n.Op != ir.Bitcast:
		if n.Args[0].Op != ir.Load {
			depth--
		}
		return s.value(n.Args[0], depth)
	case n.Op.IsCompare():
		return s.value(n.Args[0], depth-1) + " " + operators[n.Op] + " " + s.value(n.Args[1], depth-1)
	case operators[n.Op] != "":
		return bracketed(s.value(n.Args[0], depth-1)) + operators[n.Op] + bracketed(s.value(n.Args[1], depth-1))
	}
	return unspelled
}

func (s *speller) leaf(n *ir.Node) string {
	switch n.Op {
	case ir.Arg:
		return s.kernel.Scalars[n.Imm].Name
	case ir.Len, ir.Cap:
		return fmt.Sprintf("%v(%s)", n.Op, s.kernel.Buffers[n.Imm].Name)
	case ir.Size:
		return onAxis("it.Size()", n.Imm)
	case ir.Origin:
		return onAxis("origin", n.Imm)
	case ir.InGroup:
		return onAxis("it.Local()", n.Imm)
	case ir.Item, ir.Group:
		if n.Op == ir.Group || s.kernel.OfGroups {
			return onAxis("it.Group()", n.Imm)
		}
		return onAxis("it", n.Imm)
	}
	if n.Type.IsFloat() {
		return fmt.Sprint(ir.FloatValue(n.Type, n.Imm))
	}
	return fmt.Sprint(n.Int())
}

// bracketed puts an expression in parentheses if it has an operator outside any.
func bracketed(text string) string {
	open := 0
	for _, c := range text {
		switch {
		case c == '(' || c == '[':
			open++
		case c == ')' || c == ']':
			open--
		case open == 0 && strings.ContainsRune("+-*/%&|^<>=", c):
			return "(" + text + ")"
		}
	}
	return text
}
