package randkernel

import (
	"math"
	"regexp"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// choose returns the text of a random rule that applies here to type t.
func (g *generator) choose(rules []rule, t *goType) (chosen string) {
	m := t.machine
	known := g.facts | when(m.IsInt(), integer|number) | when(m >= ir.I32 && m <= ir.I64, word) | when(m.IsFloat(), float|number) | when(m == ir.Bool, boolean) |
		when(m != ir.Void, scalar) | when(m == ir.Void, composite) | when(t.name[0] == '[', array) |
		when(named(g.variables, t) != nil, declared) | when(g.nesting > 0 && g.budget > 0, nested) | when(g.loops != nil, looping)
	total := 0
	for _, r := range rules {
		if r.needs&^known != 0 {
			continue
		}
		if total += r.weight; g.IntN(total) < r.weight {
			chosen = r.text
		}
	}
	return chosen
}

func (g *generator) expand(rules []rule, t *goType) *node { return g.expandText(g.choose(rules, t), t) }

var holePattern = regexp.MustCompile(`\$\w+`)

func (g *generator) expandText(form string, t *goType) *node {
	e := expansion{generator: g, typ: t, other: g.numberType(), counter: pick(g.Rand, intType, pick(g.Rand, g.integers...))}
	if strings.Contains(form, "$name") || strings.Contains(form, "$fields") || strings.Contains(form, "$outrows") {
		e.name = g.newName("v")
	}
	e.stride = pick(g.Rand, 2, 3, 3, 4, 4, 5, 6, 8, 12, 16, 20)
	if strings.Contains(form, "$array") {
		e.array = pick(g.Rand, named(g.variables, t)...)
	}
	holes, n := holePattern.FindAllString(form, -1), join()
	for i, between := range holePattern.Split(form, -1) {
		n.parts = append(n.parts, &node{text: between})
		if i < len(holes) {
			n.parts = append(n.parts, e.fill(holes[i][1:]))
		}
	}
	return n
}

// An expansion holds the choices that the holes of one rule share.
type expansion struct {
	*generator
	typ, other, counter *goType
	name, array         string
	stride              int
}

// fill returns what goes in a hole. Values have the rule's type unless the hole names another.
func (e *expansion) fill(hole string) *node {
	t := e.typ
	switch hole {
	case "T":
		return text("%s", t.name)
	case "C":
		return text("%s", e.counter.name)
	case "name":
		return text("%s", e.name)
	case "array":
		return text("%s", e.array)
	case "variable":
		return text("%s", pick(e.Rand, named(e.variables, t)...))
	case "counter":
		return text("%s", pick(e.Rand, e.loops...))
	case "arg":
		return text("arg%s_%d", t.title(), e.IntN(2))
	case "few", "in", "wide", "rows", "table", "panel", "scatter", "bins", "flags", "peaks", "sums", "cells", "share":
		return text("%s%s", hole, t.title())
	case "fields":
		return text("outwide%s_%s", t.title(), e.name[1:])
	case "outrows":
		return text("outrows%s_%s", t.title(), e.name[1:])
	case "stride":
		return text("%d", e.stride)
	case "ending":
		return text("%sEndian.Uint%d", []string{"Little", "Big"}[e.IntN(2)], 16<<e.IntN(3))
	case "field":
		return text("%d", e.IntN(e.stride))
	case "items":
		return text("%d", e.kernel.group[0]*e.kernel.group[1]*e.kernel.group[2])
	case "out":
		return e.output(t, e.IntN(3) == 0)

	case "value":
		return e.value(t)
	case "operand":
		return e.operand(t)
	case "other":
		return e.value(e.other)
	case "otherOperand":
		return e.operand(e.other)
	case "bool":
		return e.value(boolType)
	case "integer":
		return e.value(pick(e.Rand, e.integers...))
	case "float":
		return e.value(pick(e.Rand, e.floats...))
	case "element":
		return e.value(t.members[0].typ)
	case "uniform":
		return e.uniform(t)
	case "uniformBool":
		return e.uniform(boolType)
	case "uniformInteger":
		return e.uniform(pick(e.Rand, e.integers...))
	case "members":
		return e.members(t)
	case "call":
		return e.call(t)
	case "shift":
		return e.expand(shiftRules, t)
	case "idiom":
		return e.expand(idiomRules, t)
	case "bound":
		return e.expand(boundRules, t)
	case "k": // an int from 0 to 8
		if e.loops != nil && e.IntN(4) > 0 {
			return e.expandText("int($counter)", t)
		}
		return e.fill("small")

	case "constant":
		return e.constant(t, true)
	case "divisor":
		return e.constant(t, false)
	case "small":
		return text("%d", e.IntN(8))
	case "count":
		return text("%d", pick(e.Rand, 1, e.IntN(8), e.IntN(t.machine.Bits()), t.machine.Bits()-1+e.IntN(3)))
	case "limits": // the floats between these convert to the type
		if t.unsigned {
			return text("-1, 1<<%d", t.machine.Bits())
		}
		return text("-1<<%d, 1<<%[1]d", t.machine.Bits()-1)
	case "compare":
		return text("%s", pick(e.Rand, "<", "<", "<=", ">", ">", ">=", "==", "!="))
	case "rounding":
		return text("%s", pick(e.Rand, "Floor", "Ceil", "Trunc", "RoundToEven"))

	case "declaration":
		return e.expand(declarationRules, t)
	case "declare":
		e.declare(variable{e.name, t})
		return text("_ = %s", e.name)
	case "block":
		return e.block(0)
	case "phases":
		return e.block(together)
	case "label":
		return text("%s:", label(e.name))
	case "body":
		defer e.restore(e.scope)
		e.loops = append([]string{e.name}, e.loops...)
		return join(text("_ = %s\n", e.name), e.block(0))
	case "jump":
		return text("%s %s", pick(e.Rand, "break", "continue"), pick(e.Rand, "", label(pick(e.Rand, e.loops...))))
	case "return":
		return e.returnStatement()
	}
	panic("randkernel: unknown hole $" + hole)
}

func label(counter string) string { return "L" + counter[1:] }

// operand returns an expression that may be a constant.
func (g *generator) operand(t *goType) *node {
	if g.IntN(3) == 0 {
		return g.constant(t, true)
	}
	return g.value(t)
}

func (g *generator) constant(t *goType, mayBeZero bool) *node {
	for {
		bits := mixed.draw(g.Rand, t.machine)
		v := float64(bits)
		if t.machine.IsFloat() {
			v = ir.FloatValue(t.machine, bits)
		}
		if !math.IsNaN(v) && !math.IsInf(v, 0) && (mayBeZero || v != 0) {
			return &node{text: t.literal(bits), value: t}
		}
	}
}

// members returns a composite literal, in parentheses so that it can stand in the head of a statement.
func (g *generator) members(t *goType) *node {
	literal := join(text("(%s{", t.name))
	for _, m := range t.members {
		literal.parts = append(literal.parts, g.operand(m.typ), text(", "))
	}
	return join(literal, text("})"))
}
