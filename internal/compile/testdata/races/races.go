// Package races holds kernels that are refused where a comment says so, and others that only look racy.
package races

import (
	"sync/atomic"

	"github.com/volley-hpc/volley"
)

//volley:kernel
func previous(it volley.Item, a []int32) {
	a[it.X] = a[it.X-1] + 1 // want a neighbour's element
}

//volley:kernel
func guarded(it volley.Item, a []float32) {
	if i := it.X; i > 0 && i < len(a)-1 {
		a[i] = (a[i-1] + a[i+1]) / 2 // want a neighbour's element
	}
}

//volley:kernel
func added(it volley.Item, a []int64) {
	a[it.X+1] += a[it.X] // want a neighbour's element
}

//volley:kernel
func clamped(it volley.Item, a []byte) {
	a[it.X] = a[max(it.X-1, 0)] // want a neighbour's element
}

//volley:kernel
func periodic(it volley.Item, a []byte) {
	a[it.X] = a[(it.X+1)%len(a)] // want a neighbour's element
}

//volley:kernel
func above(it volley.Item, w int, u []float64) {
	if it.Y == 0 {
		return
	}
	u[it.Y*w+it.X] = u[(it.Y-1)*w+it.X] // want a neighbour's element
}

//volley:kernel
func horner(it volley.Item, x, s []float32) {
	s[0] = s[0]*2 + x[it.X] // want this one element
}

//volley:kernel
func greatest(it volley.Item, x, m []float32) {
	if x[it.X] > m[0] {
		m[0] = x[it.X] // want this one element
	}
}

//volley:kernel
func filter(it volley.Item, a, n, kept []int32) {
	if it.X < len(a) && a[it.X] > 0 {
		kept[n[0]] = a[it.X]
		n[0]++ // want this one element
	}
}

//volley:kernel
func chosenItem(it volley.Item, owner []int, n []int32) {
	if owner[0] == it.X {
		n[0] = n[0]/2 + 1
	}
}

//volley:kernel
func counting(it volley.Item, a, count []int32) {
	atomic.AddInt32(&count[0], 1)
	a[it.X] = a[it.X-1] // want a neighbour's element
}

//volley:kernel
func accumulated(it volley.Item, x, s []float32) {
	s[0] += x[it.X]
	s[1] = max(s[1], x[it.X])
}

//volley:kernel
func oddFromEven(it volley.Item, a []int32) {
	a[2*it.X+1] = a[2*it.X]
}

//volley:kernel
func redBlack(it volley.Item, colour, w int, u []float32) {
	if i := it.Y*w + it.X; (it.X+it.Y)%2 == colour {
		u[i] = u[i-1] + u[i+1] + u[i-w] + u[i+w]
	}
}

//volley:kernel
func halves(it volley.Item, half int, a []int32) {
	a[it.X] += a[it.X+half]
}

//volley:kernel
func firstOnly(it volley.Item, a []int32) {
	if it.X < 1 {
		a[it.X] = a[it.X+1]
	}
}

//volley:kernel
func ownRow(it volley.Item, n int, a []int32) {
	for k := 1; k < n; k++ {
		a[it.X*n+k] += a[it.X*n+k-1]
	}
}

//volley:kernel
func gridStride(it volley.Item, a []float32) {
	for k := it.X; k < len(a); k += 64 {
		a[k] = a[k]*2 + 1
	}
}

//volley:kernel
func oneWins(it volley.Item, a []int) {
	a[0] = it.X
}
