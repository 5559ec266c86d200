package conformance

import (
	"math"

	"github.com/volley-hpc/volley"
)

// These kernels have branches and loops that the compiler joins or moves.

//volley:kernel
func quadrantChild(it volley.Item, xs, ys, nodes, children, dst []int32) {
	x, y, node := xs[it.X], ys[it.X], int(nodes[it.X])
	var child int32
	if x < 0 {
		if y < 0 {
			child = children[node+1]
		} else {
			child = children[node+2]
		}
	} else {
		if y < 0 {
			child = children[node+3]
		} else {
			child = children[node+4]
		}
	}
	dst[it.X] = child
}

//volley:kernel
func lookUpThenDivide(it volley.Item, n int, rows, table, dst []int32) {
	var found, shares int32
	for k := range n {
		if j := int(rows[it.X*n+k]); j&1 == 0 {
			found += table[j+1]
		} else {
			found += table[j+2]
		}
	}
	for k := range n {
		shares += 100 / rows[it.X*n+k]
	}
	dst[it.X] = found + shares
}

// divideThenHalve never ends if v is 0, unless it has faulted by then.
//
//volley:kernel
func divideThenHalve(it volley.Item, n int, v int32, rows, dst []int32) {
	var shares, halvings, sum int32
	for k := range n {
		shares += 100 / rows[it.X*n+k]
	}
	for ; v&1 == 0; v >>= 1 {
		halvings++
	}
	for k := range n {
		sum += rows[it.X*n+k]
	}
	dst[it.X] = shares + halvings + sum
}

//volley:kernel
func longestStep(it volley.Item, n int, src, dst []int32) {
	sum := int32(1)
	for k := n; k > 0; k += math.MinInt {
		sum += src[k&7]
	}
	dst[it.X] = sum
}
