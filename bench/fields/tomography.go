package fields

import (
	"math"

	"github.com/volley-hpc/volley"
)

// backproject rebuilds an n by n slice of a CT scan from its filtered parallel projections. Each has a row of bins that spans the diagonal.
//
//volley:kernel
func backproject(it volley.Item, n, angles, bins int, cosines, sines, sinogram, slice []float32) {
	x, y := float32(it.X-n/2), float32(it.Y-n/2)
	var sum float32
	for a := range angles {
		t := x*cosines[a] + y*sines[a] + float32(bins/2)
		bin := int(t)
		share := t - float32(bin)
		sum += (1-share)*sinogram[a*bins+bin] + share*sinogram[a*bins+bin+1]
	}
	slice[it.Y*n+it.X] = sum * math.Pi / float32(angles)
}
