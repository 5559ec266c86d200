// Package resident holds the kernels and the tests of arrays, queues and placement.
// Between them the kernels have every kind of footprint and of parameter.
package resident

import (
	"image"
	"sync/atomic"

	"github.com/volley-hpc/volley"
)

//go:generate go run github.com/volley-hpc/volley/cmd/volley gen

//volley:kernel
func axpy(it volley.Item, a int32, x, y []int32) {
	y[it.X] += a * x[it.X]
}

//volley:kernel types=int32,float64
func scale[T int32 | float64](it volley.Item, by []T, src, dst []T) {
	dst[it.X] = by[0] * src[it.X]
}

// smooth leaves the border of a grid alone.
//
//volley:kernel
func smooth(it volley.Item, src, dst []int32) {
	w, h := it.Size().X, it.Size().Y
	if i := it.Y*w + it.X; it.X > 0 && it.X < w-1 && it.Y > 0 && it.Y < h-1 {
		dst[i] = (src[i-1]+src[i+1]+src[i-w]+src[i+w])>>2 + 1
	}
}

// rotate has a periodic halo.
//
//volley:kernel
func rotate(it volley.Item, src, dst []int32) {
	n := it.Size().X
	dst[it.X] = src[(it.X+1)%n] - src[(it.X+n-1)%n]
}

//volley:kernel
func transpose(it volley.Item, src, dst []int32) {
	dst[it.X*it.Size().Y+it.Y] = src[it.Y*it.Size().X+it.X]
}

//volley:kernel
func stride(it volley.Item, step int, src, dst []int32) {
	dst[step*it.X] = src[it.X]
}

//volley:kernel
func keepOdd(it volley.Item, src, dst []int32) {
	if v := src[it.X]; v&1 != 0 {
		dst[it.X] = v
	}
}

//volley:kernel
func gather(it volley.Item, index, table, dst []int32) {
	dst[it.X] = table[uint32(index[it.X])%uint32(len(table))]
}

// scatter stores a value that depends only on its place, so that races do not show.
//
//volley:kernel
func scatter(it volley.Item, salt int32, index, dst []int32) {
	i := uint32(index[it.X]) % uint32(len(dst))
	dst[i] = int32(i) ^ salt
}

//volley:kernel
func histogram(it volley.Item, values, bins []int32) {
	bins[uint32(values[it.X])%uint32(len(bins))]++
}

// tickets counts the items that draw an odd number.
//
//volley:kernel reduce=sum
func tickets(it volley.Item, next []int32) int32 {
	return atomic.AddInt32(&next[0], 1) & 1
}

//volley:kernel reduce=sum
func checksum(it volley.Item, x []int32) int32 {
	return x[it.X] * int32(it.X+1)
}

// roots has a total that depends on the order of addition.
//
//volley:kernel reduce=sum
func roots(it volley.Item, x []int32) float32 {
	size := it.Size()
	return float32(x[(it.Z*size.Y+it.Y)*size.X+it.X]) / 7
}

//volley:kernel reduce=argmax
func peak(it volley.Item, x []int32) int32 {
	return x[it.Y*it.Size().X+it.X] & 0xff
}

//volley:kernel reduce=sum along=X
func rowSums(it volley.Item, x []int32) int32 {
	return x[it.Y*it.Size().X+it.X]
}

// mirror reverses each group of elements, and adds them all.
//
//volley:kernel group=8 reduce=sum
func mirror(it volley.Item, tile volley.Local[[8]int32], src, dst []int32) float32 {
	tile[it.Local().X] = src[it.X]
	it.Barrier()
	dst[it.X] = tile[7-it.Local().X]
	return float32(src[it.X]) / 7
}

//volley:kernel
func divide(it volley.Item, by int32, src, dst []int32) {
	dst[it.X] = src[it.X] / by
}

// spin ends only if x holds a multiple of 2.
//
//volley:kernel
func spin(it volley.Item, x []int32) {
	v, steps := x[it.X], int32(0)
	for ; v != 0; steps++ {
		v -= 2
	}
	x[it.X] = steps
}

// churn costs as much as it is told to.
//
//volley:kernel
func churn(it volley.Item, rounds int, x []float32) {
	v := x[it.X]
	for range rounds {
		v = v*0.5 + 1
	}
	x[it.X] = v
}

// measure loads elements of x only as a Go function.
//
//volley:kernel
func measure(it volley.Item, x, dst []int32) {
	dst[it.X] = first(int32(len(x)), x[len(x)-1-it.X])
}

//go:noinline
func first(a, _ int32) int32 { return a }

// A Pair has padding.
type Pair struct {
	Key   int8
	Value float32
}

//volley:kernel
func pairs(it volley.Item, by int8, dst []Pair) {
	dst[it.X] = Pair{int8(it.X) / by, 1}
}

//volley:kernel
func scatterComplex(it volley.Item, index []int32, dst []complex64) {
	dst[index[it.X]] = complex(float32(it.X&1), float32(1-it.X&1))
}

// CSR is a sparse matrix in compressed rows.
type CSR struct {
	Starts, Columns []int32
	Values          Vector[float32]
}

// A Vector has its elements a fixed step apart.
type Vector[T int32 | float32] struct {
	Data []T
	Step int
}

//volley:kernel
func spmv(it volley.Item, m CSR, x, y []float32) {
	var sum float32
	for k := m.Starts[it.X]; k < m.Starts[it.X+1]; k++ {
		sum += m.Values.Data[int(k)*m.Values.Step] * x[m.Columns[k]]
	}
	y[it.X] = sum
}

//volley:kernel
func invert(it volley.Item, picture *image.Gray) {
	i := picture.PixOffset(it.X, it.Y)
	picture.Pix[i] = 255 - picture.Pix[i]
}

var (
	bias    int32
	weights = make([]int32, 256)
	tally   = make([]int32, 4)
)

//volley:kernel
func weigh(it volley.Item, text string, extra *[2]int32, dst []int32) {
	dst[it.X] = weights[text[it.X]] + bias + extra[it.X&1]
}

//volley:kernel
func count(it volley.Item, values []int32) {
	tally[values[it.X]&3]++
}

// blend has a clamped halo along Y and Z.
//
//volley:kernel
func blend(it volley.Item, by int32, src, dst []int32) {
	size := it.Size()
	at := func(y, z int) int { return (min(max(z, 0), size.Z-1)*size.Y+min(max(y, 0), size.Y-1))*size.X + it.X }
	dst[(it.Z*size.Y+it.Y)*size.X+it.X] = (src[at(it.Y-1, it.Z-1)] - src[at(it.Y+1, it.Z+1)] + 1) / by
}

var (
	level  struct{ now [1]int32 }
	levels = level.now[:]
)

// raise reads a variable that it has just written through a slice.
//
//volley:kernel reduce=sum
func raise(volley.Item) int32 {
	levels[0] = 7
	return level.now[0]
}
