package untuned

import "github.com/volley-hpc/volley"

// arakawa is the Jacobian of a stream function and a vorticity, in the form that conserves energy and enstrophy.
// The grid has n by n points, h apart, and its edges wrap.
//
//volley:kernel
func arakawa(it volley.Item, n int, h float64, psi, zeta, jacobian []float64) {
	x, east, west := it.X, (it.X+1)%n, (it.X+n-1)%n
	row, north, south := it.Y*n, (it.Y+1)%n*n, (it.Y+n-1)%n*n
	j1 := (psi[row+east]-psi[row+west])*(zeta[north+x]-zeta[south+x]) -
		(psi[north+x]-psi[south+x])*(zeta[row+east]-zeta[row+west])
	j2 := psi[row+east]*(zeta[north+east]-zeta[south+east]) - psi[row+west]*(zeta[north+west]-zeta[south+west]) -
		psi[north+x]*(zeta[north+east]-zeta[north+west]) + psi[south+x]*(zeta[south+east]-zeta[south+west])
	j3 := zeta[north+x]*(psi[north+east]-psi[north+west]) - zeta[south+x]*(psi[south+east]-psi[south+west]) -
		zeta[row+east]*(psi[north+east]-psi[south+east]) + zeta[row+west]*(psi[north+west]-psi[south+west])
	jacobian[row+x] = (j1 + j2 + j3) / (12 * h * h)
}
