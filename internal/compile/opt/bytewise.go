package opt

import (
	"cmp"

	"github.com/volley-hpc/volley/internal/compile/ir"
)

// A Bytewise finds the values that follow from one byte alone, as the class or the worth of a letter does, and tries them on every byte.
type Bytewise struct {
	keys   map[*ir.Node]*ir.Node
	tables map[*ir.Node]*ByteTable
}

// A ByteTable holds a value's bits for each byte.
type ByteTable [256]uint64

// NewBytewise returns one for the values of one function.
func NewBytewise() Bytewise { return Bytewise{map[*ir.Node]*ir.Node{}, map[*ir.Node]*ByteTable{}} }

// Key returns the earliest I8 of which n is a pure function, or else nil.
func (b Bytewise) Key(n *ir.Node) *ir.Node {
	key, seen := b.keys[n]
	if seen {
		return key
	}
	follows := n.Op.IsPure() && n.Op != ir.RsqrtApprox
	for _, arg := range n.Args {
		if follows && arg.Op != ir.Const {
			key = cmp.Or(key, b.Key(arg))
			follows = key != nil && key == b.Key(arg)
		}
	}
	if !follows {
		if key = nil; n.Type == ir.I8 && n.Op != ir.Const {
			key = n
		}
	}
	b.keys[n] = key
	return key
}

// Table evaluates a constant, or a value that has a Key.
func (b Bytewise) Table(n *ir.Node) *ByteTable {
	if b.tables[n] != nil {
		return b.tables[n]
	}
	table := new(ByteTable)
	for i := range table {
		switch {
		case n.Op == ir.Const:
			table[i] = n.Imm
		case n == b.Key(n):
			table[i] = ir.Canonical(ir.I8, uint64(i))
		default:
			var bits [3]uint64
			for j, arg := range n.Args {
				bits[j] = b.Table(arg)[i]
			}
			table[i] = ir.Eval(n.Op, n.Type, ir.Last(n.Args).Type, bits[0], bits[1], bits[2])
		}
	}
	b.tables[n] = table
	return table
}

// Range is the least interval that holds an integer's table.
func (t *ByteTable) Range() Interval {
	all := empty
	for _, bits := range t {
		all = all.Union(Interval{int64(bits), int64(bits)})
	}
	return all
}
