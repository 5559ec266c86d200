// Package ir defines the compiler's intermediate form: typed scalar SSA with
// structured control flow, which describes what one item of a launch does.
//
// A body is a list of nodes whose last, and no other, is a terminator. A value
// is visible to the nodes that follow it in its body and to whatever is nested
// in those. It leaves a construct (Block, If, Loop, Each) only as an argument of a
// Break. Leaves, such as constants, belong to no body and are visible everywhere.
//
// Integers carry no sign; operations do. Every operation that yields a value is
// total, and all that can panic in Go is a separate Check. [Eval] and [Machine]
// define the meaning, bit for bit.
package ir

import "slices"

// Type is the type of a value.
type Type uint8

// The types. Void is the type of a node that yields no value.
const (
	Void Type = iota
	Bool
	I8
	I16
	I32
	I64
	F32
	F64
)

var typeNames = [...]string{"void", "bool", "i8", "i16", "i32", "i64", "f32", "f64"}

func (t Type) String() string { return typeNames[t] }

// Size is the number of bytes that a value takes in memory.
func (t Type) Size() int { return [...]int{0, 1, 1, 2, 4, 8, 4, 8}[t] }

// Bits is eight times Size.
func (t Type) Bits() int { return 8 * t.Size() }

// IsInt reports whether t is an integer type.
func (t Type) IsInt() bool { return t >= I8 && t <= I64 }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// IntOfSize returns the integer type of 1, 2, 4 or 8 bytes.
func IntOfSize(size int) Type { return [...]Type{1: I8, 2: I16, 4: I32, 8: I64}[size] }

// Pos is a place in the user's source.
type Pos struct {
	// File is the same on every machine: the package's import path, a slash,
	// and the file's base name.
	File      string
	Line, Col int
}

// A Node is an instruction and the value that it yields.
type Node struct {
	ID   int // grows in order of creation; passes use it to break ties
	Op   Op
	Type Type
	Args []*Node
	// Imm is a constant's bits (see [Eval]), or the number of a scalar, buffer,
	// axis, site, parameter or result.
	Imm uint64
	Pos Pos

	Combine Op   // Accumulate and Atomic: how the element takes the value in
	Safe    bool // Load: in bounds even where control would not reach it
	Rare    bool // If: a hint that Body seldom runs, so that all else should be fast at its expense
	// Contents, unless nil, are the bytes of the constant buffer that a Load reads.
	Contents *string
	// Trips is a hint of how often a Loop repeats, or 0.
	Trips int
	// MostTrips, unless 0, is how often a Loop is promised to repeat at most.
	MostTrips int64

	// Target is the construct that a Break leaves or that a Continue repeats,
	// or that a Param or Result belongs to. A function's Param has none.
	Target          *Node
	Body, Else      []*Node
	Params, Results []*Node
}

// Int returns an integer constant's value, read as signed.
func (n *Node) Int() int64 { return int64(n.Imm) }

// IsConst reports whether n is the integer or boolean constant v.
func (n *Node) IsConst(v int64) bool { return n.Op == Const && !n.Type.IsFloat() && n.Int() == v }

// A Func is a body that ends in the function's only Return, or in Unreachable.
type Func struct {
	Params []*Node
	Body   []*Node
}

// Returned gives the function's results, or nil if it never returns.
func (f *Func) Returned() []*Node { return f.Body[len(f.Body)-1].Args }

// Walk calls visit for each node of body in program order, a construct before
// its contents.
func Walk(body []*Node, visit func(*Node)) {
	for _, n := range body {
		visit(n)
		Walk(n.Body, visit)
		Walk(n.Else, visit)
	}
}

// A Region is a set of nodes.
type Region map[*Node]bool

// RegionOf returns a construct and all within it.
func RegionOf(construct *Node) Region {
	r := Region{}
	Walk([]*Node{construct}, func(n *Node) { r[n] = true })
	return r
}

// Defines reports whether a value is one of the nodes, or a parameter or result of one.
func (r Region) Defines(value *Node) bool { return r[value] || r[value.Target] }

// Count returns the number of nodes in body, nested ones included.
func Count(body []*Node) int {
	count := 0
	Walk(body, func(*Node) { count++ })
	return count
}

// Contains reports whether any node of body, nested ones included, matches.
func Contains(body []*Node, match func(*Node) bool) bool {
	return slices.ContainsFunc(body, func(n *Node) bool {
		return match(n) || Contains(n.Body, match) || Contains(n.Else, match)
	})
}

// ContainsUsually is Contains, less the nodes that run rarely.
func ContainsUsually(body []*Node, match func(*Node) bool) bool {
	return slices.ContainsFunc(body, func(n *Node) bool {
		return match(n) || !n.Rare && ContainsUsually(n.Body, match) || ContainsUsually(n.Else, match)
	})
}

// Breaks returns the Breaks to each construct in body, in program order.
func Breaks(body []*Node) map[*Node][]*Node {
	breaks := map[*Node][]*Node{}
	Walk(body, func(n *Node) {
		if n.Op == Break {
			breaks[n.Target] = append(breaks[n.Target], n)
		}
	})
	return breaks
}

// Uses counts how often each value is an argument in body.
func Uses(body []*Node) map[*Node]int {
	uses := map[*Node]int{}
	Walk(body, func(n *Node) {
		for _, arg := range n.Args {
			uses[arg]++
		}
	})
	return uses
}

// Last returns a body's terminator.
func Last(body []*Node) *Node { return body[len(body)-1] }
