// Package other has structs that the kernels' package can name only in part.
package other

// Grid has the name of one of the kernels' own types.
type Grid struct{ Cells []int32 }

type cell int32

// Sealed has a slice of a type that only this package can name.
type Sealed struct{ cells []cell }

// Seal returns a Sealed of one cell.
func Seal(v int32) Sealed { return Sealed{[]cell{cell(v)}} }

// First returns the first cell.
func (s Sealed) First() int32 { return int32(s.cells[0]) }
