package untuned

import "github.com/volley-hpc/volley"

// fdtd advances the magnetic field on Yee's grid by the curl of the electric field. The grids have n+1 points along each axis.
//
//volley:kernel
func fdtd(it volley.Item, n int, courant float32, ex, ey, ez, hx, hy, hz []float32) {
	row, plane := n+1, (n+1)*(n+1)
	i := it.Z*plane + it.Y*row + it.X
	hx[i] -= courant * ((ez[i+row] - ez[i]) - (ey[i+plane] - ey[i]))
	hy[i] -= courant * ((ex[i+plane] - ex[i]) - (ez[i+1] - ez[i]))
	hz[i] -= courant * ((ey[i+1] - ey[i]) - (ex[i+row] - ex[i]))
}
