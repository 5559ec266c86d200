package untuned

import "github.com/volley-hpc/volley"

// levelSet moves the contours of phi by their curvature, for one step of time. The border repeats outwards.
//
//volley:kernel
func levelSet(it volley.Item, n int, dt float32, phi, next []float32) {
	at := func(dx, dy int) float32 {
		x, y := min(max(it.X+dx, 0), n-1), min(max(it.Y+dy, 0), n-1)
		return phi[y*n+x]
	}
	px, py := (at(1, 0)-at(-1, 0))/2, (at(0, 1)-at(0, -1))/2
	pxx := at(1, 0) - 2*at(0, 0) + at(-1, 0)
	pyy := at(0, 1) - 2*at(0, 0) + at(0, -1)
	pxy := (at(1, 1) - at(1, -1) - at(-1, 1) + at(-1, -1)) / 4
	speed := (pxx*py*py - 2*px*py*pxy + pyy*px*px) / (px*px + py*py + 1e-6)
	next[it.Y*n+it.X] = at(0, 0) + dt*speed
}
