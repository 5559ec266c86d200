// Package rowwise decides whether a kernel can run on the columns of a table that
// is cut into blocks anywhere: each item must touch only its own row, and know
// neither the row's number nor how many rows there are.
package rowwise

import (
	"cmp"
	"fmt"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// Facts describe a kernel whose slice parameters are taken to be columns.
type Facts struct {
	// Obstacle is empty, or says where and why the kernel cannot run row by row.
	Obstacle string
	// Inputs lists the slice parameters that may be read before they are written.
	Inputs []int
}

// Analyze examines an optimised kernel. The first params fields of its argument
// block are its parameters. If it is ranked, as by argmin, the item's number is its
// last result, which does not count as a use.
func Analyze(k *ir.Kernel, params int, ranked bool) Facts {
	a := analysis{kernel: k, params: params, strides: map[*ir.Node]int64{}}
	if k.Group != [3]int{} {
		return Facts{Obstacle: at(k.Pos, "it has work-groups")}
	}
	var ofRank map[*ir.Node]bool
	if results := k.Func.Returned(); ranked && len(results) > 0 {
		ofRank = onlyFor(results[len(results)-1], k.Func.Body)
	}
	var obstacle string
	ir.Walk(k.Func.Body, func(n *ir.Node) {
		if ofRank[n] {
			return
		}
		if why := a.objection(n); why != "" && obstacle == "" {
			obstacle = at(cmp.Or(n.Pos, k.Pos), why)
		}
	})
	if obstacle != "" {
		return Facts{Obstacle: obstacle}
	}
	return Facts{Inputs: a.inputs()}
}

// onlyFor returns the nodes that serve nothing but one use of a value.
func onlyFor(value *ir.Node, body []*ir.Node) map[*ir.Node]bool {
	uses, found := ir.Uses(body), map[*ir.Node]bool{}
	var drop func(n *ir.Node)
	drop = func(n *ir.Node) {
		if uses[n]--; uses[n] == 0 && n.Op.IsPure() {
			found[n] = true
			for _, arg := range n.Args {
				drop(arg)
			}
		}
	}
	drop(value)
	return found
}

func at(pos ir.Pos, why string) string { return fmt.Sprintf("%s:%d: %s", pos.File, pos.Line, why) }

type analysis struct {
	kernel *ir.Kernel
	params int
	// strides has s for each value that is s*X plus something that does not depend on X.
	strides map[*ir.Node]int64
}

// isColumn reports whether a buffer is a parameter, and not a part of one or a variable.
func (a *analysis) isColumn(buffer uint64) bool {
	b := a.kernel.Buffers[buffer]
	return b.Space == ir.Global && len(b.Path) == 1 && b.Path[0] < a.params
}

func isX(n *ir.Node) bool { return n.Op == ir.Item && n.Imm == 0 }

func (a *analysis) stride(n *ir.Node) int64 {
	if isX(n) {
		return 1
	}
	return a.strides[n]
}

// isBoundsTest reports whether n asks if X is within a column, as it always is.
func (a *analysis) isBoundsTest(n *ir.Node) bool {
	isCount := func(n *ir.Node) bool { return n.Op == ir.Len && a.isColumn(n.Imm) || n.Op == ir.Size && n.Imm == 0 }
	switch n.Op {
	case ir.Lt, ir.LtU:
		return isX(n.Args[0]) && isCount(n.Args[1])
	case ir.Le, ir.LeU:
		return isX(n.Args[1]) && isCount(n.Args[0])
	}
	return false
}

// objection says what is wrong with a node, if anything. Nodes come in program order.
func (a *analysis) objection(n *ir.Node) string {
	args := n.Args
	switch {
	case a.isBoundsTest(n) || a.noteStride(n):
		return ""
	case n.Op == ir.Check: // the other arguments only fill in the message
		args = args[:1]
	case n.Op.IsAccess() && a.isColumn(n.Imm):
		b := a.kernel.Buffers[n.Imm]
		if a.stride(args[0])*int64(n.Accessed().Size()) != int64(b.ElemSize) {
			return b.Name + " is indexed by something other than it.X"
		}
		args = args[1:]
	}
	for _, arg := range args {
		switch {
		case a.stride(arg) != 0, (arg.Op == ir.Group || arg.Op == ir.Origin) && arg.Imm == 0:
			return "it.X is used for more than indexing its own row"
		case (arg.Op == ir.Len || arg.Op == ir.Cap) && a.isColumn(arg.Imm):
			name := a.kernel.Buffers[arg.Imm].Name
			return fmt.Sprintf("the length of %s is used, or %s is indexed by something other than it.X", name, name)
		case arg.Op == ir.Size && arg.Imm == 0:
			return "the size of the range is used"
		}
	}
	return ""
}

// noteStride records a step towards the address of a part of an element. Bounds
// tests, which must be of X itself, keep such an address within the item's row.
func (a *analysis) noteStride(n *ir.Node) bool {
	if n.Type != ir.I64 || len(n.Args) != 2 {
		return false
	}
	left, right := a.stride(n.Args[0]), a.stride(n.Args[1])
	var stride int64
	switch by := n.Args[1]; {
	case n.Op == ir.Add && (left == 0 || right == 0) && !isX(n.Args[0]) && !isX(by):
		stride = left + right
	case n.Op == ir.Mul && by.Op == ir.Const:
		stride = left * by.Int()
	case n.Op == ir.Shl && by.Op == ir.Const:
		stride = left << by.Imm
	}
	if stride != 0 {
		a.strides[n] = stride
	}
	return stride != 0
}
