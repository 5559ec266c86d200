// Package kernels has a kernel for each way in which a launch can be split, for tests.
package kernels

import (
	"sync/atomic"

	"github.com/volley-hpc/volley"
)

//go:generate go tool volley gen

//volley:kernel
func Axpy(it volley.Item, a int32, x, y []int32) { y[it.X] += a * x[it.X] }

//volley:kernel
func Number(it volley.Item, seed int32, out []int32) {
	out[it.X] = (int32(it.X) + seed) * 40503 >> 7 & 1023
}

//volley:kernel reduce=sum
func Dot(it volley.Item, x, y []int32) float32 { return float32(x[it.X]) * float32(y[it.X]) / 7 }

//volley:kernel reduce=sum
func Count(volley.Item) int64 { return 1 }

// Clamped is a stencil in one axis.
//
//volley:kernel
func Clamped(it volley.Item, dst, src []int32) {
	dst[it.X] = src[max(it.X-2, 0)] + src[min(it.X+3, len(src)-1)]
}

// Periodic is a stencil on a torus.
//
//volley:kernel
func Periodic(it volley.Item, dst, src []int32) {
	w, h := it.Size().X, it.Size().Y
	row := it.Y * w
	dst[row+it.X] = src[(it.Y+h-1)%h*w+it.X] + src[(it.Y+1)%h*w+it.X] - src[row+(it.X+1)%w]
}

// Guarded is a stencil in three axes, which also returns a total.
//
//volley:kernel reduce=sum
func Guarded(it volley.Item, dst, src []int32) float32 {
	n := it.Size()
	i := (it.Z*n.Y+it.Y)*n.X + it.X
	sum := src[i]
	if it.X > 0 {
		sum += src[i-1]
	}
	if it.Y > 0 {
		sum -= src[i-n.X]
	}
	if it.Z > 0 {
		sum += src[i-n.X*n.Y]
	}
	if it.Z < n.Z-1 {
		sum -= src[i+n.X*n.Y]
	}
	dst[i] = sum
	return float32(sum) / 3
}

//volley:kernel
func Transpose(it volley.Item, dst, src []int32) {
	dst[it.X*it.Size().Y+it.Y] = src[it.Y*it.Size().X+it.X]
}

//volley:kernel
func Gather(it volley.Item, dst, src, index []int32) {
	dst[it.X] = src[index[it.X]] // gathers
}

// Scatter writes some elements, each once, if step and len(dst) have no common divisor.
//
//volley:kernel
func Scatter(it volley.Item, step int, dst, src []int32) {
	if src[it.X]&3 != 0 {
		dst[it.X*step%len(dst)] = src[it.X]
	}
}

//volley:kernel
func KeepOdd(it volley.Item, dst, src []int32) {
	if src[it.X]&1 != 0 {
		dst[it.X] = src[it.X]
	}
}

//volley:kernel
func Histogram(it volley.Item, bins, src []int32) { bins[uint32(src[it.X]*977)%uint32(len(bins))]++ }

//volley:kernel reduce=sum along=X
func RowSums(it volley.Item, src []int32) int32 { return src[it.Y*it.Size().X+it.X] }

//volley:kernel reduce=argmax along=X
func RowBest(it volley.Item, src []int32) int32 { return src[it.Y*it.Size().X+it.X] }

// Ticket uses an atomic's result.
//
//volley:kernel
func Ticket(_ volley.Item, next, taken []int32) { taken[atomic.AddInt32(&next[0], 1)-1] = 1 }

// Tally counts by atomics whose results it does not use.
//
//volley:kernel
func Tally(it volley.Item, counts, flags, src []int32) {
	atomic.AddInt32(&counts[uint32(src[it.X])%uint32(len(counts))], 2)
	atomic.OrInt32(&flags[0], src[it.X]<<(it.X&7))
}

// Bump's atomics never meet each other.
//
//volley:kernel
func Bump(it volley.Item, counts []int64) { atomic.AddInt64(&counts[it.X], 1) }

// Pair adds to neighbouring fields, in elements that are no multiple of eight bytes long.
//
//volley:kernel
func Pair(it volley.Item, counts [][3]int32) {
	atomic.AddInt32(&counts[it.X%len(counts)][0], 1)
	atomic.AddInt32(&counts[it.X%len(counts)][1], -2)
}

// Seesaw's result depends on the order of its atomics, though it uses none of theirs.
//
//volley:kernel
func Seesaw(_ volley.Item, level []int32) {
	atomic.AddInt32(&level[0], 1)
	atomic.AndInt32(&level[0], 0xffff)
}

// Spin never ends from one item on, and faults in another.
//
//volley:kernel
func Spin(it volley.Item, from, faulty int, out []int32) {
	if it.X == faulty {
		panic("faulty")
	}
	for it.X >= from && out[it.X] >= 0 {
		out[it.X] = (out[it.X] + 1) & 7
	}
}

// Banded gathers from nearby, as its directive promises.
//
//volley:kernel
//volley:split src=halo(band)
func Banded(it volley.Item, band int, dst, src, index []int32) {
	dst[it.X] = src[index[it.X]]
}

// Churn takes as long as it is told to.
//
//volley:kernel reduce=sum
func Churn(it volley.Item, rounds int) (x uint32) {
	x = uint32(it.X)
	for range rounds {
		x = x*x>>3 + 12345
	}
	return x
}

// Optional tells a nil slice from an empty one.
//
//volley:kernel reduce=sum
func Optional(_ volley.Item, extra []int32) int {
	if extra == nil {
		return -1
	}
	return len(extra)
}

// Ignore passes on elements that nothing uses, which only the Go function loads.
//
//volley:kernel reduce=sum
func Ignore(it volley.Item, src []int32) int { return one(src[it.X]) }

//go:noinline
func one(int32) int { return 1 }
