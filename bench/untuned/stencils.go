package untuned

import "github.com/volley-hpc/volley"

// weno carries a quantity to the right for one step, by Jiang and Shu's fifth-order scheme.
// The input has a margin of three cells on the left and two on the right.
//
//volley:kernel
func weno(it volley.Item, courant float64, u, next []float64) {
	i := it.X + 3
	next[it.X] = u[i] - courant*(rightFace(u, i)-rightFace(u, i-1))
}

// rightFace blends three estimates of the value at a cell's right face, favouring the smooth ones.
func rightFace(u []float64, i int) float64 {
	const epsilon = 1e-6
	a, b, c, d, e := u[i-2], u[i-1], u[i], u[i+1], u[i+2]
	w0 := 0.1 / square(epsilon+13.0/12*square(a-2*b+c)+square(a-4*b+3*c)/4)
	w1 := 0.6 / square(epsilon+13.0/12*square(b-2*c+d)+square(b-d)/4)
	w2 := 0.3 / square(epsilon+13.0/12*square(c-2*d+e)+square(3*c-4*d+e)/4)
	return (w0*(2*a-7*b+11*c) + w1*(5*c+2*d-b) + w2*(2*c+5*d-e)) / (6 * (w0 + w1 + w2))
}

func square(x float64) float64 { return x * x }
