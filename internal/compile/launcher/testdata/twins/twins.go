// Package twins has struct parameters of every shape, and uses their twins before they exist.
package twins

import (
	"image"

	"github.com/volley-hpc/volley"

	"example.com/user/twins/other"
)

type (
	row  []int32
	Grid struct {
		Cells row
		image.Point
		Names []string
		_     int
	}
	layered struct {
		Grid
		planes [2][]int32
		table  [100]int32
	}
	box[T any] struct{ content T }

	// takenArrays is the user's own.
	takenArrays int
	taken       struct{ x []int32 }

	// A Solver cannot be checked until gen has run.
	Solver struct{ grid GridArrays }
)

//volley:kernel reduce=sum
func all(it volley.Item, r row, l *layered, b box[Grid], o other.Grid, anonymous struct{ x []int32 }, t taken, s other.Sealed) int32 {
	i := it.X
	return r[i] + l.Cells[i] + int32(l.X) + l.planes[1][i] + l.table[i+50] + b.content.Cells[i] + o.Cells[i] + anonymous.x[i] + t.x[i] + s.First()
}

//volley:kernel reduce=sum
func isNil(it volley.Item, x []int32) int {
	if x == nil {
		return 1
	}
	return 0
}

// Sum enqueues a launch in which each slice adds one decimal digit.
func (s Solver) Sum(q *volley.Queue) volley.Future[int32] {
	one := func(v int32) *volley.Array[int32] { return volley.ArrayOf([]int32{v}) }
	s.grid.Cells, s.grid.X = one(10), 100
	l := &layeredArrays{Grid: s.grid, planes: [2]*volley.Array[int32]{1: one(1e3)}, table: [100]int32{50: 1e4}}
	return allKernel.Enqueue(q, volley.Over(1), one(1), l, boxGridArrays{GridArrays{Cells: one(1e5)}}, GridArrays2{one(1e6)},
		struct{ x *volley.Array[int32] }{one(1e7)}, takenArrays2{one(1e8)}, other.Seal(1e9))
}
