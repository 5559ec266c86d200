// seed 1, axes 2, portable false

package main

import "github.com/volley-hpc/volley"

//volley:kernel
func sample(it volley.Item, w, n int, panelFloat32, outFloat32 []float32) {
	var sum float32
	for k := range min(n, 9) {
		sum += panelFloat32[it.Y*9+k] * panelFloat32[k*w+it.X]
	}
	outFloat32[it.Y*w+it.X] = sum
}
