package ir

import "slices"

// A Kernel is a function of one item, with the tables that its nodes refer to.
// Its arguments lie in one Go struct, the argument block. Offsets are those of
// 64-bit machines; paths serve the others.
type Kernel struct {
	Name    string
	Pos     Pos
	Scalars []Scalar
	Buffers []Buffer
	Sites   []Site
	// Group is the shape of a work-group, or zero if the kernel has none; each item
	// is then alone in its group.
	Group [3]int
	// OfGroups is set once Func describes a whole group: Item is then the group's
	// place, and an Each stands for its items.
	OfGroups bool
	// Lanes is set once Func describes one of so many lanes that share an item. They
	// run in step, and only the Item of [LaneAxis] tells them apart.
	Lanes     int
	Func      *Func      // has no Params; returns one value for each field of Reduction
	Reduction *Reduction // nil if the kernel returns nothing
}

// LaneAxis is the axis of an Item that stands for the number of a lane. Its [Inputs] read as a loop's.
const LaneAxis = 3

// A Scalar is a number or a bool in the argument block.
type Scalar struct {
	Name   string // as the user would write it: "a", "m.Stride"
	Type   Type
	Offset int
	Path   []int // the field or element number at each level of the block
	// Usual holds the bits that a part of a package variable starts with, if nothing seems to change it. It is only a guess.
	Usual *uint64
}

// Space is where a buffer lies.
type Space uint8

// The spaces. Len and Cap apply only to Global buffers.
const (
	Global Space = iota // a slice or a string in the argument block
	Local               // one for each work-group; zero at its start, unless the kernel is OfGroups
	// Private buffers are one for each item, and undefined until stored to. Each
	// byte of one is always accessed as a type of the same size.
	Private
)

// A Buffer is memory that a kernel indexes.
type Buffer struct {
	Name     string
	ElemSize int
	Space    Space
	Count    int // of elements, unless Global
	Offset   int // of the header: the pointer, the length and, in a slice, the capacity
	Path     []int
}

// A Site is a place that can fault.
type Site struct {
	Pos Pos
	// Format is Go's panic message as a fmt format, with one %d for each
	// operand of the Check.
	Format   string
	Operands int  // 0, 1 or 2
	Unsigned bool // the first operand prints as unsigned
}

// A Reduction says how the items' results become a total.
type Reduction struct {
	Fields []Field
	Size   int // of a total in memory
	// Combine takes the fields of two totals, the earlier one's first, and
	// returns the fields of their combination. It touches no buffer that the
	// kernel writes and does not depend on the item.
	Combine *Func
	Sum     bool // Combine adds field by field
	// Ordered is set when the bits depend on the order of combination, which is
	// then the tree that package abi describes.
	Ordered bool
	// Ranking is set if a total is the best value, and the rank of the first item that has it.
	Ranking *Ranking
	// Window is the offset of the abi.Window in the argument block, if the kernel has work-groups.
	Window int
}

// A Ranking finds the best of consecutive items with less work than Combine.
type Ranking struct {
	// Follow takes two pairs of a value and its place, an I32, and returns the second, which is the later, only if it is better.
	Follow *Func
	Rank   *Func // returns the item's, which grows by one along X
}

// A Field is one number of a total. It is never Bool: a bool is an I8 of 0 or 1.
type Field struct {
	Type     Type
	Offset   int
	Identity uint64 // the field in the total of no items, which Combine ignores
}

// Extent appends the number of bytes of a buffer that the kernel may touch.
func (k *Kernel) Extent(b *Builder, buffer uint64) *Node {
	if own := k.Buffers[buffer]; own.Space != Global {
		return b.Int(I64, int64(own.Count*own.ElemSize))
	}
	return b.Op(Mul, b.Leaf(k.Reach(buffer), I64, buffer), b.Int(I64, int64(k.Buffers[buffer].ElemSize)))
}

// Reach returns Cap if the kernel may reslice a Global buffer past its length, and otherwise Len.
func (k *Kernel) Reach(buffer uint64) Op {
	if Contains(k.Func.Body, func(n *Node) bool {
		return slices.ContainsFunc(n.Args, func(arg *Node) bool { return arg.Op == Cap && arg.Imm == buffer })
	}) {
		return Cap
	}
	return Len
}

// Apart appends the test that two Global buffers have no byte in common that the kernel may touch.
func (k *Kernel) Apart(b *Builder, first, second uint64) *Node {
	after := func(i, j uint64) *Node {
		return b.Op(LeU, k.Extent(b, j), b.Op(Sub, b.Leaf(Address, I64, i), b.Leaf(Address, I64, j)))
	}
	return b.Op(And, after(first, second), after(second, first))
}
