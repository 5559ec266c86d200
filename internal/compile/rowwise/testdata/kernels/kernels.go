// Package kernels marks each line at which a kernel is refused with a want comment.
package kernels

import "github.com/volley-hpc/volley"

var table = []float32{1, 2, 3}

//volley:kernel
func saxpy(it volley.Item, a float32, x, y []float32) {
	y[it.X] += a * x[it.X]
}

//volley:kernel
func parts(it volley.Item, x, sum []float32, z []complex64, v [][5]float32, n int) {
	if it.X >= len(x) {
		return
	}
	sum[it.X] = 0
	for i := range n {
		sum[it.X] += v[it.X][i]
	}
	p := &z[it.X]
	*p *= complex(x[it.X], 1)
}

//volley:kernel
func branches(it volley.Item, k []int, both, one, out []float32) {
	if k[it.X] > 0 {
		both[it.X], one[it.X] = table[k[it.X]], 2
	} else {
		both[it.X] = 3
	}
	out[it.X] = both[it.X] + one[it.X]
}

//volley:kernel
func neighbour(it volley.Item, x, y []float32) {
	y[it.X] = x[it.X+1] // want it.X is used
}

//volley:kernel
func number(it volley.Item, y []int) {
	y[it.X] = it.X * 2 // want it.X is used
}

//volley:kernel reduce=sum
func total(it volley.Item) int { // want it.X is used
	return it.X
}

//volley:kernel reduce=argmin
func lowest(it volley.Item, x []float32) float32 {
	if x[it.X] < 0 {
		return 0
	}
	return x[it.X]
}

//volley:kernel reduce=argmin
func earliest(it volley.Item, x []float32) float32 {
	return x[it.X] + float32(it.X) // want it.X is used
}

//volley:kernel
func gather(it volley.Item, k []int, x, y []float32) {
	y[it.X] = x[k[it.X]] // want x is indexed by something other
}

//volley:kernel
func first(it volley.Item, x, y []float32) {
	y[it.X] = x[0] // want x is indexed by something other
}

//volley:kernel
func shifted(it volley.Item, z, w []complex64) {
	w[it.X] = z[1:][it.X] // want length of z
}

//volley:kernel
func pairs(it volley.Item, x, y []float32) {
	y[it.X] = x[2*it.X] // want it.X is used
}

//volley:kernel
func mean(it volley.Item, x, y []float32) {
	y[it.X] = x[it.X] / float32(len(x)) // want length of x
}

//volley:kernel
func share(it volley.Item, y []float32) {
	y[it.X] = 1 / float32(it.Size().X) // want size of the range
}

//volley:kernel
func variable(it volley.Item, y []float32) {
	y[it.X] = table[it.X] // want it.X is used
}

//volley:kernel
func limited(it volley.Item, y []float32, n int) {
	if it.X < n { // want it.X is used
		y[it.X] = 1
	}
}

//volley:kernel group=4
func grouped(it volley.Item, y []float32) { // want work-groups
	y[it.X] = 1
}
