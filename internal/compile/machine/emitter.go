package machine

import "github.com/volley-hpc/volley/internal/compile/ir"

// A Shape is what one register holds: a scalar, or some lanes from its low end.
// The rest of the register is undefined, as are a scalar integer's upper bits.
// A scalar Bool is 0 or 1 in its lowest byte.
type Shape struct {
	Type  ir.Type
	Lanes int // 0 for a scalar
	// Mask is set for one truth value in each lane, suited to lanes of Type's size.
	Mask bool
}

// Scalar returns the shape of one value of type t.
func Scalar(t ir.Type) Shape { return Shape{Type: t} }

// Bytes is the size of the lanes together.
func (s Shape) Bytes() int { return s.Type.Size() * max(s.Lanes, 1) }

// AsMask returns the shape of the masks that go with s.
func (s Shape) AsMask() Shape { return Shape{ir.IntOfSize(s.Type.Size()), s.Lanes, true} }

// Operations that an Emitter has beyond the IR's.
const (
	AndNot ir.Op = iota + 128 // a &^ b, on masks
	// Lesser is a if a < b and else b, on floats, even with a NaN; Greater likewise.
	Lesser
	Greater
	MulWide     // I64 lanes whose values fit int32
	MulWideU    // I64 lanes whose values fit uint32
	MulAddPairs // I16 lanes in, and I32 lanes out: each is the sum of two neighbours' products
	MulAddBytes // unsigned and signed I8 lanes in, and I32 lanes out: each is the sum of four products
	SumBytes    // unsigned I8 lanes in, and I64 lanes out: each is the sum of eight
	LowestBit   // the number of a scalar's lowest set bit
	ClearLowest // a scalar without its lowest set bit
	Rotate      // to the left, by a constant
	SwapBytes   // a scalar I64 with its bytes in reverse order
	// The rest are only for asking whether a target Supports them for a type: the
	// methods of these names, and loads and stores with a mask.
	Logic
	Gather
	Scatter
	Masked
	Lookup
	LookupPair
	Streaming
	Compress
	// Merging is set if arithmetic can leave some lanes as they were, so that a Select after it costs nothing.
	Merging
	// Widening is set if one instruction can extend lanes as it loads them, or change
	// their size more than twofold.
	Widening
)

// An Extent is what a shuffle works on: a whole register, or each of its pieces of PieceBytes apart.
type Extent bool

// The extents.
const (
	Whole Extent = false
	Piece Extent = true
)

// PieceBytes is the size of the parts of a register within which shuffles are cheapest.
const PieceBytes = 16

// An Address is Base + Index*Scale + Offset. With no Base, it is within the
// function's scratch memory.
type Address struct {
	Base, Index Reg
	Scale       int
	Offset      int
}

// Plus returns the address some bytes further on.
func (a Address) Plus(bytes int) Address {
	a.Offset += bytes
	return a
}

// A Target is an instruction set.
type Target interface {
	Name() string
	VectorBytes() int
	Registers() [Classes]int
	// Supports reports whether the Emitter has op for values of type t. For a
	// conversion between integers and floats, t is the integer type.
	Supports(op ir.Op, t ir.Type, vector bool) bool
	NewEmitter(*Builder) Emitter
}

// An Emitter appends instructions to a Builder. A zero mask means every lane.
// Masked accesses touch no memory for lanes that are off.
type Emitter interface {
	Kind(Shape) Kind
	// Const has the bits in every lane. For a mask they are 0 or 1.
	Const(s Shape, bits uint64) Reg
	Table(s Shape, lanes []uint64) Reg
	// Input reads a scalar that does not change while the entry runs.
	Input(t ir.Type, at Input) Reg
	// InputPointer reads a pointer, and Advance makes others from it.
	InputPointer(at Input) Reg
	Advance(pointer, index Reg, scale int) Reg

	Op(op ir.Op, s Shape, args ...Reg) Reg
	// Logic is any bitwise function of three vectors. Bit 4a+2b+c of table is its value.
	Logic(s Shape, table uint8, a, b, c Reg) Reg
	Compare(op ir.Op, s Shape, a, b Reg) Reg
	Select(s Shape, cond, a, b Reg) Reg
	// Convert keeps the number of lanes. Masks change size by SignExt and Trunc.
	Convert(op ir.Op, to, from Shape, a Reg) Reg

	Broadcast(s Shape, scalar Reg) Reg
	// Part returns the given number of lanes, from first, which is a multiple of it.
	Part(s Shape, a Reg, first, lanes int) Reg
	// Join returns the lanes of low, then those of high.
	Join(half Shape, low, high Reg) Reg
	// Swap exchanges each lane i with lane i^distance, a power of two.
	Swap(s Shape, a Reg, distance int) Reg
	// Slide returns the lanes of low from the given one, and then those of high. The registers are full.
	Slide(s Shape, low, high Reg, first int) Reg
	// Permute fills lane i of a full register of 32- or 64-bit lanes from lane
	// from[i] of a. Where that is negative it takes lane i of rest, if there is one.
	Permute(s Shape, a Reg, from []int, rest Reg) Reg
	// Unzip returns the even or the odd lanes of a and then of b. Zip returns the lower or the upper
	// half of a's and b's lanes taken in turn. The registers are full.
	Unzip(s Shape, a, b Reg, odd bool, over Extent) Reg
	Zip(s Shape, a, b Reg, upper bool, over Extent) Reg
	// Pack fills a register of 8- or 16-bit lanes from the signed lanes, twice as wide, of a and then of b. It saturates.
	Pack(s Shape, a, b Reg, unsigned bool) Reg
	// Lookup gives each lane of a full register the lane of low that its index names, counting on
	// into high if there is one, and then round again. Only bytes can be looked up within each Piece;
	// they then do not go round. Over the Whole register they need LookupPair.
	Lookup(s Shape, low, high, index Reg, over Extent) Reg
	// Compress moves the 32- or 64-bit lanes of a mask to the start of a register, or with back, from there to them.
	Compress(s Shape, a, mask Reg, back bool) Reg
	FirstLane(s Shape, a Reg) Reg
	// MaskBits returns an I64 with a bit for each lane. The mask's Type is not I16.
	MaskBits(s Shape, mask Reg) Reg

	Load(s Shape, at Address, mask Reg) Reg
	LoadExtended(op ir.Op, to Shape, from ir.Type, at Address) Reg
	LoadBroadcast(s Shape, at Address) Reg
	Store(s Shape, at Address, value, mask Reg)
	// StoreIf stores a scalar if cond has the value when, and otherwise stores it through the pointer sink. It takes no branch.
	StoreIf(t ir.Type, at Address, value, cond Reg, when bool, sink Reg)
	// LoadPieces and StorePieces take an address for each Piece of a full register.
	LoadPieces(s Shape, at []Address) Reg
	StorePieces(s Shape, at []Address, value Reg)
	// LoadLanes and StoreLanes move each lane of a full register of 32- or 64-bit lanes by itself. They ask for the addresses in order.
	LoadLanes(s Shape, at func(lane int) Address) Reg
	StoreLanes(s Shape, at func(lane int) Address, value Reg)
	// Stream stores a full register at an aligned address, past the caches. A Fence must follow in time.
	Stream(s Shape, at Address, value Reg)
	// Prefetch asks for a line in the second-level cache, at any address, and never faults.
	Prefetch(at Address)
	// Gather and Scatter take a vector of I32 or I64 as at.Index.
	Gather(s Shape, at Address, index ir.Type, mask Reg) Reg
	Scatter(s Shape, at Address, index ir.Type, value, mask Reg)
	// AddTo adds a scalar integer to memory.
	AddTo(t ir.Type, at Address, value Reg)
	// LoadAtomically, AddAtomically and SwapOrBranch take scalar integers, and are
	// sequentially consistent. The first two return what was there.
	LoadAtomically(t ir.Type, at Address) Reg
	AddAtomically(t ir.Type, at Address, value Reg) Reg
	// SwapOrBranch replaces old by value, or branches if memory does not hold old.
	SwapOrBranch(t ir.Type, at Address, old, value Reg, failed Label)
	Fence()

	// Branch goes to the label if the scalar Bool has the value when.
	Branch(cond Reg, when bool, to Label)
	// BranchAny goes to the label if the truth of "some lane is on" is when.
	BranchAny(s Shape, mask Reg, when bool, to Label)
	// Spend lowers the budget, and goes to the label unless it has run out.
	Spend(budget Var, amount int, to Label)
	// Return ends the entry with a status.
	Return(status Reg)
}
