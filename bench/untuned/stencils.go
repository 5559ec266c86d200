package untuned

import (
	"math"

	"github.com/volley-hpc/volley"
)

// ising is half a Metropolis sweep of a magnet whose edges wrap: the spins on one colour of a chessboard may flip.
// A spin is 1 or -1, and has a random number from 0 to 1. Beta is the inverse of the temperature.
//
//volley:kernel
func ising(it volley.Item, n, colour int, beta float32, random []float32, spins, next []int8) {
	x, y := it.X, it.Y
	spin := spins[y*n+x]
	if (x+y)%2 == colour {
		around := spins[y*n+(x+1)%n] + spins[y*n+(x+n-1)%n] + spins[(y+1)%n*n+x] + spins[(y+n-1)%n*n+x]
		cost := 2 * float32(spin*around)
		if cost <= 0 || random[y*n+x] < float32(math.Exp(float64(-beta*cost))) {
			spin = -spin
		}
	}
	next[y*n+x] = spin
}
