// Package spread plans the commands of a cluster, without doing any I/O.
//
// One [Planner], on rank 0, knows which ranks hold each byte of each [Array]. It turns
// a command into a [Plan], which has a [Row] for each rank: what to send and receive,
// and which items to run. Both ends of a transfer find it in their rows, so nothing is
// ever asked for. Splits and tables are those of package region.
//
// Ranks are numbered in the order of the split.
package spread

import (
	"fmt"
	"strings"

	"github.com/volley-hpc/volley/driver"
	"github.com/volley-hpc/volley/internal/region"
)

// A Plan is one command, for all ranks. It names arrays by their slots, which are
// places in a list that goes with the command, so it can serve again for other arrays.
type Plan struct {
	Rows []Row
	Job  *Job // nil unless it is a launch
	// Local is set if only rank 0 has anything to do.
	Local bool

	after []*layout // of each slot's array
}

// A Job is what all ranks know of a launch, less its scalars.
type Job struct {
	Kernel       string
	Origin, Size [3]int
	Grain        driver.Grain
	Buffers      []Buffer
	// Gathered is set if the totals of a reduction go to rank 0. Those along X are
	// otherwise finished by each rank, into the bytes that it owns.
	Gathered bool
}

// A Buffer says where a kernel's buffer lies. Its Array is a slot.
type Buffer struct {
	region.Operand
	Len, Cap int
}

// A Row is what one rank does, in the order of the fields.
type Row struct {
	Claims []region.Set // the bytes of each slot that need memory
	Zeros  []Piece
	Before []Round
	Clears []Clear
	// Watches are copied before the items run, so that their changes can be found.
	Watches []Watch
	// Part is the rank's items. Those of Interior need nothing from the last round of
	// Before, and so run during it; Edges are the rest.
	Part, Interior driver.Box
	Edges          []driver.Box
	// Own is the rank's part of what the command fills, loads, saves or reduces into.
	Own   Piece
	After []Round
}

// Claim returns the claims on a slot.
func (r *Row) Claim(slot int) region.Set {
	if slot < len(r.Claims) {
		return r.Claims[slot]
	}
	return nil
}

// A Piece is some bytes of the array in a slot.
type Piece struct {
	Slot int
	Set  region.Set
}

// A Clear fills a piece with the identity of a buffer's accumulation.
type Clear struct {
	Piece
	Buffer int
}

// A Watch is a piece of which only the data can tell what is written.
type Watch struct {
	Piece
	Cells  region.Cells
	Offset int64 // of an element
}

// A Round is moves that may all be under way at once. Between two ranks, the nth
// send meets the nth receive.
type Round []Move

// A Move takes bytes from one rank to another, or to another array of the same rank.
type Move struct {
	Op       Op
	From, To int
	Piece    // at the source
	// The bytes land in slot Into, moved by Shift.
	Into   int
	Shift  int64
	Buffer int // whose accumulation a Merge is
}

// An Op is how moved bytes meet those that are there.
type Op uint8

// The operations.
const (
	Replace Op = iota
	Merge      // as the buffer accumulates
	Patch      // only the watched cells that changed travel
)

func (op Op) String() string { return [...]string{"copy", "merge", "patch"}[op] }

// Target returns where the move's bytes land.
func (m *Move) Target() Piece { return Piece{m.Into, m.Set.Shift(m.Shift)} }

// Bytes returns the most data that the plan sends between ranks.
func (p *Plan) Bytes() (total int64) {
	for rank, row := range p.Rows {
		for _, rounds := range [][]Round{row.Before, row.After} {
			for _, round := range rounds {
				for _, m := range round {
					if m.From == rank && m.To != rank {
						total += m.Set.Size()
					}
				}
			}
		}
	}
	return total
}

func (p *Plan) String() string {
	var text strings.Builder
	for rank, row := range p.Rows {
		receipts := func(rounds []Round) {
			for _, round := range rounds {
				for _, m := range round {
					if m.To == rank {
						fmt.Fprintf(&text, "%d: %v %v of slot %d from %d\n", rank, m.Op, m.Set, m.Slot, m.From)
					}
				}
			}
		}
		receipts(row.Before)
		if row.Part.Items() > 0 {
			fmt.Fprintf(&text, "%d: run %v to %v\n", rank, row.Part.Min, row.Part.Max)
		}
		receipts(row.After)
	}
	return text.String()
}
