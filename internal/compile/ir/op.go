package ir

import "math"

// Op is what a node does.
type Op uint8

// The operations. A U suffix reads integers as unsigned.
const (
	Invalid Op = iota

	// Leaves.

	Const   // Imm is the bits
	Arg     // Imm is the scalar
	Len     // Imm is the buffer; in elements
	Cap     // likewise; never of a string
	Address // Imm is the buffer; where it starts, only to tell whether two overlap
	Item    // Imm is the axis; the origin is included
	Size    // Imm is the axis
	Origin  // Imm is the axis
	InGroup // Imm is the axis; the item's place in its work-group
	Group   // Imm is the axis; the work-group's place in the range, from 0
	Param   // of a Loop or a Func
	Result  // of a construct

	// Arithmetic. The arguments have the result's type.

	Add
	Sub
	Mul
	Div  // an integer over zero is 0; the smallest over -1 wraps
	DivU // over zero is 0
	Rem  // by zero is the dividend
	RemU
	MulHi // the upper half of the product
	MulHiU
	Min // as Go's: a NaN wins, and -0 is below +0
	Max
	MinU
	MaxU
	And // also on Bool, as are Or, Xor and Not
	Or
	Xor
	Shl // the count is unsigned; from the type's width on, every bit is shifted out
	Shr
	ShrU
	Not
	Neg
	PopCount
	LeadingZeros // of an I32 or an I64
	Within       // Args[0], which is promised to lie between the constants Args[1] and Args[2] wherever it matters
	Abs          // of a float
	Sqrt
	RsqrtApprox // 1/sqrt of an F32, to 11 bits or more; the bits differ between devices
	Floor
	Ceil
	RoundToZero
	RoundToEven
	FMA // Args[0]*Args[1] + Args[2], rounded once

	// Comparisons yield Bool. With a NaN, only Ne is true.

	Eq
	Ne
	Lt
	Le
	LtU
	LeU

	Select // Args[1] if Args[0], else Args[2]

	// Conversions.

	Trunc // to a narrower integer
	SignExt
	ZeroExt
	IntToFloat
	UintToFloat
	FloatToInt // saturates; a NaN gives 0
	FloatToUint
	FloatToIntInRange // to I32 or I64; any value if the result does not fit; to I32, a NaN gives 0 or the least
	FloatToFloat
	Bitcast // between an integer and a float of one size

	// Memory. Imm is the buffer. Args[0] is an I64 index that counts values of
	// the accessed type, not elements, from the buffer's start. Checks before
	// the access keep it within the buffer's capacity. The type is never Bool.

	Load
	Store // Args[1] is the value
	// Accumulate replaces the element e with Combine(e, Args[1]), or with
	// FMA(Args[1], Args[2], e), as one step among all items.
	Accumulate
	// Atomic is one step among all items, as in package sync/atomic, and yields the
	// element e from before it. By Combine, it changes nothing (Load), stores Args[1]
	// (Store), stores Args[2] if e has the bits of Args[1] (Eq), or stores Combine(e, Args[1]).
	Atomic

	Fence   // orders the item's accesses
	Barrier // waits for the whole work-group, which all reaches it or none

	// Check faults at site Imm unless Args[0]. The other arguments, all I64,
	// are the operands of the message. See also [Retry].
	Check

	// Constructs. Each yields its Results.

	Block
	If   // runs Body if Args[0], else Else
	Loop // Params start as Args
	// Each runs Body for every item of a work-group, in any order or at once. Args
	// are the group's three sizes, as constants, and Params the item's place in it.
	// It has no Results, does not nest, and nothing leaves it but by a Break to it.
	Each

	// Terminators.

	Break       // leaves Target, an enclosing construct, with Args as its Results
	Continue    // repeats Target with Args as its Params; only last in Target's own Body
	Return      // only last in a Func's own Body
	Unreachable // follows a Check that must fail, or a construct that nothing leaves
)

// Retry is the site of a Check that tests a guess. It has no operands, and comes before the
// item's first write. If it fails, the item starts again in code that does without the guess.
const Retry = -1

// IsRetry reports whether n is a Check at the site Retry.
func (n *Node) IsRetry() bool { return n.Op == Check && n.Int() == Retry }

// MakeRetry turns a Check into the test of a guess.
func (n *Node) MakeRetry() { n.Imm, n.Args = Retry&math.MaxUint64, n.Args[:1] }

// typeSet is a set of Types.
type typeSet uint8

const (
	ints    typeSet = 1<<I8 | 1<<I16 | 1<<I32 | 1<<I64
	floats  typeSet = 1<<F32 | 1<<F64
	numbers         = ints | floats
	logical         = ints | 1<<Bool
	values          = numbers | 1<<Bool
)

func (s typeSet) has(t Type) bool { return s&(1<<t) != 0 }

// opInfo describes an operation. The arity and types are those of pure operations.
type opInfo struct {
	name     string
	arity    int
	from, to typeSet // of the last argument, and of a conversion's result
	commutes bool
}

var ops = [...]opInfo{
	Invalid: {name: "invalid"}, Const: {name: "const"}, Arg: {name: "arg"}, Len: {name: "len"},
	Cap: {name: "cap"}, Address: {name: "address"}, Item: {name: "item"}, Size: {name: "size"}, Origin: {name: "origin"},
	InGroup: {name: "ingroup"}, Group: {name: "group"},
	Param: {name: "param"}, Result: {name: "result"},

	Add:          {"add", 2, numbers, 0, true},
	Sub:          {"sub", 2, numbers, 0, false},
	Mul:          {"mul", 2, numbers, 0, true},
	Div:          {"div", 2, numbers, 0, false},
	DivU:         {"divu", 2, ints, 0, false},
	Rem:          {"rem", 2, ints, 0, false},
	RemU:         {"remu", 2, ints, 0, false},
	MulHi:        {"mulhi", 2, ints, 0, true},
	MulHiU:       {"mulhiu", 2, ints, 0, true},
	Min:          {"min", 2, numbers, 0, true},
	Max:          {"max", 2, numbers, 0, true},
	MinU:         {"minu", 2, ints, 0, true},
	MaxU:         {"maxu", 2, ints, 0, true},
	And:          {"and", 2, logical, 0, true},
	Or:           {"or", 2, logical, 0, true},
	Xor:          {"xor", 2, logical, 0, true},
	Shl:          {"shl", 2, ints, 0, false},
	Shr:          {"shr", 2, ints, 0, false},
	ShrU:         {"shru", 2, ints, 0, false},
	Not:          {"not", 1, logical, 0, false},
	Neg:          {"neg", 1, numbers, 0, false},
	PopCount:     {"popcount", 1, ints, 0, false},
	LeadingZeros: {"leadingzeros", 1, 1<<I32 | 1<<I64, 0, false},
	Within:       {"within", 3, ints, 0, false},
	Abs:          {"abs", 1, floats, 0, false},
	Sqrt:         {"sqrt", 1, floats, 0, false},
	RsqrtApprox:  {"rsqrtapprox", 1, 1 << F32, 0, false},
	Floor:        {"floor", 1, floats, 0, false},
	Ceil:         {"ceil", 1, floats, 0, false},
	RoundToZero:  {"roundtozero", 1, floats, 0, false},
	RoundToEven:  {"roundtoeven", 1, floats, 0, false},
	FMA:          {"fma", 3, floats, 0, false},
	Eq:           {"eq", 2, values, 0, true},
	Ne:           {"ne", 2, values, 0, true},
	Lt:           {"lt", 2, numbers, 0, false},
	Le:           {"le", 2, numbers, 0, false},
	LtU:          {"ltu", 2, ints, 0, false},
	LeU:          {"leu", 2, ints, 0, false},
	Select:       {"select", 3, values, 0, false},

	Trunc:             {"trunc", 1, ints, ints, false},
	SignExt:           {"signext", 1, ints, ints, false},
	ZeroExt:           {"zeroext", 1, ints, ints, false},
	IntToFloat:        {"inttofloat", 1, ints, floats, false},
	UintToFloat:       {"uinttofloat", 1, ints, floats, false},
	FloatToInt:        {"floattoint", 1, floats, ints, false},
	FloatToUint:       {"floattouint", 1, floats, ints, false},
	FloatToIntInRange: {"floattointinrange", 1, floats, 1<<I32 | 1<<I64, false},
	FloatToFloat:      {"floattofloat", 1, floats, floats, false},
	Bitcast:           {"bitcast", 1, numbers, numbers, false},

	Load: {name: "load"}, Store: {name: "store"}, Accumulate: {name: "accumulate"}, Check: {name: "check"},
	Atomic: {name: "atomic"}, Fence: {name: "fence"}, Barrier: {name: "barrier"}, Each: {name: "each"},
	Block: {name: "block"}, If: {name: "if"}, Loop: {name: "loop"}, Break: {name: "break"},
	Continue: {name: "continue"}, Return: {name: "return"}, Unreachable: {name: "unreachable"},
}

func (op Op) String() string { return ops[op].name }

// IsLeaf reports whether op names a value that is visible everywhere.
func (op Op) IsLeaf() bool { return op >= Const && op <= Group }

// IsPure reports whether op is a function of its arguments alone.
func (op Op) IsPure() bool { return op >= Add && op <= Bitcast }

// IsCompare reports whether op is a comparison.
func (op Op) IsCompare() bool { return op >= Eq && op <= LeU }

// IsConversion reports whether op is a conversion.
func (op Op) IsConversion() bool { return op >= Trunc && op <= Bitcast }

// IsAccess reports whether op touches a buffer.
func (op Op) IsAccess() bool { return op >= Load && op <= Atomic }

// IsWrite reports whether op may change a buffer.
func (op Op) IsWrite() bool { return op >= Store && op <= Atomic }

// ChangesMemory reports whether a Load may give another value after op than before.
func (op Op) ChangesMemory() bool { return op >= Store && op <= Barrier }

// IsConstruct reports whether op holds a body.
func (op Op) IsConstruct() bool { return op >= Block && op <= Each }

// IsTerminator reports whether op ends a body.
func (op Op) IsTerminator() bool { return op >= Break }

// Commutes reports whether op's two arguments may be swapped.
func (op Op) Commutes() bool { return ops[op].commutes }

// Accessed returns the type that an access moves.
func (n *Node) Accessed() Type {
	if n.Type != Void {
		return n.Type
	}
	return n.Args[1].Type
}

// WithElement orders the arguments of an accumulation's operation.
func WithElement[T any](op Op, element T, taken []T) []T {
	if op == FMA {
		return append(taken, element)
	}
	return []T{element, taken[0]}
}
