package cgen

import (
	"fmt"
	"slices"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// An update is what an Accumulate or an Atomic does to an element.
type update struct {
	op  ir.Op
	typ ir.Type
}

func updateOf(n *ir.Node) update { return update{n.Combine, n.Accessed()} }

// merge returns the update that takes in a copy's element.
func (up update) merge() update {
	if up.op == ir.FMA {
		up.op = ir.Add
	}
	return up
}

// define makes sure of the functions that do an update, and returns how their names end.
func (u *unit) define(up update) string {
	t := u.typeName(up.typ)
	name := fmt.Sprintf("%v_%s", up.op, t)
	u.definitions["UPDATE "+name] = fmt.Sprintf("UPDATE(%s,%s,u%d,%s,NATIVE_%s)", name, t, up.typ.Bits(), up.next(name), up.shortcut())
	return name
}

// next returns the element's new value, from its old one e and the operands v and w.
func (up update) next(helper string) string {
	t := typeNames[up.typ]
	switch up.op {
	case ir.Load:
		return "e"
	case ir.Store:
		return "v"
	case ir.Eq:
		return fmt.Sprintf("bits_%s(e)==bits_%[1]s(v)?w:e", t)
	case ir.FMA:
		return helper + "(v,w,e)"
	case ir.Min, ir.Max, ir.MinU, ir.MaxU:
		return helper + "(e,v)"
	}
	if isNarrow(up.typ) {
		return "(u32)e" + operators[up.op] + "v"
	}
	return "e" + operators[up.op] + "v"
}

// shortcut names an instruction that may do the update without a loop of compare-and-swap.
func (up update) shortcut() string {
	switch {
	case up.op == ir.Add && up.typ.IsFloat():
		return "sum"
	case up.op == ir.FMA:
		return "product"
	case up.op == ir.Add && up.typ == ir.I64:
		return "add64"
	case up.typ == ir.I32 && slices.Contains([]ir.Op{ir.Add, ir.Min, ir.Max, ir.MinU, ir.MaxU, ir.And, ir.Or, ir.Xor}, up.op):
		return fmt.Sprintf("%v32", up.op)
	}
	return "none"
}

func (w *writer) update(n *ir.Node) {
	buffer, t := int(n.Imm), n.Accessed()
	space, name := w.kernel.Buffers[buffer].Space, w.define(updateOf(n))
	operands := [3]string{"0", "0", "0"}
	for i, arg := range n.Args {
		operands[i] = w.bare(arg)
	}
	args := operands[0] + "," + operands[1] + "," + operands[2]
	if t.Size() == 8 && !w.unshared[buffer] && (n.Op == ir.Atomic || space == ir.Local || !w.isByX(n)) {
		w.text.Atomics64 = true
	}
	if n.Op == ir.Accumulate && space == ir.Global {
		if number := slices.Index(w.text.Copies, buffer); number >= 0 {
			w.printf("IN_COPY(%d,%s,%s,%s)", number, name, w.typeName(t), args)
		}
		w.printf("ACCUMULATE(%d,%s,%s,%s)", buffer, name, w.typeName(t), args)
		return
	}
	fence := ""
	if w.ordered && n.Op == ir.Atomic && !w.unshared[buffer] {
		fence = "FENCE;"
	}
	w.printf("%s", fence)
	if w.uses[n] > 0 {
		w.printf("%s=", w.variable(n))
	}
	how, where := "atomic", [...]string{ir.Global: "global", ir.Local: "local", ir.Private: "private"}[space]
	if w.unshared[buffer] {
		how = "plain"
	}
	w.printf("%s_%s_%s(%s,%s);%s", how, where, name, w.pointer(buffer, t), args, fence)
}
