package fields

import "github.com/volley-hpc/volley"

type matrix [4][4]float32

func (a matrix) times(b matrix) (product matrix) {
	for i := range 4 {
		for j := range 4 {
			for k := range 4 {
				product[i][j] += a[i][k] * b[k][j]
			}
		}
	}
	return product
}

func (a matrix) transposed() (t matrix) {
	for i := range 4 {
		for j := range 4 {
			t[i][j] = a[j][i]
		}
	}
	return t
}

// A track's State is x, y and their speeds.
type track struct {
	State      [4]float32
	Covariance matrix
}

// kalman advances each track at its speed, and corrects it by a sighting of its position.
// The drift is the variance that a step adds to each speed, and the noise is that of a sighting.
//
//volley:kernel
func kalman(it volley.Item, dt, drift, noise float32, sightings [][2]float32, tracks, next []track) {
	motion := matrix{{1, 0, dt, 0}, {0, 1, 0, dt}, {0, 0, 1, 0}, {0, 0, 0, 1}}
	state := tracks[it.X].State
	state[0] += dt * state[2]
	state[1] += dt * state[3]
	p := motion.times(tracks[it.X].Covariance).times(motion.transposed())
	p[2][2] += drift
	p[3][3] += drift

	sxx, sxy, syy := p[0][0]+noise, p[0][1], p[1][1]+noise
	determinant := sxx*syy - sxy*sxy
	missX, missY := sightings[it.X][0]-state[0], sightings[it.X][1]-state[1]
	var corrected track
	for i := range 4 {
		gainX := (p[i][0]*syy - p[i][1]*sxy) / determinant
		gainY := (p[i][1]*sxx - p[i][0]*sxy) / determinant
		corrected.State[i] = state[i] + gainX*missX + gainY*missY
		for j := range 4 {
			corrected.Covariance[i][j] = p[i][j] - gainX*p[0][j] - gainY*p[1][j]
		}
	}
	next[it.X] = corrected
}
