package schedule

// An Op is a collective operation.
type Op uint8

// The operations.
const (
	Barrier Op = iota
	Broadcast
	Reduce
	AllReduce
	Scan
	ReduceScatter
	Scatter
	Gather
	AllGather
	AllToAll
	Permute
)

func (op Op) String() string {
	return [...]string{
		"Barrier", "Broadcast", "Reduce", "AllReduce", "Scan", "ReduceScatter",
		"Scatter", "Gather", "AllGather", "AllToAll", "Permute",
	}[op]
}

// A Call is what a table is planned for.
type Call struct {
	Op      Op
	Count   int  // elements in the vector, or in one rank's block
	Unit    int  // bytes in an element
	Root    int  // of Broadcast, Reduce, Scatter and Gather
	Ordered bool // the operation may not commute, so it must combine in the order of the ranks
	InPlace bool // this rank's input to Reduce, AllReduce or Scan is in Dst; ranks may differ in this

	// Counts, unless nil, replaces Count with the size of each rank's block in Scatter, Gather and AllGather.
	// In AllToAll it is what this rank sends to each, and Incoming is what it receives.
	Counts, Incoming []int
	Targets          []int // of Permute: the rank to which each rank sends
}

// Input returns where the call's input of n elements is.
func (c *Call) Input(n int) Span {
	if c.InPlace || c.Op == Broadcast {
		return Span{Dst, 0, n}
	}
	return Span{Src, 0, n}
}

// block returns the number of elements in a rank's block.
func (c *Call) block(rank int) int {
	if c.Counts != nil {
		return c.Counts[rank]
	}
	return c.Count
}
