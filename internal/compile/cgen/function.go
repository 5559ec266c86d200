package cgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/volley-hpc/volley/internal/compile/group"
	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A writer writes one function. Its variables are all declared at the top, so that
// a goto passes no declaration, which C++ forbids.
type writer struct {
	*unit
	out    strings.Builder
	at     ir.Pos // of the line being written
	uses   map[*ir.Node]int
	polled map[*ir.Node]int // the cost of a trip through each loop that polls

	names     map[*ir.Node]string
	inlined   map[*ir.Node]bool
	wraps     map[*ir.Node]bool
	variables map[ir.Type][]string
	count     int
	private   []int // the buffers that it uses

	ends   map[*ir.Node]*label
	labels int
	loop   *ir.Node // the innermost
	depth  int
	member string // the rank of the item that the open Each is running
	// failed is where an item goes when a check fails, or a poll stops it.
	failed *label
	end    *label
	groups
}

// A label gets its name when something first jumps to it.
type label struct{ name string }

// function writes f under the given heading. It fails only if f has a barrier that not all items reach.
func (u *unit) function(heading string, f *ir.Func, polled map[*ir.Node]int) (string, error) {
	w := &writer{
		unit: u, uses: ir.Uses(f.Body), polled: polled, names: map[*ir.Node]string{}, inlined: map[*ir.Node]bool{},
		variables: map[ir.Type][]string{}, ends: map[*ir.Node]*label{}, end: &label{"end"}, wraps: findWraps(f.Body),
	}
	if ir.Contains(f.Body, isBarrier) {
		k := *u.kernel
		k.Func = f
		var err error
		if w.paths, err = group.Follow(&k); err != nil {
			return "", err
		}
	}
	w.chooseInlined(f.Body)
	for i, param := range f.Params {
		fields := len(f.Params) / 2
		w.assign(param, fmt.Sprintf("%c->f%d", "tu"[i/fields], i%fields))
	}
	w.topLevel(f.Body)
	return heading + "{BEGIN " + w.declarations() + w.out.String() + "END}\n", nil
}

func (w *writer) declarations() (text string) {
	for t := ir.Bool; t <= ir.F64; t++ {
		if names := w.variables[t]; len(names) > 0 {
			text += w.typeName(t) + " " + strings.Join(names, ",") + ";"
		}
	}
	return text + w.declarePrivate(w.private)
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

// moveTo starts a line that the C compiler takes for the given line of Go.
func (w *writer) moveTo(pos ir.Pos) {
	switch {
	case pos.Line == 0, pos.File == w.at.File && pos.Line == w.at.Line:
		return
	case pos.File != w.at.File:
		w.printf("\n#line %d \"go_file_%d\"\n", pos.Line, w.fileNumber(pos.File))
	case pos.Line == w.at.Line+1:
		w.printf("\n")
	default:
		w.printf("\n#line %d\n", pos.Line)
	}
	w.at = pos
}

func (w *writer) newVariable(t ir.Type) string {
	w.count++
	name := fmt.Sprint("v", w.count)
	w.variables[t] = append(w.variables[t], name)
	return name
}

func (w *writer) variable(n *ir.Node) string {
	if w.names[n] == "" {
		w.names[n] = w.newVariable(n.Type)
	}
	return w.names[n]
}

func (w *writer) assign(n *ir.Node, value string) { w.printf("%s=%s;", w.variable(n), value) }

func (w *writer) jumpTo(l *label) string {
	if l.name == "" {
		w.labels++
		l.name = fmt.Sprint("L", w.labels)
	}
	return l.name
}

// place writes a label if it is used, and reports whether it is.
func (w *writer) place(l *label) bool {
	if l.name != "" {
		w.printf("%s:;", l.name)
	}
	return l.name != ""
}

// body writes nodes that an item runs by itself. A Break to next may fall through.
func (w *writer) body(body []*ir.Node, next *ir.Node) {
	for _, n := range body {
		w.node(n, next)
	}
}

func (w *writer) node(n, next *ir.Node) {
	if w.inlined[n] {
		return
	}
	if !n.Op.IsTerminator() || len(n.Args) > 0 {
		w.moveTo(n.Pos)
	}
	switch {
	case n.Op.IsPure():
		w.assign(n, w.expression(n))
	case n.Op.IsAccess():
		w.access(n)
	case n.Op == ir.Fence:
		w.printf("FENCE;")
	case n.Op == ir.Check:
		w.check(n)
	case n.Op.IsConstruct():
		w.construct(n, w.body)
	default:
		w.exit(n, next)
	}
}

func (w *writer) check(n *ir.Node) {
	operands := [2]string{"0", "0"}
	for i, operand := range n.Args[1:] {
		operands[i] = w.bare(operand)
	}
	w.printf("CHECK(%s,%d,%s,%s,%s)", w.bare(n.Args[0]), n.Imm, operands[0], operands[1], w.jumpTo(w.failed))
}

// poll charges a trip through a loop, if it is one that watches for cancellation.
func (w *writer) poll(loop *ir.Node) {
	if cost := w.polled[loop]; cost > 0 {
		w.printf("POLL(%d,%s)", cost, w.jumpTo(w.failed))
		w.polled[loop], w.text.Polls = 0, true
	}
}

// mostNesting is the depth beyond which an else needs no braces. Compilers limit their nesting.
const mostNesting = 32

// construct writes a Block, an If, a Loop or an Each, and has write fill it.
func (w *writer) construct(n *ir.Node, write func(body []*ir.Node, next *ir.Node)) {
	w.ends[n] = new(label)
	w.depth++
	switch n.Op {
	case ir.Block:
		write(n.Body, n)
	case ir.Loop:
		w.assignAll(n.Params, n.Args)
		outer := w.loop
		w.loop = n
		w.printf("for(;;){")
		write(n.Body, nil)
		w.printf("}")
		w.loop = outer
	case ir.Each:
		w.each(n)
	default:
		w.branch(n, write)
	}
	w.depth--
	w.place(w.ends[n])
}

func (w *writer) branch(n *ir.Node, write func(body []*ir.Node, next *ir.Node)) {
	isEmpty := func(arm []*ir.Node) bool { return len(arm) == 1 && arm[0].Target == n && len(n.Results) == 0 }
	cond, then, otherwise := w.bare(n.Args[0]), n.Body, n.Else
	if isEmpty(then) {
		cond, then, otherwise = "!"+w.value(n.Args[0]), otherwise, then
	} else if n.Rare {
		cond = "RARELY(" + cond + ")"
	}
	w.printf("if(%s){", cond)
	switch {
	case isEmpty(otherwise):
		write(then, n)
		w.printf("}")
	case w.depth > mostNesting:
		write(then, nil)
		w.printf("}")
		write(otherwise, n)
	default:
		write(then, n)
		w.printf("}else{")
		write(otherwise, n)
		w.printf("}")
	}
}

func (w *writer) exit(n, next *ir.Node) {
	switch n.Op {
	case ir.Break:
		w.assignAll(n.Target.Results, n.Args)
		if n.Target == w.loop {
			w.printf("break;")
		} else if n.Target != next {
			w.printf("goto %s;", w.jumpTo(w.ends[n.Target]))
		}
	case ir.Continue:
		w.poll(n.Target)
		w.assignAll(n.Target.Params, n.Args)
	case ir.Return:
		for i, field := range n.Args {
			w.printf("t->f%d=%s;", i, w.bare(field))
		}
	default:
		w.printf("goto %s;", w.jumpTo(w.failed))
	}
}

// assignAll assigns all at once. A value may be one of the members, but is no expression of them.
func (w *writer) assignAll(members, values []*ir.Node) {
	texts := make([]string, len(values))
	for i, v := range values {
		if texts[i] = w.bare(v); v.Op == ir.Param && slices.Contains(members[:i], v) {
			saved := w.newVariable(v.Type)
			w.printf("%s=%s;", saved, texts[i])
			texts[i] = saved
		}
	}
	for i, member := range members {
		if values[i] != member {
			w.assign(member, texts[i])
		}
	}
}
