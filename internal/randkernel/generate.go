package randkernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator expands rules into one kernel.
type generator struct {
	*rand.Rand
	scope
	kernel           *Kernel
	integers, floats []*goType
	outputs          []variable // each name is an expanded output rule
	names            int
	budget           int // statements that may yet be added
}

// A scope is what a rule may use. It is restored after each block and operand.
type scope struct {
	facts          facts
	depth, nesting int // how much deeper expressions and statements may go
	variables      []variable
	loops          []string // the counters; each loop's label is made from its counter
	result         *goType
}

type variable struct {
	name string
	typ  *goType
}

// Generate returns the kernel that a seed stands for.
func Generate(seed uint64) *Kernel {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.kernel = &Kernel{settings: settings{seed: seed, axes: pick(g.Rand, 1, 1, 2, 2, 2, 3), portable: g.IntN(3) > 0}}
	g.scope = scope{facts: varying | storing, depth: 1 + g.IntN(3), nesting: g.IntN(4)}
	g.budget = pick(g.Rand, 0, 2, 4, 8, 12, 20)

	// Few types in a kernel make values meet, and let narrow ones have wide gangs.
	for range pick(g.Rand, 1, 1, 2, 4) {
		g.integers = append(g.integers, pick(g.Rand, integerTypes...))
	}
	for range g.IntN(3) {
		g.floats = append(g.floats, pick(g.Rand, floatTypes...))
	}
	g.facts |= when(len(g.floats) > 0, floats) | when(!g.kernel.portable, unportable) | when(g.IntN(7) == 0, faulty)
	g.kernel.helpers = []*node{{text: fit}, {text: clampByte}, {text: clampFloat}, {text: digit}, {text: taps}, {text: levels}}
	if g.IntN(3) == 0 {
		g.reduction()
	}
	if g.IntN(6) == 0 {
		g.group()
	} else {
		g.facts |= leaving
	}
	g.kernel.body = join(g.geometry(), g.function())
	return g.kernel
}

func when(condition bool, f facts) facts {
	if condition {
		return f
	}
	return 0
}

func (g *generator) reduction() {
	g.result = g.numberType()
	if g.IntN(4) == 0 {
		g.result = g.compositeType()
	}
	form, helper, named := strings.Cut(g.expand(reductionRules, g.result).String(), "\n")
	if named {
		g.kernel.helpers = append(g.kernel.helpers, &node{text: helper})
	}
	g.kernel.result = g.result.name
	g.kernel.directive = "reduce=" + form + pick(g.Rand, "", "", " along=X")
}

// group gives the kernel work-groups of up to maxGroupItems.
func (g *generator) group() {
	k := g.kernel
	k.group = [...][][3]int{
		1: {{64, 1, 1}, {128, 1, 1}, {20, 1, 1}, {3, 1, 1}},
		2: {{16, 8, 1}, {32, 4, 1}, {8, 8, 1}, {10, 6, 1}},
		3: {{16, 4, 2}, {8, 2, 3}, {3, 5, 2}, {33, 1, 2}},
	}[k.axes][g.IntN(4)]
	k.directive += fmt.Sprintf(" group=%dx%dx%d", k.group[0], k.group[1], k.group[2])
	g.facts |= together
	g.budget += 3
}

// geometry declares x, y and i, and a group's place. With x0 and y0, the range may have any origin.
func (g *generator) geometry() *node {
	x, y, i := "it.X", "it.Y", "y*w + x"
	if g.IntN(4) == 0 {
		x, y = "it.X - x0", "it.Y - y0"
	}
	switch g.kernel.axes {
	case 1:
		y, i = "0", "x"
	case 3:
		y += " + it.Z*plane"
	}
	declare := func(name, value string) *node {
		return &node{text: fmt.Sprintf("%s := %s\n_ = %[1]s\n", name, value), statement: true}
	}
	all := join(declare("x", x), declare("y", y), declare("i", i))
	if size := g.kernel.group; size[0] > 0 {
		all.parts = append(all.parts, declare("place", fmt.Sprintf("it.Local().X + %d*(it.Local().Y + %d*it.Local().Z)", size[0], size[1])))
	}
	return all
}

// function returns a function's body, whose variables all reach an output or the result.
func (g *generator) function() *node {
	body := join()
	for range 1 + g.IntN(3) {
		body.parts = append(body.parts, asStatement(g.expand(declarationRules, g.numberType())))
	}
	for g.budget > 0 {
		body.parts = append(body.parts, g.statement())
	}
	body.parts = append(body.parts, g.observe(g.variables), asStatement(g.returnStatement()))
	return body
}

// block returns some statements. The group is together in them only if kept says so.
func (g *generator) block(kept facts) *node {
	defer g.restore(g.scope)
	g.facts &^= together &^ kept
	g.nesting--
	outer, block := len(g.variables), &node{statement: true}
	for range 1 + g.IntN(3) {
		block.parts = append(block.parts, g.statement())
	}
	block.parts = append(block.parts, g.observe(g.variables[outer:]))
	return block
}

func (g *generator) restore(s scope) { g.scope = s }

// observe stores variables, so that the code that makes them is not dead.
func (g *generator) observe(variables []variable) *node {
	stores := &node{statement: true}
	for _, v := range variables {
		if g.facts&storing != 0 && v.typ.members == nil && g.IntN(6) > 0 {
			stores.parts = append(stores.parts, asStatement(join(g.output(v.typ, true), text(" = %s", v.name))))
		}
	}
	return stores
}

func (g *generator) statement() *node {
	g.budget--
	t := g.anyType()
	if len(g.variables) > 0 && g.IntN(3) > 0 {
		t = pick(g.Rand, g.variables...).typ
	}
	return asStatement(g.expand(statementRules, t))
}

func asStatement(n *node) *node { return &node{parts: []*node{n, text("\n")}, statement: true} }

func (g *generator) returnStatement() *node {
	if g.result == nil {
		return text("return")
	}
	return join(text("return "), g.expand(resultRules, g.result))
}

// value returns an expression that is not a constant.
func (g *generator) value(t *goType) *node {
	defer g.restore(g.scope)
	g.facts = g.facts&^deep | when(g.depth > 0, deep)
	g.depth--
	return &node{parts: []*node{g.expand(valueRules, t)}, value: t}
}

func (g *generator) uniform(t *goType) *node {
	defer g.restore(g.scope)
	g.facts &^= varying
	return g.value(t)
}

// call declares a helper and calls it. The helper takes two values, and whatever
// else of the kernel it mentions.
func (g *generator) call(result *goType) *node {
	name := fmt.Sprintf("sample%sHelper", g.newName("H"))
	a, b := variable{g.newName("v"), g.anyType()}, variable{g.newName("v"), result}
	first, second := g.value(a.typ), g.value(b.typ)

	defer g.restore(g.scope)
	defer func(budget int) { g.budget = budget }(g.budget - 2)
	g.scope = scope{facts: g.facts&^(storing|together) | leaving, depth: g.depth, nesting: 1, result: result}
	g.budget = g.IntN(3)
	g.declare(a)
	g.declare(b)
	body := g.function()
	args, params := parameters(body.String())
	signature := text("func %s(it volley.Item, x, y, i int, %s%s %s, %s %s) %[6]s {\n", name, params, a.name, a.typ.name, b.name, b.typ.name)
	g.kernel.helpers = append(g.kernel.helpers, join(signature, body, text("}")))
	return join(text("%s(it, x, y, i, %s", name, args), first, text(", "), second, text(")"))
}

// output returns one of the item's own elements, in a new slice if fresh is set.
func (g *generator) output(t *goType, fresh bool) *node {
	known := named(g.outputs, t)
	if fresh || len(known) == 0 {
		form := strings.Replace(g.choose(outputRules, t), "$id", t.title()+g.newName("_"), 1)
		g.outputs, known = append(g.outputs, variable{form, t}), []string{form}
	}
	return g.expandText(pick(g.Rand, known...), t)
}

func (g *generator) declare(v variable) {
	g.variables = append(slices.Clip(g.variables), v)
	for _, m := range v.typ.members {
		g.declare(variable{v.name + m.selector, m.typ})
	}
}

func named(variables []variable, t *goType) (names []string) {
	for _, v := range variables {
		if v.typ.name == t.name {
			names = append(names, v.name)
		}
	}
	return names
}

func (g *generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) numberType() *goType { return pick(g.Rand, slices.Concat(g.integers, g.floats)...) }

func (g *generator) compositeType() *goType {
	return pick(g.Rand, arrayOf(g.numberType(), 2+g.IntN(3)), structOf(g.numberType(), g.numberType()))
}

func (g *generator) anyType() *goType {
	switch g.IntN(12) {
	case 0:
		return boolType
	case 1:
		return g.compositeType()
	}
	return g.numberType()
}
