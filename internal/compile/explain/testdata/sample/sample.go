// Package sample has a kernel for each thing that a summary can say.
package sample

import (
	"math"
	"sync/atomic"

	"github.com/volley-hpc/volley"
)

//volley:kernel
func patterns(it volley.Item, width int, weights, x []float32, order []int32, points [][3]float32, out, spare []float32, counts []int32) {
	at := order[it.X]
	sum := points[it.X+1][2] + x[2*it.X] + x[at]
	for k := range width {
		sum += weights[k] * x[k*width+it.X]
	}
	out[at] = sum
	counts[at&7]++
}

//volley:kernel
func borders(it volley.Item, edge int32, x, out, first []int32) {
	if it.X == 0 {
		first[0] = edge
		return
	}
	if x[it.X] < 0 {
		panic("negative\tinput")
	}
	out[it.X] = (x[it.X] + x[it.X+1] + x[it.X+2] + x[it.X+3] + x[it.X+4]) / x[it.X-1]
}

//volley:kernel reduce=sum types=int8,float64
func total[T int8 | float64](it volley.Item, x []T) T { return x[it.X] }

//volley:kernel
func tangled(it volley.Item, x, out []float32) {
	h := it.X
	for range 40 {
		h = int(float32(h*h+h)) * int(float64(h))
	}
	out[it.X] = x[h]
}

//volley:kernel
func wave(it volley.Item, x []float64) { x[it.X] = math.Sin(x[it.X]) }

//volley:kernel
func transpose(it volley.Item, a, b *[64][64]float64) { b[it.Y][it.X] = a[it.X][it.Y] }

//volley:kernel group=32
func reverse(it volley.Item, x, count []int32, tile volley.Local[[32]int32]) {
	tile[it.Local().X] = x[it.X]
	it.Barrier()
	x[it.X] = tile[31-it.Local().X] + atomic.AddInt32(&count[it.Group().X], 1)
}
