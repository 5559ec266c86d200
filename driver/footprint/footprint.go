// Package footprint says which memory a launch may touch.
//
// The compiler describes each access of a kernel by expressions for its index
// and for the conditions under which it runs. That [Footprint] is plain data.
// At a launch, when scalars and lengths are numbers, an access evaluates to a
// strided [Box], and questions about overlap become questions about boxes.
//
// Every answer errs on the side of "may touch". Nothing here allocates, and no
// cost grows with the range.
package footprint

// A Footprint lists the accesses of one kernel.
type Footprint struct {
	Exprs    []Expr // the first is Unknown
	Accesses []Access
	Lines    []string // of each access, as "file.go:12"
	// ElemSizes are those that the accesses assume, which are of 64-bit machines.
	ElemSizes []int
}

// A Ref is an index into a Footprint's Exprs.
type Ref uint16

// An Access touches Size bytes, at Index*Stride + Offset from the start of a
// buffer, in items for which Guard holds.
type Access struct {
	Buffer               int
	Kind                 Kind
	Index, Guard         Ref
	Stride, Offset, Size int
	// With ToCap the bytes lie within the buffer's capacity. Otherwise they lie
	// within its element number Index, which is below its length.
	ToCap bool
	// Certain marks a Write or an Accumulate that every item makes for which Guard holds,
	// or every item at all if Guard is 0.
	Certain bool
}

// Kind is what an access does.
type Kind uint8

// The kinds of access.
const (
	Read Kind = iota
	Write
	Accumulate
	Atomic // it may write
	AtomicRead
)

// Writes reports whether an access of this kind may change memory.
func (k Kind) Writes() bool { return k != Read && k != AtomicRead }

func (k Kind) isAtomic() bool { return k >= Atomic }

// An Expr is a number or a condition in one item, at one moment. Numbers are
// int64 and wrap. Two Exprs that are alike may still stand for different unknowns.
type Expr struct {
	Op   Op
	A, B Ref
	Imm  int64
}

// Op is what an Expr computes.
type Op uint8

// The operations. A U suffix reads the operands as unsigned.
const (
	Unknown Op = iota // any number; as a condition, one that may hold

	Const  // Imm
	Scalar // number Imm of the launch
	Len    // of buffer Imm
	Cap    // of buffer Imm
	Size   // along axis Imm
	Origin // along axis Imm
	Item   // along axis Imm
	Choice // any number from 0 to Imm
	Trips  // how often a loop has repeated; it repeats only if A, which may refer to this Expr

	Add
	Sub
	Mul
	Div // over zero is 0
	DivU
	Rem // by zero is A
	RemU
	Min
	Max
	BitAnd
	BitOr
	BitXor
	Shl // the count is unsigned, as for Shr and ShrU
	Shr
	ShrU
	Signed   // the low Imm bits of A, sign-extended; Imm is at most 32
	Unsigned // likewise, zero-extended
	Either   // A or B
	When     // B, as an operand of Either that is chosen only if A holds

	// Conditions.

	Eq
	Ne
	Lt
	Le
	LtU
	LeU
	And
	Or
)

var opNames = [...]string{
	"Unknown", "Const", "Scalar", "Len", "Cap", "Size", "Origin", "Item", "Choice", "Trips",
	"Add", "Sub", "Mul", "Div", "DivU", "Rem", "RemU", "Min", "Max", "BitAnd", "BitOr", "BitXor",
	"Shl", "Shr", "ShrU", "Signed", "Unsigned", "Either", "When",
	"Eq", "Ne", "Lt", "Le", "LtU", "LeU", "And", "Or",
}

// String returns the name of the constant.
func (op Op) String() string { return opNames[op] }

// String returns the name of the constant.
func (k Kind) String() string {
	return [...]string{"Read", "Write", "Accumulate", "Atomic", "AtomicRead"}[k]
}

// A Launch holds the numbers that a Footprint depends on.
type Launch struct {
	Origin, Size [3]int
	// Unless Max is zero, only the items from Min up to Max count. Both are counted from Origin.
	Min, Max [3]int
	Scalars  []int64 // integers are sign-extended, whether or not their Go type is signed
	Buffers  []Buffer
}

// A Buffer is a slice or a string. Len and Cap count elements.
type Buffer struct {
	Address            uintptr
	Len, Cap, ElemSize int
}

// bytes returns the size of the buffer's capacity.
func (b *Buffer) bytes() int64 { return int64(max(b.Len, b.Cap)) * int64(b.ElemSize) }

func (b *Buffer) end() uintptr { return b.Address + uintptr(b.bytes()) }

func (b *Buffer) overlaps(other *Buffer) bool {
	return b.Address < other.end() && other.Address < b.end()
}
