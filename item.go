package volley

// An Item is one point of a launch's range, and a kernel's first parameter.
type Item struct {
	X, Y, Z int // the item's place, the range's origin included
	size    Index
}

// Size returns the sizes of the item's range. An axis that the range lacks has size 1.
func (it Item) Size() Index { return it.size }

// An Index holds one number for each axis.
type Index struct{ X, Y, Z int }

// Best is the total of a reduce=argmin or reduce=argmax kernel: the winning
// value and the first item that returned it.
type Best[T any] struct {
	Value T
	At    Index
}
