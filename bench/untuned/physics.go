package untuned

import "github.com/volley-hpc/volley"

// grayScott is one step of two chemicals that react and diffuse, on a square whose edges wrap.
//
//volley:kernel
func grayScott(it volley.Item, n int, feed, kill float32, u, v, nextU, nextV []float32) {
	x, y := it.X, it.Y
	left, right, up, down := (x+n-1)%n, (x+1)%n, (y+n-1)%n, (y+1)%n
	i := y*n + x
	laplacian := func(f []float32) float32 {
		return f[y*n+left] + f[y*n+right] + f[up*n+x] + f[down*n+x] - 4*f[i]
	}
	reaction := u[i] * v[i] * v[i]
	nextU[i] = u[i] + 0.16*laplacian(u) - reaction + feed*(1-u[i])
	nextV[i] = v[i] + 0.08*laplacian(v) + reaction - (feed+kill)*v[i]
}

type particle struct{ X, Y, Charge float64 }

// deposit shares each particle's charge among the corners of its cell, in a grid of n by n cells.
//
//volley:kernel
func deposit(it volley.Item, n int, particles []particle, density []float64) {
	p := particles[it.X]
	x, y := int(p.X), int(p.Y)
	fx, fy := p.X-float64(x), p.Y-float64(y)
	i := y*(n+1) + x
	density[i] += p.Charge * (1 - fx) * (1 - fy)
	density[i+1] += p.Charge * fx * (1 - fy)
	density[i+n+1] += p.Charge * (1 - fx) * fy
	density[i+n+2] += p.Charge * fx * fy
}

// fir filters a signal with a finite impulse response.
//
//volley:kernel
func fir(it volley.Item, length int, taps, signal, out []float32) {
	var sum float32
	for k := range length {
		sum += taps[k] * signal[it.X+k]
	}
	out[it.X] = sum
}
