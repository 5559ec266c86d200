package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

// jacobi is one sweep of a seven-point stencil over the inside of a cube.
//
//volley:kernel
func jacobi(it volley.Item, n int, u, next []float32) {
	if it.X == 0 || it.Y == 0 || it.Z == 0 || it.X == n-1 || it.Y == n-1 || it.Z == n-1 {
		return
	}
	i := (it.Z*n+it.Y)*n + it.X
	next[i] = (u[i-1] + u[i+1] + u[i-n] + u[i+n] + u[i-n*n] + u[i+n*n]) / 6
}

// life is one generation of Conway's game on a torus.
//
//volley:kernel
func life(it volley.Item, n int, cells, next []uint8) {
	neighbours := 0
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			if dx != 0 || dy != 0 {
				neighbours += int(cells[(it.Y+dy+n)%n*n+(it.X+dx+n)%n])
			}
		}
	}
	i := it.Y*n + it.X
	if neighbours == 3 || neighbours == 2 && cells[i] == 1 {
		next[i] = 1
	} else {
		next[i] = 0
	}
}

// wave is one step of the wave equation, to fourth order in space. The grids have a margin of two cells around n by n.
//
//volley:kernel
func wave(it volley.Item, n int, speed, before, now, next []float32) {
	w := n + 4
	i := (it.Y+2)*w + it.X + 2
	near := now[i-1] + now[i+1] + now[i-w] + now[i+w]
	far := now[i-2] + now[i+2] + now[i-2*w] + now[i+2*w]
	next[i] = 2*now[i] - before[i] + speed[i]*(4.0/3*near-far*(1.0/12)-5*now[i])
}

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

// directions are those of the D2Q9 lattice.
var directions = [9]struct {
	X, Y, Opposite int
	Weight         float32
}{
	{0, 0, 0, 4.0 / 9},
	{1, 0, 3, 1.0 / 9}, {0, 1, 4, 1.0 / 9}, {-1, 0, 1, 1.0 / 9}, {0, -1, 2, 1.0 / 9},
	{1, 1, 7, 1.0 / 36}, {-1, 1, 8, 1.0 / 36}, {-1, -1, 5, 1.0 / 36}, {1, -1, 6, 1.0 / 36},
}

// boltzmann is one step of a lattice Boltzmann fluid around obstacles. Each direction has a plane, with a margin of one cell around n by n.
//
//volley:kernel
func boltzmann(it volley.Item, n int, omega float32, solid []bool, now, next []float32) {
	w := n + 2
	cell, plane := (it.Y+1)*w+it.X+1, w*w
	var f [9]float32
	var density, ux, uy float32
	for k, d := range directions {
		f[k] = now[k*plane+cell-d.Y*w-d.X]
		density += f[k]
		ux += float32(d.X) * f[k]
		uy += float32(d.Y) * f[k]
	}
	ux, uy = ux/density, uy/density
	for k, d := range directions {
		if solid[cell] {
			next[k*plane+cell] = f[d.Opposite]
			continue
		}
		along := float32(d.X)*ux + float32(d.Y)*uy
		equilibrium := d.Weight * density * (1 + 3*along + 4.5*along*along - 1.5*(ux*ux+uy*uy))
		next[k*plane+cell] = f[k] + omega*(equilibrium-f[k])
	}
}

// redBlack over-relaxes the cells of one colour of a chequerboard, in place, for Poisson's equation.
// The grid has a margin of one cell around n by n, and X counts a row's cells of that colour.
//
//volley:kernel
func redBlack(it volley.Item, n, colour int, omega float64, source, u []float64) {
	w := n + 2
	x, y := 1+2*it.X+(it.Y+colour)%2, 1+it.Y
	i := y*w + x
	u[i] += omega * ((u[i-1]+u[i+1]+u[i-w]+u[i+w]-source[i])/4 - u[i])
}

const gravity = 9.81

// shallowWater takes a Lax-Friedrichs step of depth h and momenta hu and hv. The ratio is the time step over the cell's side.
// The grids have a margin of one cell around n by n.
//
//volley:kernel
func shallowWater(it volley.Item, n int, ratio float32, h, hu, hv, nextH, nextHU, nextHV []float32) {
	i := (it.Y+1)*(n+2) + it.X + 1
	west, east, south, north := i-1, i+1, i-(n+2), i+(n+2)
	mean := func(f []float32) float32 { return (f[west] + f[east] + f[south] + f[north]) / 4 }
	along := func(m []float32, j int) float32 { return m[j]*m[j]/h[j] + gravity/2*h[j]*h[j] }
	across := func(j int) float32 { return hu[j] * hv[j] / h[j] }
	nextH[i] = mean(h) - ratio/2*(hu[east]-hu[west]+hv[north]-hv[south])
	nextHU[i] = mean(hu) - ratio/2*(along(hu, east)-along(hu, west)+across(north)-across(south))
	nextHV[i] = mean(hv) - ratio/2*(across(east)-across(west)+along(hv, north)-along(hv, south))
}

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

// eikonal lowers the time at which a front reaches each cell, by Godunov's upwind scheme. The costs are the times to cross the cells.
// The grids have a margin of one cell around n by n.
//
//volley:kernel
func eikonal(it volley.Item, n int, costs, times, next []float32) {
	width := n + 2
	i := (it.Y+1)*width + it.X + 1
	a, b, cost := min(times[i-1], times[i+1]), min(times[i-width], times[i+width]), costs[i]
	arrival := min(a, b) + cost
	if arrival > max(a, b) {
		arrival = (a + b + sqrt(2*cost*cost-(a-b)*(a-b))) / 2
	}
	next[i] = min(times[i], arrival)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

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

// coarsen is multigrid's restriction by full weighting, from a cube of 2n+1 points along each axis to one of n.
//
//volley:kernel
func coarsen(it volley.Item, n int, fine, coarse []float64) {
	weights := [3]float64{0.25, 0.5, 0.25}
	side := 2*n + 1
	var sum float64
	for dz := range 3 {
		for dy := range 3 {
			for dx := range 3 {
				sum += weights[dz] * weights[dy] * weights[dx] * fine[((2*it.Z+dz)*side+2*it.Y+dy)*side+2*it.X+dx]
			}
		}
	}
	coarse[(it.Z*n+it.Y)*n+it.X] = sum
}

// cahnHilliard is one step of a mixture that separates into two phases. The grids have a margin of two cells around n by n.
//
//volley:kernel
func cahnHilliard(it volley.Item, n int, dt, kappa float64, now, next []float64) {
	w := n + 4
	i := (it.Y+2)*w + it.X + 2
	around := potential(now, i-1, w, kappa) + potential(now, i+1, w, kappa) + potential(now, i-w, w, kappa) + potential(now, i+w, w, kappa)
	next[i] = now[i] + dt*(around-4*potential(now, i, w, kappa))
}

// potential is the chemical potential of cell i, in a grid of width w.
func potential(c []float64, i, w int, kappa float64) float64 {
	laplacian := c[i-1] + c[i+1] + c[i-w] + c[i+w] - 4*c[i]
	return c[i]*c[i]*c[i] - c[i] - kappa*laplacian
}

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

// smagorinsky is the eddy viscosity of a large-eddy simulation, from the rate of strain.
// The grid has n by n by n points, h apart, and the velocities have a margin of one point.
//
//volley:kernel
func smagorinsky(it volley.Item, n int, h float64, u, v, w, viscosity []float64) {
	const coefficient = 0.17
	row, plane := n+2, (n+2)*(n+2)
	i := (it.Z+1)*plane + (it.Y+1)*row + it.X + 1
	slope := func(f []float64, step int) float64 { return (f[i+step] - f[i-step]) / (2 * h) }
	xx, yy, zz := slope(u, 1), slope(v, row), slope(w, plane)
	xy := (slope(u, row) + slope(v, 1)) / 2
	xz := (slope(u, plane) + slope(w, 1)) / 2
	yz := (slope(v, plane) + slope(w, row)) / 2
	strain := math.Sqrt(2*(xx*xx+yy*yy+zz*zz) + 4*(xy*xy+xz*xz+yz*yz))
	viscosity[(it.Z*n+it.Y)*n+it.X] = coefficient * h * coefficient * h * strain
}

// muscl carries a concentration q one step along a flow, by upwind fluxes with limited slopes. The ratio is dt/dx.
// The grid has n by n cells and the inputs a margin of two. The speeds u and v are at each cell's east and north faces.
//
//volley:kernel
func muscl(it volley.Item, n int, ratio float64, u, v, q, next []float64) {
	row := n + 4
	i := (it.Y+2)*row + it.X + 2
	east, west := flux(q, i, 1, u[i]), flux(q, i-1, 1, u[i-1])
	north, south := flux(q, i, row, v[i]), flux(q, i-row, row, v[i-row])
	next[it.Y*n+it.X] = q[i] - ratio*(east-west+north-south)
}

// flux is what crosses the face between cells i and i+step.
func flux(q []float64, i, step int, speed float64) float64 {
	rise := q[i+step] - q[i]
	if speed > 0 {
		return speed * (q[i] + minmod(q[i]-q[i-step], rise)/2)
	}
	return speed * (q[i+step] - minmod(rise, q[i+2*step]-q[i+step])/2)
}

func minmod(a, b float64) float64 {
	switch {
	case a*b <= 0:
		return 0
	case math.Abs(a) < math.Abs(b):
		return a
	}
	return b
}

// darcy is one step of the groundwater's head in an aquifer of n by n cells, whose conductivity varies. Nothing flows through the border.
//
//volley:kernel
func darcy(it volley.Item, n int, dt float64, conductivity, recharge, head, next []float64) {
	i := it.Y*n + it.X
	inflowFrom := func(j int) float64 {
		return harmonicMean(conductivity[i], conductivity[j]) * (head[j] - head[i])
	}
	inflow := recharge[i]
	if it.X > 0 {
		inflow += inflowFrom(i - 1)
	}
	if it.X < n-1 {
		inflow += inflowFrom(i + 1)
	}
	if it.Y > 0 {
		inflow += inflowFrom(i - n)
	}
	if it.Y < n-1 {
		inflow += inflowFrom(i + n)
	}
	next[i] = head[i] + dt*inflow
}

func harmonicMean(a, b float64) float64 { return 2 * a * b / (a + b) }

// compass goes clockwise from the east.
var compass = [8]struct{ dx, dy int }{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

// drainage finds where water leaves each cell of a terrain, by the D8 rule: it sets the bit of the neighbour
// with the steepest way down. The first wins a tie, and a pit gives 0.
//
//volley:kernel
func drainage(it volley.Item, width, height int, elevation []float32, directions []uint8) {
	here := elevation[it.Y*width+it.X]
	var steepest float32
	var direction uint8
	for k, step := range compass {
		x, y := it.X+step.dx, it.Y+step.dy
		if x < 0 || x >= width || y < 0 || y >= height {
			continue
		}
		slope := here - elevation[y*width+x]
		if step.dx != 0 && step.dy != 0 {
			slope /= math.Sqrt2
		}
		if slope > steepest {
			steepest, direction = slope, 1<<k
		}
	}
	directions[it.Y*width+it.X] = direction
}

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
