package volley

import (
	"fmt"

	"github.com/volley-hpc/volley/internal/abi"
)

// An Item is one point of a launch's range, and a kernel's first parameter.
type Item struct {
	X, Y, Z int // the item's place, the range's origin included
	size    Index
	member  *abi.Member // nil for an item alone in its group, in a range from 0
}

// Size returns the sizes of the item's range. An axis that the range lacks has size 1.
func (it Item) Size() Index { return it.size }

// An Index holds one number for each axis.
type Index struct{ X, Y, Z int }

// set overwrites the first axes and returns their number, or 0 if there are too many.
func (i *Index) set(values []int) uint8 {
	switch len(values) {
	case 3:
		i.Z = values[2]
		fallthrough
	case 2:
		i.Y = values[1]
		fallthrough
	case 1:
		i.X = values[0]
		return uint8(len(values))
	}
	return 0
}

func (i Index) text() string { return fmt.Sprintf("(%d, %d, %d)", i.X, i.Y, i.Z) }

// Best is the total of a reduce=argmin or reduce=argmax kernel: the winning
// value and the first item that returned it.
type Best[T any] struct {
	Value T
	At    Index
}
